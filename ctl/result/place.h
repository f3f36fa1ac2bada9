/* SPDX-License-Identifier: GPL-2.0 */
/* A call at which a task can be stopped, and how a point names it. */
#ifndef RXERACE_PLACE_H
#define RXERACE_PLACE_H

#include "result/result.h"

/* The last two count calls that did not become places. */
enum place_outcome {
	PLACE_UNTRIED,
	PLACE_CLEAN,
	PLACE_FOUND,
	PLACE_HUNG,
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

/*
 * struct trial - what came of racing at one place. Its text may be NULL.
 * @index: that of the place
 * @bug: the first of @faults, with the @report and the @stack behind it
 * @has_bug: one of them is the scenario's own
 * @by_audit: only the audit showed it
 * @ran: a guest was given the schedule; no file holds this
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
	bool by_audit;
	bool ran;
};

/*
 * struct place - a call at which a task can be stopped
 * @step: the index of the step in which it is reached
 * @worker: another task than that step's actor reaches it
 * @callee: as MODULE:FUNCTION, as is @caller
 * @hit: which call from that caller it is, from 1
 * @at_return: the place is the callee's return
 */
struct place {
	size_t step;
	int line;
	bool worker;
	char *callee;
	char *caller;
	long long hit;
	bool at_return;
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

/* The parts of MODULE:FUNCTION. */
const char *symbol_function(const char *symbol);
bool symbol_is_in(const char *symbol, const char *module);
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
