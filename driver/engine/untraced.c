// SPDX-License-Identifier: GPL-2.0
/*
 * The function tracer does not see most of lib/, which has the look-ups, the user
 * copies and the string functions. So each such function that a recorded module
 * calls gets a kprobe. All under rxerace_mutex.
 */
#include <linux/kallsyms.h>
#include <linux/module.h>
#include <linux/uaccess.h>
#include <asm/text-patching.h>

#include "compat.gen.h"
#include "probe.h"
#include "record.h"

#define MAX_UNTRACED 256
#define MAX_CALLEES 2048

/* The compiler and the debugging options add these, and they are too hot to probe. */
static const char *const instrumentation[] = {
	"__asan_", "__kasan_", "kasan_",    "__ubsan_",	   "__sanitizer_",
	"__x86_",  "__SCT__",  "__fentry_", "__list_",	   "__stack_chk",
	"debug_",  "lock_",    "lockdep_",  "trace_",	   "rcu_",
	"mem",	   "preempt_", "check_",    "__this_cpu_", "__bitmap_",
	"_find_",  "__sw_",    "_printk",   "__dynamic_",  "___ratelimit",
	"ftrace_",
};

/* The first @probe_count of @registered point into @probes. */
static struct kprobe probes[MAX_UNTRACED];
static struct kprobe *registered[MAX_UNTRACED];
static int probe_count;
static unsigned long callees[MAX_CALLEES];
static int callee_count;

/* A breakpoint counts as an NMI. */
static int note_call(struct kprobe *kprobe, struct pt_regs *regs)
{
	if (!kprobe_ftrace(kprobe))
		rxerace_record_call((unsigned long)kprobe->addr,
				    regs_get_kernel_stack_nth(regs, 0),
				    preempt_count() == NMI_OFFSET +
							       HARDIRQ_OFFSET &&
					    regs->flags & X86_EFLAGS_IF &&
					    !rcu_preempt_depth() &&
					    task_is_running(current));
	return 0;
}

static bool is_new(unsigned long callee)
{
	for (int i = 0; i < callee_count; i++)
		if (callees[i] == callee)
			return false;
	if (callee_count == MAX_CALLEES)
		return false;
	callees[callee_count++] = callee;
	return true;
}

/* The tracer has a nop at the start of each function that it sees, or a call. */
static bool is_traced(const u8 *entry)
{
	return rxerace_after_tracer_nop((unsigned long)entry) ||
	       entry[0] == CALL_INSN_OPCODE ||
	       entry[ENDBR_INSN_SIZE] == CALL_INSN_OPCODE;
}

static bool is_untraced_function(unsigned long address)
{
	char name[KSYM_SYMBOL_LEN];
	u8 code[ENDBR_INSN_SIZE + CALL_INSN_SIZE];

	if (copy_from_kernel_nofault(code, (void *)address, sizeof(code)) ||
	    is_traced(code))
		return false;
	sprint_symbol(name, address);
	for (size_t i = 0; i < ARRAY_SIZE(instrumentation); i++)
		if (str_has_prefix(name, instrumentation[i]))
			return false;
	return strstr(name, "+0x0/");
}

static void probe_callee(unsigned long callee)
{
	struct kprobe *probe = &probes[probe_count];

	if (callee < __START_KERNEL_map || callee >= MODULES_VADDR ||
	    probe_count == MAX_UNTRACED || !is_new(callee) ||
	    !is_untraced_function(callee))
		return;
	*probe = (struct kprobe){
		.addr = (kprobe_opcode_t *)callee,
		.pre_handler = note_call,
		.post_handler = rxerace_keep_unoptimised,
	};
	if (!register_kprobe(probe))
		registered[probe_count++] = probe;
}

/* A byte that only looks like a call hardly ever leads to a function's entry. */
void rxerace_untraced_watch(const struct module *module)
{
#ifdef HAVE_MODULE_MEM
	const u8 *text = module->mem[MOD_TEXT].base;
	const u8 *end = text + module->mem[MOD_TEXT].size;
#else
	const u8 *text = module->core_layout.base;
	const u8 *end = text + module->core_layout.text_size;
#endif

	for (; text + CALL_INSN_SIZE <= end; text++) {
		s32 offset;

		if (*text != CALL_INSN_OPCODE)
			continue;
		memcpy(&offset, text + 1, sizeof(offset));
		probe_callee((unsigned long)text + CALL_INSN_SIZE + offset);
	}
}

void rxerace_untraced_forget(void)
{
	unregister_kprobes(registered, probe_count);
	probe_count = 0;
	callee_count = 0;
}
