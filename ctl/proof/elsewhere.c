// SPDX-License-Identifier: GPL-2.0
/*
 * Sweeping each raced step. A patch may only move the window away from the
 * scenario's point, so the point is put at every other place in the step.
 */
#include <stdlib.h>
#include <string.h>

#include "proof/proof.h"

/* With a free order, or a timer in play, one try may not show a fault. */
#define TRIES_UNPATCHED 5
#define PLACES_UNPATCHED 4

/* The sweep of one race, on one of the two kernels. */
struct survey {
	struct exploration exploration;
	const struct race *race;
	bool is_traced;
};

static void free_survey(struct survey *survey)
{
	exploration_free(&survey->exploration);
}

static struct survey begin_survey(const struct proof *proof, enum side side,
				  const struct race *race)
{
	struct survey survey = {
		.exploration = {
			.scenario = proof->scenario,
			.purpose = xstrdup("at another place"),
			.moved = race->point,
			.session = { .kernel = proof->kernels[side],
				     .options = proof->machine,
				     .max_gids = SWEEP_GIDS },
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

/* The steps up to that of @race, which nothing stops. */
static struct scenario *lead_up_to(struct proof *proof, const struct race *race)
{
	__autoschedule struct schedule schedule =
		schedule_of(proof->scenario, "up to its race");
	size_t raced = race->step - proof->scenario->steps.v;

	schedule.keeps_bugs = true;
	schedule_drop_arming(&schedule, race->point, raced);
	schedule_use_from(&schedule, raced, STEP_ANY_OUTCOME);
	schedule_use_from(&schedule, raced + 1, STEP_DROPPED);
	return proof_scenario(proof, &schedule);
}

/* Lists the places of the actor or the work item that the race stops. */
static int trace_step(struct proof *proof, struct survey *survey,
		      const struct kernel *tracer)
{
	const struct race *race = survey->race;
	struct exploration *exploration = &survey->exploration;
	__autoscenario struct scenario *scenario = lead_up_to(proof, race);
	__cleanup(session_end) struct session session = exploration->session;
	__autorun struct run *run = NULL;
	struct places traced = {};

	survey->is_traced = true;
	if (!scenario)
		return -1;
	session.kernel = tracer ?: session.kernel;
	run = session_run(&session, scenario, RUN_TRACE);
	if (!run->calls.n ||
	    run->calls.n + scenario_setup_steps(scenario) < scenario->steps.n)
		return fail("%s", run->bug ?: run_first_problem(run));
	find_step_places(
		&traced, scenario, run, &run->calls.v[run->calls.n - 1],
		&(struct place_rules){
			.through = race->by_worker ? race->point : NULL });
	vec_for_each(place, &traced.all) {
		if (place->worker != race->by_worker)
			continue;
		place->step = race->step - proof->scenario->steps.v;
		*vec_push(&exploration->places.all) = take_over(place);
	}
	codec_clear(&places_codec, &traced);
	return 0;
}

static void try_all_places(struct survey *survey, int workers, bool patched)
{
	struct sweep sweep = {
		.exploration = &survey->exploration,
		.workers = workers,
		.stop = patched ? STOP_AT_BUG : STOP_NEVER,
	};

	sweep_all(&sweep);
}

static void allow_faults(struct proof *proof, const struct trial *trial)
{
	strv_for_each(title, &trial->faults)
		proof_allow(proof, *title);
}

/* The same place is the likeliest to give the old kernel the same fault. */
static void try_unpatched(struct proof *proof, struct survey *old,
			  const struct places *places, const char *title)
{
	int tried = 0;

	vec_for_each(place, &places->all) {
		if (!strv_has(&place->trial.faults, title) ||
		    tried++ >= PLACES_UNPATCHED)
			continue;
		for (int i = 0; i < TRIES_UNPATCHED; i++) {
			__autotrial struct trial trial = {};

			if (strv_has(&proof->unpatched, title))
				return;
			trial = try_place(&old->exploration, place,
					  place->trial.by_audit ? RUN_AUDIT :
								  0);
			allow_faults(proof, &trial);
		}
	}
}

static bool is_shared(struct proof *proof, struct survey *old,
		      const struct places *places, const char *title)
{
	try_unpatched(proof, old, places, title);
	if (proof_shares(proof, title))
		return true;
	session_end(&old->exploration.session);
	if (old->is_traced || trace_step(proof, old, NULL))
		return false;
	progress("looking for \"%s\" without the fix", title);
	try_all_places(old, proof->jobs, false);
	vec_for_each(place, &old->exploration.places.all)
		allow_faults(proof, &place->trial);
	return proof_shares(proof, title);
}

static void refuse_at(struct proof *proof, const struct survey *survey,
		      const struct place *place, const char *what,
		      const char *title)
{
	__autoschedule struct schedule schedule =
		schedule_at(&survey->exploration, place);
	__autofree char *name = place_name(place);

	proof_stop(proof, PROOF_REFUSED,
		   "%s.\nWith the race at %s, in line %d, the kernel gives: %s",
		   what, name, survey->race->step->line, title);
	proof->exhibit = proof_scenario(proof, &schedule);
	if (proof->exhibit)
		proof->exhibit_result =
			proof_result(proof, AFTER, proof->exhibit, 1);
}

/* The place's own scenario has no bug line for a leak. */
static bool is_the_bug(const struct proof *proof, const struct trial *trial)
{
	strv_for_each(title, &trial->faults)
		if (scenario_names_bug(proof->scenario, *title))
			return true;
	return trial->has_bug;
}

static void check_findings(struct proof *proof, const struct survey *survey)
{
	__cleanup(free_survey) struct survey old =
		begin_survey(proof, BEFORE, survey->race);
	const struct places *places = &survey->exploration.places;

	vec_for_each(place, &places->all)
		if (!proof->state && is_the_bug(proof, &place->trial))
			refuse_at(proof, survey, place,
				  "the bug is still there, at another place",
				  place->trial.bug);
	vec_for_each(place, &places->all) {
		strv_for_each(title, &place->trial.faults)
			if (!proof->state &&
			    !is_shared(proof, &old, places, *title))
				refuse_at(
					proof, survey, place,
					"the fix brings a report or a leak that the kernel did not have",
					*title);
		if (!proof->state && place->trial.outcome == PLACE_HUNG)
			refuse_at(proof, survey, place,
				  "with the fix, the guest hangs",
				  place->trial.why);
	}
}

static void check_coverage(struct proof *proof, const struct survey *survey,
			   struct race *race)
{
	vec_for_each(place, &survey->exploration.places.all) {
		enum place_outcome outcome = place->trial.outcome;
		__autofree char *name = place_name(place);

		race->places++;
		race->raced += outcome == PLACE_CLEAN || outcome == PLACE_FOUND;
		if (outcome_is_gap(outcome))
			proof_stop(
				proof, PROOF_UNFINISHED,
				"rxerace failed in the sweep of line %d.\nAt %s: %s",
				race->step->line, name, place->trial.why ?: "");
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
	if (trace_step(proof, &survey, proof->tracer)) {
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
static void add_removal(struct proof *proof, const struct run *run,
			const struct event *event)
{
	const struct scenario *scenario = proof->scenario;
	const struct taken_step *during = NULL;

	vec_for_each(step, &run->steps)
		if (step->start <= event->time)
			during = step;
	vec_for_each(point, &scenario->points)
		if (during && streq(event->point, point->name))
			*vec_push(&proof->races) = (struct race){
				&scenario->steps.v[during->index],
				point,
				event->pid != during->pid,
			};
}

/* The calls that lead to a park in a "wait" are made during other steps. */
static void find_races(struct proof *proof)
{
	const struct run *run = proof->results[AFTER]->run;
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
	vec_for_each(event, &run->trace)
		if (event->kind == EVENT_REMOVE)
			add_removal(proof, run, event);
}

void check_other_places(struct proof *proof)
{
	find_races(proof);
	vec_for_each(race, &proof->races)
		if (!proof->state)
			check_race(proof, race);
}
