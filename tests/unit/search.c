// SPDX-License-Identifier: GPL-2.0
/* What a sweep chooses: rivals, the order of places, and which reports are one. */
#include <setjmp.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

#include "explore/agenda.h"
#include "explore/explore.h"
#include "explore/rivals.h"

/* cmocka has a fail() of its own, so it comes after util.h. */
#include <cmocka.h>

#define ROW 1000

/* The rank of @wanted among the rivals of the last step of @text, or NONE. */
static int rank_of_rival(const char *text, const char *wanted)
{
	__autoscenario struct scenario *scenario = scenario_parse("s", text);
	__cleanup(rivals_free) struct rivals rivals = {};

	rivals_of(&rivals, scenario, scenario->steps.n - 1);
	vec_for_each(rival, &rivals) {
		__autofree char *steps = strv_join(&rival->steps, "; ");

		if (streq(steps, wanted))
			return (int)(rival - rivals.v);
	}
	return NONE;
}

static void rivals_come_from_the_objects(void **state)
{
	static const char verbs[] =
		"device r0\na: context c r0\na: pd p c\n"
		"a: create id tcp\na: srq s p\na: resize s 8\n";
	int own = rank_of_rival(verbs, "destroy s");
	int below = rank_of_rival(verbs, "destroy p");

	assert_int_not_equal(own, NONE);
	assert_true(below > own);
	assert_true(rank_of_rival(verbs, "destroy id") > below);
	assert_int_not_equal(rank_of_rival(verbs, "resize s 8"), NONE);
	assert_int_not_equal(rank_of_rival(verbs, "remove r0"), NONE);
	assert_int_equal(rank_of_rival(verbs, "listen p"), NONE);
	assert_int_equal(rank_of_rival(verbs, "srq s p"), NONE);
}

static void a_rival_takes_the_sequences_address(void **state)
{
	assert_int_not_equal(
		rank_of_rival("a: create id udp\na: join id 239.9.9.9\n",
			      "leave id 239.9.9.9"),
		NONE);
}

static void a_moved_object_lets_its_old_home_go(void **state)
{
	assert_int_not_equal(
		rank_of_rival(
			"device r0\na: context c r0\na: pd p c\na: mr m p\nb: dump mr r0\n",
			"pd spare c; move-mr m spare; destroy p"),
		NONE);
}

static void an_ended_object_has_no_rival(void **state)
{
	assert_int_equal(
		rank_of_rival(
			"a: create old tcp\na: destroy old\na: create new tcp\n",
			"listen old"),
		NONE);
	assert_int_not_equal(
		rank_of_rival(
			"a: create id tcp\na: destroy id\na: create id tcp\na: bind id 0.0.0.0\n",
			"listen id"),
		NONE);
}

static void a_dump_bears_on_its_kind(void **state)
{
	static const char dump[] =
		"device r0\na: context c r0\na: pd p c\na: cq q c\na: mr m p\nb: dump mr r0\n";

	assert_true(rank_of_rival(dump, "destroy m") <
		    rank_of_rival(dump, "destroy p"));
	assert_true(rank_of_rival(dump, "destroy p") <
		    rank_of_rival(dump, "destroy q"));
}

static void time_is_a_rival_where_timers_are_waited_for(void **state)
{
	assert_int_not_equal(
		rank_of_rival("a: create id tcp\na: idle 0.3\na: destroy id\n",
			      "idle 0.3"),
		NONE);
}

static void a_volley_ends_the_newest_object_first(void **state)
{
	assert_int_equal(
		rank_of_rival(
			"device r0\na: context c r0\na: pd p c\na: srq s p\n",
			"destroy s; destroy p; close c; dump srq r0; dump pd r0"),
		0);
}

static void the_next_steps_are_a_rival(void **state)
{
	__autoscenario struct scenario *scenario = scenario_parse(
		"s", "a: create one tcp\na: create two tcp\na: listen two\n"
		     "a: hold rdma_cm\na: listen one\n");
	__cleanup(rivals_free) struct rivals rivals = {};
	__autofree char *steps = NULL;

	rivals_of(&rivals, scenario, 0);
	steps = strv_join(&rivals.v->steps, "; ");
	assert_string_equal(steps, "create two tcp; listen two");
	assert_int_equal(rivals.v->replaces, 2);
}

static void rivals_that_do_the_same_are_alike(void **state)
{
	__autoscenario struct scenario *scenario = scenario_parse(
		"s",
		"a: create id udp\na: join id 239.1.1.1\na: join id 239.1.1.2\n");
	__cleanup(rivals_free) struct rivals rivals = {};
	int joins = 0;

	rivals_of(&rivals, scenario, 2);
	vec_for_each(rival, &rivals) {
		bool is_join = rival->steps.n == 1 &&
			       skip_prefix(rival->steps.v[0], "join ");

		assert_int_equal(rival->likes, is_join ? joins++ : 0);
	}
	assert_int_equal(joins, 2);
}

