// SPDX-License-Identifier: GPL-2.0
#include <linux/delay.h>
#include <linux/sched/signal.h>
#include <linux/sched/task.h>
#include <linux/slab.h>
#include <linux/smp.h>
#include <linux/workqueue.h>
#include <uapi/linux/sched/types.h>

#include "order.h"
#include "point.h"
#include "request.h"
#include "visit.h"

/* Above sched_set_fifo_low(), and below the threads of interrupts. */
#define LOWEST_PRIORITY 2
#define USUAL_PRIORITY 25
#define HIGHEST_PRIORITY 49
#define WAKING_LOOKS 50

/*
 * struct member - a task that we have changed
 * @task: with a reference
 * @priority: its SCHED_FIFO priority, or 0 while it has its own @policy
 * @is_hog: it stays at 0 until the next start
 * @is_pinned: its affinity was @cpus
 */
struct member {
	struct list_head node;
	struct task_struct *task;
	unsigned int policy;
	int priority;
	bool is_hog;
	bool is_pinned;
	struct cpumask cpus;
};

/* Taken only inside a visit, so no point stops its holder. It guards these. */
static DEFINE_MUTEX(order_mutex);
static LIST_HEAD(members);
static const struct session *owning_session;
static int highest, lowest;
static u64 start_ns;
/* NULL while the order is free. It is stable while @evacuation can run. */
static struct member *owner;
static int order_cpu;
static bool may_evacuate;

static struct member *find_member(const struct task_struct *task)
{
	struct member *member;

	list_for_each_entry(member, &members, node)
		if (member->task == task)
			return member;
	return NULL;
}

static bool has_our_priority(const struct task_struct *task)
{
	return task->policy == SCHED_FIFO &&
	       task->rt_priority >= LOWEST_PRIORITY &&
	       task->rt_priority <= HIGHEST_PRIORITY;
}

/* A program of an ordered task's has its priority and CPU from birth. */
static bool was_born_ordered(const struct task_struct *task)
{
	return !(task->flags & PF_KTHREAD) && task->start_time >= start_ns &&
	       (has_our_priority(task) ||
		rxerace_descends_from(task, owner->task->pid));
}

static bool takes_turns(const struct task_struct *task)
{
	return task->flags & PF_WQ_WORKER ||
	       (task != owner->task &&
		rxerace_descends_from(task, owner->task->pid));
}

/* One that is not asleep may not have been bound to its CPU yet. */
static bool is_loose_thread(const struct task_struct *task)
{
	unsigned int state = READ_ONCE(task->__state);

	return (task->flags & (PF_KTHREAD | PF_NO_SETAFFINITY)) == PF_KTHREAD &&
	       task->nr_cpus_allowed > 1 &&
	       state & (TASK_INTERRUPTIBLE | TASK_NOLOAD);
}

static bool is_newcomer(const struct task_struct *task)
{
	if (task->flags & PF_EXITING)
		return false;
	if (task->flags & PF_KTHREAD && task->policy != SCHED_NORMAL)
		return false;
	if (!was_born_ordered(task) && !is_loose_thread(task) &&
	    !(takes_turns(task) && !task->rt_priority))
		return false;
	return !find_member(task);
}

static int set_priority(struct member *member, int priority)
{
	const struct sched_attr attr = {
		.sched_policy = priority ? SCHED_FIFO : member->policy,
		.sched_priority = priority,
		.sched_nice = task_nice(member->task),
	};
	int err = 0;

	if (priority != member->priority)
		err = sched_setattr_nocheck(member->task, &attr);
	if (!err)
		member->priority = priority;
	return err;
}

/*
 * Only its CPU's stopper can move a task that is half woken, and the mover would wait
 * for that behind a spinning task. The wake-up ends with that CPU's next interrupt.
 */
