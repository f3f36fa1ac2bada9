// SPDX-License-Identifier: GPL-2.0
/* The scenarios that a proof derives from the one that it is given. */
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "proof/proof.h"
#include "scenario/detector.h"

/*
 * struct script - a scenario being written
 * @steps: its steps so far
 * @used: the points that they name, and that must be declared
 * @moved: the point that is declared as @place, or NULL
 */
struct script {
	const struct scenario *scenario;
	struct buf steps;
	bool used[MAX_POINTS];
	const struct point *moved;
	const char *place;
};

static bool names_point(const struct step *step)
{
	enum control control = step->op->control;

	return control == CONTROL_ARM || control == CONTROL_DISARM ||
	       control == CONTROL_AWAIT;
}

bool step_disturbs(const struct step *step)
{
	return step_allows(step, OUTCOME_PARKED) ||
	       step->op->control == CONTROL_ARM ||
	       step->op->control == CONTROL_HOLD;
}

static void put_step(struct script *script, const struct step *step,
		     bool with_arrow)
{
	if (names_point(step))
		script->used[step_arg(step, 0)->number] = true;
	vec_for_each(outcome, &step->outcomes)
		if (with_arrow && outcome->kind == OUTCOME_PARKED)
			script->used[outcome->point] = true;
	put_step_line(&script->steps,
		      script->scenario->actors.v[step->actor].name, step->text,
		      with_arrow ? step->expected : NULL);
}

static void put_point(struct buf *text, const struct script *script,
		      const struct point *point, const char *line)
{
	if (!script->used[point - script->scenario->points.v])
		return;
	if (point != script->moved) {
		buf_printf(text, "%s\n", line);
		return;
	}
	buf_printf(text, "point   %s %s", point->name, script->place);
	if (point->action == POINT_REMOVE)
		buf_printf(text, " remove %s",
			   script->scenario->objects.v[point->victim].name);
	buf_puts(text, "\n");
}

/* A bug line for a leak would have every run audited. Its title is known anyway. */
static struct scenario *finish(struct script *script, const char *purpose)
{
	const struct scenario *scenario = script->scenario;
	const struct point *point = scenario->points.v;
	__autobuf struct buf text = {};

	buf_printf(&text, "title   %s, %s\n", scenario->name, purpose);
	vec_for_each(bug, &scenario->bugs)
		if (!bug_is_leak(bug))
			buf_printf(&text, "bug     %s%s%s\n",
				   bug->flavor == NONE ?
					   "" :
					   flavor_names[bug->flavor],
				   bug->flavor == NONE ? "" : ": ", bug->title);
	strv_for_each(line, &scenario->declarations) {
		if (strncasecmp(*line, "point", strlen("point")))
			buf_printf(&text, "%s\n", *line);
		else
			put_point(&text, script, point++, *line);
	}
	buf_printf(&text, "\n%s", buf_str(&script->steps));
	buf_free(&script->steps);
	return scenario_parse(scenario->path, text.data);
}

struct scenario *script_control(const struct scenario *scenario,
				struct index_list *kept)
{
	struct script script = { scenario };

	vec_for_each(step, &scenario->steps) {
		enum control control = step->op->control;

		if (step->is_setup ||
		    (!step->op->run && control != CONTROL_WAIT &&
		     control != CONTROL_INTERRUPT))
			continue;
		put_step(&script, step, false);
		*vec_push(kept) = step - scenario->steps.v;
	}
	return finish(&script, "with no race");
}

static bool names_point_of(const struct step *step,
			   const struct scenario *scenario,
			   const struct race *race)
{
	return names_point(step) &&
	       &scenario->points.v[step_arg(step, 0)->number] == race->point;
}

/* A point that removes is armed just before the raced step, to count from there. */
static void put_lead_up(struct script *script, const struct race *race)
{
	const struct scenario *scenario = script->scenario;

	for (const struct step *step = scenario->steps.v; step < race->step;
	     step++)
		if (!step->is_setup && !(race->point->action &&
					 names_point_of(step, scenario, race)))
			put_step(script, step, true);
}

struct scenario *script_trace(const struct scenario *scenario,
			      const struct race *race)
{
	struct script script = { scenario };

	put_lead_up(&script, race);
	put_step(&script, race->step, false);
	return finish(&script, "up to its race");
}

/* From the race on, a step may end in any way, but those that park still do. */
struct scenario *script_moved(const struct scenario *scenario,
			      const struct race *race, const char *place)
{
	struct script script = { scenario, .moved = race->point,
				 .place = place };
	__autofree char *arm = xasprintf("arm %s%s", race->point->name,
					 race->by_worker ? " any" : "");

	put_lead_up(&script, race);
	if (race->point->action) {
		script.used[race->point - scenario->points.v] = true;
		put_step_line(&script.steps,
			      scenario->actors.v[race->step->actor].name, arm,
			      NULL);
	}
	for (const struct step *step = race->step;
	     step < scenario->steps.v + scenario->steps.n; step++)
		if (!step->is_setup)
			put_step(&script, step,
				 step_allows(step, OUTCOME_PARKED));
	return finish(&script, "at another place");
}
