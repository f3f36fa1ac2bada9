// SPDX-License-Identifier: GPL-2.0
/*
 * The leads take turns. A turn costs a new guest, and a lead's first costs a trace too,
 * so the best lead has several before the fifth has any. But where a few places stand
 * out, a first turn ends with them, and more leads get one.
 */
#include <math.h>
#include <sys/param.h>

#include "campaign/campaign.h"

#define TURN_SECONDS 20.0
/* Under emulation, a sanitizer makes each run about ten times as long. */
#define QUICK_TURN_SECONDS 12.0
/* A lead's best places come first, so each further turn of it promises less. */
#define TIRING 1.5
/* By this turn of a lead, its best errors have been tried. */
#define ERROR_PATHS_TURN 2
#define ERROR_PATHS_SECONDS 5.0
/* An audit waits this long for work that is due late, as the stack's is after 10 s. */
#define LATE_PATIENCE 12
/* An aim that is this much lower than another promises little beside it. */
#define FAR_BELOW 4
#define SOILING_COST 4
/* Other errors are far from the change, and one that loses the guest loses its audit. */
#define LEAKING_AIM 2

static double turn_seconds(const struct campaign *campaign)
{
	return campaign->kernel->flavor == FLAVOR_STOCK ? QUICK_TURN_SECONDS :
							  TURN_SECONDS;
}

/*
 * A first turn leaves out what is far below the best of any lead. If the aim knows both
 * tasks of the race, it takes only the lead's own best.
 */
static int least_aim(const struct campaign *campaign, const struct lead *lead)
{
	if (campaign->leaks == LEAKS_ON_ERRORS)
		return LEAKING_AIM;
	if (lead->turns)
		return 0;
	if (campaign->aim->functions[AIM_OTHER].n)
		return MAX(lead->aim - 1, campaign->best_aim - FAR_BELOW);
	return campaign->best_aim - FAR_BELOW;
}

/* With more guests, a first turn is through its best places sooner. */
static double seconds_for(const struct campaign *campaign,
			  const struct lead *lead)
{
	return turn_seconds(campaign) /
	       (lead->turns || campaign->jobs < 2 ? 1 : 2);
}

static void sweep_for_a_turn(struct campaign *campaign, struct lead *lead)
{
	struct exploration *exploration = &lead->exploration;
	struct sweep sweep = {
		.exploration = exploration,
		.start = campaign->start,
		.workers = campaign->jobs,
		.deadline = fmin(campaign->deadline,
				 now() + seconds_for(campaign, lead)),
		.stop = STOP_AT_FINDING,
		.part = campaign->leaks == LEAKS_ON_ERRORS ? PART_ERRORS :
							     PART_ALL,
		.least_aim = least_aim(campaign, lead),
	};

	/* kmemleak's audit is most of a turn by itself. */
	if (kernel_has_kmemleak(campaign->kernel) &&
	    !exploration->session.skips_kmemleak)
		sweep.deadline =
			fmin(campaign->deadline, sweep.deadline + TURN_SECONDS);
	exploration->session.max_gids = SWEEP_GIDS;
	exploration->patience = aim_victim_is_unseen(campaign->aim) ?
					LATE_PATIENCE :
					hasty_patience(exploration->scenario);
	if (now() < sweep.deadline)
		sweep_best_first(&sweep);
	exploration->patience = 0;
	exploration->session.max_gids = 0;
}

/* Where an error promises as much as any race, so does the code that it leads to. */
static int turn_of_error_paths(const struct lead *lead)
{
	vec_for_each(place, &lead->exploration.places.all)
		if (place->failure && place->aim >= lead->aim - 1)
			return 1;
	return ERROR_PATHS_TURN;
}

/* A lead with an error has been traced, so the tracer is there. */
static void add_error_paths(struct campaign *campaign, struct lead *lead)
{
	const struct plan plan = campaign_plan(campaign);

	lead->has_error_paths = true;
	plan_error_paths(&lead->exploration, &plan, &campaign->tracing,
			 now() + ERROR_PATHS_SECONDS);
}

static bool may_leak(const struct lead *lead)
{
	vec_for_each(place, &lead->exploration.places.all)
		if (place->failure && place->aim >= LEAKING_AIM &&
		    place->trial.outcome == PLACE_UNTRIED)
			return true;
	return false;
}

