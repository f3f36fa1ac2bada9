/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The actors' processes and threads. The runner is in none of them, and talks
 * to them through shared, locked memory: a parked actor may hold its process's
 * mmap lock, and then no thread there can fault or map.
 */
#ifndef RXERACE_STAGE_H
#define RXERACE_STAGE_H

#include <sched.h>
#include <stdatomic.h>

#include "ops/ops.h"

/* An order is a step's index, or one of these. */
enum {
	ORDER_CLOSE_ALL = -1,
	ORDER_REMOVE_DEVICES = -2,
	ORDER_REMOVE_EVERYTHING = -3,
	ORDER_DETACH_DISKS = -4,
	ORDER_STOP_TARGETS = -5,
};

/*
 * struct mailbox - one thread's order and its result
 * @busy: a futex. The runner sets it after @order, and the thread clears it
 *	after @result and @answer.
 */
struct mailbox {
	atomic_int busy;
	int order;
	pid_t tid;
	int result;
	struct answer answer;
};

/*
 * struct stage - shared by the runner and all actors
 * @janitors: each process's first thread, which only cleans up
 * @crash: the signal of the first fault in an actors' process, or 0
 * @cpus: those that the runner could use before it @is_steered
 */
struct stage {
	struct mailbox actors[MAX_ACTORS + 1];
	struct mailbox janitors[MAX_ACTORS + 2];
	const struct scenario *scenario;
	size_t size;
	atomic_int crash;
	cpu_set_t cpus;
	bool is_steered;
	struct saved_setting saved_settings[CORE_SETTING_COUNT];
	struct object objects[];
};

struct stage *stage_create(const struct scenario *scenario);
/* Starts each process that is not running, and waits for its threads. */
int stage_start(struct stage *stage);
/* The signal that an actors' process died of, -1 if one exited, or else 0. */
int stage_fatal_signal(const struct stage *stage);
void stage_kill_process(struct stage *stage, int process);
/* Empties the objects, but for netdevs that still exist. */
void stage_forget_objects(struct stage *stage);
void stage_destroy(struct stage *stage);

void mailbox_post(struct mailbox *mailbox, int order);
bool mailbox_busy(const struct mailbox *mailbox);
/* Waits until it is not busy, or @seconds pass. */
void mailbox_await(struct mailbox *mailbox, double seconds);
/* Ends an actor's interruptible call with EINTR, or kills its program. */
void stage_interrupt(struct stage *stage, int actor);

#endif
