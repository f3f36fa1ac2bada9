// SPDX-License-Identifier: GPL-2.0
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <string.h>

#include "logs/lines.h"
#include "logs/logs.h"

/* cmocka has a fail() of its own, so it comes after util.h. */
#include <cmocka.h>

static struct report_list reports;

static int free_reports(void **state)
{
	report_list_free(&reports);
	return 0;
}

static const struct report *only_report(const char *log)
{
	report_list_free(&reports);
	reports_from_log(&reports, log);
	if (reports.n != 1)
		fail_msg("%zu reports in:\n%s", reports.n, log);
	return reports.v;
}

static const struct report *sample_report(const char *name)
{
	__autofree char *log = sample_read(name);

	return only_report(log);
}

static void assert_stack(const struct strv *stack, const char *expected)
{
	__autofree char *names = strv_join(stack, " ");

	assert_string_equal(names, expected);
}

static void samples_give_title_and_stack(void **state)
{
	for (size_t i = 0; i < ARRAY_SIZE(samples); i++) {
		const struct report *report = sample_report(samples[i].name);

		assert_string_equal(report->title, samples[i].title);
		assert_stack(&report->stack, samples[i].stack);
		assert_int_equal(report->kind, samples[i].kind);
		assert_false(report->ours);
		assert_int_equal(report->from_probing,
				 streq(samples[i].name, "kmsan-probing"));
	}
}

static void samples_in_one_log_stay_apart(void **state)
{
	__autobuf struct buf log = {};

	for (size_t i = 0; i < ARRAY_SIZE(samples); i++) {
		__autofree char *text = sample_read(samples[i].name);

		buf_puts(&log, text);
	}
	reports_from_log(&reports, log.data);
	assert_int_equal(reports.n, ARRAY_SIZE(samples));
	for (size_t i = 0; i < reports.n; i++) {
		assert_string_equal(reports.v[i].title, samples[i].title);
		assert_stack(&reports.v[i].stack, samples[i].stack);
	}
}

