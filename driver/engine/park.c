// SPDX-License-Identifier: GPL-2.0
/* Holding a task at a point, and letting it go. */
#include <linux/cpumask.h>
#include <linux/delay.h>
#include <linux/irqflags.h>
#include <linux/rcupdate.h>
#include <linux/sched/clock.h>
#include <linux/sched/task.h>
#include <linux/seq_file.h>

#include "lock.h"
#include "order.h"
#include "point.h"
#include "request.h"
#include "trace.h"

/* Well short of the kernel's lockup and RCU stall detectors. */
#define MAX_SPIN_MS 8000U
#define NUDGE_NS (4 * NSEC_PER_MSEC)

/*
 * struct waiter - a parked task
 * @node: in the waiters list. The struct is on the task's stack, so others may
 *	touch it only under rxerace_spinlock, and its unlinking is the task's
 *	acknowledgment of a release.
 * @spin_cpu: the CPU that it occupies, or -1 if it sleeps
 */
struct waiter {
	struct list_head node;
	struct task_struct *task;
	const struct point *point;
	int spin_cpu;
	bool released;
};

static LIST_HEAD(waiters);
/* CPUs that a waiter has claimed, and those of them whose park is traced. */
static struct cpumask claimed, spinning;

/* NULL if the current task may sleep, otherwise the reason. */
const char *rxerace_cannot_sleep(void)
{
	if (!in_task())
		return "in an interrupt";
	if (irqs_disabled())
		return "interrupts are off";
	if (preempt_count())
		return "preemption is off";
	if (rcu_preempt_depth())
		return "in an RCU read section";
	if (!task_is_running(current))
		return "the task is about to sleep";
	if (native_save_fl() & X86_EFLAGS_AC)
		return "user access is open";
	return NULL;
}

/* Returns false if the task must spin and no CPU would be left to free it. */
static bool enlist(struct waiter *waiter)
{
	unsigned long flags = rxerace_lock();
	bool room = waiter->spin_cpu < 0 ||
		    (cpumask_weight(&claimed) + 1 < num_online_cpus() &&
		     !cpumask_test_and_set_cpu(waiter->spin_cpu, &claimed));

	if (room) {
		/* Disarming releases only the waiters that it can see. */
		waiter->released = !waiter->point->armed;
		list_add_tail(&waiter->node, &waiters);
	}
	rxerace_unlock(flags);
	return room;
}

static void acknowledge(struct waiter *waiter, unsigned int limit_ms)
{
	unsigned long flags;

	if (READ_ONCE(waiter->released))
		rxerace_event(waiter->point->name, "resume", "released");
	else
		rxerace_event(waiter->point->name, "timeout",
			      "not released in %u ms", limit_ms);
	flags = rxerace_lock();
	list_del(&waiter->node);
	if (waiter->spin_cpu >= 0) {
		cpumask_clear_cpu(waiter->spin_cpu, &spinning);
		cpumask_clear_cpu(waiter->spin_cpu, &claimed);
	}
	rxerace_unlock(flags);
}

/* TASK_IDLE, so that neither signals nor the hung task detector see it. */
static void sleep_until_released(struct waiter *waiter)
{
	long left = msecs_to_jiffies(waiter->point->spec.deadline_ms);

	enlist(waiter);
	rxerace_event(waiter->point->name, "park", "sleeping");
	for (;;) {
		set_current_state(TASK_IDLE);
		if (READ_ONCE(waiter->released) || !left)
			break;
		left = schedule_timeout(left);
	}
	__set_current_state(TASK_RUNNING);
	acknowledge(waiter, waiter->point->spec.deadline_ms);
}

/* Settling ignores a spinning CPU, so the trace must show the park first. */
static void announce_spin(const struct waiter *waiter, const char *why)
{
	unsigned long flags;
	int cpu;

	rxerace_event(waiter->point->name, "park", "spinning: %s", why);
	flags = rxerace_lock();
	cpumask_set_cpu(waiter->spin_cpu, &spinning);
	for_each_online_cpu(cpu)
		if (!cpumask_test_cpu(cpu, &claimed))
			break;
	rxerace_unlock(flags);
	if (cpu < nr_cpu_ids)
		rxerace_order_evacuate(cpu);
}

