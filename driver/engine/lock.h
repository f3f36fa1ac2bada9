/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The order is rxerace_mutex, then rxerace_spinlock. The audit and the order
 * each have a mutex that also comes before the spinlock, and is never held together
 * with rxerace_mutex.
 *
 * rxerace_mutex serialises arming, disarming and probe registration.
 *
 * A task that reaches a point may be in any context and hold any lock. So that
 * path allocates nothing, wakes nobody unless it may sleep, and takes only
 * rxerace_spinlock, under which no other lock is taken. Everything that it
 * touches lives in fixed tables.
 */
#ifndef RXERACE_LOCK_H
#define RXERACE_LOCK_H

#include <linux/mutex.h>
#include <linux/spinlock.h>

/* For assertions only. The helpers keep points from stopping a holder. */
extern struct mutex rxerace_mutex;
extern raw_spinlock_t rxerace_spinlock;

void rxerace_mutex_lock(void);
void rxerace_mutex_unlock(void);

unsigned long rxerace_lock(void) __acquires(&rxerace_spinlock);
void rxerace_unlock(unsigned long flags) __releases(&rxerace_spinlock);
/* Whether this CPU holds the spinlock, or waits for it. */
bool rxerace_locked_here(void);

#endif