static const struct {
	const char *log;
	const char *title;
} titles[] = {
	{ "WARNING: CPU: 0 PID: 9 at " AT("culprit"), "WARNING in culprit" },
	{ "WARNING: at culprit+0x1/0x2, CPU#0: a/9\n", "WARNING in culprit" },
	{ "WARNING: [a > b] a/b.c:1 at culprit+0x1/0x2, CPU#0: a/9\n",
	  "WARNING in culprit" },
	{ WARNED(AT("__flush_work")) CALLER, "WARNING in culprit" },
	{ WARNED(AT("__flush_work")), "WARNING in __flush_work" },
	{ WARNED(AT("__x64_sys_close")), "WARNING in sys_close" },
	{ WARNED(AT("__se_sys_close")), "WARNING in close" },
	{ WARNED(AT("cleanup_srcu_struct")) CALLER, "WARNING in culprit" },
	{ WARNED(AT("kvmalloc_node")) CALLER,
	  "WARNING: kmalloc bug in culprit" },
	{ WARNED(AT("proc_register")) CALLER,
	  "WARNING: proc registration bug in culprit" },
	{ "WARNING: CPU: 0 PID: 9 at kernel/locking/lockdep.c:1 " AT(
		  "lockdep_unregister_key") CALLER,
	  "WARNING in culprit" },
	{ "kernel BUG at mm/usercopy.c:1!\n" RIP(AT("usercopy_abort")) CALLER,
	  "BUG: bad usercopy in culprit" },
	{ "WARNING: possible circular locking dependency detected\n"
	  "ffff8880 (a){+.+.}-{3:3}, at: inner a/b.c:1 [inline]\n"
	  "ffff8880 (a){+.+.}-{3:3}, at: " AT("named") CALLER,
	  "possible deadlock in named" },
	{ "WARNING: possible recursive locking detected\n(lock), at: " AT(
		  "__flush_workqueue") CALLER,
	  "possible deadlock in __flush_workqueue" },
	{ "Kernel panic - not syncing: stack-protector: Kernel stack is corrupted in: " AT(
		  "culprit")
		  TRACE(AT("panic") AT("__stack_chk_fail") AT("culprit")),
	  "kernel panic: stack is corrupted in culprit" },
	{ "WARNING: CPU: 0 PID: 9 at " AT("refcount_warn_saturate") CALLER,
	  "WARNING: refcount bug in culprit" },
	{ "WARNING: lib/refcount.c:28 at 0x0, CPU#0: a/9\n" CALLER,
	  "WARNING: refcount bug in culprit" },
	{ "WARNING: CPU: 0 PID: 9 at kernel/locking/lockdep.c:1 " AT(
		  "lock_release") CALLER,
	  "WARNING: locking bug in culprit" },
	{ CUT "list_add double add: new=1, prev=1, next=2.\n" WARNED(
		  AT("__list_add_valid")) CALLER END,
	  "BUG: corrupted list in culprit" },
	{ CUT "UBSAN: shift-out-of-bounds in a/b.c:1:2\n" TRACE(
		  AT("__ubsan_handle_shift_out_of_bounds")
			  AT("culprit")) "---[ end trace ]---\n",
	  "UBSAN: shift-out-of-bounds in culprit" },
	{ "BUG: unable to handle page fault for address: ffff0000\n"
	  "Oops: Oops: 0000 [#1] SMP\n" RIP(AT("memcpy_orig")) CALLER,
	  "BUG: unable to handle kernel paging request in culprit" },
	{ "BUG: kernel NULL pointer dereference, address: 0\n" RIP("0x0\n")
		  CALLER,
	  "BUG: unable to handle kernel NULL pointer dereference in culprit" },
	{ CUT "kernel BUG at a/b.c:1!\ninvalid opcode: 0000 [#1] SMP\n" RIP(
		  AT("culprit")),
	  "kernel BUG in culprit" },
	{ "Oops: invalid opcode: 0000 [#1]\n" RIP(AT("culprit")),
	  "invalid opcode in culprit" },
	{ "divide error: 0000 [#1] SMP\n" RIP(AT("culprit")),
	  "divide error in culprit" },
	{ "general protection fault: 0000 [#1] SMP\n",
	  "general protection fault" },
	{ "BUG: KASAN: slab-out-of-bounds in " AT(
		  "culprit") "Write of size 4 at addr 0\n",
	  "KASAN: slab-out-of-bounds Write in culprit" },
	{ "BUG: KASAN: invalid-free in " AT("kfree") CALLER,
	  "KASAN: invalid-free in culprit" },
	{ "BUG: KFENCE: use-after-free read in " AT("culprit") AT("culprit"),
	  "KFENCE: use-after-free read in culprit" },
	{ "BUG: KMSAN: kernel-infoleak in " AT("_copy_to_user")
		  AT("_copy_to_user") AT("culprit"),
	  "KMSAN: kernel-infoleak in culprit" },
	{ "WARNING: possible recursive locking detected\n"
	  "(lock), at: " OWN("rxerace_call") CALLER,
	  "possible deadlock in culprit" },
	{ "WARNING: SOFTIRQ-safe -> SOFTIRQ-unsafe lock order detected\n"
	  "... which became SOFTIRQ-irq-safe at:\n" AT("lock_acquire")
		  AT("named") CALLER,
	  "possible deadlock in named" },
	{ "WARNING: inconsistent lock state\n" AT("other") CALLER,
	  "inconsistent lock state in culprit" },
	{ "WARNING: suspicious RCU usage\n" TRACE(AT("synchronize_rcu")
							  AT("culprit")),
	  "WARNING: suspicious RCU usage in culprit" },
	{ "WARNING: held lock freed!\n(lock), at: " AT("named") CALLER,
	  "WARNING: held lock freed in named" },
	{ "WARNING: bad unlock balance detected!\n" CALLER,
	  "WARNING: bad unlock balance in culprit" },
	{ "WARNING: a/9 still has locks held!\n(lock), at: " AT("named") CALLER,
	  "WARNING: still has locks held in named" },
	{ "[ BUG: Invalid wait context ]\n" CALLER,
	  "WARNING: locking bug in culprit" },
	{ "BUG: spinlock bad magic on CPU#0, a/9\n" CALLER,
	  "BUG: spinlock bad magic in culprit" },
	{ "BUG: workqueue leaked atomic, lock or RCU: kworker/0:1[9]\n"
	  "     preempt=0x00000000 lock=0->1 RCU=0->0 workfn=named [ib_core]\n" CALLER,
	  "BUG: workqueue leaked lock or atomic in named" },
	{ "BUG: workqueue leaked lock or atomic: kworker/0:1/0x00000000/9\n"
	  "     last function: named\n" CALLER,
	  "BUG: workqueue leaked lock or atomic in named" },
	{ "BUG: sleeping function called from invalid context at a/b.c:1\n"
	  "Preemption disabled at:\n[<ffffffff81000000>] " AT("other") TRACE(
		  AT("__might_resched.cold") AT("mutex_lock") AT("culprit")),
	  "BUG: sleeping function called from invalid context in culprit" },
	{ "BUG: scheduling while atomic: a/9/0x00000002\n" TRACE(
		  AT("__schedule_bug") AT("schedule") AT("culprit")),
	  "BUG: scheduling while atomic in culprit" },
	{ "INFO: task a:9 blocked in I/O wait for more than 5 seconds.\n" CALLER,
	  "INFO: task hung in culprit" },
	{ "watchdog: BUG: soft lockup - CPU#0 stuck for 22s! [a:9]\n" RIP(
		  AT("inner")) CALLER,
	  "BUG: soft lockup in culprit" },
	{ "rcu: INFO: rcu_sched detected stalls on CPUs/tasks:\n" TRACE(
		  AT("update_process_times")
			  AT("asm_sysvec_apic_timer_interrupt")
				  RIP(AT("culprit"))),
	  "INFO: rcu detected stall in culprit" },
	{ "unregister_netdevice: waiting for r0 to become free. Usage count = 2\n",
	  "unregister_netdevice: waiting for DEV to become free" },
	{ "Kernel panic - not syncing: Fatal exception\r\n",
	  "kernel panic: Fatal exception" },
	{ "Kernel panic - not syncing: Out\tof  memory CPU: 0 PID: 9",
	  "kernel panic: Out of memory" },
};

