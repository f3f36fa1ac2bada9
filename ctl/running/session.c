// SPDX-License-Identifier: GPL-2.0
/* The host's side of a run: asking for it, and deciding if the guest lives on. */
#include <stdlib.h>
#include <string.h>

#include "running/exchange.h"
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
	int patience = exchange->scenario ? exchange->scenario->patience : 0;

	return (session->options.timeout * SILENT_TIMEOUTS +
		patience * SILENT_PATIENCES) *
	       (get(exchange->run, "audit") ? AUDIT_SILENCES : 1);
}

/* Returns the "done" message, or NULL if the guest was lost or is damaged. */
static struct json_object *await_done(struct session *session,
				      struct exchange *exchange, bool in_run)
{
	struct machine *machine = &session->machine;
	double limit = silence_limit(session, exchange);
	bool goes_on = !machine_send(machine, limit), silent;

	while (goes_on) {
		__autojson struct json_object *message =
			machine_receive(machine, limit);

		if (text_is(message, "is", "done")) {
			exchange_take_done(exchange, message);
			return json_object_get(message);
		}
		goes_on = message && exchange_take(exchange, message);
	}
	if (machine->fate == MACHINE_RUNNING)
		return NULL;
	silent = machine->fate == MACHINE_SILENT;
	machine_stop(machine);
	exchange_lose(exchange, buf_str(&machine->console), silent ? limit : 0,
		      in_run);
	return NULL;
}

static int request(struct session *session, struct exchange *exchange)
{
	__autojson struct json_object *done =
		await_done(session, exchange, false);

	return done && !get_int(done, "status") ? 0 : -1;
}

static int unpack(struct session *session, struct exchange *exchange,
		  const struct buf *archive)
{
	struct channel *channel = &session->machine.channel;
	struct json_object *message = message_new("unpack");

	set_int(message, "size", (long long)archive->len);
	channel_queue(channel, message);
	buf_add(&channel->out, archive->data, archive->len);
	return request(session, exchange);
}

int session_unpack(struct session *session, const struct buf *archive,
		   struct json_object *run)
{
	DEFINE_EXCHANGE(exchange, session, NULL, run);

	return unpack(session, &exchange, archive);
}

struct json_object *session_ask(struct session *session,
				struct json_object *message,
				struct json_object *run)
{
	DEFINE_EXCHANGE(exchange, session, NULL, run);

	if (session->machine.pid <= 0) {
		json_object_put(message);
		return NULL;
	}
	channel_queue(&session->machine.channel, message);
	return await_done(session, &exchange, false);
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
		set_text(exchange->run, "console", buf_str(&machine->console));
		session->spent = "the guest does not start";
		return -1;
	}
	return session->payload.len ?
		       unpack(session, exchange, &session->payload) :
		       0;
}

static int load(struct session *session, struct exchange *exchange)
{
	const struct scenario *scenario = exchange->scenario;
	__autofree char *dir = scenario_directory(scenario);
	struct json_object *message = message_new("load");

	set_text(message, "path", scenario->path);
	set_text(message, "text", scenario->text);
	set_text(message, "dir", dir);
	set_textf(message, "search_path", "%s:" GUEST_PATH,
		  getenv("PATH") ?: "");
	set_int(message, "timeout", session->options.timeout);
	if (session->kernel)
		set_textf(message, "max_gids", "%d",
			  session->max_gids ?: scenario_max_gids(scenario));
	channel_queue(&session->machine.channel, message);
	free(session->guest.loaded);
	session->guest.loaded = xstrdup(scenario->text);
	return request(session, exchange);
}

static bool has_loaded(const struct session *session,
		       const struct scenario *scenario)
{
	return session->guest.loaded &&
	       streq(session->guest.loaded, scenario->text);
}

