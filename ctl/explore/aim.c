// SPDX-License-Identifier: GPL-2.0
/*
 * A race has a victim, whose stack the report shows. Either the victim is parked just
 * before its fault, and the rival does what the other task did; or the other task is
 * parked half way, and the rival is the victim. Each point of a score doubles the
 * place's share of the time.
 */
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include "explore/aim.h"

/* A module outweighs a stack that any device's removal would give. */
#define MODULE_WEIGHT 24
/* A sequence that enters this many functions is half as good, since it is slow. */
#define DEAR_FUNCTIONS 1000.0
/* What is left of the score of one that needs a new guest for each run. */
#define SOILING_SHARE 0.6
/* The same for one that never gets to the fault, though another does. */
#define FAULTLESS_SHARE 0.3
/* And for one on siw, where a device takes seconds to go. */
#define OTHER_PROVIDER_SHARE 0.6
/* And for one in which no step could be the other task. */
#define RIVALLESS_SHARE 0.6
/* And for one that most likely gets to another function of the fault's name. */
#define NAMESAKE_SHARE 0.1
/* And for one that hardly enters the modules that a patch changes. */
#define AWAY_SHARE 0.05

bool aim_is_set(const struct aim *aim)
{
	for (int role = 0; aim && role < AIM_ROLES; role++)
		if (aim->functions[role].n)
			return true;
	return false;
}

bool aim_has_stack(const struct aim *aim)
{
	return aim->root;
}

bool aim_victim_is_unseen(const struct aim *aim)
{
	return aim_has_stack(aim) &&
	       !atlas_count_workloads(aim->atlas, aim->root);
}

void aim_free(struct aim *aim)
{
	for (int role = 0; role < AIM_ROLES; role++)
		strv_free(&aim->functions[role]);
	free(take_over(&aim->root));
	strv_free(&aim->modules);
	strv_free(&aim->neighbours);
	strv_free(&aim->fallible);
	strv_free(&aim->homes);
}

bool aim_is_at(const struct aim *aim, const char *symbol)
{
	strv_for_each(function, &aim->functions[AIM_FAULT])
		if (symbol_is_function(symbol, *function))
			return true;
	return false;
}

const char *aim_failure(const struct aim *aim, const char *callee,
			const char *caller)
{
	strv_for_each(function, &aim->fallible)
		if (symbol_is_function(callee, *function) &&
		    !strchr(callee, '.') && aim_is_at(aim, caller))
			return "EINVAL";
	return NULL;
}

/* A device point stands for the call of the driver's function, which is no place. */
static bool involves(const struct recorded_call *call, const char *function)
{
	return symbol_is_function(call->callee, function) ||
	       symbol_is_function(call->caller, function) ||
	       (call->inner && symbol_device_op(call->callee) &&
		symbol_is_function(call->inner->callee, function));
}

unsigned int aim_nearness(const struct aim *aim,
			  const struct recorded_call *call)
{
	const struct strv *path = &aim->functions[AIM_PATH];
	unsigned int near = 0;

	strv_for_each(module, &aim->modules)
		if (symbol_is_in(call->caller, *module))
			near |= NEAR_MODULE;
	for (const struct recorded_call *outer = call; outer;
	     outer = outer->parent) {
		if (aim_has_stack(aim) && involves(outer, aim->root))
			near |= NEAR_ROOT;
		if (path->n && involves(outer, path->v[0]))
			near |= NEAR_CALLER;
		for (int role = 0; role < AIM_ROLES; role++)
			strv_for_each(function, &aim->functions[role])
				if (involves(outer, *function))
					near |= outer == call ?
							NEAR_IN(role) :
							NEAR_UNDER(role);
	}
	return near;
}

/* What no workload reaches cannot tell one rival from another. */
static void count_reached(const struct aim *aim, enum aim_role role,
			  long action, double *reached, double *known)
{
	strv_for_each(function, &aim->functions[role]) {
		*known += !!atlas_count_workloads(aim->atlas, *function);
		*reached += atlas_reaches(aim->atlas, action, *function);
	}
}

static double share_of_own(const struct aim *aim, long action)
{
	double reached = 0, known = 0;

	count_reached(aim, AIM_FAULT, action, &reached, &known);
	if (!aim_has_stack(aim) && known)
		return !!reached;
	if (aim_has_stack(aim) &&
	    atlas_count_workloads(aim->atlas, aim->root) &&
	    !atlas_reaches(aim->atlas, action, aim->root))
		return 0;
	count_reached(aim, AIM_PATH, action, &reached, &known);
	return aim_has_stack(aim) ? reached / MAX(known, 1) : !!reached;
}

