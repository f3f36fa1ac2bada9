// SPDX-License-Identifier: GPL-2.0
/* What counts as a report, and how many reports a log holds. */
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdlib.h>
#include <string.h>

#include "logs/lines.h"

/* cmocka has a fail() of its own, so it comes after util.h. */
#include <cmocka.h>

#define INJECTED                                \
	"FAULT_INJECTION: forcing a failure.\n" \
	"name failslab, interval 1, probability 0, space 0, times 1\n"
#define INJECTED_DUMP                                        \
	DUMP(AT("should_fail_ex.cold") AT("should_failslab") \
		     AT("kmalloc_trace"))
#define NO_PAGES \
	"a b: page allocation failure: order:9, mode:0x820(GFP_ATOMIC)\n"
#define NO_PAGES_DUMP DUMP(AT("warn_alloc") AT("__alloc_pages_noprof"))
#define SLAB(what) \
	RULER "BUG kmalloc-64 (Tainted: G    B      OE     ): " what "\n"
#define WARNING(function) \
	CUT WARNED(AT(function)) CPU RIP(AT(function)) TRACE(AT("culprit")) END
#define STALL "rcu: INFO: rcu_preempt detected stalls on CPUs/tasks:\n"
#define BYSTANDER "NMI backtrace for cpu 1\n" CPU TRACE(AT("other"))
#define FIVE(text) text "" text "" text "" text "" text
#define TEN(text) FIVE(text "" text)

struct example {
	const char *log;
	const char *titles;
};

static struct report_list reports;

static int free_reports(void **state)
{
	report_list_free(&reports);
	return 0;
}

static void assert_titles(const struct report_list *list, const char *log,
			  const char *expected)
{
	__autobuf struct buf titles = {};

	vec_for_each(report, list)
		buf_printf(&titles, "%s%s", titles.len ? " | " : "",
			   report->title);
	if (!streq(buf_str(&titles), expected))
		fail_msg("'%s', not '%s', from:\n%s", buf_str(&titles),
			 expected, log);
}

static const struct report *scan(const char *log)
{
	report_list_free(&reports);
	reports_from_log(&reports, log);
	return reports.v;
}

/* Each must read the same with and without timestamps. */
static void assert_examples(const struct example *examples, size_t count)
{
	for (size_t i = 0; i < count; i++) {
		__autostrv struct strv lines = {};
		__autobuf struct buf stamped = {};

		scan(examples[i].log);
		assert_titles(&reports, examples[i].log, examples[i].titles);
		strv_split(&lines, examples[i].log, "\n");
		strv_for_each(line, &lines)
			buf_printf(&stamped, "[   12.%06zu] %s\n", stamped.len,
				   *line);
		scan(stamped.data);
		assert_titles(&reports, stamped.data, examples[i].titles);
	}
}

/* clang-format off */

static const struct example unknown_words[] = {
	{ "BUG: queue is upside down\n", "BUG: queue is upside down" },
	{ "BUG: queue is upside down\n" DUMP(""), "BUG: queue is upside down in culprit" },
	{ "BUG in culprit\n" DUMP(""), "BUG in culprit" },
	{ "infiniband r0: WARNING: 3 of 1234567 cqes late by 20ms\n",
	  "WARNING: NUM of NUM cqes late by NUMms" },
	{ "rdma_rxe: INFO: qp ffff888004a1c3b0 key 0x1f of app/214 on CPU#1\n",
	  "INFO: qp ADDR key ADDR of app/NUM on CPU" },
	{ "BUG at a/b.c:12 from f+0x1/0x20 for 192.0.2.1, a decade old\n",
	  "BUG at a/b.c:LINE from f for IP, a decade old" },
	{ "Oops, lost a buffer\nUBSAN: odd\nWARNING!\n", "Oops, lost a buffer | UBSAN: odd | WARNING!" },
	{ "Oops: alignment check: 0000 [#1] SMP\n" CPU RIP(AT("f")) TRACE(AT("g")) END,
	  "Oops: alignment check: NUM [#NUM] SMP in f" },
	{ DUMP(""), "stack dump in culprit" },
	{ "kobject: tried to init an initialized object\n" DUMP(AT("kobject_init")),
	  "stack dump from kobject_init in culprit" },
	{ "sysfs: cannot create duplicate filename '/a'\n"
	  DUMP(AT("sysfs_warn_dup") AT("sysfs_create_dir_ns") AT("kobject_add")),
	  "stack dump from sysfs_warn_dup in culprit" },
	{ "Call Trace:\n", "stack dump" },
};