static int make_ready(struct session *session, struct exchange *exchange)
{
	if (session->spent) {
		run_add_problem(exchange->run, VERDICT_ERROR, 0, "not run: %s",
				session->spent);
		return -1;
	}
	/* Taking down another scenario's netdevs could get this one the blame. */
	if (session->guest.keeps_netdevs &&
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
		       load(session, exchange);
}

static struct json_object *
take_run(struct session *session, struct exchange *exchange, unsigned int flags)
{
	struct json_object *message = message_new("run"), *done;
	struct guest_state *guest = &session->guest;

	set_bool(message, "detailed", flags & RUN_DETAILED);
	set_bool(message, "record", flags & RUN_RECORD);
	set_bool(message, "last", flags & RUN_LAST);
	set_bool(message, "warned", guest->warned || !session->kernel);
	channel_queue(&session->machine.channel, message);
	buf_free(&session->machine.console);
	guest->keeps_netdevs = !(flags & RUN_LAST);
	guest->runs++;
	session->detectors = guest->detectors;
	done = await_done(session, exchange, true);
	if (done)
		exchange_end_run(exchange, done);
	return done;
}

static void judge(const struct exchange *exchange)
{
	set_text(exchange->run, "log", buf_str(&exchange->log));
	run_judge(exchange->run, exchange->scenario);
}

static size_t count_findings(struct json_object *run)
{
	return count_of(run, "problems") + count_of(run, "reports") +
	       count_of(run, "left");
}

/* What it finds joins the run, which is judged again. Returns its "done". */
static struct json_object *take_audit(struct session *session,
				      struct exchange *exchange)
{
	struct json_object *run = exchange->run, *done;
	struct json_object *audit = set(run, "audit", json_object_new_object());
	size_t before = count_findings(run);

	set_int(audit, "runs", session->guest.runs);
	channel_queue(&session->machine.channel, message_new("audit"));
	done = await_done(session, exchange, false);
	if (done)
		exchange_end_audit(exchange, done);
	judge(exchange);
	set_bool(audit, "passed", count_findings(run) == before);
	return done;
}

static bool is_sound(struct json_object *run, struct json_object *done)
{
	json_for_each(report, run, "reports")
		if (get_bool(report, "damaging") && !get_bool(report, "boot"))
			return false;
	return done && !get_bool(done, "broken");
}

/* After a warning, only a run that went as written shows the kernel is sound. */
static bool leaves_guest_usable(struct json_object *run,
				struct json_object *done)
{
	json_for_each(problem, run, "problems")
		if (get_bool(problem, "taint") ||
		    verdict_of(problem) == VERDICT_ERROR)
			return false;
	json_for_each(report, run, "reports")
		if (!get_bool(report, "boot") &&
		    (!get_bool(report, "repeatable") ||
		     count_of(run, "problems")))
			return false;
	return is_sound(run, done) && !get_bool(done, "soiled");
}

/* A run whose guest cannot take another must be audited now, or never. */
static bool wants_audit(const struct exchange *exchange,
			struct json_object *done, unsigned int flags)
{
	struct json_object *run = exchange->run;

	if (!is_sound(run, done) || verdict_of(run) == VERDICT_SKIPPED)
		return false;
	return flags & RUN_AUDIT ||
	       scenario_is_about_leak(exchange->scenario) ||
	       (get_bool(done, "soiled") && !run_drew_report(run));
}

static void dispose_of_guest(struct session *session, struct json_object *run,
			     struct json_object *done)
{
	session->guest.warned = count_of(run, "reports");
	if (!session->kernel && !session->spent && !is_sound(run, done)) {
		session->spent =
			"an earlier run damaged or hung this kernel; reboot it";
		session->machine.fate = MACHINE_SILENT;
	}
	if (get(run, "audit") ||
	    (session->kernel ? !leaves_guest_usable(run, done) :
			       !!session->spent))
		session_drop_guest(session);
}

struct json_object *session_run(struct session *session,
				const struct scenario *scenario,
				unsigned int flags)
{
	DEFINE_EXCHANGE(exchange, session, scenario, run_new());
	__autojson struct json_object *done = NULL;

	if (!make_ready(session, &exchange))
		done = take_run(session, &exchange, flags);
	vec_for_each(point, &scenario->points)
		if (!point->used)
			run_add_problem(exchange.run, VERDICT_MISSED,
					point->line, "no step uses point '%s'",
					point->name);
	judge(&exchange);
	if (wants_audit(&exchange, done, flags)) {
		double start = now();

		json_object_put(done);
		done = take_audit(session, &exchange);
		session->auditing += now() - start;
	}
	dispose_of_guest(session, exchange.run, done);
	return exchange.run;
}

struct json_object *session_audit(struct session *session,
				  const struct scenario *scenario)
{
	DEFINE_EXCHANGE(exchange, session, scenario, run_new());
	__autojson struct json_object *done = NULL;

	exchange.begun = true;
	exchange_begin(&exchange);
	judge(&exchange);
	done = take_audit(session, &exchange);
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
