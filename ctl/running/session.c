// SPDX-License-Identifier: GPL-2.0
#include <stdlib.h>
#include <string.h>

#include "running/exchange.h"
#include "running/session.h"
#include "scenario/detector.h"
#include "util/file.h"
#include "vm/machine/pack.h"

/* Clean-up may settle several times, and then wait, before it says anything. */
#define SILENT_TIMEOUTS 2
#define SILENT_PATIENCES 5
/* An audit has several such stages, and kmemleak's scans. */
#define AUDIT_SILENCES 4

#define DEFINE_EXCHANGE(name, session, _scenario, _run)   \
	__cleanup(exchange_free) struct exchange name = { \
		.guest = &(session)->guest,               \
		.owns_guest = (session)->kernel,          \
		.scenario = (_scenario),                  \
		.run = (_run),                            \
	}

static double silence_limit(const struct session *session,
			    const struct exchange *exchange)
{
	const struct scenario *scenario = exchange->scenario;
	double seconds = session->options.timeout * SILENT_TIMEOUTS;

	if (scenario)
		seconds += scenario->patience * SILENT_PATIENCES +
			   scenario_longest_idle(scenario);
	return exchange->run->audit ? seconds * AUDIT_SILENCES : seconds;
}

/*
 * Sends what is queued, and takes messages into @answer up to the "done", whose
 * facts it returns. NULL if the guest was lost or is damaged.
 */
static const struct done_facts *await_done(struct session *session,
					   struct exchange *exchange,
					   struct message *answer, bool in_run)
{
	struct machine *machine = &session->machine;
	double limit = silence_limit(session, exchange);
	bool goes_on = !machine_send(machine, limit), silent;

	while (goes_on && machine_receive(machine, answer, limit)) {
		if (answer->kind == MESSAGE_DONE) {
			exchange_take_done(exchange, &answer->done);
			return &answer->done;
		}
		goes_on = exchange_take(exchange, answer);
	}
	if (machine->fate == MACHINE_RUNNING)
		return NULL;
	silent = machine->fate == MACHINE_SILENT;
	machine_stop(machine);
	exchange_lose(exchange, buf_str(&machine->console), silent ? limit : 0,
		      in_run);
	return NULL;
}

static int await_success(struct session *session, struct exchange *exchange)
{
	__automessage struct message answer = {};

	return await_done(session, exchange, &answer, false) &&
			       !answer.done.status ?
		       0 :
		       -1;
}

static int unpack(struct session *session, struct exchange *exchange,
		  const struct buf *archive)
{
	struct channel *channel = &session->machine.channel;

	message_queue(channel, &(struct message){ REQUEST_UNPACK,
						  .unpack = { archive->len } });
	buf_add(&channel->out, archive->data, archive->len);
	return await_success(session, exchange);
}

int session_unpack(struct session *session, const struct buf *archive,
		   struct run *run)
{
	DEFINE_EXCHANGE(exchange, session, NULL, run);

	return unpack(session, &exchange, archive);
}

bool session_ask(struct session *session, const struct message *request,
		 struct message *answer, struct run *run)
{
	DEFINE_EXCHANGE(exchange, session, NULL, run);

	if (!session_has_guest(session))
		return false;
	message_queue(&session->machine.channel, request);
	return await_done(session, &exchange, answer, false);
}

void session_drop_guest(struct session *session)
{
	machine_stop(&session->machine);
	free(session->guest.loaded);
	free(session->guest.earlier_report);
	buf_free(&session->guest.boot_log);
	session->guest = (struct guest_state){};
}

/* A guest that was given other files or boot options is not used again. */
static int pack_payload(struct session *session,
			const struct scenario *scenario)
{
	__cleanup(cpio_free) struct cpio cpio = {};
	__autobuf struct buf key = {};

	vec_for_each(need, &scenario->needs)
		if (need->kind == NEED_MODULE || need->kind == NEED_FILE)
			buf_printf(&key, "%s\n", need->name);
	strv_for_each(option, &scenario->boot)
		buf_printf(&key, "boot %s\n", *option);
	if (scenario_flags(scenario) & OP_SOILS_GUEST)
		buf_puts(&key, scenario->path);
	if (session->payload_key && streq(session->payload_key, buf_str(&key)))
		return 0;
	session_drop_guest(session);
	if (pack_scenario(&cpio, session->kernel, scenario))
		return -1;
	free(session->payload_key);
	session->payload_key = buf_take(&key);
	buf_free(&session->payload);
	buf_add(&session->payload, cpio.bytes.data, cpio.bytes.len);
	return 0;
}

