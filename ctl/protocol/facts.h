/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The facts that the guest sends and a result keeps as they are. docs/results.md
 * describes each member, and util/codec.h what @as_read is for.
 */
#ifndef RXERACE_FACTS_H
#define RXERACE_FACTS_H

#include "util/codec.h"

/* From best to worst. */
enum verdict {
	VERDICT_SKIPPED,
	VERDICT_CLEAN,
	VERDICT_REPRODUCED,
	VERDICT_UNEXPECTED,
	VERDICT_HUNG,
	VERDICT_MISSED,
	VERDICT_ERROR,
	VERDICT_COUNT,
};

/*
 * struct problem - something that went wrong
 * @line: in the scenario, or 0
 * @step: how many steps had ended before it
 * @voids: a fault of rxerace's own, after which the kernel's doings do not count
 * @taint: the kernel was tainted, and gave no report
 */
struct problem {
	enum verdict verdict;
	int line;
	char *text;
	size_t step;
	bool voids;
	bool taint;
	char *as_read;
};

enum event_kind {
	EVENT_UNKNOWN,
	EVENT_PARK,
	EVENT_RESUME,
	EVENT_TIMEOUT,
	EVENT_REFUSED,
	EVENT_PASS,
	EVENT_FAIL,
	EVENT_REMOVE,
	EVENT_ADDED,
	EVENT_REMOVING,
	EVENT_REMOVED,
	EVENT_MARK,
	EVENT_LOST,
	EVENT_KINDS,
};

/* A line of the engine's trace. @point is the scenario's name for it, or "". */
struct event {
	long long time;
	int cpu;
	int pid;
	const char *task;
	enum event_kind kind;
	const char *point;
	const char *detail;
	char *as_read;
};

enum leak_kind {
	LEAK_MODULE,
	LEAK_DEVICE,
	LEAK_NETDEV,
	LEAK_ID,
	LEAK_KINDS,
};

/* Something that would not go. The host gives it its @title. */
struct leak {
	enum leak_kind kind;
	const char *name;
	long long count;
	char *title;
	char *as_read;
};

enum pending_kind {
	PENDING_TIMER,
	PENDING_WORK,
	PENDING_THREAD,
	PENDING_KINDS,
};

/* Something that was not waited for. It is @due in that many milliseconds. */
struct pending {
	enum pending_kind kind;
	const char *name;
	long long due;
	bool endless;
	char *as_read;
};

/* The engine's "calls" file, for the step with this @index. */
struct calls {
	size_t index;
	const char *text;
	char *as_read;
};

extern const char *const verdict_names[VERDICT_COUNT];
extern const char *const event_names[EVENT_KINDS];
extern const char *const leak_names[LEAK_KINDS];
extern const char *const pending_names[PENDING_KINDS];
extern const struct codec problem_codec, event_codec, leak_codec;
extern const struct codec pending_codec, calls_codec;

#endif
