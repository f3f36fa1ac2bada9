// SPDX-License-Identifier: GPL-2.0
/* From recorded calls to places, and from places to points. */
#include <setjmp.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

#include "explore/explore.h"

/* cmocka has a fail() of its own, so it comes after util.h. */
#include <cmocka.h>

#define ACTOR "10 user sleepable "
#define WORKER "20 kernel sleepable "

static struct places places;
static struct place_rules rules;

/* Each place of the one step that made @calls, as a point, with "w" for a worker's. */
static void assert_places(const char *calls, const char *wanted)
{
	__autoscenario struct scenario *scenario =
		scenario_parse("s", "a: read x\n");
	struct run run = {
		.steps = { &(struct taken_step){ .answered = true, .pid = 10 },
			   1 },
		.calls = { &(struct calls){ 0, calls }, 1 },
	};
	__autobuf struct buf found = {};

	codec_clear(&places_codec, &places);
	find_step_places(&places, scenario, &run, run.calls.v, &rules);
	vec_for_each(place, &places.all) {
		struct site site = place_site(place);
		__autofree char *text = site_text(&site);

		buf_printf(&found, "%s%s%s%s%s\n", place->worker ? "w " : "",
			   text, place->failure ? " fail " : "",
			   place->failure ?: "",
			   place->near & NEAR_IN(AIM_FAULT) ? " (in)" :
			   place->near			    ? " (under)" :
							      "");
	}
	assert_string_equal(buf_str(&found), wanted);
}

static void a_site_is_a_place_once(void **state)
{
	assert_places(ACTOR "m:f m:g 1\n" ACTOR "m:f m:g 1\n" ACTOR
			    "m:f m:g 2\n",
		      "m:f from m:g hit 1\nm:f from m:g hit 3\n");
	assert_int_equal(places.repeated, 1);
}

static void a_worker_counts_apart(void **state)
{
	assert_places(
		ACTOR "m:f m:g 1\n" WORKER "m:f m:g 1\n"
		      "11 user sleepable m:f m:g 2\n",
		"m:f from m:g hit 1\nw m:f from m:g hit 1\nm:f from m:g hit 2\n");
}

static void atomic_calls_are_only_counted(void **state)
{
	assert_places("10 user atomic m:f m:g 1\n" ACTOR "m:f m:g.cold 2\n",
		      "m:f from m:g hit 2\n");
	assert_int_equal(places.atomic, 1);
}

static void some_calls_are_no_places(void **state)
{
	assert_places(ACTOR "vmlinux:memcpy m:g 1\n" ACTOR
			    "vmlinux:lock_acquire m:g 2\n" ACTOR
			    "rxerace:f m:g 3\n" ACTOR "m:f.cold m:g 4\n" ACTOR
			    "m:f rdma_rxe:rxerace_op_alloc_pd 5\n" ACTOR
			    "m:f vmlinux:0xffffffffa048733d 6\n"
			    "10 user\n",
		      "");
}

static void only_a_last_call_out_has_its_return(void **state)
{
	assert_places(ACTOR "m:g m:top 1\n" ACTOR
			    "vmlinux:mutex_lock m:g 2\n" ACTOR
			    "vmlinux:mutex_unlock m:g 3\n" ACTOR
			    "vmlinux:_raw_spin_lock m:top 4\n",
		      "m:g from m:top hit 1\n"
		      "vmlinux:mutex_lock from m:g hit 1\n"
		      "vmlinux:mutex_unlock from m:g hit 1\n"
		      "return vmlinux:mutex_unlock from m:g hit 1\n"
		      "vmlinux:_raw_spin_lock from m:top hit 1\n");
}

static void a_device_point_has_no_caller(void **state)
{
	assert_places(ACTOR "rdma_rxe:rxerace_op_alloc_pd m:g 1\n" ACTOR
			    "rdma_rxe:rxerace_op_alloc_pd m:h 2\n",
		      "device:alloc_pd hit 1\ndevice:alloc_pd hit 2\n");
}

