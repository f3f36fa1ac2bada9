// SPDX-License-Identifier: GPL-2.0
#include <stdlib.h>
#include <string.h>

#include "protocol/message.h"
#include "util/json.h"

static const char *const outcome_names[] = {
	[OUTCOME_OK] = "ok",	     [OUTCOME_ERRNO] = "errno",
	[OUTCOME_FAILED] = "failed", [OUTCOME_BLOCKED] = "blocked",
	[OUTCOME_PARKED] = "parked",
};

static const struct member unpack_request_members[] = {
	MEMBER(unpack_request, size, REQUIRED),
};
static const struct codec unpack_request_codec = CODEC(unpack_request);

static const struct member load_request_members[] = {
	MEMBER(load_request, path, REQUIRED),
	MEMBER(load_request, text, REQUIRED),
	MEMBER(load_request, dir, REQUIRED),
	MEMBER(load_request, search_path, REQUIRED),
	MEMBER(load_request, timeout, REQUIRED),
	MEMBER(load_request, max_gids, ALWAYS,
	       GIVEN(load_request, sets_max_gids)),
	MEMBER(load_request, is_variant, OPTIONAL),
};
static const struct codec load_request_codec = CODEC(load_request);

static const struct member run_request_members[] = {
	MEMBER(run_request, detailed, OPTIONAL),
	MEMBER(run_request, record, OPTIONAL),
	MEMBER(run_request, first_calls, OPTIONAL),
	MEMBER(run_request, record_again, OPTIONAL),
	MEMBER(run_request, last, OPTIONAL),
	MEMBER(run_request, may_keep_devices, OPTIONAL),
	MEMBER(run_request, warned, OPTIONAL),
};
static const struct codec run_request_codec = CODEC(run_request);

static const struct member audit_request_members[] = {
	MEMBER(audit_request, brief, OPTIONAL),
};
static const struct codec audit_request_codec = CODEC(audit_request);

static const struct member points_request_members[] = {
	MEMBER(points_request, functions, REQUIRED),
};
static const struct codec points_request_codec = CODEC(points_request);

static const struct member shell_request_members[] = {
	MEMBER(shell_request, argv, REQUIRED),
	MEMBER(shell_request, environment, REQUIRED),
	MEMBER(shell_request, dir, REQUIRED),
	MEMBER(shell_request, interactive, REQUIRED),
};
static const struct codec shell_request_codec = CODEC(shell_request);

static const struct member log_records_members[] = {
	MEMBER(log_records, text, REQUIRED),
	MEMBER(log_records, last, REQUIRED),
	MEMBER(log_records, records, REQUIRED),
	MEMBER(log_records, time, REQUIRED),
};
static const struct codec log_records_codec = CODEC(log_records);

static const struct member boot_facts_members[] = {
	MEMBER(boot_facts, log.text, REQUIRED),
	MEMBER(boot_facts, log.last, REQUIRED),
	MEMBER(boot_facts, log.records, REQUIRED),
	MEMBER(boot_facts, log.time, REQUIRED),
	MEMBER(boot_facts, detectors, REQUIRED),
	MEMBER(boot_facts, lockdep, REQUIRED),
	MEMBER(boot_facts, taint, REQUIRED),
	MEMBER(boot_facts, multi_shot, OPTIONAL),
};
static const struct codec boot_facts_codec = CODEC(boot_facts);

static const struct member step_facts_members[] = {
	MEMBER(step_facts, index, REQUIRED),
	ENUM_MEMBER(step_facts, got.kind, outcome_names, REQUIRED,
		    .key = "outcome"),
	MEMBER(step_facts, got.error, OPTIONAL),
	MEMBER(step_facts, got.point, OPTIONAL),
	MEMBER(step_facts, got.worker, ALWAYS),
	MEMBER(step_facts, as_written, REQUIRED),
	MEMBER(step_facts, not_taken, OPTIONAL),
	MEMBER(step_facts, window_gone, OPTIONAL),
	MEMBER(step_facts, fields, OPTIONAL),
	MEMBER(step_facts, output, OPTIONAL),
	MEMBER(step_facts, stack, OPTIONAL),
	MEMBER(step_facts, pid, ALWAYS),
	MEMBER(step_facts, start, ALWAYS),
	MEMBER(step_facts, end, ALWAYS),
};
static const struct codec step_facts_codec = CODEC(step_facts);

