// SPDX-License-Identifier: GPL-2.0
/*
 * Trying many places. An audit is dear, so one guest takes a batch of places
 * and is audited once. If that fails, each half of the batch is taken again.
 */
#include <stdlib.h>

#include "explore/explore.h"
#include "util/jobs.h"

#define MAX_BATCH 100
#define PROGRESS_SECONDS 5

/*
 * struct batch - the places of one job
 * @trials: one for each of them, in order
 * @stopped: no more places are to be started
 */
struct batch {
	const struct sweep *sweep;
	VEC(struct trial) trials;
	bool stopped;
};

static const struct member batch_members[] = {
	LIST_MEMBER(batch, trials, trial, REQUIRED),
};
static const struct codec batch_codec = CODEC(batch);

/* Each job has @size of the sweep's places, but for the last. */
struct share {
	const struct sweep *sweep;
	size_t size;
};

static struct place *place_of(const struct sweep *sweep, size_t index)
{
	return &sweep->exploration->places.all.v[index];
}

/* Puts @trial at @slot of the batch, and returns it there. */
static const struct trial *set_trial(struct batch *batch, size_t slot,
				     struct trial trial)
{
	struct trial *kept = &batch->trials.v[slot];

	trial.index = kept->index;
	trial_clear(kept);
	*kept = trial;
	batch->stopped |= batch->sweep->stops_at_bug && trial.has_bug;
	return kept;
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

static const struct trial *take_place(struct batch *batch, size_t slot)
{
	const struct sweep *sweep = batch->sweep;
	size_t index = batch->trials.v[slot].index;
	const struct trial *trial;

	show_progress(sweep, index);
	trial = set_trial(batch, slot,
			  try_place(sweep->exploration, place_of(sweep, index),
				    0));
	batch->stopped |= sweep->deadline && now() > sweep->deadline;
	return trial;
}

static void take_places(struct batch *batch, const size_t *slots, size_t count);

static bool any_found(const struct batch *batch, const struct index_list *slots)
{
	vec_for_each(slot, slots)
		if (batch->trials.v[*slot].bug)
			return true;
	return false;
}

/*
 * @quiet are the places of this guest that drew nothing. Unless @alone, it also
 * ran some that did, and those may be what the audit finds.
 */
static void audit_places(struct batch *batch, const struct index_list *quiet,
			 bool alone)
{
	struct exploration *exploration = batch->sweep->exploration;
	__autorun struct run *audit =
		session_audit(&exploration->session, exploration->scenario);
	__autotrial struct trial trouble = find_trouble(exploration, audit);
	size_t half = alone ? quiet->n / 2 : 0;

	if (trouble.outcome == PLACE_UNTRIED)
		return;
	if (quiet->n > 1 || !alone) {
		take_places(batch, quiet->v, half);
		take_places(batch, quiet->v + half, quiet->n - half);
	}
	/* What no part of the batch gives again is still a finding. */
	if (alone && !any_found(batch, quiet))
		set_trial(batch, quiet->v[0], take_over(&trouble));
}

static void take_places(struct batch *batch, const size_t *slots, size_t count)
{
	struct session *session = &batch->sweep->exploration->session;
	struct index_list quiet = {}, unaudited = {};
	bool alone = true;

	for (size_t i = 0; i < count; i++)
		set_trial(batch, slots[i], (struct trial){});
	for (size_t i = 0; i < count && !batch->stopped; i++) {
		const struct trial *trial = take_place(batch, slots[i]);

		if (!session_has_guest(session)) {
			/* A guest that is lost takes its audit with it. */
			vec_for_each(slot, &quiet)
				*vec_push(&unaudited) = *slot;
			quiet.n = 0;
			alone = true;
		} else if (trial->bug) {
			alone = false;
		} else if (trial->ran) {
			*vec_push(&quiet) = slots[i];
		}
	}
	if (quiet.n)
		audit_places(batch, &quiet, alone);
	session_drop_guest(session);
	if (unaudited.n)
		take_places(batch, unaudited.v, unaudited.n);
	free(quiet.v);
	free(unaudited.v);
}

/* Each of its places has an error if there is a reason @why, and else no trial. */
static struct batch *new_batch(const struct share *share, size_t job,
			       const char *why)
{
	const struct index_list *todo = &share->sweep->todo;
	struct batch *batch = xzalloc(sizeof(*batch));

	batch->sweep = share->sweep;
	for (size_t i = job * share->size;
	     i < todo->n && batch->trials.n < share->size; i++) {
		struct trial *trial = vec_push(&batch->trials);

		if (why)
			*trial = error_trial(why);
		trial->index = todo->v[i];
	}
	return batch;
}

static void *take_batch(size_t job, void *data)
{
	struct batch *batch = new_batch(data, job, NULL);
	struct index_list slots = {};

	for (size_t slot = 0; slot < batch->trials.n; slot++)
		*vec_push(&slots) = slot;
	take_places(batch, slots.v, slots.n);
	free(slots.v);
	return batch;
}

static bool keep_batch(size_t job, void *answer, void *data)
{
	const struct share *share = data;
	const struct sweep *sweep = share->sweep;
	struct batch *batch =
		answer ?: new_batch(share, job, "its worker process died");
	bool goes_on = !sweep->deadline || now() < sweep->deadline;

	vec_for_each(trial, &batch->trials) {
		if (trial->outcome == PLACE_UNTRIED)
			continue;
		if (sweep->journal)
			journal_add(sweep->journal, trial);
		goes_on &= !(sweep->stops_at_bug && trial->has_bug);
		place_set_trial(place_of(sweep, trial->index), trial);
	}
	codec_free(&batch_codec, batch);
	return goes_on;
}

static void end_batches(void *data)
{
	session_end(&((struct share *)data)->sweep->exploration->session);
}

void sweep_run(const struct sweep *sweep)
{
	size_t each = (sweep->todo.n + sweep->workers - 1) / sweep->workers;
	struct share share = { sweep, each < MAX_BATCH ? each : MAX_BATCH };

	/* No batch may share the guest that made the trace. */
	end_batches(&share);
	if (!sweep->todo.n)
		return;
	jobs_run(&(struct jobs){
		.count = (sweep->todo.n + share.size - 1) / share.size,
		.workers = sweep->workers,
		.codec = &batch_codec,
		.work = take_batch,
		.finish = end_batches,
		.done = keep_batch,
		.data = &share,
	});
}
