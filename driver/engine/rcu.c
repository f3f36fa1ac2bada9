// SPDX-License-Identifier: GPL-2.0
/* Running the RCU callbacks that are pending, in as few ticks as RCU allows. */
#include <linux/hrtimer.h>
#include <linux/rcupdate.h>

#include "compat.gen.h"
#include "engine.h"

#define NUDGE_INTERVAL (500 * NSEC_PER_USEC)

#ifndef HAVE_HRTIMER_SETUP
static void hrtimer_setup_on_stack(struct hrtimer *timer,
				   enum hrtimer_restart (*fn)(struct hrtimer *),
				   clockid_t clock, enum hrtimer_mode mode)
{
	hrtimer_init_on_stack(timer, clock, mode);
	timer->function = fn;
}
#endif

/* Exported for rcutorture, and so declared only in kernel/rcu/rcu.h. */
void rcu_force_quiescent_state(void);

/* Left alone, a grace period looks for idle CPUs only once a tick. */
static enum hrtimer_restart nudge_grace_period(struct hrtimer *timer)
{
	if (IS_ENABLED(CONFIG_TREE_RCU))
		rcu_force_quiescent_state();
	hrtimer_forward_now(timer, NUDGE_INTERVAL);
	return HRTIMER_RESTART;
}

void rxerace_flush_rcu_callbacks(void)
{
	struct hrtimer nudge;

	hrtimer_setup_on_stack(&nudge, nudge_grace_period, CLOCK_MONOTONIC,
			       HRTIMER_MODE_REL);
	hrtimer_start(&nudge, NUDGE_INTERVAL, HRTIMER_MODE_REL);
	rcu_barrier();
	hrtimer_cancel(&nudge);
	destroy_hrtimer_on_stack(&nudge);

	/* A task waits for this in TASK_IDLE, where no scan tells it from idle. */
	if (IS_ENABLED(CONFIG_TASKS_RCU))
		rcu_barrier_tasks();
}
