// SPDX-License-Identifier: GPL-2.0
/* Trying one place, and saying what came of it. */
#include <errno.h>
#include <stdlib.h>

#include "explore/explore.h"
#include "scenario/detector.h"
#include "util/key.h"

void trial_clear(struct trial *trial)
{
	codec_clear(&trial_codec, trial);
}

struct trial error_trial(const char *why)
{
	return (struct trial){ .outcome = PLACE_ERROR, .why = xstrdup(why) };
}

/* A sweep keeps no transcripts, so this has what there is to go on. */
static struct trial explain(enum place_outcome outcome, const struct run *run)
{
	struct buf why = {};

	buf_puts(&why, run_first_problem(run));
	vec_for_each(step, &run->steps) {
		if (step->as_written || step->ending != ENDING_BLOCKED)
			continue;
		strv_for_each(frame, &step->stack)
			buf_printf(&why, "%s %s",
				   frame == step->stack.v ? ", waiting in" :
							    " <",
				   *frame);
		break;
	}
	return (struct trial){ .outcome = outcome, .why = buf_take(&why) };
}

static void add_evidence(struct trial *trial, const struct run *run)
{
	vec_for_each(report, &run->reports) {
		if (streq(report->title, trial->bug)) {
			trial->report = xstrdup(report->text);
			strv_add_all(&trial->stack, &report->stack);
			return;
		}
	}
	vec_for_each(stuck, &run->stuck) {
		if (streq(stuck->title, trial->bug)) {
			strv_add_all(&trial->stack, &stuck->stack);
			return;
		}
	}
}

static bool wants(const struct wish *wish, struct trial *trial,
		  const char *title, const char *report,
		  const struct strv *stack)
{
	if (!wish->wants(title, report, stack, wish->data))
		return false;
	trial->is_wanted = true;
	trial->bug = xstrdup(title);
	replace_text(&trial->report, report);
	strv_add_all(&trial->stack, stack);
	return true;
}

/* The tasks of one hang are one fault, and any of them may be the wanted one. */
static void find_wanted(struct trial *trial, const struct wish *wish,
			const struct run *run)
{
	vec_for_each(report, &run->reports)
		if (strv_has(&trial->faults, report->title) &&
		    wants(wish, trial, report->title, report->text,
			  &report->stack))
			return;
	vec_for_each(stuck, &run->stuck)
		if (trial->is_stuck &&
		    wants(wish, trial, stuck->title, NULL, &stuck->stack))
			return;
	vec_for_each(leak, &run->left)
		if (strv_has(&trial->faults, leak->title) &&
		    wants(wish, trial, leak->title, NULL, &(struct strv){}))
			return;
}

struct trial find_trouble(const struct exploration *exploration,
			  const struct run *run)
{
	struct trial trial = {};

	if (run->verdict == VERDICT_ERROR || run->verdict == VERDICT_SKIPPED)
		return explain(PLACE_ERROR, run);
	strv_for_each(title, &run->faults)
		if (!strv_has(&exploration->passed_over, *title))
			strv_add(&trial.faults, *title);
	if (!trial.faults.n)
		return run->verdict == VERDICT_HUNG && !run->bug ?
			       explain(PLACE_HUNG, run) :
			       trial;
	trial.outcome = PLACE_FOUND;
	trial.has_bug = run->has_bug;
	trial.by_audit = run_failed_audit(run);
	trial.is_stuck = run->stuck.n && !run->reports.n && !run->left.n;
	if (exploration->wish.wants)
		find_wanted(&trial, &exploration->wish, run);
	if (trial.is_wanted)
		return trial;
	/* Another bug may have come first, on the way to the one that is wanted. */
	strv_for_each(title, &trial.faults)
		if (!trial.bug &&
		    scenario_names_bug(exploration->scenario, *title))
			trial.bug = xstrdup(*title);
	trial.bug = trial.bug ?: xstrdup(trial.faults.v[0]);
	add_evidence(&trial, run);
	return trial;
}

static bool has_event(const struct run *run, const char *point,
		      enum event_kind kind)
{
	vec_for_each(event, &run->trace)
		if (streq(event->point, point) && event->kind == kind)
			return true;
	return false;
}

static bool was_refused(const struct run *run, const struct scenario *scenario,
			const char *name)
{
	vec_for_each(point, &scenario->points)
		vec_for_each(problem, &run->problems)
			if (streq(point->name, name) &&
			    problem->line == point->line)
				return true;
	return false;
}

/* The step that parked at @point, or NULL. Its rivals follow it. */
static const struct taken_step *parking_step(const struct run *run,
					     const char *point)
{
	vec_for_each(step, &run->steps)
		if (step->ending == ENDING_PARKED && streq(step->point, point))
			return step;
	return NULL;
}

