// SPDX-License-Identifier: GPL-2.0
/* From the facts of one run to its verdict. */
#include <stdlib.h>

#include "result/result.h"

const char *const verdict_names[VERDICT_COUNT] = {
	"skipped", "clean",  "reproduced", "unexpected",
	"hung",	   "missed", "error",
};

enum verdict verdict_of(struct json_object *object)
{
	for (int i = 0; i < VERDICT_COUNT; i++)
		if (text_is(object, "verdict", verdict_names[i]))
			return i;
	return VERDICT_ERROR;
}

struct json_object *run_new(void)
{
	static const char *const lists[] = { "steps", "problems", "reports",
					     "stuck", "trace" };
	struct json_object *run = json_object_new_object();

	set_text(run, "verdict", verdict_names[VERDICT_ERROR]);
	for (size_t i = 0; i < ARRAY_SIZE(lists); i++)
		set(run, lists[i], json_object_new_array());
	return run;
}

static __printf(4, 0) struct json_object *add_problem(struct json_object *run,
						      enum verdict verdict,
						      int line, const char *fmt,
						      va_list args)
{
	struct json_object *problem =
		append(run, "problems", json_object_new_object());
	__autofree char *text = xvasprintf(fmt, args);

	set_text(problem, "verdict", verdict_names[verdict]);
	set_int(problem, "line", line);
	set_text(problem, "text", text);
	set_int(problem, "step", (long long)count_of(run, "steps"));
	return problem;
}

struct json_object *run_add_problem(struct json_object *run,
				    enum verdict verdict, int line,
				    const char *fmt, ...)
{
	struct json_object *problem;
	va_list args;

	va_start(args, fmt);
	problem = add_problem(run, verdict, line, fmt, args);
	va_end(args);
	return problem;
}

void run_void(struct json_object *run, const char *fmt, ...)
{
	va_list args;

	va_start(args, fmt);
	set_bool(add_problem(run, VERDICT_ERROR, 0, fmt, args), "voids", true);
	va_end(args);
}

