// SPDX-License-Identifier: GPL-2.0
/* Sharing a sweep among workers, and gathering what they found. */
#include "explore/batch.h"
#include "util/jobs.h"

struct crew {
	const struct sweep *sweep;
	struct agenda *agenda;
};

static void *work(size_t job, void *data)
{
	const struct crew *crew = data;

	return work_through(crew->sweep, crew->agenda);
}

/* A place that one worker has put back may have been finished by another. */
static bool keep_answers(size_t job, void *answer, void *data)
{
	struct places *places =
		&((struct crew *)data)->sweep->exploration->places;
	struct trials *trials = answer;

	if (!trials)
		return true;
	vec_for_each(trial, &trials->all) {
		struct place *place = vec_at(&places->all, trial->index);

		if (place && place->trial.outcome == PLACE_UNTRIED)
			place_set_trial(place, trial);
	}
	codec_free(&trials_codec, trials);
	return true;
}

static void end_session(void *data)
{
	session_end(&((struct crew *)data)->sweep->exploration->session);
}

static size_t count_untried(const struct places *places)
{
	size_t count = 0;

	vec_for_each(place, &places->all)
		count += place->trial.outcome == PLACE_UNTRIED;
	return count;
}

static bool sweep_places(const struct sweep *sweep, bool best_first)
{
	struct places *places = &sweep->exploration->places;
	struct crew crew = { sweep,
			     agenda_new(places, best_first, sweep->part) };
	bool has_stopped;

	agenda_narrow(crew.agenda, sweep->least_aim);
	/* No batch may share the guest that made the trace. */
	end_session(&crew);
	jobs_run(&(struct jobs){
		.count = count_untried(places) > 1 ? sweep->workers : 1,
		.workers = sweep->workers,
		.codec = &trials_codec,
		.work = work,
		.finish = end_session,
		.done = keep_answers,
		.data = &crew,
	});
	vec_for_each(place, &places->all) {
		struct trial lost;

		if (place->trial.outcome != PLACE_UNTRIED ||
		    !agenda_was_taken(crew.agenda, place - places->all.v))
			continue;
		lost = error_trial("its worker process died");
		place_set_trial(place, &lost);
	}
	has_stopped = agenda_has_stopped(crew.agenda);
	agenda_free(crew.agenda);
	return has_stopped;
}

bool sweep_all(const struct sweep *sweep)
{
	return sweep_places(sweep, false);
}

bool sweep_best_first(const struct sweep *sweep)
{
	return sweep_places(sweep, true);
}

/* Only places that were added later move, and nothing refers to those. */
bool forget_untried(struct places *places, size_t from)
{
	bool drew = false;
	size_t kept = from;

	for (size_t i = from; i < places->all.n; i++) {
		struct place *place = &places->all.v[i];

		drew |= !!place->trial.bug;
		if (place->trial.outcome == PLACE_UNTRIED)
			codec_clear(&place_codec, place);
		else
			places->all.v[kept++] = *place;
	}
	places->all.n = kept;
	return drew;
}
