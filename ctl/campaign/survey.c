// SPDX-License-Identifier: GPL-2.0
/*
 * Many a bug needs only the right sequence, and a trace cannot tell which that is. A
 * plain run costs a tenth of a turn, so it is tried for far more leads than will get one.
 */
#include <stdlib.h>

#include "campaign/campaign.h"
#include "util/jobs.h"
#include "vm/kernel/extras.h"

/* Of the budget that is left. */
#define SURVEY_SHARE 0.15

struct survey {
	struct campaign *campaign;
	VEC(struct lead *) leads;
	struct session session;
};

/* A module that has to be compiled first costs more than the whole survey. */
static bool is_cheap(const struct scenario *sequence)
{
	__autostrv struct strv modules = {};
	__autostrv struct strv dirs = {};

	scenario_modules(sequence, &modules);
	extras_for(&modules, &dirs);
	return !dirs.n;
}

static void *run_plain(size_t index, void *data)
{
	struct survey *survey = data;
	const struct exploration *exploration =
		&survey->leads.v[index]->exploration;
	__autorun struct run *run = session_run(
		&survey->session, exploration->scenario, RUN_LAST | RUN_BRIEF);
	struct trial *trial = xzalloc(sizeof(*trial));

	*trial = find_trouble(exploration, run);
	return trial;
}

static void end_session(void *data)
{
	session_end(&((struct survey *)data)->session);
}

static bool keep_wanted(size_t index, void *answer, void *data)
{
	const struct survey *survey = data;
	struct lead *lead = survey->leads.v[index];
	struct trial *trial = answer;
	bool is_wanted = trial && trial->is_wanted;

	lead->is_surveyed = true;
	if (is_wanted) {
		survey->campaign->has_surveyed = false;
		lead->plain = take_over(trial);
		lead->plain.found_at = now() - survey->campaign->start;
	}
	codec_free(&trial_codec, trial);
	return !is_wanted && now() < survey->campaign->survey_deadline;
}

void survey_leads(struct campaign *campaign)
{
	struct survey survey = {
		campaign,
		.session = campaign_session(campaign, campaign->kernel),
	};

	campaign->has_surveyed = true;
	if (!campaign->survey_deadline)
		campaign->survey_deadline =
			now() + (campaign->deadline - now()) * SURVEY_SHARE;
	/* With no aim, a lead has no places, so its turn is no more than this. */
	if (!aim_is_set(campaign->aim) || now() > campaign->survey_deadline)
		return;
	vec_for_each(lead, &campaign->leads)
		if (!(*lead)->turns && !(*lead)->is_spent &&
		    !(*lead)->is_surveyed &&
		    is_cheap((*lead)->exploration.scenario))
			*vec_push(&survey.leads) = *lead;
	if (survey.leads.n)
		progress("running up to %zu workloads as they are",
			 survey.leads.n);
	survey.session.max_gids = SWEEP_GIDS;
	survey.session.skips_kmemleak = true;
	jobs_run(&(struct jobs){ survey.leads.n, campaign->jobs, &trial_codec,
				 run_plain, end_session, keep_wanted,
				 &survey });
	free(survey.leads.v);
}
