// SPDX-License-Identifier: GPL-2.0
/*
 * Two parks: the step at a place that was clean, and then its rival at one of its own
 * key places. There are too many pairs to list, so they are made a round at a time,
 * and those that the budget did not reach are forgotten.
 */
#include <stdlib.h>

#include "explore/explore.h"

#define PAIRS_PER_WORKER 100

/* The steps begin or cease to end in one way here, so the rival sees a change. */
static bool is_at_turn(const struct places *places, size_t index)
{
	const struct place *place = &places->all.v[index];

	for (int side = -1; side <= 1; side += 2) {
		const struct place *beside = vec_at(&places->all, index + side);

		if (beside && beside->trial.ending &&
		    places_are_in_row(place, beside) &&
		    !streq(place->trial.ending, beside->trial.ending))
			return true;
	}
	return false;
}

static int cost_as_first(const struct places *places, size_t index)
{
	const struct place *place = &places->all.v[index];

	if (is_at_turn(places, index))
		return place->row_weight;
	return place->row_weight * 4 * (1 + place->weight);
}

static int compare_firsts(const void *a, const void *b, void *data)
{
	size_t one = *(const size_t *)a, other = *(const size_t *)b;
	const struct places *places = data;
	int order = places->all.v[other].aim - places->all.v[one].aim;

	if (!order)
		order = cost_as_first(places, one) -
			cost_as_first(places, other);
	return order ?: (one > other ? -1 : 1);
}

/* None unless every place has been tried, and none has drawn anything. */
static void choose_firsts(struct places *places, struct index_list *firsts)
{
	vec_for_each(place, &places->all)
		if (place->trial.outcome == PLACE_UNTRIED || place->trial.bug)
			return;
	vec_for_each(place, &places->all)
		if (place->trial.outcome == PLACE_CLEAN && !place->failure &&
		    !place->error)
			*vec_push(firsts) = place - places->all.v;
	if (firsts->v)
		qsort_r(firsts->v, firsts->n, sizeof(*firsts->v),
			compare_firsts, places);
}

/* The calls of the last rival, which is the last step but the resume. */
static void trace_rival(struct exploration *exploration,
			const struct place *first, struct places *seconds)
{
	__autoschedule struct schedule schedule =
		schedule_at(exploration, first);
	__autoscenario struct scenario *scenario = NULL;
	__autorun struct run *run = NULL;
	struct scenario_error error;

	schedule_use_from(&schedule, first->step + 1, STEP_DROPPED);
	scenario = schedule_scenario(&schedule, &error);
	free(error.text);
	if (!scenario)
		return;
	run = session_run(&exploration->session, scenario, RUN_TRACE);
	vec_for_each(recorded, &run->calls)
		if (recorded->index + 2 == scenario->steps.n)
			find_step_places(seconds, scenario, run, recorded,
					 &(struct place_rules){});
}

static void add_pairs(struct exploration *exploration, size_t index)
{
	struct places *places = &exploration->places;
	struct places seconds = {};

	trace_rival(exploration, &places->all.v[index], &seconds);
	for (int worker = 0; worker <= 1; worker++) {
		vec_for_each(second, &seconds.all) {
			const struct place *first;
			struct place *pair;

			if (second->worker != worker)
				continue;
			pair = vec_push(&places->all);
			first = &places->all.v[index];
			codec_copy(&place_codec, pair, second);
			pair->after = index + 1;
			pair->step = first->step;
			pair->line = first->line;
			pair->row_weight = first->row_weight;
			pair->replaces = first->replaces;
			strv_add_all(&pair->with, &first->with);
		}
	}
	codec_clear(&places_codec, &seconds);
}

void sweep_pairs(struct sweep *sweep)
{
	struct places *places = &sweep->exploration->places;
	size_t round = (size_t)sweep->workers * PAIRS_PER_WORKER, next = 0;
	struct index_list firsts = {};
	bool drew = false;

	choose_firsts(places, &firsts);
	if (firsts.n)
		progress("one park has found nothing; trying two");
	sweep->journal = NULL;
	while (!drew && next < firsts.n && now() < sweep->deadline) {
		size_t from = places->all.n;

		while (places->all.n < from + round && next < firsts.n &&
		       now() < sweep->deadline)
			add_pairs(sweep->exploration, firsts.v[next++]);
		sweep_best_first(sweep);
		drew = forget_untried(places, from);
	}
	free(firsts.v);
}
