// SPDX-License-Identifier: GPL-2.0
/*
 * Waiting until nothing more will happen by itself.
 *
 * The system is settled when two scans in a row find no task that can run or
 * whose wait ends by itself, and between them no task switched and no CPU had
 * a softirq to serve. Pauses here only pace the scans: they decide nothing.
 */
#include <linux/delay.h>
#include <linux/interrupt.h>
#include <linux/sched/signal.h>
#include <linux/slab.h>

#include "compat.gen.h"
#include "order.h"
#include "point.h"
#include "request.h"
#include "settle.h"
#include "visit.h"

#define MAX_SLEEPERS 64
#define MIN_PAUSE_US 100
#define MAX_PAUSE_US 8000
/* A task that has gone back to a timed sleep this often is polling. */
#define POLL_RETURNS 2
/*
 * These count ticks in which nothing else could run, not wall time, so a slow
 * host does not use them up. A longer sleep is not short, a longer SRCU wait
 * has a reader that is stuck, and delayed work that goes on re-arms itself.
 */
#define TIMER_TICKS (HZ * 3 / 10)
#define SRCU_TICKS (HZ / 5)
#define DELAYED_WORK_TICKS (HZ / 10)
/* A task that is stuck anew after this many flushes is polling. */
#define MAX_FLUSHES 8

/* A task that was seen in a timed sleep or an SRCU wait. */
struct sleeper {
	pid_t pid;
	unsigned long switches;
	unsigned int since_tick;
	unsigned int returns;
};

/*
 * struct settling - one wait for the system to settle
 * @polling_ms: a task that has run for this long without blocking is polling; or 0
 * @spinning: CPUs that a parked task occupies
 * @ticks: pauses of a tick so far, each taken when only timers were awaited
 * @switches: the other tasks' context switches, as of the latest scan
 * @stuck: the context switches of the tasks that the latest scan saw in an
 *	uninterruptible wait that may never end; 0 if there were none
 * @runner: the task last blamed for running; or 0
 * @busy: why the latest scan found the system busy
 */
struct settling {
	enum settler role;
	ktime_t start;
	unsigned int polling_ms;
	struct cpumask spinning;
	struct sleeper sleepers[MAX_SLEEPERS];
	unsigned int ticks;
	unsigned long switches;
	unsigned long stuck;
	atomic_t softirqs;
	pid_t runner;
	char busy[64];
};

/* In rising order of urgency. */
enum activity {
	QUIET,
	AWAITS_TIMER,
	ACTIVE
};

static bool is_on_cpu(const struct task_struct *task)
{
#ifdef CONFIG_SMP
	return READ_ONCE(task->on_cpu);
#else
	return task == current;
#endif
}

static bool can_run(const struct task_struct *task)
{
	unsigned int state = READ_ONCE(task->__state);
	/* It may have been preempted after setting its state. */
	bool queued = READ_ONCE(task->on_rq);

#ifdef HAVE_SCHED_DELAYED
	queued = queued && !READ_ONCE(task->se.sched_delayed);
#endif
	return state == TASK_RUNNING || state & (TASK_WAKING | TASK_NEW) ||
	       queued || is_on_cpu(task);
}

static unsigned long switches_of(const struct task_struct *task)
{
	return READ_ONCE(task->nvcsw) + READ_ONCE(task->nivcsw);
}

static enum activity timed_wait(struct settling *s, struct task_struct *task,
				unsigned int patience, bool may_poll)
{
	struct sleeper *sleeper = s->sleepers;

	while (sleeper->pid && sleeper->pid != task->pid)
		if (++sleeper == s->sleepers + MAX_SLEEPERS)
			return QUIET;
	if (!sleeper->pid || sleeper->switches != switches_of(task)) {
		/* Only a return after the rest went quiet proves anything. */
		sleeper->returns += sleeper->pid && s->ticks && may_poll;
		sleeper->pid = task->pid;
		sleeper->switches = switches_of(task);
		sleeper->since_tick = s->ticks;
	}
	return sleeper->returns >= POLL_RETURNS ||
			       s->ticks - sleeper->since_tick > patience ?
		       QUIET :
		       AWAITS_TIMER;
}