static void add_row(struct places *places, int weight)
{
	size_t step = places->all.n / ROW;

	for (int i = 0; i < ROW; i++)
		*vec_push(&places->all) = (struct place){
			step,
			.weight = WEIGHT_CALL,
			.row_weight = weight,
		};
}

/* Tries the next place, where the steps end otherwise from @turn on. */
static size_t try_next(struct agenda *agenda, size_t turn)
{
	struct trial trial = { .overtaken = true };
	bool is_again;

	assert_true(agenda_take(agenda, &trial.index, &is_again));
	assert_false(is_again);
	trial.ending = trial.index < turn ? "a" : "b";
	agenda_note(agenda, &trial, 1);
	agenda_return(agenda, trial.index, true);
	return trial.index;
}

static void free_both(struct agenda *agenda, struct places *places)
{
	agenda_free(agenda);
	codec_clear(&places_codec, places);
}

static void the_search_closes_in_on_a_turn(void **state)
{
	struct places places = {};
	struct agenda *agenda;
	size_t tries = 1, index;
	bool is_again;

	add_row(&places, 1);
	agenda = agenda_new(&places, true, PART_ALL);
	while (try_next(agenda, 377) != 377)
		tries++;
	assert_in_range(tries, 1, ROW / 10);
	while (tries++ < ROW)
		try_next(agenda, 377);
	assert_false(agenda_take(agenda, &index, &is_again));
	free_both(agenda, &places);
}

static void an_aimed_place_goes_first(void **state)
{
	struct places places = {};
	struct agenda *agenda;

	add_row(&places, 1);
	add_row(&places, 100);
	places.all.v[123].aim = 1;
	places.all.v[1800].aim = 10;
	agenda = agenda_new(&places, true, PART_ALL);
	assert_int_equal(try_next(agenda, 0), 1800);
	assert_int_equal(try_next(agenda, 0), 123);
	free_both(agenda, &places);
}

static void a_turn_between_aimed_places_is_aimed_at(void **state)
{
	struct places places = {};
	struct agenda *agenda;
	size_t index = 0;

	add_row(&places, 1);
	add_row(&places, 1);
	for (size_t i = 0; i < places.all.n; i++)
		places.all.v[i].aim = i < ROW ? 1 : 6;
	places.all.v[100].aim = 12;
	places.all.v[200].aim = 12;
	agenda = agenda_new(&places, true, PART_ALL);
	for (int i = 0; i < 12 && index != 137; i++)
		index = try_next(agenda, 137);
	assert_int_equal(index, 137);
	free_both(agenda, &places);
}

static void a_narrow_agenda_has_only_the_best_places(void **state)
{
	struct places places = {};
	struct agenda *agenda;
	size_t index;
	bool is_again;

	add_row(&places, 1);
	add_row(&places, 1000);
	places.all.v[123].aim = 4;
	places.all.v[1800].aim = 5;
	agenda = agenda_new(&places, true, PART_ALL);
	agenda_narrow(agenda, 5);
	assert_int_equal(try_next(agenda, 0), 1800);
	assert_false(agenda_take(agenda, &index, &is_again));
	free_both(agenda, &places);
}

static void add_errors(struct places *places, const char *caller)
{
	add_row(places, 1);
	for (size_t i = places->all.n - ROW; i < places->all.n; i++) {
		places->all.v[i].failure = xstrdup("NULL");
		places->all.v[i].callee = xstrdup("vmlinux:kmalloc");
		places->all.v[i].caller = xstrdup(caller);
	}
}

static void errors_leave_time_for_the_races(void **state)
{
	struct places places = {};
	struct agenda *agenda;
	int errors = 0;

	add_errors(&places, "demo:f");
	add_row(&places, 64);
	agenda = agenda_new(&places, true, PART_ALL);
	for (int i = 0; i < 100; i++)
		errors += try_next(agenda, 0) < ROW;
	assert_in_range(errors, 39, 41);
	free_both(agenda, &places);
}

static void errors_like_a_refused_one_wait(void **state)
{
	struct trial trial = { .outcome = PLACE_REFUSED };
	struct places places = {};
	struct agenda *agenda;
	bool is_again;

	add_errors(&places, "demo:f");
	replace_text(&places.all.v[7].caller, "demo:g");
	agenda = agenda_new(&places, true, PART_ALL);
	assert_true(agenda_take(agenda, &trial.index, &is_again));
	assert_int_not_equal(trial.index, 7);
	agenda_note(agenda, &trial, 1);
	assert_int_equal(try_next(agenda, 0), 7);
	free_both(agenda, &places);
}

