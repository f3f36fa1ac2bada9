// SPDX-License-Identifier: GPL-2.0
/*
 * Timers, delayed work and RCU callbacks whose functions are under test.
 *
 * Only arming is probed. Whether a timer is still pending is read from the
 * timer itself, whose memory its owner may have freed long ago.
 */
#include <linux/hrtimer.h>
#include <linux/module.h>
#include <linux/seq_file.h>

#include "audit.h"
#include "compat.gen.h"
#include "lock.h"
#include "names.h"

#define MAX_TIMERS 512

enum timer_kind {
	KIND_TIMER,
	KIND_WORK,
	KIND_HRTIMER
};

/*
 * struct armed_timer - one that has been armed, and may be pending
 * @timer: a timer_list or an hrtimer, or NULL in a free slot
 * @function: its callback, or its work's
 * @when: the jiffies at which it was last armed
 */
struct armed_timer {
	const void *timer;
	unsigned long function;
	enum timer_kind kind;
	unsigned long when;
};

static struct armed_timer timers[MAX_TIMERS];
static unsigned int used, lost;
/* A reader that sees this unchanged knows that nothing was armed meanwhile. */
static atomic_t armings;

/* How the stack's callbacks are named, for when it is not in modules. */
static const char *const stack_prefixes[] = {
	"cm_",		 "cma_",  "ib_",
	"iw_",		 "iwcm_", "process_one_req",
	"rdma_",	 "rds_",  "retransmit_timer",
	"rnr_nak_timer", "rxe_",  "siw_",
	"timeout_sends", "ucma_", "uverbs_",
};

static u8 has_stack_prefix(const char *name)
{
	for (size_t i = 0; i < ARRAY_SIZE(stack_prefixes); i++)
		if (str_has_prefix(name, stack_prefixes[i]))
			return true;
	return false;
}

static struct name_cache built_in = { has_stack_prefix };

static bool is_tested(unsigned long function)
{
	if (function >= MODULES_VADDR)
		return !within_module(function, THIS_MODULE);
	return IS_BUILTIN(CONFIG_INFINIBAND) &&
	       rxerace_kind_at(&built_in, function);
}

/* A pending timer is in a list, whose link to it is checked too. */
static bool timer_is_pending(const struct armed_timer *armed, long *left_ms)
{
	const struct delayed_work *work =
		container_of(armed->timer, struct delayed_work, timer);
	struct timer_list timer;
	unsigned long function;
	const void *link;

	if (!rxerace_peek(&timer, armed->timer, sizeof(timer)) ||
	    !rxerace_peek(&link, timer.entry.pprev, sizeof(link)) ||
	    link != armed->timer)
		return false;
	function = (unsigned long)timer.function;
	if (armed->kind == KIND_WORK &&
	    !rxerace_peek(&function, &work->work.func, sizeof(function)))
		return false;
	*left_ms = (long)(timer.expires - jiffies) * MSEC_PER_SEC / HZ;
	return function == armed->function;
}

static bool hrtimer_is_pending(const struct armed_timer *armed, long *left_ms)
{
	struct hrtimer timer;

	if (!rxerace_peek(&timer, armed->timer, sizeof(timer)) ||
	    (unsigned long)ACCESS_PRIVATE(&timer, function) !=
		    armed->function ||
	    !hrtimer_is_queued(&timer))
		return false;
	*left_ms = ktime_to_ms(hrtimer_expires_remaining(&timer));
	return true;
}

static bool is_pending(const struct armed_timer *armed, long *left_ms)
{
	return armed->kind == KIND_HRTIMER ?
		       hrtimer_is_pending(armed, left_ms) :
		       timer_is_pending(armed, left_ms);
}

/* One that was noted just now may be on its way into the timer wheel. */
static bool is_spent(const struct armed_timer *armed)
{
	long left_ms;

	return time_after(jiffies, armed->when + HZ / 10) &&
	       !is_pending(armed, &left_ms);
}

static void drop_spent(void)
{
	lockdep_assert_held(&rxerace_spinlock);
	for (unsigned int i = used; i--;)
		if (is_spent(&timers[i]))
			timers[i] = timers[--used];
}

static struct armed_timer *slot_for(const void *timer)
{
	for (unsigned int i = 0; i < used; i++)
		if (timers[i].timer == timer)
			return &timers[i];
	if (used == MAX_TIMERS)
		drop_spent();
	return used < MAX_TIMERS ? &timers[used++] : NULL;
}

static void note(const void *timer, unsigned long function,
		 enum timer_kind kind)
{
	struct armed_timer *armed;
	unsigned long flags;

	if (!is_tested(function) || rxerace_locked_here())
		return;
	flags = rxerace_lock();
	armed = slot_for(timer);
	if (armed)
		*armed = (struct armed_timer){ timer, function, kind, jiffies };
	else
		lost++;
	atomic_inc(&armings);
	rxerace_unlock(flags);
}

/* The caller's timer may be bad. It is for the kernel to find that, not us. */
static unsigned long peek_function(const void *member)
{
	unsigned long function;

	return rxerace_peek(&function, member, sizeof(function)) ? function : 0;
}

static int note_timer(struct kprobe *kprobe, struct pt_regs *regs)
{
	struct timer_list *timer = rxerace_argument(regs, 0);
	struct delayed_work *work =
		container_of(timer, struct delayed_work, timer);
	unsigned long function = peek_function(&timer->function);

	if (function == (unsigned long)delayed_work_timer_fn)
		note(timer, peek_function(&work->work.func), KIND_WORK);
	else
		note(timer, function, KIND_TIMER);
	return 0;
}

static int note_hrtimer(struct kprobe *kprobe, struct pt_regs *regs)
{
	struct hrtimer *timer = rxerace_argument(regs, 0);

	note(timer, peek_function(&ACCESS_PRIVATE(timer, function)),
	     KIND_HRTIMER);
	return 0;
}

/* A flush runs these. They are counted, since one may queue another. */
static int note_rcu_callback(struct kprobe *kprobe, struct pt_regs *regs)
{
	if (is_tested((unsigned long)rxerace_argument(regs, 1)))
		atomic_inc(&armings);
	return 0;
}

const struct watch rxerace_timer_watches[] = {
	{ "add_timer", note_timer },
#ifdef HAVE_ADD_TIMER_GLOBAL
	{ "add_timer_global", note_timer },
#endif
	{ "add_timer_on", note_timer },
	{ "mod_timer", note_timer },
	{ "timer_reduce", note_timer },
	{ "hrtimer_start_range_ns", note_hrtimer },
	{ "call_rcu", note_rcu_callback },
	{}
};

void rxerace_timers_show(struct seq_file *file)
{
	unsigned long flags = rxerace_lock();
	long left_ms;

	drop_spent();
	seq_printf(file, "armings %u\n", atomic_read(&armings));
	if (lost)
		seq_printf(file, "lost %u timers\n", lost);
	for (unsigned int i = 0; i < used; i++)
		if (is_pending(&timers[i], &left_ms))
			seq_printf(
				file, "%s %ld %ps\n",
				timers[i].kind == KIND_WORK ? "work" : "timer",
				max(left_ms, 0L), (void *)timers[i].function);
	rxerace_unlock(flags);
}

/* The probes are not registered. */
void rxerace_timers_forget(void)
{
	used = 0;
	lost = 0;
}
