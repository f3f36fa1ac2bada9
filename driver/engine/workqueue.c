// SPDX-License-Identifier: GPL-2.0
/*
 * Holding and draining other people's workqueues.
 *
 * The kernel has no lookup by name, and struct workqueue_struct is private. It
 * starts with two list heads, the second of which links all workqueues under
 * RCU, and a queue of our own shows where the name is. We only read these.
 */
#include <linux/completion.h>
#include <linux/module.h>
#include <linux/rculist.h>
#include <linux/refcount.h>
#include <linux/slab.h>

#include "init.h"
#include "lock.h"
#include "point.h"
#include "request.h"
#include "visit.h"

#define OWN_NAME "rxerace_anchor"
#define MAX_NAME_OFFSET 1024
/* The kernel cuts names here, or a little later in newer versions. */
#define KEPT_NAME_LEN 23

struct workqueue_prefix {
	struct list_head pools;
	struct list_head all;
};

static struct workqueue_struct *anchor;
static size_t name_offset;

/* The result is valid within the caller's RCU section. */
static struct workqueue_struct *find_workqueue(const char *name)
{
	struct list_head *start = &((struct workqueue_prefix *)anchor)->all;
	struct list_head *node = start;

	while ((node = rcu_dereference(list_next_rcu(node))) != start) {
		char *queue = (char *)container_of(
			node, struct workqueue_prefix, all);

		/* The list's head is in the kernel image, and is no queue. */
		if ((unsigned long)node < __START_KERNEL_map &&
		    !strncmp(queue + name_offset, name, KEPT_NAME_LEN))
			return (struct workqueue_struct *)queue;
	}
	return NULL;
}

static int no_such_queue(struct request *req, const char *name)
{
	return rxerace_refuse(req, -ENOENT, "this kernel has no workqueue '%s'",
			      name);
}

static void hold_work(struct work_struct *work)
{
	struct point *point = container_of(work, struct point, hold);
	struct visit *visit = rxerace_visit_begin(current_stack_pointer);

	WRITE_ONCE(point->hits, 1);
	rxerace_park(point);
	rxerace_point_put(point);
	module_put(THIS_MODULE);
	if (visit)
		rxerace_visit_end(visit);
}

/*
 * Queues a work item that parks at @point. An ordered queue runs nothing that
 * is queued later until the point is disarmed or the worker is released.
 */
int rxerace_hold(struct request *req, struct point *point)
{
	struct workqueue_struct *queue;
	unsigned long flags;

	if (point->spec.action != ACTION_PARK || point->spec.at_return)
		return rxerace_refuse(req, -EINVAL,
				      "a workqueue point can only park");
	rcu_read_lock();
	queue = find_workqueue(point->spec.target);
	if (queue) {
		__module_get(THIS_MODULE);
		flags = rxerace_lock();
		point->users++;
		rxerace_unlock(flags);
		INIT_WORK(&point->hold, hold_work);
		queue_work(queue, &point->hold);
	}
	rcu_read_unlock();
	return queue ? 0 : no_such_queue(req, point->spec.target);
}

struct marker {
	struct work_struct work;
	struct completion passed;
	refcount_t users;
};

static void marker_put(struct marker *marker)
{
	if (refcount_dec_and_test(&marker->users))
		kfree(marker);
}

static void marker_work(struct work_struct *work)
{
	struct marker *marker = container_of(work, struct marker, work);

	complete(&marker->passed);
	marker_put(marker);
	module_put(THIS_MODULE);
}

/*
 * Waits until an ordered queue has run all that is in it now. A flush would
 * need the queue to stay alive, and we cannot pin it; a marker needs nothing.
 */
int rxerace_drain(struct request *req, const char *name)
{
	struct marker *marker = kzalloc(sizeof(*marker), GFP_KERNEL);
	struct workqueue_struct *queue;
	int err;

	if (!marker)
		return -ENOMEM;
	INIT_WORK(&marker->work, marker_work);
	init_completion(&marker->passed);
	refcount_set(&marker->users, 1);

	rcu_read_lock();
	queue = find_workqueue(name);
	if (queue) {
		__module_get(THIS_MODULE);
		refcount_inc(&marker->users);
		queue_work(queue, &marker->work);
	}
	rcu_read_unlock();

	if (!queue)
		err = no_such_queue(req, name);
	else
		err = wait_for_completion_interruptible(&marker->passed);
	marker_put(marker);
	return err;
}

int rxerace_workqueues_init(void)
{
	anchor = alloc_ordered_workqueue(OWN_NAME, 0);
	if (!anchor)
		return -ENOMEM;
	for (; name_offset < MAX_NAME_OFFSET; name_offset++)
		if (!strcmp((char *)anchor + name_offset, OWN_NAME))
			return 0;
	destroy_workqueue(anchor);
	return -EOPNOTSUPP;
}

void rxerace_workqueues_exit(void)
{
	destroy_workqueue(anchor);
}
