/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The actors' processes and threads. The runner is in none of them, and talks
 * to them through shared, locked memory: a parked actor may hold its process's
 * mmap lock, and then no thread there can fault or map.
 */
#ifndef RXERACE_STAGE_H
#define RXERACE_STAGE_H

#include <sched.h>
#include <signal.h>
#include <stdatomic.h>

#include "ops/ops.h"

#define INTERRUPT_SIGNAL SIGUSR1
#define PARENT_DIED_SIGNAL SIGHUP
/* A longer scenario gets a new stage. */
#define RECAST_BYTES 16384

/* An order is a step's index, or one of these. */
enum {
	ORDER_CLOSE_ALL = -1,
	ORDER_REMOVE_DEVICES = -2,
	ORDER_REMOVE_EVERYTHING = -3,
	ORDER_DETACH_DISKS = -4,
	ORDER_STOP_TARGETS = -5,
	ORDER_RECAST = -6,
};

/*
 * struct mailbox - one thread's order and its result
 * @busy: a futex. The runner sets it after @order, and the thread clears it
 *	after @result and @answer.
 * @tid: that of @thread, or of the worker that a step has caught
 * @thread: the one that serves it, in the process with the index @process; or 0
 */
struct mailbox {
	atomic_int busy;
	int order;
	pid_t tid;
	pid_t thread;
	int process;
	int result;
	struct answer answer;
};

/*
 * struct stage - shared by the runner and all actors
 * @janitors: each process's first thread, which only cleans up
 * @text: the scenario's, for the processes to read when they are recast
 * @room: how many @objects there can be
 * @heap_runs: how many runs have left memory in the present processes
 * @crash: the signal of the first fault in an actors' process, or 0
 * @cpus: those that the runner could use before it @is_steered
 */
struct stage {
	struct mailbox actors[MAX_ACTORS + 1];
	struct mailbox janitors[MAX_ACTORS + 2];
	const struct scenario *scenario;
	char text[RECAST_BYTES];
	size_t room;
	size_t size;
	int heap_runs;
	atomic_int crash;
	cpu_set_t cpus;
	bool is_steered;
	struct saved_setting saved_settings[CORE_SETTING_COUNT];
	struct object objects[];
};

struct stage *stage_create(const struct scenario *scenario);
/*
 * Gives the idle @stage to @scenario, which is far quicker than making another.
 * False if the two scenarios differ in their set-up or processes.
 */
bool stage_recast(struct stage *stage, const struct scenario *scenario);
/* Starts each process that is not running, and waits for its threads. */
int stage_start(struct stage *stage);
/* The signal that an actors' process died of, -1 if one exited, or else 0. */
int stage_fatal_signal(const struct stage *stage);
void stage_kill_process(struct stage *stage, int process);
/* Empties the objects, but for netdevs that still exist, and @devices that do. */
void stage_forget_objects(struct stage *stage, bool devices);
void stage_destroy(struct stage *stage);

void mailbox_post(struct mailbox *mailbox, int order);
bool mailbox_busy(const struct mailbox *mailbox);
/* Waits until it is not busy, or @seconds pass. */
void mailbox_await(struct mailbox *mailbox, double seconds);
void mailbox_kill_program(const struct mailbox *mailbox);
/* For its thread. Dozing ends when it is busy, or at a signal. */
void mailbox_set_busy(struct mailbox *mailbox, bool busy);
void mailbox_doze(struct mailbox *mailbox);
/* Ends an actor's interruptible call with EINTR, or kills its program. */
void stage_interrupt(struct stage *stage, int actor);

static inline bool actor_is_in(const struct actor *actor, int process)
{
	return !actor->is_worker && actor->process == process;
}

/* actors.c: the life of a process that has just been forked. */
__noreturn void actors_main(struct stage *stage, int process);

#endif
