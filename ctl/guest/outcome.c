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

static struct json_object *fields_of(const struct answer *answer)
{
	struct json_object *fields = json_object_new_object();
	__autostrv struct strv lines = {};

	strv_split(&lines, answer->fields, "\n");
	strv_for_each(line, &lines) {
		char *value = *line;
		const char *name = strsep(&value, "=");

		set_text(fields, name, value ?: "");
	}
	return fields;
}

static bool fields_match(struct runner *runner, const struct step *step,
			 struct json_object *fields)
{
	bool all = true;

	vec_for_each(check, &step->checks) {
		const char *got = get_text(fields, check->field);

		if (values_match(check->value, got))
			continue;
		report_problem(runner, "unexpected", step->line,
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
			       step_allows(step, OUTCOME_PARKED) ? "missed" :
								   "unexpected",
			       step->line,
			       "'%s' cannot take this step: it is still %s",
			       actor, got);
	else if (step_allows(step, OUTCOME_PARKED))
		report_problem(runner, "missed", step->line,
			       "the point was not reached: expected %s, got %s",
			       step->expected, got);
	else
		report_problem(runner, "unexpected", step->line,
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

void report_step(struct runner *runner, const struct step *step,
		 const struct outcome *got, double start, bool taken)
{
	const struct mailbox *mailbox = &runner->stage->actors[step->actor];
	__autofree char *text = outcome_text(runner->scenario, got);
	struct json_object *message = message_new("step");
	bool as_written = taken && step_expects(step, got);
	bool returned = got->kind < OUTCOME_BLOCKED &&
			(step->op->run || op_collects(step->op));
	pid_t waiter = waiting_task(runner, step, got);

	if (!as_written)
		report_mismatch(runner, step, text, taken);
	if (step->is_setup && got->kind != OUTCOME_OK) {
		report_problem(runner, "error", step->line,
			       "cannot set up the device: %s", text);
		runner->broken = true;
	}
	if (returned && *mailbox->answer.fields)
		set(message, "fields", fields_of(&mailbox->answer));
	if (returned && *mailbox->answer.output)
		set_text(message, "output", mailbox->answer.output);
	if (as_written && returned && got->kind != OUTCOME_ERRNO)
		as_written = fields_match(runner, step, get(message, "fields"));
	if (as_written && step_allows(step, OUTCOME_PARKED) &&
	    got->kind != OUTCOME_PARKED)
		set_bool(message, "window_gone", true);
	if (waiter && (runner->detailed || !as_written))
		set_task_stack(message, waiter);

	set_int(message, "index", step - runner->scenario->steps.v);
	set_text(message, "outcome", taken ? text : "not taken");
	set_bool(message, "as_written", as_written);
	if (!taken)
		set_bool(message, "not_taken", true);
	else if (got->kind == OUTCOME_ERRNO || got->kind == OUTCOME_FAILED)
		set_bool(message, "failed", true);
	else if (got->kind == OUTCOME_PARKED)
		set_bool(message, "parked", true);
	set_int(message, "pid", mailbox->tid);
	set_int(message, "start", (long long)(start * 1e9));
	set_int(message, "end", (long long)(now() * 1e9));
	channel_queue(runner->channel, message);
	channel_flush(runner->channel);
}