static const struct member stuck_facts_members[] = {
	MEMBER(stuck_facts, actor, REQUIRED),
	MEMBER(stuck_facts, line, REQUIRED),
	MEMBER(stuck_facts, stack, REQUIRED),
};
static const struct codec stuck_facts_codec = CODEC(stuck_facts);

static const struct member text_facts_members[] = {
	MEMBER(text_facts, text, REQUIRED),
};
static const struct codec text_facts_codec = CODEC(text_facts);

static const struct member done_facts_members[] = {
	MEMBER(done_facts, sent, REQUIRED),
	MEMBER(done_facts, taint, REQUIRED),
	MEMBER(done_facts, broken, REQUIRED),
	MEMBER(done_facts, status, OPTIONAL),
	MEMBER(done_facts, quiet, OPTIONAL),
	MEMBER(done_facts, soiled, OPTIONAL),
	MEMBER(done_facts, kept_devices, OPTIONAL),
	MEMBER(done_facts, why_free, OPTIONAL),
	MEMBER(done_facts, lockdep, ALWAYS, GIVEN(done_facts, knows_lockdep)),
	MEMBER(done_facts, loaded, ALWAYS, GIVEN(done_facts, audited)),
	MEMBER(done_facts, accounted, ALWAYS, GIVEN(done_facts, audited)),
	MEMBER(done_facts, device_points, OPTIONAL),
	MEMBER(done_facts, refusals, OPTIONAL),
};
static const struct codec done_facts_codec = CODEC(done_facts);

static const struct codec no_facts;

static const struct {
	const char *name;
	const struct codec *codec;
} kinds[MESSAGE_KINDS] = {
	[MESSAGE_GARBLED] = { "garbled", &no_facts },
	[REQUEST_UNPACK] = { "unpack", &unpack_request_codec },
	[REQUEST_LOAD] = { "load", &load_request_codec },
	[REQUEST_RUN] = { "run", &run_request_codec },
	[REQUEST_AUDIT] = { "audit", &audit_request_codec },
	[REQUEST_POINTS] = { "points", &points_request_codec },
	[REQUEST_SHELL] = { "shell", &shell_request_codec },
	[MESSAGE_READY] = { "ready", &no_facts },
	[MESSAGE_BOOT] = { "boot", &boot_facts_codec },
	[MESSAGE_BEGUN] = { "begun", &no_facts },
	[MESSAGE_STEP] = { "step", &step_facts_codec },
	[MESSAGE_TRACE] = { "trace", &event_codec },
	[MESSAGE_LOG] = { "log", &log_records_codec },
	[MESSAGE_CALLS] = { "calls", &calls_codec },
	[MESSAGE_PROBLEM] = { "problem", &problem_codec },
	[MESSAGE_STUCK] = { "stuck", &stuck_facts_codec },
	[MESSAGE_TASKS] = { "tasks", &text_facts_codec },
	[MESSAGE_PENDING] = { "pending", &pending_codec },
	[MESSAGE_LEFT] = { "left", &leak_codec },
	[MESSAGE_KMEMLEAK] = { "kmemleak", &text_facts_codec },
	[MESSAGE_OUTPUT] = { "output", &text_facts_codec },
	[MESSAGE_DONE] = { "done", &done_facts_codec },
};

/* Each member of the union starts here. */
static void *body_of(const struct message *message)
{
	return (void *)&message->done;
}

char *message_print(const struct message *message)
{
	__autojson struct json_object *json =
		codec_encode(kinds[message->kind].codec, body_of(message));

	set_text(json, "is", kinds[message->kind].name);
	return xstrdup(json_line(json));
}

void message_parse(struct message *message, const char *line)
{
	__autojson struct json_object *json = json_tokener_parse(line);
	const char *name = get_text(json, "is");

	message_clear(message);
	for (int kind = 0; kind < MESSAGE_KINDS; kind++)
		if (streq(kinds[kind].name, name))
			message->kind = kind;
	if (!codec_decode(kinds[message->kind].codec, body_of(message), json,
			  false))
		message_clear(message);
}

void message_queue(struct channel *channel, const struct message *message)
{
	__autofree char *line = message_print(message);

	channel_queue(channel, line);
}

void message_clear(struct message *message)
{
	codec_clear(kinds[message->kind].codec, body_of(message));
	memset(message, 0, sizeof(*message));
}
