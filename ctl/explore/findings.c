// SPDX-License-Identifier: GPL-2.0
/* From the places that drew a report to one finding for each report. */
#include <stdlib.h>
#include <string.h>

#include "explore/hunt.h"

/* With a free order, places near a window can draw its report by luck. */
#define CANDIDATES 16
/* Each run of a hang takes its patience. What is left by then is good enough. */
#define SHRINK_SECONDS 120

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
	struct hunt hunt = begin_hunt(exploration, trial->bug, repeat, suite);

	progress("shrinking and confirming: %s", trial->bug);
	hunt.finding->found_at = trial->found_at;
	replace_text(&hunt.finding->report, trial->report);
	hunt_plain(&hunt, trial);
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
		if (!place || hunt_at_place(hunt, place))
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
