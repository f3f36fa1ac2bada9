// SPDX-License-Identifier: GPL-2.0
/* The kernel's report headers, and the title that syzbot gives each. */
#include <string.h>

#include "report/internal.h"

#define FORMAT(_kind, _end, _header, _title, ...)                             \
	{                                                                     \
		.kind = REPORT_##_kind, .end = END_##_end, .header = _header, \
		.title = _title, __VA_ARGS__                                  \
	}
#define WARNING(header)                             \
	FORMAT(WARNING, TRACE, header, "WARNING$F", \
	       .flags = FORMAT_TRAPPED | FORMAT_ASSERTION)
#define TRAP(header, title) \
	FORMAT(OOPS, TRACE, header, title, .flags = FORMAT_TRAPPED)
#define FAULT(header, title)               \
	FORMAT(OOPS, TRACE, header, title, \
	       .flags = FORMAT_TRAPPED | FORMAT_PRELUDE)
#define OVERFLOW(header)                                               \
	FORMAT(OOPS, TRACE, header, "BUG: stack guard page was hit$F", \
	       .flags = FORMAT_TRAPPED | FORMAT_PRELUDE | FORMAT_LOOP)
#define KERNEL_BUG(header)                                                  \
	FORMAT(OOPS, TRACE, header, "kernel BUG$F",                         \
	       .flags = FORMAT_TRAPPED | FORMAT_PRELUDE | FORMAT_ASSERTION, \
	       .helpers = PATTERNS("skb_*"))
#define BAD_LIST(header)                                     \
	FORMAT(LIST, TRACE, header, "BUG: corrupted list$F", \
	       .flags = FORMAT_TRAPPED | FORMAT_PRELUDE)
#define BAD_FREE(header)                                      \
	FORMAT(KASAN, RULER, header, "KASAN: invalid-free$F", \
	       .helpers = PATTERNS("*kfree*", "*vfree*", "*vunmap*"))
#define LOCKDEP(header, title, ...) \
	FORMAT(LOCKDEP, STACK, header, title, __VA_ARGS__)
#define LOCK_HELD(header, title, _flags) \
	LOCKDEP(header, title,           \
		.culprit = "at:", .flags = FORMAT_AS_NAMED | (_flags))
#define DEADLOCK(header, after)                                  \
	LOCKDEP(header, "possible deadlock$F", .culprit = after, \
		.helpers = PATTERNS("process_one_work"))
#define BAD_LOCK(type)                                            \
	LOCKDEP("BUG: " type " %c on CPU#", "BUG: " type " $1$F", \
		.helpers = PATTERNS("*spin_*", "*_lock*", "*_unlock*"))
#define RCU_STALL(header)                                          \
	FORMAT(STALL, STACK, header, "INFO: rcu detected stall$F", \
	       .flags = FORMAT_TRAPPED | FORMAT_LOOP,              \
	       .helpers = PATTERNS("*rcu*"))
#define SLAB(header, title)                                               \
	FORMAT(CORRUPTION, STACK, header, title,                          \
	       .flags = FORMAT_SLAB | FORMAT_PRELUDE,                     \
	       .helpers = PATTERNS("*_debug_processing",                  \
				   "*_consistency_checks", "*_partial*",  \
				   "on_freelist", "check_slab", "*_slab", \
				   "*_slab_objects", "*kfree*"))
#define BAD_PAGE(what)                                                         \
	FORMAT(CORRUPTION, STACK, "BUG: Bad page " what " in process",         \
	       "BUG: Bad page " what "$F", .culprit = "page last allocated",   \
	       .helpers = PATTERNS("*free_*page*", "*put_page*", "*get_page*", \
				   "*release_page*", "*free_unref*", "folio*", \
				   "__folio*", "*truncate_inode_pages*",       \
				   "*page_frag_free*", "*alloc*", "*vmap*",    \
				   "*page_owner*"))
#define LEAK(header)                                                          \
	FORMAT(LEAK, STACK, header, "memory leak$F", .flags = FORMAT_NO_DUMP, \
	       .helpers = PATTERNS("*alloc*", "*kmem*", "*slab*", "*mmap*",   \
				   "*idr_get*", "*list_lru_init*",            \
				   "*pcpu_create*"))
