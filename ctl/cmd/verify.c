// SPDX-License-Identifier: GPL-2.0
/* rxerace verify: a scenario before and after a fix. */
#include <stdlib.h>
#include <string.h>

#include "cmd/cmd.h"
#include "render/render.h"
#include "util/file.h"
#include "util/jobs.h"

#define DEFAULT_RUNS 20
#define COMMIT_WIDTH 72

enum {
	BEFORE,
	AFTER,
	SIDES
};

static const char *const side_names[SIDES] = { "before", "after" };

struct trial {
	const struct options *options;
	const struct scenario *scenario;
	struct kernel *kernels[SIDES];
	struct json_object *results[SIDES];
};

static void free_trial(struct trial *trial)
{
	for (int side = 0; side < SIDES; side++) {
		kernel_free(trial->kernels[side]);
		json_object_put(trial->results[side]);
	}
}

/* With no patch, the fix is the removal of the scenario's un-fix. */
static int get_kernels(struct trial *trial)
{
	struct options options = *trial->options;
	int fixed = kernel_fixed_flavor(&options.kernel), status = 0;
	bool has_patch = options.patches.n;
	__autofree char *problem = NULL;

	if (fixed == NONE)
		options.kernel.flavor =
			scenario_flavor(trial->scenario, FLAVOR_STOCK);
	if (!has_patch || options.unfix)
		problem = unfix_problem(&options.kernel, trial->scenario,
					&status);
	if (problem) {
		fail("nothing to verify: give --patch, or an un-fix that applies (%.*s)",
		     (int)strcspn(problem, "\n"), problem);
		return status == EXIT_SKIPPED ? EXIT_USAGE : status;
	}

	options.unfix &= has_patch;
	trial->kernels[AFTER] = kernel_for(&options, trial->scenario, &status);
	if (status)
		return status;
	options.unfix |= !has_patch;
	options.patches = (struct strv){};
	trial->kernels[BEFORE] = kernel_for(&options, trial->scenario, &status);
	return status;
}

static struct json_object *run_side(size_t side, void *data)
{
	const struct trial *trial = data;
	struct session session = {
		.kernel = trial->kernels[side],
		.options = trial->options->machine,
	};
	struct json_object *result;

	progress("running %s %s the fix", trial->scenario->name,
		 side_names[side]);
	result = result_of_runs(&session, trial->scenario,
				trial->options->repeat ?: DEFAULT_RUNS);
	set(result, "kernel", describe_kernel(session.kernel));
	session_end(&session);
	return result;
}

static bool keep_side(size_t side, struct json_object *result, void *data)
{
	struct trial *trial = data;

	trial->results[side] = result_or_loss(result, trial->scenario);
	set_text(trial->results[side], "id", side_names[side]);
	return true;
}

static bool always(struct json_object *result, enum verdict verdict)
{
	return result_count(result, verdict) == get_int(result, "runs");
}

/* The step during which the kernel made its first report, or NULL. */
static struct json_object *reporting_step(struct json_object *run)
{
	json_for_each(step, run, "steps")
		if (get_bool(step, "reported"))
			return step;
	return NULL;
}

static char *describe_end(struct json_object *step, struct json_object *run)
{
	__autofree char *outcome = step_outcome(step);

	if (get_bool(step, "window_gone"))
		return xasprintf("gives %s: the window is gone", outcome);
	if (step == reporting_step(run))
		return xstrdup("draws the report");
	return xasprintf("%s %s",
			 strstr(outcome, "parked") ||
					 streq(outcome, "blocked") ?
				 "ends" :
				 "gives",
			 outcome);
}

/* The first step that ended otherwise, or drew a report on one side only. */
static struct json_object *find_parting(const struct trial *trial)
{
	struct json_object *before = get(trial->results[BEFORE], "run");
	struct json_object *after = get(trial->results[AFTER], "run");

	json_for_each(old, before, "steps") {
		struct json_object *new = item_of(after, "steps", old_index);
		__autofree char *old_end = describe_end(old, before);
		__autofree char *new_end = new ? describe_end(new, after) :
						 NULL;
		struct json_object *parting;

		if (!new || streq(old_end, new_end))
			continue;
		parting = json_object_new_object();
		set_int(parting, "line", get_int(old, "line"));
		set_textf(parting, "step", "%s: %s", get_text(old, "actor"),
			  get_text(old, "text"));
		set_text(parting, "before", old_end);
		set_text(parting, "after", new_end);
		return parting;
	}
	return NULL;
}

static void put_wrapped(struct buf *out, const char *text)
{
	__autostrv struct strv words = {};
	size_t column = 0;

	strv_split(&words, text, " ");
	strv_for_each(word, &words) {
		if (column + 1 + strlen(*word) > COMMIT_WIDTH && column) {
			buf_puts(out, "\n");
			column = 0;
		}
		buf_printf(out, "%s%s", column ? " " : "", *word);
		column += !!column + strlen(*word);
	}
	buf_puts(out, "\n");
}

