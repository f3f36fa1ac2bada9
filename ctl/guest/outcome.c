// SPDX-License-Identifier: GPL-2.0
/* Holding a step's end against what was written, and telling the host. */
#include <stdlib.h>
#include <string.h>

#include "guest/runner.h"

static bool values_match(const char *wanted, const char *got)
{
	long long a, b;

	if (parse_number(wanted, &a) && parse_number(got, &b))
		return a == b;
	return wildcard_match(wanted, got);
}

static void read_fields(struct pairs *fields, const struct answer *answer)
{
	__autostrv struct strv lines = {};

	strv_split(&lines, answer->fields, "\n");
	strv_for_each(line, &lines) {
		char *value = *line;
		const char *name = strsep(&value, "=");

		pairs_set(fields, name, value ?: "");
	}
}

static bool fields_match(struct runner *runner, const struct step *step,
			 const struct pairs *fields)
{
	bool all = true;

	vec_for_each(check, &step->checks) {
		const char *got = pairs_get(fields, check->field);

		if (values_match(check->value, got))
			continue;
		report_problem(runner, VERDICT_UNEXPECTED, step->line,
			       "expected %s=%s, got %s=%s", check->field,
			       check->value, check->field, got);
		all = false;
	}
	return all;
}

static void report_mismatch(struct runner *runner, const struct step *step,
			    const char *got, bool taken)
{
	const char *actor = runner->scenario->actors.v[step->actor].name;

	if (!taken)
		report_problem(runner,
			       step_allows(step, OUTCOME_PARKED) ?
				       VERDICT_MISSED :
				       VERDICT_UNEXPECTED,
			       step->line,
			       "'%s' cannot take this step: it is still %s",
			       actor, got);
	else if (step_allows(step, OUTCOME_PARKED))
		report_miss(runner, step->line,
			    "the point was not reached: expected %s, got %s",
			    step->expected, got);
	else
		report_problem(runner, VERDICT_UNEXPECTED, step->line,
			       "expected %s, got %s", step->expected, got);
}

/* The task whose stack shows where the step stands. */
static pid_t waiting_task(struct runner *runner, const struct step *step,
			  const struct outcome *got)
{
	const struct mailbox *mailbox = &runner->stage->actors[step->actor];
	const struct arming *parking = parking_of(
		runner, got->worker == NONE ? step->actor : got->worker);

	if (got->kind == OUTCOME_PARKED && parking)
		return parking->spin_cpu == NONE ? parking->parked : 0;
	if (got->kind == OUTCOME_BLOCKED)
		return mailbox->answer.child ?: mailbox->tid;
	return 0;
}

static bool is_window_gone(const struct step *step, const struct outcome *got)
{
	if (step->op->control == CONTROL_AWAIT && got->kind == OUTCOME_ERRNO)
		return step_lists(step, got);
	return got->kind != OUTCOME_PARKED && step_allows(step, OUTCOME_PARKED);
}

void report_step(struct runner *runner, const struct step *step,
		 const struct outcome *got, double start, bool taken)
{
	const struct mailbox *mailbox = &runner->stage->actors[step->actor];
	__autofree char *text = outcome_text(runner->scenario, got);
	bool returned = got->kind < OUTCOME_BLOCKED &&
			(step->op->run || op_collects(step->op));
	pid_t waiter = waiting_task(runner, step, got);
	struct step_facts facts = {
		.index = step - runner->scenario->steps.v,
		.got = *got,
		.not_taken = !taken,
		.as_written = taken && step_expects(step, got),
		.pid = mailbox->tid,
		.start = (long long)(start * 1e9),
	};

	if (!facts.as_written)
		report_mismatch(runner, step, text, taken);
	if (step->is_setup && got->kind != OUTCOME_OK) {
		report_problem(runner, VERDICT_ERROR, step->line,
			       "cannot set up the device: %s", text);
		runner->broken = true;
	}
	if (returned)
		read_fields(&facts.fields, &mailbox->answer);
	if (returned && *mailbox->answer.output)
		facts.output = mailbox->answer.output;
	if (facts.as_written && returned && got->kind != OUTCOME_ERRNO)
		facts.as_written = fields_match(runner, step, &facts.fields);
	facts.window_gone = facts.as_written && is_window_gone(step, got);
	if (waiter && (runner->detailed || !facts.as_written))
		facts.stack = task_stack(waiter);
	facts.end = (long long)(now() * 1e9);

	tell_host(runner, MESSAGE_STEP, .step = facts);
	channel_flush(runner->channel);
	pairs_free(&facts.fields);
	free(facts.stack);
}
