// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

#include "ops/ops.h"
#include "util/file.h"

/* cmocka has a fail() of its own, so it comes after util.h. */
#include <cmocka.h>

#define DEVICE "device r0 192.0.2.1/24\n"
#define EXAMPLE "tests/races/resolve-addr-removal.race"
#define MUTATIONS 300

/* All that a parse decided, as text. */
static char *describe(const struct scenario *scenario)
{
	struct buf text = {};

	buf_printf(&text, "%s|%zu|%zu\n", scenario->title, scenario->bugs.n,
		   scenario->needs.n);
	vec_for_each(point, &scenario->points)
		buf_printf(&text, "%s %s\n", point->target, point->under ?: "");
	vec_for_each(step, &scenario->steps) {
		buf_printf(&text, "%d %s", step->actor, step->op->usage);
		vec_for_each(arg, &step->args)
			buf_printf(&text, " %lld/%x", arg->number,
				   arg->address.v4.sin_addr.s_addr);
		vec_for_each(outcome, &step->outcomes)
			buf_printf(&text, " ->%d/%d/%d", outcome->kind,
				   outcome->error, outcome->point);
	}
	return buf_take(&text);
}

static char *replace_all(const char *text, const char *old, const char *new)
{
	struct buf out = {};

	for (const char *at; (at = strstr(text, old));
	     text = at + strlen(old)) {
		buf_add(&out, text, at - text);
		buf_puts(&out, new);
	}
	buf_puts(&out, text);
	return buf_take(&out);
}

static void the_contract_example(void **state)
{
	__autoscenario struct scenario *scenario = scenario_read(EXAMPLE);
	const struct step *resolve = &scenario->steps.v[2];
	const struct step *resume = &scenario->steps.v[4];

	assert_string_equal(scenario->name, "resolve-addr-removal");
	assert_true(
		scenario_names_bug(scenario, "WARNING in rdma_resolve_addr"));
	assert_false(
		scenario_names_bug(scenario, "WARNING in rdma_resolve_addr2"));
	assert_string_equal(scenario->points.v->under, "rdma_resolve_addr");
	assert_true(scenario->steps.v->is_setup);
	assert_int_equal(resolve->line, 8);
	assert_int_equal(step_arg(resolve, 2)->address.v4.sin_addr.s_addr,
			 htonl(0xc0000202));
	assert_true(step_allows(resolve, OUTCOME_PARKED));
	assert_int_equal(resume->outcomes.n, 2);
	assert_int_equal(resume->outcomes.v->error, EINVAL);
}

static void saved_forms_read_alike(void **state)
{
	static const char *const edits[][2] = {
		{ "\n", "\r\n" },
		{ "\n", "\r" },
		{ "\n", "  # note\n\n" },
		{ "  ", "\t" },
		{ " ", "\xc2\xa0" },
		{ "title", "\xef\xbb\xbfTitle" },
		{ " -> ", "->" },
		{ " | ", "|" },
		{ "->", "\xe2\x86\x92" },
		{ "app:    resume", "APP : Resume" },
		{ "EINVAL", "-einval" },
		{ "parked at bound", "Parked At BOUND" },
		{ "tcp", "TCP" },
		{ "\n", "\n> > " },
		{ " ->", "\n->" },
		{ "parked ", "parked\x20\n" },
		{ "at bound", "at\nbound" },
		{ "under ", "under\n" },
		{ "_add under", "_add() under" },
	};
	__autoscenario struct scenario *plain = scenario_read(EXAMPLE);
	__autofree char *wanted = describe(plain);

	for (size_t i = 0; i < ARRAY_SIZE(edits); i++) {
		__autofree char *edited =
			replace_all(plain->text, edits[i][0], edits[i][1]);
		__autoscenario struct scenario *scenario = NULL;
		__autobuf struct buf text = {};
		__autofree char *got = NULL;

		buf_puts(&text, edited);
		assert_int_equal(normalise_text("x", &text), 0);
		scenario = scenario_parse("x", text.data);
		if (!scenario)
			fail_msg("%s", last_failure());
		got = describe(scenario);
		assert_string_equal(got, wanted);
	}
}

