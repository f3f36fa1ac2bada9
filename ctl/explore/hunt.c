// SPDX-License-Identifier: GPL-2.0
/* Shrinks the schedule that drew a report, and confirms what is left. */
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include "explore/hunt.h"

#define ANCESTORS 2
#define MOST_DROPPED 8UL
/* For a report that comes only after a long wait. */
#define SLOW_CONFIRMATIONS 2

/* Dropping a step that a later one needs is no mistake, and only that is silent. */
static struct scenario *scenario_of(const struct schedule *schedule)
{
	struct scenario_error error;
	struct scenario *scenario = schedule_scenario(schedule, &error);

	if (!scenario && !error.out_of_order)
		fail("cannot write a scenario for \"%s\": %s", schedule->bug,
		     error.text);
	free(error.text);
	return scenario;
}

static bool grants_wish(const struct hunt *hunt, const struct run *run)
{
	__autotrial struct trial trial = find_trouble(hunt->exploration, run);

	return !hunt->exploration->wish.wants || trial.is_wanted;
}

static bool reproduces(const struct hunt *hunt, const struct schedule *schedule)
{
	__autoscenario struct scenario *scenario = scenario_of(schedule);
	__autorun struct run *run = NULL;

	if (!scenario || now() > hunt->deadline)
		return false;
	run = session_run(&hunt->exploration->session, scenario,
			  RUN_VARIANT | RUN_BRIEF |
				  (hunt->by_audit ? RUN_AUDIT : 0));
	return run->verdict == VERDICT_REPRODUCED &&
	       !run_has_problem(run, VERDICT_MISSED) && grants_wish(hunt, run);
}

static bool reproduces_at(const struct hunt *hunt,
			  const struct schedule *schedule, struct site *own,
			  struct site site)
{
	*own = site;
	return reproduces(hunt, schedule);
}

/*
 * Changes @own, which is the site of @place in @schedule. The report's own functions
 * are steadier ancestors than a direct caller.
 */
static void simplify_site(const struct hunt *hunt,
			  const struct schedule *schedule, struct site *own,
			  const struct place *place)
{
	const struct strv *stack = &place->trial.stack;

	for (size_t i = 0; !place->worker && i < ANCESTORS && i < stack->n;
	     i++) {
		struct site site = place_target(place);

		copy_string(site.under, stack->v[i], sizeof(site.under));
		if (reproduces_at(hunt, schedule, own, site))
			return;
	}
	if (!symbol_is_in(place->callee, "vmlinux") &&
	    reproduces_at(hunt, schedule, own, place_target(place)))
		return;
	/* A device point takes no caller. */
	if (symbol_device_op(place->callee) ||
	    !reproduces_at(hunt, schedule, own, place_plain_site(place)))
		*own = place_site(place);
}

/* True if none of the steps from @first to before @end is left that could go. */
static bool drop_together(const struct hunt *hunt, struct schedule *schedule,
			  size_t first, size_t end)
{
	const struct disturbance *race = schedule->disturbances.v;
	size_t size = schedule->base->steps.n * sizeof(*schedule->uses);
	__autofree void *before = xzalloc(size);

	memcpy(before, schedule->uses, size);
	for (size_t i = first; i < end; i++)
		if (!schedule->base->steps.v[i].is_setup &&
		    !(race && race->step == i))
			schedule->uses[i] = STEP_DROPPED;
	if (!memcmp(before, schedule->uses, size) || reproduces(hunt, schedule))
		return true;
	memcpy(schedule->uses, before, size);
	return false;
}

/*
 * From the end, since a step can go only after those that use its object. A run that
 * reproduces may cost a guest, and one that does not is quick, so the most are tried first.
 */
static void drop_steps(const struct hunt *hunt, struct schedule *schedule)
{
	for (size_t end = schedule->base->steps.n; end;) {
		size_t count = MIN(end, MOST_DROPPED);

		while (count &&
		       !drop_together(hunt, schedule, end - count, end))
			count /= 2;
		end -= count ?: 1;
	}
}

/* Keeps the attempt that reproduces most often. True if that is every time. */
static bool confirm(struct hunt *hunt, const struct schedule *schedule)
{
	__autoscenario struct scenario *scenario = scenario_of(schedule);
	const struct disturbance *race = schedule->disturbances.v;
	struct finding *finding = hunt->finding;
	__autoresult struct result *result = NULL;
	long long reproduced = 0;

	if (!scenario)
		return false;
	session_drop_guest(&hunt->exploration->session);
	if (schedule->patience)
		hunt->repeat = MIN(hunt->repeat, SLOW_CONFIRMATIONS);
	result = result_of_runs(&hunt->exploration->session, scenario,
				hunt->repeat);
	if (grants_wish(hunt, result->run))
		reproduced = result->verdicts[VERDICT_REPRODUCED];
	if (hunt->best && reproduced <= finding->reproduced)
		return false;
	free(finding->point);
	finding->point = race && race->timing == AT_SITE ?
				 site_text(&race->site) :
				 xstrdup("");
	replace_text(&finding->text, scenario->text);
	finding->is_written = true;
	finding->runs = hunt->repeat;
	finding->reproduced = reproduced;
	result_free(hunt->best);
	hunt->best = take_over(&result);
	return finding->reproduced == hunt->repeat;
}

