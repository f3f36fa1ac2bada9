// SPDX-License-Identifier: GPL-2.0
/* The table of commands. Each reads its arguments, and hands them on typed. */
#include <linux/kernel.h>
#include <linux/kstrtox.h>
#include <linux/string.h>

#include "command.h"
#include "device.h"
#include "order.h"
#include "parse.h"
#include "point.h"
#include "probe.h"
#include "request.h"
#include "settle.h"
#include "trace.h"

#define DEFAULT_SETTLE_MS 30000

/* NAME [return] TARGET [OPTION...] */
static int run_arm(struct request *req, char *text)
{
	const char *name = rxerace_next_word(&text);
	struct point_spec spec;
	int err;

	if (!name || strlen(name) >= NAME_SIZE || !strcmp(name, "all")) {
		err = rxerace_refuse(req, -EINVAL, "expected a point's name");
		name = NULL;
	} else {
		err = rxerace_parse_point(req, text, &spec);
	}
	/* A full table or a name in use outranks a mistake in the text. */
	if (err)
		return rxerace_check_vacancy(req, name) ?: err;
	return rxerace_arm(req, name, &spec);
}

/* FUNCTION */
static int run_check(struct request *req, char *text)
{
	return rxerace_probe_check(req, rxerace_next_word(&text) ?: "");
}

/* NAME | all */
static int run_disarm(struct request *req, char *text)
{
	const char *name = rxerace_next_word(&text) ?: "";

	if (strcmp(name, "all"))
		return rxerace_disarm(req, name);
	if (req->session)
		rxerace_disarm_owned(req->session);
	else
		rxerace_disarm_all();
	return 0;
}

/* WORKQUEUE */
static int run_drain(struct request *req, char *text)
{
	return rxerace_drain(req, rxerace_next_word(&text) ?: "");
}

static int run_flush(struct request *req, char *text)
{
	rxerace_flush_frees_and_callbacks();
	return 0;
}

/* TEXT */
static int run_mark(struct request *req, char *text)
{
	rxerace_event("-", "mark", "%s", text ? strim(text) : "");
	return 0;
}

/* fixed | free | first PID | last PID */
static int run_order(struct request *req, char *text)
{
	const char *word = rxerace_next_word(&text) ?: "";
	bool first = !strcmp(word, "first");
	pid_t pid;

	if (!strcmp(word, "fixed"))
		return rxerace_order_start(req);
	if (!strcmp(word, "free")) {
		rxerace_order_stop(req->session);
		return 0;
	}
	if ((!first && strcmp(word, "last")) ||
	    kstrtoint(rxerace_next_word(&text) ?: "", 10, &pid))
		return rxerace_refuse(
			req, -EINVAL,
			"expected fixed, free, first PID or last PID");
	return rxerace_order_rank(req, pid, first ? RANK_FIRST : RANK_LAST);
}

/* [return] TARGET [OPTION...] */
static int run_prepare(struct request *req, char *text)
{
	struct point_spec spec;
	int err = rxerace_parse_point(req, text, &spec);

	if (err)
		return rxerace_check_vacancy(req, NULL) ?: err;
	return rxerace_prepare(req, &spec);
}

#ifdef CONFIG_DYNAMIC_FTRACE
/* MODULE... | pause | off */
static int set_recording(struct request *req, char *text, bool first_calls)
{
	/* One too many is enough for the recorder to refuse. */
	const char *names[MAX_RECORDED_MODULES + 1];
	unsigned int count = 0;
	const char *word;

	while (count < ARRAY_SIZE(names) && (word = rxerace_next_word(&text)))
		names[count++] = word;
	if (!count)
		return rxerace_refuse(req, -EINVAL,
				      "expected modules, pause or off");
	if (!strcmp(names[0], "off"))
		rxerace_record_stop(NULL);
	else if (!strcmp(names[0], "pause"))
		rxerace_record_pause();
	else
		return rxerace_record_start(req, names, count, first_calls);
	return 0;
}

static int run_record(struct request *req, char *text)
{
	return set_recording(req, text, false);
}

static int run_reach(struct request *req, char *text)
{
	return set_recording(req, text, true);
}
#endif

/* PID */
static int run_release(struct request *req, char *text)
{
	pid_t pid;

	if (kstrtoint(rxerace_next_word(&text) ?: "", 10, &pid))
		return rxerace_refuse(req, -EINVAL, "expected a task's id");
	return rxerace_release(req, pid);
}

/* DEVICE [wait] */
static int run_remove(struct request *req, char *text)
{
	const char *name = rxerace_next_word(&text);
	const char *wait = rxerace_next_word(&text);

	if (!name || (wait && strcmp(wait, "wait")))
		return rxerace_refuse(req, -EINVAL, "expected DEVICE [wait]");
	return rxerace_remove(req, name, !!wait);
}

/* [MILLISECONDS] [quick] [polling=MILLISECONDS] */
static int run_settle(struct request *req, char *text)
{
	struct settle_spec spec = { DEFAULT_SETTLE_MS, .deep = true };
	const char *word;

	while ((word = rxerace_next_word(&text))) {
		size_t prefix = str_has_prefix(word, "polling=");

		if (!strcmp(word, "quick"))
			spec.deep = false;
		else if (kstrtouint(word + prefix, 10,
				    prefix ? &spec.polling_ms :
					     &spec.timeout_ms))
			return rxerace_refuse(
				req, -EINVAL,
				"expected [MILLISECONDS] [quick] [polling=MILLISECONDS]");
	}
	return rxerace_settle(req, &spec);
}

const struct command rxerace_commands[] = {
	{ "arm", run_arm },
	{ "check", run_check },
	{ "disarm", run_disarm },
	{ "drain", run_drain },
	{ "flush", run_flush },
	{ "mark", run_mark },
	{ "order", run_order },
	{ "prepare", run_prepare, .control_only = true },
#ifdef CONFIG_DYNAMIC_FTRACE
	{ "reach", run_reach },
	{ "record", run_record },
#endif
	{ "release", run_release },
	{ "remove", run_remove },
	{ "settle", run_settle },
	{}
};

int rxerace_run_verb(struct request *req, char *text)
{
	const char *verb = rxerace_next_word(&text) ?: "";
	const struct command *command;

	for (command = rxerace_commands; command->name; command++)
		if (!strcmp(command->name, verb))
			return command->run(req, text);
	return rxerace_refuse(req, -EINVAL, "unknown command '%s'", verb);
}
