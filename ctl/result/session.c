// SPDX-License-Identifier: GPL-2.0
/* The host's side of a run: asking for it, and deciding if the guest lives on. */
#include <stdlib.h>
#include <string.h>

#include "ops/ops.h"
#include "report/report.h"
#include "result/result.h"
#include "util/file.h"
#include "vm/pack.h"

/* Clean-up may settle several times, and then wait, before it says anything. */
#define SILENT_TIMEOUTS 2

/* What is gathered while one request is being served. */
struct exchange {
	struct session *session;
	const struct scenario *scenario;
	struct json_object *run;
	struct buf log;
	size_t checked;
};

static void free_exchange(struct exchange *exchange)
{
	buf_free(&exchange->log);
}

static double silence_limit(const struct exchange *exchange)
{
	return exchange->session->options.timeout * SILENT_TIMEOUTS +
	       (exchange->scenario ? exchange->scenario->patience * 3 : 0);
}

static void parse_stack(struct json_object *message)
{
	__autostrv struct strv stack = {};

	if (!get(message, "stack"))
		return;
	stack_from_text(&stack, get_text(message, "stack"));
	set_strings(message, "stack", &stack);
}

static struct json_object *describe_step(const struct scenario *scenario,
					 size_t index)
{
	const struct step *step = &scenario->steps.v[index];
	struct json_object *item = json_object_new_object();

	set_int(item, "line", step->line);
	set_text(item, "actor", scenario->actors.v[step->actor].name);
	set_text(item, "text", step->text);
	set_text(item, "expected", step->expected ?: "");
	set_bool(item, "setup", step->is_setup);
	return item;
}

static void add_step(struct exchange *exchange, struct json_object *message)
{
	size_t index = get_int(message, "index");
	struct json_object *item;

	if (!exchange->scenario || index >= exchange->scenario->steps.n)
		return;
	item = append(exchange->run, "steps",
		      describe_step(exchange->scenario, index));
	json_object_object_foreach(message, key, value)
		set(item, key, json_object_get(value));
}

static void absorb(struct exchange *exchange, struct json_object *message)
{
	static const struct {
		const char *kind, *list;
	} lists[] = {
		{ "problem", "problems" },
		{ "stuck", "stuck" },
		{ "trace", "trace" },
		{ "calls", "calls" },
	};
	__autofree char *kind = xstrdup(get_text(message, "is"));

	json_object_object_del(message, "is");
	parse_stack(message);
	if (streq(kind, "log"))
		buf_puts(&exchange->log, get_text(message, "text"));
	if (streq(kind, "tasks"))
		set_text(exchange->run, "tasks", get_text(message, "text"));
	if (streq(kind, "step"))
		add_step(exchange, message);
	for (size_t i = 0; i < ARRAY_SIZE(lists); i++)
		if (streq(kind, lists[i].kind))
			append(exchange->run, lists[i].list,
			       json_object_get(message));
}

/*
 * Marks the latest step if it drew a report, and says if the run must end. A
 * warning does no damage itself, but one that comes with another, or with a
 * wrong outcome, shows a kernel whose next step may well do some.
 */
static bool check_new_log(struct exchange *exchange)
{
	struct json_object *run = exchange->run;
	struct json_object *step =
		item_of(run, "steps", count_of(run, "steps") - 1);
	__cleanup(report_list_free) struct report_list reports = {};
	const char *fresh = buf_str(&exchange->log) + exchange->checked;
	int count = 0;

	exchange->checked = exchange->log.len;
	reports_from_log(&reports, fresh);
	vec_for_each(report, &reports) {
		if (!step || report->from_probing)
			continue;
		set_bool(step, "reported", true);
		if (report_damages_kernel(report))
			return true;
		count++;
	}
	return count > 1 || (count && !get_bool(step, "as_written"));
}

/* Returns the "done" message, or NULL if the guest was lost or is damaged. */
static struct json_object *await_done(struct exchange *exchange)
{
	struct machine *machine = &exchange->session->machine;
	struct json_object *message;

	if (machine_send(machine, silence_limit(exchange)))
		return NULL;
	while ((message = machine_receive(machine, silence_limit(exchange)))) {
		bool ends_step = text_is(message, "is", "step");

		if (text_is(message, "is", "done"))
			return message;
		absorb(exchange, message);
		json_object_put(message);
		if (ends_step && check_new_log(exchange))
			break;
	}
	return NULL;
}

/* The step that it was in, if it got as far as the steps. */
static void note_lost_step(struct exchange *exchange, const char *outcome)
{
	const struct scenario *scenario = exchange->scenario;
	size_t done = count_of(exchange->run, "steps");

	for (int setup = 1; scenario && setup >= 0; setup--) {
		vec_for_each(step, &scenario->steps) {
			struct json_object *item;

			if (step->is_setup != setup || done--)
				continue;
			item = describe_step(scenario,
					     step - scenario->steps.v);
			set_text(item, "outcome", outcome);
			set_bool(item, "as_written", false);
			append(exchange->run, "steps", item);
			return;
		}
	}
}

static void note_loss(struct exchange *exchange)
{
	struct machine *machine = &exchange->session->machine;
	enum machine_fate fate = machine->fate;

	if (fate == MACHINE_RUNNING)
		return;
	machine_stop(machine);
	log_add_console(&exchange->log, buf_str(&machine->console));
	if (fate == MACHINE_SILENT)
		run_add_problem(exchange->run, VERDICT_HUNG, 0,
				"the guest said nothing for %.0f s",
				silence_limit(exchange));
	else
		run_add_problem(exchange->run, VERDICT_ERROR, 0,
				"the guest stopped");
}

