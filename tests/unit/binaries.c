// SPDX-License-Identifier: GPL-2.0
/*
 * Lines and calls, read from small binaries. They are compiled where rxerace
 * compiles a patched module for one of Debian's images.
 */
#include <setjmp.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "util/file.h"
#include "util/spawn.h"
#include "vm/kernel/callgraph.h"

/* cmocka has a fail() of its own, so it comes after util.h. */
#include <cmocka.h>

#define ENTRY "rxerace/kernel/debian"
#define HEADERS ENTRY "/usr/src/linux-headers-common"
#define MODULES ENTRY "/lib/modules/6.12.0"
#define SHADOW "rxerace/work/debian/for-drivers-infiniband"
#define OURS "rxerace/modules/1"
#define CORE "drivers/infiniband/core"

/* A call has five bytes, so warner() has its trap at 5, and returns at 12. */
static const char header[] =
	"void unlock(void), after(void), last(void);\n"
	"static inline __attribute__((always_inline)) void leave(void)\n"
	"{\n"
	"	unlock();\n"
	"}\n";
static const char source[] =
	"#include <linux/lock.h>\n"
	"static inline __attribute__((always_inline)) void check(void)\n"
	"{\n"
	"	leave();\n"
	"	asm volatile(\".byte 0x0f, 0x0b\");\n"
	"}\n"
	"static __attribute__((noinline)) void warner(void)\n"
	"{\n"
	"	check();\n"
	"	after();\n"
	"	last();\n"
	"}\n"
	"void __asan_load8(void);\n"
	"void entry(void)\n"
	"{\n"
	"	asm volatile(\"movl $0xe8e8e8e8, %eax\");\n"
	"	__asan_load8();\n"
	"	after();\n"
	"	after();\n"
	"	warner();\n"
	"}\n"
	"void checked(void)\n"
	"{\n"
	"	asm volatile(\"call unlock; 1: call after; ret; call __asan_load8; jmp 1b\");\n"
	"}\n";

static const char build_script[] =
	"cc='gcc -c -O2 -g1 -fno-pie -fcf-protection=none -fno-stack-protector';"
	"cc=\"$cc -mno-sse -mpreferred-stack-boundary=3 -I$PWD/" HEADERS
	"/include\";"
	"own=$PWD/" MODULES "/kernel/" CORE "; ours=$PWD/" OURS ";"
	"mkdir -p $own $ours;"
	"$cc $PWD/" SHADOW "/" CORE "/a.c -o $ours/patched-one.ko;"
	"$cc $PWD/" SHADOW "/rxerace/driver/device/../a.c -o $ours/rxerace.ko;"
	"(cd " SHADOW "/" CORE "; $cc a.c -o $ours/relative.ko);"
	"xz -c $ours/relative.ko > $own/relative.ko.xz;"
	"ld -e 0 --unresolved-symbols=ignore-all $ours/patched-one.ko -o " ENTRY
	"/vmlinux;"
	"strip -g $ours/patched-one.ko -o $own/stripped.ko; xz $own/stripped.ko;"
	"cp $own/stripped.ko.xz $own/patched-one.ko.xz;"
	"for name in patched-one stripped relative;"
	"do echo kernel/" CORE "/$name.ko.xz:;"
	"done > " MODULES "/modules.dep";

static char top[32] = "/tmp/rxerace-test.XXXXXX";
static struct kernel kernel = {
	.package = "",
	.release = "6.12.0",
	.source = "linux",
	.dir = ENTRY,
	.kdir = HEADERS,
	.modules = OURS,
};

static int compile(void **state)
{
	if (!mkdtemp(top) || chdir(top))
		return -1;
	fail_silently(true);
	return write_text("linux/include/linux/lock.h", header) ||
	       write_text(HEADERS "/include/linux/lock.h", header) ||
	       write_text("linux/" CORE "/a.c", source) ||
	       write_text(SHADOW "/" CORE "/a.c", source) ||
	       write_text(SHADOW "/rxerace/driver/a.c", source) ||
	       make_directories(SHADOW "/rxerace/driver/device") ||
	       run_announced(ARGV("sh", "-ec", build_script), "%s", "sh");
}

static int remove_all(void **state)
{
	return remove_tree(top);
}

static void assert_becomes(const char *text, const char *wanted)
{
	__autofree char *got = symbolise(&kernel, text);

	assert_string_equal(got, wanted);
}

static void assert_stays(const char *text)
{
	assert_becomes(text, text);
}

static void paths_start_at_the_top_of_the_source(void **state)
{
	static const char *const tags[] = { "", " [patched_one]",
					    " [relative]" };

	for (size_t i = 0; i < ARRAY_SIZE(tags); i++) {
		__autofree char *frame =
			xasprintf("[ 1.0]  warner+0x5/0x20%s", tags[i]);
		__autofree char *wanted = xasprintf(
			"[ 1.0]  leave include/linux/lock.h:4 [inline]\n"
			"[ 1.0]  check " CORE "/a.c:4 [inline]\n"
			"%s " CORE "/a.c:9\n",
			frame);

		assert_becomes(frame, wanted);
	}
}