#define NO_MEMORY(header, title, dumper)                                   \
	FORMAT(NO_MEMORY, STACK, header, title "$F",                       \
	       .flags = FORMAT_DUMP_OPTIONAL, .dumpers = PATTERNS(dumper), \
	       .helpers = PATTERNS("pcpu_alloc*", "*_percpu*",             \
				   "*get_free_pages*", "new_slab"))
#define DUMP(header)                                                      \
	FORMAT(OTHER, STACK, header, "stack dump$D$F",                    \
	       .flags = FORMAT_DUMP | FORMAT_TRAPPED,                     \
	       .helpers = PATTERNS("sysfs_*", "kernfs_*", "*create_dir*", \
				   "device_create_file",                  \
				   "internal_create_group*"))

#define NULL_DEREFERENCE \
	"BUG: unable to handle kernel NULL pointer dereference$F"
#define PAGING_REQUEST "BUG: unable to handle kernel paging request$F"

/*
 * The first match wins. Each header holds something that its title lacks, so
 * that the subject of a mail is not taken for a report.
 */
static const struct format formats[] = {
	WARNING("WARNING: CPU: %d PID: %d at %s:%d"),
	WARNING("WARNING: CPU: %d PID: %d at %f"),
	WARNING("WARNING: %s:%d at "),
	WARNING("WARNING: [%a] %s:%d at "),
	WARNING("WARNING: at %f"),
	FORMAT(UBSAN, RULER, "UBSAN: %s in %s:%d", "UBSAN: $1$F",
	       .helpers = PATTERNS("*overflow*")),
	FORMAT(UBSAN, RULER, "UBSAN: Undefined behaviour in %s:%d",
	       "UBSAN: undefined-behaviour$F",
	       .helpers = PATTERNS("*overflow*")),
	FORMAT(WARNING, LINE, "WARNING: kernel stack regs at %x in",
	       "WARNING: kernel stack regs has bad 'bp' value"),
	FORMAT(WARNING, LINE, "WARNING: kernel stack frame pointer at %x in",
	       "WARNING: kernel stack frame pointer has bad value"),

	FAULT("BUG: kernel NULL pointer dereference, address:",
	      NULL_DEREFERENCE),
	FAULT("BUG: unable to handle kernel NULL pointer dereference at",
	      NULL_DEREFERENCE),
	FAULT("Unable to handle kernel NULL pointer dereference at",
	      NULL_DEREFERENCE),
	FAULT("BUG: unable to handle page fault for address:", PAGING_REQUEST),
	FAULT("BUG: unable to handle kernel paging request at", PAGING_REQUEST),
	FAULT("Unable to handle kernel paging request at", PAGING_REQUEST),
	OVERFLOW("BUG: %s stack guard page was hit at"),
	OVERFLOW("BUG: stack guard page was hit at"),
	FAULT("PANIC: double fault, error_code:", "PANIC: double fault$F"),
	KERNEL_BUG("kernel BUG at %s:%d!"),
	KERNEL_BUG("kernel BUG at %f"),
	KERNEL_BUG("Kernel BUG at %f"),
	TRAP("general protection fault: %x [#", "general protection fault$F"),
	TRAP("general protection fault, %a: %x [#",
	     "general protection fault$F"),
	TRAP("invalid opcode: %x [#", "invalid opcode$F"),
	TRAP("divide error: %x [#", "divide error$F"),
	TRAP("divide_error: %x [#", "divide error$F"),
	TRAP("stack segment: %x [#", "stack segment fault$F"),
	TRAP("double fault: %x [#", "PANIC: double fault$F"),
	TRAP("int3: %x [#", "int3$F"),
	TRAP("Oops: %x [#", "Oops$F"),

	BAD_PAGE("state"),
	BAD_PAGE("cache"),
	FORMAT(CORRUPTION, STACK, "BUG: Bad page map in process",
	       "BUG: Bad page map"),
	FORMAT(CORRUPTION, LINE,
	       "BUG: Bad rss-counter state mm:", "BUG: Bad rss-counter state"),
	SLAB("BUG %s (%c): Object already free", "BUG: Object already free"),
	SLAB("BUG %s (Not tainted): ", "BUG: $S"),
	SLAB("BUG %s (Tainted: %c): ", "BUG: $S"),
	FORMAT(OTHER, TRACE, "BUG: Dentry %a still in use (",
	       "BUG: Dentry still in use in unmount", .flags = FORMAT_PRELUDE),
	FORMAT(OTHER, LINE, "VFS: Close: file count is 0",
	       "VFS: Close: file count is zero (use-after-free)"),
	FORMAT(OTHER, LINE, "VFS: Busy inodes after unmount of",
	       "VFS: Busy inodes after unmount (use-after-free)"),

	BAD_LIST("list_add corruption."),
	BAD_LIST("list_add double add:"),
	BAD_LIST("list_del corruption."),
	BAD_LIST("list_del corruption,"),

	BAD_FREE("BUG: KASAN: double-free in %f"),
	BAD_FREE("BUG: KASAN: invalid-free in %f"),
	BAD_FREE("BUG: KASAN: double-free or invalid-free in %f"),
	FORMAT(KASAN, RULER, "BUG: KASAN: %s in %f", "KASAN: $1$A$F"),
	FORMAT(KFENCE, RULER, "BUG: KFENCE: %c in %f", "KFENCE: $1$F",
	       .flags = FORMAT_BARE_STACK),
	FORMAT(KCSAN, RULER, "BUG: KCSAN: %c / %s", "KCSAN: $1 / $E",
	       .flags = FORMAT_BARE_STACK),
	FORMAT(KCSAN, RULER, "BUG: KCSAN: %c in %f", "KCSAN: $1$F",
	       .flags = FORMAT_BARE_STACK | FORMAT_AS_NAMED),
	FORMAT(KMSAN, RULER, "BUG: KMSAN: %s in %f", "KMSAN: $1$F",
	       .flags = FORMAT_BARE_STACK,
	       .helpers = PATTERNS("*alloc_skb*", "netlink_ack",
				   "netlink_rcv_skb", "*_encrypt", "crypto_*",
				   "cipher_*", "drbg_*", "rng_*")),
	LEAK("unreferenced object 0x%x (size %d):"),
	LEAK("unreferenced object (percpu) 0x%x (size %d):"),

	DEADLOCK("WARNING: possible circular locking dependency detected",
		 "at:"),
	LOCK_HELD("WARNING: possible recursive locking detected",
		  "possible deadlock$F", 0),
	LOCK_HELD("WARNING: possible irq lock inversion dependency detected",
		  "possible deadlock$F", 0),
	DEADLOCK("WARNING: %s-safe -> %s-unsafe lock order detected",
		 "which became"),
	LOCKDEP("WARNING: inconsistent lock state",
		"inconsistent lock state$F"),
	LOCKDEP("WARNING: suspicious RCU usage",
		"WARNING: suspicious RCU usage$F",
		.helpers = PATTERNS("*rcu*", "*kmem*", "*slab*")),
	LOCK_HELD("WARNING: held lock freed!", "WARNING: held lock freed$F", 0),
	LOCKDEP("WARNING: bad unlock balance detected!",
		"WARNING: bad unlock balance$F"),
	LOCK_HELD("WARNING: lock held when returning to user space!",
		  "WARNING: lock held when returning to user space$F",
		  FORMAT_NO_DUMP),
	LOCK_HELD("WARNING: %s still has locks held!",
		  "WARNING: still has locks held$F", 0),
	LOCKDEP("WARNING: Nested lock was not taken",
		"WARNING: nested lock was not taken$F"),
	LOCKDEP("BUG: Invalid wait context ]", "WARNING: locking bug$F",
		.helpers = PATTERNS("*lock_sock*", "*release_sock*")),
	LOCKDEP("BUG: MAX_%s too low!", "BUG: MAX_$1 too low!"),
	LOCKDEP("BUG: looking up invalid subclass: %d",
		"BUG: looking up invalid subclass: NUM"),
	LOCKDEP("BUG: key %x has not been registered!",
		"BUG: key ADDR has not been registered!",
		.flags = FORMAT_PRELUDE),
	LOCKDEP("INFO: trying to register non-static key.",
		"INFO: trying to register non-static key$F",
		.helpers = PATTERNS("*lock*", "*stack*")),
	BAD_LOCK("spinlock"),
	BAD_LOCK("rwlock"),
	LOCKDEP("BUG: workqueue leaked %a workfn=%s",
		"BUG: workqueue leaked lock or atomic in $1"),
	LOCKDEP("BUG: workqueue leaked %a last function: %s",
		"BUG: workqueue leaked lock or atomic in $1"),

	FORMAT(ATOMIC_SLEEP, STACK,
	       "BUG: sleeping function called from invalid context at",
	       "BUG: sleeping function called from invalid context$F"),
	FORMAT(ATOMIC_SLEEP, STACK, "BUG: scheduling while atomic:",
	       "BUG: scheduling while atomic$F",
	       .helpers = PATTERNS("*schedule*")),
	FORMAT(ATOMIC_SLEEP, STACK, "BUG: using %s in preemptible [",
	       "BUG: using $1 in preemptible code$F",
	       .helpers = PATTERNS("*preempt*", "*debug_*", "*processor_id*",
				   "*this_cpu*")),

	FORMAT(HUNG_TASK, STACK, "INFO: task %a:%d blocked for more than",
	       "INFO: task hung$F"),
	FORMAT(HUNG_TASK, STACK,
	       "INFO: task %a:%d blocked in I/O wait for more than",
	       "INFO: task hung$F"),
	RCU_STALL("INFO: rcu_%s self-detected stall"),
	RCU_STALL("INFO: rcu_%s detected stall"),
	RCU_STALL("INFO: rcu_%s detected expedited stall"),
	FORMAT(STALL, STACK, "BUG: soft lockup - CPU#", "BUG: soft lockup$F",
	       .flags = FORMAT_TRAPPED | FORMAT_LOOP),
	FORMAT(STALL, STACK, "Watchdog detected hard LOCKUP on cpu",
	       "BUG: hard lockup$F", .flags = FORMAT_TRAPPED | FORMAT_LOOP),
	FORMAT(STALL, LINE, "BUG: workqueue lockup - pool",
	       "BUG: workqueue lockup"),
	FORMAT(NETDEV_LEAK, LINE,
	       "unregister_netdevice: waiting for %s to become free. Usage",
	       "unregister_netdevice: waiting for DEV to become free"),

	NO_MEMORY("page allocation failure: order:", "page allocation failure",
		  "warn_alloc"),
	NO_MEMORY("vmalloc error: size", "vmalloc error", "warn_alloc"),
	NO_MEMORY("vmalloc: allocation failure", "vmalloc error", "warn_alloc"),
	NO_MEMORY("vmemmap alloc failure: order:", "page allocation failure",
		  "warn_alloc"),
	NO_MEMORY("percpu: allocation failed, size=",
		  "percpu allocation failure", "pcpu_alloc*"),
	FORMAT(NO_MEMORY, LINE, "SLUB: Unable to allocate memory on",
	       "slab allocation failure"),
	FORMAT(OTHER, STACK, "invoked oom-killer: gfp_mask=", "out of memory"),
	FORMAT(INJECTION, STACK, "FAULT_INJECTION: forcing a failure",
	       "FAULT_INJECTION$F", .flags = FORMAT_DUMP_OPTIONAL,
	       .dumpers = PATTERNS("fail_dump", "should_fail*"),
	       .helpers = PATTERNS("*should_fail*")),
	DUMP("Call Trace:"),
	DUMP("Call trace:"),

	FORMAT(PANIC, STACK, "Kernel panic - not syncing: stack-protector:",
	       "kernel panic: stack is corrupted$F",
	       .helpers = PATTERNS("*stack_chk*")),
	FORMAT(PANIC, STACK, "Kernel panic - not syncing: corrupted stack end",
	       "kernel panic: corrupted stack end$F", .flags = FORMAT_LOOP,
	       .helpers = PATTERNS("*schedule*")),
	FORMAT(PANIC, STACK,
	       "Kernel panic - not syncing: Attempted to kill init!",
	       "kernel panic: Attempted to kill init!"),
	FORMAT(PANIC, STACK,
	       "Kernel panic - not syncing: ", "kernel panic: $M"),
};

