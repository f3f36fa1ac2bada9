// SPDX-License-Identifier: GPL-2.0
/* Drawing a given report: with a scenario that is for it, or else by a campaign. */
#include <stdlib.h>

#include "campaign/campaign.h"

/* netdev_unregister_timeout_secs, after which the kernel says so, and a margin. */
#define NETDEV_PATIENCE 13
/* A program of the reporter's has this much of the time to itself. */
#define PROGRAM_SHARE 0.5
/* Scenarios, in the search for one that gives the report in every run. */
#define MOST_WRITTEN 6

/* @takes_omens: a stuck task is wanted too, if its wait may end in the report. */
struct quarry {
	const struct clues *clues;
	const struct strv *known;
	bool takes_omens;
};

static bool is_omen(const struct quarry *quarry, const struct clues *ours,
		    const struct strv *stack)
{
	const struct clues *theirs = quarry->clues;

	if (!quarry->takes_omens || ours->kind != REPORT_HUNG_TASK)
		return false;
	if (theirs->kind == REPORT_NETDEV_LEAK)
		return strv_has(stack, "netdev_run_todo");
	return theirs->kind == REPORT_WARNING &&
	       stacks_agree(theirs, ours, quarry->known, NULL);
}

static bool is_the_bug(const char *title, const char *report,
		       const struct strv *stack, const void *data)
{
	const struct quarry *quarry = data;
	__autoclues struct clues ours = {};

	clues_of_fault(&ours, title, report, stack);
	return clues_agree(quarry->clues, &ours, quarry->known, NULL) ||
	       (!report && is_omen(quarry, &ours, stack));
}

/* It is a task that stays stuck, and the report is of none. */
static bool is_only_omen(const struct quarry *quarry, const struct trial *trial)
{
	struct quarry strict = { quarry->clues, quarry->known };

	return !is_the_bug(trial->bug, trial->report, &trial->stack, &strict);
}

static void succeed(struct suite *suite, const struct quarry *quarry,
		    const struct trial *trial)
{
	struct strv *differences = &suite->aimed.differences;
	__autoclues struct clues ours = {};

	strv_free(differences);
	suite->aimed.reproduced = true;
	suite->aimed.in_reach = true;
	clues_of_fault(&ours, trial->bug, trial->report, &trial->stack);
	if (*quarry->clues->title && !streq(quarry->clues->title, trial->bug))
		strv_addf(differences, "This kernel calls it \"%s\".",
			  trial->bug);
	clues_agree(quarry->clues, &ours, quarry->known, differences);
}

/* Most do not reproduce, so one run comes before the confirming ones. */
static bool try_scenario(struct campaign *campaign, const struct quarry *quarry,
			 const struct scenario *scenario, struct suite *suite)
{
	__cleanup(exploration_free) struct exploration exploration = {
		.scenario = scenario,
		.session = campaign_session(campaign, campaign->kernel),
		.wish = campaign->wish,
	};
	__autotrial struct trial trial = {};
	__autorun struct run *run = NULL;
	struct finding *finding;

	if (campaign_equip(campaign, campaign->kernel, scenario))
		return false;
	progress("trying the scenario %s", scenario->name);
	run = session_run(&exploration.session, scenario, RUN_LAST);
	trial = find_trouble(&exploration, run);
	if (run->verdict != VERDICT_REPRODUCED || !trial.is_wanted ||
	    is_only_omen(quarry, &trial))
		return false;
	finding = add_scenario_finding(suite, scenario, trial.bug,
				       result_of_runs(&exploration.session,
						      scenario,
						      campaign->repeat));
	finding->found_at = now() - campaign->start;
	if (!finding->reproduced) {
		drop_last_finding(suite);
		return false;
	}
	succeed(suite, quarry, &trial);
	return true;
}

static bool try_scenarios(struct campaign *campaign,
			  const struct quarry *quarry,
			  const struct catalogue *catalogue,
			  struct suite *suite)
{
	__cleanup(scenarios_forget) struct scenario_list matches = {};

	matching_scenarios(&matches, catalogue, quarry->clues);
	vec_for_each(scenario, &matches)
		if (try_scenario(campaign, quarry, *scenario, suite))
			return true;
	return false;
}

/* With no stack there is no aim, and only a netdev's deletion waits for its users. */
static void add_unaimed(struct campaign *campaign,
			const struct catalogue *catalogue)
{
	vec_for_each(workload, &catalogue->workloads) {
		int deletions = 0;

		vec_for_each(step, &(*workload)->steps)
			deletions += step->op == op_find("delete");
		campaign_add(campaign, *workload, 0.01 + deletions);
	}
}

/* Keeps the finding that more runs gave. True if that is the latest. */
static bool keep_steadier(struct suite *suite)
{
	struct finding *findings = suite->search.findings.v;
	struct finding earlier = findings[0];
	bool is_steadier;

	if (suite->search.findings.n == 1)
		return true;
	is_steadier = findings[1].reproduced > earlier.reproduced;
	if (is_steadier) {
		findings[0] = findings[1];
		findings[1] = earlier;
	}
	drop_last_finding(suite);
	return is_steadier;
}