static void formats_give_their_titles(void **state)
{
	for (size_t i = 0; i < ARRAY_SIZE(titles); i++)
		assert_string_equal(only_report(titles[i].log)->title,
				    titles[i].title);
}

static void ordinary_messages_are_no_reports(void **state)
{
	reports_from_log(&reports, "");
	reports_from_log(
		&reports,
		"infiniband r0: ib_query_port failed (-19)\n"
		"rxerace: loading out-of-tree module taints kernel.\n"
		"rxerace: module verification failed: signature missing\n"
		"rxerace: loading test module taints kernel.\n"
		"traps: a[9] general protection fault ip:40 sp:7f error:0 in a\n"
		"Spectre V2 : WARNING: Unprivileged eBPF is enabled\n"
		"INFO: lockdep is turned off.\n"
		"INFO: NMI handler took too long to run: 1.2 msecs\n"
		"Kernel command line: panic=-1 oops=panic\n" CUT);
	assert_int_equal(reports.n, 0);
}

static void text_is_the_report_and_no_more(void **state)
{
	const struct report *report = only_report(
		"[    1.000000] before\r\n[    2.250000][    C0] " CUT
		"[    3.000000] WARNING: CPU: 0 PID: 9 at a.c:1 f+0x1/0x2\r\n" END
		"after\n");

	assert_string_equal(
		report->text,
		"[    2.250000][    C0] " CUT
		"[    3.000000] WARNING: CPU: 0 PID: 9 at a.c:1 f+0x1/0x2\n" END);
	assert_true(report->time == 2.25);
	assert_true(ends_with(sample_report("kasan")->text, "=====\n"));
	assert_true(ends_with(sample_report("deadlock")->text, "</TASK>\n"));
	assert_true(
		ends_with(sample_report("lock-held")->text, "[rdma_ucm]\n"));
	assert_true(ends_with(sample_report("null")->text,
			      "syncing: Fatal exception\n"));
}

static void a_report_cut_short_counts(void **state)
{
	const struct report *report = only_report(CUT WARNED(
		AT("culprit")) "Call Trace:\n" AT("caller") "vfs_wri");

	assert_stack(&report->stack, "culprit caller");
	assert_true(ends_with(report->text, "vfs_wri\n"));
	reports_from_log(&reports, CUT WARNED(AT("one")) CUT WARNED(AT("two")));
	assert_int_equal(reports.n, 3);
	assert_string_equal(reports.v[1].text, CUT WARNED(AT("one")));
	assert_string_equal(reports.v[2].text, CUT WARNED(AT("two")));
}

