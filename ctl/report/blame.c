// SPDX-License-Identifier: GPL-2.0
/* Choosing the function that a title names. */
#include <string.h>

#include "report/internal.h"

/* clang-format off */

/* These print the report, and are no part of what it is about. */
static const char *const reporters[] = {
	"*dump_stack*", "show_stack", "show_regs*", "show_trace_log_lvl", "dump_backtrace",
	"*kasan*", "__asan_*", "*kmsan*", "__msan_*", "*ubsan*", "__sanitizer_*",
	"print_report", "print_address_description", "check_memory_region*",
	"check_region_inline", "check_slab_allocation", "poison_slab_object",
	"panic", "vpanic", "check_panic_on_warn", "__warn*", "warn_slowpath*",
	"*report_bug*", "fixup_bug", "handle_bug", "*invalid_op", "do_trap",
	"do_error_trap", "die", "die_addr", "__die*", "page_fault_oops",
	"print_*_bug", "print_bad_irq_dependency", "check_noncircular",
	"check_prev*_add", "check_deadlock", "check_irq_usage", "validate_chain",
	"valid_state", "mark_lock*", "mark_usage", "lockdep_rcu_suspicious",
	"__might_resched", "*__might_sleep", "__schedule_bug", "spin_bug", "spin_dump",
	"assign_lock_key", "bad_page", "sched_show_task", "nmi_*_backtrace*",
	"kmemleak_alloc*", "kmemleak_vmalloc", "*create_object", "*kcsan*", "rwlock_bug",
	"object_err", "*slab_err", "print_trailer", "check_bytes_and_report",
	"check_preemption_disabled", "fail_dump", "should_fail*",
	NULL,
};

/* These do what they are told, so the fault is their caller's. */
static const char *const helpers[] = {
	/* Locks */
	"*lockdep*", "*lock_acquire*", "*lock_release*", "*lock_class*", "*_held_locks",
	"*spin_*lock*", "*raw_spin_rq*", "*read_lock*", "*read_trylock*", "*read_unlock*",
	"*write_lock*", "*write_trylock*", "*write_unlock*", "mutex_*", "__mutex_*",
	"rt_mutex_*", "osq_*", "down", "*down_read*", "*down_write*", "down_trylock",
	"*up_read*", "*up_write*", "*bh_enable*", "*bh_disable*", "trace_hardirqs_*",
	"*might_fault*", "debug_check_no_locks_freed", "owner_on_cpu", "trace_softirq*",
	"*perf_trace*", "*seqprop_assert*", "lock_page*", "unlock_page*", "*folio_unlock*",
	/* Counts and containers */
	"refcount_*", "kref_*", "*ref_tracker*", "*kobject_*", "put_device",
	"*list_add*", "*list_del*", "*list_move*", "*list_replace*", "*list_splice*",
	"klist_*", "rb_*", "__rb_*", "xas_start", "xas_load", "xas_find*", "ida_free",
	"*rhashtable_lookup*", "*debug_object*", "*_is_static_object",
	"*cleanup_srcu_struct*", "iput", "iput_final", "ihold", "*dput*", "drop_nlink",
	/* Memory and strings */
	"*malloc*", "*zalloc*", "*calloc*", "*krealloc*", "*kmem_cache*", "*slab_*",
	"allocate_slab", "*alloc_page*", "__alloc_frozen_pages*", "*folio_alloc*", "warn_alloc",
	"kfree", "kvfree", "*kfree_skb*", "__phys_addr", "*check_heap_object", "*check_object*",
	"*memcpy*", "*memmove*", "*memset*", "*memcmp*", "*memchr*", "*memdup*",
	"*strcmp*", "*strncmp*", "*strcpy*", "*strncpy*", "*strlcpy*", "*strscpy*",
	"*strlen*", "*strnlen*", "*strchr*", "*strstr*", "*strdup*", "*strndup*",
	"read_word_at_a_time", "__fortify_*", "fortify_panic", "crc32*",
	"*copy_to_user*", "*copy_from_user*", "*copy_*to_iter*", "*copy_*from_iter*",
	"copy_*_kernel_nofault",
	"*get_user*", "*put_user*", "copyin", "copyout", "*strnstr*", "crc16*", "crc_itu_t",
	"extract_user_to_sg", "extract_iter_to_sg", "*filemap_alloc_folio*",
	"__filemap_get_folio*", "pagecache_get_page", "*read_cache_page*",
	"do_read_cache_folio", "find_lock_entries", "truncate_inode_pages_range",
	/* Printing */
	"*printk*", "*snprintf", "*scnprintf", "*asprintf*", "*string*", "*pointer*",
	"va_format", "*dev_info*", "*dev_notice*", "*dev_warn*", "*dev_err*", "*dev_crit*",
	"*dev_alert*", "*dev_emerg*", "*hex_dump*", "*print_tainted*", "get_taint",
	"*panic*", "warn_bogus*", "*assertfail*", "arch_stack_walk", "stack_trace_*",
	/* Work, timers and waking */
	"*queue_work*", "*queue_delayed_work*", "insert_work", "*flush_work*",
	"*cancel_work_sync", "__cancel_work_timer", "*grab_pending", "drain_workqueue",
	"destroy_workqueue", "*del_timer*", "*timer_delete*", "lock_timer_base", "__mod_timer",
	"complete", "*wait_for_completion*", "*__wake_up*", "finish_wait", "kthread_stop*",
	"sk_stop_timer_sync",
	/* The driver core */
	"*device_add*", "*device_del*", "*device_unregister*", "*device_destroy*",
	"*device_release*", "device_remove_file", "*sysfs_remove*", "add_uevent_var",
	"*unregister_netdev*", "*_indirect_thunk_*", "get_device_parent",
	"devres_release_all", "device_for_each_child*", "rollback_registered*",
	NULL,
};