/* Each row races the same calls, with another rival. */
static void an_unreached_place_waits_in_every_row(void **state)
{
	struct trial trial = { .outcome = PLACE_UNREACHED };
	struct places places = {};
	struct agenda *agenda;
	bool is_again;

	add_row(&places, 1);
	add_row(&places, 1);
	for (size_t i = 0; i < places.all.n; i++) {
		struct place *place = &places.all.v[i];

		place->step = 0;
		place->callee = xasprintf("demo:f%zu", i % ROW);
		place->caller = xstrdup("demo:g");
		place->aim = i % ROW == 7 ? 5 : 4;
		strv_addf(&place->with, "rival %zu", i / ROW);
	}
	agenda = agenda_new(&places, true, PART_ALL);
	assert_true(agenda_take(agenda, &trial.index, &is_again));
	assert_int_equal(trial.index % ROW, 7);
	agenda_note(agenda, &trial, 1);
	for (int i = 0; i < 10; i++)
		assert_int_not_equal(try_next(agenda, 0) % ROW, 7);
	free_both(agenda, &places);
}

static void rows_share_the_time_by_their_weights(void **state)
{
	struct places places = {};
	struct agenda *agenda;
	int in_first = 0;

	add_row(&places, 1);
	add_row(&places, 3);
	agenda = agenda_new(&places, true, PART_ALL);
	for (int i = 0; i < 100; i++)
		in_first += try_next(agenda, 0) < ROW;
	assert_in_range(in_first, 74, 76);
	free_both(agenda, &places);
}

/* The rival of the last two rows took long in an earlier turn, and only in the last row. */
static void a_slow_rival_waits_in_each_of_its_rows(void **state)
{
	struct places places = {};
	struct agenda *agenda;

	for (int row = 0; row < 3; row++)
		add_row(&places, 1);
	for (size_t i = ROW; i < places.all.n; i++)
		strv_add(&places.all.v[i].with, "slow");
	places.all.v[2 * ROW].trial =
		(struct trial){ .outcome = PLACE_CLEAN, .seconds = 10 };
	agenda = agenda_new(&places, true, PART_ALL);
	for (int i = 0; i < 8; i++)
		assert_in_range(try_next(agenda, 0), 0, ROW - 1);
	free_both(agenda, &places);
}

static void a_place_that_is_put_back_comes_last(void **state)
{
	struct places places = {};
	struct agenda *agenda;
	bool is_again;
	size_t index;

	add_row(&places, 1);
	agenda = agenda_new(&places, false, PART_ALL);
	assert_true(agenda_take(agenda, &index, &is_again));
	agenda_return(agenda, index, false);
	for (size_t i = 1; i < ROW; i++)
		assert_int_equal(try_next(agenda, 0), i);
	assert_true(agenda_take(agenda, &index, &is_again));
	assert_true(index == 0 && is_again);
	free_both(agenda, &places);
}

static void add_report(struct places *places, size_t step, const char *title,
		       const char *freer)
{
	*vec_push(&places->all) = (struct place){
		.step = step,
		.trial.bug = xstrdup(title),
		.trial.report = xasprintf(
			"Freed by task 7:\n kfree+0x1/0x2\n %s+0x1/0x2 [m]\n\nThe buggy address\n",
			freer),
	};
}

static void one_free_is_one_cause(void **state)
{
	struct places places = {};
	struct causes causes;

	add_report(&places, 1, "KASAN: use-after-free Read in a", "release");
	add_report(&places, 1, "KASAN: use-after-free Read in b", "release");
	add_report(&places, 1, "KASAN: use-after-free Read in c", "another");
	add_report(&places, 2, "KASAN: use-after-free Read in d", "release");
	causes = causes_of(&places);
	assert_int_equal(causes.n, 3);
	assert_true(
		cause_has_title(causes.v, "KASAN: use-after-free Read in b"));
	causes_free(&causes);
	codec_clear(&places_codec, &places);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(rivals_come_from_the_objects),
		cmocka_unit_test(a_rival_takes_the_sequences_address),
		cmocka_unit_test(the_search_closes_in_on_a_turn),
		cmocka_unit_test(a_moved_object_lets_its_old_home_go),
		cmocka_unit_test(an_ended_object_has_no_rival),
		cmocka_unit_test(a_dump_bears_on_its_kind),
		cmocka_unit_test(time_is_a_rival_where_timers_are_waited_for),
		cmocka_unit_test(a_volley_ends_the_newest_object_first),
		cmocka_unit_test(the_next_steps_are_a_rival),
		cmocka_unit_test(errors_leave_time_for_the_races),
		cmocka_unit_test(errors_like_a_refused_one_wait),
		cmocka_unit_test(an_unreached_place_waits_in_every_row),
		cmocka_unit_test(rows_share_the_time_by_their_weights),
		cmocka_unit_test(a_slow_rival_waits_in_each_of_its_rows),
		cmocka_unit_test(a_place_that_is_put_back_comes_last),
		cmocka_unit_test(an_aimed_place_goes_first),
		cmocka_unit_test(a_narrow_agenda_has_only_the_best_places),
		cmocka_unit_test(rivals_that_do_the_same_are_alike),
		cmocka_unit_test(a_turn_between_aimed_places_is_aimed_at),
		cmocka_unit_test(one_free_is_one_cause),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
