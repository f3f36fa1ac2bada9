// SPDX-License-Identifier: GPL-2.0
/* Adding runs up into a result. */
#include <stdlib.h>

#include "running/repeat.h"

static void count_report(struct result *result,
			 const struct drawn_report *report)
{
	struct counted_report *counted;

	vec_for_each(known, &result->reports) {
		if (streq(known->title, report->title)) {
			known->count++;
			return;
		}
	}
	counted = vec_push(&result->reports);
	counted->title = xstrdup(report->title);
	counted->text = xstrdup(report->text);
	counted->count = 1;
	strv_add_all(&counted->stack, &report->stack);
}

/* @count is more than 1 if @run's audit speaks for earlier runs as well. */
static void count_run(struct result *result, const struct run *run,
		      long long count)
{
	result->verdicts[run->verdict] += count;
	if (run->bug)
		tally_add(&result->bugs, run->bug, count);
	if (run->has_bug)
		result->runs_with_bug += count;
	strv_for_each(title, &run->faults)
		tally_add(&result->faults, *title, count);
	if (!result->besides)
		replace_text(&result->besides, run->besides);
}

/* Any of a guest's runs may have left what its audit found, so none is clean. */
static long long retract_clean_runs(struct result *result,
				    const struct run *run)
{
	long long *clean = &result->verdicts[VERDICT_CLEAN];
	long long earlier = run_failed_audit(run) ? run->audit->runs - 1 : 0;

	if (earlier > *clean)
		earlier = *clean;
	*clean -= earlier;
	result->runs_by_audit += earlier;
	return earlier;
}

static bool went_as_written(const struct run *run)
{
	vec_for_each(step, &run->steps)
		if (!step->as_written)
			return false;
	return run->finished;
}

static void keep_audit(struct result *result, const struct audit *audit)
{
	codec_free(&audit_codec, result->audit);
	result->audit = xzalloc(sizeof(*audit));
	codec_copy(&audit_codec, result->audit, audit);
}

/* The run that is shown may be an earlier one than the one that was audited. */
static void keep_worst(struct result *result, struct run *run)
{
	struct run *shown = result->run;

	if (!shown || run->verdict > result->verdict) {
		result->verdict = run->verdict;
		result->has_run = true;
		result->run = run;
		run_cleanup(&shown);
		return;
	}
	if (!shown->left.n)
		shown->left = take_over(&run->left);
	run_cleanup(&run);
}

void result_add_run(struct result *result, struct run *run)
{
	result->runs++;
	result->runs_as_written += went_as_written(run);
	count_run(result, run, 1 + retract_clean_runs(result, run));
	count_transcript(result, run);
	if (run->audit)
		keep_audit(result, run->audit);
	note_run(result, run);
	vec_for_each(report, &run->reports)
		count_report(result, report);
	keep_worst(result, run);
}

struct result *result_without_run(const struct scenario *scenario,
				  enum verdict verdict, const char *why)
{
	struct result *result = result_new(scenario);
	struct run *run = run_new();

	run_add_problem(run, verdict, 0, "%s", why);
	run_judge(run, scenario);
	result_add_run(result, run);
	return result;
}

struct result *result_or_loss(struct result *result,
			      const struct scenario *scenario)
{
	return result ?:
			result_without_run(scenario, VERDICT_ERROR,
					   "its worker process died");
}