/* The user's options come last, and so have the last word. */
static int boot_for(struct session *session, const struct scenario *scenario)
{
	struct machine_options options = session->options;
	__autobuf struct buf append = {};

	strv_for_each(option, &scenario->boot)
		buf_printf(&append, "%s ", *option);
	if (session->skips_kmemleak && kernel_has_kmemleak(session->kernel))
		buf_puts(&append, "kmemleak=off ");
	buf_puts(&append, options.append ?: "");
	options.append = buf_str(&append);
	return machine_start(&session->machine, session->kernel, &options);
}

static int start_guest(struct session *session, struct exchange *exchange)
{
	struct machine *machine = &session->machine;
	double start = now();
	int err = session->kernel ? boot_for(session, exchange->scenario) :
				    machine_start_here(machine);

	if (!session->started)
		session->starting = now() - start;
	session->started = true;
	if (err) {
		run_add_problem(exchange->run, VERDICT_ERROR, 0, "%s",
				last_failure());
		replace_text(&exchange->run->console,
			     buf_str(&machine->console));
		session->spent = "the guest does not start";
		return -1;
	}
	return session->payload.len ?
		       unpack(session, exchange, &session->payload) :
		       0;
}

static int load(struct session *session, struct exchange *exchange,
		bool is_variant)
{
	const struct scenario *scenario = exchange->scenario;
	__autofree char *dir = scenario_directory(scenario);
	__autofree char *search_path =
		xasprintf("%s:" GUEST_PATH, getenv("PATH") ?: "");
	const struct load_request load = {
		.path = scenario->path,
		.text = scenario->text,
		.dir = dir,
		.search_path = search_path,
		.timeout = session->options.timeout,
		.sets_max_gids = session->kernel,
		.max_gids = session->max_gids ?: scenario_max_gids(scenario),
		.is_variant = is_variant,
	};

	message_queue(&session->machine.channel,
		      &(struct message){ REQUEST_LOAD, .load = load });
	replace_text(&session->guest.loaded, scenario->text);
	session->guest.has_variant = is_variant;
	return await_success(session, exchange);
}

static bool has_loaded(const struct session *session,
		       const struct scenario *scenario)
{
	return session->guest.loaded &&
	       streq(session->guest.loaded, scenario->text);
}

static int make_ready(struct session *session, struct exchange *exchange,
		      bool is_variant)
{
	if (session->spent) {
		run_add_problem(exchange->run, VERDICT_ERROR, 0, "not run: %s",
				session->spent);
		return -1;
	}
	/* Taking down another scenario's netdevs could get this one the blame. */
	if (session->guest.keeps_netdevs &&
	    !(is_variant && session->guest.has_variant) &&
	    !has_loaded(session, exchange->scenario))
		session_drop_guest(session);
	if (session->kernel && pack_payload(session, exchange->scenario)) {
		run_add_problem(exchange->run, VERDICT_ERROR, 0, "%s",
				last_failure());
		return -1;
	}
	exchange_begin(exchange);
	if (session->machine.pid <= 0 && start_guest(session, exchange))
		return -1;
	return has_loaded(session, exchange->scenario) ?
		       0 :
		       load(session, exchange, is_variant);
}

static const struct done_facts *take_run(struct session *session,
					 struct exchange *exchange,
					 struct message *answer,
					 unsigned int flags)
{
	struct guest_state *guest = &session->guest;
	const struct run_request run = {
		.detailed = flags & RUN_DETAILED,
		.record = flags & (RUN_RECORD | RUN_REACH),
		.first_calls = flags & RUN_REACH,
		.record_again = flags & RUN_RECORD_AGAIN,
		.last = flags & RUN_LAST,
		.may_keep_devices = flags & RUN_KEEP_DEVICES,
		.warned = guest->warned || !session->kernel,
	};
	const struct done_facts *done;
	double start = now();

	message_queue(&session->machine.channel,
		      &(struct message){ REQUEST_RUN, .run = run });
	buf_free(&session->machine.console);
	guest->keeps_netdevs = !run.last;
	guest->runs++;
	session->detectors = guest->detectors;
	done = await_done(session, exchange, answer, true);
	session->running = now() - start;
	guest->keeps_devices = done && done->kept_devices;
	if (done)
		exchange_end_run(exchange, done);
	return done;
}