static bool is_steady(const struct suite *suite)
{
	const struct finding *finding = suite->search.findings.v;

	return suite->aimed.reproduced && finding->reproduced == finding->runs;
}

/* Where tasks are not ordered, a place outside the window can draw the report by luck. */
static void search(struct campaign *campaign, const struct quarry *quarry,
		   struct suite *suite)
{
	struct prey prey;

	for (int written = 0; written < MOST_WRITTEN && !is_steady(suite) &&
			      campaign_next(campaign, &prey);) {
		if (!campaign_outwait(&prey) ||
		    is_only_omen(quarry, prey.trial) ||
		    !campaign_write(campaign, &prey, suite)) {
			campaign_release(&prey);
			continue;
		}
		if (keep_steadier(suite))
			succeed(suite, quarry, prey.trial);
		campaign_doubt(&prey);
		written++;
	}
}

static int search_program(struct campaign *campaign,
			  const struct quarry *quarry, const char *program,
			  struct suite *suite)
{
	double rest = (campaign->deadline - now()) * (1 - PROGRAM_SHARE);

	if (campaign_add_program(campaign, program))
		return -1;
	campaign->deadline -= rest;
	search(campaign, quarry, suite);
	campaign->deadline += rest;
	return 0;
}

/* The atlas says that some workload reaches @function, but no trace here did. */
static enum absence why_unseen(const struct campaign *campaign,
			       const char *function)
{
	const struct atlas *atlas = campaign->aim->atlas;
	enum absence why = ABSENCE_WORKLOAD;

	vec_for_each(lead, &campaign->leads) {
		long column = atlas_sequence(atlas, COLUMN_WORKLOAD,
					     (*lead)->exploration.scenario);

		if (!atlas_reaches(atlas, column, function))
			continue;
		if (!(*lead)->turns)
			return ABSENCE_TIME;
		if ((*lead)->is_skipped)
			why = ABSENCE_MODULE;
	}
	return why;
}

static void list_unseen(const struct campaign *campaign, struct aimed *aimed)
{
	strv_for_each(function, campaign->watched) {
		if (strv_has(&campaign->reached, *function))
			aimed_drop_unreached(aimed, *function);
		else if (atlas_count_workloads(campaign->aim->atlas, *function))
			aimed_add_unreached(aimed, *function,
					    why_unseen(campaign, *function));
	}
}

static bool all_are_skipped(const struct campaign *campaign)
{
	vec_for_each(lead, &campaign->leads)
		if ((*lead)->turns && !(*lead)->is_skipped)
			return false;
	return campaign->leads.n && campaign->leads.v[0]->is_skipped;
}

static void watch_trail(struct strv *watched, const struct trail *trail,
			const struct strv *known)
{
	vec_for_each(clue, trail)
		if (!clue->inlined && set_has(known, clue->function))
			strv_add_unique(watched, clue->function);
}

int reproduce_on(struct campaign *campaign, struct catalogue *catalogue,
		 const struct clues *clues, const char *program,
		 struct suite *suite)
{
	struct quarry quarry = { clues, &catalogue->known, true };
	__cleanup(aim_free) struct aim aim = {};
	__autostrv struct strv watched = {};

	aim_at_clues(&aim, catalogue, clues);
	if (!aim.is_of_leftover) {
		aim_at_callees(&aim, catalogue, clues,
			       campaign->kernel->source);
		aim_at_offset(&aim, clues, campaign->kernel);
	}
	aim_at_sharers(&aim, catalogue, clues, campaign->kernel->source);
	watch_trail(&watched, &clues->fault, quarry.known);
	watch_trail(&watched, &clues->freed, quarry.known);
	campaign->aim = &aim;
	campaign->watched = &watched;
	campaign->wish = (struct wish){ is_the_bug, &quarry };
	campaign->leaks = clues->kind == REPORT_LEAK ? LEAKS_ALWAYS :
						       LEAKS_NEVER;
	if (clues->kind == REPORT_NETDEV_LEAK)
		campaign->long_patience = NETDEV_PATIENCE;
	if (try_scenarios(campaign, &quarry, catalogue, suite))
		return 0;

	if (program && search_program(campaign, &quarry, program, suite))
		return -1;
	if (aim_is_set(&aim))
		campaign_add_workloads(campaign, catalogue);
	else if (clues->kind == REPORT_NETDEV_LEAK)
		add_unaimed(campaign, catalogue);
	if (!suite->aimed.reproduced)
		search(campaign, &quarry, suite);
	campaign_sum_up(campaign, true, suite);
	list_unseen(campaign, &suite->aimed);
	if (suite->aimed.reproduced)
		return 0;
	suite->aimed.in_reach = campaign->leads.n && !all_are_skipped(campaign);
	suite->aimed.failed = suite->aimed.workloads.n && !campaign->has_run;
	return 0;
}