static void a_point_picks_its_work_item(void **state)
{
	static const char calls[] = WORKER
		"m:one vmlinux:process_one_work 1\n" WORKER "m:f m:g 2\n" WORKER
		"m:two vmlinux:process_one_work 1\n"
		"21 kernel sleepable m:h m:g 3\n" WORKER "m:f m:g 2\n" WORKER
		"m:three vmlinux:process_one_work 1\n";

	rules.through = &(struct point){ .target = "f", .under = "two" };
	assert_places(calls, "w m:two from vmlinux:process_one_work hit 1\n"
			     "w m:f from m:g hit 2\n");
	rules.through = &(struct point){ .target = "gone" };
	assert_places(WORKER "m:f m:g 2\n", "w m:f from m:g hit 1\n");
	rules.through = NULL;
}

static void every_call_has_its_return(void **state)
{
	rules.every_call = true;
	assert_places(ACTOR "m:f m:g 1\n" ACTOR "vmlinux:strlen m:f 2\n" ACTOR
			    "m:h m:g 3\n",
		      "m:f from m:g hit 1\n"
		      "vmlinux:strlen from m:f hit 1\n"
		      "return vmlinux:strlen from m:f hit 1\n"
		      "return m:f from m:g hit 1\n"
		      "m:h from m:g hit 1\n"
		      "return m:h from m:g hit 1\n");
}

static void an_assembly_helper_has_no_return(void **state)
{
	rules.every_call = true;
	assert_places(ACTOR "vmlinux:__put_user_2 m:g 1\n" ACTOR
			    "vmlinux:rep_movs_alternative m:g 2\n",
		      "vmlinux:__put_user_2 from m:g hit 1\n"
		      "vmlinux:rep_movs_alternative from m:g hit 1\n");
}

static void only_a_loop_is_merged(void **state)
{
	rules.every_call = true;
	assert_places(ACTOR "m:f m:g 1\n" ACTOR "vmlinux:schedule m:f 2\n" ACTOR
			    "vmlinux:schedule m:f 2\n" ACTOR "m:f m:g 3\n" ACTOR
			    "vmlinux:schedule m:f 2\n",
		      "m:f from m:g hit 1\n"
		      "vmlinux:schedule from m:f hit 1\n"
		      "return m:f from m:g hit 1\n"
		      "m:f from m:g hit 2\n"
		      "vmlinux:schedule from m:f hit 3\n"
		      "return m:f from m:g hit 2\n");
	assert_int_equal(places.repeated, 1);
}

static void rcu_alone_does_not_rule_a_place_out(void **state)
{
	rules.in_rcu = true;
	assert_places(ACTOR "vmlinux:__rcu_read_lock m:g 1\n"
			    "10 user atomic m:inside m:g 2\n"
			    "10 user atomic vmlinux:_raw_spin_lock m:g 3\n"
			    "10 user atomic m:locked m:g 4\n",
		      "vmlinux:__rcu_read_lock from m:g hit 1\n"
		      "m:inside from m:g hit 1\n"
		      "vmlinux:_raw_spin_lock from m:g hit 1\n");
	assert_int_equal(places.atomic, 1);
}

/* A look-up has its pointer there, and no reference yet. */
static void a_return_under_rcu_is_a_place(void **state)
{
	rules.in_rcu = true;
	rules.every_call = true;
	assert_places(ACTOR "vmlinux:__rcu_read_lock m:g 1\n"
			    "10 user atomic vmlinux:xa_load m:g 2\n"
			    "10 user atomic vmlinux:__rcu_read_unlock m:g 3\n",
		      "vmlinux:__rcu_read_lock from m:g hit 1\n"
		      "vmlinux:xa_load from m:g hit 1\n"
		      "return vmlinux:xa_load from m:g hit 1\n"
		      "vmlinux:__rcu_read_unlock from m:g hit 1\n");
}

