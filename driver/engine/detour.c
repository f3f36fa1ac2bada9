// SPDX-License-Identifier: GPL-2.0
/*
 * A kprobe handler cannot sleep. Ours only sends the task on a detour, which
 * runs in the probed function's own context and then goes back to the probe.
 */
#include <linux/kmsan-checks.h>
#include <linux/module.h>
#include <linux/sched/task_stack.h>
#include <linux/uaccess.h>

#include "detour.h"
#include "lock.h"
#include "point.h"
#include "probe.h"
#include "visit.h"

static_assert(offsetof(struct detour_frame, resume) == FRAME_RESUME);
static_assert(offsetof(struct detour_frame, stack_args) == FRAME_STACK_ARGS);

/*
 * An NMI, or the code that enters an interrupt or preempts the task, shares the
 * visit and may reach the same probe first. Only the detour itself comes with
 * the stack that it left, or from rxerace_call(), which keeps the frame in rbx.
 * An interrupt's entry clears that register.
 */
static bool is_back(const struct visit *visit, const struct pt_regs *regs)
{
	const struct detour_frame *frame = READ_ONCE(visit->leaving);

	return frame && (regs->sp == (unsigned long)&frame->caller ||
			 regs->bx == (unsigned long)frame);
}

int rxerace_divert(struct kprobe *kprobe, struct pt_regs *regs)
{
	struct probe *probe = container_of(kprobe, struct probe, kprobe);
	struct visit *visit;

	kmsan_unpoison_memory(regs, sizeof(*regs));
	visit = rxerace_visit_find(regs->sp);
	if (visit) {
		if (visit->probe == probe && is_back(visit, regs))
			rxerace_visit_end(visit);
		return 0;
	}
	if (!rxerace_probe_is_watched(probe) || rxerace_locked_here())
		return 0;
	visit = rxerace_visit_begin(regs->sp);
	if (!visit)
		return 0;

	/* Either rxerace_visits_drain() sees us, or we see that it has begun. */
	smp_store_mb(visit->probe, probe);
	if (!rxerace_probe_is_watched(probe)) {
		rxerace_visit_end(visit);
		return 0;
	}
	regs->ip = (unsigned long)rxerace_detour_entry;
	return 1;
}

/* A task's stack ends in its pt_regs. An interrupt stack may just end. */
static bool can_copy_stack_args(struct detour_frame *frame)
{
	unsigned long word;

	return object_is_on_stack(frame) ||
	       !get_kernel_nofault(word,
				   &frame->stack_args[STACK_ARG_WORDS - 1]);
}

/*
 * Calls the function from here, to see it return. That may be long after the
 * probe has gone, so only a reference on this module is kept meanwhile.
 */
static void call_and_watch_return(struct detour_frame *frame, struct hit *hit)
{
	struct visit *visit;

	rxerace_call(frame);
	frame->resume = (unsigned long)rxerace_detour_return;

	visit = rxerace_visit_begin((unsigned long)frame);
	if (visit) {
		hit->at_return = true;
		hit->result = frame->ax;
		rxerace_hit(hit);
		frame->ax = hit->result;
	}
	module_put(THIS_MODULE);
	if (visit)
		rxerace_visit_end(visit);
}

void rxerace_detour(struct detour_frame *frame)
{
	struct visit *visit = rxerace_visit_find((unsigned long)frame);
	struct hit hit = { .address = visit->probe->kprobe.addr };
	bool watch_return;

	/* KMSAN does not see what assembly writes. */
	kmsan_unpoison_memory(frame, FRAME_STACK_ARGS);
	hit.caller = frame->caller;
	memcpy(hit.args, frame->args, sizeof(hit.args));
	rxerace_hit(&hit);

	if (hit.forced) {
		frame->ax = hit.result;
		frame->resume = (unsigned long)rxerace_detour_return;
		rxerace_visit_end(visit);
		return;
	}

	watch_return = READ_ONCE(visit->probe->watchers[true]) &&
		       can_copy_stack_args(frame) &&
		       try_module_get(THIS_MODULE);
	frame->resume = (unsigned long)hit.address;
	WRITE_ONCE(visit->leaving, frame);
	if (watch_return)
		call_and_watch_return(frame, &hit);
}

/* Calls a function that is not exported, and so may have no IBT landing pad. */
unsigned long rxerace_call_address(unsigned long function, unsigned long arg1,
				   unsigned long arg2, unsigned long arg3)
{
	struct detour_frame frame = {
		.args = { arg1, arg2, arg3 },
		.resume = function,
	};

	rxerace_call(&frame);
	return frame.ax;
}
