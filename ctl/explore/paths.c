// SPDX-License-Identifier: GPL-2.0
/*
 * An error path is the code that only a forced error leads to. The sequence's own trace
 * has none of it, so each error that drew nothing is traced too. Most errors of a step
 * unwind through the same calls, and only the first to make a call gets it as a place.
 */
#include <stdlib.h>

#include "explore/explore.h"

/* Of the time for error paths, their traces get this much. */
#define TRACING_SHARE 0.35

/* @rules collect the calls of every trace so far. */
struct pathfinder {
	struct exploration *exploration;
	const struct plan *plan;
	struct session *tracer;
	struct place_rules rules;
};

static bool is_harmless_error(const struct place *place)
{
	return place->failure && place->trial.ending && !place->trial.bug;
}

/* An error that its step gets over undoes little, and a late one has the most to undo. */
static int compare_errors(const void *a, const void *b, void *data)
{
	const struct place *places = data;
	const struct place *one = &places[*(const size_t *)a];
	const struct place *other = &places[*(const size_t *)b];

	if (one->aim != other->aim)
		return other->aim - one->aim;
	if (one->trial.fails_step != other->trial.fails_step)
		return one->trial.fails_step ? -1 : 1;
	if (one->row_weight != other->row_weight)
		return one->row_weight - other->row_weight;
	return one > other ? -1 : 1;
}

static void choose_errors(struct places *places, struct index_list *errors)
{
	vec_for_each(place, &places->all)
		if (is_harmless_error(place))
			*vec_push(errors) = place - places->all.v;
	if (errors->v)
		qsort_r(errors->v, errors->n, sizeof(*errors->v),
			compare_errors, places->all.v);
}

/* A report may have left the guest unfit for the next trace. */
static struct run *trace(const struct pathfinder *finder,
			 const struct scenario *scenario)
{
	struct run *run = session_run(finder->tracer, scenario, RUN_TRACE);

	if (run->verdict != VERDICT_CLEAN)
		session_drop_guest(finder->tracer);
	return run;
}

static void walk_sequence(const struct pathfinder *finder)
{
	const struct scenario *sequence = finder->exploration->scenario;
	__autorun struct run *run = trace(finder, sequence);
	struct places known = {};

	vec_for_each(recorded, &run->calls)
		find_step_places(&known, sequence, run, recorded,
				 &finder->rules);
	codec_clear(&places_codec, &known);
}

/* It is written as a finding will have it. A device point takes no caller. */
static char *error_point(const struct place *error)
{
	struct site site = symbol_device_op(error->callee) ?
				   place_site(error) :
				   place_plain_site(error);
	__autofree char *text = site_text(&site);

	return xasprintf("%s fail %s", text, error->failure);
}

static struct run *trace_error(const struct pathfinder *finder,
			       const struct forced_error *error,
			       struct scenario **scenario)
{
	__autoschedule struct schedule schedule =
		schedule_of(finder->exploration->scenario, NULL);
	struct scenario_error refusal;

	schedule_force(&schedule, error);
	schedule_use_from(&schedule, error->step + 1, STEP_DROPPED);
	*scenario = schedule_scenario(&schedule, &refusal);
	free(refusal.text);
	return *scenario ? trace(finder, *scenario) : NULL;
}

/* @place is a copy, since the places move as they grow. */
static void add_path(const struct pathfinder *finder, struct place place)
{
	__autofree char *point = error_point(&place);
	const struct forced_error error = { place.step, point, place.worker };
	__autoscenario struct scenario *scenario = NULL;
	__autorun struct run *run = trace_error(finder, &error, &scenario);
	struct places path = {};
	unsigned int near = 0;

	if (!run || run->verdict != VERDICT_CLEAN)
		return;
	vec_for_each(recorded, &run->calls)
		if (recorded->index + 1 == scenario->steps.n)
			near = find_step_places(&path, scenario, run, recorded,
						&finder->rules);
	vec_for_each(found, &path.all) {
		found->step = place.step;
		found->line = place.line;
		found->error = xstrdup(point);
		found->error_in_worker = place.worker;
	}
	if (path.all.n)
		plan_step(finder->exploration, finder->plan, &path, near);
	codec_clear(&places_codec, &path);
}

void plan_error_paths(struct exploration *exploration, const struct plan *plan,
		      struct session *tracer, double deadline)
{
	__cleanup(walked_free) struct walked walked = {};
	struct pathfinder finder = { exploration, plan, tracer,
				     rules_of_plan(exploration, plan) };
	struct index_list errors = {};

	finder.rules.walked = &walked;
	choose_errors(&exploration->places, &errors);
	if (errors.n) {
		progress("tracing the error paths of %s",
			 exploration->scenario->name);
		walk_sequence(&finder);
	}
	for (size_t i = 0; i < errors.n && (!i || now() < deadline); i++)
		add_path(&finder, exploration->places.all.v[errors.v[i]]);
	free(errors.v);
}

bool sweep_error_paths(const struct sweep *whole, const struct plan *plan)
{
	struct exploration *exploration = whole->exploration;
	size_t from = exploration->places.all.n;
	struct sweep sweep = *whole;
	bool has_stopped;

	sweep.part = PART_ERROR_PATHS;
	sweep.journal = NULL;
	plan_error_paths(exploration, plan, &exploration->session,
			 now() + (sweep.deadline - now()) * TRACING_SHARE);
	has_stopped = sweep_best_first(&sweep);
	forget_untried(&exploration->places, from);
	return has_stopped;
}