static bool stays_waking(const struct task_struct *task)
{
	for (int i = 0; READ_ONCE(task->__state) == TASK_WAKING; i++) {
		if (i == WAKING_LOOKS)
			return true;
		usleep_range(100, 200);
	}
	return false;
}

/* A task that cannot be moved now is left for a later update. */
static void move_home(const struct member *member)
{
	struct task_struct *task = member->task;

	if (member->is_pinned &&
	    !cpumask_equal(&task->cpus_mask, cpumask_of(order_cpu)) &&
	    !(task->flags & PF_EXITING) && !rxerace_is_spinning(task) &&
	    !stays_waking(task))
		set_cpus_allowed_ptr(task, cpumask_of(order_cpu));
}

/* Takes over the reference to @task. What it inherited from us is not its own. */
static struct member *add_member(struct task_struct *task, bool inherits)
{
	struct member *member = kzalloc(sizeof(*member), GFP_KERNEL);

	if (!member) {
		put_task_struct(task);
		return NULL;
	}
	member->task = task;
	member->policy = inherits ? SCHED_NORMAL : task->policy;
	member->priority = task->rt_priority;
	member->is_pinned = !(task->flags & PF_KTHREAD) ||
			    task->nr_cpus_allowed > 1;
	cpumask_copy(&member->cpus, inherits ? &owner->cpus : &task->cpus_mask);
	list_add_tail(&member->node, &members);
	return member;
}

static void drop_member(struct member *member)
{
	list_del(&member->node);
	put_task_struct(member->task);
	kfree(member);
}

/* Returns 1 if it took in a task, 0 if there was none, or an error. */
static int take_in_one(void)
{
	struct task_struct *process, *task, *found = NULL;
	bool inherits = false, ordered = false;
	struct member *member;

	rcu_read_lock();
	for_each_process_thread(process, task) {
		if (!found && is_newcomer(task)) {
			found = get_task_struct(task);
			inherits = was_born_ordered(task);
			ordered = takes_turns(task);
		}
	}
	rcu_read_unlock();
	if (!found)
		return 0;
	member = add_member(found, inherits);
	if (!member)
		return -ENOMEM;
	move_home(member);
	if (!ordered || member->priority)
		return 1;
	return set_priority(member, USUAL_PRIORITY) ?: 1;
}

static int update(void)
{
	struct member *member, *next;
	int more;

	do
		more = take_in_one();
	while (more > 0);
	list_for_each_entry_safe(member, next, &members, node) {
		if (member != owner && READ_ONCE(member->task->exit_state)) {
			drop_member(member);
			continue;
		}
		move_home(member);
		if (member != owner && member->priority &&
		    rxerace_is_hogging(member->task))
			member->is_hog = !set_priority(member, 0);
	}
	return more;
}

void rxerace_order_update(void)
{
	if (!READ_ONCE(owner))
		return;
	mutex_lock(&order_mutex);
	if (owner)
		update();
	mutex_unlock(&order_mutex);
}

/* The owner may hold the mutex on the CPU that is taken, so it moves first. */
static void evacuate(struct work_struct *work)
{
	struct visit *visit = rxerace_visit_begin(current_stack_pointer);

	WRITE_ONCE(order_cpu, raw_smp_processor_id());
	move_home(owner);
	rxerace_order_update();
	if (visit)
		rxerace_visit_end(visit);
}
static DECLARE_WORK(evacuation, evacuate);

/* The spinning task may hold the locks that queueing a work takes. */
static void begin_evacuation(void *unused)
{
	if (READ_ONCE(may_evacuate))
		queue_work_on(smp_processor_id(), system_highpri_wq,
			      &evacuation);
}

void rxerace_order_evacuate(int cpu)
{
	static call_single_data_t request = CSD_INIT(begin_evacuation, NULL);

	if (READ_ONCE(may_evacuate) &&
	    smp_processor_id() == READ_ONCE(order_cpu))
		smp_call_function_single_async(cpu, &request);
}