/* An operation whose object is not there gives EBADF, and races nothing. */
static enum place_outcome outcome_of_rivals(const struct run *run,
					    const char *point, size_t rivals,
					    bool *overtaken)
{
	const struct taken_step *parking = parking_step(run, point);
	size_t seen = 0, idle = 0;

	vec_for_each(step, &run->steps) {
		if (!parking || step <= parking || seen++ >= rivals)
			continue;
		if (step->ending == ENDING_NOT_TAKEN)
			return PLACE_UNRACED;
		idle += step->error == EBADF;
		*overtaken |= step->ending == ENDING_RETURNED && !step->failed;
	}
	if (seen < rivals)
		return PLACE_UNRACED;
	return idle && idle == rivals ? PLACE_INAPPLICABLE : PLACE_CLEAN;
}

static char *hash_endings(const struct run *run)
{
	__autobuf struct buf key = {};

	vec_for_each(step, &run->steps) {
		__autofree char *outcome = step_outcome(step);

		key_add(&key, outcome);
	}
	return key_hash(&key);
}

/* libibverbs destroys an object only once its events have been read and acknowledged. */
static bool only_library_waits(const struct run *run)
{
	vec_for_each(stuck, &run->stuck)
		if (!strv_has(&stuck->stack, "futex_wait"))
			return false;
	return run->stuck.n && !run->reports.n && !run->left.n;
}

static struct trial judge_place(const struct exploration *exploration,
				const struct disturbance *race,
				const struct scenario *scenario,
				const char *point, const struct run *run)
{
	struct trial trial;

	/* A task that spins cannot wait for a slow rival. */
	if (!race->moved && !run->bug && has_event(run, point, EVENT_TIMEOUT))
		return explain(PLACE_REFUSED, run);
	if (only_library_waits(run))
		return (struct trial){
			.outcome = PLACE_REFUSED,
			.why = xstrdup("libibverbs then waits in user space"),
		};
	trial = find_trouble(exploration, run);
	if (trial.outcome != PLACE_UNTRIED)
		return trial;
	if (!has_event(run, point, EVENT_PARK) &&
	    !has_event(run, point, EVENT_REMOVE) &&
	    !has_event(run, point, EVENT_FAIL))
		return explain(was_refused(run, scenario, point) ?
				       PLACE_REFUSED :
				       PLACE_UNREACHED,
			       run);
	trial.outcome = outcome_of_rivals(run, point,
					  race->rivals ? race->rivals->n : 0,
					  &trial.overtaken);
	if (trial.outcome == PLACE_UNRACED)
		return explain(PLACE_UNRACED, run);
	trial.ending = hash_endings(run);
	return trial;
}

static char *purpose_at(const struct exploration *exploration,
			const struct place *place)
{
	__autofree char *rivals = strv_join(&place->with, "; ");

	if (place->failure)
		return xstrdup("with a call that fails");
	if (place->with.n > 1)
		return xstrdup("against several steps");
	return *rivals ? xasprintf("against '%s'", rivals) :
			 xstrdup(exploration->purpose ?: "");
}

struct schedule schedule_at(const struct exploration *exploration,
			    const struct place *place)
{
	const struct place *first = first_of_pair(&exploration->places, place);
	__autofree char *purpose = purpose_at(exploration, place);
	struct schedule schedule = schedule_of(exploration->scenario, purpose);
	struct disturbance race = {
		place->step,
		first->worker,
		place_site(first),
		.is_volley = place->with.n,
		.moved = exploration->moved,
		.failure = place->failure,
		.second = { place->after, place->after && place->worker,
			    place_site(place) },
	};

	if (!race.moved && !race.failure)
		race.rivals = place->with.n ? &place->with :
					      &exploration->rivals;
	schedule.keeps_bugs = exploration->moved;
	schedule.patience = place->trial.patience ?: exploration->patience;
	for (size_t i = 1; i <= place->replaces; i++)
		schedule.uses[place->step + i] = STEP_DROPPED;
	if (place->steps)
		schedule_use_from(&schedule, place->steps, STEP_DROPPED);
	if (place->error)
		schedule_force(&schedule, &(struct forced_error){
						  place->step, place->error,
						  place->error_in_worker });
	schedule_disturb(&schedule, &race);
	return schedule;
}

/* A rival that names an object cannot come before the step that makes it. */
static struct trial explain_no_scenario(struct scenario_error *error)
{
	__autofree char *text = error->text;
	struct trial trial = { .outcome = PLACE_INAPPLICABLE };

	if (error->out_of_order)
		return trial;
	trial.outcome = PLACE_ERROR;
	trial.why =
		xasprintf("rxerace wrote a bad scenario for it: line %d: %s",
			  error->line, text);
	return trial;
}