/* An audit does not say which of a place's runs it has caught. */
static void choose_sequel(const struct hunt *hunt, struct schedule *schedule,
			  const struct place *place)
{
	struct disturbance *race = schedule->disturbances.v;

	race->sequel = place->trial.sequel;
	if (!hunt->by_audit || reproduces(hunt, schedule))
		return;
	race->sequel = (struct sequel){
		.rival_first = race->rivals && !schedule->base->order_is_free,
		.retries = race->failure,
	};
	if (!reproduces(hunt, schedule))
		race->sequel = place->trial.sequel;
}

/* A scenario with no point is the steadiest of all. */
static bool drop_point(const struct hunt *hunt, struct schedule *schedule)
{
	struct disturbance *race = schedule->disturbances.v;

	if (!race->rivals || race->sequel.rival_first)
		return false;
	for (race->timing = BEFORE_STEP; race->timing <= AFTER_STEP;
	     race->timing++)
		if (reproduces(hunt, schedule))
			return true;
	race->timing = AT_SITE;
	return false;
}

/* A run that does not reproduce keeps its guest, so the quick guesses come first. */
static void drop_rivals(const struct hunt *hunt, struct schedule *schedule,
			struct strv *kept)
{
	struct disturbance *race = schedule->disturbances.v;
	__autostrv struct strv all = {};

	strv_add_all(&all, race->rivals);
	race->rivals = kept;
	strv_for_each(rival, &all) {
		strv_add(kept, *rival);
		if (all.n == 1 || reproduces(hunt, schedule))
			return;
		strv_free(kept);
	}
	for (size_t i = all.n; i--;) {
		strv_add_all(kept, &all);
		strv_remove(kept, i);
		if (kept->n && reproduces(hunt, schedule))
			strv_remove(&all, i);
		strv_free(kept);
	}
	*kept = take_over(&all);
}

static void name_rivals(struct schedule *schedule, const struct strv *rivals)
{
	__autofree char *list = strv_join(rivals, "; ");

	free(schedule->purpose);
	schedule->purpose = xasprintf("against '%s'", list);
}

/* A run's verdict goes by its first report, and the wanted one may only follow that. */
static void expect_bugs(struct schedule *schedule, const char *title,
			const struct trial *trial)
{
	schedule->bug = title;
	if (trial->is_wanted && trial->faults.n &&
	    !titles_are_alike(trial->faults.v[0], title))
		schedule->earlier_bug = trial->faults.v[0];
}

/* Its cause may have been among the steps that were dropped. */
static void drop_earlier_bug(const struct hunt *hunt, struct schedule *schedule)
{
	const char *title = take_over(&schedule->earlier_bug);

	if (title && !reproduces(hunt, schedule))
		schedule->earlier_bug = title;
}

bool hunt_at_place(struct hunt *hunt, const struct place *place)
{
	__autoschedule struct schedule schedule =
		schedule_at(hunt->exploration, place);
	struct disturbance *race = schedule.disturbances.v;
	__autostrv struct strv rivals = {};

	expect_bugs(&schedule, hunt->finding->title, &place->trial);
	hunt->by_audit = place->trial.by_audit;
	choose_sequel(hunt, &schedule, place);
	drop_together(hunt, &schedule, race->step + 1, schedule.base->steps.n);
	if (race->is_volley) {
		drop_rivals(hunt, &schedule, &rivals);
		name_rivals(&schedule, &rivals);
	}
	if (place->after) {
		simplify_site(hunt, &schedule, &race->site,
			      first_of_pair(&hunt->exploration->places, place));
		simplify_site(hunt, &schedule, &race->second.site, place);
	} else if (!drop_point(hunt, &schedule)) {
		simplify_site(hunt, &schedule, &race->site, place);
	}
	schedule_use_from(&schedule, 0, STEP_AFTER_RACE);
	drop_steps(hunt, &schedule);
	drop_earlier_bug(hunt, &schedule);
	return confirm(hunt, &schedule);
}

void hunt_plain(struct hunt *hunt, const struct trial *trial)
{
	__autoschedule struct schedule schedule =
		schedule_of(hunt->exploration->scenario, NULL);

	expect_bugs(&schedule, trial->bug, trial);
	schedule.patience = trial->patience;
	hunt->by_audit = trial->by_audit;
	/* Only with its arrow does a "wait" give the kernel time to complain. */
	vec_for_each(step, &schedule.base->steps)
		if (step->op->control != CONTROL_WAIT)
			schedule.uses[step - schedule.base->steps.v] =
				STEP_AFTER_RACE;
	drop_steps(hunt, &schedule);
	drop_earlier_bug(hunt, &schedule);
	confirm(hunt, &schedule);
}