static const struct example one_each[] = {
	{ DUMP("") DUMP(AT("f")), "stack dump in culprit | stack dump in f" },
	{ "BUG: one\nBUG: two\n" DUMP("") DUMP(""),
	  "BUG: one | BUG: two in culprit | stack dump in culprit" },
	{ "BUG: one\n" TEN("a\nb\nc\n") DUMP(""), "BUG: one | stack dump in culprit" },
	{ "BUG: one\nBUG: one\n" DUMP(""), "BUG: one in culprit" },
	{ "BUG: one\n" WARNING("f"), "BUG: one | WARNING in f" },
	{ CUT "BUG: the message\nINFO: more\n" WARNED(AT("f")) CPU TRACE("") END, "WARNING in f" },
	{ WARNING("f") DUMP(""), "WARNING in f | stack dump in culprit" },
	{ WARNED(AT("f")) TRACE(AT("g")) DUMP(""), "WARNING in f | stack dump in culprit" },
	{ "WARNING: lock held when returning to user space!\n(a), at: " AT("f") DUMP(""),
	  "WARNING: lock held when returning to user space in f | stack dump in culprit" },
	{ "INFO: trying to register non-static key.\n"
	  "INFO: trying to register non-static key.\n" DUMP(""),
	  "INFO: trying to register non-static key in culprit" },
	{ "traps: PANIC: double fault, error_code: 0x0\n"
	  "Oops: double fault: 0000 [#1] SMP\n" RIP(AT("f")), "PANIC: double fault in f" },
	{ STALL BYSTANDER "task:rcu_preempt state:R\n" TRACE(AT("f")) BYSTANDER DUMP(""),
	  "INFO: rcu detected stall in other | stack dump in culprit" },
	{ "Kernel panic - not syncing: lost 3 CPUs\n" DUMP(AT("panic")) BYSTANDER DUMP(""),
	  "kernel panic: lost NUM CPUs" },
	{ CUT "UBSAN: invalid-load in a.c:1:2\n" DUMP("") "---[ end trace ]---\n"
	  "Kernel panic - not syncing: UBSAN: panic_on_warn set ...\n" DUMP(AT("panic"))
	  "---[ end Kernel panic - not syncing: UBSAN: panic_on_warn set ... ]---\n",
	  "UBSAN: invalid-load in culprit" },
};

static const struct example noise[] = {
	{ INJECTED INJECTED_DUMP, "FAULT_INJECTION in culprit" },
	{ INJECTED DUMP(""), "FAULT_INJECTION | stack dump in culprit" },
	{ INJECTED "BUG: one\n" DUMP(""), "FAULT_INJECTION | BUG: one in culprit" },
	{ INJECTED WARNING("f") INJECTED_DUMP,
	  "FAULT_INJECTION | WARNING in f | FAULT_INJECTION in culprit" },
	{ INJECTED INJECTED_DUMP "Kernel panic - not syncing: Fatal exception\n",
	  "FAULT_INJECTION in culprit | kernel panic: Fatal exception" },
	{ NO_PAGES NO_PAGES_DUMP "Mem-Info:\n" DUMP(""),
	  "page allocation failure in culprit | stack dump in culprit" },
	{ "a: vmalloc error: size 4096, exceeds total pages\n"
	  DUMP(AT("warn_alloc") AT("__vmalloc_node_range")), "vmalloc error in culprit" },
	{ "SLUB: Unable to allocate memory on node -1, gfp=0x820\n" DUMP(""),
	  "slab allocation failure | stack dump in culprit" },
	{ "percpu: allocation failed, size=8 align=8 atomic=0, no space\n"
	  DUMP(AT("pcpu_alloc_noprof")), "percpu allocation failure in culprit" },
	{ "percpu: allocation failed, size=8 align=8 atomic=1, no space\n" DUMP(""),
	  "percpu allocation failure | stack dump in culprit" },
};

