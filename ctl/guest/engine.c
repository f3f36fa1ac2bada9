// SPDX-License-Identifier: GPL-2.0
/* Talking to the engine, and passing on what it and the kernel say. */
#include <errno.h>
#include <poll.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>
#include <unistd.h>

#include "guest/runner.h"
#include "util/file.h"

#define POLLING_MS_PER_TIMEOUT 800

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

int send_command(struct runner *runner, int control, const char *command)
{
	ssize_t len;
	int err;

	if (write(control, command, strlen(command)) >= 0)
		return 0;
	err = -errno;
	len = read(control, runner->refusal, sizeof(runner->refusal) - 1);
	if (len > 0)
		runner->refusal[len] = '\0';
	else
		copy_string(runner->refusal, strerror(-err),
			    sizeof(runner->refusal));
	return err;
}

int engine_command(struct runner *runner, const char *fmt, ...)
{
	char command[1024];
	va_list args;

	va_start(args, fmt);
	vsnprintf(command, sizeof(command), fmt, args);
	va_end(args);
	return send_command(runner, runner->control, command);
}

void report_problem(struct runner *runner, enum verdict verdict, int line,
		    const char *fmt, ...)
{
	__autofree char *text = NULL;
	va_list args;

	va_start(args, fmt);
	text = xvasprintf(fmt, args);
	va_end(args);
	tell_host(runner, MESSAGE_PROBLEM, .problem = { verdict, line, text });
}

void report_fault(struct runner *runner, int line, const char *fmt, ...)
{
	__autofree char *text = NULL;
	va_list args;

	va_start(args, fmt);
	text = xvasprintf(fmt, args);
	va_end(args);
	tell_host(runner, MESSAGE_PROBLEM,
		  .problem = { VERDICT_ERROR, line, text, .voids = true });
	runner->broken = true;
}

/* A rival has no arrow, and may well poll for the parked task at every place of a sweep. */
static bool is_rival_in_sweep(const struct runner *runner)
{
	if (!runner->is_variant || runner->step->outcomes.n ||
	    !runner->step->op->run)
		return false;
	for (int i = 0; i < MAX_ARMINGS; i++)
		if (runner->armings[i].step && runner->armings[i].parked)
			return true;
	return false;
}

/*
 * A long computation looks just like polling. So a task is given nearly all of
 * the timeout, unless the step says that it may not come back.
 */
static int polling_ms(const struct runner *runner)
{
	int most = runner->timeout * POLLING_MS_PER_TIMEOUT;

	if (runner->step && (step_allows(runner->step, OUTCOME_BLOCKED) ||
			     is_rival_in_sweep(runner)))
		return MIN(runner->scenario->patience * 1000, most);
	return most;
}

void settle(struct runner *runner, bool deep)
{
	if (!runner->broken &&
	    engine_command(runner, "settle %d polling=%d %s",
			   runner->timeout * 1000, polling_ms(runner),
			   deep ? "" : "quick")) {
		report_problem(runner, VERDICT_ERROR, 0, "after %d s, %s",
			       runner->timeout, runner->refusal);
		runner->broken = true;
	}
	catch_up(runner);
	check_actors(runner);
}

static void note_event(struct runner *runner, struct arming *arming,
		       const struct event *event)
{
	int line = arming->point ? arming->point->line : arming->step->line;
	bool refused = event->kind == EVENT_REFUSED;

	if (refused || event->kind == EVENT_TIMEOUT)
		report_problem(runner, refused ? VERDICT_MISSED : VERDICT_ERROR,
			       line, "at '%s', %s (%s): %s", event->point,
			       event->task, event_names[event->kind],
			       event->detail);
	if (event->kind == EVENT_PARK) {
		arming->parked = event->pid;
		if (skip_prefix(event->detail, "spinning"))
			arming->spin_cpu = event->cpu;
	} else {
		arming->parked = 0;
		arming->spin_cpu = NONE;
	}
	arming->refused |= refused;
	arming->reached |= !refused;
}

static void forward_event(struct runner *runner, char *line)
{
	char *column[COLUMNS];
	struct arming *arming;
	struct event event;
	int kind;

	for (int i = 0; i < COLUMNS; i++)
		column[i] = strsep(&line, " ");
	if (!line)
		return;
	kind = name_index(event_names, EVENT_KINDS, column[KIND]);
	arming = arming_by_name(runner, column[POINT]);
	event = (struct event){
		.time = strtoll(column[TIME], NULL, 10),
		.cpu = (int)strtol(column[CPU], NULL, 10),
		.pid = (int)strtol(column[PID], NULL, 10),
		.task = column[COMM],
		.kind = kind < 0 ? EVENT_UNKNOWN : kind,
		.point = arming ? arming_label(arming) : "",
		.detail = line,
	};
	if (event.kind == EVENT_LOST)
		report_problem(runner, VERDICT_ERROR, 0,
			       "%s trace events were lost", line);
	if (arming)
		note_event(runner, arming, &event);
	if (arming || streq(column[POINT], "-"))
		tell_host(runner, MESSAGE_TRACE, .event = event);
}

void catch_up(struct runner *runner)
{
	struct pollfd readable = { runner->kmsg, POLLIN, 0 };
	__autobuf struct buf trace = {};
	struct log_records log;

	if (runner->trace >= 0)
		read_fd(runner->trace, &trace);
	for (char *rest = trace.data; rest && *rest;)
		forward_event(runner, strsep(&rest, "\n"));

	if (!poll(&readable, 1, 0))
		return;
	log = kmsg_read(runner->kmsg);
	if (log.records)
		tell_host(runner, MESSAGE_LOG, .log = log);
	free(log.text);
}

/* Those of set-up are read and dropped. */
void forward_calls(struct runner *runner, const struct step *step)
{
	size_t index = step - runner->scenario->steps.v;
	__autobuf struct buf calls = {};

	if (runner->calls < 0)
		return;
	if (read_fd(runner->calls, &calls))
		report_problem(runner, VERDICT_ERROR, step->line,
			       "cannot read the recorded calls: %m");
	if (!step->is_setup)
		tell_host(runner, MESSAGE_CALLS,
			  .calls = { index, buf_str(&calls) });
}