static enum activity activity_of_sleeper(struct settling *s,
					 struct task_struct *task)
{
	unsigned int state = READ_ONCE(task->__state);
	bool uninterruptible = state & TASK_UNINTERRUPTIBLE;

	/* Idle workers, parked tasks and daemons that wait for work. */
	if (state & TASK_NOLOAD || task->exit_state ||
	    (!uninterruptible && task->flags & PF_KTHREAD) ||
	    rxerace_settler(task))
		return QUIET;

	switch (rxerace_wait_kind(task)) {
	case WAIT_RCU:
		/* No grace period ends while a task spins. */
		return cpumask_empty(&s->spinning) ? ACTIVE : QUIET;
	case WAIT_HOST:
		return ACTIVE;
	case WAIT_SRCU:
		return timed_wait(s, task, SRCU_TICKS, false);
	case WAIT_TIMER:
		return timed_wait(s, task, TIMER_TICKS, true);
	default:
		if (uninterruptible)
			s->stuck += switches_of(task);
		return QUIET;
	}
}

/* The spinner itself, and the tasks that can run nowhere else. */
static bool is_behind_spinner(struct settling *s, struct task_struct *task)
{
	if (cpumask_subset(task->cpus_ptr, &s->spinning))
		return true;
	return is_on_cpu(task) &&
	       cpumask_test_cpu(task_cpu(task), &s->spinning);
}

static void blame(struct settling *s, const struct task_struct *task,
		  const char *doing)
{
	snprintf(s->busy, sizeof(s->busy), "task %d (%s) %s", task->pid,
		 task->comm, doing);
}

/* The blame stays with a task while it runs, so a passing one gets none. */
static enum activity scan_runnable(struct settling *s)
{
	struct task_struct *process, *task, *runner = NULL;

	s->switches = 0;
	for_each_process_thread(process, task) {
		bool runs = can_run(task);

		if (task == current)
			continue;
		/* Observers wait for an action; nobody waits for them. */
		if (runs || READ_ONCE(task->__state) == TASK_UNINTERRUPTIBLE) {
			enum settler role = rxerace_settler(task);

			if (role && role <= s->role)
				continue;
			runs |= role;
		}
		if (runs && s->polling_ms &&
		    rxerace_is_polling(task, s->polling_ms, s->start))
			continue;
		if (runs && !is_behind_spinner(s, task)) {
			if (!runner || task->pid == s->runner)
				runner = task;
			if (!s->runner || task->pid == s->runner)
				break;
		}
		s->switches += switches_of(task);
	}
	if (!runner)
		return QUIET;
	s->runner = runner->pid;
	blame(s, runner, "keeps running");
	return ACTIVE;
}

static enum activity scan_sleepers(struct settling *s)
{
	struct task_struct *process, *task;
	enum activity worst = QUIET;

	s->stuck = 0;
	for_each_process_thread(process, task) {
		enum activity activity;

		if (can_run(task))
			continue;
		activity = activity_of_sleeper(s, task);
		if (activity > worst) {
			blame(s, task, "is in a wait that should end");
			worst = activity;
		}
		if (worst == ACTIVE)
			break;
	}
	return worst;
}

static void count_softirqs(void *settling)
{
	struct settling *s = settling;

	if (local_softirq_pending() || in_serving_softirq())
		atomic_inc(&s->softirqs);
}

static bool softirqs_are_busy(struct settling *s)
{
	int cpu;

	atomic_set(&s->softirqs, 0);
	for_each_online_cpu(cpu)
		if (!cpumask_test_cpu(cpu, &s->spinning))
			smp_call_function_single(cpu, count_softirqs, s, true);
	return atomic_read(&s->softirqs);
}