static void assert_refused(const char *text, const char *message)
{
	assert_null(scenario_parse("x.race", text));
	if (!wildcard_match(message, last_failure()))
		fail_msg("'%s' is not '%s'", last_failure(), message);
}

static void errors_name_line_and_cause(void **state)
{
	static const char *const cases[][2] = {
		{ "", "x.race:1: *no steps" },
		{ "\ndevise r0", "x.race:2: *(did you mean 'device'?)" },
		{ "a: creat id tcp", "x.race:1: no operation*'create'?)" },
		{ "a: create id", "*too few arguments; usage: create*" },
		{ "a: create id sctp",
		  "*expected tcp|udp|ib|ipoib, not 'sctp'" },
		{ "a: create id tcp uid=1 uid=2", "*'uid' is given twice" },
		{ "a: create id tcp ->", "*expected an outcome" },
		{ "a: create id tcp -> fine", "*'fine' is no outcome*" },
		{ "a: create id tcp -> ok qkey=1", "*no field named 'qkey'*" },
		{ "a: bind id 192.0.2.1", "*no object named 'id'" },
		{ "a: create id tcp\na: bind id 192.0.2.256",
		  "x.race:2: expected an address*" },
		{ DEVICE "a: bind r0 192.0.2.1",
		  "*'r0' is a device, and this takes ID" },
		{ DEVICE "a: create r0 tcp", "*'r0' is already a device" },
		{ "device r0 192.0.2.1/33",
		  "*expected an address and prefix*" },
		{ "device a-very-long-device-name", "*limits*15 bytes" },
		{ "a: resume", "*no earlier step*" },
		{ "a: run \"sh", "*unclosed quote" },
		{ "point p f\npoint p g", "x.race:2: *already declared" },
		{ "point p f hit 0", "*hit takes a number*" },
		{ "point p f fail EIO\na: read x", "x.race:1: no step arms*" },
		{ "point p f\na: read x -> parked at p\na: read x",
		  "x.race:3: *still parked from line 2*" },
		{ "point p f\na: read x -> w parked at p\nw: read x",
		  "*kernel task*" },
		{ "actor b process q\na: create id tcp\nb: destroy id",
		  "*another process" },
		{ DEVICE "actor a 32-bit\na: context c r0",
		  "*32-bit actor cannot*" },
		{ "needs flavor tsan", "*no flavor 'tsan'*" },
		{ "area cm\narea rxe", "x.race:2: a second area" },
		{ "fix 1234567\nfix 89abcde", "x.race:2: a second fix" },
		{ "device r0 type=mlx5", "*expected rxe|siw, not 'mlx5'" },
		{ "a: create id tcp\na: cm-raw id 1 0a0",
		  "x.race:2: expected*hexadecimal*" },
		{ DEVICE "a: context c r0\na: channel ch c\na: close ch",
		  "x.race:4: *; use 'destroy'" },
		{ DEVICE "a: context c r0\na: destroy c",
		  "x.race:3: *; use 'close'" },
	};

	for (size_t i = 0; i < ARRAY_SIZE(cases); i++)
		assert_refused(cases[i][0], cases[i][1]);
}

static void assert_limit(const char *format, int limit, const char *message)
{
	__autobuf struct buf text = {};

	buf_puts(&text, "a0: read x\n");
	for (int i = 0; i <= limit; i++)
		buf_printf(&text, format, i);
	assert_refused(text.data, message);
}

