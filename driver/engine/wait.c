// SPDX-License-Identifier: GPL-2.0
/* Waits that end by themselves: what a sleeper waits for, and delayed work. */
#include <linux/sched/task_stack.h>
#include <asm/unwind.h>

#include "audit.h"
#include "init.h"
#include "names.h"
#include "settle.h"

#define MAX_DEPTH 12
#define SHORT_DELAY msecs_to_jiffies(20)

static const struct {
	const char *prefix;
	enum wait_kind kind;
} wait_functions[] = {
	{ "synchronize_rcu", WAIT_RCU },
	{ "__wait_rcu_gp", WAIT_RCU },
	{ "exp_funnel_lock", WAIT_RCU },
	{ "rcu_barrier", WAIT_RCU },
	{ "rcu_sync_enter", WAIT_RCU },
	{ "kvfree_rcu_barrier", WAIT_RCU },
	{ "flush_rcu_work", WAIT_RCU },
	{ "__synchronize_srcu", WAIT_SRCU },
	{ "synchronize_srcu", WAIT_SRCU },
	{ "srcu_barrier", WAIT_SRCU },
	{ "msleep", WAIT_TIMER },
	{ "usleep_range", WAIT_TIMER },
	{ "do_nanosleep", WAIT_TIMER },
	{ "schedule_timeout_uninterruptible", WAIT_TIMER },
	{ "wait_task_inactive", WAIT_TIMER },
	{ "reclaim_throttle", WAIT_TIMER },
	/* A queue pair whose CQ has no handler is drained by timed polls. */
	{ "__ib_drain_", WAIT_TIMER },
	/*
	 * 9p is the only I/O that leaves the guest, and some task waits here for
	 * each request. Other I/O, as to a target, may need a parked task.
	 */
	{ "p9_client_", WAIT_HOST },
	{ "p9_virtio_", WAIT_HOST },
	/* Under KVM, the host may have to read a page of a restored guest. */
	{ "kvm_async_pf_task_wait_schedule", WAIT_HOST },
};

/* When the latest short delayed work is due, in jiffies. */
static unsigned long delayed_work_due;

static u8 kind_of_function(const char *name)
{
	for (size_t i = 0; i < ARRAY_SIZE(wait_functions); i++)
		if (str_has_prefix(name, wait_functions[i].prefix))
			return wait_functions[i].kind;
	return WAIT_OTHER;
}

static struct name_cache kinds = { kind_of_function };

/* The caller's RCU section keeps a dead task's stack mapped. */
enum wait_kind rxerace_wait_kind(struct task_struct *task)
{
	enum wait_kind kind = WAIT_OTHER;
	struct unwind_state state;

	RCU_LOCKDEP_WARN(!rcu_read_lock_held(), "unwinding outside RCU");
	if (!task_stack_page(task))
		return WAIT_OTHER;
	unwind_start(&state, task, NULL, NULL);
	for (int depth = 0; depth < MAX_DEPTH && !unwind_done(&state);
	     depth++) {
		unsigned long address = unwind_get_return_address(&state);

		/* A call may be the last instruction of its function. */
		if (address)
			kind = rxerace_kind_at(&kinds, address - 1);
		if (!address || kind != WAIT_OTHER)
			break;
		unwind_next_frame(&state);
	}
	return kind;
}

/* Both probed functions take (cpu, queue, work, delay). */
static int note_delayed_work(struct kprobe *kprobe, struct pt_regs *regs)
{
	struct delayed_work *work = rxerace_argument(regs, 2);
	unsigned long delay = (unsigned long)rxerace_argument(regs, 3);
	unsigned long due = jiffies + delay + 1;

	if (delay && delay <= SHORT_DELAY && current_work() != &work->work &&
	    (!rxerace_delayed_work_due() ||
	     time_after(due, READ_ONCE(delayed_work_due))))
		WRITE_ONCE(delayed_work_due, due);
	return 0;
}

/* Some work was delayed briefly, not by itself, and may not have started. */
bool rxerace_delayed_work_due(void)
{
	unsigned long due = READ_ONCE(delayed_work_due);

	return time_in_range(jiffies, due - SHORT_DELAY - 1, due);
}

static struct kprobe queue_probe, modify_probe;
static struct kprobe *delay_probes[] = { &queue_probe, &modify_probe };

int rxerace_waits_init(void)
{
	rxerace_watch_init(&queue_probe, "queue_delayed_work_on",
			   note_delayed_work);
	rxerace_watch_init(&modify_probe, "mod_delayed_work_on",
			   note_delayed_work);
	return register_kprobes(delay_probes, ARRAY_SIZE(delay_probes));
}

void rxerace_waits_exit(void)
{
	unregister_kprobes(delay_probes, ARRAY_SIZE(delay_probes));
}
