// SPDX-License-Identifier: GPL-2.0
/*
 * Any of a dozen steps might free what a parked task is about to use. A volley takes
 * them all in one run, and shrinking later finds the one. It also finds a bug that
 * needs two. But one step may hide what another would have done, so each is a rival
 * by itself too, with a smaller share of the time.
 */
#include <stdlib.h>

#include "explore/bearing.h"
#include "explore/rivals.h"

#define MAX_VOLLEY 10
#define WEIGHT_VOLLEY 1
#define WEIGHT_DEVICE 2
#define WEIGHT_SINGLE 4

#define OP_TOUCHES_DEVICE (OP_SOILS_DEVICES | OP_SOILS_NETDEVS)
#define ANY_BEARING (NAMED | RESTED_ON | UNRELATED)
#define OP_ROLES (OP_ENDS | OP_LOOKS | OP_TOUCHES_DEVICE)

/* Takes over @rival. Keeps the lightest, in the order in which they were offered. */
static void offer(struct rivals *rivals, struct rival *rival)
{
	bool is_new = rival->steps.n;
	struct rival *at;

	vec_for_each(old, rivals)
		is_new &= !strv_equal(&old->steps, &rival->steps);
	if (!is_new) {
		strv_free(&rival->steps);
		return;
	}
	for (at = vec_push(rivals);
	     at > rivals->v && at[-1].weight > rival->weight; at--)
		*at = at[-1];
	*at = take_over(rival);
	if (rivals->n > MAX_RIVALS)
		strv_free(&rivals->v[--rivals->n].steps);
}

/* It is dropped again if it cannot follow the others. */
static bool add_step(const struct raced *raced, const struct step *step,
		     struct strv *steps)
{
	if (!step->op->run)
		return false;
	strv_add(steps, step->text);
	if (can_follow(raced, steps))
		return true;
	strv_remove(steps, steps->n - 1);
	return false;
}

static void offer_next_steps(struct rivals *rivals, const struct raced *raced)
{
	const struct scenario *scenario = raced->scenario;
	struct rival rival = { .weight = WEIGHT_VOLLEY };

	vec_for_each_after(step, &scenario->steps.v[raced->index],
			   &scenario->steps)
		if (rival.steps.n == MAX_VOLLEY || step->is_setup ||
		    step_allows(step, OUTCOME_PARKED) ||
		    !add_step(raced, step, &rival.steps))
			break;
	rival.replaces = rival.steps.n;
	offer(rivals, &rival);
}

/* The operations with just the flags @role, for the objects with one of the @bearings. */
static void add_role(const struct raced *raced, unsigned int role,
		     unsigned int bearings, struct strv *steps)
{
	size_t limit = (role ? steps->n : 0) + MAX_VOLLEY;
	const struct op *op;

	/* The newest first, since an object cannot end before those that rest on it. */
	for (size_t object = raced->scenario->objects.n; object--;) {
		for (size_t i = 0; steps->n < limit && (op = op_at(i)); i++) {
			unsigned int own = op->flags & OP_ROLES;

			if (own & OP_TOUCHES_DEVICE)
				own |= OP_TOUCHES_DEVICE;
			/* One end is enough for an object. */
			if (own == role && raced->bearings[object] & bearings &&
			    add_operation(raced, op, object, steps) &&
			    role == OP_ENDS)
				break;
		}
	}
}

static void offer_volleys(struct rivals *rivals, const struct raced *raced)
{
	const struct step *step = &raced->scenario->steps.v[raced->index];
	struct rival ends = { .weight = WEIGHT_VOLLEY };
	struct rival changes = { .weight = WEIGHT_VOLLEY };
	struct rival devices = { .weight = WEIGHT_DEVICE };

	add_role(raced, OP_ENDS, ANY_BEARING, &ends.steps);
	add_role(raced, OP_LOOKS, NAMED, &ends.steps);
	offer(rivals, &ends);

	/* A name stands for one object, so a step that makes one cannot be taken twice. */
	if (!step_makes_object(step))
		add_step(raced, step, &changes.steps);
	for (unsigned int bearing = NAMED; bearing <= UNRELATED; bearing *= 2)
		add_role(raced, 0, bearing, &changes.steps);
	add_role(raced, OP_ENDS, ANY_BEARING, &changes.steps);
	offer(rivals, &changes);

	add_role(raced, OP_TOUCHES_DEVICE, ANY_BEARING, &devices.steps);
	offer(rivals, &devices);
}