static void limits_are_refused(void **state)
{
	__autobuf struct buf text = {};

	assert_limit("a: read x%d\n", MAX_STEPS, "x.race:10001: *10000 steps");
	assert_limit("a%d: read x\n", MAX_ACTORS, "*32 actors");
	assert_limit("point p%d f\n", MAX_POINTS, "*32 points");
	assert_limit("a: open f%d\n", MAX_OBJECTS, "*1024 objects");
	assert_limit("word%d ", MAX_LINE_BYTES, "x.race:2: *4096 bytes");
	assert_int_equal(read_text_file("/dev/zero", MAX_SCENARIO_BYTES, &text),
			 -1);
	assert_non_null(strstr(last_failure(), "longer than the limit"));
}

static void bugs_and_needs(void **state)
{
	__autoscenario struct scenario *scenario = scenario_parse(
		"x",
		"bug kasan: KASAN: *use-after-free * in f\n"
		"bug kasan: slab-out-of-bounds Read in g\n"
		"bug kasan: general protection fault in h\n"
		"needs rds_rdma CONFIG_ipv6=y\n"
		"a: run sh -c 'a # b' \"x -> \\\"y\\\"\" -> failed status=1\n");
	const struct step *step = scenario->steps.v;

	assert_true(scenario_names_bug(scenario,
				       "KASAN: slab-use-after-free Read in f"));
	assert_true(scenario_names_bug(scenario,
				       "KASAN: slab-out-of-bounds Read in g"));
	assert_true(
		scenario_names_bug(scenario, "general protection fault in h"));
	assert_int_equal(scenario_flavor(scenario, FLAVOR_STOCK), FLAVOR_KASAN);
	assert_int_equal(scenario->needs.v[0].kind, NEED_MODULE);
	assert_string_equal(scenario->needs.v[1].name, "IPV6");
	assert_string_equal(step_arg(step, 2)->text, "a # b");
	assert_string_equal(step_arg(step, 3)->text, "x -> \"y\"");
	assert_string_equal(step->text,
			    "run sh -c \"a # b\" \"x -> \\\"y\\\"\"");
}

static int patience_of(const char *text)
{
	__autoscenario struct scenario *scenario = scenario_parse("x", text);

	return scenario->patience;
}

static void an_operation_raises_only_the_default_patience(void **state)
{
	assert_int_equal(patience_of("a: rds-socket s"), 3);
	assert_int_equal(patience_of("a: rds-tcp-socket s\na: close s"), 60);
	assert_int_equal(patience_of("patience 1\na: rds-tcp-socket s"), 1);
	assert_int_equal(patience_of("a: rds-tcp-socket s\npatience 1"), 1);
}

static void a_title_implies_its_flavor(void **state)
{
	static const char *const titles[] = {
		"UBSAN: shift-out-of-bounds in f",
		"WARNING: ODEBUG bug in f",
	};

	for (size_t i = 0; i < ARRAY_SIZE(titles); i++) {
		__autofree char *text =
			xasprintf("bug %s\na: read x\n", titles[i]);
		__autoscenario struct scenario *scenario =
			scenario_parse("x", text);

		assert_int_equal(scenario_flavor(scenario, FLAVOR_STOCK),
				 FLAVOR_KASAN);
	}
}

static void areas_fixes_and_bytes(void **state)
{
	__autoscenario struct scenario *scenario =
		scenario_parse("x", "Area\tcm # why\n"
				    "fix 0123456789ab (\"RDMA/cma: Don't\")\n"
				    "a: create id tcp\n"
				    "a: cm-raw id 1 0x0A_00ff\n");
	const struct arg *body = step_arg(&scenario->steps.v[1], 2);

	assert_string_equal(scenario->area, "cm");
	assert_string_equal(scenario->fix,
			    "0123456789ab (\"RDMA/cma: Don't\")");
	assert_int_equal(body->number, 3);
	assert_memory_equal(body->bytes, "\x0a\x00\xff", 3);
}