static void only_what_can_fail_is_failed(void **state)
{
	rules.failures = true;
	assert_places("10 user atomic vmlinux:__kmalloc_noprof m:g 1\n"
		      "10 user atomic vmlinux:_copy_to_user m:g 2\n"
		      "10 user atomic vmlinux:kfree m:g 3\n"
		      "10 user atomic vmlinux:kmalloc_size_roundup m:g 4\n"
		      "10 user atomic m:kmalloc_of_its_own m:g 5\n",
		      "vmlinux:__kmalloc_noprof from m:g hit 1 fail NULL\n"
		      "vmlinux:_copy_to_user from m:g hit 1 fail EFAULT\n");
}

static void an_aim_marks_what_is_in_and_under_it(void **state)
{
	rules.aim = &(struct aim){ { { (char *[]){ "f" }, 1 } } };
	assert_places(ACTOR "m:f m:g 1\n" ACTOR "m:a m:f 2\n" ACTOR
			    "m:b m:a 3\n" ACTOR "m:h m:g 4\n",
		      "m:f from m:g hit 1 (in)\nm:a from m:f hit 1 (in)\n"
		      "m:b from m:a hit 1 (under)\nm:h from m:g hit 1\n");
}

static void an_aim_at_a_driver_marks_its_device_point(void **state)
{
	rules.aim = &(struct aim){ { { (char *[]){ "f" }, 1 } } };
	assert_places(ACTOR "rdma_rxe:rxerace_op_alloc_pd m:g 1\n" ACTOR
			    "rdma_rxe:f rdma_rxe:rxerace_op_alloc_pd 2\n",
		      "device:alloc_pd hit 1 (in)\n");
}

static void a_walked_call_is_no_place_again(void **state)
{
	__cleanup(walked_free) struct walked walked = {};

	rules.walked = &walked;
	assert_places(ACTOR "m:f m:g 1\n", "m:f from m:g hit 1\n");
	assert_places(ACTOR "m:f m:g 1\n" ACTOR "m:f m:g 2\n",
		      "m:f from m:g hit 2\n");
}

static int forget_rules(void **state)
{
	rules = (struct place_rules){};
	return 0;
}

static void a_name_is_for_people(void **state)
{
	__autofree char *name =
		place_name(&(struct place){ .callee = "m:f.isra.0",
					    .caller = "n:g",
					    .hit = 2,
					    .at_return = true });

	assert_string_equal(name, "return f from g hit 2");
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(a_site_is_a_place_once),
		cmocka_unit_test(a_worker_counts_apart),
		cmocka_unit_test(atomic_calls_are_only_counted),
		cmocka_unit_test(some_calls_are_no_places),
		cmocka_unit_test(only_a_last_call_out_has_its_return),
		cmocka_unit_test(a_device_point_has_no_caller),
		cmocka_unit_test(a_point_picks_its_work_item),
		cmocka_unit_test_teardown(every_call_has_its_return,
					  forget_rules),
		cmocka_unit_test_teardown(an_assembly_helper_has_no_return,
					  forget_rules),
		cmocka_unit_test_teardown(only_a_loop_is_merged, forget_rules),
		cmocka_unit_test_teardown(rcu_alone_does_not_rule_a_place_out,
					  forget_rules),
		cmocka_unit_test_teardown(a_return_under_rcu_is_a_place,
					  forget_rules),
		cmocka_unit_test_teardown(only_what_can_fail_is_failed,
					  forget_rules),
		cmocka_unit_test_teardown(an_aim_marks_what_is_in_and_under_it,
					  forget_rules),
		cmocka_unit_test_teardown(
			an_aim_at_a_driver_marks_its_device_point,
			forget_rules),
		cmocka_unit_test_teardown(a_walked_call_is_no_place_again,
					  forget_rules),
		cmocka_unit_test(a_name_is_for_people),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
