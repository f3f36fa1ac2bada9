// SPDX-License-Identifier: GPL-2.0
/* The order of a proof's parts, and the first two: before and after the patch. */
#include <stdlib.h>
#include <string.h>

#include "proof/proof.h"
#include "render/render.h"
#include "util/file.h"
#include "util/jobs.h"

const char *const side_names[SIDES] = { BEFORE_ID, AFTER_ID };

void proof_stop(struct proof *proof, enum proof_state state, const char *fmt,
		...)
{
	va_list args;

	if (proof->state)
		return;
	proof->state = state;
	va_start(args, fmt);
	proof->why = xvasprintf(fmt, args);
	va_end(args);
}

struct result *proof_result(const struct proof *proof, enum side side,
			    const struct scenario *scenario, int repeat)
{
	struct session session = {
		.kernel = proof->kernels[side],
		.options = proof->machine,
	};
	struct result *result = result_of_runs(&session, scenario, repeat);

	session_end(&session);
	return result;
}

struct scenario *proof_scenario(struct proof *proof,
				const struct schedule *schedule)
{
	struct scenario_error error;
	struct scenario *scenario = schedule_scenario(schedule, &error);

	if (!scenario)
		proof_stop(proof, PROOF_UNFINISHED,
			   "the steps could not be written %s.\n%s",
			   schedule->purpose, error.text);
	free(error.text);
	return scenario;
}

void proof_allow(struct proof *proof, const char *title)
{
	if (!scenario_names_bug(proof->scenario, title))
		strv_add_unique(&proof->unpatched, title);
}

bool proof_shares(struct proof *proof, const char *title)
{
	if (!strv_has(&proof->unpatched, title))
		return false;
	strv_add_unique(&proof->shared, title);
	return true;
}

static void *run_side(size_t side, void *data)
{
	const struct proof *proof = data;

	progress("running %s %s the fix", proof->scenario->name,
		 side_names[side]);
	return proof_result(proof, side, proof->scenario, proof->repeat);
}

static bool keep_side(size_t side, void *result, void *data)
{
	struct proof *proof = data;

	proof->results[side] = result_or_loss(result, proof->scenario);
	proof->results[side]->id = xstrdup(side_names[side]);
	return true;
}

static void stop_on_side(struct proof *proof, enum side side,
			 enum proof_state state, const char *why)
{
	__autofree char *summary = result_summary(proof->results[side]);

	proof_stop(proof, state, "%s.\nThe scenario was %s", why, summary);
}

static void check_before(struct proof *proof)
{
	const struct result *result = proof->results[BEFORE];

	if (result->verdicts[VERDICT_ERROR])
		stop_on_side(proof, BEFORE, PROOF_UNFINISHED,
			     "rxerace failed in a run before the fix");
	else if (result->runs_with_bug != result->runs)
		stop_on_side(
			proof, BEFORE, PROOF_REFUSED,
			"the bug does not reproduce every time before the fix");
	vec_for_each(fault, &result->faults)
		proof_allow(proof, fault->name);
}

static bool has_own_fault(struct proof *proof)
{
	vec_for_each(fault, &proof->results[AFTER]->faults)
		if (!proof_shares(proof, fault->name))
			return true;
	return false;
}

static void check_bug_is_gone(struct proof *proof)
{
	const struct result *result = proof->results[AFTER];
	long long errors = result->verdicts[VERDICT_ERROR];

	if (result->verdicts[VERDICT_REPRODUCED] ||
	    (!errors && result->runs_with_bug))
		stop_on_side(proof, AFTER, PROOF_REFUSED,
			     "the bug is still there after the fix");
	else if (errors)
		stop_on_side(proof, AFTER, PROOF_UNFINISHED,
			     "rxerace failed in a run after the fix");
	else if (result->verdicts[VERDICT_MISSED])
		stop_on_side(
			proof, AFTER, PROOF_REFUSED,
			"after the fix the window is never entered, which proves nothing");
}

/* A warning names its own file, on the line that it starts with. */
static bool is_given_by(const struct drawn_report *report, const char *file)
{
	const char *header = strstr(report->text, "WARNING:") ?: "";
	__autofree char *line = xstrndup(header, strcspn(header, "\n"));
	__autofree char *place = xasprintf("/%s:", base_name(file));

	return strstr(line, place);
}

/*
 * A warning as a device is taken down says that something leaked. If the fix
 * edits the file that gives it, only kmemleak shows that the leak went with it.
 */
static bool may_hide_leak(const struct proof *proof)
{
	const struct audit *audit = proof->results[AFTER]->audit;

	vec_for_each(report, &proof->results[BEFORE]->run->reports) {
		if (!report->at_teardown || audit->kmemleak ||
		    !scenario_names_bug(proof->scenario, report->title))
			continue;
		for (int side = 0; side < SIDES; side++)
			strv_for_each(file,
				      &proof->kernels[side]->overlay.files)
				if (is_given_by(report, *file))
					return true;
	}
	return false;
}

/* A fault that both kernels have may not keep a run from its end or its audit. */
static void check_after(struct proof *proof)
{
	const struct result *result = proof->results[AFTER];

	if (has_own_fault(proof))
		stop_on_side(
			proof, AFTER, PROOF_REFUSED,
			"the fix brings a report or a leak that the kernel did not have");
	else if (result->besides || !result->audit ||
		 result->runs_as_written != result->runs)
		stop_on_side(proof, AFTER, PROOF_REFUSED,
			     "not every run is clean after the fix");
	else if (result->blind)
		stop_on_side(proof, AFTER, PROOF_REFUSED,
			     "the patched kernel could not have shown the bug");
	else if (may_hide_leak(proof))
		proof_stop(
			proof, PROOF_REFUSED,
			"the warning is about a leak, and the fix edits the file that gives it.\nThis kernel cannot tell whether the leak has gone too; --flavor kasan can.");
}

void proof_run(struct proof *proof)
{
	__cleanup(control_free) struct control_runs control = {};

	jobs_run(&(struct jobs){
		.count = SIDES,
		.workers = proof->jobs,
		.codec = &result_codec,
		.work = run_side,
		.done = keep_side,
		.data = proof,
	});
	check_before(proof);
	check_bug_is_gone(proof);
	/* The control may show that the old kernel has a fault of the new one's. */
	if (!proof->state)
		control_begin(&control, proof);
	if (!proof->state)
		check_after(proof);
	if (!proof->state)
		control_finish(&control, proof);
	if (!proof->state)
		check_other_places(proof);
}

void proof_free(struct proof *proof)
{
	for (int side = 0; side < SIDES; side++) {
		kernel_free(proof->kernels[side]);
		result_free(proof->results[side]);
	}
	kernel_free(proof->tracer);
	strv_free(&proof->unpatched);
	strv_free(&proof->shared);
	free(proof->races.v);
	free(proof->why);
	scenario_free(proof->exhibit);
	result_free(proof->exhibit_result);
}