static bool window_is_gone(struct json_object *result)
{
	json_for_each(step, get(result, "run"), "steps")
		if (get_bool(step, "window_gone"))
			return true;
	return false;
}

static char *write_paragraph(const struct trial *trial,
			     struct json_object *parting)
{
	struct json_object *before = trial->results[BEFORE];
	struct json_object *after = trial->results[AFTER];
	const struct kernel *kernel = trial->kernels[AFTER];
	__autobuf struct buf text = {};
	struct buf wrapped = {};

	buf_printf(&text, "Tested with the rxerace scenario %s on %s (%s). ",
		   trial->scenario->name, kernel->release,
		   flavor_names[kernel->flavor]);
	buf_printf(&text, "Without this change, %lld of %lld runs %s \"%s\". ",
		   get_int(before, "runs"), get_int(before, "runs"),
		   count_of(before, "reports") ? "give" :
						 "leave a task stuck, as in",
		   get_text(get(before, "run"), "bug"));
	buf_printf(&text, "With it, %lld of %lld runs are clean, and %s. ",
		   get_int(after, "runs"), get_int(after, "runs"),
		   window_is_gone(after) ?
			   "the race window is gone" :
			   "each follows the same schedule to its end");
	if (parting)
		buf_printf(
			&text,
			"The runs part at \"%s\", which %s without the change and %s with it.",
			get_text(parting, "step"), get_text(parting, "before"),
			get_text(parting, "after"));
	else
		buf_puts(
			&text,
			"The steps end alike, and the runs part only as they clean up.");
	put_wrapped(&wrapped, text.data);
	return buf_take(&wrapped);
}

static char *explain_refusal(const struct trial *trial)
{
	bool reproduced = always(trial->results[BEFORE], VERDICT_REPRODUCED);
	struct json_object *result =
		trial->results[reproduced ? AFTER : BEFORE];
	__autofree char *summary = result_summary(result);
	const char *why = "not every run is clean after the fix";

	if (!reproduced)
		why = "the bug does not reproduce every time before the fix";
	else if (result_count(result, VERDICT_MISSED))
		why = "after the fix the window is never entered, which proves nothing";
	else if (result_count(result, VERDICT_REPRODUCED))
		why = "the bug is still there after the fix";
	return xasprintf("Not proven: %s.\nThe scenario was %s\n", why,
			 summary);
}

static struct json_object *conclude(const struct trial *trial)
{
	struct json_object *suite = suite_new(), *parting = find_parting(trial);
	bool proven = always(trial->results[BEFORE], VERDICT_REPRODUCED) &&
		      always(trial->results[AFTER], VERDICT_CLEAN);
	__autofree char *text = proven ? write_paragraph(trial, parting) :
					 explain_refusal(trial);

	set_text(suite, "kernel", trial->kernels[AFTER]->release);
	set_strings(suite, "command", &trial->options->words);
	set_text(suite, "scenario", trial->scenario->name);
	set_bool(suite, "proven", proven);
	set_text(suite, "conclusion", text);
	set(suite, "parting", parting);
	for (int side = 0; side < SIDES; side++)
		append(suite, "results", json_object_get(trial->results[side]));
	return suite;
}

static int publish(const struct trial *trial, struct json_object *suite)
{
	const char *dir = trial->options->out;
	__autobuf struct buf out = {};

	for (int side = 0; side < SIDES; side++) {
		buf_printf(&out, "=== %s the fix\n\n",
			   side ? "After" : "Before");
		render_transcript(&out, trial->results[side]);
		if (dir &&
		    out_save_result(trial->options, trial->results[side],
				    trial->scenario, trial->kernels[side]))
			return -1;
	}
	if (get_bool(suite, "proven"))
		buf_puts(&out, "=== Proven. For the commit message:\n\n");
	put_lines(&out, "", get_text(suite, "conclusion"));
	if (streq(trial->options->format, "json")) {
		buf_free(&out);
		buf_printf(&out, "%s\n", json_pretty(suite));
	}
	return print_out(out.data) || (dir && out_save_suite(dir, suite));
}

int cmd_verify(const struct options *options)
{
	__cleanup(scenarios_free) struct scenario_list scenarios = {};
	__cleanup(free_trial) struct trial trial = { .options = options };
	__autojson struct json_object *suite = NULL;
	int status;

	if (scenario_read_one(&scenarios, &options->args))
		return EXIT_USAGE;
	trial.scenario = scenarios.v[0];
	if (!trial.scenario->bugs.n) {
		fail_at(trial.scenario->path, 0,
			"there is no 'bug' line, so nothing can reproduce");
		return EXIT_USAGE;
	}
	status = get_kernels(&trial);
	if (status)
		return status;
	jobs_run(&(struct jobs){ SIDES, options->jobs, run_side, NULL,
				 keep_side, &trial });
	suite = conclude(&trial);
	if (publish(&trial, suite))
		return EXIT_HARNESS;
	return get_bool(suite, "proven") ? EXIT_CLEAN : EXIT_KERNEL;
}
