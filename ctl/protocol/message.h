/* SPDX-License-Identifier: GPL-2.0 */
/*
 * What the host and the guest's agent say to each other: one JSON object a line,
 * whose "is" names its kind. The agent ends each request with MESSAGE_DONE.
 */
#ifndef RXERACE_MESSAGE_H
#define RXERACE_MESSAGE_H

#include "protocol/facts.h"
#include "scenario/scenario.h"
#include "util/channel.h"

enum message_kind {
	/* Not JSON, of no known kind, or without a fact that its kind requires. */
	MESSAGE_GARBLED,

	REQUEST_UNPACK,
	REQUEST_LOAD,
	REQUEST_RUN,
	REQUEST_AUDIT,
	REQUEST_POINTS,
	REQUEST_SHELL,

	MESSAGE_READY,
	MESSAGE_BOOT,
	/* Set-up is over, in a scenario with no "device" line to show that. */
	MESSAGE_BEGUN,
	MESSAGE_STEP,
	MESSAGE_TRACE,
	MESSAGE_LOG,
	MESSAGE_CALLS,
	MESSAGE_PROBLEM,
	MESSAGE_STUCK,
	MESSAGE_TASKS,
	MESSAGE_PENDING,
	MESSAGE_LEFT,
	MESSAGE_KMEMLEAK,
	MESSAGE_OUTPUT,
	MESSAGE_DONE,
	MESSAGE_KINDS,
};

/* A cpio archive of @size bytes follows the line. */
struct unpack_request {
	size_t size;
};

/*
 * struct load_request - the scenario for the runs that follow
 * @dir: where its relative paths start
 * @timeout: seconds that settling may take
 * @max_gids: the size of a new device's GID table, if @sets_max_gids
 * @is_variant: it is one of many like it, each of which is run once. It takes over
 *	what it can of the last one's actors, netdevs and devices.
 */
struct load_request {
	const char *path;
	const char *text;
	const char *dir;
	const char *search_path;
	int timeout;
	bool sets_max_gids;
	int max_gids;
	bool is_variant;
};

/*
 * struct run_request - one run
 * @detailed: send the stack of each task that waits, not only of a surprise
 * @record: send the calls that each step makes
 * @first_calls: of those, only the first of each of the stack's functions
 * @record_again: the next run is recorded too, so the tracer stays on
 * @last: delete the netdevs too, as no repeat will use them
 * @may_keep_devices: if the run has not changed them, they stay for the next
 * @warned: a warning may have been printed, and must be made to print again
 */
struct run_request {
	bool detailed;
	bool record;
	bool first_calls;
	bool record_again;
	bool last;
	bool may_keep_devices;
	bool warned;
};

/* A @brief one leaves out kmemleak. */
struct audit_request {
	bool brief;
};

/* Asks which of @functions cannot be points. */
struct points_request {
	struct strv functions;
};

struct shell_request {
	struct strv argv;
	struct strv environment;
	const char *dir;
	bool interactive;
};

/*
 * struct log_records - more of the kernel's log, as dmesg shows it
 * @last: the sequence number of the last of the @records, and @time its own
 *	timestamp in microseconds. The host tells from these if one was lost.
 */
struct log_records {
	char *text;
	long long last;
	long long records;
	long long time;
};

/* The kernel before the first run. With @multi_shot, KASAN never stops. */
struct boot_facts {
	struct log_records log;
	struct strv detectors;
	bool lockdep;
	bool multi_shot;
	long long taint;
};

/*
 * struct step_facts - how the step with @index ended
 * @not_taken: its actor was still in an earlier step, which @got describes
 * @stack: that of the task which waits, as /proc gives it, or NULL
 */
struct step_facts {
	size_t index;
	struct outcome got;
	bool not_taken;
	bool as_written;
	bool window_gone;
	struct pairs fields;
	const char *output;
	char *stack;
	int pid;
	long long start;
	long long end;
};

/* @line is that of the step which it is in, or 0. */
struct stuck_facts {
	const char *actor;
	int line;
	const char *stack;
};

/* Every task's stack, kmemleak's findings, or what a shell has printed. */
struct text_facts {
	const char *text;
};

/*
 * struct done_facts - the end of a request
 * @sent: the messages before this one
 * @taint: the kernel's flags, or -1
 * @broken: the kernel is in no state for another run
 * @status: -1 after a failure, or a shell's exit status
 * @quiet: nothing is still to come
 * @lockdep: it is still on, if @knows_lockdep
 * @soiled: the run has left state behind that a repeat would see
 * @kept_devices: it has left its devices for the next run
 * @why_free: why the kernel could not run tasks one at a time, or NULL
 * @audited: an audit has left @loaded modules, and has @accounted for objects
 * @refusals: for each function that cannot be a point, why not
 */
struct done_facts {
	size_t sent;
	long long taint;
	bool broken;
	int status;
	bool quiet;
	bool knows_lockdep;
	bool lockdep;
	bool soiled;
	bool kept_devices;
	char *why_free;
	bool audited;
	struct strv loaded;
	bool accounted;
	struct strv device_points;
	struct pairs refusals;
};

/* One that has been read owns its text. One that is sent may borrow it. */
struct message {
	enum message_kind kind;
	union {
		struct unpack_request unpack;
		struct load_request load;
		struct run_request run;
		struct audit_request audit;
		struct points_request points;
		struct shell_request shell;
		struct boot_facts boot;
		struct step_facts step;
		struct event event;
		struct log_records log;
		struct calls calls;
		struct problem problem;
		struct stuck_facts stuck;
		struct pending pending;
		struct leak leak;
		struct text_facts plain;
		struct done_facts done;
	};
};

/* Its line, without the newline. Caller frees. */
char *message_print(const struct message *message);
/* Replaces what @message held, which may be nothing but zeroes. */
void message_parse(struct message *message, const char *line);
void message_queue(struct channel *channel, const struct message *message);
void message_clear(struct message *message);
#define __automessage __cleanup(message_clear)

#endif
