// SPDX-License-Identifier: GPL-2.0
/* Schedules, and the scenarios that are printed from them. */
#include <setjmp.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

#include "explore/explore.h"

/* cmocka has a fail() of its own, so it comes after util.h. */
#include <cmocka.h>

static const char sequence[] = "device r0\n"
			       "app: create id tcp -> ok\n"
			       "racer: create two tcp -> ok\n"
			       "app: destroy id -> ok\n";
static const char race[] = "bug kasan: WARNING in f\n"
			   "bug memory leak in g\n"
			   "device r0\n"
			   "point stop f\n"
			   "point cut g remove r0\n"
			   "app: arm cut\n"
			   "app: create id tcp -> parked at stop\n"
			   "app: resume -> ok\n"
			   "app: destroy id -> ok\n";
static const struct strv removal = { (char *[]){ "remove r0" }, 1 };

/* Columns are left out. Whatever is printed must parse. */
static void assert_prints(const struct schedule *schedule, const char *wanted)
{
	struct scenario_error error;
	__autoscenario struct scenario *parsed =
		schedule_scenario(schedule, &error);
	__autostrv struct strv words = {};
	__autofree char *text = NULL;

	if (!parsed)
		fail_msg("line %d: %s", error.line, error.text);
	strv_split(&words, parsed->text, " ");
	text = strv_join(&words, " ");
	assert_string_equal(text, wanted);
}

static void a_race_loosens_only_later_steps(void **state)
{
	__autoscenario struct scenario *base =
		scenario_parse("s.race", sequence);
	__autoschedule struct schedule schedule = schedule_of(base, "why");

	schedule.bug = "WARNING in f";
	schedule_disturb(
		&schedule,
		&(struct disturbance){ 2,
				       false,
				       { true, "f", .from = "g", .hit = 2 },
				       &removal });
	assert_prints(&schedule,
		      "title s, why\nbug WARNING in f\ndevice r0\n"
		      "point window return f from g hit 2\n\n"
		      "app: create id tcp -> ok\n"
		      "racer: create two tcp -> parked at window\n"
		      "racer2: remove r0\nracer: resume\napp: destroy id\n");
}

static void it_holds_several_places(void **state)
{
	__autoscenario struct scenario *base =
		scenario_parse("s.race", sequence);
	__autoschedule struct schedule schedule = schedule_of(base, NULL);
	const struct strv own = { (char *[]){ "racer: read x" }, 1 };

	schedule.uses[2] = STEP_DROPPED;
	schedule_disturb(&schedule, &(struct disturbance){
					    1, true, { .target = "f" }, &own });
	schedule_disturb(&schedule, &(struct disturbance){
					    1, true, { .target = "g" }, &own });
	schedule_disturb(
		&schedule,
		&(struct disturbance){ 3, false, { .target = "h" }, &removal });
	assert_prints(&schedule,
		      "title s\ndevice r0\n"
		      "point window f\npoint window2 g\npoint window3 h\n\n"
		      "app: create id tcp -> worker parked at window\n"
		      "racer: read x\nworker: resume -> parked at window2\n"
		      "racer: read x\nworker: resume\n"
		      "app: destroy id -> parked at window3\n"
		      "racer2: remove r0\napp: resume\n");
}

static void a_failed_step_is_taken_again(void **state)
{
	__autoscenario struct scenario *base = scenario_parse(
		"s.race", "app: create id tcp\napp: listen id -> ok\n");
	__autoschedule struct schedule schedule = schedule_of(base, NULL);

	schedule_disturb(&schedule,
			 &(struct disturbance){ 1,
						false,
						{ .target = "f" },
						.failure = "NULL",
						.sequel.retries = true });
	assert_prints(
		&schedule,
		"title s\npoint failing f fail NULL\n\napp: create id tcp\n"
		"app: arm failing\napp: listen id\napp: listen id\n");
}

static void a_rival_parks_too(void **state)
{
	__autoscenario struct scenario *base =
		scenario_parse("s.race", "device r0\napp: create id tcp\n");
	__autoschedule struct schedule schedule = schedule_of(base, NULL);

	schedule_disturb(&schedule,
			 &(struct disturbance){
				 1,
				 false,
				 { .target = "f" },
				 &removal,
				 .second = { true, true, { .target = "g" } } });
	assert_prints(&schedule,
		      "title s\ndevice r0\npoint window f\npoint second g\n\n"
		      "app: create id tcp -> parked at window\n"
		      "racer: remove r0 -> helper parked at second\n"
		      "app: resume\nhelper: resume\n");
}

