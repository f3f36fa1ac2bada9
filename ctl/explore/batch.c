// SPDX-License-Identifier: GPL-2.0
/*
 * An audit is dear, so one guest takes a batch of places and is audited once. If that
 * fails, each half of the batch is taken again. So is a device: places that leave it
 * as it was share it, and are taken again if its next user meets trouble.
 */
#include <stdlib.h>

#include "explore/batch.h"

#define MAX_BATCH 1000
#define MAX_SHARERS 20
#define PROGRESS_SECONDS 5

static const struct member trials_members[] = {
	LIST_MEMBER(trials, all, trial, REQUIRED),
};
const struct codec trials_codec = CODEC(trials);

/*
 * struct batch - the places of one guest, and then of the next
 * @answers: those that are done with
 * @quiet: those that drew nothing, and await the audit
 * @sharers: how many of the last of them have had the guest's present device
 * @is_mixed: the guest has also run some that drew something
 * @known: the titles that a place has drawn with a device of its own
 * @finds: how many places have drawn something
 * @restart: the seconds that the latest place with a new guest took
 */
struct batch {
	const struct sweep *sweep;
	struct session *session;
	struct agenda *agenda;
	struct trials *answers;
	struct trials quiet;
	size_t sharers;
	bool is_mixed;
	struct strv known;
	size_t finds;
	double restart;
};

static bool meets_stop(const struct sweep *sweep, const struct trial *trial)
{
	const struct scenario *scenario = sweep->exploration->scenario;

	if (sweep->stop != STOP_AT_FINDING)
		return sweep->stop == STOP_AT_BUG && trial->has_bug;
	if (sweep->exploration->wish.wants)
		return trial->is_wanted && !trial->is_doubtful;
	strv_for_each(title, &trial->faults)
		if (scenario->bugs.n ? scenario_names_bug(scenario, *title) :
				       !trial->is_stuck)
			return !trial->is_doubtful;
	return false;
}

/* A search for one bug only lists the others, so their blame need not be exact. */
static bool is_aside(const struct sweep *sweep, const struct trial *trial)
{
	const struct exploration *exploration = sweep->exploration;

	return trial->bug && sweep->stop == STOP_AT_FINDING &&
	       (exploration->wish.wants || exploration->scenario->bugs.n) &&
	       !meets_stop(sweep, trial);
}

static bool is_over(const struct batch *batch)
{
	return agenda_has_stopped(batch->agenda) ||
	       (batch->sweep->deadline && now() > batch->sweep->deadline);
}

/* Takes over @trial. An untried one has told the ranking something, and no more. */
static void answer(struct batch *batch, struct trial *trial)
{
	if (trial->bug) {
		trial->found_at = now() - batch->sweep->start;
		batch->finds++;
	}
	if (meets_stop(batch->sweep, trial))
		agenda_stop(batch->agenda);
	if (batch->sweep->journal)
		journal_add(batch->sweep->journal, trial);
	agenda_return(batch->agenda, trial->index,
		      trial->outcome != PLACE_UNTRIED);
	*vec_push(&batch->answers->all) = take_over(trial);
}

/* A place that is not audited is not clean. */
static void put_back(struct batch *batch, struct trial *trials, size_t count)
{
	for (size_t i = 0; i < count; i++) {
		trials[i].outcome = PLACE_UNTRIED;
		answer(batch, &trials[i]);
	}
}

static struct trials end_guest(struct batch *batch)
{
	session_drop_guest(batch->session);
	batch->is_mixed = false;
	batch->sharers = 0;
	return take_over(&batch->quiet);
}

static void lose_guest(struct batch *batch)
{
	struct trials lost = end_guest(batch);

	put_back(batch, lost.all.v, lost.all.n);
	free(lost.all.v);
}

