// SPDX-License-Identifier: GPL-2.0
/*
 * A sweep calls a task stuck after the patience, which is seconds. But many a wait of
 * the kernel's ends by itself after a minute, and no real machine would report that. So
 * one place of each such title is tried again, for as long as the kernel would allow.
 */
#include <stdlib.h>

#include "explore/explore.h"
#include "util/jobs.h"

/* CONFIG_DEFAULT_HUNG_TASK_TIMEOUT's default, and a margin. */
#define LONG_PATIENCE 125
/* Their guests are idle, so this many can wait at once on any host. */
#define WAITING_GUESTS 4

/* @firsts has the first place of each title. */
struct hangs {
	struct exploration *exploration;
	struct index_list firsts;
	struct strv titles;
};

static int long_patience(const struct exploration *exploration)
{
	return exploration->long_patience ?: LONG_PATIENCE;
}

/*
 * A task was stuck here for a second at least. A run that is over sooner has not met
 * the wait, and says nothing of it.
 */
static struct trial wait_at(struct exploration *exploration, struct place place)
{
	struct session *session = &exploration->session;
	struct trial trial;

	progress("waiting up to %d s for: %s", long_patience(exploration),
		 place.trial.bug);
	place.trial.patience = long_patience(exploration);
	trial = try_once_more(exploration, &place);
	if (session->running < 1)
		trial_clear(&trial);
	session_drop_guest(session);
	return trial;
}

static void *wait_out(size_t job, void *data)
{
	const struct hangs *hangs = data;
	struct exploration *exploration = hangs->exploration;
	struct trial *trial = xzalloc(sizeof(*trial));

	*trial = wait_at(exploration,
			 exploration->places.all.v[hangs->firsts.v[job]]);
	return trial;
}

static void call_slow(struct places *places, const char *title)
{
	vec_for_each(place, &places->all) {
		struct trial slow = { place->trial.index, PLACE_SLOW };

		if (!place->trial.is_stuck || !streq(place->trial.bug, title))
			continue;
		slow.why = xstrdup(title);
		place_set_trial(place, &slow);
	}
}

/* The kernel may complain as it gives up the wait, or stick elsewhere. That is the finding. */
static bool keep_answer(size_t job, void *answer, void *data)
{
	const struct hangs *hangs = data;
	struct places *places = &hangs->exploration->places;
	struct place *first = &places->all.v[hangs->firsts.v[job]];
	double found_at = first->trial.found_at;
	const char *title = hangs->titles.v[job];
	struct trial *trial = answer;
	bool has_moved_on;

	if (!trial)
		return true;
	has_moved_on = trial->bug &&
		       (!trial->is_stuck || !strv_has(&trial->faults, title));
	if (trial->outcome == PLACE_CLEAN || has_moved_on)
		call_slow(places, title);
	if (has_moved_on) {
		trial->patience = long_patience(hangs->exploration);
		trial->found_at = found_at;
		place_set_trial(first, trial);
	}
	codec_free(&trial_codec, trial);
	return true;
}

void check_hangs(struct exploration *exploration)
{
	const struct places *places = &exploration->places;
	struct hangs hangs = { exploration };

	vec_for_each(place, &places->all) {
		const char *title = place->trial.bug;

		if (!place->trial.is_stuck || strv_has(&hangs.titles, title) ||
		    scenario_names_bug(exploration->scenario, title) ||
		    (exploration->wish.wants && !place->trial.is_wanted))
			continue;
		strv_add(&hangs.titles, title);
		*vec_push(&hangs.firsts) = place - places->all.v;
	}
	session_drop_guest(&exploration->session);
	jobs_run(&(struct jobs){
		.count = hangs.firsts.n,
		.workers = WAITING_GUESTS,
		.codec = &trial_codec,
		.work = wait_out,
		.done = keep_answer,
		.data = &hangs,
	});
	free(hangs.firsts.v);
	strv_free(&hangs.titles);
}

void check_plain_hang(struct exploration *exploration, struct trial *trial)
{
	__autoschedule struct schedule schedule =
		schedule_of(exploration->scenario, NULL);
	__autoscenario struct scenario *scenario = NULL;
	__autorun struct run *run = NULL;
	struct scenario_error error;
	double found_at = trial->found_at;

	schedule.patience = long_patience(exploration);
	scenario = schedule_scenario(&schedule, &error);
	free(error.text);
	if (!scenario)
		return;
	progress("waiting up to %d s for: %s", long_patience(exploration),
		 trial->bug);
	run = session_run(&exploration->session, scenario, RUN_BRIEF);
	trial_clear(trial);
	*trial = find_trouble(exploration, run);
	trial->found_at = found_at;
	trial->patience = trial->is_stuck ? 0 : long_patience(exploration);
}

/* A task that is stuck for one second is stuck for three, unless its steps are known to wait. */
int hasty_patience(const struct scenario *sequence)
{
	return sequence->patience == DEFAULT_PATIENCE &&
	       !(scenario_flags(sequence) & OP_SLEEPS);
}