static void a_bad_pointer_may_fault_in_any_way(void **state)
{
	static const struct {
		const char *title;
		bool is_named;
	} reports[] = {
		{ "general protection fault in f", true },
		{ "BUG: unable to handle kernel paging request in f", true },
		{ "BUG: unable to handle kernel NULL pointer dereference in f",
		  true },
		{ "BUG: unable to handle kernel paging request in f2", false },
		{ "WARNING in f", false },
		{ "divide error in f", false },
		{ "general protection fault in g1", true },
		{ "BUG: unable to handle kernel paging request in g1", false },
	};
	__autoscenario struct scenario *scenario =
		scenario_parse("x", "bug General protection fault in f\n"
				    "bug general protection fault in g*\n"
				    "a: create id tcp\n");

	for (size_t i = 0; i < ARRAY_SIZE(reports); i++)
		assert_int_equal(scenario_names_bug(scenario, reports[i].title),
				 reports[i].is_named);
}

static void boot_lines_become_kernel_options(void **state)
{
	__autoscenario struct scenario *scenario = scenario_parse(
		"x", "Boot slub_debug=FZP nosmt # why\n"
		     "boot dyndbg='module ib_core +p' \"a.b=c d\" e=\"|\"\n"
		     "boot: create id tcp\n");
	__autofree char *options = strv_join(&scenario->boot, ";");

	assert_string_equal(
		options,
		"slub_debug=FZP;nosmt;dyndbg=\"module ib_core +p\";a.b=\"c d\";e=|");
	assert_int_equal(scenario->declarations.n, 2);
	assert_string_equal(scenario->actors.v[1].name, "boot");
}

static void boot_options_leave_the_guest_ours(void **state)
{
	static const char *const cases[][2] = {
		{ "boot # nothing", "*expected a kernel command-line option" },
		{ "boot ''", "*'' is no kernel option*" },
		{ "boot a --", "*'--' is no kernel option*" },
		{ "boot a = 1", "*'=' is no kernel option*" },
		{ "boot 'a b'", "*'a b' is no kernel option*" },
		{ "boot a=1|2", "*'|' is no kernel option*" },
		{ "boot a=\"b", "*unclosed quote" },
		{ "boot a='b\"'", "*no way to pass a double quote*" },
		{ "boot a=\u201cb", "*plain ASCII*" },
		{ "boot init=/bin/sh", "*cannot set 'init'*" },
		{ "boot 'rdinit=/bin/sh'", "*cannot set 'rdinit'*" },
		{ "boot rxerace-guest=", "*cannot set 'rxerace_guest'*" },
		{ "boot console=null", "*cannot set 'console'*" },
	};

	for (size_t i = 0; i < ARRAY_SIZE(cases); i++)
		assert_refused(cases[i][0], cases[i][1]);
	assert_limit("boot a%03d\n", MAX_BOOT_BYTES,
		     "x.race:207: *1024 bytes*");
}

static void a_point_is_used_by_a_park_an_arm_or_an_await(void **state)
{
	__autoscenario struct scenario *scenario = scenario_parse(
		"x", "point p f\npoint q f\npoint r f\npoint s f\n"
		     "a: arm q\na: await r\na: disarm s\n"
		     "a: read x -> ok | parked at p\n");

	for (int i = 0; i < 4; i++)
		assert_int_equal(scenario->points.v[i].used, i < 3);
	assert_int_equal(scenario->warnings.v->line, 4);
	assert_string_equal(scenario->warnings.v->text,
			    "no step uses point 's'");
}

/* @wanted matches all the warnings, each as "LINE: TEXT;". */
static void assert_warnings(const char *text, const char *wanted)
{
	__autoscenario struct scenario *scenario = scenario_parse("x", text);
	__autobuf struct buf got = {};

	if (!scenario)
		fail_msg("%s", last_failure());
	vec_for_each(warning, &scenario->warnings)
		buf_printf(&got, "%d: %s;", warning->line, warning->text);
	if (!wildcard_match(wanted, buf_str(&got)))
		fail_msg("%s: '%s' is not '%s'", text, buf_str(&got), wanted);
}

