// SPDX-License-Identifier: GPL-2.0
/* From the places that drew a report to one short scenario for each report. */
#include <stdlib.h>
#include <string.h>

#include "explore/explore.h"

/* With a free order, places near a window can draw its report by luck. */
#define CANDIDATES 16
#define ANCESTORS 2

/*
 * struct hunt - the making of one finding
 * @by_audit: only an audit shows it
 * @best: the confirming runs that have reproduced it most often, or NULL
 */
struct hunt {
	struct exploration *exploration;
	struct finding *finding;
	int repeat;
	bool by_audit;
	struct result *best;
};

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

static bool reproduces(const struct hunt *hunt, const struct schedule *schedule)
{
	__autoscenario struct scenario *scenario = scenario_of(schedule);
	__autorun struct run *run = NULL;

	if (!scenario)
		return false;
	run = session_run(&hunt->exploration->session, scenario,
			  RUN_LAST | (hunt->by_audit ? RUN_AUDIT : 0));
	return run->verdict == VERDICT_REPRODUCED &&
	       !run_has_problem(run, VERDICT_MISSED);
}

/*
 * How likely a place is to be there in another build. A call between modules
 * cannot be inlined, and a lock or an allocation is called from everywhere.
 */
static int stability(const struct place *place)
{
	size_t module = strcspn(place->callee, ":") + 1;
	bool crosses = strncmp(place->callee, place->caller, module);

	return 8 * (crosses && !symbol_is_in(place->callee, "vmlinux")) +
	       4 * (place->hit == 1) + 2 * !strchr(place->callee, '.') +
	       !place->at_return;
}

static bool draws(const struct place *place, const struct finding *finding)
{
	return place->trial.bug &&
	       titles_are_alike(place->trial.bug, finding->title);
}

/* The steadiest place that draws the report and is not @tried yet, or NULL. */
static const struct place *next_candidate(const struct hunt *hunt, bool *tried)
{
	const struct places *places = &hunt->exploration->places;
	const struct place *best = NULL;

	vec_for_each(place, &places->all)
		if (draws(place, hunt->finding) &&
		    !tried[place - places->all.v] &&
		    (!best || stability(place) > stability(best)))
			best = place;
	if (best)
		tried[best - places->all.v] = true;
	return best;
}

static bool reproduces_at(const struct hunt *hunt, struct schedule *schedule,
			  struct site site)
{
	schedule->disturbances.v->site = site;
	return reproduces(hunt, schedule);
}

/* The report's own functions are steadier ancestors than a direct caller. */
static void simplify_site(const struct hunt *hunt, struct schedule *schedule,
			  const struct place *place)
{
	const struct strv *stack = &place->trial.stack;

	for (size_t i = 0; !place->worker && i < ANCESTORS && i < stack->n;
	     i++) {
		struct site site = place_target(place);

		copy_string(site.under, stack->v[i], sizeof(site.under));
		if (reproduces_at(hunt, schedule, site))
			return;
	}
	if (!symbol_is_in(place->callee, "vmlinux") &&
	    reproduces_at(hunt, schedule, place_target(place)))
		return;
	if (!reproduces_at(hunt, schedule, place_plain_site(place)))
		schedule->disturbances.v->site = place_site(place);
}

/* From the end, since a step can go only after those that use its object. */
static void drop_steps(const struct hunt *hunt, struct schedule *schedule)
{
	const struct disturbance *race = schedule->disturbances.v;

	schedule_use_from(schedule, 0, STEP_ANY_OUTCOME);
	for (size_t i = schedule->base->steps.n; i--;) {
		if (schedule->base->steps.v[i].is_setup ||
		    (race && race->step == i))
			continue;
		schedule->uses[i] = STEP_DROPPED;
		if (!reproduces(hunt, schedule))
			schedule->uses[i] = STEP_ANY_OUTCOME;
	}
}