static bool is_spent(const struct campaign *campaign, const struct lead *lead)
{
	if (campaign->leaks == LEAKS_ON_ERRORS)
		return !may_leak(lead);
	return lead->is_skipped || !aim_is_set(campaign->aim) ||
	       (lead->turns >= ERROR_PATHS_TURN &&
		!lead_count_untried(lead, true));
}

/* An error that was clean with no kmemleak may still have leaked. */
void campaign_turn_to_leaks(struct campaign *campaign)
{
	campaign->leaks = LEAKS_ON_ERRORS;
	campaign->has_surveyed = true;
	vec_for_each(at, &campaign->leads) {
		struct lead *lead = *at;

		vec_for_each(place, &lead->exploration.places.all)
			if (place->failure &&
			    place->trial.outcome == PLACE_CLEAN)
				place->trial.outcome = PLACE_UNTRIED;
		lead->exploration.session.skips_kmemleak = false;
		lead->is_spent = is_spent(campaign, lead);
	}
}

/* Alterations are quick on a stock kernel, and KMSAN's reports seldom need a race. */
static void take_turn(struct campaign *campaign, struct lead *lead)
{
	int altering_turn = campaign->kernel->flavor == FLAVOR_KASAN;
	double start = now(), deadline = campaign->deadline;
	size_t leads = campaign->leads.n;

	if (!lead->turns)
		lead_begin(campaign, lead);
	else
		progress("going on with %s", lead->exploration.scenario->name);
	if (campaign->leaks == LEAKS_ON_ERRORS) {
		sweep_for_a_turn(campaign, lead);
	} else if (!lead->is_skipped && !lead->plain.is_wanted) {
		if (lead->turns == altering_turn && aim_is_set(campaign->aim))
			try_alterations(campaign, lead);
		if (!lead->has_error_paths &&
		    lead->turns >= turn_of_error_paths(lead))
			add_error_paths(campaign, lead);
		if (campaign->leads.n == leads &&
		    lead_count_untried(lead, true))
			sweep_for_a_turn(campaign, lead);
	}
	session_end(&lead->exploration.session);
	lead->is_spent = is_spent(campaign, lead);
	lead->seconds += now() - start - (campaign->deadline - deadline);
	if (!lead->turns++)
		lead->first_seconds = lead->seconds;
}

/* What a first turn has taken so far, up to a whole turn. */
static double first_turn_seconds(const struct campaign *campaign)
{
	double seconds = turn_seconds(campaign);
	int count = 1;

	vec_for_each(lead, &campaign->leads) {
		seconds += fmin((*lead)->first_seconds, turn_seconds(campaign));
		count += !!(*lead)->turns;
	}
	return seconds / count;
}

/* Its trace needs a new guest and tracer, and a single run may outlast the turn. */
static double dearness(const struct lead *lead)
{
	return scenario_flags(lead->exploration.scenario) & OP_SOILS_GUEST ?
		       SOILING_COST :
		       1;
}

static struct lead *next_lead(const struct campaign *campaign)
{
	double turn = turn_seconds(campaign), least = INFINITY;
	double first = first_turn_seconds(campaign);
	struct lead *best = NULL;

	vec_for_each(at, &campaign->leads) {
		struct lead *lead = *at;
		double seconds = lead->turns ?
					 fmax(lead->seconds, turn) + turn :
					 first * dearness(lead);
		double cost = pow(seconds, TIRING) / lead->share;

		if (lead->turns)
			cost *= 1 + (double)(campaign->best_aim - lead->aim) /
					    FAR_BELOW;
		if (!lead->is_spent && cost < least) {
			least = cost;
			best = lead;
		}
	}
	return best;
}

/* A doubtful trial needs the runs before it, so no scenario could give it. */
static bool find_prey(const struct campaign *campaign, struct prey *prey)
{
	vec_for_each(at, &campaign->leads) {
		struct lead *lead = *at;

		*prey = (struct prey){ lead, NULL, &lead->plain };
		if (lead->plain.is_wanted && !lead->plain.is_doubtful)
			return true;
		vec_for_each(place, &lead->exploration.places.all) {
			*prey = (struct prey){ lead, place, &place->trial };
			if (place->trial.is_wanted && !place->trial.is_doubtful)
				return true;
		}
	}
	return false;
}

bool campaign_next(struct campaign *campaign, struct prey *prey)
{
	while (!find_prey(campaign, prey)) {
		struct lead *lead = next_lead(campaign);

		if (!lead || now() > campaign->deadline)
			return false;
		if (!campaign->has_surveyed && campaign->has_run)
			survey_leads(campaign);
		else
			take_turn(campaign, lead);
	}
	return true;
}