static void a_false_arrow_is_named(void **state)
{
	static const char *const arrows[] = {
		"=>",	   "==>",      "- >",	       ">",	  "~>",
		"-&gt;",   "\u2010>",  "\u2011>",      "\u2013>", "\u2014>",
		"\u2212>", "\u2013 >", "\uff0d\uff1e", "\u21d2",  "\u27f6",
		"\u2794",  "\uf0e0",
	};

	for (size_t i = 0; i < ARRAY_SIZE(arrows); i++) {
		const char *arrow = arrows[i];
		__autofree char *spaced =
			xasprintf("a: run false %s ok", arrow);
		__autofree char *joined =
			xasprintf("a: run false %sEIO", arrow);
		__autofree char *quoted =
			xasprintf("a: run echo '%s' ok", arrow);
		__autofree char *wrong =
			xasprintf("a: create id tcp %s ok", arrow);
		__autofree char *cause =
			xasprintf("*1: '%s' is no arrow*", arrow);
		__autoscenario struct scenario *scenario =
			scenario_parse("x", spaced);

		assert_int_equal(scenario->steps.v->outcomes.n, 0);
		assert_warnings(spaced, cause);
		assert_warnings(joined, cause);
		assert_warnings(quoted, "");
		assert_refused(wrong, cause);
	}
	assert_refused("a: create id tcp --> ok", "*'-->' reads as*");
	assert_refused("a: create id tcp\n=> ok", "*2: '=>' starts a line*");
}

static void steps_that_check_less_draw_a_warning(void **state)
{
	static const char *const cases[][2] = {
		{ "a: run false --> ok", "1: '-->' reads as*" },
		{ "a: read x=>ok", "1: '=>' is no arrow*" },
		{ "a: run false=> w parked at p", "1: '=>' is no arrow*" },
		{ "a: run echo 1 > x -> ok", "1: '>' is only an argument*" },
		{ "a: run dmesg | grep x", "1: '|' is only an argument*" },
		{ "a: write x a#b -> ok", "1: '#' inside a word*" },
		{ "point p f\na: run x parked at p\na: resume",
		  "1: no step uses point 'p';2: 'parked at' needs '->'*;3: no earlier step parks 'a'*" },
		{ "point p f\na: read x -> w parked at p\na: resume",
		  "3: no earlier step parks 'a'*" },
		{ "a: hold ib_cm\na: release ib_cn",
		  "2: *holds workqueue 'ib_cn' (did you mean 'ib_cm'?);" },
		{ "a: release q\na: hold q", "1: no earlier step holds*" },
		{ "a: run cat - -> ok", "" },
		{ "a: run false->failed", "" },
		{ "a: run false \u2192 failed", "" },
		{ "a: run echo a=>b <x> a=\"=>\" ok", "" },
		{ "a: run echo => ok -> ok", "" },
		{ "a: run false # -> ok", "" },
		{ "a: run false# -> ok", "" },
		{ "a: release q -> ENOENT", "" },
		{ "point p f\na: read x -> w parked at p\nw: resume", "" },
	};

	for (size_t i = 0; i < ARRAY_SIZE(cases); i++)
		assert_warnings(cases[i][0], cases[i][1]);
}

static void visit_guest_scenarios(void (*use)(const struct scenario *, void *),
				  void *data)
{
	__autostrv struct strv names = {};

	list_directory(&names, "tests/guest", ".race");
	assert_true(names.n);
	strv_for_each(name, &names) {
		__autofree char *path = xasprintf("tests/guest/%s", *name);
		__autoscenario struct scenario *scenario = scenario_read(path);

		assert_non_null(scenario);
		use(scenario, data);
	}
}

static void note_operations(const struct scenario *scenario, void *used)
{
	vec_for_each(step, &scenario->steps)
		strv_add_unique(used, step->op->usage);
}

static void read_reference(struct buf *reference)
{
	__autostrv struct strv pages = {};

	list_directory(&pages, "docs/operations", ".md");
	strv_add(&pages, "../language.md");
	strv_for_each(page, &pages) {
		__autofree char *path = xasprintf("docs/operations/%s", *page);
		__autobuf struct buf text = {};

		assert_int_equal(read_file(path, &text), 0);
		buf_puts(reference, buf_str(&text));
	}
}

