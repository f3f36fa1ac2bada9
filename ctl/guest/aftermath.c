// SPDX-License-Identifier: GPL-2.0
/*
 * What comes after the clean-up: timers, delayed work, RCU callbacks, and tasks
 * that are still in a wait. A report that one of them draws is this run's.
 */
#include <stdlib.h>
#include <unistd.h>

#include "guest/audit.h"
#include "util/file.h"

#define LOOK_AGAIN_US 10000

struct waiter {
	pid_t pid;
	double since;
};

/*
 * struct vigil - one wait for the aftermath
 * @elapsed: seconds from @start to the latest look
 * @awaited: the callbacks and threads that have been waited for
 * @waiters: the tasks that are in a wait, and since when
 */
struct vigil {
	struct runner *runner;
	double start;
	double elapsed;
	double patience;
	struct strv awaited;
	VEC(struct waiter) waiters;
};

static void free_vigil(struct vigil *vigil)
{
	strv_free(&vigil->awaited);
	free(vigil->waiters.v);
}

static void flush_rcu(struct runner *runner)
{
	/* With no barrier for kfree_rcu(), its shrinker sends the batches off. */
	if (!runner->baseline.flushes_frees) {
		write_to_path("/proc/sys/vm/drop_caches", "4");
		write_to_path("/proc/sys/vm/drop_caches", "2");
	}
	if (engine_command(runner, "flush"))
		report_fault(runner, 0, "cannot flush RCU: %s",
			     runner->refusal);
}

/* The timer wheel runs a long timer late, so one that is due gets more time. */
static bool is_worth_awaiting(const struct vigil *vigil,
			      const struct leftover *item)
{
	if (item->kind > LEFT_THREAD ||
	    strv_has(&vigil->runner->endless, item->name))
		return false;
	if (item->kind == LEFT_THREAD)
		return vigil->elapsed < vigil->patience;
	return !item->number ||
	       vigil->elapsed + (double)item->number / 1000 <= vigil->patience;
}

static bool expects_more(struct vigil *vigil, const struct leftovers *left)
{
	bool more = false;

	vec_for_each(item, &left->items) {
		if (is_worth_awaiting(vigil, item)) {
			strv_add_unique(&vigil->awaited, item->name);
			more = true;
		}
	}
	return more;
}

static bool has_waiter(const struct leftovers *left, pid_t pid)
{
	vec_for_each(item, &left->items)
		if (item->kind == LEFT_WAITING && item->number == pid)
			return true;
	return false;
}

static struct waiter *find_waiter(const struct vigil *vigil, pid_t pid)
{
	vec_for_each(waiter, &vigil->waiters)
		if (waiter->pid == pid)
			return waiter;
	return NULL;
}

static bool was_stuck_before(const struct runner *runner, pid_t pid)
{
	vec_for_each(old, &runner->baseline.stuck)
		if (*old == pid)
			return true;
	return false;
}

/* A task that polls is caught awake now and then, but hardly twice in a row. */
static void follow_waiters(struct vigil *vigil, const struct leftovers *before,
			   const struct leftovers *after)
{
	for (size_t i = vigil->waiters.n; i--;) {
		pid_t pid = vigil->waiters.v[i].pid;

		if (!has_waiter(before, pid) && !has_waiter(after, pid))
			vigil->waiters.v[i] =
				vigil->waiters.v[--vigil->waiters.n];
	}
	vec_for_each(item, &after->items) {
		pid_t pid = (pid_t)item->number;

		if (item->kind == LEFT_WAITING && !find_waiter(vigil, pid) &&
		    !was_stuck_before(vigil->runner, pid))
			*vec_push(&vigil->waiters) =
				(struct waiter){ pid, vigil->elapsed };
	}
}

static bool report_stuck_tasks(struct vigil *vigil,
			       const struct leftovers *left)
{
	bool any = false;

	vec_for_each(item, &left->items) {
		const struct waiter *waiter =
			find_waiter(vigil, (pid_t)item->number);

		if (item->kind != LEFT_WAITING || !waiter ||
		    vigil->elapsed - waiter->since <= vigil->patience)
			continue;
		report_stuck(vigil->runner, item->name, 0, waiter->pid);
		any = true;
	}
	if (any)
		report_hang(vigil->runner, "a task was still stuck");
	return any;
}

/* What was waited for and is there still goes on for ever, as far as we know. */
static void report_pending(struct vigil *vigil, const struct leftovers *left)
{
	struct runner *runner = vigil->runner;

	strv_free(&runner->pending);
	vec_for_each(item, &left->items) {
		if (item->kind > LEFT_THREAD)
			continue;
		if (strv_has(&vigil->awaited, item->name))
			strv_add_unique(&runner->endless, item->name);
		strv_add_unique(&runner->pending, item->name);
		tell_host(runner, MESSAGE_PENDING,
			  .pending = {
				  .kind = (enum pending_kind)item->kind,
				  .name = item->name,
				  .due = item->kind == LEFT_THREAD ?
						 0 :
						 item->number,
				  .endless = strv_has(&runner->endless,
						      item->name),
			  });
	}
}

/*
 * It is over when nothing was due before or after a flush and a settling, and
 * nothing was armed in between. So nothing can have fired unseen.
 */
static bool is_over(struct vigil *vigil, struct done_facts *done)
{
	__autoleftovers struct leftovers before = {};
	__autoleftovers struct leftovers after = {};
	struct runner *runner = vigil->runner;
	bool more;

	vigil->elapsed = now() - vigil->start;
	leftovers_read(runner, &before);
	flush_rcu(runner);
	settle(runner, false);
	leftovers_read(runner, &after);
	follow_waiters(vigil, &before, &after);
	if (runner->broken || report_stuck_tasks(vigil, &after))
		return true;

	more = expects_more(vigil, &before) || expects_more(vigil, &after) ||
	       vigil->waiters.n ||
	       (before.armings != after.armings &&
		vigil->elapsed < vigil->patience);
	if (more && vigil->elapsed < 2 * vigil->patience + 1)
		return false;
	report_pending(vigil, &after);
	done->quiet = true;
	done->knows_lockdep = true;
	done->lockdep = after.lockdep;
	return true;
}

void await_aftermath(struct runner *runner, struct done_facts *done)
{
	__cleanup(free_vigil) struct vigil vigil = {
		.runner = runner,
		.start = now(),
		.patience = runner->scenario->patience,
	};

	while (!runner->broken && !is_over(&vigil, done))
		usleep(LOOK_AGAIN_US);
}