static enum activity scan_twice(struct settling *s)
{
	enum activity activity;
	unsigned long switches;

	rxerace_spinning_cpus(&s->spinning);
	rcu_read_lock();
	activity = scan_runnable(s) ?: scan_sleepers(s);
	rcu_read_unlock();
	if (activity != QUIET)
		return activity;

	strscpy(s->busy, "interrupts keep making work", sizeof(s->busy));
	if (rxerace_delayed_work_due() && s->ticks < DELAYED_WORK_TICKS)
		return AWAITS_TIMER;
	if (softirqs_are_busy(s))
		return ACTIVE;

	switches = s->switches;
	rcu_read_lock();
	activity = scan_runnable(s);
	rcu_read_unlock();
	return switches == s->switches ? activity : ACTIVE;
}

/* A scan takes CPU time from those it waits for, so a long wait has fewer. */
static void pause(struct settling *s, enum activity activity)
{
	if (activity == ACTIVE) {
		unsigned long us =
			clamp_val(ktime_us_delta(ktime_get(), s->start) / 16,
				  MIN_PAUSE_US, MAX_PAUSE_US);

		usleep_range(us, us + MIN_PAUSE_US);
		return;
	}
	schedule_timeout_uninterruptible(1);
	s->ticks++;
}

/*
 * An RCU callback may be all that a stuck task waits for, as when it kills a
 * percpu_ref. So callbacks are run before any such task is left as blocked,
 * again if it has moved since, and once in any case if @deep.
 */
static int settle(struct settling *s, unsigned int timeout_ms, bool deep,
		  const struct point *point)
{
	unsigned long deadline = jiffies + msecs_to_jiffies(timeout_ms);
	unsigned long flushed_for = 0;
	unsigned int flushes = 0;

	for (;;) {
		enum activity activity = scan_twice(s);

		/* A task at a point may hold the locks that this takes. */
		if (!point)
			rxerace_order_update();
		if (activity == QUIET) {
			bool due = s->stuck ? s->stuck != flushed_for :
					      deep && !flushes;

			if (!due || flushes++ == MAX_FLUSHES ||
			    !cpumask_empty(&s->spinning))
				return 0;
			rxerace_flush_rcu_callbacks();
			flushed_for = s->stuck;
			continue;
		}
		/* Not any signal: a shell gets one for each child that ends. */
		if (point ? !READ_ONCE(point->armed) :
			    fatal_signal_pending(current))
			return -EINTR;
		if (time_after(jiffies, deadline))
			return -ETIMEDOUT;
		pause(s, activity);
	}
}

static int settle_as(struct settling *s, unsigned int timeout_ms, bool deep,
		     const struct point *point)
{
	struct visit *visit = rxerace_visit_find(current_stack_pointer);
	int err;

	s->role = point ? SETTLER_ACTION : SETTLER_OBSERVER;
	s->start = ktime_get();
	WRITE_ONCE(visit->settler, s->role);
	err = settle(s, timeout_ms, deep, point);
	WRITE_ONCE(visit->settler, SETTLER_NONE);
	return err;
}

/* Part of @point's action. The task may hold any sleeping lock. */
int rxerace_settle_at(const struct point *point)
{
	struct settling *s = kzalloc(sizeof(*s), GFP_NOWAIT);
	int err = s ? settle_as(s, point->spec.deadline_ms, true, point) :
		      -ENOMEM;

	kfree(s);
	return err;
}

int rxerace_settle(struct request *req, const struct settle_spec *spec)
{
	struct settling *s = kzalloc(sizeof(*s), GFP_KERNEL);
	int err;

	if (!s)
		return -ENOMEM;
	s->polling_ms = spec->polling_ms;
	err = settle_as(s, spec->timeout_ms, spec->deep, NULL);
	if (err)
		rxerace_refuse(req, err, "not settled: %s", s->busy);
	kfree(s);
	return err;
}
