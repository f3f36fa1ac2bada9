// SPDX-License-Identifier: GPL-2.0
#include <stdlib.h>
#include <string.h>

#include "result/run.h"

#define NOT_TAKEN "not taken"

/* A file has the outcome only as a scenario would spell it. */
static void read_outcome(void *object)
{
	struct taken_step *step = object;
	const char *parked = strstr(step->outcome, PARKED_AT);

	if (parked) {
		size_t worker = parked - step->outcome;

		step->ending = ENDING_PARKED;
		copy_string(step->point, parked + strlen(PARKED_AT),
			    sizeof(step->point));
		if (worker && worker <= sizeof(step->worker))
			copy_string(step->worker, step->outcome, worker);
	} else if (streq(step->outcome, "blocked")) {
		step->ending = ENDING_BLOCKED;
	} else if (streq(step->outcome, NOT_TAKEN)) {
		step->ending = ENDING_NOT_TAKEN;
	} else if (!step->answered) {
		step->ending = ENDING_LOST;
	} else {
		step->error = errno_by_name(step->outcome);
		step->failed = !streq(step->outcome, "ok");
	}
}

static const struct member taken_step_members[] = {
	MEMBER(taken_step, line, ALWAYS),
	MEMBER(taken_step, actor, ALWAYS),
	MEMBER(taken_step, text, ALWAYS),
	MEMBER(taken_step, expected, ALWAYS),
	MEMBER(taken_step, setup, ALWAYS),
	MEMBER(taken_step, outcome, ALWAYS),
	MEMBER(taken_step, fields, OPTIONAL),
	MEMBER(taken_step, output, OPTIONAL),
	MEMBER(taken_step, stack, OPTIONAL),
	MEMBER(taken_step, as_written, ALWAYS),
	MEMBER(taken_step, window_gone, OPTIONAL),
	MEMBER(taken_step, reported, OPTIONAL),
	MEMBER(taken_step, index, ALWAYS, GIVEN(taken_step, answered)),
	MEMBER(taken_step, pid, ALWAYS, GIVEN(taken_step, answered)),
	MEMBER(taken_step, start, ALWAYS, GIVEN(taken_step, answered)),
	MEMBER(taken_step, end, ALWAYS, GIVEN(taken_step, answered)),
	MEMBER(taken_step, log_end, ALWAYS, GIVEN(taken_step, answered)),
};
static const struct codec taken_step_codec =
	CODEC(taken_step, AS_READ(taken_step), .finish = read_outcome);

static const struct member drawn_report_members[] = {
	MEMBER(drawn_report, title, ALWAYS),
	MEMBER(drawn_report, stack, ALWAYS),
	MEMBER(drawn_report, text, ALWAYS),
	MEMBER(drawn_report, time, ALWAYS),
	MEMBER(drawn_report, step, ALWAYS),
	MEMBER(drawn_report, repeatable, ALWAYS),
	MEMBER(drawn_report, damaging, ALWAYS),
	MEMBER(drawn_report, boot, OPTIONAL),
	MEMBER(drawn_report, ours, OPTIONAL),
	MEMBER(drawn_report, at_teardown, OPTIONAL),
};
const struct codec drawn_report_codec =
	CODEC(drawn_report, AS_READ(drawn_report));

static const struct member stuck_task_members[] = {
	MEMBER(stuck_task, actor, ALWAYS),   MEMBER(stuck_task, line, ALWAYS),
	MEMBER(stuck_task, stack, ALWAYS),   MEMBER(stuck_task, title, ALWAYS),
	MEMBER(stuck_task, named, OPTIONAL),
};
static const struct codec stuck_task_codec =
	CODEC(stuck_task, AS_READ(stuck_task));

static const struct member audit_members[] = {
	MEMBER(audit, runs, ALWAYS),
	MEMBER(audit, passed, ALWAYS),
	MEMBER(audit, kmemleak, OPTIONAL),
	MEMBER(audit, unloaded, ALWAYS, GIVEN(audit, ended)),
	MEMBER(audit, accounted, ALWAYS, GIVEN(audit, ended)),
	MEMBER(audit, loaded, ALWAYS, GIVEN(audit, ended)),
};
const struct codec audit_codec = CODEC(audit, AS_READ(audit));

