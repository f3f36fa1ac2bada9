// SPDX-License-Identifier: GPL-2.0
/* From the places that drew a report to one short scenario for each report. */
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include "explore/explore.h"

/* With a free order, places near a window can draw its report by luck. */
#define CANDIDATES 16
#define ANCESTORS 2
/* Each run of a hang takes its patience. What is left by then is good enough. */
#define SHRINK_SECONDS 120
/* For a report that comes only after a long wait. */
#define SLOW_CONFIRMATIONS 2

/*
 * struct hunt - the making of one finding
 * @deadline: when shrinking ends
 * @by_audit: only an audit shows it
 * @best: the confirming runs that have reproduced it most often, or NULL
 */
struct hunt {
	struct exploration *exploration;
	struct finding *finding;
	int repeat;
	double deadline;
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

/*
 * How likely a place is to be there in another build. A call between modules
 * cannot be inlined, and a lock or an allocation is called from everywhere.
 */
static int stability(const struct place *place)
{
	bool crosses = !symbols_share_module(place->callee, place->caller);

	return 16 * !place->trial.is_doubtful +
	       8 * (crosses && !symbol_is_in(place->callee, "vmlinux")) +
	       4 * (place->hit == 1) + 2 * !strchr(place->callee, '.') +
	       !place->at_return;
}

static bool draws(const struct hunt *hunt, const struct place *place)
{
	return place->trial.bug &&
	       titles_are_alike(place->trial.bug, hunt->finding->title) &&
	       (place->trial.is_wanted || !hunt->exploration->wish.wants);
}

/* The steadiest place that draws the report and is not @tried yet, or NULL. */
static const struct place *next_candidate(const struct hunt *hunt, bool *tried)
{
	const struct places *places = &hunt->exploration->places;
	const struct place *best = NULL;

	vec_for_each(place, &places->all)
		if (draws(hunt, place) && !tried[place - places->all.v] &&
		    (!best || stability(place) > stability(best)))
			best = place;
	if (best)
		tried[best - places->all.v] = true;
	return best;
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

/* Each run that reproduces may cost a guest, and one can stand for all of these. */
static void drop_later_steps(const struct hunt *hunt, struct schedule *schedule)
{
	size_t size = schedule->base->steps.n * sizeof(*schedule->uses);
	__autofree void *before = xzalloc(size);

	memcpy(before, schedule->uses, size);
	schedule_use_from(schedule, schedule->disturbances.v->step + 1,
			  STEP_DROPPED);
	if (memcmp(before, schedule->uses, size) != 0 &&
	    !reproduces(hunt, schedule))
		memcpy(schedule->uses, before, size);
}

/* From the end, since a step can go only after those that use its object. */
static void drop_steps(const struct hunt *hunt, struct schedule *schedule)
{
	const struct disturbance *race = schedule->disturbances.v;

	for (size_t i = schedule->base->steps.n; i--;) {
		enum step_use use = schedule->uses[i];

		if (schedule->base->steps.v[i].is_setup ||
		    use == STEP_DROPPED || (race && race->step == i))
			continue;
		schedule->uses[i] = STEP_DROPPED;
		if (!reproduces(hunt, schedule))
			schedule->uses[i] = use;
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

static bool shrink_and_confirm(struct hunt *hunt, const struct place *place)
{
	__autoschedule struct schedule schedule =
		schedule_at(hunt->exploration, place);
	struct disturbance *race = schedule.disturbances.v;
	__autostrv struct strv rivals = {};

	schedule.bug = hunt->finding->title;
	hunt->by_audit = place->trial.by_audit;
	choose_sequel(hunt, &schedule, place);
	drop_later_steps(hunt, &schedule);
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
	return confirm(hunt, &schedule);
}

static void extend_window(struct window *window, const struct places *places,
			  const struct place *place)
{
	free(window->last);
	window->last = place_name(place);
	if (window->places++)
		return;
	window->first = place_name(place);
	window->line = place->line;
	window->worker = place->worker;
	strv_add_all(&window->with, &place->with);
	replace_text(&window->failure, place->failure);
	replace_text(&window->error, place->error);
	if (place->after)
		window->after = place_name(first_of_pair(places, place));
}

/* A window is a stretch of a row that gives the same report. A failure stands alone. */
static void describe_windows(const struct hunt *hunt, const struct cause *cause)
{
	const struct place *previous = NULL;
	struct window *window = NULL;

	vec_for_each(place, &hunt->exploration->places.all) {
		if (!place->trial.bug && place->trial.outcome != PLACE_CLEAN)
			continue;
		if (previous &&
		    (place->failure || !places_are_in_row(previous, place)))
			window = NULL;
		previous = place;
		if (place->trial.bug &&
		    cause_has_title(cause, place->trial.bug)) {
			window = window ?: vec_push(&hunt->finding->windows);
			extend_window(window, &hunt->exploration->places,
				      place);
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
			     repeat, now() + SHRINK_SECONDS };

	hunt.finding->title = xstrdup(title);
	return hunt;
}

static void end_hunt(const struct hunt *hunt, struct suite *suite)
{
	hunt->finding->result = hunt->best;
	if (hunt->best)
		suite_add(suite, hunt->best);
}

void add_plain_finding(struct exploration *exploration,
		       const struct trial *trial, int repeat,
		       struct suite *suite)
{
	__autoschedule struct schedule schedule =
		schedule_of(exploration->scenario, NULL);
	struct hunt hunt = begin_hunt(exploration, trial->bug, repeat, suite);

	progress("shrinking and confirming: %s", trial->bug);
	schedule.bug = trial->bug;
	schedule.patience = trial->patience;
	hunt.by_audit = trial->by_audit;
	hunt.finding->found_at = trial->found_at;
	replace_text(&hunt.finding->report, trial->report);
	/* Only with its arrow does a "wait" give the kernel time to complain. */
	vec_for_each(step, &schedule.base->steps)
		if (step->op->control != CONTROL_WAIT)
			schedule.uses[step - schedule.base->steps.v] =
				STEP_AFTER_RACE;
	drop_steps(&hunt, &schedule);
	confirm(&hunt, &schedule);
	end_hunt(&hunt, suite);
}

struct finding *add_scenario_finding(struct suite *suite,
				     const struct scenario *scenario,
				     const char *title, struct result *result)
{
	struct finding *finding = vec_push(&suite->search.findings);

	*finding = (struct finding){
		.title = xstrdup(title),
		.is_written = true,
		.point = xstrdup(""),
		.text = xstrdup(scenario->text),
		.runs = result->runs,
		.reproduced = result->verdicts[VERDICT_REPRODUCED],
		.file = xstrdup(scenario->path),
		.result = result,
	};
	suite_add(suite, result);
	return finding;
}

static void try_candidates(struct hunt *hunt)
{
	__autofree bool *tried = xzalloc(hunt->exploration->places.all.n);

	progress("shrinking and confirming: %s", hunt->finding->title);
	for (int i = 0; i < CANDIDATES && (!i || now() < hunt->deadline); i++) {
		const struct place *place = next_candidate(hunt, tried);

		if (place && i)
			progress(
				"not reproduced in every run; trying another place");
		if (!place || shrink_and_confirm(hunt, place))
			return;
	}
}

/* No confirming run may give the report again. */
static void describe_first(const struct hunt *hunt)
{
	struct finding *finding = hunt->finding;

	vec_for_each(place, &hunt->exploration->places.all) {
		if (!draws(hunt, place) ||
		    (finding->report &&
		     finding->found_at <= place->trial.found_at))
			continue;
		replace_text(&finding->report, place->trial.report ?: "");
		finding->found_at = place->trial.found_at;
	}
}

/* The title that the scenario names, if the cause has one, and else its first. */
static const char *title_of(const struct scenario *scenario,
			    const struct cause *cause)
{
	strv_for_each(title, &cause->titles)
		if (scenario_names_bug(scenario, *title))
			return *title;
	return cause->titles.v[0];
}

void add_wanted_finding(struct exploration *exploration, const char *title,
			int repeat, struct suite *suite)
{
	struct hunt hunt = begin_hunt(exploration, title, repeat, suite);
	struct cause cause = { { &hunt.finding->title, 1 } };

	describe_windows(&hunt, &cause);
	describe_first(&hunt);
	try_candidates(&hunt);
	end_hunt(&hunt, suite);
}

void collect_findings(struct exploration *exploration, int repeat,
		      bool only_bug, struct suite *suite)
{
	__cleanup(causes_free) struct causes causes = {};

	only_bug = only_bug && exploration->scenario->bugs.n;
	if (!only_bug)
		check_hangs(exploration);
	causes = causes_of(&exploration->places);
	vec_for_each(cause, &causes) {
		const char *title = title_of(exploration->scenario, cause);
		struct hunt hunt =
			begin_hunt(exploration, title, repeat, suite);

		strv_for_each(other, &cause->titles)
			if (*other != title)
				strv_add(&hunt.finding->other_titles, *other);
		describe_windows(&hunt, cause);
		describe_first(&hunt);
		if (!only_bug ||
		    scenario_names_bug(exploration->scenario, title))
			try_candidates(&hunt);
		end_hunt(&hunt, suite);
	}
}
