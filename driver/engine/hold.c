// SPDX-License-Identifier: GPL-2.0
/*
 * Holding a workqueue, so that it starts nothing more.
 *
 * A work item of ours parks in it, which is enough for an ordered queue. Any
 * other is first narrowed to one active item. That limit may count for each CPU
 * apart, so each gets a plug: an item that waits until the hold is over.
 */
#include <linux/module.h>
#include <linux/refcount.h>
#include <linux/slab.h>
#include <linux/wait.h>

#include "lock.h"
#include "point.h"
#include "request.h"
#include "visit.h"
#include "workqueue.h"

struct plug {
	struct work_struct work;
	struct hold *hold;
};

/*
 * struct hold - one hold of a queue
 * @users: its work items that have not ended. They keep @queue and us alive.
 * @point: counted among its users until the parked item has been released
 * @plugs: by CPU
 */
struct hold {
	refcount_t users;
	struct workqueue_struct *queue;
	struct point *point;
	struct work_struct parked;
	bool over;
	struct plug plugs[];
};

static DECLARE_WAIT_QUEUE_HEAD(holds_over);
/* Of two holds of one queue, only the first sees its width, and restores it. */
static DEFINE_MUTEX(width_mutex);

static void hold_put(struct hold *hold)
{
	if (!refcount_dec_and_test(&hold->users))
		return;
	kfree(hold);
	module_put(THIS_MODULE);
}

static void plug_work(struct work_struct *work)
{
	struct hold *hold = container_of(work, struct plug, work)->hold;

	wait_event_idle(holds_over, READ_ONCE(hold->over));
	hold_put(hold);
}

static void plug_each_cpu(struct hold *hold)
{
	int cpu;

	for_each_online_cpu(cpu) {
		struct plug *plug = &hold->plugs[cpu];

		plug->hold = hold;
		INIT_WORK(&plug->work, plug_work);
		refcount_inc(&hold->users);
		queue_work_on(cpu, hold->queue, &plug->work);
	}
}

/* Returns the old width. The kernel lets nobody set an ordered queue's. */
static int narrow(struct workqueue_struct *queue)
{
	int width;

	mutex_lock(&width_mutex);
	width = rxerace_max_active(queue);
	if (width > 1)
		workqueue_set_max_active(queue, 1);
	mutex_unlock(&width_mutex);
	return width;
}

static void parked_work(struct work_struct *work)
{
	struct hold *hold = container_of(work, struct hold, parked);
	struct visit *visit = rxerace_visit_begin(current_stack_pointer);
	int width = narrow(hold->queue);

	plug_each_cpu(hold);
	WRITE_ONCE(hold->point->hits, 1);
	rxerace_park(hold->point);
	rxerace_point_put(hold->point);

	if (width > 1)
		workqueue_set_max_active(hold->queue, width);
	WRITE_ONCE(hold->over, true);
	wake_up_all(&holds_over);
	hold_put(hold);
	if (visit)
		rxerace_visit_end(visit);
}

static int start_hold(struct request *req, struct hold *hold)
{
	const char *name = hold->point->spec.target;
	unsigned long flags;

	hold->queue = rxerace_find_workqueue(req, name);
	if (IS_ERR(hold->queue))
		return PTR_ERR(hold->queue);
	if (rxerace_runs_in_softirq(hold->queue))
		return rxerace_refuse(
			req, -EINVAL,
			"workqueue '%s' runs in softirqs, so it cannot be held",
			name);
	__module_get(THIS_MODULE);
	flags = rxerace_lock();
	hold->point->users++;
	rxerace_unlock(flags);
	queue_work(hold->queue, &hold->parked);
	return 0;
}

/*
 * Once a worker has parked at @point, the queue starts nothing that is queued
 * later, until the point is disarmed or the worker is released.
 */
int rxerace_hold(struct request *req, struct point *point)
{
	struct hold *hold;
	int err;

	if (point->spec.action != ACTION_PARK || point->spec.at_return)
		return rxerace_refuse(req, -EINVAL,
				      "a workqueue point can only park");
	hold = kzalloc(struct_size(hold, plugs, nr_cpu_ids), GFP_KERNEL);
	if (!hold)
		return -ENOMEM;
	refcount_set(&hold->users, 1);
	hold->point = point;
	INIT_WORK(&hold->parked, parked_work);

	rcu_read_lock();
	err = start_hold(req, hold);
	rcu_read_unlock();
	if (err)
		kfree(hold);
	return err;
}
