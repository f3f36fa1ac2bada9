// SPDX-License-Identifier: GPL-2.0
/* The leads of a campaign: which there are, their traces and places, and what came of them. */
#include <stdlib.h>
#include <sys/param.h>

#include "campaign/campaign.h"
#include "scenario/kconfig.h"

struct session campaign_session(const struct campaign *campaign,
				const struct kernel *kernel)
{
	return (struct session){
		.kernel = kernel,
		.options = campaign->machine,
		.skips_kmemleak = campaign->leaks == LEAKS_NEVER,
	};
}

int campaign_equip(struct campaign *campaign, struct kernel *kernel,
		   const struct scenario *sequence)
{
	__autostrv struct strv modules = {};
	double start = now();
	int err;

	scenario_modules(sequence, &modules);
	err = modules_add(kernel, &modules);
	campaign->deadline += now() - start;
	return err;
}

struct lead *campaign_add(struct campaign *campaign,
			  const struct scenario *sequence, double share)
{
	struct lead *lead = xzalloc(sizeof(*lead));

	lead->share = share;
	lead->exploration = (struct exploration){
		.scenario = sequence,
		.session = campaign_session(campaign, campaign->kernel),
		.wish = campaign->wish,
		.long_patience = campaign->long_patience,
	};
	*vec_push(&campaign->leads) = lead;
	return lead;
}

/* NULL if there is none. */
static struct kernel *tracer_of(const struct campaign *campaign)
{
	return config_value(buf_str(&campaign->kernel->config),
			    "DYNAMIC_FTRACE") ?
		       campaign->kernel :
		       campaign->tracer;
}

/* The tracer takes seconds to start, so its guest is kept. */
static struct run *trace(struct campaign *campaign,
			 const struct scenario *sequence)
{
	struct kernel *tracer = tracer_of(campaign);
	struct run *run;

	if (!tracer || campaign_equip(campaign, tracer, sequence))
		return NULL;
	if (!campaign->tracing.kernel)
		campaign->tracing = campaign_session(campaign, tracer);
	progress("tracing %s", sequence->name);
	campaign->tracing.max_gids = SWEEP_GIDS;
	run = session_run(&campaign->tracing, sequence, RUN_TRACE);
	if (run->verdict != VERDICT_CLEAN)
		session_drop_guest(&campaign->tracing);
	return run;
}

static void chart_workload(struct campaign *campaign, struct atlas *atlas,
			   const struct scenario *workload)
{
	__autorun struct run *run = trace(campaign, workload);
	struct reach *reach = run ? reach_of_run(workload, run) : NULL;

	if (reach)
		atlas_add_reach(atlas, COLUMN_WORKLOAD, workload, reach);
	codec_free(&reach_codec, reach);
}

/* The later workloads mostly repeat the earlier ones, so the rank counts too. */
void campaign_add_workloads(struct campaign *campaign,
			    struct catalogue *catalogue)
{
	__cleanup(scenarios_forget) struct scenario_list ranked = {};
	struct atlas *atlas = &catalogue->atlas;
	double best = 0;

	vec_for_each(workload, &catalogue->workloads)
		if (atlas_sequence(atlas, COLUMN_WORKLOAD, *workload) == NONE)
			chart_workload(campaign, atlas, *workload);
	workloads_for(&ranked, catalogue, campaign->aim);
	vec_for_each(workload, &ranked) {
		double score = aim_of_sequence(campaign->aim, COLUMN_WORKLOAD,
					       *workload);

		best = best ?: score;
		campaign_add(campaign, *workload,
			     score / best /
				     (double)(1 + (workload - ranked.v)));
	}
}

static void note_plain_run(struct campaign *campaign, struct lead *lead,
			   const struct run *run)
{
	lead->is_skipped |= run->verdict == VERDICT_SKIPPED;
	campaign->has_run |= run->verdict != VERDICT_ERROR;
	if (run->verdict == VERDICT_ERROR || lead->is_skipped)
		progress("%s: %s", lead->exploration.scenario->name,
			 run_first_problem(run));
	if (lead->plain.bug)
		return;
	trial_clear(&lead->plain);
	lead->plain = find_trouble(&lead->exploration, run);
	lead->plain.found_at = now() - campaign->start;
	if (!lead->plain.is_wanted)
		strv_add_all(&lead->exploration.passed_over,
			     &lead->plain.faults);
	if (!lead->plain.bug && campaign->long_patience)
		await_blocked_step(campaign, lead, run);
}

