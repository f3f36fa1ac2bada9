// SPDX-License-Identifier: GPL-2.0
#include <stdlib.h>

#include "campaign/review.h"

/* Of the budget. It comes last, since kmemleak slows each run and each audit. */
#define LEAK_SHARE 0.2

void review_begin(struct review *review, const struct kernel *patched)
{
	edits_find(&review->edits, patched->source, &(struct overlay){},
		   &patched->overlay);
	strv_add_all(&review->suite->aimed.changed, &review->edits.functions);
}

static bool is_known(const char *function, const void *catalogue)
{
	return set_has(&((const struct catalogue *)catalogue)->known, function);
}

static bool is_reached(const char *function, const void *atlas)
{
	return atlas_count_workloads(atlas, function);
}

/* The functions of their own in which @changed runs. */
static void find_hosts(struct strv *hosts, const struct review *review,
		       const char *changed)
{
	if (is_known(changed, review->catalogue))
		strv_add_unique(hosts, changed);
	else
		edits_callers(&review->edits, changed, is_known,
			      review->catalogue, hosts);
}

/* Many a call in the source is to a macro, for a function of nearly the same name. */
static void add_spellings(struct strv *functions, const char *name)
{
	static const char *const forms[] = { "%s", "_%s", "__%s", "_raw_%s",
					     "%s_nested" };

	for (size_t i = 0; i < ARRAY_SIZE(forms); i++)
		strv_addf(functions, forms[i], name);
}

/* NULL if there are no @functions. A namesake in another module is outvoted. */
static const char *commonest_module(const struct atlas *atlas,
				    const struct strv *functions)
{
	const char *best = NULL;
	size_t most = 0;

	strv_for_each(function, functions) {
		const char *module = atlas_function(atlas, *function)->module;
		size_t count = 0;

		strv_for_each(other, functions)
			count += streq(atlas_function(atlas, *other)->module,
				       module);
		if (count > most) {
			most = count;
			best = module;
		}
	}
	return best;
}

static bool changes_only_timers(const struct edits *edits)
{
	bool has_timer = false;

	vec_for_each(function, &edits->patched) {
		if (!strv_has(&edits->functions, function->name))
			continue;
		has_timer =
			definition_mentions(function, "( struct timer_list");
		if (!has_timer)
			break;
	}
	return has_timer;
}

/* A function that only an error or a race leads to is aimed at through its callers. */
static void aim_at_changes(struct aim *aim, const struct review *review)
{
	struct strv *hosts = &aim->functions[AIM_FAULT];

	aim->atlas = &review->catalogue->atlas;
	strv_for_each(changed, &review->edits.functions)
		find_hosts(hosts, review, *changed);
	strv_for_each(host, hosts)
		if (!is_reached(*host, aim->atlas))
			edits_callers(&review->edits, *host, is_reached,
				      aim->atlas, &aim->functions[AIM_PATH]);
	if (!hosts->n)
		return;
	strv_for_each(changed, &review->edits.functions)
		definitions_callees(&review->edits.patched, *changed,
				    &review->catalogue->known,
				    &aim->functions[AIM_CALLEE]);
	strv_for_each(call, &review->edits.calls) {
		add_spellings(&aim->functions[AIM_SPOT], *call);
		/* A helper that is inlined shows only by its own calls. */
		if (!is_known(*call, review->catalogue))
			definitions_callees(&review->edits.around, *call,
					    &review->catalogue->known,
					    &aim->functions[AIM_SPOT]);
	}
	strv_add_all(&aim->fallible, &review->edits.fallible);
	strv_for_each(sharer, &review->edits.sharers)
		find_hosts(&aim->functions[AIM_SHARER], review, *sharer);
	vec_for_each(neighbour, &review->edits.patched)
		if (is_reached(neighbour->name, aim->atlas) &&
		    !strv_has(hosts, neighbour->name))
			strv_add(&aim->neighbours, neighbour->name);
	aim->is_of_timer = changes_only_timers(&review->edits);
	aim->home = commonest_module(aim->atlas, &aim->neighbours);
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
	if (campaign_outwait(prey))
		finding = campaign_write(campaign, prey, review->suite);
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

/* A sequence that was run as it is has no trace but the atlas's. */
static bool was_entered(const struct campaign *campaign,
			const struct scenario_list *ran, const char *function)
{
	const struct atlas *atlas = campaign->aim->atlas;

	vec_for_each(sequence, ran)
		for (int kind = COLUMN_WORKLOAD; kind <= COLUMN_SCENARIO;
		     kind++)
			if (atlas_reaches(atlas,
					  atlas_sequence(atlas, kind,
							 *sequence),
					  function))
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

void review_end(struct review *review)
{
	struct aimed *aimed = &review->suite->aimed;

	aimed->in_reach = review->reached.n;
	strv_for_each(changed, &review->edits.functions) {
		__autostrv struct strv hosts = {};
		enum absence why = ABSENCE_UNKNOWN;

		find_hosts(&hosts, review, *changed);
		strv_for_each(host, &hosts)
			if (why != ABSENCE_TIME)
				why = is_reached(*host,
						 &review->catalogue->atlas) ?
					      ABSENCE_TIME :
					      ABSENCE_WORKLOAD;
		if (!strv_has(&review->reached, *changed))
			aimed_add_unreached(aimed, *changed, why);
	}
}

void review_free(struct review *review)
{
	edits_free(&review->edits);
	vec_for_each(clues, &review->settled)
		clues_free(clues);
	free(review->settled.v);
	strv_free(&review->taken);
	strv_free(&review->reached);
}
