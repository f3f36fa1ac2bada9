// SPDX-License-Identifier: GPL-2.0
/*
 * The tasks that are inside the engine. Points ignore them, so a probe on a
 * function that the engine calls cannot recurse. Kprobe handlers use the
 * table, so it has no lock: a task claims a slot with cmpxchg.
 */
#include <linux/delay.h>
#include <linux/jiffies.h>
#include <linux/preempt.h>
#include <linux/sched/task_stack.h>

#include "visit.h"

#define MAX_VISITS 128
#define DRAIN_TIMEOUT (10 * HZ)

#define ON_INTERRUPT_STACK BIT(0)
#define IN_HARD_INTERRUPT BIT(1)

static struct visit visits[MAX_VISITS];
static atomic_t refused;
/* Immune tasks that found no slot. No visit begins while there is one. */
static atomic_t slotless;

/*
 * The same in a kprobe handler as in the code that it interrupts. A handler of
 * int3 counts as an NMI, and each NMI as a hard interrupt too. The stack alone
 * is not enough, because softirqs and hard interrupts share one.
 */
static unsigned int context_of(unsigned long sp)
{
	unsigned int context = 0;

	if (!object_is_on_stack((void *)sp))
		context |= ON_INTERRUPT_STACK;
	if (hardirq_count() / HARDIRQ_OFFSET > nmi_count() / NMI_OFFSET)
		context |= IN_HARD_INTERRUPT;
	return context;
}

/* The visit of the current task, or of the interrupt, that runs on @sp. */
struct visit *rxerace_visit_find(unsigned long sp)
{
	for (struct visit *visit = visits; visit < visits + MAX_VISITS; visit++)
		if (READ_ONCE(visit->task) == current &&
		    visit->context == context_of(sp))
			return visit;
	return NULL;
}

static struct visit *claim_slot(unsigned long sp)
{
	for (struct visit *visit = visits; visit < visits + MAX_VISITS;
	     visit++) {
		if (!READ_ONCE(visit->task) &&
		    !cmpxchg(&visit->task, NULL, current)) {
			visit->context = context_of(sp);
			return visit;
		}
	}
	return NULL;
}

struct visit *rxerace_visit_begin(unsigned long sp)
{
	struct visit *visit = atomic_read(&slotless) ? NULL : claim_slot(sp);

	if (!visit)
		atomic_inc(&refused);
	return visit;
}

void rxerace_visit_end(struct visit *visit)
{
	visit->context = 0;
	visit->leaving = NULL;
	WRITE_ONCE(visit->settler, SETTLER_NONE);
	WRITE_ONCE(visit->probe, NULL);
	/* Pairs with the cmpxchg() of the next owner. */
	smp_store_release(&visit->task, NULL);
}

/*
 * Keeps points from stopping the current task, and cannot fail. Nor can it wait
 * for a slot, because the task may be about to release those that have them all.
 */
struct immunity rxerace_immunity_begin(void)
{
	struct immunity immunity = {};

	if (!rxerace_visit_find(current_stack_pointer)) {
		immunity.visit = claim_slot(current_stack_pointer);
		immunity.is_slotless = !immunity.visit;
	}
	if (immunity.is_slotless)
		atomic_inc(&slotless);
	return immunity;
}

void rxerace_immunity_end(struct immunity immunity)
{
	if (immunity.is_slotless)
		atomic_dec(&slotless);
	if (immunity.visit)
		rxerace_visit_end(immunity.visit);
}

/*
 * Waits until no task will come back to @probe. It has no watchers, and the
 * tasks that were parked behind it have been released.
 */
void rxerace_visits_drain(const struct probe *probe)
{
	unsigned long deadline = jiffies + DRAIN_TIMEOUT;

	/* Orders the watchers before the visits; see rxerace_divert(). */
	smp_mb();
	for (struct visit *visit = visits; visit < visits + MAX_VISITS;
	     visit++) {
		while (READ_ONCE(visit->probe) == probe) {
			/* With kprobes switched off, it passed unseen. */
			if (time_after(jiffies, deadline) &&
			    READ_ONCE(visit->leaving))
				rxerace_visit_end(visit);
			usleep_range(100, 200);
		}
	}
}

enum settler rxerace_settler(const struct task_struct *task)
{
	for (struct visit *visit = visits; visit < visits + MAX_VISITS; visit++)
		if (READ_ONCE(visit->task) == task && READ_ONCE(visit->settler))
			return READ_ONCE(visit->settler);
	return SETTLER_NONE;
}

/* How many arrivals were let through unseen because the table was full. */
unsigned int rxerace_visits_refused(void)
{
	return atomic_read(&refused);
}