/* Keeps the attempt that reproduces most often. True if that is every time. */
static bool confirm(struct hunt *hunt, const struct schedule *schedule)
{
	__autoscenario struct scenario *scenario = scenario_of(schedule);
	const struct disturbance *race = schedule->disturbances.v;
	struct finding *finding = hunt->finding;
	__autoresult struct result *result = NULL;

	if (!scenario)
		return false;
	result = result_of_runs(&hunt->exploration->session, scenario,
				hunt->repeat);
	if (hunt->best &&
	    result->verdicts[VERDICT_REPRODUCED] <= finding->reproduced)
		return false;
	free(finding->point);
	finding->point = race ? site_text(&race->site) : xstrdup("");
	replace_text(&finding->text, scenario->text);
	finding->is_written = true;
	finding->runs = hunt->repeat;
	finding->reproduced = result->verdicts[VERDICT_REPRODUCED];
	result_free(hunt->best);
	hunt->best = take_over(&result);
	return finding->reproduced == hunt->repeat;
}

static bool shrink_and_confirm(struct hunt *hunt, const struct place *place)
{
	__autoschedule struct schedule schedule =
		schedule_at(hunt->exploration, place, place_site(place));

	schedule.bug = hunt->finding->title;
	hunt->by_audit = place->trial.by_audit;
	simplify_site(hunt, &schedule, place);
	drop_steps(hunt, &schedule);
	return confirm(hunt, &schedule);
}

static void extend_window(struct window *window, const struct place *place)
{
	free(window->last);
	window->last = place_name(place);
	if (window->places++)
		return;
	window->first = place_name(place);
	window->line = place->line;
	window->worker = place->worker;
}

/* A window is a row of one task's places that give the same report. */
static void describe_windows(const struct hunt *hunt, bool of_worker)
{
	struct window *window = NULL;

	vec_for_each(place, &hunt->exploration->places.all) {
		if (place->worker != of_worker ||
		    !(place->trial.bug || place->trial.outcome == PLACE_CLEAN))
			continue;
		if (window && window->line != place->line)
			window = NULL;
		if (draws(place, hunt->finding)) {
			window = window ?: vec_push(&hunt->finding->windows);
			extend_window(window, place);
		} else if (window) {
			window->closed_by = place_name(place);
			window = NULL;
		}
	}
}

static struct hunt begin_hunt(struct exploration *exploration,
			      const char *title, int repeat,
			      struct suite *suite)
{
	struct hunt hunt = { exploration, vec_push(&suite->search.findings),
			     repeat };

	progress("shrinking and confirming: %s", title);
	hunt.finding->title = xstrdup(title);
	return hunt;
}

static void end_hunt(const struct hunt *hunt, struct suite *suite)
{
	hunt->finding->result = hunt->best;
	if (hunt->best)
		suite_add(suite, hunt->best);
}

void add_plain_finding(struct exploration *exploration, const struct run *run,
		       int repeat, struct suite *suite)
{
	__autoschedule struct schedule schedule =
		schedule_of(exploration->scenario, NULL);
	struct hunt hunt = begin_hunt(exploration, run->bug, repeat, suite);

	schedule.bug = run->bug;
	hunt.by_audit = run_failed_audit(run);
	drop_steps(&hunt, &schedule);
	confirm(&hunt, &schedule);
	end_hunt(&hunt, suite);
}

static void try_candidates(struct hunt *hunt)
{
	__autofree bool *tried = xzalloc(hunt->exploration->places.all.n);

	for (int i = 0; i < CANDIDATES; i++) {
		const struct place *place = next_candidate(hunt, tried);

		/* No confirming run may give it again. */
		if (place && !i)
			hunt->finding->report =
				xstrdup(place->trial.report ?: "");
		if (place && i)
			progress(
				"not reproduced in every run; trying another place");
		if (!place || shrink_and_confirm(hunt, place))
			return;
	}
}

static bool has_alike(const struct strv *titles, const char *title)
{
	strv_for_each(other, titles)
		if (titles_are_alike(*other, title))
			return true;
	return false;
}

void collect_findings(struct exploration *exploration, int repeat,
		      struct suite *suite)
{
	__autostrv struct strv titles = {};

	vec_for_each(place, &exploration->places.all)
		if (place->trial.bug && !has_alike(&titles, place->trial.bug))
			strv_add(&titles, place->trial.bug);
	strv_for_each(title, &titles) {
		struct hunt hunt =
			begin_hunt(exploration, *title, repeat, suite);

		describe_windows(&hunt, false);
		describe_windows(&hunt, true);
		try_candidates(&hunt);
		end_hunt(&hunt, suite);
	}
}
