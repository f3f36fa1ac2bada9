// SPDX-License-Identifier: GPL-2.0
/* The engine's two locks. No point stops a task that holds either. */
#include <linux/irqflags.h>
#include <linux/percpu.h>

#include "lock.h"
#include "visit.h"

DEFINE_MUTEX(rxerace_mutex);
DEFINE_RAW_SPINLOCK(rxerace_spinlock);

/* Lets a probe on a function that we call under the lock stand back. */
static DEFINE_PER_CPU(bool, locked);
/* Under rxerace_mutex: what its holder must undo. */
static struct immunity holder_immunity;

unsigned long rxerace_lock(void) __acquires(&rxerace_spinlock)
{
	unsigned long flags;

	local_irq_save(flags);
	this_cpu_write(locked, true);
	raw_spin_lock(&rxerace_spinlock);
	return flags;
}

void rxerace_unlock(unsigned long flags) __releases(&rxerace_spinlock)
{
	raw_spin_unlock(&rxerace_spinlock);
	this_cpu_write(locked, false);
	local_irq_restore(flags);
}

bool rxerace_locked_here(void)
{
	return this_cpu_read(locked);
}

/* A task that parked with the mutex, or in its queue, could never be disarmed. */
void rxerace_mutex_lock(void)
{
	struct immunity immunity = rxerace_immunity_begin();

	mutex_lock(&rxerace_mutex);
	holder_immunity = immunity;
}

void rxerace_mutex_unlock(void)
{
	struct immunity immunity = holder_immunity;

	mutex_unlock(&rxerace_mutex);
	rxerace_immunity_end(immunity);
}
