// SPDX-License-Identifier: GPL-2.0
/*
 * Waiting until a workqueue has run all that is in it.
 *
 * That is a flush, but the queue's owner may destroy it meanwhile, and only an
 * item in the queue prevents that. A flush waits for such a pin too. So once the
 * flush has begun, the pin queues itself again, out of the flush's sight, and
 * stays until it has ended. A worker of ours flushes, because a flush cannot be
 * interrupted.
 */
#include <linux/module.h>
#include <linux/refcount.h>
#include <linux/sched/task.h>
#include <linux/slab.h>
#include <linux/wait.h>

#include "point.h"
#include "visit.h"
#include "workqueue.h"

/*
 * struct drain - one wait for a queue
 * @users: the caller, @pin and @flush. They keep the module loaded.
 * @flusher: the worker that runs @flush, with a reference; NULL before that
 * @requeued: @pin has run before
 */
struct drain {
	refcount_t users;
	struct workqueue_struct *queue;
	struct work_struct pin;
	struct work_struct flush;
	struct task_struct *flusher;
	bool requeued;
	bool flushed;
};

static DECLARE_WAIT_QUEUE_HEAD(drains);

static void drain_put(struct drain *drain)
{
	if (!refcount_dec_and_test(&drain->users))
		return;
	put_task_struct(drain->flusher);
	kfree(drain);
	module_put(THIS_MODULE);
}

static void flush_for_drain(struct work_struct *work)
{
	struct drain *drain = container_of(work, struct drain, flush);
	struct visit *visit = rxerace_visit_begin(current_stack_pointer);

	WRITE_ONCE(drain->flusher, get_task_struct(current));
	wake_up_all(&drains);
	flush_workqueue(drain->queue);
	WRITE_ONCE(drain->flushed, true);
	wake_up_all(&drains);
	drain_put(drain);
	if (visit)
		rxerace_visit_end(visit);
}

/*
 * A flusher that sleeps has begun, unless it waits for the queue's mutex. Then
 * the flush will wait for the next pin too, which is why that has a time limit.
 */
static void await_flusher(struct drain *drain)
{
	if (drain->requeued) {
		wait_event_idle_timeout(drains, READ_ONCE(drain->flushed), HZ);
		return;
	}
	wait_event_idle(drains, READ_ONCE(drain->flusher));
	while (!READ_ONCE(drain->flushed) && task_is_running(drain->flusher))
		schedule_timeout_idle(1);
}

static void pin_queue(struct work_struct *work)
{
	struct drain *drain = container_of(work, struct drain, pin);

	await_flusher(drain);
	drain->requeued = true;
	if (READ_ONCE(drain->flushed))
		drain_put(drain);
	else
		queue_work(drain->queue, &drain->pin);
}

static int start_drain(struct request *req, struct drain *drain,
		       const char *name)
{
	drain->queue = rxerace_find_workqueue(req, name);
	if (IS_ERR(drain->queue))
		return PTR_ERR(drain->queue);
	__module_get(THIS_MODULE);
	/* A pin cannot wait in a softirq. The system's own queues need none. */
	if (!rxerace_runs_in_softirq(drain->queue)) {
		refcount_inc(&drain->users);
		queue_work(drain->queue, &drain->pin);
	}
	refcount_inc(&drain->users);
	queue_work(rxerace_workqueue, &drain->flush);
	return 0;
}

int rxerace_drain(struct request *req, const char *name)
{
	struct drain *drain = kzalloc(sizeof(*drain), GFP_KERNEL);
	int err;

	if (!drain)
		return -ENOMEM;
	refcount_set(&drain->users, 1);
	INIT_WORK(&drain->pin, pin_queue);
	INIT_WORK(&drain->flush, flush_for_drain);

	rcu_read_lock();
	err = start_drain(req, drain, name);
	rcu_read_unlock();
	if (err) {
		kfree(drain);
		return err;
	}
	err = wait_event_interruptible(drains, READ_ONCE(drain->flushed));
	drain_put(drain);
	return err;
}
