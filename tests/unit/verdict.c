// SPDX-License-Identifier: GPL-2.0
#include <setjmp.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

#include "render/render.h"
#include "result/known.h"
#include "result/suite.h"
#include "running/repeat.h"

/* cmocka has a fail() of its own, so it comes after util.h. */
#include <cmocka.h>

#define WARNING(function)                                               \
	"[ 1.0] ------------[ cut here ]------------\n"                 \
	"[ 1.0] WARNING: CPU: 0 PID: 1 at a.c:1 " function "+0x1/0x2\n" \
	"[ 1.0] RIP: 0010:" function "+0x1/0x2\n"                       \
	"[ 1.0] ---[ end trace 0000000000000000 ]---\n"
#define END VERDICT_COUNT
#define LIST(...) ((const enum verdict[]){ __VA_ARGS__ })

static struct scenario *scenario;

static int parse(void **state)
{
	scenario = scenario_parse("s.race", "bug WARNING in named\n"
					    "bug INFO: task hung in outer\n"
					    "a: read x\n");
	return !scenario;
}

static int release(void **state)
{
	scenario_free(scenario);
	return 0;
}

static struct run *make_run(const char *log, const enum verdict *problems)
{
	struct run *run = run_new();

	for (; *problems != END; problems++)
		run_add_problem(run, *problems, 1, "why");
	replace_text(&run->log, log);
	return run;
}

static enum verdict judge(struct run *given)
{
	__autorun struct run *run = given;

	run_judge(run, scenario);
	return run->verdict;
}

static void the_first_report_decides(void **state)
{
	assert_int_equal(judge(make_run("", LIST(END))), VERDICT_CLEAN);
	assert_int_equal(
		judge(make_run(WARNING("named") WARNING("other"),
			       LIST(VERDICT_MISSED, VERDICT_HUNG, END))),
		VERDICT_REPRODUCED);
	assert_int_equal(
		judge(make_run(WARNING("other") WARNING("named"), LIST(END))),
		VERDICT_UNEXPECTED);
}

static void hung_outranks_missed_outranks_unexpected(void **state)
{
	assert_int_equal(judge(make_run("", LIST(VERDICT_UNEXPECTED,
						 VERDICT_MISSED, END))),
			 VERDICT_MISSED);
	assert_int_equal(
		judge(make_run("", LIST(VERDICT_MISSED, VERDICT_HUNG, END))),
		VERDICT_HUNG);
}

static enum verdict judge_stuck_in(const char *function)
{
	struct run *run = make_run("", LIST(VERDICT_HUNG, END));
	struct stuck_task *stuck = vec_push(&run->stuck);

	strv_add(&stuck->stack, "inner");
	strv_add(&stuck->stack, function);
	return judge(run);
}

static void a_stuck_actor_counts_by_its_stack(void **state)
{
	assert_int_equal(judge_stuck_in("outer"), VERDICT_REPRODUCED);
	assert_int_equal(judge_stuck_in("elsewhere"), VERDICT_HUNG);
}

static void a_hang_keeps_syzbots_title(void **state)
{
	__autoscenario struct scenario *own = scenario_parse(
		"s.race", "bug INFO: task hung in msleep\na: read x\n");
	__autorun struct run *run = make_run("", LIST(VERDICT_HUNG, END));
	struct stuck_task *stuck = vec_push(&run->stuck);

	strv_add(&stuck->stack, "msleep");
	strv_add(&stuck->stack, "netdev_run_todo");
	run_judge(run, own);
	assert_int_equal(run->verdict, VERDICT_REPRODUCED);
	assert_string_equal(run->bug, "INFO: task hung in netdev_run_todo");
}

static struct result *make_result(const enum verdict *verdicts)
{
	struct result *result = result_new(scenario);

	for (; *verdicts != END; verdicts++) {
		bool reports = *verdicts == VERDICT_REPRODUCED;
		bool plain = reports || *verdicts == VERDICT_CLEAN;
		struct run *run =
			make_run(reports ? WARNING("named") : "",
				 plain ? LIST(END) : LIST(*verdicts, END));

		run_judge(run, scenario);
		result_add_run(result, run);
	}
	return result;
}

