// SPDX-License-Identifier: GPL-2.0
/* Recording each call into or out of chosen modules, with the function tracer. */
#include <linux/fs.h>
#include <linux/ftrace.h>
#include <linux/hash.h>
#include <linux/kallsyms.h>
#include <linux/module.h>
#include <linux/sched.h>
#include <linux/uaccess.h>
#include <linux/vmalloc.h>

#include "lock.h"
#include "probe.h"
#include "record.h"
#include "request.h"
#include "trace.h"

#define MAX_CALLS (1 << 18)
/* Far more than the functions of all the modules that can be recorded. */
#define SEEN_BITS 16
#define LINE_SIZE (2 * SYMBOL_SIZE + 48)

/* @callee is written last, and is 0 until then. */
struct call {
	unsigned long callee;
	unsigned long caller;
	pid_t pid;
	bool may_sleep;
	bool by_kernel;
};

/*
 * All under rxerace_mutex, but for the tracer's reads. It runs with preemption
 * off, so a module that it sees in @modules is not freed under it.
 */
static char module_names[MAX_RECORDED_MODULES][MODULE_NAME_LEN];
static struct module *modules[MAX_RECORDED_MODULES];
static int module_count;
static struct call *calls;
/* The callees so far, if only first calls are wanted; otherwise NULL. */
static unsigned long *seen;
static atomic_t call_count;
static const struct session *recorder;
static bool tracer_is_registered;

static bool is_recorded(unsigned long address)
{
	/* Pairs with the release in start(). */
	int count = smp_load_acquire(&module_count);

	if (address < MODULES_VADDR)
		return false;
	for (int i = 0; i < count; i++) {
		struct module *module = READ_ONCE(modules[i]);

		if (module && within_module_core(address, module))
			return true;
	}
	return false;
}

static bool is_first_call(unsigned long callee)
{
	u32 start = hash_long(callee, SEEN_BITS);

	for (u32 i = 0; i < BIT(SEEN_BITS); i++) {
		unsigned long *slot = &seen[(start + i) % BIT(SEEN_BITS)];
		unsigned long old = READ_ONCE(*slot) ?:
						       cmpxchg(slot, 0, callee);

		if (!old || old == callee)
			return !old;
	}
	return true;
}

/* @seen is read only once a module has shown that the recording is on. */
static bool is_wanted(unsigned long callee, unsigned long caller)
{
	if (is_recorded(callee))
		return !seen || is_first_call(callee);
	return is_recorded(caller) && !seen;
}

void rxerace_record_call(unsigned long callee, unsigned long caller,
			 bool may_sleep)
{
	int index;

	if (!is_wanted(callee, caller))
		return;
	index = atomic_fetch_add_unless(&call_count, 1, MAX_CALLS);
	if (index == MAX_CALLS)
		return;
	calls[index].caller = caller;
	calls[index].pid = current->pid;
	calls[index].may_sleep = may_sleep;
	calls[index].by_kernel = current->flags & PF_KTHREAD;
	/* Pairs with the acquire in format_call(). */
	smp_store_release(&calls[index].callee, callee);
}

/* The recursion guard has disabled preemption once. */
static void trace_call(unsigned long ip, unsigned long parent_ip,
		       struct ftrace_ops *ops, struct ftrace_regs *regs)
{
	rxerace_record_call(ip, parent_ip,
			    preempt_count() == PREEMPT_OFFSET &&
				    !irqs_disabled() && !rcu_preempt_depth() &&
				    task_is_running(current));
}

static struct ftrace_ops tracer = {
	.func = trace_call,
	.flags = FTRACE_OPS_FL_RECURSION | FTRACE_OPS_FL_RCU,
};

void rxerace_record_module(struct module *module, bool loaded)
{
	lockdep_assert_held(&rxerace_mutex);
	for (int i = 0; i < module_count; i++)
		if (!strcmp(module_names[i], module->name))
			WRITE_ONCE(modules[i], loaded ? module : NULL);
}

/* Either way it patches every function, which takes seconds under emulation. */
static int set_tracer(bool on)
{
	int err;

	if (on == tracer_is_registered)
		return 0;
	err = on ? register_ftrace_function(&tracer) :
		   unregister_ftrace_function(&tracer);
	if (!err)
		tracer_is_registered = on;
	return err;
}