static const char *const waits[] = {
	"*sched*", "*switch*", "*wait*", "*completion*", "*_lock*", "*_slowlock*",
	"*down*", "*rwsem*", "*synchronize*", "*rcu_barrier*", "*kthread*",
	"*cancel_delayed_work*", "msleep*", "usleep_range*",
	NULL,
};

static const char *const grace_periods[] = {
	"*synchronize_rcu*", "*synchronize_srcu*", "*synchronize_net*",
	NULL,
};

/* These hand control to a subsystem. */
static const char *const dispatchers[] = {
	"process_one_work", "process_scheduled_works", "kthread", "ret_from_fork*",
	"smpboot_thread_fn", "*do_softirq*", "handle_softirqs", "call_timer_fn",
	"*hrtimer_run*", "tasklet_*action*", "*netif_receive_skb*", "cpu_startup_entry",
	"*do_syscall_*", "*do_fast_syscall_*", "x64_sys_call", "ia32_sys_call",
	"vfs_read*", "vfs_write*", "vfs_ioctl", "*_sys_ioctl", "*_sys_connect",
	"do_dentry_open", "*mmap_region", "sock_sendmsg*", "sock_recvmsg*",
	"*sock_release", "rtnetlink_rcv_msg", "netlink_dump", "__fput",
	"task_work_run", "*exit_to_user*", "*_run_timers*", "run_timer_softirq",
	"run_ksoftirqd", "start_secondary", "vfs_iter_*", "do_iter_*", "new_sync_*",
	"*compat_ioctl*", "blkdev_ioctl", "do_mmap", "vfs_open", "__sys_setsockopt",
	"sock_common_setsockopt", "__sys_listen", "kernel_listen", "kernel_accept",
	"sk_common_release", "sock_mmap", "sock_do_ioctl", "sock_ioctl",
	"compat_sock_ioctl*", "nfnetlink_rcv_msg", "*_sys_socketpair", "__do_fault",
	NULL,
};

/* Every command of a kind passes these, on its way into the stack. */
static const char *const entrances[] = {
	"entry_*", "*_sys_*", "ksys_*", "SYSC_*", "SyS_*", "__vfs_*", "do_SYSENTER_32",
	"worker_thread", "asm_*", "sysvec_*", "*irq_exit*", "netlink_*", "__sock_*",
	"ucma_write", "ib_uverbs_write", "ib_uverbs_ioctl", "ib_uverbs_cmd_verbs",
	"ib_uverbs_run_method", "*_INVOKE_WRITE", "rdma_nl_rcv*", "rxerace_*",
	NULL,
};

/* clang-format on */

static const char *const pass_throughs[] = {
	"rxerace_detour*",
	"rxerace_call*",
	"rxerace_op_*",
	NULL,
};

bool name_matches(const char *name, const char *const *patterns)
{
	for (; patterns && *patterns; patterns++)
		if (wildcard_match(*patterns, name))
			return true;
	return false;
}

bool function_is_plumbing(const char *name)
{
	return name_matches(name, reporters) || name_matches(name, helpers) ||
	       name_matches(name, dispatchers) || name_matches(name, entrances);
}

static size_t count_reporters(const struct frames *frames)
{
	size_t count = 0;

	for (size_t i = 0; i < frames->n; i++) {
		if (name_matches(frames->v[i].name, reporters))
			count = i + 1;
		else if (!frames->v[i].inlined)
			break;
	}
	return count;
}

