// SPDX-License-Identifier: GPL-2.0
/* Which places and rivals an aim prefers. */
#include <setjmp.h>
#include <stdarg.h>
#include <stdlib.h>

#include "explore/aim.h"

/* cmocka has a fail() of its own, so it comes after util.h. */
#include <cmocka.h>

/* The columns after the workload's are those of bind, listen and destroy. */
#define ATLAS                                                   \
	"workload demo 0\n"                                     \
	"action bind:ID\naction listen:ID\naction destroy:ID\n" \
	"m:binds 0,1\nm:listens 0,2\nm:locks 0,1,3\n"

/* @stack runs from the outermost function to the callee of the place. */
static unsigned int nearness(const struct aim *aim, const char *stack)
{
	__autofree struct recorded_call *calls = NULL;
	__autostrv struct strv names = {};

	strv_split(&names, stack, " ");
	calls = xzalloc(names.n * sizeof(*calls));
	for (size_t i = 1; i < names.n; i++)
		calls[i] = (struct recorded_call){
			.callee = names.v[i],
			.caller = names.v[i - 1],
			.parent = i > 1 ? &calls[i - 1] : NULL,
		};
	return aim_nearness(aim, &calls[names.n - 1]);
}

static void the_reports_own_caller_goes_first(void **state)
{
	const struct aim aim = {
		.functions[AIM_FAULT] = { (char *[]){ "fault" }, 1 },
		.functions[AIM_PATH] = { (char *[]){ "caller", "root" }, 2 },
		.root = "root",
	};
	unsigned int own = nearness(&aim, "m:root m:caller m:fault m:f");
	unsigned int other = nearness(&aim, "m:root m:other m:fault m:f");
	const struct rival_aim rival = {};

	assert_true(aim_of_race(&aim, own, own | other, &rival) >
		    aim_of_race(&aim, other, own | other, &rival));
	/* Another caller is as good where the step has no better. */
	assert_int_equal(aim_of_race(&aim, other, other, &rival),
			 aim_of_race(&aim, own, own, &rival));
}

static bool has_other_change(const struct aim *aim, const char *rival)
{
	__autofree char *text = xasprintf(
		"a: create id tcp\na: bind id 0.0.0.0\nb: %s\n", rival);
	__autoscenario struct scenario *scenario = scenario_parse("s", text);

	return aim_of_rival(aim, scenario, 1).has_other_change;
}

static void a_rival_that_runs_another_change_goes_first(void **state)
{
	__cleanup(atlas_free) struct atlas atlas = {};
	const struct aim aim = {
		.functions[AIM_FAULT] = { (char *[]){ "listens", "locks" }, 2 },
		.atlas = &atlas,
	};
	const struct rival_aim other = { .has_other_change = true };
	unsigned int near = nearness(&aim, "m:binds m:locks m:f");

	assert_int_equal(atlas_parse(&atlas, "atlas", ATLAS), 0);
	assert_true(has_other_change(&aim, "listen id"));
	assert_false(has_other_change(&aim, "destroy id"));
	assert_true(aim_of_race(&aim, near, near, &other) >
		    aim_of_race(&aim, near, near, &(struct rival_aim){}));
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(the_reports_own_caller_goes_first),
		cmocka_unit_test(a_rival_that_runs_another_change_goes_first),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