static void note_reach(struct campaign *campaign,
		       const struct scenario *sequence, const struct run *run)
{
	struct reach *reach = reach_of_run(sequence, run);

	strv_for_each(function, campaign->watched)
		if (reach_has(reach, *function))
			strv_add_unique(&campaign->reached, *function);
	codec_free(&reach_codec, reach);
}

struct plan campaign_plan(const struct campaign *campaign)
{
	return (struct plan){
		.steps = true,
		.errors = true,
		.aim = campaign->aim,
		.is_narrow = true,
	};
}

/* A trace has no audit, and may be of another kernel. */
void lead_begin(struct campaign *campaign, struct lead *lead)
{
	struct exploration *exploration = &lead->exploration;
	const struct scenario *sequence = exploration->scenario;
	const struct plan plan = campaign_plan(campaign);
	__autorun struct run *traced = NULL;
	__autorun struct run *plain = NULL;

	lead->is_skipped = campaign_equip(campaign, campaign->kernel, sequence);
	if (lead->is_skipped)
		return;
	if (aim_is_set(campaign->aim))
		traced = trace(campaign, sequence);
	if (!traced || tracer_of(campaign) != campaign->kernel ||
	    campaign->leaks == LEAKS_ALWAYS)
		plain = session_run(&exploration->session, sequence, RUN_AUDIT);
	if (plain || traced)
		note_plain_run(campaign, lead, plain ?: traced);
	if (!traced)
		return;
	note_reach(campaign, sequence, traced);
	plan_places(exploration, &plan, traced);
	vec_for_each(place, &exploration->places.all)
		lead->aim = MAX(lead->aim, place->aim);
	campaign->best_aim = MAX(campaign->best_aim, lead->aim);
	if (campaign->shards > 1)
		plan_shard(&exploration->places, campaign->shard,
			   campaign->shards);
}

size_t lead_count_untried(const struct lead *lead, bool counts_hasty)
{
	size_t count = 0;

	vec_for_each(place, &lead->exploration.places.all)
		count += place->trial.outcome == PLACE_UNTRIED &&
			 (counts_hasty || !place->trial.ending);
	return count;
}

/* A task that is stuck for a few seconds may only be slow. */
static void list_other(struct suite *suite, const struct lead *lead,
		       const struct trial *trial)
{
	if (trial->bug && !trial->is_stuck && !trial->is_wanted)
		aimed_add_other(&suite->aimed, trial->bug,
				lead->exploration.scenario->name,
				DISMISSAL_OTHER_BUG);
}

void campaign_sum_up(const struct campaign *campaign, bool lists_others,
		     struct suite *suite)
{
	vec_for_each(at, &campaign->leads) {
		const struct lead *lead = *at;
		const struct places *places = &lead->exploration.places;

		if (lists_others)
			list_other(suite, lead, &lead->plain);
		if (!lead->turns || lead->is_skipped)
			continue;
		*vec_push(&suite->aimed.workloads) = (struct swept_workload){
			xstrdup(lead->exploration.scenario->name),
			campaign->kernel->flavor,
			places->all.n,
			places->all.n - lead_count_untried(lead, false),
			lead->seconds,
		};
		vec_for_each(place, &places->all) {
			suite->search.counts[place->trial.outcome]++;
			if (lists_others)
				list_other(suite, lead, &place->trial);
		}
	}
}

void campaign_free(struct campaign *campaign)
{
	vec_for_each(lead, &campaign->leads) {
		exploration_free(&(*lead)->exploration);
		scenario_free((*lead)->owned);
		trial_clear(&(*lead)->plain);
		free(*lead);
	}
	free(campaign->leads.v);
	session_end(&campaign->tracing);
	strv_free(&campaign->reached);
}
