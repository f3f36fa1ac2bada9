// SPDX-License-Identifier: GPL-2.0
/*
 * Many a bug needs no race, only an object in a state or of a kind that nobody expected.
 * So the steps up to the aimed one are run with one of them left out, or with another
 * of the keywords that it could have.
 */
#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#include "campaign/campaign.h"

#define MAX_ALTERATIONS 40

/* The sequence is cut after the step @aimed. */
struct alterer {
	struct campaign *campaign;
	struct lead *lead;
	size_t aimed;
	int runs;
	bool has_hit;
};

static void run_schedule(struct alterer *alterer, struct schedule *schedule)
{
	struct exploration *exploration = &alterer->lead->exploration;
	__autoscenario struct scenario *scenario = NULL;
	__autotrial struct trial trial = {};
	__autorun struct run *run = NULL;
	struct scenario_error error;
	struct lead *lead;

	if (alterer->has_hit || alterer->runs == MAX_ALTERATIONS ||
	    now() > alterer->campaign->deadline)
		return;
	schedule_use_from(schedule, 0, STEP_ANY_OUTCOME);
	schedule_use_from(schedule, alterer->aimed + 1, STEP_DROPPED);
	scenario = schedule_scenario(schedule, &error);
	free(error.text);
	if (!scenario)
		return;
	alterer->runs++;
	run = session_run(&exploration->session, scenario,
			  RUN_VARIANT | RUN_BRIEF);
	trial = find_trouble(exploration, run);
	if (!trial.is_wanted)
		return;
	lead = campaign_add(alterer->campaign, scenario, 0);
	lead->owned = take_over(&scenario);
	lead->plain = take_over(&trial);
	lead->plain.found_at = now() - alterer->campaign->start;
	lead->is_spent = true;
	alterer->has_hit = true;
}

static void run_altered(struct alterer *alterer, const struct scenario *base,
			long dropped)
{
	__autoschedule struct schedule schedule = schedule_of(base, "altered");

	if (dropped != NONE)
		schedule.uses[dropped] = STEP_DROPPED;
	run_schedule(alterer, &schedule);
}

static void run_with_text(struct alterer *alterer, size_t index, char *text)
{
	struct scenario copy = *alterer->lead->exploration.scenario;
	size_t size = copy.steps.n * sizeof(*copy.steps.v);
	__autofree struct step *steps = xzalloc(size);

	copy.steps.v = memcpy(steps, copy.steps.v, size);
	steps[index].text = text;
	run_altered(alterer, &copy, NONE);
}

/* Appends the keywords of the "a|b|c" in @usage that has @word. */
static void choices_beside(struct strv *choices, const char *usage,
			   const char *word)
{
	__autostrv struct strv groups = {};

	strv_split(&groups, usage, " []=");
	strv_for_each(group, &groups) {
		if (!islower((unsigned char)**group) || !strchr(*group, '|'))
			continue;
		strv_split(choices, *group, "|");
		if (strv_has(choices, word))
			return;
		strv_free(choices);
	}
}

static void try_keywords(struct alterer *alterer, size_t index)
{
	const struct step *step =
		&alterer->lead->exploration.scenario->steps.v[index];

	for (const char *word = step->text; *word;) {
		size_t len = strcspn(word, " =");
		__autofree char *own = xstrndup(word, len);
		__autostrv struct strv choices = {};

		choices_beside(&choices, step->op->usage, own);
		strv_for_each(choice, &choices) {
			__autofree char *text =
				xasprintf("%.*s%s%s", (int)(word - step->text),
					  step->text, *choice, word + len);

			if (!streq(*choice, own))
				run_with_text(alterer, index, text);
		}
		word += len + !!word[len];
	}
}

/* The first step that does the most of what the victim did. */
static long aimed_step(const struct aim *aim, const struct scenario *sequence)
{
	long best = NONE;
	double most = 0;

	vec_for_each(step, &sequence->steps) {
		double share = aim_of_step(aim, sequence, step).own;

		if (share > most && !step->is_setup) {
			most = share;
			best = step - sequence->steps.v;
		}
	}
	return best;
}

void try_alterations(struct campaign *campaign, struct lead *lead)
{
	const struct scenario *sequence = lead->exploration.scenario;
	long aimed = aimed_step(campaign->aim, sequence);
	struct alterer alterer = { campaign, lead, aimed };

	for (long i = aimed; i >= 0; i--) {
		if (sequence->steps.v[i].is_setup)
			continue;
		if (i < aimed)
			run_altered(&alterer, sequence, i);
		try_keywords(&alterer, i);
	}
}

void await_blocked_step(struct campaign *campaign, struct lead *lead,
			const struct run *run)
{
	__autoschedule struct schedule schedule =
		schedule_of(lead->exploration.scenario, "cut short");
	__autostrv struct strv wait = {};

	schedule.patience = campaign->long_patience;
	vec_for_each(step, &run->steps) {
		if (step->as_written || step->ending != ENDING_BLOCKED ||
		    step->setup)
			continue;
		strv_addf(&wait, "%s: wait -> ok", step->actor);
		schedule_disturb(&schedule,
				 &(struct disturbance){ step->index,
							.rivals = &wait,
							.timing = AFTER_STEP });
		run_schedule(&(struct alterer){ campaign, lead, step->index },
			     &schedule);
		return;
	}
}
