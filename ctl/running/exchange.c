// SPDX-License-Identifier: GPL-2.0
#include <stdlib.h>
#include <string.h>

#include "running/exchange.h"
#include "running/health.h"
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
	size_t done = count_of(exchange->run, "steps");

	for (int setup = 1; scenario && setup >= 0; setup--)
		vec_for_each(step, &scenario->steps)
			if (step->is_setup == setup && !done--)
				return step;
	return NULL;
}

static struct json_object *add_step(struct exchange *exchange,
				    const struct step *step)
{
	struct json_object *item =
		append(exchange->run, "steps", json_object_new_object());

	set_int(item, "line", step->line);
	set_text(item, "actor", exchange->scenario->actors.v[step->actor].name);
	set_text(item, "text", step->text);
	set_text(item, "expected", step->expected ?: "");
	set_bool(item, "setup", step->is_setup);
	return item;
}

/*
 * Marks the latest step if it drew a report, and says if the run can go on. A
 * warning does no damage itself, but one that comes with another, or with a
 * wrong outcome, shows a kernel whose next step may well do some.
 */
static bool check_new_log(struct exchange *exchange)
{
	struct json_object *run = exchange->run;
	struct json_object *step =
		item_of(run, "steps", count_of(run, "steps") - 1);
	__cleanup(report_list_free) struct report_list reports = {};

	run_reports(&reports, run, buf_str(&exchange->log) + exchange->checked);
	exchange->checked = exchange->log.len;
	if (!step || !reports.n)
		return true;
	set_bool(step, "reported", true);
	return reports.n == 1 && !report_damages_kernel(reports.v) &&
	       get_bool(step, "as_written");
}

static bool take_step(struct exchange *exchange, struct json_object *message)
{
	const struct step *step = next_step(exchange);
	struct json_object *item;

	if (!step ||
	    get_int(message, "index") != step - exchange->scenario->steps.v) {
		protocol_error(exchange, "a step came out of turn");
		return false;
	}
	item = add_step(exchange, step);
	json_object_object_foreach(message, key, value)
		set(item, key, json_object_get(value));
	set_int(item, "log_end", (long long)exchange->log.len);
	exchange->begun |= count_of(exchange->run, "steps") ==
			   scenario_setup_steps(exchange->scenario);
	return check_new_log(exchange);
}

static bool take_begun(struct exchange *exchange, struct json_object *message)
{
	exchange->begun = true;
	return true;
}

/* The kernel numbers its records from 0, and skips none. */
static long long count_lost_records(struct guest_state *guest,
				    struct json_object *message)
{
	long long next = get_int(message, "last") + 1;
	long long lost =
		next - guest->next_record - get_int(message, "records");

	guest->next_record = next;
	guest->log_time = (double)get_int(message, "time") / 1e6;
	return lost;
}

static bool take_log(struct exchange *exchange, struct json_object *message)
{
	long long lost = count_lost_records(exchange->guest, message);

	if (lost)
		run_add_problem(
			exchange->run, VERDICT_ERROR, 0,
			"the kernel's log overflowed, and %lld lines were lost; a step may print %d MiB, unless the boot option log_buf_len allows more",
			lost, GUEST_LOG_MIB);
	buf_puts(&exchange->log, get_text(message, "text"));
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
	if (exchange->log.len)
		set_int(exchange->run, "boot_end",
			(long long)exchange->log.len);
	health_at_start(guest, exchange->run);
}

static bool take_boot(struct exchange *exchange, struct json_object *message)
{
	struct guest_state *guest = exchange->guest;
	long long lost = count_lost_records(guest, message);

	health_at_boot(guest, message, exchange->owns_guest);
	guest->boot_log_lost = lost && exchange->owns_guest;
	guest->has_booted = true;
	exchange_begin(exchange);
	return true;
}

/* It is the kernel's report, though it comes from a file and not the log. */
static bool take_kmemleak(struct exchange *exchange,
			  struct json_object *message)
{
	buf_puts(&exchange->log, get_text(message, "text"));
	set_bool(get(exchange->run, "audit"), "kmemleak", true);
	return true;
}

static bool take_tasks(struct exchange *exchange, struct json_object *message)
{
	set_text(exchange->run, "tasks", get_text(message, "text"));
	return true;
}

static bool take_problem(struct exchange *exchange, struct json_object *message)
{
	set_int(message, "step", (long long)count_of(exchange->run, "steps"));
	return true;
}

static bool take_pending(struct exchange *exchange, struct json_object *message)
{
	json_for_each(known, exchange->run, "pending")
		if (text_is(known, "name", get_text(message, "name")))
			return true;
	append(exchange->run, "pending", json_object_get(message));
	return true;
}