static void each_operation_is_tested_and_documented(void **state)
{
	__autobuf struct buf reference = {};
	__autostrv struct strv used = {};
	const struct op *op;

	visit_guest_scenarios(note_operations, &used);
	read_reference(&reference);
	for (size_t i = 0; (op = op_at(i)); i++) {
		__autofree char *escaped = replace_all(op->usage, "|", "\\|");
		__autofree char *entry = xasprintf("| `%s` |", escaped);

		if (!strv_has(&used, op->usage))
			fail_msg("no scenario in tests/guest uses: %s",
				 op->usage);
		if (!strstr(reference.data, entry))
			fail_msg("the reference lacks: %s", entry);
	}
}

static void mutate(const struct scenario *scenario, void *seed)
{
	static const char bytes[] = " \t\n#|->=:\"'\\[]/.0a\xc2\xff";
	size_t len = strlen(scenario->text);

	for (int i = 0; i < MUTATIONS; i++) {
		__autofree char *text = xstrdup(scenario->text);
		__autoscenario struct scenario *mutant = NULL;

		for (int edits = rand_r(seed) % 3; edits >= 0; edits--)
			text[rand_r(seed) % len] =
				bytes[rand_r(seed) % sizeof(bytes)];
		mutant = scenario_parse("x.race", text);
		if (!mutant)
			assert_true(
				wildcard_match("x.race:*: *", last_failure()));
	}
}

static void the_gid_table_is_small_only_if_unseen(void **state)
{
	static const char *const seeing[] = {
		"needs rdma_rxe\na: remove r0\n",
		"point p kernfs_add_one hit 2\na: add r0 -> parked at p\n",
		"a: context c r0\na: query-gid c 1023\n",
		"a: read /sys/class/infiniband/r0/ports/1/gids/1023\n",
		"a: run ibv_devinfo -v\n",
		"a: rds-bind s 192.0.2.1\n",
	};
	__autoscenario struct scenario *plain = scenario_read(EXAMPLE);

	assert_in_range(scenario_max_gids(plain), 3, 64);
	for (size_t i = 0; i < ARRAY_SIZE(seeing); i++) {
		__autofree char *text = xasprintf(DEVICE "%s", seeing[i]);
		__autoscenario struct scenario *scenario =
			scenario_parse("x.race", text);

		assert_non_null(scenario);
		assert_int_equal(scenario_max_gids(scenario), 0);
	}
}

static void mutants_parse_or_name_a_line(void **state)
{
	unsigned int seed = 1;

	visit_guest_scenarios(mutate, &seed);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(the_contract_example),
		cmocka_unit_test(saved_forms_read_alike),
		cmocka_unit_test(a_bad_pointer_may_fault_in_any_way),
		cmocka_unit_test(errors_name_line_and_cause),
		cmocka_unit_test(limits_are_refused),
		cmocka_unit_test(bugs_and_needs),
		cmocka_unit_test(an_operation_raises_only_the_default_patience),
		cmocka_unit_test(a_title_implies_its_flavor),
		cmocka_unit_test(areas_fixes_and_bytes),
		cmocka_unit_test(a_false_arrow_is_named),
		cmocka_unit_test(steps_that_check_less_draw_a_warning),
		cmocka_unit_test(boot_lines_become_kernel_options),
		cmocka_unit_test(boot_options_leave_the_guest_ours),
		cmocka_unit_test(a_point_is_used_by_a_park_an_arm_or_an_await),
		cmocka_unit_test(the_gid_table_is_small_only_if_unseen),
		cmocka_unit_test(each_operation_is_tested_and_documented),
		cmocka_unit_test(mutants_parse_or_name_a_line),
	};

	fail_silently(true);
	return cmocka_run_group_tests(tests, NULL, NULL);
}
