/* SPDX-License-Identifier: GPL-2.0 */
/* Points, and what happens to a task that reaches one. */
#ifndef RXERACE_POINT_H
#define RXERACE_POINT_H

#include <linux/types.h>
#include <linux/workqueue.h>

#include "sizes.h"

#define REGISTER_ARGS 6

struct cpumask;
struct ib_device;
struct probe;
struct request;
struct seq_file;
struct session;

enum point_kind {
	POINT_FUNCTION,
	POINT_DEVICE,
	POINT_WORKQUEUE
};

enum point_action {
	ACTION_PARK,
	ACTION_TRACE,
	ACTION_REMOVE,
	ACTION_FAIL
};

/*
 * struct point_spec - a place, its filters and its action
 * @target: without the prefix that gives @kind
 * @brief: a new probe is to be quick to make, and slower to pass
 * @under: the first of the filters, each of which is empty or 0 if unused
 * @victim: the device that ACTION_REMOVE removes
 * @forced: what ACTION_FAIL returns
 */
struct point_spec {
	enum point_kind kind;
	char target[SYMBOL_SIZE];
	bool at_return;
	bool brief;

	char under[SYMBOL_SIZE];
	char from[SYMBOL_SIZE];
	char device[NAME_SIZE];
	pid_t task;
	pid_t not_task;
	unsigned int nth;

	enum point_action action;
	char victim[NAME_SIZE];
	long forced;
	unsigned int deadline_ms;
};

/*
 * struct point - a slot in the table of points
 * @armed: under rxerace_spinlock, as are @users and @hits. The other members
 *	are constant while it is armed or has users.
 * @users: tasks that are acting on it; they keep the slot from being reused
 * @owner: the session that it dies with, or NULL
 */
struct point {
	bool armed;
	int users;
	unsigned int hits;

	char name[NAME_SIZE];
	struct point_spec spec;
	struct probe *probe;
	struct session *owner;
	pid_t owner_tgid;
};

/*
 * struct hit - a task's arrival at a place
 * @address: the probed instruction, or NULL at a device point
 * @caller: the function's return address
 * @args: its register arguments, as they were on entry
 * @forced: an action chose @result for the function
 */
struct hit {
	bool at_return;
	void *address;
	unsigned long caller;
	unsigned long args[REGISTER_ARGS];
	const char *site;
	struct ib_device *ibdev;
	const char *device_name;
	bool forced;
	long result;
};

/* point.c */
extern struct point rxerace_points[MAX_POINTS];
extern const char *const rxerace_kind_prefixes[];
int rxerace_check_vacancy(struct request *req, const char *name);
int rxerace_arm(struct request *req, const char *name,
		const struct point_spec *spec);
int rxerace_prepare(struct request *req, const struct point_spec *spec);
int rxerace_disarm(struct request *req, const char *name);
void rxerace_disarm_owned(const struct session *owner);
void rxerace_disarm_all(void);
void rxerace_point_put(struct point *point);
int rxerace_points_show(struct seq_file *file, void *unused);

/* hit.c */
void rxerace_hit(struct hit *hit);
/* True of the task @pid itself, and of the programs that it has started. */
bool rxerace_descends_from(const struct task_struct *task, pid_t pid);

/* park.c */
const char *rxerace_cannot_sleep(void);
void rxerace_park(struct point *point);
int rxerace_release(struct request *req, pid_t pid);
void rxerace_release_point(const struct point *point);
void rxerace_spinning_cpus(struct cpumask *cpus);
bool rxerace_is_spinning(const struct task_struct *task);
int rxerace_parked_show(struct seq_file *file, void *unused);

/* hold.c */
int rxerace_hold(struct request *req, struct point *point);

/* drain.c */
int rxerace_drain(struct request *req, const char *name);

#endif
