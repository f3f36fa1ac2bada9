// SPDX-License-Identifier: GPL-2.0
/* Each place of a traced sequence, once for each way to disturb it there. */
#include <stdlib.h>

#include "explore/calls.h"
#include "explore/explore.h"
#include "explore/rivals.h"

/*
 * struct planner - the making of an exploration's places
 * @reached: the aimed functions that some step or rival has entered
 * @traced: the rivals that have been run to find that out
 * @aimed: those of them that entered one
 */
struct planner {
	struct exploration *exploration;
	const struct plan *plan;
	struct strv reached;
	struct strv traced;
	struct strv aimed;
};

static bool reaches_aim(struct planner *planner, const struct calls *recorded)
{
	__cleanup(calls_free) struct call_list calls =
		calls_read(recorded->text);
	bool reaches = false;

	vec_for_each(call, &calls) {
		strv_for_each(function, &planner->plan->aim) {
			if (!symbol_is_function(call->callee, *function) &&
			    !symbol_is_function(call->caller, *function))
				continue;
			strv_add_unique(&planner->reached, *function);
			reaches = true;
		}
	}
	return reaches;
}

/* Whatever goes wrong in this run, the sweep will meet again. */
static bool trace_rival(struct planner *planner, size_t step,
			const struct strv *steps)
{
	struct exploration *exploration = planner->exploration;
	__autoscenario struct scenario *scenario =
		scenario_then_rivals(exploration->scenario, step, steps);
	__autorun struct run *run = NULL;

	if (!scenario)
		return false;
	run = session_run(&exploration->session, scenario, RUN_TRACE);
	return run->calls.n &&
	       reaches_aim(planner, &run->calls.v[run->calls.n - 1]);
}

/* A rival is traced once, after the first step that has aimed places and that rival. */
static bool is_aimed(struct planner *planner, const struct places *found,
		     const struct strv *steps)
{
	__autofree char *name = strv_join(steps, "; ");

	vec_for_each(place, &found->all) {
		if (!place->aim || strv_has(&planner->traced, name))
			continue;
		strv_add(&planner->traced, name);
		if (trace_rival(planner, place->step, steps))
			strv_add(&planner->aimed, name);
	}
	return strv_has(&planner->aimed, name);
}

/* Those that only end an object or read a result are the sequence's tail. */
static int steps_after(const struct scenario *scenario, const struct step *step)
{
	int count = 0;

	vec_for_each_after(later, step, &scenario->steps)
		count += later->op->run && !later->op->fields &&
			 !(later->op->flags & OP_ENDS);
	return count;
}

/*
 * A sequence leads up to its last steps, and one that makes an object for them promises
 * little. A worker promises more than an actor, which mostly holds what it uses. An
 * error is no window that a sample may hit, so each must be tried, and they are few.
 */
static int weight_of_row(const struct planner *planner,
			 const struct place *place, const struct rival *rival)
{
	const struct scenario *scenario = planner->exploration->scenario;
	const struct step *step = &scenario->steps.v[place->step];
	int weight = 1 + steps_after(scenario, step);

	if (!rival)
		return weight;
	if (weight > 1 && step_makes_object(step))
		weight *= 2;
	return weight * (place->worker ? 8 : 16) * rival->weight;
}

/* With no @rival, the places that are failures. The ranking needs each row together. */
static void add_rows(struct planner *planner, const struct places *found,
		     const struct rival *rival, bool aimed)
{
	struct places *places = &planner->exploration->places;

	for (int worker = 0; worker <= 1; worker++) {
		vec_for_each(place, &found->all) {
			struct place *copy;

			if (place->worker != worker ||
			    !place->failure == !rival)
				continue;
			copy = vec_push(&places->all);
			codec_copy(&place_codec, copy, place);
			copy->aim += aimed ? AIM_RIVAL : 0;
			copy->row_weight = weight_of_row(planner, place, rival);
			if (!rival)
				continue;
			strv_add_all(&copy->with, &rival->steps);
			copy->replaces = rival->replaces;
		}
	}
}

static void add_rivals(struct planner *planner, const struct places *found,
		       size_t step)
{
	const struct exploration *exploration = planner->exploration;
	__cleanup(rivals_free) struct rivals rivals = {};

	if (exploration->rivals.n)
		add_rows(planner, found, &(struct rival){ .weight = 2 },
			 planner->plan->steps &&
				 is_aimed(planner, found,
					  &exploration->rivals));
	if (planner->plan->steps)
		rivals_of(&rivals, exploration->scenario, step);
	vec_for_each(rival, &rivals)
		if (!strv_equal(&rival->steps, &exploration->rivals))
			add_rows(planner, found, rival,
				 is_aimed(planner, found, &rival->steps));
}

/* A worker that was caught can take no "arm" step. */
static void plan_step(struct planner *planner, const struct run *run,
		      const struct calls *recorded)
{
	struct exploration *exploration = planner->exploration;
	const struct scenario *scenario = exploration->scenario;
	const struct step *step = vec_at(&scenario->steps, recorded->index);
	const struct place_rules rules = {
		.every_call = true,
		.in_rcu = exploration->session.options.cpus > 1,
		.failures = planner->plan->errors && step &&
			    !scenario->actors.v[step->actor].is_worker,
		.aim = &planner->plan->aim,
	};
	struct places found = {};

	reaches_aim(planner, recorded);
	find_step_places(&found, scenario, run, recorded, &rules);
	if (found.all.n) {
		add_rivals(planner, &found, recorded->index);
		add_rows(planner, &found, NULL, false);
	}
	exploration->places.atomic += found.atomic;
	exploration->places.repeated += found.repeated;
	codec_clear(&places_codec, &found);
}

void plan_places(struct exploration *exploration, const struct plan *plan,
		 const struct run *run)
{
	struct planner planner = { exploration, plan };

	vec_for_each(recorded, &run->calls)
		plan_step(&planner, run, recorded);
	strv_for_each(function, &plan->aim)
		if (!strv_has(&planner.reached, *function))
			progress(
				"nothing was seen to reach %s; it may be inlined",
				*function);
	strv_free(&planner.reached);
	strv_free(&planner.traced);
	strv_free(&planner.aimed);
}