/*
 * Checkers that report through WARN() or BUG(). Small kernels print no file,
 * so either of @file and @function will do, if the function also fits @only.
 */
static const struct assertion {
	const char *file;
	const char *function;
	struct format format;
	const char *only;
} assertions[] = {
	{ "lib/refcount.c", "refcount_warn_saturate",
	  FORMAT(REFCOUNT, TRACE, NULL, "WARNING: refcount bug$F",
		 .helpers = PATTERNS("*refcount*")) },
	{ "lib/list_debug.c", "__list_*_valid*", BAD_LIST(NULL) },
	{ "kernel/locking/lockdep.c", "__lock_acquire",
	  LOCKDEP(NULL, "WARNING: locking bug$F",
		  .helpers = PATTERNS("*lock_sock*", "*release_sock*")),
	  "*lock_*" },
	{ "kernel/locking/lockdep.c", NULL, LOCKDEP(NULL, "WARNING$F") },
	{ "mm/usercopy.c", "usercopy_abort",
	  FORMAT(OOPS, TRACE, NULL, "BUG: bad usercopy$F",
		 .helpers = PATTERNS("*usercopy*", "*__check*")) },
	{ "fs/proc/generic.c", "proc_register",
	  FORMAT(WARNING, TRACE, NULL, "WARNING: proc registration bug$F",
		 .helpers = PATTERNS("*proc_*")) },
	{ "mm/util.c", "kvmalloc_node*",
	  FORMAT(WARNING, TRACE, NULL, "WARNING: kmalloc bug$F"), "kvmalloc*" },
	{ "mm/vmalloc.c", "__vmalloc_node*",
	  FORMAT(WARNING, TRACE, NULL, "WARNING: zero-size vmalloc$F"),
	  "__vmalloc_node*" },
	{ "lib/debugobjects.c", "debug_print_object",
	  FORMAT(WARNING, TRACE, NULL, "WARNING: ODEBUG bug$F",
		 .helpers = PATTERNS("*debug_*", "*rcu*", "*timer_*", "*work_*",
				     "*percpu_*", "*__free_*", "*vfree*",
				     "*vunmap*")) },
	{ "lib/kobject.c", "kobject_*",
	  FORMAT(WARNING, TRACE, NULL, "WARNING: kobject bug$F") },
};