/* A place pays for the guest that it loses, and not for the one that it starts. */
static struct trial try_at(struct batch *batch, size_t index,
			   unsigned int flags)
{
	struct exploration *exploration = batch->sweep->exploration;
	bool had_guest = session_has_guest(batch->session);
	double start = now(), seconds;
	struct trial trial = try_place(
		exploration, &exploration->places.all.v[index], flags);

	seconds = now() - start;
	if (!had_guest && trial.runs)
		batch->restart = take_over(&seconds);
	if (!session_has_guest(batch->session) && trial.runs)
		seconds += batch->restart;
	trial.index = index;
	trial.seconds =
		exploration->places.all.v[index].trial.seconds + seconds;
	agenda_note(batch->agenda, &trial, seconds);
	return trial;
}

static void keep(struct batch *batch, struct trial *trial)
{
	bool has_guest = session_has_guest(batch->session);

	if (!has_guest)
		lose_guest(batch);
	if (trial->bug || !trial->runs || !has_guest) {
		batch->is_mixed |= has_guest && trial->bug;
		answer(batch, trial);
	} else {
		*vec_push(&batch->quiet.all) = take_over(trial);
		batch->sharers++;
	}
	if (!batch->session->guest.keeps_devices)
		batch->sharers = 0;
}

static bool has_all(const struct strv *list, const struct strv *wanted)
{
	strv_for_each(title, wanted)
		if (!strv_has(list, *title))
			return false;
	return true;
}

static void take_alone(struct batch *batch, size_t index)
{
	struct trial trial = try_at(batch, index, 0);

	strv_add_all(&batch->known, &trial.faults);
	keep(batch, &trial);
}

/* The guest or the device that @trial inherited may have had the cause of its trouble. */
static void clear_suspicion(struct batch *batch, struct trial *trial)
{
	size_t sharers = batch->sharers;
	struct trials earlier = end_guest(batch);
	struct trial own = try_at(batch, trial->index, 0);

	strv_add_all(&batch->known, &own.faults);
	/* What follows a report that damages the kernel differs from guest to guest. */
	if (own.bug && titles_are_alike(own.bug, trial->bug))
		strv_add_all(&batch->known, &trial->faults);
	for (; sharers && !has_all(&batch->known, &trial->faults); sharers--) {
		struct trial *sharer = &earlier.all.v[--earlier.all.n];

		take_alone(batch, sharer->index);
		trial_clear(sharer);
	}
	put_back(batch, earlier.all.v, earlier.all.n);
	free(earlier.all.v);
	/* What no place gives by itself is still a finding. */
	if (has_all(&batch->known, &trial->faults)) {
		trial_clear(trial);
		*trial = take_over(&own);
	} else {
		trial->is_doubtful = true;
	}
	trial_clear(&own);
}

static void take(struct batch *batch, size_t index, unsigned int flags)
{
	bool inherits = batch->session->guest.keeps_devices;
	bool had_guest = session_has_guest(batch->session);
	struct trial trial;

	if (batch->sharers < MAX_SHARERS)
		flags |= RUN_KEEP_DEVICES;
	trial = try_at(batch, index, flags);
	/* Nor may a search stop at a finding that cannot be written down. */
	inherits |= had_guest && batch->sweep->stop == STOP_AT_FINDING &&
		    meets_stop(batch->sweep, &trial);
	if (is_aside(batch->sweep, &trial))
		trial.is_doubtful = inherits;
	else if (inherits && !has_all(&batch->known, &trial.faults))
		clear_suspicion(batch, &trial);
	else
		strv_add_all(&batch->known, &trial.faults);
	keep(batch, &trial);
}

static void audit(struct batch *batch);

/* Takes over the @trials. Returns whether one of the places is now to blame. */
static bool take_again(struct batch *batch, struct trial *trials, size_t count)
{
	size_t finds = batch->finds;

	for (size_t i = 0; i < count; i++) {
		if (agenda_has_stopped(batch->agenda)) {
			put_back(batch, &trials[i], 1);
			continue;
		}
		take(batch, trials[i].index,
		     trials[i].outcome == PLACE_UNTRIED ? TRY_IN_HASTE : 0);
		trial_clear(&trials[i]);
	}
	audit(batch);
	return batch->finds != finds;
}