static void judge(const struct exchange *exchange)
{
	free(exchange->run->log);
	exchange->run->log = valid_utf8(buf_str(&exchange->log));
	run_judge(exchange->run, exchange->scenario);
}

static size_t count_findings(const struct run *run)
{
	return run->problems.n + run->reports.n + run->left.n;
}

/* What it finds joins the run, which is judged again. */
static const struct done_facts *take_audit(struct session *session,
					   struct exchange *exchange,
					   struct message *answer, bool brief)
{
	struct run *run = exchange->run;
	size_t before = count_findings(run);
	const struct done_facts *done;
	double start = now();

	run->audit = xzalloc(sizeof(*run->audit));
	run->audit->runs = session->guest.runs;
	message_queue(&session->machine.channel,
		      &(struct message){ REQUEST_AUDIT, .audit = { brief } });
	done = await_done(session, exchange, answer, false);
	if (done)
		exchange_end_audit(exchange, done, brief);
	judge(exchange);
	run->audit->passed = count_findings(run) == before;
	session->auditing += now() - start;
	return done;
}

static bool is_sound(const struct run *run, const struct done_facts *done)
{
	if (!done || done->broken)
		return false;
	vec_for_each(report, &run->reports)
		if (report->damaging && !report->boot)
			return false;
	return true;
}

/* After a warning, only a run that went as written shows the kernel is sound. */
static bool leaves_guest_usable(const struct run *run,
				const struct done_facts *done)
{
	vec_for_each(problem, &run->problems)
		if (problem->taint || problem->verdict == VERDICT_ERROR)
			return false;
	vec_for_each(report, &run->reports)
		if (!report->boot && (!report->repeatable || run->problems.n))
			return false;
	return done && !done->soiled && is_sound(run, done);
}

/* A run whose guest cannot take another must be audited now, or never. */
static bool wants_audit(const struct exchange *exchange,
			const struct done_facts *done, unsigned int flags)
{
	const struct run *run = exchange->run;

	if (!done || !is_sound(run, done) || run->verdict == VERDICT_SKIPPED ||
	    flags & RUN_UNAUDITED)
		return false;
	return flags & RUN_AUDIT ||
	       scenario_is_about_leak(exchange->scenario) ||
	       (done->soiled && !run_own_report(run));
}

static void dispose_of_guest(struct session *session, const struct run *run,
			     const struct done_facts *done)
{
	session->guest.warned = run->reports.n;
	if (!session->kernel && !session->spent && !is_sound(run, done)) {
		session->spent =
			"an earlier run damaged or hung this kernel; reboot it";
		session->machine.fate = MACHINE_SILENT;
	}
	if (run->audit || (session->kernel ? !leaves_guest_usable(run, done) :
					     !!session->spent))
		session_drop_guest(session);
}

struct run *session_run(struct session *session,
			const struct scenario *scenario, unsigned int flags)
{
	DEFINE_EXCHANGE(exchange, session, scenario, run_new());
	__automessage struct message answer = {};
	const struct done_facts *done = NULL;

	if (!make_ready(session, &exchange, flags & RUN_VARIANT))
		done = take_run(session, &exchange, &answer, flags);
	vec_for_each(warning, &scenario->warnings)
		if (warning->misses)
			run_add_problem(exchange.run, VERDICT_MISSED,
					warning->line, "%s", warning->text);
	judge(&exchange);
	if (wants_audit(&exchange, done, flags))
		done = take_audit(session, &exchange, &answer,
				  (flags & (RUN_BRIEF | RUN_AUDIT)) ==
					  RUN_BRIEF);
	dispose_of_guest(session, exchange.run, done);
	return exchange.run;
}

struct run *session_audit(struct session *session,
			  const struct scenario *scenario)
{
	DEFINE_EXCHANGE(exchange, session, scenario, run_new());
	__automessage struct message answer = {};
	const struct done_facts *done;

	exchange.begun = true;
	exchange_begin(&exchange);
	judge(&exchange);
	done = take_audit(session, &exchange, &answer, false);
	dispose_of_guest(session, exchange.run, done);
	return exchange.run;
}

bool session_has_guest(const struct session *session)
{
	return session->machine.pid > 0;
}

void session_end(struct session *session)
{
	session_drop_guest(session);
	buf_free(&session->machine.console);
	buf_free(&session->payload);
	free(session->payload_key);
	session->payload_key = NULL;
}