static const char *const aftermaths[] = {
	"Fatal exception",
	"panic_on_",
	"%s: panic_on_",
	"%s.panic set",
	"kasan.fault=",
	"hung_task:",
	"softlockup:",
	"RCU Stall",
	"Hard LOCKUP",
	"scheduling while atomic",
	NULL,
};

/* Most words of a log are turned away here, by their first two bytes. */
static bool header_starts[128][128];

static bool *start_of(const char *word)
{
	return &header_starts[word[0] & 127][word[1] & 127];
}

void note_headers(const struct format *list, size_t count)
{
	for (size_t i = 0; i < count; i++)
		*start_of(list[i].header) = true;
}

__attribute__((constructor)) static void note_formats(void)
{
	note_headers(formats, ARRAY_SIZE(formats));
}

bool format_parse(struct header *header, const char *word)
{
	if (!*word || !*start_of(word))
		return false;
	for (size_t i = 0; i < ARRAY_SIZE(formats); i++) {
		struct span capture = { word, word };
		const char *end;

		if (*word != formats[i].header[0])
			continue;
		end = words_match(word, formats[i].header, &capture);
		/* Lockdep's plainest headers are titles once "in" follows. */
		if (end && !words_match(end, " in ", NULL)) {
			*header = (struct header){ &formats[i],
						   { word, end },
						   capture };
			return true;
		}
	}
	return false;
}