/* Only a rival that was blocked can go first, and only a step that failed again. */
static struct sequel sequels_after(const struct schedule *schedule,
				   const char *point, const struct run *run)
{
	const struct disturbance *race = schedule->disturbances.v;
	const struct step *raced = &schedule->base->steps.v[race->step];
	const struct taken_step *parking = parking_step(run, point);
	size_t watches = race->is_volley && race->rivals ? race->rivals->n : 1;
	struct sequel worth = {};

	vec_for_each(step, &run->steps) {
		/* The "arm" has moved it down by one. */
		if (race->failure && step == run->steps.v + race->step + 1)
			worth.retries = step->failed && raced->op->run;
		if (!race->rivals || !parking)
			continue;
		if (step > parking && step <= parking + race->rivals->n)
			worth.rival_first |= step->ending == ENDING_BLOCKED &&
					     !schedule->base->order_is_free;
		if (step >= run->steps.v + run->steps.n - watches)
			worth.awaits_rival |= step->ending == ENDING_BLOCKED;
	}
	return worth;
}

/* Sets @worth to the other sequels that could end differently. */
static struct trial try_sequel(struct exploration *exploration,
			       const struct place *place, struct sequel sequel,
			       unsigned int flags, struct sequel *worth)
{
	__autoschedule struct schedule schedule =
		schedule_at(exploration, place);
	struct disturbance *race = schedule.disturbances.v;
	__autofree char *point = schedule_point_name(&schedule, race);
	__autofree char *second = schedule_second_name(&schedule);
	__autoscenario struct scenario *scenario = NULL;
	__autorun struct run *run = NULL;
	struct scenario_error error;
	struct trial trial;

	*worth = (struct sequel){};
	race->sequel = sequel;
	race->watches_rival = race->rivals;
	scenario = schedule_scenario(&schedule, &error);
	if (!scenario)
		return explain_no_scenario(&error);
	if (!scenario_is_about_leak(exploration->scenario))
		flags |= RUN_BRIEF;
	run = session_run(&exploration->session, scenario, RUN_VARIANT | flags);
	trial = judge_place(exploration, race, scenario, point, run);
	if (place->after && trial.outcome == PLACE_CLEAN &&
	    !has_event(run, second, EVENT_PARK)) {
		trial_clear(&trial);
		trial = explain(PLACE_UNREACHED, run);
	}
	trial.runs = 1;
	trial.sequel = sequel;
	*worth = sequels_after(&schedule, point, run);
	trial.fails_step = worth->retries;
	return trial;
}

/* Replaces a clean @trial if @sequel brings trouble. True if the rival never ended. */
static bool try_too(struct exploration *exploration, const struct place *place,
		    struct sequel sequel, unsigned int flags,
		    struct trial *trial)
{
	__autotrial struct trial other = {};
	struct sequel worth;

	if (trial->outcome != PLACE_CLEAN)
		return false;
	other = try_sequel(exploration, place, sequel, flags, &worth);
	trial->runs += other.runs;
	other.runs = trial->runs;
	if (other.outcome == PLACE_FOUND || other.outcome == PLACE_HUNG ||
	    other.outcome == PLACE_ERROR) {
		trial_clear(trial);
		*trial = take_over(&other);
	}
	return worth.awaits_rival;
}

/* Many a rival waits for the files that only the clean-up closes. Once is enough. */
struct trial try_place(struct exploration *exploration,
		       const struct place *place, unsigned int flags)
{
	__autofree char *rivals = strv_join(&place->with, "; ");
	const struct sequel awaiting = { .awaits_rival = true };
	struct sequel worth;
	struct trial trial = try_sequel(exploration, place, (struct sequel){},
					flags & ~TRY_IN_HASTE, &worth);

	worth.awaits_rival &= !strv_has(&exploration->never_ending, rivals);
	if (flags & TRY_IN_HASTE) {
		if (trial.outcome == PLACE_CLEAN &&
		    (worth.retries || worth.rival_first || worth.awaits_rival))
			trial.outcome = PLACE_UNTRIED;
		return trial;
	}
	if (worth.retries)
		try_too(exploration, place, (struct sequel){ .retries = true },
			flags, &trial);
	if (worth.rival_first)
		try_too(exploration, place,
			(struct sequel){ .rival_first = true }, flags, &trial);
	if (worth.awaits_rival &&
	    try_too(exploration, place, awaiting, flags, &trial))
		strv_add(&exploration->never_ending, rivals);
	return trial;
}

struct trial try_once_more(struct exploration *exploration,
			   const struct place *place)
{
	struct sequel worth;

	return try_sequel(exploration, place, place->trial.sequel,
			  place->trial.by_audit ? RUN_AUDIT : 0, &worth);
}

void exploration_free(struct exploration *exploration)
{
	session_end(&exploration->session);
	codec_clear(&places_codec, &exploration->places);
	strv_free(&exploration->rivals);
	strv_free(&exploration->passed_over);
	strv_free(&exploration->never_ending);
	free(exploration->purpose);
}