/* An allocator that a point has made to fail says so, as it would any time. */
static bool is_noise(const struct report *report, struct json_object *run)
{
	if (report->kind != REPORT_NO_MEMORY)
		return report->from_probing || report->kind == REPORT_INJECTION;
	json_for_each(event, run, "trace")
		if (text_is(event, "kind", "fail") &&
		    (!report->pid || report->pid == get_int(event, "pid")))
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

void run_reports(struct report_list *reports, struct json_object *run,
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
static long long step_at(struct json_object *run, size_t offset)
{
	json_for_each(step, run, "steps")
		if (!get(step, "log_end") ||
		    (long long)offset < get_int(step, "log_end"))
			return (long long)step_index;
	return (long long)count_of(run, "steps");
}

bool run_has_problem(struct json_object *run, const char *text)
{
	json_for_each(problem, run, "problems")
		if (text_is(problem, "text", text))
			return true;
	return false;
}

static void add_report(struct json_object *run, const struct report *report)
{
	struct json_object *item =
		append(run, "reports", json_object_new_object());
	__autofree char *blame = NULL;

	set_text(item, "title", report->title);
	set_strings(item, "stack", &report->stack);
	set_text(item, "text", report->text);
	set_int(item, "time", (long long)(report->time * 1e9));
	set_int(item, "step", step_at(run, report->offset));
	set_bool(item, "repeatable", report->repeatable);
	set_bool(item, "damaging", report_damages_kernel(report));
	if ((long long)report->offset < get_int(run, "boot_end"))
		set_bool(item, "boot", true);
	if (!report->ours)
		return;
	set_bool(item, "ours", true);
	blame = xasprintf("rxerace's own module drew a report: %s",
			  report->title);
	if (!run_has_problem(run, blame))
		run_add_problem(run, VERDICT_ERROR, 0, "%s", blame);
}

static struct json_object *first_own_report(struct json_object *run)
{
	json_for_each(report, run, "reports")
		if (!get_bool(report, "boot"))
			return report;
	return NULL;
}

struct json_object *run_shown_report(struct json_object *run)
{
	return first_own_report(run) ?: item_of(run, "reports", 0);
}

bool run_drew_report(struct json_object *run)
{
	return first_own_report(run);
}

static bool title_leftover(struct json_object *left,
			   const struct scenario *scenario)
{
	if (text_is(left, "kind", "id"))
		set_text(left, "title", "leak of a CM id");
	else
		set_textf(left, "title", "leak of %s %s",
			  get_text(left, "kind"), get_text(left, "name"));
	return scenario_names_bug(scenario, get_text(left, "title"));
}

/*
 * A bug line may name any frame of a stuck task. It becomes the title, unless it
 * is one of the waiting functions that syzbot's title passes over.
 */
static bool title_stuck_task(struct json_object *stuck,
			     const struct scenario *scenario)
{
	__autostrv struct strv stack = {};
	__autofree char *usual = NULL;
	bool past_waits = false;

	get_strings(stuck, "stack", &stack);
	usual = hung_task_title(&stack);
	set_text(stuck, "title", usual);
	if (scenario_names_bug(scenario, usual))
		return true;
	strv_for_each(frame, &stack) {
		__autofree char *title =
			xasprintf("INFO: task hung in %s", *frame);

		past_waits |= streq(title, usual);
		if (!scenario_names_bug(scenario, title))
			continue;
		if (past_waits)
			set_text(stuck, "title", title);
		return true;
	}
	return false;
}

/* Within one run, a hang outranks a miss. */
static enum verdict worst_problem(struct json_object *run)
{
	static const enum verdict ranking[] = {
		VERDICT_SKIPPED, VERDICT_ERROR,	     VERDICT_HUNG,
		VERDICT_MISSED,	 VERDICT_UNEXPECTED,
	};

	for (size_t i = 0; i < ARRAY_SIZE(ranking); i++)
		json_for_each(problem, run, "problems")
			if (verdict_of(problem) == ranking[i])
				return ranking[i];
	return VERDICT_CLEAN;
}

/* The first stuck task or leftover that a bug line names, or NULL. */
static struct json_object *title_all(struct json_object *run,
				     const struct scenario *scenario)
{
	struct json_object *named = NULL;

	json_for_each(stuck, run, "stuck") {
		if (!title_stuck_task(stuck, scenario))
			continue;
		set_bool(stuck, "named", true);
		named = named ?: stuck;
	}
	json_for_each(left, run, "left")
		if (title_leftover(left, scenario) && !named)
			named = left;
	return named;
}

/*
 * After a fault of ours the kernel is off the schedule, and what it does is no
 * finding. But a scenario may be about a crash in its own set-up.
 */
static bool is_void(struct json_object *run, struct json_object *report,
		    bool named)
{
	json_for_each(problem, run, "problems") {
		long long at = get_int(problem, "step");

		if (get_bool(problem, "voids") &&
		    (!report || get_bool(report, "boot") ||
		     (get_int(report, "step") >= at && !named)))
			return true;
	}
	return get_bool(report, "ours");
}

/* The run's first report, else what is stuck or left, else the boot's report. */
static enum verdict decide(struct json_object *run,
			   const struct scenario *scenario)
{
	struct json_object *named = title_all(run, scenario);
	struct json_object *report = first_own_report(run), *decisive;
	enum verdict problem = worst_problem(run);
	bool is_bug;

	decisive = report			   ?:
			   named		   ?:
			   item_of(run, "left", 0) ?:
						     item_of(run, "stuck", 0);
	if (!decisive && problem != VERDICT_SKIPPED)
		decisive = report = item_of(run, "reports", 0);
	if (!decisive)
		return problem;
	is_bug = decisive == named ||
		 scenario_names_bug(scenario, get_text(decisive, "title"));
	if (is_void(run, report, is_bug)) {
		if (get_bool(report, "ours"))
			set_text(run, "bug", get_text(report, "title"));
		return VERDICT_ERROR;
	}
	set_text(run, "bug", get_text(decisive, "title"));
	if (is_bug)
		return VERDICT_REPRODUCED;
	return !report && count_of(run, "stuck") ? VERDICT_HUNG :
						   VERDICT_UNEXPECTED;
}

void run_judge(struct json_object *run, const struct scenario *scenario)
{
	__cleanup(report_list_free) struct report_list reports = {};

	run_reports(&reports, run, get_text(run, "log"));
	set(run, "reports", json_object_new_array());
	vec_for_each(report, &reports)
		add_report(run, report);
	json_object_object_del(run, "bug");
	set_text(run, "verdict", verdict_names[decide(run, scenario)]);
	run_find_faults(run, &reports);
	if (verdict_of(run) == VERDICT_REPRODUCED)
		set_bool(run, "has_bug", true);
	json_for_each(title, run, "faults")
		if (scenario_names_bug(scenario, json_object_get_string(title)))
			set_bool(run, "has_bug", true);
}