static void repeats_give_the_worst(void **state)
{
	__autoresult struct result *result =
		make_result(LIST(VERDICT_CLEAN, VERDICT_HUNG, VERDICT_MISSED,
				 VERDICT_REPRODUCED, VERDICT_CLEAN, END));

	assert_int_equal(result->verdict, VERDICT_MISSED);
	assert_int_equal(result->run->verdict, VERDICT_MISSED);
	assert_int_equal(result->verdicts[VERDICT_CLEAN], 2);
	assert_int_equal(result->runs, 5);
}

static void add_clean_run(struct result *result, const struct outcome *got)
{
	struct run *run = run_new();
	struct taken_step *step = vec_push(&run->steps);

	*step = (struct taken_step){ 3, xstrdup("a"), xstrdup("read x"),
				     xstrdup("") };
	step_set_outcome(step, scenario, got);
	run_judge(run, scenario);
	result_add_run(result, run);
}

static void runs_that_differ_say_where(void **state)
{
	__autoresult struct result *result = result_new(scenario);
	__autobuf struct buf alike = {};
	__autobuf struct buf text = {};

	add_clean_run(result, &(struct outcome){ OUTCOME_OK });
	add_clean_run(result, &(struct outcome){ OUTCOME_OK });
	render_transcript(&alike, result);
	assert_non_null(strstr(alike.data, "s: clean in 2 of 2 runs (0.0 s)"));
	add_clean_run(result, &(struct outcome){ OUTCOME_BLOCKED });
	render_transcript(&text, result);
	assert_true(wildcard_match(
		"*came 2, 1 times.*at line 3, \"a: read x\":\n* ok\n* blocked\n*3 of 3 runs (with 2 different transcripts)*",
		text.data));
}

static void exit_statuses(void **state)
{
	static const struct {
		enum verdict first, second;
		int status[3];
	} cases[] = {
		{ VERDICT_CLEAN, VERDICT_CLEAN, { 0, 1, 0 } },
		{ VERDICT_REPRODUCED, VERDICT_REPRODUCED, { 1, 0, 1 } },
		{ VERDICT_CLEAN, VERDICT_SKIPPED, { 0, 1, 125 } },
		{ VERDICT_SKIPPED, VERDICT_SKIPPED, { 4, 4, 125 } },
		{ VERDICT_MISSED, VERDICT_REPRODUCED, { 1, 3, 1 } },
		{ VERDICT_ERROR, VERDICT_CLEAN, { 3, 1, 125 } },
		{ VERDICT_ERROR, VERDICT_HUNG, { 1, 1, 1 } },
	};

	for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
		__autosuite struct suite *suite = suite_new();

		suite_add(suite, make_result(LIST(cases[i].first, END)));
		suite_add(suite, make_result(LIST(cases[i].second, END)));
		for (int mode = EXIT_NORMALLY; mode <= EXIT_FOR_BISECT; mode++)
			assert_int_equal(suite_exit_status(suite, mode),
					 cases[i].status[mode]);
	}
}

static void assert_known(char *title, const enum verdict *verdicts,
			 const char *wanted)
{
	struct known_list known = { &(struct known_bug){ "s", title }, 1 };
	__autoresult struct result *result = make_result(verdicts);

	known_apply(&known, result);
	assert_string_equal(known_names[result->known] ?: "", wanted);
}

static void a_known_bug_excuses_only_itself(void **state)
{
	assert_known("WARNING in named", LIST(VERDICT_REPRODUCED, END), "open");
	assert_known("WARNING in other", LIST(VERDICT_REPRODUCED, END), "");
	assert_known("WARNING in named",
		     LIST(VERDICT_REPRODUCED, VERDICT_UNEXPECTED, END), "");
	assert_known("WARNING in named", LIST(VERDICT_CLEAN, END), "gone");
	assert_known("KASAN: * in f", LIST(VERDICT_CLEAN, END), "");
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(the_first_report_decides),
		cmocka_unit_test(hung_outranks_missed_outranks_unexpected),
		cmocka_unit_test(a_stuck_actor_counts_by_its_stack),
		cmocka_unit_test(a_hang_keeps_syzbots_title),
		cmocka_unit_test(repeats_give_the_worst),
		cmocka_unit_test(runs_that_differ_say_where),
		cmocka_unit_test(exit_statuses),
		cmocka_unit_test(a_known_bug_excuses_only_itself),
	};

	return cmocka_run_group_tests(tests, parse, release);
}