/* Returns how many there are. */
static size_t put_errors_first(const struct batch *batch, struct trial *trials,
			       size_t count)
{
	const struct place *places = batch->sweep->exploration->places.all.v;
	size_t errors = 0;

	for (size_t i = 0; i < count; i++) {
		struct trial trial = trials[i];

		if (!places[trial.index].failure)
			continue;
		trials[i] = trials[errors];
		trials[errors++] = trial;
	}
	return errors;
}

/* Takes over the @trials, whose audit has found @trouble. */
static void find_culprit(struct batch *batch, struct trial *trials,
			 size_t count, struct trial *trouble)
{
	/* A forced error is apt to leak, and most batches have few. */
	size_t errors = put_errors_first(batch, trials, count);

	while (count > 1) {
		size_t half = errors && errors < count / 2 ? errors : count / 2;
		bool is_found = take_again(batch, trials, half);

		errors = 0;
		trials += half;
		count -= half;
		if (is_found || agenda_has_stopped(batch->agenda)) {
			put_back(batch, trials, count);
			return;
		}
	}
	trouble->index = trials->index;
	trial_clear(trials);
	answer(batch, trouble);
}

/* In a mixed guest, the places that drew something may be what the audit finds. */
static void audit(struct batch *batch)
{
	struct exploration *exploration = batch->sweep->exploration;
	__autotrial struct trial trouble = {};
	__autorun struct run *run = NULL;
	bool is_mixed = batch->is_mixed;
	struct trials quiet;

	if (!batch->quiet.all.n || agenda_has_stopped(batch->agenda)) {
		lose_guest(batch);
		return;
	}
	run = session_audit(batch->session, exploration->scenario);
	trouble = find_trouble(exploration, run);
	quiet = end_guest(batch);
	if (trouble.outcome == PLACE_UNTRIED) {
		vec_for_each(trial, &quiet.all)
			answer(batch, trial);
	} else if (batch->sweep->deadline && is_aside(batch->sweep, &trouble)) {
		put_back(batch, quiet.all.v, quiet.all.n);
	} else if (is_mixed) {
		take_again(batch, quiet.all.v, quiet.all.n);
	} else {
		find_culprit(batch, quiet.all.v, quiet.all.n, &trouble);
	}
	free(quiet.all.v);
}

/* With too little time for all, one run at each of more places promises more. */
static bool is_pressed(const struct batch *batch)
{
	const struct sweep *sweep = batch->sweep;

	return sweep->deadline ?
		       agenda_seconds_left(batch->agenda) >
			       (sweep->deadline - now()) * sweep->workers :
		       sweep->stop == STOP_AT_FINDING;
}

static void show_progress(const struct sweep *sweep, size_t index)
{
	static double shown;

	if (shown && now() - shown < PROGRESS_SECONDS)
		return;
	if (shown)
		progress("trying place %zu of %zu", index + 1,
			 sweep->exploration->places.all.n);
	shown = now();
}

struct trials *work_through(const struct sweep *sweep, struct agenda *agenda)
{
	struct batch batch = { sweep, &sweep->exploration->session, agenda,
			       xzalloc(sizeof(struct trials)) };
	size_t index;
	bool goes_on = true, is_again;

	while (goes_on) {
		bool has_place = agenda_take(agenda, &index, &is_again);

		if (has_place) {
			show_progress(sweep, index);
			take(&batch, index,
			     !is_again && is_pressed(&batch) ? TRY_IN_HASTE :
							       0);
		}
		/* An audit may put places back. */
		goes_on = has_place || batch.quiet.all.n;
		if (!has_place || batch.quiet.all.n >= MAX_BATCH)
			audit(&batch);
		goes_on &= !is_over(&batch);
	}
	audit(&batch);
	strv_free(&batch.known);
	return batch.answers;
}
