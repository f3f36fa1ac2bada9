// SPDX-License-Identifier: GPL-2.0
/* A schedule as the text of a scenario. */
#include <stdlib.h>
#include <string.h>

#include "explore/schedule.h"
#include "scenario/detector.h"

#define ARROW_COLUMN 40

/* @used are the points of the base that @steps name, and that must be declared. */
struct printer {
	const struct schedule *schedule;
	const struct scenario *base;
	struct buf steps;
	bool used[MAX_POINTS];
};

static bool is_taken(const struct scenario *base, const char *name)
{
	vec_for_each(actor, &base->actors)
		if (strieq(actor->name, name))
			return true;
	return false;
}

/* The actors' names are the user's, so ours give way. */
static char *new_actor(const struct scenario *base, const char *wanted)
{
	struct buf name = {};

	for (buf_puts(&name, wanted); is_taken(base, name.data);)
		buf_puts(&name, "2");
	return buf_take(&name);
}

char *schedule_point_name(const struct schedule *schedule,
			  const struct disturbance *disturbance)
{
	size_t index = disturbance - schedule->disturbances.v;

	if (disturbance->moved)
		return xstrdup(disturbance->moved->name);
	return index ? xasprintf("window%zu", index + 1) : xstrdup("window");
}

static void put_line(struct printer *printer, const char *actor,
		     const char *step, const char *expected)
{
	__autofree char *name = xasprintf("%s:", actor);
	__autofree char *start = xasprintf("%-7s %s", name, step);

	if (expected)
		buf_printf(&printer->steps, "%-*s -> %s\n", ARROW_COLUMN - 1,
			   start, expected);
	else
		buf_printf(&printer->steps, "%s\n", start);
}

static const char *actor_of(const struct printer *printer,
			    const struct step *step)
{
	return printer->base->actors.v[step->actor].name;
}

static void put_step(struct printer *printer, const struct step *step,
		     enum step_use use)
{
	bool has_arrow =
		use == STEP_AS_WRITTEN ||
		(use == STEP_AFTER_RACE && step_allows(step, OUTCOME_PARKED));

	if (step_point(step) != NONE)
		printer->used[step_point(step)] = true;
	vec_for_each(outcome, &step->outcomes)
		if (has_arrow && outcome->kind == OUTCOME_PARKED)
			printer->used[outcome->point] = true;
	put_line(printer, actor_of(printer, step), step->text,
		 has_arrow ? step->expected : NULL);
}

static void put_arming(struct printer *printer, const struct step *step,
		       const struct disturbance *move)
{
	__autofree char *arm = xasprintf("arm %s%s", move->moved->name,
					 move->by_worker ? " any" : "");

	printer->used[move->moved - printer->base->points.v] = true;
	put_line(printer, actor_of(printer, step), arm, NULL);
}

static void put_rivals(struct printer *printer, const struct strv *rivals)
{
	__autofree char *racer = new_actor(printer->base, "racer");

	strv_for_each(rival, rivals) {
		if ((*rival)[strcspn(*rival, ": \t")] == ':')
			buf_printf(&printer->steps, "%s\n", *rival);
		else
			put_line(printer, racer, *rival, NULL);
	}
}

/* The step runs to its first race, and each resume runs to the next. */
static void put_disturbed_step(struct printer *printer, size_t index)
{
	const struct schedule *schedule = printer->schedule;
	const struct step *step = &printer->base->steps.v[index];
	__autofree char *worker = new_actor(printer->base, "worker");
	const char *stopped = NULL;

	vec_for_each(race, &schedule->disturbances) {
		__autofree char *parked = NULL;
		__autofree char *point = NULL;
		bool catches = race->by_worker && !stopped;

		if (race->step != index || race->moved)
			continue;
		point = schedule_point_name(schedule, race);
		parked = xasprintf("%s%s" PARKED_AT "%s", catches ? worker : "",
				   catches ? " " : "", point);
		put_line(printer, stopped ?: actor_of(printer, step),
			 stopped ? "resume" : step->text, parked);
		put_rivals(printer, race->rivals);
		if (!stopped)
			stopped = catches ? worker : actor_of(printer, step);
	}
	if (stopped)
		put_line(printer, stopped, "resume", NULL);
	else
		put_step(printer, step, schedule->uses[index]);
}

static void put_steps(struct printer *printer)
{
	for (size_t i = 0; i < printer->base->steps.n; i++) {
		const struct step *step = &printer->base->steps.v[i];

		if (step->is_setup ||
		    printer->schedule->uses[i] == STEP_DROPPED)
			continue;
		vec_for_each(move, &printer->schedule->disturbances)
			if (move->step == i && move->moved &&
			    move->moved->action)
				put_arming(printer, step, move);
		put_disturbed_step(printer, i);
	}
}

/* A bug line for a leak would have every run audited. Its title is known anyway. */
static void put_bugs(struct buf *text, const struct schedule *schedule)
{
	if (schedule->bug)
		buf_printf(text, "bug     %s\n", schedule->bug);
	vec_for_each(bug, &schedule->base->bugs) {
		bool any_flavor = bug->flavor == NONE;

		if (schedule->keeps_bugs && !bug_is_leak(bug))
			buf_printf(text, "bug     %s%s%s\n",
				   any_flavor ? "" : flavor_names[bug->flavor],
				   any_flavor ? "" : ": ", bug->title);
	}
}

static void put_point(struct buf *text, const struct schedule *schedule,
		      const struct disturbance *disturbance)
{
	__autofree char *name = schedule_point_name(schedule, disturbance);
	__autofree char *site = site_text(&disturbance->site);
	const struct point *moved = disturbance->moved;

	buf_printf(text, "point   %s %s", name, site);
	if (moved && moved->action == POINT_REMOVE)
		buf_printf(text, " remove %s",
			   schedule->base->objects.v[moved->victim].name);
	buf_puts(text, "\n");
}

static const struct disturbance *move_of(const struct schedule *schedule,
					 int point)
{
	vec_for_each(move, &schedule->disturbances)
		if (point != NONE &&
		    move->moved == &schedule->base->points.v[point])
			return move;
	return NULL;
}

static void put_declarations(struct buf *text, const struct printer *printer)
{
	const struct schedule *schedule = printer->schedule;

	vec_for_each(line, &printer->base->declarations) {
		const struct disturbance *move = move_of(schedule, line->point);

		if (line->point != NONE && !printer->used[line->point])
			continue;
		if (move)
			put_point(text, schedule, move);
		else
			buf_printf(text, "%s\n", line->text);
	}
	vec_for_each(race, &schedule->disturbances)
		if (!race->moved)
			put_point(text, schedule, race);
}

char *schedule_print(const struct schedule *schedule)
{
	struct printer printer = { schedule, schedule->base };
	struct buf text = {};

	put_steps(&printer);
	buf_printf(&text, "title   %s%s%s\n", schedule->base->name,
		   schedule->purpose ? ", " : "", schedule->purpose ?: "");
	put_bugs(&text, schedule);
	put_declarations(&text, &printer);
	buf_printf(&text, "\n%s", buf_str(&printer.steps));
	buf_free(&printer.steps);
	return buf_take(&text);
}

struct scenario *schedule_scenario(const struct schedule *schedule,
				   struct scenario_error *error)
{
	__autofree char *text = schedule_print(schedule);

	return scenario_try(schedule->base->path, text, error);
}