static int request(struct exchange *exchange)
{
	__autojson struct json_object *done = await_done(exchange);

	if (!done)
		note_loss(exchange);
	return done && !get_int(done, "status") ? 0 : -1;
}

static int unpack(struct exchange *exchange, const struct buf *archive)
{
	struct channel *channel = &exchange->session->machine.channel;
	struct json_object *message = message_new("unpack");

	set_int(message, "size", (long long)archive->len);
	channel_queue(channel, message);
	buf_add(&channel->out, archive->data, archive->len);
	return request(exchange);
}

int session_unpack(struct session *session, const struct buf *archive,
		   struct json_object *run)
{
	__cleanup(free_exchange) struct exchange exchange = { session, NULL,
							      run };

	return unpack(&exchange, archive);
}

struct json_object *session_ask(struct session *session,
				struct json_object *message,
				struct json_object *run)
{
	__cleanup(free_exchange) struct exchange exchange = { session, NULL,
							      run };

	if (session->machine.pid <= 0) {
		json_object_put(message);
		return NULL;
	}
	channel_queue(&session->machine.channel, message);
	return await_done(&exchange);
}

static void drop_guest(struct session *session)
{
	machine_stop(&session->machine);
	free(session->loaded);
	session->loaded = NULL;
	session->warned = false;
}

/* A guest that was given other files is not used again. */
static int pack_payload(struct session *session,
			const struct scenario *scenario)
{
	__cleanup(cpio_free) struct cpio cpio = {};
	__autobuf struct buf key = {};

	vec_for_each(need, &scenario->needs)
		if (need->kind == NEED_MODULE || need->kind == NEED_FILE)
			buf_printf(&key, "%s\n", need->name);
	if (scenario_flags(scenario) & OP_SOILS_GUEST)
		buf_puts(&key, scenario->path);
	if (session->payload_key && streq(session->payload_key, buf_str(&key)))
		return 0;
	drop_guest(session);
	if (pack_scenario(&cpio, session->kernel, scenario))
		return -1;
	free(session->payload_key);
	session->payload_key = buf_take(&key);
	buf_free(&session->payload);
	buf_add(&session->payload, cpio.bytes.data, cpio.bytes.len);
	return 0;
}

static int start_guest(struct exchange *exchange)
{
	struct session *session = exchange->session;
	struct machine *machine = &session->machine;
	double start = now();
	int err = session->kernel ? machine_start(machine, session->kernel,
						  &session->options) :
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
	return session->payload.len ? unpack(exchange, &session->payload) : 0;
}

static int load(struct exchange *exchange)
{
	const struct scenario *scenario = exchange->scenario;
	struct session *session = exchange->session;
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
	free(session->loaded);
	session->loaded = xstrdup(scenario->text);
	return request(exchange);
}

static int make_ready(struct exchange *exchange)
{
	struct session *session = exchange->session;

	if (session->spent) {
		run_add_problem(exchange->run, VERDICT_ERROR, 0, "not run: %s",
				session->spent);
		return -1;
	}
	if (session->kernel && pack_payload(session, exchange->scenario)) {
		run_add_problem(exchange->run, VERDICT_ERROR, 0, "%s",
				last_failure());
		return -1;
	}
	if (session->machine.pid <= 0 && start_guest(exchange))
		return -1;
	if (session->loaded && streq(session->loaded, exchange->scenario->text))
		return 0;
	return load(exchange);
}

static struct json_object *take_run(struct exchange *exchange,
				    unsigned int flags)
{
	struct session *session = exchange->session;
	struct json_object *message = message_new("run"), *done;

	set_bool(message, "detailed", flags & RUN_DETAILED);
	set_bool(message, "record", flags & RUN_RECORD);
	set_bool(message, "warned", session->warned || !session->kernel);
	channel_queue(&session->machine.channel, message);
	buf_free(&session->machine.console);
	done = await_done(exchange);
	if (done)
		return done;
	if (session->machine.fate != MACHINE_RUNNING)
		note_lost_step(exchange, session->machine.fate == MACHINE_DEAD ?
						 "the guest died" :
						 "the guest hung");
	note_loss(exchange);
	check_new_log(exchange);
	return NULL;
}

/* After a warning, only a run that went as written shows the kernel is sound. */
static bool leaves_guest_usable(struct json_object *run,
				struct json_object *done)
{
	json_for_each(report, run, "reports")
		if (!get_bool(report, "repeatable") ||
		    count_of(run, "problems"))
			return false;
	return done && !get_bool(done, "broken") && !get_bool(done, "soiled");
}

static void dispose_of_guest(struct session *session, struct json_object *run,
			     struct json_object *done)
{
	session->warned = count_of(run, "reports");
	if (session->kernel) {
		if (!leaves_guest_usable(run, done))
			drop_guest(session);
		return;
	}
	json_for_each(report, run, "reports")
		if (get_bool(report, "damaging"))
			done = NULL;
	if (!session->spent && (!done || get_bool(done, "broken"))) {
		session->spent =
			"an earlier run damaged or hung this kernel; reboot it";
		session->machine.fate = MACHINE_SILENT;
		drop_guest(session);
	}
}

struct json_object *session_run(struct session *session,
				const struct scenario *scenario,
				unsigned int flags)
{
	__cleanup(free_exchange) struct exchange exchange = { session, scenario,
							      run_new() };
	__autojson struct json_object *done = NULL;

	if (!make_ready(&exchange))
		done = take_run(&exchange, flags);
	set_text(exchange.run, "log", buf_str(&exchange.log));
	run_judge(exchange.run, scenario);
	dispose_of_guest(session, exchange.run, done);
	return exchange.run;
}

void session_end(struct session *session)
{
	drop_guest(session);
	buf_free(&session->machine.console);
	buf_free(&session->payload);
	free(session->payload_key);
	session->payload_key = NULL;
}
