// SPDX-License-Identifier: GPL-2.0
/* The scenarios and workloads that reach a patch, each run once as it is written. */
#include <stdlib.h>

#include "campaign/review.h"
#include "render/render.h"
#include "scenario/detector.h"
#include "util/jobs.h"

/* On a kernel with kmemleak, a workload's audit takes longer than many a scenario. */
#define PLAIN_WORKLOADS 6
#define AUDITED_WORKLOADS 2

/* The workloads are those of @sequences from @scenarios on. */
struct regressions {
	struct review *review;
	struct campaign *campaign;
	struct scenario_list sequences;
	size_t scenarios;
	struct result **results;
};

static bool needs_kmemleak(const struct regressions *all, size_t index)
{
	return scenario_is_about_leak(all->sequences.v[index]) ||
	       index >= all->scenarios;
}

static void *run_one(size_t index, void *data)
{
	const struct regressions *all = data;
	__cleanup(session_end) struct session session =
		campaign_session(all->campaign, all->campaign->kernel);

	session.skips_kmemleak = !needs_kmemleak(all, index);
	return result_of_runs(&session, all->sequences.v[index], 1);
}

static bool keep_one(size_t index, void *answer, void *data)
{
	struct regressions *all = data;
	const struct scenario *sequence = all->sequences.v[index];
	__autofree char *summary = NULL;

	all->results[index] = result_or_loss(answer, sequence);
	summary = result_summary(all->results[index]);
	progress("%s: %s", sequence->name, summary);
	return true;
}

/* NULL if the unpatched kernel does as badly. */
static const char *new_trouble(const struct result *after,
			       const struct result *before)
{
	vec_for_each(fault, &after->faults) {
		bool is_old = false;

		vec_for_each(old, &before->faults)
			is_old |= titles_are_alike(fault->name, old->name);
		if (!is_old)
			return fault->name;
	}
	return before->verdict == VERDICT_CLEAN ?
		       run_first_problem(after->run) :
		       NULL;
}

/* A workload has no "bug" line, so a lead makes a scenario of what it draws. */
static void add_lead(struct regressions *all, size_t index,
		     const struct result *after)
{
	struct lead *lead =
		campaign_add(all->campaign, all->sequences.v[index], 0);

	lead->plain = find_trouble(&lead->exploration, after->run);
	lead->is_spent = true;
}

static void add_finding(struct regressions *all, size_t index,
			const char *title)
{
	const struct scenario *sequence = all->sequences.v[index];
	struct exploration any = { sequence, .wish = all->campaign->wish };
	struct result *after = take_over(&all->results[index]);
	__autotrial struct trial trial = find_trouble(&any, after->run);

	if (trial.bug)
		review_settle(all->review, &trial);
	add_scenario_finding(all->review->suite, sequence, title, after)
		->reproduced = 1;
}

/* A scenario whose point the patch takes away has not passed, and has not failed. */
static void judge(struct regressions *all, size_t index)
{
	const struct scenario *sequence = all->sequences.v[index];
	struct aimed *aimed = &all->review->suite->aimed;
	struct result *after = all->results[index];
	__autoresult struct result *before = NULL;
	const char *title;

	aimed->failed |= after->verdict == VERDICT_ERROR;
	if (after->verdict == VERDICT_MISSED) {
		aimed_add_other(aimed, run_first_problem(after->run),
				sequence->name, DISMISSAL_POINT_GONE);
		return;
	}
	if (result_exit_status(after, EXIT_NORMALLY) == EXIT_KERNEL) {
		before = result_unpatched(all->review, all->campaign, sequence,
					  needs_kmemleak(all, index));
		aimed->failed |= !before || before->verdict == VERDICT_ERROR;
		if (!before || before->verdict == VERDICT_ERROR)
			return;
		title = new_trouble(after, before);
		if (title && index >= all->scenarios && after->faults.n)
			add_lead(all, index, after);
		else if (title)
			add_finding(all, index, title);
		if (title)
			return;
		after->known = KNOWN_OPEN;
		aimed_add_other(
			aimed, after->run->bug ?: run_first_problem(after->run),
			sequence->name, DISMISSAL_UNPATCHED);
	}
	suite_add(all->review->suite, take_over(&all->results[index]));
}

static void choose(struct regressions *all, const struct scenario_list *ranked,
		   size_t limit, struct scenario_list *ran)
{
	const struct campaign *campaign = all->campaign;

	for (size_t i = 0; i < ranked->n && i < limit; i++) {
		*vec_push(ran) = ranked->v[i];
		if ((int)(ran->n % campaign->shards) == campaign->shard - 1 &&
		    !campaign_equip(all->campaign, campaign->kernel,
				    ranked->v[i]))
			*vec_push(&all->sequences) = ranked->v[i];
	}
}

/* Each is run on one flavor, which is one that shows its bug if there is such. */
static void choose_scenarios(struct regressions *all, struct scenario_list *ran)
{
	__cleanup(scenarios_forget) struct scenario_list ranked = {};
	__cleanup(scenarios_forget) struct scenario_list due = {};
	struct review *review = all->review;

	scenarios_for(&ranked, review->catalogue, all->campaign->aim);
	vec_for_each(scenario, &ranked) {
		if ((int)scenario_flavor(*scenario, FLAVOR_STOCK) ==
			    review->flavor_left ||
		    strv_has(&review->taken, (*scenario)->path))
			continue;
		strv_add(&review->taken, (*scenario)->path);
		*vec_push(&due) = *scenario;
	}
	choose(all, &due, due.n, ran);
	all->scenarios = all->sequences.n;
}

static void choose_workloads(struct regressions *all, size_t limit,
			     struct scenario_list *ran)
{
	__cleanup(scenarios_forget) struct scenario_list ranked = {};

	workloads_for(&ranked, all->review->catalogue, all->campaign->aim);
	choose(all, &ranked, limit, ran);
}

static void run_all(struct regressions *all)
{
	all->results = xzalloc((all->sequences.n + 1) * sizeof(*all->results));
	jobs_run(&(struct jobs){ all->sequences.n, all->campaign->jobs,
				 &result_codec, run_one, NULL, keep_one, all });
	for (size_t i = 0; i < all->sequences.n; i++) {
		judge(all, i);
		result_free(all->results[i]);
	}
	free(all->results);
	scenarios_forget(&all->sequences);
}

void run_regressions(struct review *review, struct campaign *campaign,
		     struct scenario_list *ran)
{
	struct regressions all = { review, campaign };

	choose_scenarios(&all, ran);
	if (!kernel_has_kmemleak(campaign->kernel))
		choose_workloads(&all, PLAIN_WORKLOADS, ran);
	run_all(&all);
}

void run_leak_checks(struct review *review, struct campaign *campaign,
		     struct scenario_list *ran)
{
	struct regressions all = { review, campaign };

	if (kernel_has_kmemleak(campaign->kernel))
		choose_workloads(&all, AUDITED_WORKLOADS, ran);
	run_all(&all);
}
