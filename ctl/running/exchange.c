// SPDX-License-Identifier: GPL-2.0
#include <stdlib.h>
#include <string.h>

#include "protocol/layout.h"
#include "running/exchange.h"
#include "scenario/detector.h"

#define MAX_LOG_MIB 64

static void protocol_error(struct exchange *exchange, const char *what)
{
	run_void(exchange->run, "the guest's messages are incomplete: %s",
		 what);
}

/* Set-up is taken first, wherever its lines are. */
static const struct step *next_step(const struct exchange *exchange)
{
	const struct scenario *scenario = exchange->scenario;
	size_t done = exchange->run->steps.n;

	for (int setup = 1; scenario && setup >= 0; setup--)
		vec_for_each(step, &scenario->steps)
			if (step->is_setup == setup && !done--)
				return step;
	return NULL;
}

static struct taken_step *add_step(struct exchange *exchange,
				   const struct step *step)
{
	struct taken_step *taken = vec_push(&exchange->run->steps);

	*taken = (struct taken_step){
		.line = step->line,
		.actor =
			xstrdup(exchange->scenario->actors.v[step->actor].name),
		.text = xstrdup(step->text),
		.expected = xstrdup(step->expected ?: ""),
		.setup = step->is_setup,
	};
	return taken;
}

/*
 * Marks @step if it drew a report, and says if the run can go on. A warning
 * does no damage itself, but one that comes with another, or with a wrong
 * outcome, shows a kernel whose next step may well do some.
 */
static bool check_new_log(struct exchange *exchange, struct taken_step *step)
{
	__cleanup(report_list_free) struct report_list reports = {};

	run_reports(&reports, exchange->run,
		    buf_str(&exchange->log) + exchange->checked);
	exchange->checked = exchange->log.len;
	step->reported = reports.n;
	return !reports.n || (reports.n == 1 && step->as_written &&
			      !report_damages_kernel(reports.v));
}

static bool names_what_exists(const struct scenario *scenario,
			      const struct outcome *got)
{
	return got->kind != OUTCOME_PARKED ||
	       ((size_t)got->point < scenario->points.n &&
		(got->worker == NONE ||
		 (size_t)got->worker < scenario->actors.n));
}

static bool take_step(struct exchange *exchange, const struct step_facts *facts)
{
	const struct scenario *scenario = exchange->scenario;
	const struct step *step = next_step(exchange);
	struct taken_step *taken;

	if (!step || step != vec_at(&scenario->steps, facts->index) ||
	    !names_what_exists(scenario, &facts->got)) {
		protocol_error(exchange, "a step came out of turn");
		return false;
	}
	taken = add_step(exchange, step);
	if (facts->not_taken)
		step_set_not_taken(taken);
	else
		step_set_outcome(taken, scenario, &facts->got);
	vec_for_each(field, &facts->fields)
		pairs_set(&taken->fields, field->name, field->value);
	replace_text(&taken->output, facts->output);
	if (facts->stack)
		stack_from_text(&taken->stack, facts->stack);
	taken->as_written = facts->as_written;
	taken->window_gone = facts->window_gone;
	taken->answered = true;
	taken->index = facts->index;
	taken->pid = facts->pid;
	taken->start = facts->start;
	taken->end = facts->end;
	taken->log_end = exchange->log.len;
	exchange->begun |= exchange->run->steps.n ==
			   scenario_setup_steps(scenario);
	return check_new_log(exchange, taken);
}

/* The kernel numbers its records from 0, and skips none. */
static long long count_lost_records(struct guest_state *guest,
				    const struct log_records *log)
{
	long long lost = log->last + 1 - guest->next_record - log->records;

	guest->next_record = log->last + 1;
	guest->log_time = (double)log->time / 1e6;
	return lost;
}

static bool take_log(struct exchange *exchange, const struct log_records *log)
{
	long long lost = count_lost_records(exchange->guest, log);

	if (lost)
		run_add_problem(
			exchange->run, VERDICT_ERROR, 0,
			"the kernel's log overflowed, and %lld lines were lost; a step may print %d MiB, unless the boot option log_buf_len allows more",
			lost, GUEST_LOG_MIB);
	buf_puts(&exchange->log, log->text);
	if (exchange->log.len >> 20 < MAX_LOG_MIB)
		return true;
	run_add_problem(exchange->run, VERDICT_ERROR, 0,
			"the kernel printed more than %d MiB in one run",
			MAX_LOG_MIB);
	return false;
}

void exchange_begin(struct exchange *exchange)
{
	const struct guest_state *guest = exchange->guest;

	if (!guest->has_booted)
		return;
	buf_puts(&exchange->log, buf_str(&guest->boot_log));
	exchange->checked = exchange->log.len;
	exchange->run->boot_end = exchange->log.len;
	health_at_start(guest, exchange->run);
}

static void take_boot(struct exchange *exchange, const struct boot_facts *boot)
{
	struct guest_state *guest = exchange->guest;
	long long lost = count_lost_records(guest, &boot->log);

	health_at_boot(guest, boot, exchange->owns_guest);
	guest->boot_log_lost = lost && exchange->owns_guest;
	guest->has_booted = true;
	exchange_begin(exchange);
}