struct rival_aim aim_of_step(const struct aim *aim,
			     const struct scenario *scenario,
			     const struct step *step)
{
	long action = atlas_action(aim->atlas, scenario, step);
	double reached = 0, known = 0, shared = 0, sharers = 0;

	count_reached(aim, AIM_OTHER, action, &reached, &known);
	count_reached(aim, AIM_SHARER, action, &shared, &sharers);
	return (struct rival_aim){
		.own = aim->is_of_timer ? step->op->control == CONTROL_IDLE :
					  share_of_own(aim, action),
		.other = reached / MAX(known, 1),
		.may_be_other = !known &&
				(step->op->flags & OP_ENDS ||
				 step->op->control == CONTROL_INTERRUPT),
		.shares = shared > 0,
		.is_single = true,
	};
}

static bool takes_newborn(const struct step *rival, const struct step *raced)
{
	const struct arg *made = step_arg(raced, 0);
	const struct arg *taken = step_arg(rival, 0);

	if (!made || !made->is_new)
		return false;
	return rival->op->control == CONTROL_INTERRUPT ||
	       (taken && taken->is_object && taken->number == made->number);
}

/* A patch that changes two paths mostly changes how they keep out of each other's way. */
static bool has_other_change(const struct aim *aim,
			     const struct scenario *scenario,
			     const struct step *rival, long raced_action)
{
	long action = atlas_action(aim->atlas, scenario, rival);

	strv_for_each(function, &aim->functions[AIM_FAULT])
		if (atlas_reaches(aim->atlas, action, *function) &&
		    !atlas_reaches(aim->atlas, raced_action, *function))
			return true;
	return false;
}

struct rival_aim aim_of_rival(const struct aim *aim,
			      const struct scenario *scenario, size_t count)
{
	const struct step *first =
		&scenario->steps.v[scenario->steps.n - count];
	struct rival_aim rival = {
		.takes_newborn = count == 1 && takes_newborn(first, first - 1),
		.is_single = count <= 2,
	};
	/* A report has no changes. */
	long raced_action =
		aim_has_stack(aim) ?
			NONE :
			atlas_action(aim->atlas, scenario, first - 1);

	for (size_t i = scenario->steps.n - count; i < scenario->steps.n; i++) {
		struct rival_aim step =
			aim_of_step(aim, scenario, &scenario->steps.v[i]);

		rival.own = fmax(rival.own, step.own);
		rival.other = fmax(rival.other, step.other);
		rival.may_be_other |= step.may_be_other;
		rival.shares |= step.shares;
		if (raced_action != NONE)
			rival.has_other_change |= has_other_change(
				aim, scenario, &scenario->steps.v[i],
				raced_action);
	}
	return rival;
}

/* By another path than the report's, the same function would give another bug. */
static int as_victim(const struct aim *aim, unsigned int place,
		     unsigned int step)
{
	bool reaches_fault = step & NEAR_IN(AIM_FAULT);
	int score = reaches_fault || place & NEAR_UNDER(AIM_PATH);

	if (aim->is_of_leftover || aim->is_of_timer)
		return score;
	if (place & NEAR_IN(AIM_FAULT) && place & NEAR_IN(AIM_SPOT))
		score = aim_has_stack(aim) ? 7 : 6;
	else if (place & NEAR_IN(AIM_FAULT))
		score = 5;
	else if (place & NEAR_UNDER(AIM_FAULT) && place & NEAR_AT(AIM_SPOT))
		score = 4;
	else if (place & (NEAR_IN(AIM_PATH) | NEAR_UNDER(AIM_FAULT)))
		score = 2;
	if (!aim_has_stack(aim))
		return score;
	if (!(step & NEAR_ROOT))
		return MIN(score, 3);
	if (!(place & NEAR_ROOT) ||
	    (place & NEAR_AT(AIM_FAULT) && step & ~place & NEAR_CALLER))
		return MIN(score, 4);
	return reaches_fault ? score + 2 : score;
}

static int as_other(unsigned int place)
{
	if (place & (NEAR_IN(AIM_OTHER) | NEAR_IN(AIM_MAKER)))
		return 3;
	if (place & NEAR_IN(AIM_SHARER))
		return 2;
	return place & (NEAR_UNDER(AIM_OTHER) | NEAR_UNDER(AIM_MAKER)) ? 1 : 0;
}

