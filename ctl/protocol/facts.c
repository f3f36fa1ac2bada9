// SPDX-License-Identifier: GPL-2.0
#include "protocol/facts.h"

const char *const verdict_names[VERDICT_COUNT] = {
	"skipped", "clean",  "reproduced", "unexpected",
	"hung",	   "missed", "error",
};

const char *const event_names[EVENT_KINDS] = {
	"unknown", "park",  "resume",	"timeout", "refused", "pass", "fail",
	"remove",  "added", "removing", "removed", "mark",    "lost",
};

const char *const leak_names[LEAK_KINDS] = { "module", "device", "netdev",
					     "id" };
const char *const pending_names[PENDING_KINDS] = { "timer", "work", "thread" };

static const struct member problem_members[] = {
	ENUM_MEMBER(problem, verdict, verdict_names, REQUIRED),
	MEMBER(problem, line, REQUIRED),
	MEMBER(problem, text, REQUIRED),
	MEMBER(problem, step, ALWAYS),
	MEMBER(problem, voids, OPTIONAL),
	MEMBER(problem, taint, OPTIONAL),
};
const struct codec problem_codec = CODEC(problem, AS_READ(problem));

static const struct member event_members[] = {
	MEMBER(event, time, REQUIRED),
	MEMBER(event, cpu, ALWAYS),
	MEMBER(event, pid, REQUIRED),
	MEMBER(event, task, ALWAYS),
	ENUM_MEMBER(event, kind, event_names, REQUIRED),
	MEMBER(event, point, REQUIRED),
	MEMBER(event, detail, ALWAYS),
};
const struct codec event_codec = CODEC(event, AS_READ(event));

static const struct member leak_members[] = {
	ENUM_MEMBER(leak, kind, leak_names, REQUIRED),
	MEMBER(leak, name, REQUIRED),
	MEMBER(leak, count, REQUIRED),
	MEMBER(leak, title, ALWAYS),
};
const struct codec leak_codec = CODEC(leak, AS_READ(leak));

static const struct member pending_members[] = {
	ENUM_MEMBER(pending, kind, pending_names, REQUIRED),
	MEMBER(pending, name, REQUIRED),
	MEMBER(pending, due, REQUIRED),
	MEMBER(pending, endless, REQUIRED),
};
const struct codec pending_codec = CODEC(pending, AS_READ(pending));

static const struct member calls_members[] = {
	MEMBER(calls, index, REQUIRED),
	MEMBER(calls, text, REQUIRED),
};
const struct codec calls_codec = CODEC(calls, AS_READ(calls));