static const struct example checkers[] = {
	{ SLAB("Poison overwritten") "Allocated in " AT("f") DUMP(AT("check_bytes_and_report")),
	  "BUG: Poison overwritten in kmalloc-64" },
	{ SLAB("Redzone overwritten") "INFO: 0x1-0x2. First byte 0x1 instead of 0xcc\n"
	  "INFO: Allocated in " AT("f") DUMP(AT("free_debug_processing") AT("kfree")),
	  "BUG: Redzone overwritten in culprit" },
	{ SLAB("Left Redzone overwritten") SLAB("Right Redzone overwritten")
	  DUMP(AT("check_object") AT("free_to_partial_list")),
	  "BUG: Left Redzone overwritten in culprit" },
	{ "before\n[Right Redzone overwritten] 0x1-0x1 @offset=8. First byte 0x1 instead of 0xcc\n"
	  SLAB("Object corrupt") WARNING("object_err"), "BUG: Right Redzone overwritten in culprit" },
	{ "[Poison overwritten] 0x1-0x1 @offset=8. First byte 0x1 instead of 0x6b\n"
	  SLAB("Object corrupt") WARNING("object_err"), "BUG: Poison overwritten in kmalloc-64" },
	{ RULER "BUG a_cache (Not tainted): Object already free\n" DUMP(""), "BUG: Object already free" },
	{ SLAB("Invalid object pointer 0xffff8880") DUMP(AT("slab_err")),
	  "BUG: Invalid object pointer in culprit" },
	{ SLAB("Objects remaining in a on __kmem_cache_shutdown()") DUMP(AT("kmem_cache_destroy"))
	  CUT "kmem_cache_destroy a: Slab cache still has objects when called from " AT("culprit")
	  WARNED(AT("kmem_cache_destroy")) TRACE(AT("culprit")) END WARNING("f"),
	  "BUG: Objects remaining in culprit | WARNING in f" },
	{ "BUG: Bad page state in process a  pfn:1234\n" DUMP(AT("bad_page") AT("free_unref_page")),
	  "BUG: Bad page state in culprit" },
	{ "BUG: Bad page state in process a  pfn:1234\npage last allocated via order 0\n"
	  AT("post_alloc_hook") AT("owner") DUMP(AT("bad_page")), "BUG: Bad page state in owner" },
	{ "BUG: MAX_LOCKDEP_CHAIN_HLOCKS too low!\n" DUMP(""), "BUG: MAX_LOCKDEP_CHAIN_HLOCKS too low!" },
	{ "BUG: MAX_LOCK_DEPTH too low!\n" TEN(TEN(" #0: (a), at: " AT("f"))) DUMP(""),
	  "BUG: MAX_LOCK_DEPTH too low!" },
	{ "BUG: key ffff888004a1c3b0 has not been registered!\n" WARNING("lockdep_init_map_type"),
	  "BUG: key ADDR has not been registered!" },
	{ "BUG: rwlock bad magic on CPU#0, a/9\n" DUMP(AT("do_raw_write_lock")),
	  "BUG: rwlock bad magic in culprit" },
	{ "BUG: using smp_processor_id() in preemptible [00000000] code: a/9\n"
	  DUMP(AT("check_preemption_disabled")),
	  "BUG: using smp_processor_id() in preemptible code in culprit" },
	{ "BUG: KFENCE: memory corruption in " AT("kfree") "Corrupted memory at 0x1 (in kfence-#3):\n"
	  AT("kfree") AT("culprit"), "KFENCE: memory corruption in culprit" },
	{ "BUG: KFENCE: invalid write in " AT("f") "Invalid write at 0x1:\n" AT("f"),
	  "KFENCE: invalid write in f" },
	{ "BUG: KCSAN: assert: race in " AT("memcpy") AT("memcpy") AT("f"),
	  "KCSAN: assert: race in memcpy" },
	{ "BUG: memory leak\nunreferenced object 0xffff8880 (size 8):\n  backtrace:\n"
	  "    [<00000000deadbeef>] " AT("kmalloc_trace") "    [<00000000deadbeef>] " AT("f")
	  "unreferenced object (percpu) 0x607f (size 8):\n  backtrace (crc 0):\n"
	  AT("pcpu_alloc_noprof") AT("g") DUMP(""),
	  "memory leak in f | memory leak in g | stack dump in culprit" },
};

