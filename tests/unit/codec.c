// SPDX-License-Identifier: GPL-2.0
/* A stored result is written back as it was read, whichever version wrote it. */
#include <setjmp.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

#include "result/suite.h"
#include "util/json.h"

/* cmocka has a fail() of its own, so it comes after util.h. */
#include <cmocka.h>

static struct suite *read_suite(const char *text)
{
	__autojson struct json_object *json = json_tokener_parse(text);
	struct suite *suite = xzalloc(sizeof(*suite));

	assert_true(codec_decode(&suite_codec, suite, json, true));
	return suite;
}

static void assert_writes(const struct suite *suite, const char *text)
{
	__autojson struct json_object *json = json_tokener_parse(text);
	__autofree char *line = codec_line(&suite_codec, suite);

	assert_string_equal(line, json_line(json));
}

static void assert_whole(const char *text)
{
	__autosuite struct suite *suite = read_suite(text);

	assert_writes(suite, text);
}

static void nothing_is_added_or_reordered(void **state)
{
	assert_whole(
		"{'results':[{'verdicts':{'hung':1,'clean':2},'scenario':'s'}],'schema':1}");
	assert_whole(
		"{'expect_bug':false,'proven':false,'parting':null,'counts':{'clean':0}}");
	assert_whole(
		"{'results':[{'run':{'steps':[{'outcome':'ok','reported':false}]}}]}");
}

static void what_is_unknown_is_kept(void **state)
{
	assert_whole(
		"{'novel':[{'a':null}],'results':[{'novel':1,'kernel':{'flavor':'kcsan'}}]}");
	assert_whole(
		"{'results':[{'run':{'trace':[{'kind':'novel','novel':2}]}}]}");
	assert_whole(
		"{'kernel':5,'results':[{'notes':[1],'id':{},'run':{'steps':'none'}}]}");
}

static void changes_are_written(void **state)
{
	__autosuite struct suite *suite =
		read_suite("{'results':[{'known':'open','runs':1}],'shard':2}");

	suite->results.v[0]->known = KNOWN_UNLISTED;
	result_add_note(suite->results.v[0], "new");
	suite->sharding.shard = 1;
	assert_writes(suite,
		      "{'results':[{'runs':1,'notes':['new']}],'shard':1}");
}

static void an_outcome_is_read_into_its_parts(void **state)
{
	__autosuite struct suite *suite = read_suite(
		"{'results':[{'run':{'steps':[{'outcome':'w parked at p','end':1},{'outcome':'EINVAL','end':2},{'outcome':'the guest died'}]}}]}");
	const struct taken_step *steps = suite->results.v[0]->run->steps.v;

	assert_int_equal(steps[0].ending, ENDING_PARKED);
	assert_string_equal(steps[0].worker, "w");
	assert_string_equal(steps[0].point, "p");
	assert_int_equal(steps[1].ending, ENDING_RETURNED);
	assert_int_equal(steps[1].error, 22);
	assert_int_equal(steps[2].ending, ENDING_LOST);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(nothing_is_added_or_reordered),
		cmocka_unit_test(what_is_unknown_is_kept),
		cmocka_unit_test(changes_are_written),
		cmocka_unit_test(an_outcome_is_read_into_its_parts),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