/* It is the kernel's report, though it comes from a file and not the log. */
static void take_kmemleak(struct exchange *exchange, const char *text)
{
	buf_puts(&exchange->log, text);
	if (exchange->run->audit)
		exchange->run->audit->kmemleak = true;
}

static void take_stuck(struct run *run, const struct stuck_facts *facts)
{
	struct stuck_task *stuck = vec_push(&run->stuck);

	stuck->actor = xstrdup(facts->actor);
	stuck->line = facts->line;
	stack_from_text(&stuck->stack, facts->stack);
}

static bool has_pending(const struct run *run, const char *name)
{
	vec_for_each(pending, &run->pending)
		if (streq(pending->name, name))
			return true;
	return false;
}

bool exchange_take(struct exchange *exchange, struct message *message)
{
	struct run *run = exchange->run;

	exchange->received++;
	switch (message->kind) {
	case MESSAGE_STEP:
		return take_step(exchange, &message->step);
	case MESSAGE_LOG:
		return take_log(exchange, &message->log);
	case MESSAGE_BOOT:
		take_boot(exchange, &message->boot);
		break;
	case MESSAGE_BEGUN:
		exchange->begun = true;
		break;
	case MESSAGE_TRACE:
		*vec_push(&run->trace) = take_over(&message->event);
		break;
	case MESSAGE_CALLS:
		*vec_push(&run->calls) = take_over(&message->calls);
		break;
	case MESSAGE_LEFT:
		*vec_push(&run->left) = take_over(&message->leak);
		break;
	case MESSAGE_PENDING:
		if (!has_pending(run, message->pending.name))
			*vec_push(&run->pending) = take_over(&message->pending);
		break;
	case MESSAGE_PROBLEM:
		message->problem.step = run->steps.n;
		*vec_push(&run->problems) = take_over(&message->problem);
		break;
	case MESSAGE_STUCK:
		take_stuck(run, &message->stuck);
		break;
	case MESSAGE_TASKS:
		replace_text(&run->tasks, message->plain.text);
		break;
	case MESSAGE_KMEMLEAK:
		take_kmemleak(exchange, message->plain.text);
		break;
	default:
		protocol_error(exchange, "one is garbled");
		return false;
	}
	return true;
}

void exchange_take_done(struct exchange *exchange,
			const struct done_facts *done)
{
	if (done->sent != exchange->received)
		protocol_error(exchange, "one is missing");
	else if (!exchange->guest->has_booted)
		protocol_error(exchange, "nothing was said of the boot");
	exchange->received = 0;
}

static void require_quiet(struct exchange *exchange,
			  const struct done_facts *done)
{
	if (done->broken ? !exchange->run->problems.n : !done->quiet)
		protocol_error(exchange,
			       "it did not wait for what was pending");
	health_at_end(exchange->guest, exchange->run, done,
		      buf_str(&exchange->log));
}

void exchange_end_run(struct exchange *exchange, const struct done_facts *done)
{
	if (run_has_problem(exchange->run, VERDICT_SKIPPED))
		return;
	if (next_step(exchange) && !done->broken)
		protocol_error(exchange, "a step has no outcome");
	replace_text(&exchange->run->why_free, done->why_free);
	exchange->run->finished = !next_step(exchange);
	require_quiet(exchange, done);
}

void exchange_end_audit(struct exchange *exchange,
			const struct done_facts *done, bool brief)
{
	struct audit *audit = exchange->run->audit;

	require_quiet(exchange, done);
	if (done->broken)
		return;
	if (!done->audited ||
	    (exchange->guest->detectors & BIT(DETECTOR_KMEMLEAK) && !brief &&
	     !audit->kmemleak))
		protocol_error(exchange, "part of the audit is missing");
	audit->ended = true;
	audit->unloaded = exchange->owns_guest;
	audit->accounted = done->accounted;
	if (exchange->owns_guest)
		strv_add_all(&audit->loaded, &done->loaded);
}

/*
 * A guest that is lost before the scenario's first step has been given nothing
 * of the scenario's to do, so that loss is never the kernel's verdict.
 */
void exchange_lose(struct exchange *exchange, const char *console,
		   double seconds, bool in_run)
{
	const struct step *step = in_run ? next_step(exchange) : NULL;
	struct run *run = exchange->run;
	struct taken_step *taken;

	log_add_console(&exchange->log, console, exchange->guest->log_time);
	if (!exchange->begun)
		run_void(run, "the guest %s before the first step",
			 seconds ? "fell silent" : "stopped");
	else if (seconds)
		run_add_problem(run, VERDICT_HUNG, 0,
				"the guest said nothing for %.0f s", seconds);
	else
		run_add_problem(run, VERDICT_ERROR, 0, "the guest stopped");
	if (!step)
		return;
	taken = add_step(exchange, step);
	step_set_lost(taken, seconds);
	check_new_log(exchange, taken);
}

void exchange_free(struct exchange *exchange)
{
	buf_free(&exchange->log);
}