/*
 * @facts: the members that it must have
 * @list: the run's list that it joins, or NULL
 * @take: returns false to give the request up; may be NULL
 */
static const struct message_type {
	const char *name;
	const char *facts;
	const char *list;
	bool (*take)(struct exchange *exchange, struct json_object *message);
} message_types[] = {
	{ "log", "text last records time", NULL, take_log },
	{ "trace", "time pid kind point", "trace" },
	{ "step", "index outcome as_written", NULL, take_step },
	{ "begun", "", NULL, take_begun },
	{ "boot", "text last records time detectors lockdep taint", NULL,
	  take_boot },
	{ "calls", "index text", "calls" },
	{ "kmemleak", "text", NULL, take_kmemleak },
	{ "left", "kind name count", "left" },
	{ "pending", "kind name due endless", NULL, take_pending },
	{ "problem", "verdict line text", "problems", take_problem },
	{ "stuck", "actor line stack", "stuck" },
	{ "tasks", "text", NULL, take_tasks },
};

static bool has_facts(struct json_object *message, const char *facts)
{
	__autostrv struct strv keys = {};

	strv_split(&keys, facts, " ");
	strv_for_each(key, &keys)
		if (!get(message, *key))
			return false;
	return true;
}

static void parse_stack(struct json_object *message)
{
	__autostrv struct strv stack = {};

	if (!get(message, "stack"))
		return;
	stack_from_text(&stack, get_text(message, "stack"));
	set_strings(message, "stack", &stack);
}

bool exchange_take(struct exchange *exchange, struct json_object *message)
{
	const struct message_type *type = NULL;

	exchange->received++;
	for (size_t i = 0; !type && i < ARRAY_SIZE(message_types); i++)
		if (text_is(message, "is", message_types[i].name))
			type = &message_types[i];
	if (!type || !has_facts(message, type->facts)) {
		protocol_error(exchange, "one is garbled");
		return false;
	}
	json_object_object_del(message, "is");
	parse_stack(message);
	if (type->list)
		append(exchange->run, type->list, json_object_get(message));
	return !type->take || type->take(exchange, message);
}

void exchange_take_done(struct exchange *exchange, struct json_object *done)
{
	if (!has_facts(done, "sent taint broken") ||
	    get_int(done, "sent") != (long long)exchange->received)
		protocol_error(exchange, "one is missing");
	else if (!exchange->guest->has_booted)
		protocol_error(exchange, "nothing was said of the boot");
	exchange->received = 0;
}

static bool is_skipped(struct json_object *run)
{
	json_for_each(problem, run, "problems")
		if (verdict_of(problem) == VERDICT_SKIPPED)
			return true;
	return false;
}

static void require_quiet(struct exchange *exchange, struct json_object *done)
{
	struct json_object *run = exchange->run;

	if (get_bool(done, "broken") ? !count_of(run, "problems") :
				       !get_bool(done, "quiet"))
		protocol_error(exchange,
			       "it did not wait for what was pending");
	health_at_end(exchange->guest, run, done, buf_str(&exchange->log));
}

void exchange_end_run(struct exchange *exchange, struct json_object *done)
{
	if (is_skipped(exchange->run))
		return;
	if (next_step(exchange) && !get_bool(done, "broken"))
		protocol_error(exchange, "a step has no outcome");
	set_bool(exchange->run, "finished", !next_step(exchange));
	require_quiet(exchange, done);
}

void exchange_end_audit(struct exchange *exchange, struct json_object *done)
{
	struct json_object *audit = get(exchange->run, "audit");

	require_quiet(exchange, done);
	if (get_bool(done, "broken"))
		return;
	if (!has_facts(done, "loaded accounted") ||
	    (exchange->guest->detectors & BIT(DETECTOR_KMEMLEAK) &&
	     !get(audit, "kmemleak")))
		protocol_error(exchange, "part of the audit is missing");
	set_bool(audit, "unloaded", exchange->owns_guest);
	set_bool(audit, "accounted", get_bool(done, "accounted"));
	if (exchange->owns_guest)
		set(audit, "loaded", json_object_get(get(done, "loaded")));
}

/*
 * A guest that is lost before the scenario's first step has been given nothing
 * of the scenario's to do, so that loss is never the kernel's verdict.
 */
void exchange_lose(struct exchange *exchange, const char *console,
		   double seconds, bool in_run)
{
	const struct step *step = in_run ? next_step(exchange) : NULL;
	struct json_object *run = exchange->run, *item;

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
	item = add_step(exchange, step);
	set_text(item, "outcome",
		 seconds ? "the guest hung" : "the guest died");
	set_bool(item, "as_written", false);
	check_new_log(exchange);
}

void exchange_free(struct exchange *exchange)
{
	buf_free(&exchange->log);
}
