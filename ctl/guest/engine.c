// SPDX-License-Identifier: GPL-2.0
/* Talking to the engine, and passing on what it and the kernel say. */
#include <errno.h>
#include <poll.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "guest/runner.h"
#include "util/file.h"

/* The columns of the engine's trace file. The detail is the rest of the line. */
enum {
	SEQUENCE,
	TIME,
	CPU,
	PID,
	COMM,
	KIND,
	POINT,
	COLUMNS
};

int engine_command(struct runner *runner, const char *fmt, ...)
{
	char command[1024];
	va_list args;
	ssize_t len;
	int err;

	va_start(args, fmt);
	vsnprintf(command, sizeof(command), fmt, args);
	va_end(args);
	if (write(runner->control, command, strlen(command)) >= 0)
		return 0;
	err = -errno;
	len = read(runner->control, runner->refusal,
		   sizeof(runner->refusal) - 1);
	if (len > 0)
		runner->refusal[len] = '\0';
	else
		copy_string(runner->refusal, strerror(-err),
			    sizeof(runner->refusal));
	return err;
}

static __printf(3, 0) struct json_object *new_problem(const char *verdict,
						      int line, const char *fmt,
						      va_list args)
{
	__autofree char *text = xvasprintf(fmt, args);
	struct json_object *message = message_new("problem");

	set_text(message, "verdict", verdict);
	set_int(message, "line", line);
	set_text(message, "text", text);
	return message;
}

void report_problem(struct runner *runner, const char *verdict, int line,
		    const char *fmt, ...)
{
	va_list args;

	va_start(args, fmt);
	channel_queue(runner->channel, new_problem(verdict, line, fmt, args));
	va_end(args);
}

void report_fault(struct runner *runner, int line, const char *fmt, ...)
{
	struct json_object *message;
	va_list args;

	va_start(args, fmt);
	message = new_problem("error", line, fmt, args);
	va_end(args);
	set_bool(message, "voids", true);
	channel_queue(runner->channel, message);
	runner->broken = true;
}

void settle(struct runner *runner, bool deep)
{
	if (!runner->broken &&
	    engine_command(runner, "settle %d %s", runner->timeout * 1000,
			   deep ? "" : "quick")) {
		report_problem(runner, "error", 0, "after %d s, %s",
			       runner->timeout, runner->refusal);
		runner->broken = true;
	}
	catch_up(runner);
	check_actors(runner);
}

static void note_event(struct runner *runner, struct arming *arming,
		       char *const *column, const char *detail)
{
	int line = arming->point ? arming->point->line : arming->step->line;
	const char *kind = column[KIND];

	if (streq(kind, "timeout") || streq(kind, "refused"))
		report_problem(runner, *kind == 't' ? "error" : "missed", line,
			       "at '%s', %s (%s): %s", arming_label(arming),
			       column[COMM], kind, detail);
	if (streq(kind, "park")) {
		arming->parked = (pid_t)strtol(column[PID], NULL, 10);
		if (skip_prefix(detail, "spinning"))
			arming->spin_cpu = (int)strtol(column[CPU], NULL, 10);
	} else {
		arming->parked = 0;
		arming->spin_cpu = NONE;
	}
	arming->refused |= streq(kind, "refused");
	arming->reached |= !streq(kind, "refused");
}

static void forward_event(struct runner *runner, char *line)
{
	struct json_object *message;
	char *column[COLUMNS];
	struct arming *arming;

	for (int i = 0; i < COLUMNS; i++)
		column[i] = strsep(&line, " ");
	if (!line)
		return;
	if (streq(column[KIND], "lost"))
		report_problem(runner, "error", 0, "%s trace events were lost",
			       line);
	arming = arming_by_name(runner, column[POINT]);
	if (arming)
		note_event(runner, arming, column, line);
	else if (!streq(column[POINT], "-"))
		return;

	message = message_new("trace");
	set_int(message, "time", strtoll(column[TIME], NULL, 10));
	set_int(message, "cpu", strtol(column[CPU], NULL, 10));
	set_int(message, "pid", strtol(column[PID], NULL, 10));
	set_text(message, "task", column[COMM]);
	set_text(message, "kind", column[KIND]);
	set_text(message, "point", arming ? arming_label(arming) : "");
	set_text(message, "detail", line);
	channel_queue(runner->channel, message);
}

void catch_up(struct runner *runner)
{
	struct pollfd log = { runner->kmsg, POLLIN, 0 };
	__autobuf struct buf trace = {};
	struct json_object *message;

	if (runner->trace >= 0)
		read_fd(runner->trace, &trace);
	for (char *rest = trace.data; rest && *rest;)
		forward_event(runner, strsep(&rest, "\n"));

	if (!poll(&log, 1, 0))
		return;
	message = message_new("log");
	if (kmsg_read(runner->kmsg, message))
		channel_queue(runner->channel, message);
	else
		json_object_put(message);
}

/* Those of set-up are read and dropped. */
void forward_calls(struct runner *runner, const struct step *step)
{
	__autobuf struct buf calls = {};
	struct json_object *message;

	if (runner->calls < 0)
		return;
	if (read_fd(runner->calls, &calls))
		report_problem(runner, "error", step->line,
			       "cannot read the recorded calls: %m");
	if (step->is_setup)
		return;
	message = message_new("calls");
	set_int(message, "index", step - runner->scenario->steps.v);
	set_text(message, "text", buf_str(&calls));
	channel_queue(runner->channel, message);
}
