// SPDX-License-Identifier: GPL-2.0
/*
 * Sweeping each raced step. A patch may only move the window away from the
 * scenario's point, so the point is put at every other place in the step.
 */
#include <stdlib.h>
#include <string.h>

#include "proof/proof.h"

/* Tasks that wake together run in any order, so one try may not show a fault. */
#define TRIES_UNPATCHED 5
#define PLACES_UNPATCHED 4

/* @exploration comes first, so that script() can find the rest. */
struct survey {
	struct exploration exploration;
	const struct race *race;
};

static void free_survey(struct survey *survey)
{
	session_end(&survey->exploration.session);
	strv_free(&survey->exploration.passed_over);
	json_object_put(survey->exploration.sweep);
}

static struct scenario *script(const struct exploration *exploration,
			       struct json_object *place)
{
	const struct survey *survey = (const struct survey *)exploration;
	__autofree char *point = place_point(place);

	return script_moved(exploration->scenario, survey->race, point);
}

static struct survey begin_survey(const struct proof *proof, enum side side,
				  const struct race *race)
{
	struct survey survey = {
		.exploration = {
			.scenario = proof->scenario,
			.session = { .kernel = proof->kernels[side],
				     .options = proof->machine,
				     .max_gids = SWEEP_GIDS },
			.sweep = json_object_new_object(),
			.point = race->point->name,
			.script = script,
		},
		.race = race,
	};

	/* A small table is only for a scenario that cannot tell the difference. */
	if (scenario_flags(proof->scenario) & OP_SEES_GIDS ||
	    scenario_max_gids(proof->scenario) > SWEEP_GIDS)
		survey.exploration.session.max_gids =
			scenario_max_gids(proof->scenario);
	strv_add_all(&survey.exploration.passed_over, &proof->shared);
	return survey;
}

/* Lists the places of the task that the race stops, in the raced step. */
static int trace_step(struct survey *survey, const struct kernel *tracer)
{
	struct exploration *exploration = &survey->exploration;
	__autoscenario struct scenario *scenario =
		script_trace(exploration->scenario, survey->race);
	__autojson struct json_object *all = json_object_new_object();
	__cleanup(session_end) struct session session = exploration->session;
	__autojson struct json_object *run = NULL;

	if (!scenario)
		return -1;
	session.kernel = tracer ?: session.kernel;
	run = session_run(&session, scenario, RUN_RECORD | RUN_LAST);
	if (count_of(run, "calls") + scenario_setup_steps(scenario) <
	    scenario->steps.n)
		return fail("%s", get(run, "bug") ?
					  get_text(run, "bug") :
					  get_text(item_of(run, "problems", 0),
						   "text"));
	find_places(&(struct exploration){ scenario, .sweep = all }, run);
	set(exploration->sweep, "places", json_object_new_array());
	json_for_each(place, all, "places")
		if (get_int(place, "step") + 1 ==
			    (long long)scenario->steps.n &&
		    get_bool(place, "worker") == survey->race->by_worker)
			append(exploration->sweep, "places",
			       json_object_get(place));
	return 0;
}

static void try_all_places(struct survey *survey, int workers, bool patched)
{
	struct sweep sweep = {
		.exploration = &survey->exploration,
		.workers = workers,
		.stops_at_bug = patched,
	};

	json_for_each(place, survey->exploration.sweep, "places")
		*vec_push(&sweep.todo) = place_index;
	sweep_run(&sweep);
	free(sweep.todo.v);
}

static void allow_faults(struct proof *proof, struct json_object *answer)
{
	json_for_each(title, answer, "faults")
		proof_allow(proof, json_object_get_string(title));
}

static bool has_fault(struct json_object *place, const char *title)
{
	json_for_each(fault, place, "faults")
		if (streq(json_object_get_string(fault), title))
			return true;
	return false;
}

/* The same place is the likeliest to give the old kernel the same fault. */
static void try_unpatched(struct proof *proof, struct survey *old,
			  struct json_object *sweep, const char *title)
{
	int places = 0;

	json_for_each(place, sweep, "places") {
		if (!has_fault(place, title) || places++ >= PLACES_UNPATCHED)
			continue;
		for (int i = 0; i < TRIES_UNPATCHED; i++) {
			__autojson struct json_object *answer = NULL;

			if (strv_has(&proof->unpatched, title))
				return;
			answer = try_place(
				&old->exploration, place,
				get_bool(place, "by_audit") ? RUN_AUDIT : 0);
			allow_faults(proof, answer);
		}
	}
}

static bool is_shared(struct proof *proof, struct survey *old,
		      struct json_object *sweep, const char *title)
{
	try_unpatched(proof, old, sweep, title);
	if (proof_shares(proof, title))
		return true;
	session_end(&old->exploration.session);
	if (get(old->exploration.sweep, "places") || trace_step(old, NULL))
		return false;
	progress("looking for \"%s\" without the fix", title);
	try_all_places(old, proof->jobs, false);
	json_for_each(place, old->exploration.sweep, "places")
		allow_faults(proof, place);
	return proof_shares(proof, title);
}

