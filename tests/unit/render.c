// SPDX-License-Identifier: GPL-2.0
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <string.h>

#include "render/story.h"

/* cmocka has a fail() of its own, so it comes after util.h. */
#include <cmocka.h>

#define TEST(name) cmocka_unit_test_setup_teardown(name, load, unload)

static struct suite *suite;
static struct story story;
static struct buf out;

static int load(void **state)
{
	suite = suite_load("tests/data/results.json");
	return suite ? 0 : -1;
}

static int unload(void **state)
{
	story_free(&story);
	story = (struct story){};
	suite_cleanup(&suite);
	buf_free(&out);
	return 0;
}

static struct result *result_of(const char *id)
{
	for_each_result(result, suite)
		if (streq(result->id, id))
			return result;
	return NULL;
}

static struct run *run_of(const char *id)
{
	return result_of(id)->run;
}

/* With no result around it, no point has a function. */
static void draw(struct run *run)
{
	render_diagram(&out, &(struct result){ .run = run });
}

static const struct moment *first_moment(enum moment_kind kind)
{
	vec_for_each(moment, &story.moments)
		if (moment->kind == kind)
			return moment;
	return NULL;
}

static void assert_lasts(enum moment_kind kind, int from_ms, int to_ms)
{
	assert_non_null(first_moment(kind));
	assert_int_equal(first_moment(kind)->start, from_ms * 1000000LL);
	assert_int_equal(first_moment(kind)->end, to_ms * 1000000LL);
}

static void every_listed_format_exists(void **state)
{
	__autostrv struct strv names = {};

	strv_split(&names, RESULT_FORMATS, "|");
	strv_for_each(name, &names) {
		__autosuite struct suite *empty = suite_new();

		assert_non_null(format_by_name(*name));
		render_suite(&out, *name, empty);
	}
	assert_null(format_by_name("yaml"));
}

/* The verdict is the worst run's, but a kernel's fault outranks a miss. */
static void a_fault_in_any_run_fails(void **state)
{
	struct result *result = result_of("unreached");

	assert_int_equal(grade_of(suite, result), GRADE_MISS);
	result->verdicts[VERDICT_REPRODUCED] = 1;
	assert_int_equal(grade_of(suite, result), GRADE_FAIL);
	result->known = KNOWN_OPEN;
	assert_int_equal(grade_of(suite, result), GRADE_MISS);
}

static void verify_expects_the_bug_before(void **state)
{
	struct result *result = result_of("resolve");

	replace_text(&result->id, "before");
	assert_int_equal(grade_of(suite, result), GRADE_FAIL);
	suite->is_verification = true;
	assert_int_equal(grade_of(suite, result), GRADE_PASS);
}

static void markup_takes_any_bytes(void **state)
{
	put_markup(&out, "%s", "<&\">\x1b\r\n\xc3\xa9\xff\xef\xbf\xbe");
	assert_string_equal(
		out.data,
		"&lt;&amp;&quot;&gt;\\x1b\\x0d\n\xc3\xa9\xef\xbf\xbd\\ufffe");
}

static void spans_come_from_steps_and_trace(void **state)
{
	story_read(&story, run_of("resolve"));
	assert_int_equal(story.lanes.n, 3);
	assert_lasts(MOMENT_PARK, 15, 32);
	assert_lasts(MOMENT_BLOCK, 30, 41);
	assert_lasts(MOMENT_REMOVAL, 25, 42);
	assert_lasts(MOMENT_REPORT, 40, 40);
}

static void what_never_ends_is_unfinished(void **state)
{
	story_read(&story, run_of("stuck"));
	assert_true(first_moment(MOMENT_BLOCK)->unfinished);
	assert_true(first_moment(MOMENT_REMOVAL)->unfinished);
	assert_int_equal(first_moment(MOMENT_BLOCK)->end, story.length);
}

static void a_fatal_step_comes_last(void **state)
{
	const struct moment *fatal;

	story_read(&story, run_of("hostile"));
	fatal = first_moment(MOMENT_REPORT) - 1;
	assert_string_equal(fatal->note, "the guest died");
	assert_true(fatal->unfinished);
	assert_int_equal(fatal->lane, first_moment(MOMENT_REPORT)->lane);
}

static void the_diagram_has_two_columns(void **state)
{
	static const char expected[] =
		"CPU0 (app)                         CPU1 (admin)\n"
		"----                               ----\n"
		"resolve id 192.0.2.1 192.0.2.2\n"
		" ucma_write()\n"
		"  rdma_resolve_addr()\n"
		"   cma_bind_addr()\n"
		"    rdma_restrack_add()\n"
		"    <parked at bound>\n"
		"                                   remove r0\n"
		"                                    <removing r0>\n"
		"                                    disable_device()\n"
		"                                     cma_remove_one()\n"
		"                                      <blocked>\n"
		"resume\n"
		" WARNING in rdma_resolve_addr\n"
		" -> EINVAL\n"
		"                                   wait\n"
		"                                    -> ok\n";

	render_diagram(&out, result_of("resolve"));
	assert_string_equal(buf_str(&out), expected);
}

static void a_bare_run_gives_the_points_name(void **state)
{
	draw(run_of("resolve"));
	assert_non_null(strstr(buf_str(&out), "<parked at bound>"));
	assert_null(strstr(buf_str(&out), "rdma_restrack_add"));
}

static void three_tasks_fit_a_commit_message(void **state)
{
	__autostrv struct strv lines = {};

	render_diagram(&out, result_of("open"));
	assert_non_null(strstr(buf_str(&out), "CPU1 (worker)"));
	assert_non_null(strstr(buf_str(&out), "CPU2 (admin)"));
	assert_non_null(strstr(buf_str(&out), "returns"));
	strv_split(&lines, out.data, "\n");
	strv_for_each(line, &lines)
		assert_in_range(strlen(*line), 1, 70);
}

static void a_removal_at_a_point_is_drawn(void **state)
{
	struct event *event = &run_of("resolve")->trace.v[1];

	event->kind = EVENT_REMOVE;
	replace_text((char **)&event->detail, "r0");
	render_diagram(&out, result_of("resolve"));
	assert_non_null(strstr(buf_str(&out), "<at bound, triggers removal"));
}

static void no_race_gives_no_diagram(void **state)
{
	struct run cut = *run_of("resolve");

	draw(run_of("twin"));
	draw(run_of("stuck"));
	draw(run_of("needy"));
	cut.steps.n = 3;
	cut.trace.n = 2;
	draw(&cut);
	assert_int_equal(out.len, 0);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		TEST(every_listed_format_exists),
		TEST(a_fault_in_any_run_fails),
		TEST(verify_expects_the_bug_before),
		TEST(markup_takes_any_bytes),
		TEST(spans_come_from_steps_and_trace),
		TEST(what_never_ends_is_unfinished),
		TEST(a_fatal_step_comes_last),
		TEST(the_diagram_has_two_columns),
		TEST(a_bare_run_gives_the_points_name),
		TEST(three_tasks_fit_a_commit_message),
		TEST(a_removal_at_a_point_is_drawn),
		TEST(no_race_gives_no_diagram),
	};

	return cmocka_run_group_tests_name("render", tests, NULL, NULL);
}