static void a_moved_park_keeps_its_arrow(void **state)
{
	__autoscenario struct scenario *base = scenario_parse("s.race", race);
	__autoschedule struct schedule schedule = schedule_of(base, NULL);

	schedule.keeps_bugs = true;
	schedule_disturb(&schedule,
			 &(struct disturbance){ 2,
						false,
						{ .target = "h" },
						.moved = &base->points.v[0] });
	assert_prints(&schedule,
		      "title s\nbug kasan: WARNING in f\ndevice r0\n"
		      "point stop h\npoint cut g remove r0\n\napp: arm cut\n"
		      "app: create id tcp -> parked at stop\n"
		      "app: resume\napp: destroy id\n");
}

static void a_moved_action_is_armed_at_its_step(void **state)
{
	__autoscenario struct scenario *base = scenario_parse("s.race", race);
	__autoschedule struct schedule schedule = schedule_of(base, NULL);

	schedule_disturb(&schedule,
			 &(struct disturbance){ 4,
						true,
						{ .target = "h" },
						.moved = &base->points.v[1] });
	assert_prints(
		&schedule,
		"title s\ndevice r0\n"
		"point stop f\npoint cut h remove r0\n\n"
		"app: create id tcp -> parked at stop\napp: resume -> ok\n"
		"app: arm cut any\napp: destroy id\n");
}

static void an_unused_point_is_not_declared(void **state)
{
	__autoscenario struct scenario *base = scenario_parse("s.race", race);
	__autoschedule struct schedule schedule = schedule_of(base, NULL);

	schedule_drop_arming(&schedule, &base->points.v[1], 2);
	schedule_use_from(&schedule, 0, STEP_ANY_OUTCOME);
	schedule_use_from(&schedule, 3, STEP_DROPPED);
	assert_prints(&schedule, "title s\ndevice r0\n\napp: create id tcp\n");
}

static struct trial try_without_guest(const char *rival, const char *callee)
{
	__autoscenario struct scenario *base =
		scenario_parse("s.race", sequence);
	__cleanup(exploration_free) struct exploration exploration = { base };
	struct place place = { 1, .callee = (char *)callee, .caller = "m:g",
			       .hit = 1 };

	strv_add(&exploration.rivals, rival);
	return try_place(&exploration, &place, 0);
}

static void only_an_early_rival_is_inapplicable(void **state)
{
	__autotrial struct trial early =
		try_without_guest("destroy two", "m:f");
	__autotrial struct trial busy = try_without_guest("app: read x", "m:f");
	__autotrial struct trial ours =
		try_without_guest("remove r0", "m:f under");

	assert_int_equal(early.outcome, PLACE_INAPPLICABLE);
	assert_int_equal(busy.outcome, PLACE_INAPPLICABLE);
	assert_int_equal(ours.outcome, PLACE_ERROR);
	assert_non_null(strstr(ours.why, "bad scenario"));
}

static void a_rival_that_idles_is_not_waited_for(void **state)
{
	const struct strv rivals = { (char *[]){ "remove r0", "idle 0.1" }, 2 };
	__autoscenario struct scenario *base =
		scenario_parse("s.race", "device r0\napp: create id tcp\n");
	__autoschedule struct schedule schedule = schedule_of(base, NULL);

	schedule_disturb(&schedule,
			 &(struct disturbance){
				 1, .rivals = &rivals, .is_volley = true,
				 .timing = AFTER_STEP, .watches_rival = true });
	assert_prints(&schedule,
		      "title s\ndevice r0\n\napp: create id tcp\n"
		      "racer1: remove r0\nracer2: idle 0.1\nracer1: wait\n");
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(a_race_loosens_only_later_steps),
		cmocka_unit_test(a_rival_that_idles_is_not_waited_for),
		cmocka_unit_test(it_holds_several_places),
		cmocka_unit_test(a_failed_step_is_taken_again),
		cmocka_unit_test(a_rival_parks_too),
		cmocka_unit_test(a_moved_park_keeps_its_arrow),
		cmocka_unit_test(a_moved_action_is_armed_at_its_step),
		cmocka_unit_test(an_unused_point_is_not_declared),
		cmocka_unit_test(only_an_early_rival_is_inapplicable),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
