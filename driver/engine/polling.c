// SPDX-License-Identifier: GPL-2.0
/* Tasks that run on and on without ever blocking. */
#include <linux/ktime.h>
#include <linux/sched/signal.h>

#include "lock.h"
#include "order.h"

#define MAX_RUNNERS 64
#define HOG_MS 5000
/* What a task polls for may have come, so each settling lets it run this long. */
#define RECHECK_MS 200

/*
 * struct runner - a task that has been seen able to run
 * @blocks: its voluntary context switches at that time
 * @since_ns: the CPU time that it had used by then, or once it @has_polled, by
 *	the @settling that last saw it
 */
struct runner {
	pid_t pid;
	unsigned long blocks;
	u64 since_ns;
	bool has_polled;
	ktime_t settling;
};

/* Under rxerace_spinlock. The slots are reused in turn. */
static struct runner runners[MAX_RUNNERS];
static unsigned int next_slot;

static u64 used_ns(const struct task_struct *task)
{
	return READ_ONCE(task->se.sum_exec_runtime);
}

static struct runner *runner_of(const struct task_struct *task)
{
	struct runner *runner = runners;
	unsigned long blocks = READ_ONCE(task->nvcsw);

	lockdep_assert_held(&rxerace_spinlock);
	while (runner < runners + MAX_RUNNERS && runner->pid != task->pid)
		runner++;
	if (runner == runners + MAX_RUNNERS)
		runner = &runners[next_slot++ % MAX_RUNNERS];
	if (runner->pid != task->pid || runner->blocks != blocks ||
	    used_ns(task) < runner->since_ns)
		*runner = (struct runner){ task->pid, blocks, used_ns(task) };
	return runner;
}

static bool has_run_for(const struct runner *runner,
			const struct task_struct *task, unsigned int ms)
{
	return used_ns(task) - runner->since_ns > (u64)ms * NSEC_PER_MSEC;
}

bool rxerace_is_polling(const struct task_struct *task, unsigned int limit_ms,
			ktime_t settling)
{
	unsigned long flags = rxerace_lock();
	struct runner *runner = runner_of(task);
	bool is;

	if (runner->settling != settling && runner->has_polled)
		runner->since_ns = used_ns(task);
	runner->settling = settling;
	is = !(task->flags & PF_EXITING) &&
	     has_run_for(runner, task,
			 runner->has_polled ? RECHECK_MS : limit_ms);
	runner->has_polled |= is;
	rxerace_unlock(flags);
	return is;
}

bool rxerace_is_hogging(const struct task_struct *task)
{
	struct runner *runner;
	unsigned long flags;
	bool is;

	if (!task_is_running(task))
		return false;
	flags = rxerace_lock();
	runner = runner_of(task);
	is = runner->has_polled || has_run_for(runner, task, HOG_MS);
	rxerace_unlock(flags);
	return is;
}