/* clang-format on */

static void unknown_words_count(void **state)
{
	assert_examples(unknown_words, ARRAY_SIZE(unknown_words));
}

static void one_complaint_is_one_report(void **state)
{
	assert_examples(one_each, ARRAY_SIZE(one_each));
}

static void noise_hides_nothing(void **state)
{
	assert_examples(noise, ARRAY_SIZE(noise));
}

static void checkers_give_their_titles(void **state)
{
	assert_examples(checkers, ARRAY_SIZE(checkers));
}

static void kinds_say_what_may_be_excused(void **state)
{
	assert_int_equal(scan(INJECTED)->kind, REPORT_INJECTION);
	assert_int_equal(scan(INJECTED_DUMP)->kind, REPORT_INJECTION);
	assert_int_equal(scan(NO_PAGES NO_PAGES_DUMP)->kind, REPORT_NO_MEMORY);
	assert_int_equal(scan(NO_PAGES_DUMP)->kind, REPORT_NO_MEMORY);
	assert_int_equal(scan(DUMP(""))->kind, REPORT_OTHER);
	assert_int_equal(scan("INFO: odd\n")->kind, REPORT_OTHER);
	assert_int_equal(scan("BUG: KASAN: invalid-access\n")->kind,
			 REPORT_KASAN);
	assert_int_equal(scan("BUG: MAX_LOCKDEP_KEYS too low!\n")->kind,
			 REPORT_LOCKDEP);
	scan(SLAB("Object corrupt") WARNING("object_err"));
	assert_true(report_damages_kernel(reports.v));
	assert_false(reports.v->repeatable);
}

static void harmless_lines_do_not_count(void **state)
{
	static const struct example harmless = {
		"Spectre V2 : WARNING: LFENCE mitigation is not recommended\n"
		"RETBleed: WARNING: Spectre v2 mitigation leaves CPU vulnerable\n"
		"ITS: WARNING: Spectre-v2 mitigation is off, disabling ITS\n"
		"Speculative Return Stack Overflow: WARNING: See https://kernel.org\n"
		"ACPI BIOS Warning (bug): Incorrect checksum\n"
		"[Firmware Bug]: TSC doesn't count with P0 frequency!\n"
		"Lock dependency validator: Copyright (c) 2006 Red Hat, Inc.\n"
		"... MAX_LOCKDEP_KEYS:        8192\n"
		"ATTENTION: KMSAN is a debugging tool!\n"
		"** WARNING! WARNING! WARNING! **\n"
		"r0: DEBUG: BUGS=0 WARNING_LEVEL=2 BTF_INFO:7 sent an INFO: frame\n"
		"ODEBUG: selftest passed\n"
		"a[9]: segfault at 0 ip 401000 sp 7ffc error 4 in a[401000+1000]\n"
		"traps: a[9] general protection fault ip:40 sp:7f error:0 in a\n"
		"traps: a[9] trap invalid opcode ip:40 sp:7f error:0 in a\n"
		"INFO: NMI handler (f) took too long to run: 1.2 msecs\n"
		"kmemleak: Kernel memory leak detector initialized\n",
		""
	};

	assert_examples(&harmless, 1);
}

