/* SPDX-License-Identifier: GPL-2.0 */
/* Waiting until nothing more will happen by itself. */
#ifndef RXERACE_SETTLE_H
#define RXERACE_SETTLE_H

#include <linux/types.h>

struct point;
struct request;
struct task_struct;

/* settle.c */
int rxerace_settle(struct request *req, unsigned int timeout_ms, bool deep);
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
