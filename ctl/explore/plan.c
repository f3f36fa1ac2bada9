// SPDX-License-Identifier: GPL-2.0
/* Each place of a traced sequence, once for each way to disturb it there. */
#include <stdlib.h>
#include <sys/param.h>

#include "explore/explore.h"
#include "explore/rivals.h"
#include "util/key.h"

/* A short run takes this many steps after the raced one, to use what it has left. */
#define SHORT_TAIL 2
/* Code of the aim's that only an error leads to has seen the least testing. */
#define NEAR_CULPRITS (NEAR_IN(AIM_FAULT) | NEAR_IN(AIM_OTHER))
#define ERROR_PATH_AIM 2

/* @near has the nearness of each step to the aim, and @found the places of each. */
struct planner {
	struct exploration *exploration;
	const struct plan *plan;
	unsigned int *near;
	struct places *found;
};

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
 * Steps of one kind with as many places do the same. The first promises the most, and
 * then the last, whose objects have been through the most.
 */
static int weight_of_repeat(const struct planner *planner, size_t index)
{
	const struct scenario *scenario = planner->exploration->scenario;
	__autofree char *action =
		step_action(scenario, &scenario->steps.v[index]);
	bool has_earlier = false, has_later = false;

	for (size_t i = 0; i < scenario->steps.n; i++) {
		__autofree char *its =
			step_action(scenario, &scenario->steps.v[i]);

		if (!streq(action, its) ||
		    planner->found[i].all.n != planner->found[index].all.n)
			continue;
		has_earlier |= i < index;
		has_later |= i > index;
	}
	if (!has_earlier)
		return 1;
	return has_later ? 16 : 2;
}

/*
 * A sequence leads up to its last steps, and one that makes an object for them promises
 * little. A worker promises more than an actor, which mostly holds what it uses. An
 * error is no window that a sample may hit, so each must be tried, and they are few.
 */
static int weight_of_row(const struct planner *planner, size_t index,
			 bool worker, const struct rival *rival)
{
	const struct scenario *scenario = planner->exploration->scenario;
	const struct step *step = &scenario->steps.v[index];
	int weight = 1 + steps_after(scenario, step);

	if (!rival)
		return weight;
	if (weight > 1 && step_makes_object(step))
		weight *= 2;
	return weight * (worker ? 8 : 16) * rival->weight;
}

/* An aim says which steps matter, and a rival that it picks is as good as a volley. */
static int weight_of_aimed_row(const struct planner *planner, size_t index,
			       bool worker, const struct rival *rival,
			       const struct rival_aim *aim)
{
	int weight = weight_of_repeat(planner, index);
	bool is_picked;

	if (!rival)
		return weight * 4;
	is_picked = MAX(aim->own, aim->other) >= TELLING_SHARE ||
		    aim->may_be_other;
	return weight * (worker ? 8 : 16) * (1 + rival->likes) *
	       (is_picked ? MAX(rival->weight / 4, 1) : rival->weight);
}

/* The victim may be a later step. */
static size_t steps_to_take(const struct planner *planner, size_t last)
{
	size_t count = planner->exploration->scenario->steps.n;
	size_t victim = last + 1;

	while (victim < count && !(planner->near[victim] & NEAR_IN(AIM_FAULT)))
		victim++;
	return 1 + MAX(last + SHORT_TAIL, victim < count ? victim : 0);
}

static struct rival_aim weigh_rival(const struct planner *planner, size_t step,
				    const struct rival *rival)
{
	const struct exploration *exploration = planner->exploration;
	const struct strv *steps = rival->steps.n ? &rival->steps :
						    &exploration->rivals;
	__autoscenario struct scenario *scenario =
		scenario_then_rivals(exploration->scenario, step, steps);

	return scenario ? aim_of_rival(planner->plan->aim, scenario, steps->n) :
			  (struct rival_aim){};
}

/*
 * A task that has returned from the function of a report's fault is past it. One that
 * enters a changed function has the change before it, wherever that is.
 */
static unsigned int nearness_of(const struct aim *aim,
				const struct place *place)
{
	if (!aim_is_at(aim, place->callee))
		return place->near;
	if (aim_has_stack(aim) && place->at_return)
		return place->near & ~NEAR_IN(AIM_FAULT);
	if (!aim_has_stack(aim) && !place->at_return)
		return place->near | NEAR_IN(AIM_SPOT);
	return place->near;
}