static void refuse_at(struct proof *proof, const struct survey *survey,
		      struct json_object *place, const char *what,
		      const char *title)
{
	__autofree char *name = place_name(place);

	proof_stop(proof, PROOF_REFUSED,
		   "%s.\nWith the race at %s, in line %d, the kernel gives: %s",
		   what, name, survey->race->step->line, title);
	proof->exhibit = script(&survey->exploration, place);
	proof->exhibit_result = proof_result(proof, AFTER, proof->exhibit, 1);
}

/* The place's own scenario has no bug line for a leak. */
static bool is_the_bug(const struct proof *proof, struct json_object *place)
{
	json_for_each(fault, place, "faults")
		if (scenario_names_bug(proof->scenario,
				       json_object_get_string(fault)))
			return true;
	return get_bool(place, "has_bug");
}

static void check_findings(struct proof *proof, const struct survey *survey)
{
	__cleanup(free_survey) struct survey old =
		begin_survey(proof, BEFORE, survey->race);
	struct json_object *sweep = survey->exploration.sweep;

	json_for_each(place, sweep, "places")
		if (!proof->state && is_the_bug(proof, place))
			refuse_at(proof, survey, place,
				  "the bug is still there, at another place",
				  get_text(place, "bug"));
	json_for_each(place, sweep, "places") {
		json_for_each(fault, place, "faults") {
			const char *title = json_object_get_string(fault);

			if (!proof->state &&
			    !is_shared(proof, &old, sweep, title))
				refuse_at(
					proof, survey, place,
					"the fix brings a report or a leak that the kernel did not have",
					title);
		}
		if (!proof->state && text_is(place, "outcome", "hung"))
			refuse_at(proof, survey, place,
				  "with the fix, the guest hangs",
				  get_text(place, "why"));
	}
}

static void check_coverage(struct proof *proof, const struct survey *survey,
			   struct race *race)
{
	json_for_each(place, survey->exploration.sweep, "places") {
		__autofree char *name = place_name(place);

		race->places++;
		race->raced += text_is(place, "outcome", "clean") ||
			       text_is(place, "outcome", "found");
		if (text_is(place, "outcome", "error") ||
		    !get(place, "outcome"))
			proof_stop(
				proof, PROOF_UNFINISHED,
				"rxerace failed in the sweep of line %d.\nAt %s: %s",
				race->step->line, name, get_text(place, "why"));
	}
	if (race->places && !race->raced)
		proof_stop(
			proof, PROOF_UNFINISHED,
			"none of the %zu places in line %d was reached again.",
			race->places, race->step->line);
}

static void check_race(struct proof *proof, struct race *race)
{
	__cleanup(free_survey) struct survey survey =
		begin_survey(proof, AFTER, race);

	progress("racing line %d at its other places", race->step->line);
	if (trace_step(&survey, proof->tracer)) {
		proof_stop(proof, PROOF_UNFINISHED,
			   "line %d could not be swept.\n%s", race->step->line,
			   last_failure());
		return;
	}
	try_all_places(&survey, proof->jobs, true);
	check_findings(proof, &survey);
	check_coverage(proof, &survey, race);
}

/* Only the trace tells in which step a point that removes has acted. */
static void add_removal(struct proof *proof, struct json_object *run,
			struct json_object *event)
{
	const struct scenario *scenario = proof->scenario;
	struct json_object *during = NULL;

	json_for_each(step, run, "steps")
		if (get_int(step, "start") <= get_int(event, "time"))
			during = step;
	vec_for_each(point, &scenario->points)
		if (during && text_is(event, "point", point->name))
			*vec_push(&proof->races) = (struct race){
				&scenario->steps.v[get_int(during, "index")],
				point,
				get_int(event, "pid") != get_int(during, "pid"),
			};
}

/* The calls that lead to a park in a "wait" are made during other steps. */
static void find_races(struct proof *proof)
{
	struct json_object *run = get(proof->results[AFTER], "run");
	const struct scenario *scenario = proof->scenario;

	vec_for_each(step, &scenario->steps)
		vec_for_each(outcome, &step->outcomes)
			if (outcome->kind == OUTCOME_PARKED &&
			    step->op->control != CONTROL_WAIT)
				*vec_push(&proof->races) = (struct race){
					step,
					&scenario->points.v[outcome->point],
					outcome->worker != NONE,
				};
	json_for_each(event, run, "trace")
		if (text_is(event, "kind", "remove"))
			add_removal(proof, run, event);
}

void check_other_places(struct proof *proof)
{
	find_races(proof);
	vec_for_each(race, &proof->races)
		if (!proof->state)
			check_race(proof, race);
}
