/* SPDX-License-Identifier: GPL-2.0 */
/* Finding other people's workqueues, to hold or drain them. */
#ifndef RXERACE_WORKQUEUE_H
#define RXERACE_WORKQUEUE_H

#include <linux/workqueue.h>

struct request;

/* The engine's own. It is unbound, and runs many items at once. */
extern struct workqueue_struct *rxerace_workqueue;

struct workqueue_struct *rxerace_find_workqueue(struct request *req,
						const char *name);
int rxerace_max_active(const struct workqueue_struct *queue);
bool rxerace_runs_in_softirq(const struct workqueue_struct *queue);

#endif