static void the_engine_has_its_own_paths(void **state)
{
	assert_becomes(" warner+0xc/0x20 [rxerace]",
		       " warner+0xc/0x20 [rxerace] driver/a.c:10\n");
}

#define TRAP "warner+0x5/0x20"
#define AT_TRAP                                     \
	"RIP: 0010:check " CORE "/a.c:5 [inline]\n" \
	"RIP: 0010:" TRAP " " CORE "/a.c:9\n"

static void a_trap_has_its_own_line(void **state)
{
	static const char *const headers[][2] = {
		{ "WARNING: CPU: 1 PID: 2 at " CORE "/a.c:5 " TRAP,
		  " " CORE "/a.c:9" },
		{ "WARNING: " CORE "/a.c:5 at " TRAP ", CPU#1: app/2",
		  " " CORE "/a.c:9" },
		{ "kernel BUG at " CORE "/a.c:5!", "" },
	};

	for (size_t i = 0; i < ARRAY_SIZE(headers); i++) {
		__autofree char *text =
			xasprintf("%s\nRIP: 0010:" TRAP "\n", headers[i][0]);
		__autofree char *wanted = xasprintf(
			"%s%s\n" AT_TRAP, headers[i][0], headers[i][1]);

		assert_becomes(text, wanted);
	}
}

static void an_interrupted_function_is_not_the_trap(void **state)
{
	assert_becomes("kernel BUG at " CORE "/a.c:5!\n"
		       "RIP: 0010:" TRAP "\n"
		       "RIP: 0010:warner+0x7/0x20\n",
		       "kernel BUG at " CORE "/a.c:5!\n" AT_TRAP
		       "RIP: 0010:warner+0x7/0x20 " CORE "/a.c:10\n");
}

static void no_line_comes_from_another_binary(void **state)
{
	assert_stays(" warner+0x5/0x20 [stripped]\n");
	assert_stays(" warner+0x5/0x20 [unknown]\n");
	assert_stays(" warner+0x5/0x20 [Unknown]\n");
	assert_stays("WARNING: CPU: 1 PID: 2 at " CORE
		     "/a.c:5 warner+0x5/0x20 [stripped]\n");
}

static void doubtful_frames_get_no_line(void **state)
{
	assert_stays(" ? warner+0x5/0x20\n");
	assert_stays(" absent+0x5/0x20\n");
	assert_stays(" warner+0x25/0x40\n");
}

static void assert_calls(const struct call_graph *graph, const char *function,
			 const char *wanted)
{
	__autofree char *got =
		strv_join(call_graph_callees(graph, function), " ");

	assert_string_equal(got, wanted);
}

static void calls_are_found_with_and_without_relocations(void **state)
{
	__cleanup(call_graph_free) struct call_graph graph = {};

	assert_int_equal(call_graph_around(&graph, &kernel, "entry"), 0);
	assert_string_equal(graph.module, "patched-one");
	assert_calls(&graph, "entry", "after warner");
	assert_calls(&graph, "warner", "unlock after last");
	assert_calls(&graph, "after", "");
}

static void assert_before(const char *function, size_t offset, size_t size,
			  size_t count, const char *wanted)
{
	__cleanup(call_graph_free) struct call_graph graph = {};
	__autostrv struct strv callees = {};
	__autofree char *got = NULL;

	assert_int_equal(call_graph_around(&graph, &kernel, "warner"), 0);
	call_graph_before(&graph, function, offset, size, count, &callees);
	got = strv_join(&callees, " ");
	assert_string_equal(got, wanted);
}

static void an_offset_counts_only_in_its_own_build(void **state)
{
	assert_before("warner", 5, 0x20, 4, "unlock");
	assert_before("warner", 12, 0x20, 4, "after unlock");
	assert_before("warner", 12, 0x20, 1, "after");
	assert_before("warner", 12, 0x30, 4, "");
	assert_before("checked", 16, 19, 4, "unlock");
}

static void a_function_that_is_only_called_has_no_graph(void **state)
{
	__cleanup(call_graph_free) struct call_graph graph = {};

	assert_int_equal(call_graph_around(&graph, &kernel, "unlock"), -1);
	assert_null(graph.module);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(paths_start_at_the_top_of_the_source),
		cmocka_unit_test(the_engine_has_its_own_paths),
		cmocka_unit_test(a_trap_has_its_own_line),
		cmocka_unit_test(an_interrupted_function_is_not_the_trap),
		cmocka_unit_test(no_line_comes_from_another_binary),
		cmocka_unit_test(doubtful_frames_get_no_line),
		cmocka_unit_test(an_offset_counts_only_in_its_own_build),
		cmocka_unit_test(calls_are_found_with_and_without_relocations),
		cmocka_unit_test(a_function_that_is_only_called_has_no_graph),
	};

	return cmocka_run_group_tests(tests, compile, remove_all);
}
