// SPDX-License-Identifier: GPL-2.0
/* The "audit" file: its probes' lifetime, and the tasks that are left. */
#include <linux/debug_locks.h>
#include <linux/kmsan-checks.h>
#include <linux/module.h>
#include <linux/mutex.h>
#include <linux/sched/signal.h>
#include <linux/seq_file.h>
#include <linux/uaccess.h>

#include "audit.h"
#include "visit.h"

static const struct watch *const watch_tables[] = {
	rxerace_timer_watches,
	rxerace_object_watches,
};

/* Taken only inside a visit, so no point stops its holder. It guards these. */
static DEFINE_MUTEX(audit_mutex);
static struct kprobe kprobes[MAX_WATCHES];
static struct kprobe *registered[MAX_WATCHES];
static int probe_count, readers;
static u64 start_ns;

void *rxerace_argument(struct pt_regs *regs, unsigned int index)
{
	/* An optimised probe saves the registers in assembly. */
	kmsan_unpoison_memory(regs, sizeof(*regs));
	return (void *)regs_get_kernel_argument(regs, index);
}

/* copy_from_kernel_nofault() would have KMSAN report a freed source. */
bool rxerace_peek(void *to, const void *from, size_t size)
{
	if ((unsigned long)from < PAGE_OFFSET)
		return false;
	pagefault_disable();
	for (size_t done = 0; done < size; done += sizeof(long))
		__get_kernel_nofault(to + done, from + done, long, fault);
	pagefault_enable();
	return true;
fault:
	pagefault_enable();
	return false;
}

/*
 * A point may share one of these functions. On ftrace, kprobes warns at the end
 * if a probe with a post-handler has joined one that had none.
 */
static void share_with_points(struct kprobe *kprobe, struct pt_regs *regs,
			      unsigned long flags)
{
}

void rxerace_watch_init(struct kprobe *kprobe, const char *symbol,
			kprobe_pre_handler_t handler)
{
	*kprobe = (struct kprobe){
		.symbol_name = symbol,
		.pre_handler = handler,
	};
	if (IS_ENABLED(CONFIG_KPROBES_ON_FTRACE))
		kprobe->post_handler = share_with_points;
}

static int start_watching(void)
{
	probe_count = 0;
	for (size_t i = 0; i < ARRAY_SIZE(watch_tables); i++) {
		for (const struct watch *watch = watch_tables[i]; watch->symbol;
		     watch++) {
			if (WARN_ON(probe_count == MAX_WATCHES))
				return -ENOSPC;
			registered[probe_count] = &kprobes[probe_count];
			rxerace_watch_init(&kprobes[probe_count++],
					   watch->symbol, watch->handler);
		}
	}
	rxerace_timers_forget();
	rxerace_objects_forget();
	start_ns = ktime_get_ns();
	return register_kprobes(registered, probe_count);
}

static int count_reader(int change)
{
	struct visit *visit = rxerace_visit_begin(current_stack_pointer);
	int err = 0;

	mutex_lock(&audit_mutex);
	if (!readers)
		err = start_watching();
	if (!err)
		readers += change;
	if (!err && !readers)
		unregister_kprobes(registered, probe_count);
	mutex_unlock(&audit_mutex);
	if (visit)
		rxerace_visit_end(visit);
	return err;
}

/* An idle worker is in TASK_IDLE, so one in any other wait is inside a work. */
static const char *remark_on(const struct task_struct *task)
{
	unsigned int state = READ_ONCE(task->__state);

	if (state & TASK_UNINTERRUPTIBLE && !(state & TASK_NOLOAD))
		return "waiting";
	if (task->flags & PF_WQ_WORKER)
		return state & TASK_INTERRUPTIBLE ? "waiting" : NULL;
	if (task->flags & PF_KTHREAD && !task->exit_state &&
	    task->start_time > start_ns)
		return "thread";
	return NULL;
}

static void show_tasks(struct seq_file *file)
{
	struct task_struct *process, *task;

	rcu_read_lock();
	for_each_process_thread(process, task) {
		const char *remark = remark_on(task);

		if (remark && !rxerace_settler(task))
			seq_printf(file, "%s %d %.*s\n", remark, task->pid,
				   (int)strcspn(task->comm, "\n"), task->comm);
	}
	rcu_read_unlock();
}

static int audit_show(struct seq_file *file, void *unused)
{
	struct visit *visit = rxerace_visit_begin(current_stack_pointer);

	if (!visit)
		return -EBUSY;
	seq_printf(file, "jiffies %lu\n", jiffies);
	if (IS_ENABLED(CONFIG_LOCKDEP))
		seq_printf(file, "lockdep %d\n", READ_ONCE(debug_locks));
	rxerace_timers_show(file);
	rxerace_objects_show(file);
	show_tasks(file);
	rxerace_visit_end(visit);
	return 0;
}

static int audit_open(struct inode *inode, struct file *file)
{
	int err = capable(CAP_SYS_ADMIN) ? count_reader(1) : -EPERM;

	if (err)
		return err;
	err = single_open(file, audit_show, NULL);
	if (err)
		count_reader(-1);
	return err;
}

static int audit_release(struct inode *inode, struct file *file)
{
	count_reader(-1);
	return single_release(inode, file);
}

const struct file_operations rxerace_audit_fops = {
	.owner = THIS_MODULE,
	.open = audit_open,
	.read = seq_read,
	.llseek = seq_lseek,
	.release = audit_release,
};