bool header_parse(struct header *header, const char *word, const char *floor)
{
	return *word && *start_of(word) &&
	       (format_parse(header, word) ||
		complaint_parse(header, word, floor));
}

/* Another CPU's report may have come between a dump and its own header. */
const struct format *dump_format(const struct header *header, struct span dump)
{
	for (size_t i = 0; i < ARRAY_SIZE(formats); i++)
		if (formats[i].dumpers &&
		    dump_made_by(dump, formats[i].dumpers))
			return &formats[i];
	return header->format;
}

static bool assertion_fits(const struct assertion *assertion, const char *file,
			   const char *function)
{
	if (assertion->only && !wildcard_match(assertion->only, function))
		return false;
	return ends_with(file, assertion->file) ||
	       (assertion->function &&
		wildcard_match(assertion->function, function));
}

const struct format *assertion_format(const struct header *header,
				      const char *function)
{
	size_t len = header->capture.end - header->capture.start;
	char file[FIELD_MAX + 1];

	copy_string(file, header->capture.start, len + 1);
	for (size_t i = 0; i < ARRAY_SIZE(assertions); i++)
		if (assertion_fits(&assertions[i], file, function))
			return &assertions[i].format;
	return header->format;
}

bool header_is_aftermath(const struct header *header)
{
	return header->format->kind == REPORT_PANIC &&
	       words_match_any(header->words.end, aftermaths);
}
