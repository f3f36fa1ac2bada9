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
 * @answers: for each of them that has been tried, by its index in the sweep
 * @stopped: no more places are to be started
 */
struct batch {
	const struct sweep *sweep;
	struct json_object *answers;
	bool stopped;
};

struct share {
	const struct sweep *sweep;
	size_t size;
};

static struct json_object *place_at(const struct batch *batch, size_t index)
{
	return item_of(batch->sweep->exploration->sweep, "places", index);
}

static struct json_object *answer_at(const struct batch *batch, size_t index)
{
	__autofree char *key = xasprintf("%zu", index);

	return get(batch->answers, key);
}

/* With no @answer, the place counts as not tried. */
static void set_answer(struct batch *batch, size_t index,
		       struct json_object *answer)
{
	__autofree char *key = xasprintf("%zu", index);

	if (answer)
		set(batch->answers, key, answer);
	else
		json_object_object_del(batch->answers, key);
	batch->stopped |= batch->sweep->stops_at_bug &&
			  get_bool(answer, "has_bug");
}

static void show_progress(const struct batch *batch, size_t index)
{
	static double shown;

	if (shown && now() - shown < PROGRESS_SECONDS)
		return;
	if (shown)
		progress("trying place %zu of %zu", index + 1,
			 count_of(batch->sweep->exploration->sweep, "places"));
	shown = now();
}

static void take_places(struct batch *batch, const size_t *indexes,
			size_t count);

static bool any_found(const struct batch *batch, const size_t *indexes,
		      size_t count)
{
	for (size_t i = 0; i < count; i++)
		if (get(answer_at(batch, indexes[i]), "bug"))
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
	__autojson struct json_object *audit =
		session_audit(&exploration->session, exploration->scenario);
	__autojson struct json_object *answer =
		find_trouble(exploration, audit);
	size_t half = alone ? quiet->n / 2 : 0;

	if (!answer)
		return;
	if (quiet->n > 1 || !alone) {
		take_places(batch, quiet->v, half);
		take_places(batch, quiet->v + half, quiet->n - half);
	}
	/* What no part of the batch gives again is still a finding. */
	if (alone && !any_found(batch, quiet->v, quiet->n))
		set_answer(batch, quiet->v[0], json_object_get(answer));
}

static void take_places(struct batch *batch, const size_t *indexes,
			size_t count)
{
	const struct sweep *sweep = batch->sweep;
	struct session *session = &sweep->exploration->session;
	struct index_list quiet = {}, unaudited = {};
	bool alone = true;

	for (size_t i = 0; i < count; i++)
		set_answer(batch, indexes[i], NULL);
	for (size_t i = 0; i < count && !batch->stopped; i++) {
		struct json_object *answer;

		show_progress(batch, indexes[i]);
		answer = try_place(sweep->exploration,
				   place_at(batch, indexes[i]), 0);
		set_answer(batch, indexes[i], answer);
		batch->stopped |= sweep->deadline && now() > sweep->deadline;
		if (!session_has_guest(session)) {
			/* A guest that is lost takes its audit with it. */
			vec_for_each(index, &quiet)
				*vec_push(&unaudited) = *index;
			quiet.n = 0;
			alone = true;
		} else if (get(answer, "bug")) {
			alone = false;
		} else if (get_bool(answer, "ran")) {
			*vec_push(&quiet) = indexes[i];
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

static size_t batch_length(const struct share *share, size_t job)
{
	size_t rest = share->sweep->todo.n - job * share->size;

	return rest < share->size ? rest : share->size;
}

static struct json_object *take_batch(size_t job, void *data)
{
	const struct share *share = data;
	struct batch batch = { share->sweep, json_object_new_object() };

	take_places(&batch, share->sweep->todo.v + job * share->size,
		    batch_length(share, job));
	return batch.answers;
}

static bool keep_batch(size_t job, struct json_object *given, void *data)
{
	__autojson struct json_object *answers = given;
	const struct share *share = data;
	const struct sweep *sweep = share->sweep;
	struct batch batch = { sweep, answers };
	bool goes_on = !sweep->deadline || now() < sweep->deadline;

	for (size_t i = 0; i < batch_length(share, job); i++) {
		size_t index = sweep->todo.v[job * share->size + i];
		__autojson struct json_object *answer =
			given ? json_object_get(answer_at(&batch, index)) :
				error_answer("its worker process died");

		if (!answer)
			continue;
		json_object_object_del(answer, "ran");
		note_answer(place_at(&batch, index), answer);
		if (sweep->record)
			sweep->record(index, answer, sweep->data);
		goes_on &=
			!(sweep->stops_at_bug && get_bool(answer, "has_bug"));
	}
	return goes_on;
}

static void end_batches(void *data)
{
	session_end(&((struct share *)data)->sweep->exploration->session);
}

void note_answer(struct json_object *place, struct json_object *answer)
{
	json_object_object_foreach(answer, key, value)
		if (!streq(key, "index"))
			set(place, key, json_object_get(value));
}

void sweep_run(const struct sweep *sweep)
{
	size_t each = (sweep->todo.n + sweep->workers - 1) / sweep->workers;
	struct share share = { sweep, each < MAX_BATCH ? each : MAX_BATCH };

	/* No batch may share the guest that made the trace. */
	end_batches(&share);
	if (sweep->todo.n)
		jobs_run(&(struct jobs){ (sweep->todo.n + share.size - 1) /
						 share.size,
					 sweep->workers, take_batch,
					 end_batches, keep_batch, &share });
}