static void a_report_says_where_and_who(void **state)
{
	const char *log =
		"[    1.000000] long before\n"
		"[    2.000000] " DUMP(
			"") "[    3.000000] the reason\n"
			    "[    3.000100] " DUMP(
				    "") "[    4.000000] BUG: alone\n"
					"[    6.000000] " CPU
					"[    6.000000] " TRACE(AT("f"));
	const char *const starts[] = { "[    2.0", "[    3.0", "[    4.0",
				       "[    6.0" };

	scan(log);
	assert_int_equal(reports.n, ARRAY_SIZE(starts));
	for (size_t i = 0; i < reports.n; i++) {
		assert_int_equal(reports.v[i].offset,
				 strstr(log, starts[i]) - log);
		assert_non_null(skip_prefix(log + reports.v[i].offset,
					    reports.v[i].text));
		assert_int_equal(reports.v[i].pid, i == 2 ? 0 : 9);
	}
}

/* Were any of these quadratic, it would take minutes. */
static void floods_take_linear_time(void **state)
{
	static const char *const floods[] = {
		"[    1.000000] r0: debug line with " AT("f"),
		"[    1.000000] BUG: again\nand again\n",
		"Call Trace:\n",
		CUT "BUG: a\n",
		"RETBleed: WARNING: again\n",
		INJECTED,
	};
	double start = now();

	for (size_t i = 0; i < ARRAY_SIZE(floods); i++) {
		__autobuf struct buf log = {};

		while (log.len < 512 * 1024UL)
			buf_puts(&log, floods[i]);
		buf_puts(&log, WARNING("last"));
		scan(log.data);
		assert_string_equal(reports.v[reports.n - 1].title,
				    "WARNING in last");
	}
	assert_true(now() - start < 30);
}

static void triage_starts_with_the_real_report(void **state)
{
	static const struct example mails[] = {
		{ INJECTED INJECTED_DUMP, "" },
		{ INJECTED INJECTED_DUMP WARNING("f"), "WARNING in f" },
		{ NO_PAGES NO_PAGES_DUMP WARNING("f"),
		  "WARNING in f | page allocation failure in culprit" },
		{ "BUG: I think this is one.\nINFO: none\n", "" },
		{ "[    1.000000] BUG: one\n", "BUG: one" },
		{ "Subject: BUG: one\n" TRACE(AT("f")), "stack dump in f" },
		{ RIP(AT("f")) TRACE(AT("g")), "stack dump in f" },
		{ WARNING("f") "You wrote:\n" TRACE(AT("g")), "WARNING in f" },
	};

	for (size_t i = 0; i < ARRAY_SIZE(mails); i++) {
		FILE *file = fmemopen((char *)mails[i].log,
				      strlen(mails[i].log), "r");
		struct pasted pasted;

		assert_int_equal(pasted_read(&pasted, file, "test"), 0);
		assert_titles(&pasted.reports, mails[i].log, mails[i].titles);
		pasted_free(&pasted);
		fclose(file);
	}
}

#define TEST(name) cmocka_unit_test_teardown(name, free_reports)

int main(void)
{
	const struct CMUnitTest tests[] = {
		TEST(unknown_words_count),
		TEST(one_complaint_is_one_report),
		TEST(noise_hides_nothing),
		TEST(checkers_give_their_titles),
		TEST(kinds_say_what_may_be_excused),
		TEST(harmless_lines_do_not_count),
		TEST(a_report_says_where_and_who),
		TEST(floods_take_linear_time),
		TEST(triage_starts_with_the_real_report),
	};

	return cmocka_run_group_tests_name("complaints", tests, NULL, NULL);
}
