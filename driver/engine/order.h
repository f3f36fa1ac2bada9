/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Running tasks one at a time, with the kernel's own scheduler. Workqueue workers
 * and the owner's descendants share one CPU and one SCHED_FIFO priority, so each
 * runs until it blocks, and those that it woke follow in turn. The owner and the
 * kernel's other threads keep their policy, and run there only when none of those
 * can. So a grace period, too, ends only once everything else has blocked.
 */
#ifndef RXERACE_ORDER_H
#define RXERACE_ORDER_H

#include <linux/ktime.h>

struct request;
struct session;
struct task_struct;

enum rank {
	RANK_FIRST,
	RANK_LAST
};

/* order.c. To start again keeps the order, and forgets every rank. */
int rxerace_order_start(struct request *req);
/* With a @session, only if that started it. */
void rxerace_order_stop(const struct session *session);
/* For the task @pid, and the programs that it has started. */
int rxerace_order_rank(struct request *req, pid_t pid, enum rank rank);
/* Takes in the tasks that have been born. It may sleep. */
void rxerace_order_update(void);
/* The current task is about to spin, so the others must move to @cpu. */
void rxerace_order_evacuate(int cpu);
/* The current task spins, and one that waits for its lock is to sleep instead. */
void rxerace_order_nudge(void);

/* spare.c: gives the workqueues' pools on @cpu some idle workers. */
void rxerace_spare_workers(int cpu);

/* preempt.c: lets a task take over at the very wake-up that frees it. */
int rxerace_preempt_fully(struct request *req);
void rxerace_preempt_restore(void);

/* polling.c. Both take a task that cannot go away meanwhile. */
/* It has run for @limit_ms without blocking. @settling is when the asker began. */
bool rxerace_is_polling(const struct task_struct *task, unsigned int limit_ms,
			ktime_t settling);
/* It has kept the CPU for so long that it may be waiting for a task behind it. */
bool rxerace_is_hogging(const struct task_struct *task);

#endif