/* No volley ends a device, so such a rival stands for itself. */
static int weight_of(const struct op *op, enum bearing bearing)
{
	if (op->flags & OP_ENDS && op->flags & OP_TOUCHES_DEVICE)
		return WEIGHT_DEVICE * (bearing == UNRELATED ? 2 : 1);
	return WEIGHT_SINGLE * (int)bearing * (op->flags & OP_ENDS ? 1 : 2);
}

static void offer_step(struct rivals *rivals, const struct raced *raced,
		       size_t index)
{
	const struct step *step = &raced->scenario->steps.v[index];
	enum bearing bearing = index == raced->index ? NAMED :
						       bearing_of(raced, step);
	struct rival rival = { .weight = weight_of(step->op, bearing) *
					 (index < raced->index ? 2 : 1) };

	if (bearing && !step_makes_object(step) &&
	    add_step(raced, step, &rival.steps))
		offer(rivals, &rival);
}

/* What @object rested on is free to go once it has moved. */
static void add_old_homes(const struct raced *raced, size_t object,
			  struct strv *steps)
{
	const struct op *op;

	vec_for_each(step, &raced->scenario->steps) {
		const struct arg *made = step_arg(step, 0);

		if (!made || !made->is_new || (size_t)made->number != object)
			continue;
		vec_for_each_after(home, made, &step->args)
			for (size_t i = 0; home->is_object && (op = op_at(i));
			     i++)
				if ((op->flags & OP_ROLES) == OP_ENDS &&
				    add_operation(raced, op, home->number,
						  steps))
					break;
	}
}

static void offer_operations(struct rivals *rivals, const struct raced *raced,
			     size_t object)
{
	const struct op *op;

	for (size_t i = 0; (op = op_at(i)); i++) {
		struct rival rival = {
			.weight = weight_of(op, raced->bearings[object]),
		};

		if (add_operation(raced, op, object, &rival.steps) &&
		    op->flags & OP_MOVES)
			add_old_homes(raced, object, &rival.steps);
		offer(rivals, &rival);
	}
}

static bool connects_disk(const struct scenario *scenario,
			  const struct step *step)
{
	vec_for_each(arg, &step->args)
		if (arg->is_new &&
		    scenario->objects.v[arg->number].kind == OBJECT_DISK)
			return true;
	return false;
}

/* A signal matters to a step that waits, as for a target's answer. */
static void offer_signal(struct rivals *rivals, const struct raced *raced)
{
	const struct step *step = &raced->scenario->steps.v[raced->index];
	struct rival rival = { .weight = WEIGHT_DEVICE };

	if (step->op->flags & OP_SLEEPS || step_allows(step, OUTCOME_BLOCKED) ||
	    connects_disk(raced->scenario, step))
		strv_addf(&rival.steps, "%s: interrupt",
			  raced->scenario->actors.v[step->actor].name);
	offer(rivals, &rival);
}

/* A sequence that waits for timers has some, and one may fire while a task is parked. */
static void offer_time(struct rivals *rivals, const struct raced *raced)
{
	struct rival rival = { .weight = WEIGHT_DEVICE };

	vec_for_each(step, &raced->scenario->steps)
		if (step->op->control == CONTROL_IDLE && !rival.steps.n)
			strv_add(&rival.steps, step->text);
	offer(rivals, &rival);
}

/* They have the same operation and the same first operand. */
static bool are_alike(const struct rival *one, const struct rival *other)
{
	__autostrv struct strv ones = {};
	__autostrv struct strv others = {};

	strv_split(&ones, one->steps.v[0], " ");
	strv_split(&others, other->steps.v[0], " ");
	return one->steps.n == 1 && other->steps.n == 1 &&
	       streq(ones.v[0], others.v[0]) &&
	       streq(ones.v[1] ?: "", others.v[1] ?: "");
}

void rivals_of(struct rivals *rivals, const struct scenario *scenario,
	       size_t index)
{
	__cleanup(raced_free) struct raced raced = raced_step(scenario, index);

	offer_next_steps(rivals, &raced);
	offer_volleys(rivals, &raced);
	offer_signal(rivals, &raced);
	offer_time(rivals, &raced);
	for (size_t i = index; i < scenario->steps.n; i++)
		offer_step(rivals, &raced, i);
	for (size_t object = 0; object < scenario->objects.n; object++)
		offer_operations(rivals, &raced, object);
	for (size_t i = 0; i < index; i++)
		offer_step(rivals, &raced, i);
	vec_for_each(rival, rivals)
		vec_for_each_after(later, rival, rivals)
			later->likes += are_alike(rival, later);
}

void rivals_free(struct rivals *rivals)
{
	vec_for_each(rival, rivals)
		strv_free(&rival->steps);
	free(rivals->v);
}
