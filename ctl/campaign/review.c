// SPDX-License-Identifier: GPL-2.0
#include <stdlib.h>

#include "campaign/review.h"

/* Of the budget. It comes last, since kmemleak slows each run and each audit. */
#define LEAK_SHARE 0.2
/* For each title, so that a report which always needs luck leaves time for others. */
#define MOST_UNCONFIRMED 3

void review_begin(struct review *review, const struct kernel *patched)
{
	edits_find(&review->edits, patched->source, &(struct overlay){},
		   &patched->overlay);
	strv_add_all(&review->suite->aimed.changed, &review->edits.functions);
}

/* The tasks of one hang differ from place to place, so its title is enough. */
static bool is_unsettled(const char *title, const char *report,
			 const struct strv *stack, const void *data)
{
	const struct review *review = data;
	__autoclues struct clues clues = {};

	clues_of_fault(&clues, title, report, stack);
	vec_for_each(settled, &review->settled)
		if (report ? clues_agree(settled, &clues,
					 &review->catalogue->known, NULL) :
			     streq(settled->title, title))
			return false;
	return true;
}

bool review_settle(struct review *review, const struct trial *trial)
{
	if (!is_unsettled(trial->bug, trial->report, &trial->stack, review))
		return false;
	clues_of_fault(vec_push(&review->settled), trial->bug, trial->report,
		       &trial->stack);
	return true;
}

/* A place can draw a report by luck, and then a steady place may still come. */
static bool has_another_chance(struct review *review, const char *title)
{
	int times = 0;

	strv_add(&review->unconfirmed, title);
	strv_for_each(earlier, &review->unconfirmed)
		times += streq(*earlier, title);
	return times < MOST_UNCONFIRMED;
}

/* Returns 1 if the unpatched kernel has it too, and -1 if that cannot be told. */
static int examine(struct review *review, struct campaign *campaign,
		   struct prey *prey)
{
	int is_old = prey_is_old(review, campaign, prey);
	struct finding *finding = NULL;
	struct clues settled;

	if (is_old)
		return is_old;
	/* While it is settled, the wish turns it away. */
	settled = review->settled.v[--review->settled.n];
	if (campaign_outwait(prey)) {
		finding = campaign_write(campaign, prey, review->suite);
		if (!finding && has_another_chance(review, prey->trial->bug)) {
			clues_free(&settled);
			return 0;
		}
	}
	*vec_push(&review->settled) = settled;
	/* A task that was waited for may have ended in a report. */
	if (finding)
		review_settle(review, prey->trial);
	is_old = finding ?
			 finding_is_old(review, campaign, prey->lead, finding) :
			 0;
	if (is_old)
		drop_last_finding(review->suite);
	return is_old;
}

static bool has_enough(const struct review *review)
{
	return review->first && review->suite->search.findings.n;
}

static void search(struct review *review, struct campaign *campaign)
{
	struct suite *suite = review->suite;
	struct prey prey;

	while (!has_enough(review) && campaign_next(campaign, &prey)) {
		__autofree char *title = xstrdup(prey.trial->bug);
		int is_old = review_settle(review, prey.trial) ?
				     examine(review, campaign, &prey) :
				     0;

		if (is_old > 0)
			aimed_add_other(&suite->aimed, title,
					prey.lead->exploration.scenario->name,
					DISMISSAL_UNPATCHED);
		suite->aimed.failed |= is_old < 0;
		campaign_release(&prey);
	}
}

static bool is_charted(const struct atlas *atlas, enum column_kind kind,
		       const struct scenario *sequence, const char *function)
{
	return atlas_reaches(atlas, atlas_sequence(atlas, kind, sequence),
			     function);
}

/* A sequence that was run as it is has no trace but the atlas's. */
static bool was_entered(const struct campaign *campaign,
			const struct scenario_list *ran, const char *function)
{
	const struct atlas *atlas = campaign->aim->atlas;

	vec_for_each(sequence, ran)
		if (is_charted(atlas, COLUMN_WORKLOAD, *sequence, function) ||
		    is_charted(atlas, COLUMN_SCENARIO, *sequence, function))
			return true;
	return strv_has(&campaign->reached, function);
}

static void note_reached(struct review *review, const struct campaign *campaign,
			 const struct scenario_list *ran)
{
	strv_for_each(changed, &review->edits.functions) {
		__autostrv struct strv hosts = {};

		find_hosts(&hosts, review, *changed);
		strv_for_each(host, &hosts)
			if (was_entered(campaign, ran, *host))
				strv_add_unique(&review->reached, *changed);
	}
}

/* The budget is for the sweeps. What is run as it is does not count. */
void review_on(struct review *review, struct campaign *campaign)
{
	__cleanup(scenarios_forget) struct scenario_list ran = {};
	double budget = campaign->deadline - now();
	double for_leaks =
		kernel_has_kmemleak(campaign->kernel) ? budget * LEAK_SHARE : 0;
	__cleanup(aim_free) struct aim aim = {};

	aim_at_changes(&aim, review);
	if (!aim_is_set(&aim))
		return;
	campaign->aim = &aim;
	campaign->watched = &aim.functions[AIM_FAULT];
	campaign->wish = (struct wish){ is_unsettled, review };
	campaign_add_workloads(campaign, review->catalogue);
	run_regressions(review, campaign, &ran);
	campaign->deadline = now() + budget - for_leaks;
	search(review, campaign);
	if (for_leaks && !has_enough(review)) {
		campaign_turn_to_leaks(campaign);
		run_leak_checks(review, campaign, &ran);
		campaign->deadline = now() + for_leaks;
		search(review, campaign);
	}
	campaign_sum_up(campaign, false, review->suite);
	note_reached(review, campaign, &ran);
}

static enum absence why_unreached(const struct review *review,
				  const char *changed)
{
	__autostrv struct strv hosts = {};

	find_hosts(&hosts, review, changed);
	strv_for_each(host, &hosts)
		if (is_reached(*host, &review->catalogue->atlas))
			return ABSENCE_TIME;
	return hosts.n ? ABSENCE_WORKLOAD : ABSENCE_UNKNOWN;
}

void review_end(struct review *review)
{
	struct aimed *aimed = &review->suite->aimed;

	aimed->in_reach = review->reached.n;
	strv_for_each(changed, &review->edits.functions)
		if (!strv_has(&review->reached, *changed))
			aimed_add_unreached(aimed, *changed,
					    why_unreached(review, *changed));
}

void review_free(struct review *review)
{
	edits_free(&review->edits);
	vec_for_each(clues, &review->settled)
		clues_free(clues);
	free(review->settled.v);
	strv_free(&review->unconfirmed);
	strv_free(&review->taken);
	strv_free(&review->reached);
}