/* A stall is reported from the timer interrupt, on top of the stalled code. */
static size_t count_timer_tick(const struct frames *frames)
{
	for (size_t i = 0; i < frames->n; i++)
		if (streq(frames->v[i].name,
			  "asm_sysvec_apic_timer_interrupt") ||
		    streq(frames->v[i].name, "apic_timer_interrupt"))
			return i + 1;
	return 0;
}

void drop_reporters(struct frames *frames, enum report_kind kind)
{
	size_t count = kind == REPORT_STALL ? count_timer_tick(frames) : 0;

	count = count ?: count_reporters(frames);
	if (!count)
		return;
	frames->n -= count;
	memmove(frames->v, frames->v + count, frames->n * sizeof(*frames->v));
}

static bool can_be_at_fault(const struct frames *frames,
			    const struct frame *frame,
			    const struct format *format)
{
	if (frame->inlined)
		return false;
	/* Below a helper, a pass-through only made the call for the kernel. */
	if (frame->ours && name_matches(frame->name, pass_throughs)) {
		while (frame > frames->v && frame[-1].inlined)
			frame--;
		return frame == frames->v;
	}
	return frame->ours || !(name_matches(frame->name, format->helpers) ||
				name_matches(frame->name, reporters) ||
				name_matches(frame->name, helpers));
}

/* Whoever waits for these is a victim, so all such hangs share a title. */
static bool is_shared_wait(const struct frame *frame)
{
	return name_matches(frame->name, grace_periods) ||
	       strstr(frame->name, "rtnl_lock");
}

static const struct frame *blame_hang(const struct frames *frames,
				      const struct format *format)
{
	vec_for_each(frame, frames)
		if (!frame->inlined && is_shared_wait(frame))
			return frame;
	vec_for_each(frame, frames)
		if (can_be_at_fault(frames, frame, format) &&
		    (frame->ours || !name_matches(frame->name, waits)))
			return frame;
	return NULL;
}

/* A loop is caught anywhere inside itself, so its entry is what is named. */
static const struct frame *blame_stall(const struct frames *frames,
				       const struct format *format)
{
	const struct frame *first = NULL, *entry = NULL;

	vec_for_each(frame, frames) {
		if (!can_be_at_fault(frames, frame, format))
			continue;
		if (strstr(frame->name, "smp_call_function"))
			return frame;
		if (name_matches(frame->name, dispatchers))
			return entry ?: frame;
		if (frame->ours && !first)
			return frame;
		first = first ?: frame;
		if (!frame->ours)
			entry = frame;
	}
	return first;
}

const struct frame *blame(const struct frames *frames,
			  const struct format *format)
{
	if (format->kind == REPORT_HUNG_TASK)
		return blame_hang(frames, format);
	if (format->flags & FORMAT_LOOP)
		return blame_stall(frames, format);
	vec_for_each(frame, frames)
		if (can_be_at_fault(frames, frame, format))
			return frame;
	return NULL;
}

static const char *without_syscall_prefix(const char *name)
{
	static const char *const prefixes[] = {
		"__se_sys_", "__do_sys_", "____sys_", "___sys_",  "__sys_",
		"ksys_",     "__x64_",	  "__ia32_",  "__arm64_", "__se_",
	};

	for (size_t i = 0; i < ARRAY_SIZE(prefixes); i++)
		if (skip_prefix(name, prefixes[i]))
			return name + strlen(prefixes[i]);
	return name;
}

void title_add_function(struct buf *title, const struct frame *frame,
			enum report_kind kind)
{
	const char *name = frame ? frame->name : NULL;

	if (!name)
		return;
	if (kind == REPORT_HUNG_TASK && name_matches(name, grace_periods))
		name = "synchronize_rcu";
	else if (kind == REPORT_STALL && strstr(name, "smp_call_function"))
		name = "smp_call_function";
	else
		name = without_syscall_prefix(name);
	buf_puts(title, " in ");
	buf_puts(title, name);
}

char *hung_task_title(const struct strv *stack)
{
	__autoframes struct frames frames = {};
	const struct format hang = { .kind = REPORT_HUNG_TASK };
	struct buf title = {};

	strv_for_each(name, stack) {
		struct frame *frame = vec_push(&frames);

		copy_string(frame->name, *name, sizeof(frame->name));
		frame->ours = skip_prefix(*name, "rxerace_");
	}
	buf_puts(&title, "INFO: task hung");
	title_add_function(&title, blame(&frames, &hang) ?: frames.v,
			   hang.kind);
	return buf_take(&title);
}