/* From 0 to 4: how well @rival does what the report's other task did. */
static int likeness_to_other(const struct rival_aim *rival)
{
	return (int)lround(4 * rival->other * rival->other);
}

/* A single step that frees is surer than a volley, in which another may hide it. */
static int points_against_victim(const struct aim *aim,
				 const struct rival_aim *rival)
{
	int likeness = likeness_to_other(rival);

	if (rival->may_be_other)
		return 1;
	if (!aim->functions[AIM_OTHER].n)
		return rival->own >= TELLING_SHARE;
	if (likeness <= 2)
		return likeness;
	return rival->is_single ? likeness + 1 : likeness - 1;
}

/* The parked task is the victim, or queues the work that will be. */
static int aim_of_parked_victim(const struct aim *aim, unsigned int place,
				unsigned int step,
				const struct rival_aim *rival)
{
	int score = as_victim(aim, place, step);

	if (score)
		score += points_against_victim(aim, rival);
	else if (rival->other >= TELLING_SHARE && aim_victim_is_unseen(aim))
		score = 2;
	else
		return 0;
	if (rival->has_other_change && place & NEAR_IN(AIM_FAULT))
		score += 2;
	return score + (rival->shares || rival->takes_newborn) +
	       !!(step & NEAR_MODULE);
}

/* The parked task is the other one, and the rival is the victim. */
static int aim_of_parked_other(const struct aim *aim, unsigned int place,
			       unsigned int step, const struct rival_aim *rival)
{
	int score = as_other(place);

	if (rival->own < TELLING_SHARE)
		return MIN(score, 1);
	score += 3 + likeness_to_other(rival) / 2 + rival->is_single;
	/* With no stack to say so, the other task most likely makes or ends the object. */
	if (!aim->functions[AIM_OTHER].n)
		score += 2 * aim_has_stack(aim) +
			 (step & NEAR_END || rival->takes_newborn);
	/* A change may as well make its function the culprit as the victim. */
	if (!aim_has_stack(aim) && place & NEAR_AT(AIM_SHARER))
		score++;
	if (aim->is_of_timer && step & NEAR_END)
		score += 3;
	if (place & NEAR_MODULE)
		score += 1 + aim->is_of_leftover;
	return score;
}

int aim_of_race(const struct aim *aim, unsigned int place, unsigned int step,
		const struct rival_aim *rival)
{
	return MAX(aim_of_parked_victim(aim, place, step, rival),
		   aim_of_parked_other(aim, place, step, rival));
}

/*
 * An error in any step may leave the state that a later one trips over. A step that
 * starts as the report's did, but never gets to its fault, had to fail.
 */
int aim_of_error(const struct aim *aim, unsigned int place, unsigned int step)
{
	int score = MAX(as_victim(aim, place, step), as_other(place)) ?: 1;

	if (place & NEAR_IN(AIM_FAILURE))
		return 14;
	if (place & NEAR_UNDER(AIM_FAILURE))
		return 10;
	if (place & NEAR_MODULE || step & NEAR_IN(AIM_MAKER))
		score = MAX(score, 2);
	/* It leaves data half made, for the changed code to meet. */
	if (!aim_has_stack(aim) && place & NEAR_IN(AIM_SHARER))
		score = MAX(score, 5);
	/* Many a change is to what follows an error. */
	if (!aim_has_stack(aim) && place & NEAR_IN(AIM_FAULT) &&
	    place & NEAR_IN(AIM_SPOT))
		score++;
	if (aim->is_of_leftover)
		score = MAX(score, place & NEAR_MODULE ? 8 : 5) +
			2 * !!(place & NEAR_IN(AIM_SHARER));
	if (place & NEAR_ROOT && !(step & NEAR_IN(AIM_FAULT)))
		score = MAX(score, 2) + 2;
	/* A race has points for its rival, and an error frees with no rival. */
	if (!(place & NEAR_AT(AIM_OTHER)))
		return score;
	/* What its own maker frees is mostly given up because of an error. */
	return score + (place & NEAR_AT(AIM_MAKER) ? 9 : 6);
}

