// SPDX-License-Identifier: GPL-2.0
/* The control: the same steps with no race must end as they did before the patch. */
#include <stdlib.h>

#include "proof/proof.h"
#include "render/render.h"

void control_begin(struct control_runs *control, struct proof *proof)
{
	control->scenario = script_control(proof->scenario, &control->kept);
	if (!control->scenario) {
		proof_stop(proof, PROOF_UNFINISHED,
			   "the steps could not be written without the race.");
		return;
	}
	progress("running the same steps with no race");
	control->results[BEFORE] =
		proof_result(proof, BEFORE, control->scenario, 1);
	json_object_object_foreach(get(control->results[BEFORE], "faults"),
				   title, count)
		proof_allow(proof, title);
}

/* Once the old kernel has gone wrong, what it did next is no standard. */
static bool went_wrong_in(struct json_object *run, struct json_object *step)
{
	json_for_each(stuck, run, "stuck")
		if (get_int(stuck, "line") == get_int(step, "line"))
			return true;
	return get_bool(step, "reported") && get_bool(run, "has_bug");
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
	struct json_object *before = get(control->results[BEFORE], "run");
	struct json_object *after = get(control->results[AFTER], "run");
	size_t setup = scenario_setup_steps(proof->scenario);

	json_for_each(old, before, "steps") {
		struct json_object *new = item_of(after, "steps", old_index);
		__autofree char *old_end = step_outcome(old);
		__autofree char *new_end = step_outcome(new);
		size_t index;

		if (went_wrong_in(before, old))
			return;
		if (old_index < setup)
			continue;
		index = control->kept.v[old_index - setup];
		if (streq(old_end, new_end))
			proof->compared++;
		else if (!is_specified(proof->scenario, index))
			proof_stop(
				proof, PROOF_REFUSED,
				"the fix changes what a step does with no race.\n\"%s: %s\" (line %d) gave %s, and now gives %s",
				get_text(old, "actor"), get_text(old, "text"),
				proof->scenario->steps.v[index].line, old_end,
				new ? new_end : "nothing");
	}
}

static void check_faults(const struct control_runs *control,
			 struct proof *proof)
{
	struct json_object *after = control->results[AFTER];
	__autofree char *summary = result_summary(after);
	bool is_new = get(after, "runs_with_bug") ||
		      (verdict_of(after) == VERDICT_HUNG &&
		       verdict_of(control->results[BEFORE]) != VERDICT_HUNG);

	json_object_object_foreach(get(after, "faults"), title, count)
		is_new |= !proof_shares(proof, title);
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
		struct json_object *result = control->results[side];
		__autofree char *summary = result_summary(result);

		if (verdict_of(result) == VERDICT_ERROR ||
		    verdict_of(result) == VERDICT_SKIPPED)
			proof_stop(
				proof, PROOF_UNFINISHED,
				"rxerace failed in the run with no race, %s the fix.\nIt was %s",
				side_names[side], summary);
	}
	check_faults(control, proof);
	compare_steps(control, proof);
	if (proof->state != PROOF_REFUSED)
		return;
	proof->exhibit = control->scenario;
	proof->exhibit_result = json_object_get(control->results[AFTER]);
	control->scenario = NULL;
}

void control_free(struct control_runs *control)
{
	for (int side = 0; side < SIDES; side++)
		json_object_put(control->results[side]);
	scenario_free(control->scenario);
	free(control->kept.v);
}
