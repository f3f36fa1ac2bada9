/* SPDX-License-Identifier: GPL-2.0 */
/* The tasks that are inside the engine, and that points therefore ignore. */
#ifndef RXERACE_VISIT_H
#define RXERACE_VISIT_H

#include <linux/types.h>

struct detour_frame;
struct probe;
struct task_struct;

enum settler {
	SETTLER_NONE,
	SETTLER_OBSERVER,
	SETTLER_ACTION
};

/*
 * struct visit - a task that is running the engine's code
 * @task: NULL in a free slot. Only that task writes the other members.
 * @context: 0 for @task itself, or else which interrupt on top of it
 * @probe: the probe that sent it here, which stays registered meanwhile
 * @leaving: its detour, once it is on its way back to @probe, which must let it
 *	through once
 */
struct visit {
	struct task_struct *task;
	unsigned int context;
	struct probe *probe;
	const struct detour_frame *leaving;
	enum settler settler;
};

/*
 * struct immunity - what it took to keep points from stopping a task
 * @visit: one that was begun for this; NULL if the task was in one already
 * @is_slotless: the table was full, so no task can begin a visit meanwhile
 */
struct immunity {
	struct visit *visit;
	bool is_slotless;
};

struct visit *rxerace_visit_find(unsigned long sp);
struct visit *rxerace_visit_begin(unsigned long sp);
void rxerace_visit_end(struct visit *visit);
struct immunity rxerace_immunity_begin(void);
void rxerace_immunity_end(struct immunity immunity);
void rxerace_visits_drain(const struct probe *probe);
enum settler rxerace_settler(const struct task_struct *task);
unsigned int rxerace_visits_refused(void);

#endif