static void discard(void)
{
	WRITE_ONCE(module_count, 0);
	/* A paused tracer still runs, and may have seen the old count. */
	synchronize_rcu();
	vfree(calls);
	calls = NULL;
	vfree(seen);
	seen = NULL;
}

static int start(struct request *req, const char *const *names,
		 unsigned int count, bool first_calls)
{
	int err;

	if (calls)
		return rxerace_refuse(req, -EBUSY, "already recording");
	if (count > MAX_RECORDED_MODULES)
		return rxerace_refuse(req, -E2BIG, "more than %d modules",
				      MAX_RECORDED_MODULES);
	for (unsigned int i = 0; i < count; i++) {
		strscpy(module_names[i], names[i], MODULE_NAME_LEN);
		rcu_read_lock();
		modules[i] = rxerace_find_module(names[i]);
		rcu_read_unlock();
	}
	atomic_set(&call_count, 0);
	calls = vcalloc(MAX_CALLS, sizeof(*calls));
	if (first_calls)
		seen = vcalloc(BIT(SEEN_BITS), sizeof(*seen));
	for (unsigned int i = 0; i < count && !first_calls; i++)
		if (modules[i])
			rxerace_untraced_watch(modules[i]);
	err = calls && (seen || !first_calls) ? set_tracer(true) : -ENOMEM;
	if (err) {
		rxerace_untraced_forget();
		discard();
		return err;
	}

	/* The tracer adds nothing to @calls until it sees this. */
	smp_store_release(&module_count, count);
	recorder = req->session;
	return 0;
}

int rxerace_record_start(struct request *req, const char *const *names,
			 unsigned int count, bool first_calls)
{
	int err;

	rxerace_mutex_lock();
	err = start(req, names, count, first_calls);
	rxerace_mutex_unlock();
	return err;
}

static void end_recording(void)
{
	if (!calls)
		return;
	discard();
}

/* Leaves the tracer and the probes registered, so that the next recording starts at once. */
void rxerace_record_pause(void)
{
	rxerace_mutex_lock();
	end_recording();
	rxerace_mutex_unlock();
}

/* Stops @owner's recording, or anyone's if that is NULL. */
void rxerace_record_stop(const struct session *owner)
{
	rxerace_mutex_lock();
	if (!owner || (calls && owner == recorder)) {
		end_recording();
		rxerace_untraced_forget();
		set_tracer(false);
	}
	rxerace_mutex_unlock();
}

/* Appends " MODULE:FUNCTION". */
static int format_symbol(char *to, unsigned long address)
{
	char name[KSYM_SYMBOL_LEN], *rest = name;
	const char *function;

	sprint_symbol_no_offset(name, address);
	function = strsep(&rest, " ");
	if (rest)
		rest[strcspn(rest, "]")] = '\0';
	return scnprintf(to, SYMBOL_SIZE, " %s:%s", rest ? rest + 1 : "vmlinux",
			 function);
}

static int format_call(char *line, loff_t index)
{
	int len;

	lockdep_assert_held(&rxerace_mutex);
	/* Pairs with the release in rxerace_record_call(). */
	if (!calls || !smp_load_acquire(&calls[index].callee))
		return 0;
	len = sprintf(line, "%d %s %s", calls[index].pid,
		      calls[index].by_kernel ? "kernel" : "user",
		      calls[index].may_sleep ? "sleepable" : "atomic");
	len += format_symbol(line + len, calls[index].callee);
	len += format_symbol(line + len, calls[index].caller - 1);
	/* Tells a function's calls apart, and gives no address away. */
	return len + sprintf(line + len, " %03lx\n",
			     offset_in_page(calls[index].caller));
}

/* Whole lines only. The file position counts calls. */
static ssize_t calls_read(struct file *file, char __user *to, size_t size,
			  loff_t *position)
{
	char line[LINE_SIZE];
	size_t done = 0;

	if (size < LINE_SIZE)
		return -EINVAL;
	while (size - done >= LINE_SIZE) {
		int len;

		if (*position >= MAX_CALLS)
			return done ?: -EOVERFLOW;
		rxerace_mutex_lock();
		len = format_call(line, *position);
		rxerace_mutex_unlock();
		if (!len)
			break;
		if (copy_to_user(to + done, line, len))
			return -EFAULT;
		done += len;
		++*position;
	}
	return done;
}

const struct file_operations rxerace_calls_fops = {
	.owner = THIS_MODULE,
	.open = nonseekable_open,
	.read = calls_read,
};