static const struct member run_members[] = {
	ENUM_MEMBER(run, verdict, verdict_names, ALWAYS),
	LIST_MEMBER(run, steps, taken_step, ALWAYS),
	LIST_MEMBER(run, problems, problem, ALWAYS),
	LIST_MEMBER(run, reports, drawn_report, ALWAYS),
	LIST_MEMBER(run, stuck, stuck_task, ALWAYS),
	LIST_MEMBER(run, trace, event, ALWAYS),
	LIST_MEMBER(run, left, leak, OPTIONAL),
	LIST_MEMBER(run, pending, pending, OPTIONAL),
	LIST_MEMBER(run, calls, calls, OPTIONAL),
	MEMBER(run, bug, OPTIONAL),
	MEMBER(run, faults, ALWAYS),
	MEMBER(run, besides, OPTIONAL),
	MEMBER(run, has_bug, OPTIONAL),
	MEMBER(run, finished, OPTIONAL),
	POINTER_MEMBER(run, audit, audit, OPTIONAL),
	MEMBER(run, log, ALWAYS),
	MEMBER(run, boot_end, OPTIONAL),
	MEMBER(run, console, OPTIONAL),
	MEMBER(run, tasks, OPTIONAL),
	MEMBER(run, earlier_report, OPTIONAL),
	MEMBER(run, why_free, OPTIONAL),
};
const struct codec run_codec = CODEC(run, AS_READ(run));

struct run *run_new(void)
{
	struct run *run = xzalloc(sizeof(*run));

	run->verdict = VERDICT_ERROR;
	run->log = xstrdup("");
	return run;
}

void run_cleanup(struct run **run)
{
	codec_free(&run_codec, *run);
}

struct problem *run_add_problem(struct run *run, enum verdict verdict, int line,
				const char *fmt, ...)
{
	struct problem *problem = vec_push(&run->problems);
	va_list args;

	va_start(args, fmt);
	*problem = (struct problem){ verdict, line, xvasprintf(fmt, args),
				     run->steps.n };
	va_end(args);
	return problem;
}

bool run_has_problem(const struct run *run, enum verdict verdict)
{
	vec_for_each(problem, &run->problems)
		if (problem->verdict == verdict)
			return true;
	return false;
}

const char *run_first_problem(const struct run *run)
{
	return run->problems.n ? run->problems.v->text : "";
}

struct drawn_report *run_own_report(const struct run *run)
{
	vec_for_each(report, &run->reports)
		if (!report->boot)
			return report;
	return NULL;
}

struct drawn_report *run_shown_report(const struct run *run)
{
	return run_own_report(run) ?: vec_at(&run->reports, 0);
}

bool run_failed_audit(const struct run *run)
{
	return run->audit && !run->audit->passed;
}

char *step_outcome(const struct taken_step *step)
{
	struct buf text = {};

	buf_puts(&text, step->outcome);
	vec_for_each(field, &step->fields)
		buf_printf(&text, " %s=%s", field->name, field->value);
	return buf_take(&text);
}

void step_set_outcome(struct taken_step *step, const struct scenario *scenario,
		      const struct outcome *got)
{
	step->outcome = outcome_text(scenario, got);
	step->failed = got->kind == OUTCOME_ERRNO ||
		       got->kind == OUTCOME_FAILED;
	step->error = got->error;
	if (got->kind == OUTCOME_BLOCKED)
		step->ending = ENDING_BLOCKED;
	if (got->kind != OUTCOME_PARKED)
		return;
	step->ending = ENDING_PARKED;
	copy_string(step->point, scenario->points.v[got->point].name,
		    sizeof(step->point));
	if (got->worker != NONE)
		copy_string(step->worker, scenario->actors.v[got->worker].name,
			    sizeof(step->worker));
}

void step_set_not_taken(struct taken_step *step)
{
	step->outcome = xstrdup(NOT_TAKEN);
	step->ending = ENDING_NOT_TAKEN;
}

void step_set_lost(struct taken_step *step, bool hung)
{
	step->outcome = xstrdup(hung ? "the guest hung" : "the guest died");
	step->ending = ENDING_LOST;
}