static void spin_until(const struct waiter *waiter, u64 deadline)
{
	u64 nudged = local_clock(), now = nudged;

	while (!READ_ONCE(waiter->released) && now < deadline) {
		if (now - nudged > NUDGE_NS) {
			rxerace_order_nudge();
			nudged = now;
		}
		cpu_relax();
		now = local_clock();
	}
}

static void spin_until_released(struct waiter *waiter, const char *why)
{
	unsigned int limit_ms =
		min(waiter->point->spec.deadline_ms, MAX_SPIN_MS);

	preempt_disable();
	waiter->spin_cpu = smp_processor_id();
	if (enlist(waiter)) {
		announce_spin(waiter, why);
		spin_until(waiter, local_clock() + limit_ms * NSEC_PER_MSEC);
		acknowledge(waiter, limit_ms);
	} else {
		rxerace_event(waiter->point->name, "refused",
			      "cannot park: %s, and there is no other CPU",
			      why);
	}
	preempt_enable();
}

/* The caller holds a reference on @point. */
void rxerace_park(struct point *point)
{
	struct waiter waiter = {
		.task = current,
		.point = point,
		.spin_cpu = -1,
	};
	const char *why = rxerace_cannot_sleep();

	if (why)
		spin_until_released(&waiter, why);
	else
		sleep_until_released(&waiter);
}

static bool selects(const struct waiter *waiter, const struct point *point,
		    pid_t pid)
{
	return point ? waiter->point == point : waiter->task->pid == pid;
}

/* Releases one more waiter, and returns its task with a reference, or NULL. */
static struct task_struct *release_one(const struct point *point, pid_t pid)
{
	unsigned long flags = rxerace_lock();
	struct task_struct *task = NULL;
	struct waiter *waiter;

	list_for_each_entry(waiter, &waiters, node) {
		if (!waiter->released && selects(waiter, point, pid)) {
			WRITE_ONCE(waiter->released, true);
			task = get_task_struct(waiter->task);
			break;
		}
	}
	rxerace_unlock(flags);
	return task;
}

static bool is_unacknowledged(const struct task_struct *task)
{
	unsigned long flags = rxerace_lock();
	struct waiter *waiter;
	bool found = false;

	list_for_each_entry(waiter, &waiters, node)
		found |= waiter->task == task && waiter->released;
	rxerace_unlock(flags);
	return found;
}

/* Polls, because a spinning waiter may hold the locks that a wake-up takes. */
static void wake_and_await(struct task_struct *task)
{
	wake_up_process(task);
	while (is_unacknowledged(task))
		usleep_range(50, 100);
	put_task_struct(task);
}

/* @point is disarmed, so no new waiter will stay. */
void rxerace_release_point(const struct point *point)
{
	struct task_struct *task;

	while ((task = release_one(point, 0)))
		wake_and_await(task);
}

int rxerace_release(struct request *req, pid_t pid)
{
	struct task_struct *task = release_one(NULL, pid);

	if (!task)
		return rxerace_refuse(req, -ESRCH, "task %d is not parked",
				      pid);
	wake_and_await(task);
	return 0;
}

void rxerace_spinning_cpus(struct cpumask *cpus)
{
	unsigned long flags = rxerace_lock();

	cpumask_copy(cpus, &spinning);
	rxerace_unlock(flags);
}

bool rxerace_is_spinning(const struct task_struct *task)
{
	unsigned long flags = rxerace_lock();
	struct waiter *waiter;
	bool found = false;

	list_for_each_entry(waiter, &waiters, node)
		found |= waiter->task == task && waiter->spin_cpu >= 0;
	rxerace_unlock(flags);
	return found;
}

int rxerace_parked_show(struct seq_file *file, void *unused)
{
	unsigned long flags = rxerace_lock();
	struct waiter *waiter;

	list_for_each_entry(waiter, &waiters, node)
		seq_printf(file, "%d %s %s\n", waiter->task->pid,
			   waiter->point->name,
			   waiter->spin_cpu < 0 ? "sleeping" : "spinning");
	rxerace_unlock(flags);
	return 0;
}
