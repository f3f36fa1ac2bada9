// SPDX-License-Identifier: GPL-2.0
#include <stdlib.h>

#include "running/judge.h"

/*
 * struct evidence - what decides a run
 * @report: it, if that is what it is
 * @named: a "bug" line names it
 */
struct evidence {
	const char *title;
	const struct drawn_report *report;
	bool named;
};

/* An allocator that a point has made to fail says so, as it would any time. */
static bool is_noise(const struct report *report, const struct run *run)
{
	if (report->kind != REPORT_NO_MEMORY)
		return report->from_probing || report->kind == REPORT_INJECTION;
	if (!run)
		return false;
	vec_for_each(event, &run->trace)
		if (event->kind == EVENT_FAIL &&
		    (!report->pid || report->pid == event->pid))
			return true;
	return false;
}

/* kmemleak gives one report for each object. */
static bool repeats_leak(const struct report *report,
			 const struct report_list *earlier)
{
	vec_for_each(other, earlier)
		if (report->kind == REPORT_LEAK &&
		    streq(other->title, report->title))
			return true;
	return false;
}

void run_reports(struct report_list *reports, const struct run *run,
		 const char *log)
{
	__cleanup(report_list_free) struct report_list all = {};

	reports_from_log(&all, log);
	vec_for_each(report, &all) {
		if (is_noise(report, run) || repeats_leak(report, reports))
			continue;
		*vec_push(reports) = *report;
		*report = (struct report){};
	}
}

/* The clean-up counts as one more step. A step that never ended has the rest. */
static size_t step_at(const struct run *run, size_t offset)
{
	vec_for_each(step, &run->steps)
		if (!step->answered || offset < step->log_end)
			return step - run->steps.v;
	return run->steps.n;
}

static void add_report(struct run *run, const struct report *report)
{
	struct drawn_report *drawn = vec_push(&run->reports);

	*drawn = (struct drawn_report){
		.title = xstrdup(report->title),
		.text = xstrdup(report->text),
		.time = (long long)(report->time * 1e9),
		.step = step_at(run, report->offset),
		.repeatable = report->repeatable,
		.damaging = report_damages_kernel(report),
		.boot = report->offset < run->boot_end,
		.ours = report->ours,
		.at_teardown = stack_takes_device_down(&report->stack) ||
			       report->kind == REPORT_NETDEV_LEAK,
	};
	strv_add_all(&drawn->stack, &report->stack);
}

/* Each title of ours is owned up to once, however often the run is judged. */
static void replace_reports(struct run *run, const struct report_list *reports)
{
	__autostrv struct strv blamed = {};

	vec_for_each(old, &run->reports) {
		if (old->ours)
			strv_add(&blamed, old->title);
		codec_clear(&drawn_report_codec, old);
	}
	run->reports.n = 0;
	vec_for_each(report, reports) {
		add_report(run, report);
		if (!report->ours || strv_has(&blamed, report->title))
			continue;
		strv_add(&blamed, report->title);
		run_add_problem(run, VERDICT_ERROR, 0,
				"rxerace's own module drew a report: %s",
				report->title);
	}
}

static void title_leak(struct leak *leak)
{
	free(leak->title);
	leak->title = leak->kind == LEAK_ID ?
			      xstrdup("leak of a CM id") :
			      xasprintf("leak of %s %s", leak_names[leak->kind],
					leak->name);
}

/*
 * A bug line may name any frame of a stuck task. It becomes the title, unless it
 * is one of the waiting functions that syzbot's title passes over.
 */
static bool title_stuck_task(struct stuck_task *stuck,
			     const struct scenario *scenario)
{
	bool past_waits = false;

	free(stuck->title);
	stuck->title = hung_task_title(&stuck->stack);
	if (scenario_names_bug(scenario, stuck->title))
		return true;
	strv_for_each(frame, &stuck->stack) {
		__autofree char *title =
			xasprintf("INFO: task hung in %s", *frame);

		past_waits |= streq(title, stuck->title);
		if (!scenario_names_bug(scenario, title))
			continue;
		if (past_waits)
			replace_text(&stuck->title, title);
		return true;
	}
	return false;
}

/* The title of the first stuck task or leak that a bug line names, or NULL. */
static const char *title_all(struct run *run, const struct scenario *scenario)
{
	const char *named = NULL;

	vec_for_each(stuck, &run->stuck) {
		stuck->named = title_stuck_task(stuck, scenario);
		if (stuck->named && !named)
			named = stuck->title;
	}
	vec_for_each(leak, &run->left) {
		title_leak(leak);
		if (scenario_names_bug(scenario, leak->title) && !named)
			named = leak->title;
	}
	return named;
}

/* Within one run, a hang outranks a miss. */
static enum verdict worst_problem(const struct run *run)
{
	static const enum verdict ranking[] = {
		VERDICT_SKIPPED, VERDICT_ERROR,	     VERDICT_HUNG,
		VERDICT_MISSED,	 VERDICT_UNEXPECTED,
	};

	for (size_t i = 0; i < ARRAY_SIZE(ranking); i++)
		if (run_has_problem(run, ranking[i]))
			return ranking[i];
	return VERDICT_CLEAN;
}

/* The run's first report, else what is stuck or left, else the boot's report. */
static struct evidence find_evidence(struct run *run,
				     const struct scenario *scenario)
{
	const char *named = title_all(run, scenario);
	const struct drawn_report *report = run_own_report(run);

	if (!report && named)
		return (struct evidence){ named, NULL, true };
	if (!report && run->left.n)
		return (struct evidence){ run->left.v->title };
	if (!report && run->stuck.n)
		return (struct evidence){ run->stuck.v->title };
	if (!report && !run_has_problem(run, VERDICT_SKIPPED))
		report = vec_at(&run->reports, 0);
	if (!report)
		return (struct evidence){};
	return (struct evidence){ report->title, report,
				  scenario_names_bug(scenario, report->title) };
}

/*
 * After a fault of ours the kernel is off the schedule, and what it does is no
 * finding. But a scenario may be about a crash in its own set-up.
 */
static bool is_void(const struct run *run, const struct evidence *evidence)
{
	const struct drawn_report *report = evidence->report;

	vec_for_each(problem, &run->problems)
		if (problem->voids &&
		    (!report || report->boot ||
		     (report->step >= problem->step && !evidence->named)))
			return true;
	return false;
}

static enum verdict decide(struct run *run, const struct scenario *scenario)
{
	struct evidence evidence = find_evidence(run, scenario);
	bool ours = evidence.report && evidence.report->ours;

	replace_text(&run->bug, NULL);
	if (!evidence.title)
		return worst_problem(run);
	if (!ours && is_void(run, &evidence))
		return VERDICT_ERROR;
	run->bug = xstrdup(evidence.title);
	if (ours)
		return VERDICT_ERROR;
	if (evidence.named)
		return VERDICT_REPRODUCED;
	return !evidence.report && run->stuck.n ? VERDICT_HUNG :
						  VERDICT_UNEXPECTED;
}

void run_judge(struct run *run, const struct scenario *scenario)
{
	__cleanup(report_list_free) struct report_list reports = {};

	run_reports(&reports, run, run->log);
	replace_reports(run, &reports);
	run->verdict = decide(run, scenario);
	run_find_faults(run, &reports);
	run->has_bug |= run->verdict == VERDICT_REPRODUCED;
	strv_for_each(title, &run->faults)
		run->has_bug |= scenario_names_bug(scenario, *title);
}