/* A function that few workloads reach says the most. */
static double weigh_role(const struct aim *aim, enum aim_role role, long column)
{
	static const double weights[AIM_ROLES] = {
		[AIM_FAULT] = 4,  [AIM_PATH] = 3,    [AIM_OTHER] = 1.5,
		[AIM_MAKER] = 1,  [AIM_FAILURE] = 4, [AIM_CALLEE] = 2,
		[AIM_SHARER] = 1,
	};
	const struct strv *functions = &aim->functions[role];
	double sum = 0;

	strv_for_each(function, functions) {
		size_t count = atlas_count_workloads(aim->atlas, *function);

		if (atlas_reaches(aim->atlas, column, *function))
			sum += log(1 + 50.0 / (double)MAX(count, 1));
	}
	return weights[role] * sum / sqrt((double)MAX(functions->n, 1));
}

/* A step that does little else than the report's stack is most like the victim's own. */
static double best_focus(const struct aim *aim, const struct scenario *sequence)
{
	double best = 0;

	vec_for_each(step, &sequence->steps) {
		long action = atlas_action(aim->atlas, sequence, step);
		double reached = 0, known = 0;

		if (action == NONE ||
		    aim_of_step(aim, sequence, step).own < TELLING_SHARE)
			continue;
		count_reached(aim, AIM_FAULT, action, &reached, &known);
		count_reached(aim, AIM_PATH, action, &reached, &known);
		best = fmax(best,
			    reached /
				    (double)aim->atlas->columns.v[action].size);
	}
	return best;
}

/* A step that makes an object cannot be taken again as a rival. */
static bool has_other_as_rival(const struct aim *aim,
			       const struct scenario *sequence)
{
	vec_for_each(step, &sequence->steps)
		if (!step_makes_object(step) &&
		    aim_of_step(aim, sequence, step).other >= TELLING_SHARE)
			return true;
	return false;
}

static bool reaches_only_namesake(const struct aim *aim, long column)
{
	strv_for_each(function, &aim->neighbours)
		if (atlas_reaches(aim->atlas, column, *function))
			return false;
	return aim->neighbours.n;
}

static bool has_other_provider(const struct scenario *sequence)
{
	vec_for_each(step, &sequence->steps)
		if (step_provider(step) != DEFAULT_PROVIDER)
			return true;
	return false;
}

static double count_in_modules(const struct aim *aim, long column,
			       const struct strv *modules)
{
	double count = 0;

	vec_for_each(charted, &aim->atlas->functions)
		count += strv_has(modules, charted->module) &&
			 atlas_reaches(aim->atlas, column, charted->function);
	return count;
}

static double share_after_flaws(const struct aim *aim, long column,
				const struct scenario *sequence)
{
	double reached = 0, known = 0, share = 1;

	count_reached(aim, AIM_FAULT, column, &reached, &known);
	if ((known && !reached) ||
	    (aim->is_of_timer && !scenario_longest_idle(sequence)))
		share *= FAULTLESS_SHARE;
	if (reaches_only_namesake(aim, column))
		share *= NAMESAKE_SHARE;
	if (scenario_flags(sequence) & (OP_SOILS_GUEST | OP_SOILS_MODULE))
		share *= SOILING_SHARE;
	if (has_other_provider(sequence))
		share *= OTHER_PROVIDER_SHARE;
	if (aim->functions[AIM_OTHER].n && !has_other_as_rival(aim, sequence))
		share *= RIVALLESS_SHARE;
	return share;
}

double aim_of_sequence(const struct aim *aim, enum column_kind kind,
		       const struct scenario *sequence)
{
	long column = atlas_sequence(aim->atlas, kind, sequence);
	double score = 0, in_modules, size;

	if (column == NONE)
		return 0;
	for (int role = 0; role < AIM_ROLES; role++)
		if (role < AIM_CALLEE || score)
			score += weigh_role(aim, role, column);
	in_modules = count_in_modules(aim, column, &aim->modules);
	if (aim->modules.n)
		score += MODULE_WEIGHT * log(1 + in_modules) /
			 (double)aim->modules.n;
	/* If it uses the report's module, no other will do, and a rival may bring the fault. */
	if (!in_modules)
		score *= share_after_flaws(aim, column, sequence);
	size = (double)aim->atlas->columns.v[column].size;
	/* One that only passes through the module has few steps that could race there. */
	if (aim->homes.n)
		score *= fmax(count_in_modules(aim, column, &aim->homes) /
				      fmax(size, 1),
			      AWAY_SHARE);
	return score * (1 + 2 * best_focus(aim, sequence)) /
	       (1 + size / DEAR_FUNCTIONS);
}
