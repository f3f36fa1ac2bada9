// SPDX-License-Identifier: GPL-2.0
/* The control: the same steps with no race must end as they did before the patch. */
#include <stdlib.h>
#include <string.h>

#include "proof/proof.h"
#include "render/render.h"

bool step_disturbs(const struct step *step)
{
	return step_allows(step, OUTCOME_PARKED) ||
	       step->op->control == CONTROL_ARM ||
	       step->op->control == CONTROL_HOLD;
}

/* It does something in the kernel, whether or not anything is stopped. */
static bool is_plain(const struct step *step)
{
	return step->op->run || step->op->control == CONTROL_WAIT ||
	       step->op->control == CONTROL_INTERRUPT ||
	       step->op->control == CONTROL_IDLE;
}

void control_begin(struct control_runs *control, struct proof *proof)
{
	const struct scenario *base = proof->scenario;
	__autoschedule struct schedule schedule =
		schedule_of(base, "with no race");

	schedule.keeps_bugs = true;
	for (size_t i = 0; i < base->steps.n; i++) {
		const struct step *step = &base->steps.v[i];

		schedule.uses[i] = is_plain(step) ? STEP_ANY_OUTCOME :
						    STEP_DROPPED;
		if (is_plain(step) && !step->is_setup)
			*vec_push(&control->kept) = i;
	}
	control->scenario = proof_scenario(proof, &schedule);
	if (!control->scenario)
		return;
	progress("running the same steps with no race");
	control->results[BEFORE] =
		proof_result(proof, BEFORE, control->scenario, 1);
	vec_for_each(fault, &control->results[BEFORE]->faults)
		proof_allow(proof, fault->name);
}

/* Once the old kernel has gone wrong, what it did next is no standard. */
static bool went_wrong_in(const struct run *run, const struct taken_step *step)
{
	__autofree char *task = xasprintf(" PID: %d ", step->pid);

	vec_for_each(stuck, &run->stuck)
		if (stuck->line == step->line)
			return true;
	/* A wait may end in the report long after its step. A netdev's names no task. */
	vec_for_each(report, &run->reports)
		if (run->has_bug && step->ending == ENDING_BLOCKED &&
		    (strstr(report->text, task) ||
		     !strstr(report->text, " PID: ")))
			return true;
	return step->reported && run->has_bug;
}

/* Before any race, an arrow already says what the fixed kernel must give. */
static bool is_specified(const struct scenario *scenario, size_t index)
{
	for (size_t i = 0; i <= index; i++)
		if (step_disturbs(&scenario->steps.v[i]))
			return false;
	return scenario->steps.v[index].expected;
}

static void compare_steps(const struct control_runs *control,
			  struct proof *proof)
{
	const struct run *before = control->results[BEFORE]->run;
	const struct run *after = control->results[AFTER]->run;
	size_t setup = scenario_setup_steps(proof->scenario);

	vec_for_each(old, &before->steps) {
		size_t taken = old - before->steps.v;
		const struct taken_step *new = vec_at(&after->steps, taken);
		__autofree char *old_end = step_outcome(old);
		__autofree char *new_end = new ? step_outcome(new) :
						 xstrdup("nothing");
		size_t index;

		if (went_wrong_in(before, old))
			return;
		if (taken < setup)
			continue;
		index = control->kept.v[taken - setup];
		if (streq(old_end, new_end))
			proof->compared++;
		else if (!is_specified(proof->scenario, index))
			proof_stop(
				proof, PROOF_REFUSED,
				"the fix changes what a step does with no race.\n\"%s: %s\" (line %d) gave %s, and now gives %s",
				old->actor, old->text,
				proof->scenario->steps.v[index].line, old_end,
				new_end);
	}
}

static void check_faults(const struct control_runs *control,
			 struct proof *proof)
{
	const struct result *after = control->results[AFTER];
	__autofree char *summary = result_summary(after);
	bool is_new = after->runs_with_bug ||
		      (after->verdict == VERDICT_HUNG &&
		       control->results[BEFORE]->verdict != VERDICT_HUNG);

	vec_for_each(fault, &after->faults)
		is_new |= !proof_shares(proof, fault->name);
	if (is_new)
		proof_stop(
			proof, PROOF_REFUSED,
			"with the fix, the same steps go wrong with no race.\nThey were %s",
			summary);
}

void control_finish(struct control_runs *control, struct proof *proof)
{
	control->results[AFTER] =
		proof_result(proof, AFTER, control->scenario, 1);
	for (int side = 0; side < SIDES; side++) {
		const struct result *result = control->results[side];
		__autofree char *summary = result_summary(result);

		if (result->verdict == VERDICT_ERROR ||
		    result->verdict == VERDICT_SKIPPED)
			proof_stop(
				proof, PROOF_UNFINISHED,
				"rxerace failed in the run with no race, %s the fix.\nIt was %s",
				side_names[side], summary);
	}
	check_faults(control, proof);
	compare_steps(control, proof);
	if (proof->state != PROOF_REFUSED)
		return;
	proof->exhibit = take_over(&control->scenario);
	proof->exhibit_result = take_over(&control->results[AFTER]);
}

void control_free(struct control_runs *control)
{
	for (int side = 0; side < SIDES; side++)
		result_free(control->results[side]);
	scenario_free(control->scenario);
	free(control->kept.v);
}
