// SPDX-License-Identifier: GPL-2.0
/* What is read from a report's stacks, and which reports are of one bug. */
#include <setjmp.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

#include "report/clues.h"

/* cmocka has a fail() of its own, so it comes after util.h. */
#include <cmocka.h>

#define KNOWN                                                                      \
	"demo_use demo_check demo_send demo_query demo_add demo_remove demo_free " \
	"demo_destroy demo_close demo_make demo_work demo_a demo_b demo_c other_free"

/* A function in brackets is inlined, which only a symbolised report shows. */
static void put_frames(struct buf *text, const char *stack)
{
	__autostrv struct strv names = {};

	strv_split(&names, stack, " ");
	strv_for_each(name, &names)
		if (**name == '[')
			buf_printf(text, " %.*s net/demo.c:1 [inline]\n",
				   (int)strlen(*name) - 2, *name + 1);
		else
			buf_printf(text, " %s+0x1/0x2%s\n", *name,
				   strchr(stack, '[') ? " net/demo.c:2" : "");
}

static struct clues read_text(const char *text)
{
	FILE *file = fmemopen((void *)text, strlen(text), "r");
	struct pasted pasted;
	struct clues clues;

	assert_int_equal(pasted_read(&pasted, file, "text"), 0);
	fclose(file);
	assert_true(pasted.reports.n);
	clues_of_pasted(&clues, &pasted);
	pasted_free(&pasted);
	return clues;
}

/* "STACK" is a warning, and "STACK / FREE" a use after free. */
static struct clues read_sketch(const char *sketch, const char *release)
{
	__autofree char *stack = xstrndup(sketch, strcspn(sketch, "/"));
	const char *freed = strchr(sketch, '/');
	__autobuf struct buf text = {};

	buf_puts(
		&text,
		freed ? "BUG: KASAN: slab-use-after-free in x+0x1/0x2\nRead of size 8 at addr 1\n" :
			"WARNING: CPU: 0 PID: 1 at a.c:1\n");
	buf_printf(
		&text,
		"CPU: 0 PID: 1 Comm: a Not tainted %s #1\nCall Trace:\n <TASK>\n",
		release);
	put_frames(&text, stack);
	buf_puts(&text, " vfs_write+0x1/0x2\n </TASK>\n");
	if (freed) {
		buf_puts(&text, "\nFreed by task 2:\n kfree+0x1/0x2\n");
		put_frames(&text, freed + 1);
		buf_puts(&text, "\nThe buggy address\n==================\n");
	}
	return read_text(text.data);
}

static bool agree(const char *theirs, const char *ours, const char *difference)
{
	__autoclues struct clues their = read_sketch(theirs, "5.4.0");
	__autoclues struct clues our = read_sketch(ours, "6.12.0");
	__autostrv struct strv differences = {};
	__autostrv struct strv known = {};
	bool does;

	strv_split(&known, KNOWN, " ");
	strv_make_set(&known);
	does = clues_agree(&their, &our, &known, &differences);
	if (difference)
		assert_true(strv_has(&differences, difference));
	return does;
}

static void a_title_is_not_enough(void **state)
{
	assert_true(agree("demo_use demo_add", "demo_use demo_add", NULL));
	assert_false(agree(
		"demo_use demo_add", "demo_use demo_remove",
		"The report goes through demo_add, and ours through demo_remove."));
	assert_false(agree("demo_use demo_add", "demo_check demo_add", NULL));
	assert_false(agree("demo_use demo_add", "demo_use demo_add / demo_free",
			   NULL));
}

static void a_far_fork_is_another_way_in(void **state)
{
	assert_true(agree("demo_use demo_a demo_b demo_c demo_close",
			  "demo_use demo_a demo_b demo_c demo_destroy", NULL));
}

static void inlining_makes_no_difference(void **state)
{
	assert_true(agree("demo_gone demo_send demo_add", "demo_send demo_add",
			  "This kernel has demo_gone inlined into demo_send."));
	assert_true(agree(
		"[demo_use] demo_send demo_add", "demo_use demo_send demo_add",
		"The report's kernel has demo_use inlined into demo_send."));
	assert_false(agree("[demo_check] demo_send demo_add",
			   "demo_use demo_send demo_add", NULL));
	assert_true(agree("demo_use demo_a demo_add", "demo_use demo_add",
			  "Only the report's stack has demo_a."));
}

static void a_function_may_be_renamed(void **state)
{
	assert_true(agree(
		"demo_old demo_work", "demo_use demo_work",
		"The report has demo_old where this kernel has demo_use."));
	assert_false(agree("mlx5_use demo_work", "demo_use demo_work", NULL));
	assert_false(agree("demo_old demo_add", "demo_use demo_work", NULL));
}

static void the_free_counts(void **state)
{
	assert_false(agree("demo_use / demo_free demo_destroy",
			   "demo_use / other_free demo_close", NULL));
	assert_true(agree("demo_use demo_send / demo_free demo_a demo_destroy",
			  "demo_use demo_query / demo_free demo_a demo_close",
			  NULL));
}

