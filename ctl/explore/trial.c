// SPDX-License-Identifier: GPL-2.0
/* Trying one place, and saying what came of it. */
#include <errno.h>
#include <stdlib.h>

#include "explore/explore.h"
#include "scenario/detector.h"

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
	trial.bug = xstrdup(trial.faults.v[0]);
	trial.has_bug = run->has_bug;
	trial.by_audit = run_failed_audit(run);
	add_evidence(&trial, run);
	return trial;
}

static bool has_arrival(const struct run *run, const char *point)
{
	vec_for_each(event, &run->trace)
		if (streq(event->point, point) &&
		    (event->kind == EVENT_PARK || event->kind == EVENT_REMOVE))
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

/* An operation whose object is not there gives EBADF, and races nothing. */
static enum place_outcome outcome_of_rivals(const struct run *run,
					    size_t rivals)
{
	size_t seen = 0, idle = 0;
	bool inside = false;

	vec_for_each(step, &run->steps) {
		if (inside && seen++ < rivals) {
			if (step->ending == ENDING_NOT_TAKEN)
				return PLACE_UNRACED;
			idle += step->error == EBADF;
		}
		inside |= step->ending == ENDING_PARKED;
	}
	if (seen < rivals)
		return PLACE_UNRACED;
	return idle && idle == rivals ? PLACE_INAPPLICABLE : PLACE_CLEAN;
}

static struct trial judge_place(const struct exploration *exploration,
				const struct scenario *scenario,
				const char *point, const struct run *run)
{
	struct trial trial = find_trouble(exploration, run);

	if (trial.outcome != PLACE_UNTRIED)
		return trial;
	if (!has_arrival(run, point))
		return explain(was_refused(run, scenario, point) ?
				       PLACE_REFUSED :
				       PLACE_UNREACHED,
			       run);
	trial.outcome = outcome_of_rivals(run, exploration->rivals.n);
	return trial.outcome == PLACE_UNRACED ? explain(PLACE_UNRACED, run) :
						trial;
}

struct schedule schedule_at(const struct exploration *exploration,
			    const struct place *place, struct site site)
{
	struct schedule schedule =
		schedule_of(exploration->scenario, exploration->purpose);

	schedule.keeps_bugs = exploration->moved;
	schedule_disturb(&schedule,
			 &(struct disturbance){ place->step, place->worker,
						site, &exploration->rivals,
						exploration->moved });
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

struct trial try_place(struct exploration *exploration,
		       const struct place *place, unsigned int flags)
{
	__autoschedule struct schedule schedule =
		schedule_at(exploration, place, place_site(place));
	__autofree char *point =
		schedule_point_name(&schedule, schedule.disturbances.v);
	__autoscenario struct scenario *scenario = NULL;
	__autorun struct run *run = NULL;
	struct scenario_error error;
	struct trial trial;

	scenario = schedule_scenario(&schedule, &error);
	if (!scenario)
		return explain_no_scenario(&error);
	if (!scenario_is_about_leak(exploration->scenario))
		flags |= RUN_BRIEF;
	run = session_run(&exploration->session, scenario, RUN_LAST | flags);
	trial = judge_place(exploration, scenario, point, run);
	trial.ran = true;
	return trial;
}

void exploration_free(struct exploration *exploration)
{
	session_end(&exploration->session);
	codec_clear(&places_codec, &exploration->places);
	strv_free(&exploration->rivals);
	strv_free(&exploration->passed_over);
	free(exploration->purpose);
}
