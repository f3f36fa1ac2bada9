/* SPDX-License-Identifier: GPL-2.0 */
/* Looking at what a run has left in the kernel. */
#ifndef RXERACE_GUEST_AUDIT_H
#define RXERACE_GUEST_AUDIT_H

#include "guest/runner.h"

enum leftover_kind {
	LEFT_TIMER = PENDING_TIMER,
	LEFT_WORK = PENDING_WORK,
	LEFT_THREAD = PENDING_THREAD,
	LEFT_WAITING,
	LEFT_DEVICE,
	LEFT_KINDS,
};

/*
 * struct leftover - one line of the engine's "audit" file
 * @number: the milliseconds until it is due, or a task's id
 * @name: a callback as "FUNCTION [MODULE]", a task's or a device's name
 */
struct leftover {
	enum leftover_kind kind;
	long number;
	char name[128];
};

/*
 * struct leftovers - all of that file
 * @armings: goes up whenever tested code arms a timer or queues an RCU callback
 * @lockdep: whether it is still on; 0 on a kernel without it
 * @lost: not 0 if the engine's tables have overflowed
 */
struct leftovers {
	VEC(struct leftover) items;
	unsigned long jiffies;
	unsigned long armings;
	unsigned long lockdep;
	unsigned long kernel_ids;
	unsigned long user_ids;
	unsigned long lost;
};

/* leftovers.c. A failure is reported, and sets @runner->broken. */
void leftovers_read(struct runner *runner, struct leftovers *left);
void leftovers_free(struct leftovers *left);
#define __autoleftovers __cleanup(leftovers_free)

/* baseline.c: the kernel as the agent found it. */
void take_baseline(struct runner *runner);
/* Sends that, with the log so far, unless it has been sent. */
void send_baseline(struct runner *runner);
long long read_taint(const struct runner *runner);

/* aftermath.c: waits for all that is still to come, and adds to @done. */
void await_aftermath(struct runner *runner, struct done_facts *done);

/* audit.c. The agent of a guest of ours can take no run after this. */
void runner_audit(struct runner *runner, const struct audit_request *request,
		  struct done_facts *done);
void report_left(struct runner *runner, enum leak_kind kind, const char *name,
		 long count);

/* unload.c */
void modules_read(struct module_list *modules);
/* Unloads each tested module that can go. The engine's users go before it. */
void unload_tested_modules(const struct runner *runner);
/* Names each that something other than a module holds, and did not at first. */
void report_held_modules(struct runner *runner);
/* Appends the tested modules that are loaded, but for the engine. */
void list_tested_modules(const struct runner *runner, struct strv *names);

/* kmemleak.c */
bool kmemleak_is_on(void);
/* Appends the lines of /proc/kallsyms that belong to modules. */
void keep_module_symbols(struct buf *symbols);
/* Sends what has leaked since the baseline. Nothing has run since @quiet_since. */
void report_memory_leaks(struct runner *runner, const struct buf *symbols,
			 double quiet_since);

#endif
