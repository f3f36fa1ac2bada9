// SPDX-License-Identifier: GPL-2.0
/* Running the RCU callbacks that are pending, in as few ticks as RCU allows. */
#include <linux/hrtimer.h>
#include <linux/rcupdate.h>
#include <linux/smp.h>

#include "compat.gen.h"
#include "init.h"
#include "probe.h"
#include "request.h"
#include "settle.h"

#define NUDGE_INTERVAL (300 * NSEC_PER_USEC)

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

/* RCU's part of the scheduler's tick, which is not exported, or 0. */
static unsigned long rcu_tick;
static DEFINE_PER_CPU(call_single_data_t, tick_requests);

/* kvfree_rcu_barrier(), which 6.12 exports, 7.3 does not and 6.1 lacks, or 0. */
static unsigned long frees_barrier;

static void tick(void *unused)
{
	rxerace_call_address(rcu_tick, false, 0, 0);
}

/*
 * Left alone, a grace period looks for idle CPUs only once a tick, and each CPU
 * takes another to see that it has ended. So RCU is given more ticks.
 */
static enum hrtimer_restart nudge_grace_period(struct hrtimer *timer)
{
	int cpu;

	if (IS_ENABLED(CONFIG_TREE_RCU))
		rcu_force_quiescent_state();
	for_each_online_cpu(cpu)
		if (rcu_tick)
			smp_call_function_single_async(
				cpu, per_cpu_ptr(&tick_requests, cpu));
	hrtimer_forward_now(timer, NUDGE_INTERVAL);
	return HRTIMER_RESTART;
}

static void hurry(void (*wait)(void))
{
	struct hrtimer nudge;

	hrtimer_setup_on_stack(&nudge, nudge_grace_period, CLOCK_MONOTONIC,
			       HRTIMER_MODE_REL);
	hrtimer_start(&nudge, NUDGE_INTERVAL, HRTIMER_MODE_REL);
	wait();
	hrtimer_cancel(&nudge);
	destroy_hrtimer_on_stack(&nudge);

	/* A task waits for this in TASK_IDLE, where no scan tells it from idle. */
	if (IS_ENABLED(CONFIG_TASKS_RCU))
		rcu_barrier_tasks();
}

void rxerace_flush_rcu_callbacks(void)
{
	hurry(rcu_barrier);
}

bool rxerace_can_flush_frees(void)
{
	return frees_barrier;
}

/* The first barrier's grace period serves the second too. */
static void await_frees_and_callbacks(void)
{
	if (frees_barrier)
		rxerace_call_address(frees_barrier, 0, 0, 0);
	rcu_barrier();
}

void rxerace_flush_frees_and_callbacks(void)
{
	hurry(await_frees_and_callbacks);
}

void rxerace_rcu_init(void)
{
	struct request req = {};
	int cpu;

	rxerace_symbol_resolve(&req, "vmlinux:rcu_sched_clock_irq", &rcu_tick);
	rxerace_symbol_resolve(&req, "vmlinux:kvfree_rcu_barrier",
			       &frees_barrier);
	for_each_possible_cpu(cpu)
		INIT_CSD(per_cpu_ptr(&tick_requests, cpu), tick, NULL);
}
