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
	vec_for_each(point, &base->points)
		if (strieq(point->name, name))
			return true;
	return false;
}

/* The names of actors and points are the user's, so ours give way. */
static char *new_name(const struct scenario *base, const char *wanted)
{
	struct buf name = {};

	for (buf_puts(&name, wanted); is_taken(base, name.data);)
		buf_puts(&name, "2");
	return buf_take(&name);
}

static char *failing_name(const struct schedule *schedule)
{
	return new_name(schedule->base, "failing");
}

char *schedule_point_name(const struct schedule *schedule,
			  const struct disturbance *disturbance)
{
	size_t index = disturbance - schedule->disturbances.v;
	__autofree char *numbered = xasprintf("window%zu", index + 1);

	if (disturbance->moved)
		return xstrdup(disturbance->moved->name);
	if (disturbance->failure)
		return failing_name(schedule);
	return new_name(schedule->base, index ? numbered : "window");
}

char *schedule_second_name(const struct schedule *schedule)
{
	return new_name(schedule->base, "second");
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

/* What is to follow the arrow of @step, or NULL. Its points will be declared. */
static const char *use_arrow(struct printer *printer, const struct step *step,
			     enum step_use use)
{
	if (step_point(step) != NONE)
		printer->used[step_point(step)] = true;
	if (use != STEP_AS_WRITTEN &&
	    (use != STEP_AFTER_RACE || !step_allows(step, OUTCOME_PARKED)))
		return NULL;
	vec_for_each(outcome, &step->outcomes)
		if (outcome->kind == OUTCOME_PARKED)
			printer->used[outcome->point] = true;
	return step->expected;
}

static void put_arm(struct printer *printer, const struct step *step,
		    const char *point, bool by_worker)
{
	__autofree char *arm =
		xasprintf("arm %s%s", point, by_worker ? " any" : "");

	put_line(printer, actor_of(printer, step), arm, NULL);
}

static void put_arming(struct printer *printer, const struct step *step,
		       const struct disturbance *action)
{
	__autofree char *point = schedule_point_name(printer->schedule, action);

	if (action->moved)
		printer->used[action->moved - printer->base->points.v] = true;
	put_arm(printer, step, point, action->by_worker);
}

static bool names_actor(const char *rival)
{
	return rival[strcspn(rival, ": \t")] == ':';
}

static const char *rival_step(const char *rival)
{
	const char *step = names_actor(rival) ? strchr(rival, ':') + 1 : rival;

	return step + strspn(step, " \t");
}

static char *rival_actor(const struct printer *printer,
			 const struct disturbance *race, size_t index)
{
	const char *rival = race->rivals->v[index];
	__autofree char *numbered = xasprintf("racer%zu", index + 1);

	if (names_actor(rival))
		return xstrndup(rival, strcspn(rival, ":"));
	return new_name(printer->base, race->is_volley && race->rivals->n > 1 ?
					       numbered :
					       "racer");
}

static void put_rivals(struct printer *printer, const struct disturbance *race)
{
	__autofree char *point = schedule_second_name(printer->schedule);
	__autofree char *helper = new_name(printer->base, "helper");
	__autofree char *parked = xasprintf(
		"%s%s" PARKED_AT "%s", race->second.by_worker ? helper : "",
		race->second.by_worker ? " " : "", point);

	strv_for_each(rival, race->rivals) {
		__autofree char *actor =
			rival_actor(printer, race, rival - race->rivals->v);
		bool is_last = rival == &race->rivals->v[race->rivals->n - 1];

		put_line(printer, actor, rival_step(*rival),
			 is_last && race->second.parks ? parked : NULL);
	}
}

/* A step of the actor that took the rival @index. One that idled has no call to order. */
static void put_for_rival(struct printer *printer,
			  const struct disturbance *race, size_t index,
			  const char *step, const char *expected)
{
	const char *taken = rival_step(race->rivals->v[index]);
	__autofree char *word = xstrndup(taken, strcspn(taken, " \t"));
	__autofree char *actor = rival_actor(printer, race, index);

	if (op_find(word) != op_find("idle"))
		put_line(printer, actor, step, expected);
}

/* The same for each actor of a volley. The first one's comes last, for "first". */
static void put_for_rivals(struct printer *printer,
			   const struct disturbance *race, const char *step,
			   const char *expected)
{
	size_t first = race->is_volley ? 0 : race->rivals->n - 1;

	for (size_t i = race->rivals->n; i-- > first;)
		put_for_rival(printer, race, i, step, expected);
}

static void put_second_resume(struct printer *printer,
			      const struct disturbance *race)
{
	__autofree char *helper = new_name(printer->base, "helper");

	if (race->second.by_worker)
		put_line(printer, helper, "resume", NULL);
	else
		put_for_rival(printer, race, race->rivals->n - 1, "resume",
			      NULL);
}

static bool parks(const struct disturbance *disturbance)
{
	return disturbance->rivals && !disturbance->moved &&
	       disturbance->timing == AT_SITE;
}

/* The step runs to its first race, each resume to the next, and the last to its own. */
static void put_raced_step(struct printer *printer, size_t index)
{
	const struct schedule *schedule = printer->schedule;
	const struct step *step = &printer->base->steps.v[index];
	__autofree char *worker = new_name(printer->base, "worker");
	const char *stopped = NULL;

	vec_for_each(race, &schedule->disturbances) {
		__autofree char *parked = NULL;
		__autofree char *point = NULL;
		bool catches = race->by_worker && !stopped;

		if (race->step != index || !parks(race))
			continue;
		point = schedule_point_name(schedule, race);
		parked = xasprintf("%s%s" PARKED_AT "%s", catches ? worker : "",
				   catches ? " " : "", point);
		put_line(printer, stopped ?: actor_of(printer, step),
			 stopped ? "resume" : step->text, parked);
		put_rivals(printer, race);
		if (race->sequel.rival_first)
			put_for_rivals(printer, race, "first", NULL);
		if (!stopped)
			stopped = catches ? worker : actor_of(printer, step);
	}
	put_line(printer, stopped ?: actor_of(printer, step),
		 stopped ? "resume" : step->text,
		 use_arrow(printer, step, schedule->uses[index]));
}

static void put_disturbed_step(struct printer *printer, size_t index)
{
	const struct step *step = &printer->base->steps.v[index];
	const struct forced_error *error = &printer->schedule->error;

	if (error->point && error->step == index) {
		__autofree char *point = failing_name(printer->schedule);

		put_arm(printer, step, point, error->by_worker);
	}
	vec_for_each(before, &printer->schedule->disturbances) {
		if (before->step != index)
			continue;
		if (before->failure || (before->moved && before->moved->action))
			put_arming(printer, step, before);
		if (before->timing == BEFORE_STEP)
			put_rivals(printer, before);
	}
	put_raced_step(printer, index);
	vec_for_each(after, &printer->schedule->disturbances) {
		if (after->step != index)
			continue;
		if (after->sequel.retries)
			put_line(printer, actor_of(printer, step), step->text,
				 NULL);
		if (after->timing == AFTER_STEP)
			put_rivals(printer, after);
	}
}

/* A rival may rightly be blocked until a later step, so it is waited for last. */
static void put_steps(struct printer *printer)
{
	for (size_t i = 0; i < printer->base->steps.n; i++)
		if (!printer->base->steps.v[i].is_setup &&
		    printer->schedule->uses[i] != STEP_DROPPED)
			put_disturbed_step(printer, i);
	vec_for_each(race, &printer->schedule->disturbances) {
		if (race->second.parks)
			put_second_resume(printer, race);
		if (race->watches_rival || race->sequel.awaits_rival)
			put_for_rivals(printer, race, "wait",
				       race->sequel.awaits_rival ? "ok" : NULL);
	}
}

/* A bug line for a leak would have every run audited. Its title is known anyway. */
static void put_bugs(struct buf *text, const struct schedule *schedule)
{
	if (schedule->bug)
		buf_printf(text, "bug     %s\n", schedule->bug);
	if (schedule->earlier_bug)
		buf_printf(text, "bug     %s\n", schedule->earlier_bug);
	vec_for_each(bug, &schedule->base->bugs) {
		bool any_flavor = bug->flavor == NONE;

		if (schedule->keeps_bugs && !bug_is_leak(bug))
			buf_printf(text, "bug     %s%s%s\n",
				   any_flavor ? "" : flavor_names[bug->flavor],
				   any_flavor ? "" : ": ", bug->title);
	}
}

static void put_second_point(struct buf *text, const struct schedule *schedule,
			     const struct second_park *second)
{
	__autofree char *name = schedule_second_name(schedule);
	__autofree char *site = site_text(&second->site);

	buf_printf(text, "point   %s %s\n", name, site);
}

static void put_point(struct buf *text, const struct schedule *schedule,
		      const struct disturbance *disturbance)
{
	__autofree char *name = schedule_point_name(schedule, disturbance);
	__autofree char *site = site_text(&disturbance->site);
	const struct point *moved = disturbance->moved;

	buf_printf(text, "point   %s %s", name, site);
	if (disturbance->failure)
		buf_printf(text, " fail %s", disturbance->failure);
	if (moved && moved->action == POINT_REMOVE)
		buf_printf(text, " remove %s",
			   schedule->base->objects.v[moved->victim].name);
	buf_puts(text, "\n");
	if (disturbance->second.parks)
		put_second_point(text, schedule, &disturbance->second);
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
	if (schedule->error.point) {
		__autofree char *name = failing_name(schedule);

		buf_printf(text, "point   %s %s\n", name,
			   schedule->error.point);
	}
	vec_for_each(race, &schedule->disturbances)
		if (!race->moved && race->timing == AT_SITE)
			put_point(text, schedule, race);
	if (schedule->patience)
		buf_printf(text, "patience %d\n", schedule->patience);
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

struct scenario *scenario_then_rivals(const struct scenario *base, size_t step,
				      const struct strv *rivals)
{
	__autoschedule struct schedule schedule = schedule_of(base, NULL);
	struct scenario_error error;
	struct scenario *scenario;

	schedule_use_from(&schedule, step + 1, STEP_DROPPED);
	schedule_disturb(&schedule,
			 &(struct disturbance){ step, .rivals = rivals,
						.is_volley = true,
						.timing = AFTER_STEP });
	scenario = schedule_scenario(&schedule, &error);
	free(error.text);
	return scenario;
}