static void reschedule(void *unused)
{
	set_tsk_need_resched(current);
	set_preempt_need_resched();
}

/* A task spins on a sleeping lock for as long as its owner runs, or until this. */
void rxerace_order_nudge(void)
{
	static call_single_data_t request = CSD_INIT(reschedule, NULL);
	int cpu = READ_ONCE(order_cpu);

	if (READ_ONCE(may_evacuate) && cpu != smp_processor_id())
		smp_call_function_single_async(cpu, &request);
}

/* It drops the mutex while it waits for an evacuation, which takes it too. */
static void stop(void)
{
	struct member *member, *next;

	WRITE_ONCE(may_evacuate, false);
	mutex_unlock(&order_mutex);
	kick_all_cpus_sync();
	cancel_work_sync(&evacuation);
	mutex_lock(&order_mutex);
	if (!owner || may_evacuate)
		return;
	update();
	list_for_each_entry_safe(member, next, &members, node) {
		if (member != owner)
			set_priority(member, 0);
		if (member->is_pinned && member->task->nr_cpus_allowed == 1)
			set_cpus_allowed_ptr(member->task, &member->cpus);
		drop_member(member);
	}
	WRITE_ONCE(owner, NULL);
	rxerace_preempt_restore();
}

void rxerace_order_stop(const struct session *session)
{
	mutex_lock(&order_mutex);
	if (owner && (!session || session == owning_session))
		stop();
	mutex_unlock(&order_mutex);
}

static int start(struct request *req)
{
	struct member *member;

	if (owner && (owner->task != current || owning_session != req->session))
		return rxerace_refuse(req, -EBUSY,
				      "task %d has ordered the tasks already",
				      owner->task->pid);
	if (!owner) {
		start_ns = ktime_get_ns();
		owning_session = req->session;
		WRITE_ONCE(owner, add_member(get_task_struct(current), false));
	}
	if (!owner)
		return -ENOMEM;
	WRITE_ONCE(order_cpu, cpumask_first(&owner->cpus));
	WRITE_ONCE(may_evacuate, true);
	move_home(owner);
	rxerace_spare_workers(order_cpu);
	highest = USUAL_PRIORITY;
	lowest = USUAL_PRIORITY;
	list_for_each_entry(member, &members, node) {
		if (member != owner && (member->priority || member->is_hog))
			set_priority(member, USUAL_PRIORITY);
		member->is_hog = false;
	}
	if (!update())
		return 0;
	stop();
	return rxerace_refuse(
		req, -EOPNOTSUPP,
		"this kernel does not give real-time priority to every task");
}

int rxerace_order_start(struct request *req)
{
	int err;

	mutex_lock(&order_mutex);
	err = start(req);
	mutex_unlock(&order_mutex);
	return err;
}

static int rank_tasks(struct request *req, pid_t pid, enum rank rank)
{
	int priority = rank == RANK_FIRST ? highest + 1 : lowest - 1;
	struct member *member;
	bool found = false;
	int err;

	if (!owner)
		return rxerace_refuse(req, -EINVAL, "the order is free");
	if (priority < LOWEST_PRIORITY || priority > HIGHEST_PRIORITY)
		return rxerace_refuse(req, -ENOSPC,
				      "there is no priority left");
	err = rxerace_preempt_fully(req) ?: update();
	if (err)
		return err;
	list_for_each_entry(member, &members, node)
		if (member != owner && member->priority &&
		    rxerace_descends_from(member->task, pid))
			found |= !set_priority(member, priority);
	if (!found)
		return rxerace_refuse(req, -ESRCH, "task %d is not ordered",
				      pid);
	highest = max(highest, priority);
	lowest = min(lowest, priority);
	return 0;
}

int rxerace_order_rank(struct request *req, pid_t pid, enum rank rank)
{
	int err;

	mutex_lock(&order_mutex);
	err = rank_tasks(req, pid, rank);
	mutex_unlock(&order_mutex);
	return err;
}
