/* SPDX-License-Identifier: GPL-2.0 */
/* A call at which a task can be stopped, and how a point names it. */
#ifndef RXERACE_PLACE_H
#define RXERACE_PLACE_H

#include "result/result.h"
#include "scenario/symbol.h"

/* The last two count calls that did not become places. */
enum place_outcome {
	PLACE_UNTRIED,
	PLACE_CLEAN,
	PLACE_FOUND,
	PLACE_HUNG,
	PLACE_SLOW,
	PLACE_UNRACED,
	PLACE_UNREACHED,
	PLACE_REFUSED,
	PLACE_INAPPLICABLE,
	PLACE_ERROR,
	PLACE_OTHER_SHARD,
	PLACE_ATOMIC,
	PLACE_REPEATED,
	PLACE_OUTCOMES,
};

/* How much a place promises in its row, from the most to the least. */
enum place_weight {
	WEIGHT_ENTRY,
	WEIGHT_KEY,
	WEIGHT_CALL,
	WEIGHT_OTHER,
	WEIGHTS,
};

/*
 * struct sequel - what follows a disturbance
 * @rival_first: after the resume, the rival runs ahead of the parked task
 * @awaits_rival: the run ends only when the rival has, within the patience
 * @retries: the step that was made to fail is taken again
 */
struct sequel {
	bool rival_first;
	bool awaits_rival;
	bool retries;
};

/*
 * struct trial - what came of racing at one place. Its text may be NULL.
 * @index: that of the place
 * @bug: the first of @faults, with the @report and the @stack behind it
 * @has_bug: one of them is the scenario's own
 * @is_wanted: @bug is what the search wishes for
 * @by_audit: only the audit showed it
 * @is_stuck: each of them is a task that outlasted the patience
 * @is_doubtful: a new guest has not given them again
 * @patience: the seconds that it takes to see them, if not the scenario's own
 * @runs: how many it took, one for each sequel
 * @sequel: that of the run which gave @outcome
 * @ending: a hash of how the steps ended, if they were raced and drew nothing. An
 *	untried place has one if some of its runs or its audit are still owed.
 * @overtaken: some rival succeeded while the task was parked
 * @fails_step: the step gave up because of the forced error
 * @seconds: what the place has cost so far
 * @found_at: the seconds from the start of the sweep until it drew @bug
 */
struct trial {
	size_t index;
	enum place_outcome outcome;
	char *why;
	char *bug;
	struct strv faults;
	char *report;
	struct strv stack;
	bool has_bug;
	bool is_wanted;
	bool by_audit;
	bool is_stuck;
	bool is_doubtful;
	int patience;
	int runs;
	struct sequel sequel;
	char *ending;
	bool overtaken;
	bool fails_step;
	double seconds;
	double found_at;
};

/*
 * struct place - a call at which a task can be stopped, and one disturbance there
 * @step: the index of the step in which it is reached
 * @worker: another task than that step's actor reaches it
 * @callee: as MODULE:FUNCTION, as is @caller
 * @hit: which call from that caller it is, from 1
 * @at_return: the place is the callee's return
 * @with: the steps that overtake the task, unless they are the whole sweep's
 * @replaces: how many of the next steps are in @with instead
 * @failure: instead, what the call is made to return; may be NULL
 * @after: 0, or the number, from 1, of the place at which the step is parked. This
 *	one is then reached in the last step of the rival.
 * @error: the point, with its action, that fails earlier in the step and so leads here;
 *	may be NULL
 * @steps: how many of the sequence's are taken, or 0 for all
 * @near: while a sweep is planned, its nearness to the aim; see explore/aim.h
 * @aim: 0 if the sweep does not aim at it. Each point doubles its share of the time.
 * @row_weight: from 1. The higher, the less its step and its rival promise.
 */
struct place {
	size_t step;
	int line;
	bool worker;
	char *callee;
	char *caller;
	long long hit;
	bool at_return;
	struct strv with;
	size_t replaces;
	char *failure;
	size_t after;
	char *error;
	bool error_in_worker;
	size_t steps;
	unsigned int near;
	int aim;
	enum place_weight weight;
	int row_weight;
	struct trial trial;
	char *as_read;
};

/* The places of one trace, and how many calls were left out as each of these. */
struct places {
	VEC(struct place) all;
	long long atomic;
	long long repeated;
};

/* A symbol, and the module's name or "device:" before it. */
#define SITE_NAME_BYTES (2 * MAX_SYMBOL_BYTES)

/* What follows the name on a "point" line. A filter is "" or 0 if there is none. */
struct site {
	bool at_return;
	char target[SITE_NAME_BYTES];
	char under[SITE_NAME_BYTES];
	char from[SITE_NAME_BYTES];
	long long hit;
};

extern const char *const place_outcome_names[PLACE_OUTCOMES];
extern const struct codec trial_codec, place_codec, places_codec;

/* Takes over @trial, and leaves it zeroed. */
void place_set_trial(struct place *place, struct trial *trial);
/* Its place has no answer, though it could have had one. */
bool outcome_is_gap(enum place_outcome outcome);

/* They are in one task of one step, and are disturbed in the same way. */
bool places_are_in_row(const struct place *one, const struct place *other);

static inline const struct place *first_of_pair(const struct places *places,
						const struct place *place)
{
	return place->after ? &places->all.v[place->after - 1] : place;
}

/* The device operation whose wrapper @symbol is, or NULL. */
const char *symbol_device_op(const char *symbol);

/* Exactly @place, in the build that it was traced on. */
struct site place_site(const struct place *place);
/* The callee alone, with no module; a device point where there is one. */
struct site place_target(const struct place *place);
/* That, with its caller and any hit but the first. */
struct site place_plain_site(const struct place *place);
char *site_text(const struct site *site);
/* "f from g", for people. */
char *place_name(const struct place *place);

#endif
