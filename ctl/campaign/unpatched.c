// SPDX-License-Identifier: GPL-2.0
/* Whether the kernel did the same before the patch. */
#include <stdlib.h>

#include "campaign/review.h"

/* A patch may only have moved an old window, and this is the time to find it again. */
#define ELSEWHERE_SECONDS 15

static struct kernel *unpatched_for(struct review *review,
				    struct campaign *campaign,
				    const struct scenario *sequence)
{
	double start = now();
	struct kernel *kernel = review->get_unpatched(review->data);

	campaign->deadline += now() - start;
	return kernel && !campaign_equip(campaign, kernel, sequence) ? kernel :
								       NULL;
}

struct result *result_unpatched(struct review *review,
				struct campaign *campaign,
				const struct scenario *sequence,
				bool with_kmemleak)
{
	struct kernel *kernel = unpatched_for(review, campaign, sequence);
	__cleanup(session_end) struct session session =
		campaign_session(campaign, kernel);

	session.skips_kmemleak = !with_kmemleak;
	return kernel ? result_of_runs(&session, sequence, 1) : NULL;
}

static bool has_title(const char *title, const char *report,
		      const struct strv *stack, const void *wanted)
{
	return titles_are_alike(title, wanted);
}

static bool draws_elsewhere(struct exploration *old,
			    const struct campaign *campaign,
			    const struct place *place)
{
	__autofree char *caller = xstrdup(symbol_function(place->caller));
	struct aim aim = { { { &caller, 1 } }, .atlas = campaign->aim->atlas };
	const struct plan plan = { .steps = !place->failure,
				   .errors = place->failure,
				   .aim = &aim };
	struct sweep sweep = { old, .workers = campaign->jobs,
			       .stop = STOP_AT_FINDING };
	__autorun struct run *run = NULL;

	session_drop_guest(&old->session);
	run = session_run(&old->session, old->scenario, RUN_TRACE);
	plan_places(old, &plan, run);
	vec_for_each(other, &old->places.all) {
		other->steps = place->steps;
		if (!places_are_in_row(place, other))
			other->trial.outcome = PLACE_OTHER_SHARD;
	}
	sweep.deadline = now() + ELSEWHERE_SECONDS;
	return sweep_best_first(&sweep);
}

int prey_is_old(struct review *review, struct campaign *campaign,
		const struct prey *prey)
{
	const struct exploration *new = &prey->lead->exploration;
	struct kernel *kernel = unpatched_for(review, campaign, new->scenario);
	__cleanup(exploration_free) struct exploration old = {
		.scenario = new->scenario,
		.session = campaign_session(campaign, kernel),
		.wish = { has_title, prey->trial->bug },
	};
	unsigned int flags = prey->trial->by_audit ? RUN_AUDIT : 0;
	__autotrial struct trial trial = {};
	__autorun struct run *run = NULL;

	if (!kernel)
		return -1;
	progress("trying it without the patch: %s", prey->trial->bug);
	old.session.skips_kmemleak = !prey->trial->by_audit;
	if (!prey->place) {
		run = session_run(&old.session, old.scenario, flags);
		trial = find_trouble(&old, run);
		return trial.is_wanted;
	}
	old.session.max_gids = SWEEP_GIDS;
	strv_add_all(&old.rivals, &new->rivals);
	trial = try_once_more(&old, prey->place);
	return trial.is_wanted || draws_elsewhere(&old, campaign, prey->place);
}

/* A kernel that dies of something else there cannot show whether it has this bug too. */
int finding_is_old(struct review *review, struct campaign *campaign,
		   const struct lead *lead, const struct finding *finding)
{
	const struct exploration *new = &lead->exploration;
	__autoscenario struct scenario *scenario =
		scenario_parse(new->scenario->path, finding->text);
	__autoresult struct result *result =
		scenario ? result_unpatched(review, campaign, scenario,
					    !new->session.skips_kmemleak) :
			   NULL;

	if (!result || result->verdict == VERDICT_ERROR)
		return -1;
	vec_for_each(report, &result->run->reports)
		if (report->damaging)
			return 1;
	return result->runs_with_bug > 0;
}