static void only_a_bare_warning_repeats(void **state)
{
	for (size_t i = 0; i < ARRAY_SIZE(samples); i++)
		assert_int_equal(sample_report(samples[i].name)->repeatable,
				 samples[i].kind == REPORT_WARNING &&
					 !streq(samples[i].name, "warn-7x"));
	assert_false(only_report(WARNED(AT("f")))->repeatable);
	assert_false(
		only_report(CUT "UBSAN: unreachable in a.c:1:2\n")->repeatable);
	assert_false(
		only_report(
			CUT WARNED(AT("f")) CALLER
			"Kernel panic - not syncing: kernel: panic_on_warn set ...\n" CALLER)
			->repeatable);
}

static void our_own_faults_are_ours(void **state)
{
	const struct report *report = only_report(
		WARNED(AT("__queue_work"))
			TRACE(OWN("park") OWN("rxerace_detour") AT("caller")));

	assert_true(report->ours);
	assert_string_equal(report->title, "WARNING in park");
	assert_stack(&report->stack, "__queue_work park caller");

	report = only_report(WARNED("rxerace_op_mmap+0x1/0x2 [rdma_rxe]\n")
				     CALLER);
	assert_true(report->ours);
	assert_stack(&report->stack, "rxerace_op_mmap culprit vfs_write");
}

static void damage_goes_by_kind(void **state)
{
	const unsigned long damaging = BIT(REPORT_OOPS) | BIT(REPORT_KASAN) |
				       BIT(REPORT_REFCOUNT) | BIT(REPORT_LIST) |
				       BIT(REPORT_PANIC) | BIT(REPORT_KFENCE) |
				       BIT(REPORT_CORRUPTION);

	for (int kind = REPORT_WARNING; kind <= REPORT_OTHER; kind++) {
		struct report report = { .kind = kind };

		assert_int_equal(report_damages_kernel(&report),
				 !!(damaging & BIT(kind)));
	}
}

static void a_copy_outlives_its_source(void **state)
{
	struct report copy;

	report_copy(&copy, sample_report(samples[0].name));
	report_list_free(&reports);
	assert_string_equal(copy.title, samples[0].title);
	assert_stack(&copy.stack, samples[0].stack);
	assert_non_null(strstr(copy.text, END));
	report_free(&copy);
}

static void proc_stacks_are_read(void **state)
{
	__autostrv struct strv stack = {};

	stack_from_text(&stack, "[<0>] park+0x1/0x2 [rxerace]\n"
				"[<0>] _destroy_id.part.0+0x1/0x2 [rdma_cm]\n"
				"[<0>] rxerace_op_mmap+0x1/0x2 [rdma_rxe]\n"
				"[<0>] vfs_write+0x1/0x2\n");
	assert_stack(&stack, "_destroy_id vfs_write");
}

static void assert_hang(const char *names, const char *expected)
{
	__autostrv struct strv stack = {};
	__autofree char *title = NULL;

	strv_split(&stack, names, " ");
	title = hung_task_title(&stack);
	assert_string_equal(title, expected);
}

static void hangs_are_named_for_who_waits(void **state)
{
	assert_hang("__flush_workqueue cma_remove_one",
		    "INFO: task hung in cma_remove_one");
	assert_hang("__wait_rcu_gp synchronize_net dev_close",
		    "INFO: task hung in synchronize_rcu");
	assert_hang("msleep netdev_run_todo rtnl_dellink",
		    "INFO: task hung in netdev_run_todo");
	assert_hang("schedule", "INFO: task hung in schedule");
	assert_hang("", "INFO: task hung");
}

#define TEST(name) cmocka_unit_test_teardown(name, free_reports)

int main(void)
{
	const struct CMUnitTest tests[] = {
		TEST(samples_give_title_and_stack),
		TEST(samples_in_one_log_stay_apart),
		TEST(formats_give_their_titles),
		TEST(ordinary_messages_are_no_reports),
		TEST(text_is_the_report_and_no_more),
		TEST(a_report_cut_short_counts),
		TEST(only_a_bare_warning_repeats),
		TEST(our_own_faults_are_ours),
		TEST(damage_goes_by_kind),
		TEST(a_copy_outlives_its_source),
		TEST(proc_stacks_are_read),
		TEST(hangs_are_named_for_who_waits),
	};

	return cmocka_run_group_tests_name("report", tests, NULL, NULL);
}