static void assert_trail(const struct trail *trail, const char *wanted)
{
	__autobuf struct buf names = {};

	vec_for_each(clue, trail)
		buf_printf(&names, "%s%s(%s)", names.len ? " " : "",
			   clue->function, clue->origin);
	assert_string_equal(buf_str(&names), wanted);
}

static void every_stack_is_read(void **state)
{
	__autoclues struct clues clues = read_text(
		"FAULT_INJECTION: forcing a failure.\nCall Trace:\n dump_stack+0x1/0x2\n"
		" should_fail+0x1/0x2\n kmalloc+0x1/0x2\n demo_make+0x1/0x2\n"
		"==================\nBUG: KASAN: use-after-free in demo_use+0x1/0x2 [demo]\n"
		"Workqueue: demo_wq demo_work [demo]\nModules linked in: demo(OE) other\n"
		"CPU: 0 PID: 1\nCall Trace:\n mutex_lock+0x1/0x2\n demo_use+0x1/0x2 [demo]\n"
		" process_one_work+0x1/0x2\n\n"
		"Allocated by task 1:\n kmalloc+0x1/0x2\n demo_add+0x1/0x2 net/demo.c:7\n\n"
		"Freed by task 0:\n kfree+0x1/0x2\n demo_free+0x1/0x2\n\n"
		"Last potentially related work creation:\n demo_close+0x1/0x2\n\n"
		"The buggy address\n==================\n");

	assert_trail(&clues.fault, "demo_use(demo) demo_work()");
	assert_trail(&clues.made, "demo_add(net/demo.c)");
	assert_trail(&clues.freed, "demo_free()");
	assert_trail(clues.others.v, "demo_close()");
	assert_trail(&clues.failed, "demo_make()");
	assert_int_equal(clues.modules.n, 2);
	assert_string_equal(clues.modules.v[0], "demo");
}

static void a_debuggers_backtrace_is_enough(void **state)
{
	static const char *const backtraces[] = {
		"(gdb) bt\n#0  demo_use (id=0x0) at net/demo.c:1\n"
		"#1  0xffffffffc0a01234 in demo_send (\n    id=0x0) at net/demo.c:2\n",
		"#0  demo_use (net/demo.c:1:3)\n#1  demo_send (net/demo.c:2:3)\n",
		" #0 [ffffc90000123e00] machine_kexec at ffffffff81000000\n"
		"    [exception RIP: demo_use+18]\n"
		" #1 [ffffc90000123e80] demo_send at ffffffffc0a01234 [demo]\n",
		"It dies here:\n  demo_use+0x1/0x2\n  demo_send+0x1/0x2\n",
	};

	for (size_t i = 0; i < ARRAY_SIZE(backtraces); i++) {
		__autoclues struct clues clues = read_text(backtraces[i]);

		assert_string_equal(clues.title, "");
		assert_int_equal(clues.fault.n, 2);
		assert_string_equal(clues.fault.v[0].function, "demo_use");
		assert_string_equal(clues.fault.v[1].function, "demo_send");
	}
}

static void a_frame_has_its_offset(void **state)
{
	__autoclues struct clues clues = read_text(
		"Call Trace:\n demo_check net/demo.c:1 [inline]\n demo_use+0x1f/0xa0 net/demo.c:2\n");

	assert_int_equal(clues.fault.v[0].spot.size, 0);
	assert_int_equal(clues.fault.v[1].spot.offset, 0x1f);
	assert_int_equal(clues.fault.v[1].spot.size, 0xa0);
}

static bool is_of_leftover(const char *opening, const char *stack)
{
	__autoclues struct clues clues = {};
	__autobuf struct buf text = {};

	buf_printf(&text, "%s\nCall Trace:\n <TASK>\n", opening);
	put_frames(&text, stack);
	buf_puts(&text, " </TASK>\n");
	clues = read_text(text.data);
	return clues.is_of_leftover;
}

static void a_removal_may_only_notice_a_bad_count(void **state)
{
	static const char count[] =
		"refcount_t: underflow; use-after-free.\n"
		"WARNING: CPU: 0 PID: 1 at lib/refcount.c:28 refcount_warn_saturate+0x1/0x2";
	static const char removal[] =
		"demo_remove remove_client_context disable_device __ib_unregister_device";

	assert_true(is_of_leftover(count, removal));
	assert_false(is_of_leftover(count, "demo_use demo_send"));
	assert_false(is_of_leftover(
		"BUG: KASAN: slab-use-after-free in demo_remove+0x1/0x2",
		removal));
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(a_title_is_not_enough),
		cmocka_unit_test(a_far_fork_is_another_way_in),
		cmocka_unit_test(inlining_makes_no_difference),
		cmocka_unit_test(a_function_may_be_renamed),
		cmocka_unit_test(the_free_counts),
		cmocka_unit_test(every_stack_is_read),
		cmocka_unit_test(a_frame_has_its_offset),
		cmocka_unit_test(a_removal_may_only_notice_a_bad_count),
		cmocka_unit_test(a_debuggers_backtrace_is_enough),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