/* With no @rival, the places that are failures. */
static void add_row(struct planner *planner, size_t step, bool worker,
		    const struct rival *rival,
		    const struct rival_aim *rival_aim)
{
	const struct plan *plan = planner->plan;
	int weight = aim_is_set(plan->aim) ?
			     weight_of_aimed_row(planner, step, worker, rival,
						 rival_aim) :
			     weight_of_row(planner, step, worker, rival);

	vec_for_each(place, &planner->found[step].all) {
		struct place *copy;
		int aim = 0;

		if (place->worker != worker || !place->failure == !rival)
			continue;
		/* The task that met the error is the one with something to undo. */
		if (place->error && place->error_in_worker != worker)
			continue;
		if (aim_is_set(plan->aim))
			aim = rival ? aim_of_race(plan->aim,
						  nearness_of(plan->aim, place),
						  planner->near[step],
						  rival_aim) :
				      aim_of_error(plan->aim, place->near,
						   planner->near[step]);
		if (aim && place->error && place->near & NEAR_CULPRITS)
			aim += ERROR_PATH_AIM;
		if (plan->is_narrow && !aim)
			continue;
		copy = vec_push(&planner->exploration->places.all);
		codec_copy(&place_codec, copy, place);
		copy->aim = aim;
		copy->row_weight = weight;
		/* Whatever the function checks, it has not checked it yet. */
		if (aim && !place->at_return &&
		    aim_is_at(plan->aim, place->callee))
			copy->weight = WEIGHT_ENTRY;
		if (rival) {
			strv_add_all(&copy->with, &rival->steps);
			copy->replaces = rival->replaces;
		}
		if (plan->is_narrow)
			copy->steps =
				steps_to_take(planner, step + copy->replaces);
	}
}

/* The ranking needs each row together. */
static void add_rows(struct planner *planner, size_t step,
		     const struct rival *rival)
{
	struct rival_aim rival_aim = {};

	if (rival && aim_is_set(planner->plan->aim))
		rival_aim = weigh_rival(planner, step, rival);
	add_row(planner, step, false, rival, &rival_aim);
	add_row(planner, step, true, rival, &rival_aim);
}

static void add_step(struct planner *planner, size_t step)
{
	const struct exploration *exploration = planner->exploration;
	__cleanup(rivals_free) struct rivals rivals = {};

	if (exploration->rivals.n)
		add_rows(planner, step, &(struct rival){ .weight = 2 });
	if (planner->plan->steps)
		rivals_of(&rivals, exploration->scenario, step);
	vec_for_each(rival, &rivals)
		if (!strv_equal(&rival->steps, &exploration->rivals))
			add_rows(planner, step, rival);
	add_rows(planner, step, NULL);
}

struct place_rules rules_of_plan(const struct exploration *exploration,
				 const struct plan *plan)
{
	return (struct place_rules){
		.every_call = true,
		.in_rcu = exploration->session.options.cpus > 1,
		.aim = plan->aim,
	};
}

static unsigned int near_of_step(const struct step *step)
{
	return step->op->flags & OP_ENDS ? NEAR_END : 0;
}

/* A worker that was caught can take no "arm" step. */
static void find_places(struct planner *planner, const struct run *run,
			const struct calls *recorded)
{
	struct exploration *exploration = planner->exploration;
	const struct scenario *scenario = exploration->scenario;
	const struct step *step = &scenario->steps.v[recorded->index];
	struct places *found = &planner->found[recorded->index];
	struct place_rules rules = rules_of_plan(exploration, planner->plan);

	rules.failures = planner->plan->errors &&
			 !scenario->actors.v[step->actor].is_worker;
	planner->near[recorded->index] =
		find_step_places(found, scenario, run, recorded, &rules) |
		near_of_step(step);
	exploration->places.atomic += found->atomic;
	exploration->places.repeated += found->repeated;
}

void plan_places(struct exploration *exploration, const struct plan *plan,
		 const struct run *run)
{
	size_t count = exploration->scenario->steps.n;
	__autofree struct places *found = xzalloc(count * sizeof(*found));
	struct planner planner = { exploration, plan,
				   xzalloc(count * sizeof(*planner.near)),
				   found };

	vec_for_each(recorded, &run->calls)
		if (recorded->index < count)
			find_places(&planner, run, recorded);
	for (size_t step = 0; step < count; step++)
		if (found[step].all.n)
			add_step(&planner, step);
	for (size_t step = 0; step < count; step++)
		codec_clear(&places_codec, &found[step]);
	free(planner.near);
}

void plan_step(struct exploration *exploration, const struct plan *plan,
	       const struct places *found, unsigned int near)
{
	size_t count = exploration->scenario->steps.n,
	       step = found->all.v->step;
	__autofree unsigned int *nears = xzalloc(count * sizeof(*nears));
	__autofree struct places *all = xzalloc(count * sizeof(*all));

	nears[step] = near;
	all[step] = *found;
	add_step(&(struct planner){ exploration, plan, nears, all }, step);
}

/* By what a place is, since each shard makes its own trace. */
void plan_shard(struct places *places, int shard, int shards)
{
	vec_for_each(place, &places->all) {
		struct site site = place_site(place);
		__autofree char *point = site_text(&site);
		__autobuf struct buf key = {};
		__autofree char *hash = NULL;

		buf_printf(&key, "%zu %d %s", place->step, place->worker,
			   point);
		strv_for_each(rival, &place->with)
			key_add(&key, *rival);
		hash = key_hash(&key);
		if ((int)(strtoull(hash, NULL, 16) % shards) != shard - 1)
			place->trial.outcome = PLACE_OTHER_SHARD;
	}
}
