// SPDX-License-Identifier: GPL-2.0
/* What a campaign does with a wanted report: it makes sure of it, and writes it down. */
#include "campaign/campaign.h"

bool campaign_outwait(struct prey *prey)
{
	struct exploration *exploration = &prey->lead->exploration;

	if (prey->trial->is_stuck && prey->place)
		check_hangs(exploration);
	else if (prey->trial->is_stuck)
		check_plain_hang(exploration, prey->trial);
	session_end(&exploration->session);
	return prey->trial->is_wanted;
}

void drop_last_finding(struct suite *suite)
{
	struct search *search = &suite->search;
	struct finding *finding = &search->findings.v[--search->findings.n];

	if (finding->result)
		suite_remove(suite, finding->result);
	codec_clear(&finding_codec, finding);
}

struct finding *campaign_write(struct campaign *campaign,
			       const struct prey *prey, struct suite *suite)
{
	struct exploration *exploration = &prey->lead->exploration;
	struct finding *finding;

	if (prey->place)
		add_wanted_finding(exploration, prey->trial->bug,
				   campaign->repeat, suite);
	else
		add_plain_finding(exploration, prey->trial, campaign->repeat,
				  suite);
	session_end(&exploration->session);
	finding = &suite->search.findings.v[suite->search.findings.n - 1];
	if (finding->reproduced)
		return finding;
	aimed_add_other(&suite->aimed, finding->title,
			exploration->scenario->name, DISMISSAL_UNCONFIRMED);
	drop_last_finding(suite);
	return NULL;
}

void campaign_release(const struct prey *prey)
{
	struct exploration *exploration = &prey->lead->exploration;

	prey->trial->is_wanted = false;
	if (!prey->place)
		strv_add_all(&exploration->passed_over, &prey->trial->faults);
	vec_for_each(place, &exploration->places.all)
		if (place->trial.bug && prey->trial->bug &&
		    titles_are_alike(place->trial.bug, prey->trial->bug))
			place->trial.is_wanted = false;
}

void campaign_doubt(const struct prey *prey)
{
	prey->trial->is_doubtful = true;
	prey->lead->is_spent |= !prey->place;
	vec_for_each(place, &prey->lead->exploration.places.all)
		place->trial.is_doubtful |= place->trial.is_wanted;
}
