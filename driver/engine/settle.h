/* SPDX-License-Identifier: GPL-2.0 */
/* Waiting until nothing more will happen by itself. */
#ifndef RXERACE_SETTLE_H
#define RXERACE_SETTLE_H

#include <linux/types.h>

struct point;
struct request;
struct task_struct;

/*
 * struct settle_spec - how to wait
 * @polling_ms: a task that runs for this long without blocking is passed over; or 0
 * @deep: pending RCU callbacks are run even if no task seems to wait for them
 */
struct settle_spec {
	unsigned int timeout_ms;
	unsigned int polling_ms;
	bool deep;
};

/* settle.c */
int rxerace_settle(struct request *req, const struct settle_spec *spec);
int rxerace_settle_at(const struct point *point);

/* wait.c */
enum wait_kind {
	WAIT_OTHER,
	WAIT_RCU,
	WAIT_SRCU,
	WAIT_TIMER,
	WAIT_HOST
};
enum wait_kind rxerace_wait_kind(struct task_struct *task);
bool rxerace_delayed_work_due(void);

/* rcu.c */
void rxerace_flush_rcu_callbacks(void);
void rxerace_flush_frees_and_callbacks(void);
bool rxerace_can_flush_frees(void);

#endif
