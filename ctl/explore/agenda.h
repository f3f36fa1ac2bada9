/* SPDX-License-Identifier: GPL-2.0 */
/* Which place a sweep's workers try next. They all share one agenda. */
#ifndef RXERACE_AGENDA_H
#define RXERACE_AGENDA_H

#include "explore/explore.h"

/* A place is tried again if some of its runs were put off, or its audit was lost. */
enum standing_state {
	STANDING_NEW,
	STANDING_AGAIN,
	STANDING_TAKEN,
	STANDING_DONE,
	/* It is not in the part that is being swept. */
	STANDING_ASIDE,
};

/*
 * struct standing - what is known of one place so far
 * @ending: a hash of how its steps ended, or 0 if it has not been raced
 * @overtaken: some rival succeeded while the task was parked
 * @drew: the kernel did something wrong there
 * @is_put_off: a run there would most likely say nothing new
 */
struct standing {
	enum standing_state state;
	uint64_t ending;
	bool overtaken;
	bool drew;
	bool is_put_off;
};

struct agenda;

/* For the untried @places, which it borrows. It outlasts a fork. */
struct agenda *agenda_new(const struct places *places, bool best_first,
			  enum sweep_part part);
void agenda_free(struct agenda *agenda);
/* Best first, no place with a lower @aim will be taken. Call it before any fork. */
void agenda_narrow(struct agenda *agenda, int aim);

/* False if none is left. @is_again: it has been tried before. */
bool agenda_take(struct agenda *agenda, size_t *index, bool *is_again);
/* The place has cost @seconds, and @trial is what is known before its audit. */
void agenda_note(struct agenda *agenda, const struct trial *trial,
		 double seconds);
/* Ends the taking of a place. Unless it @is_done, it will be taken again. */
void agenda_return(struct agenda *agenda, size_t index, bool is_done);
/* It has been taken, and its worker has not said that it is to be taken again. */
bool agenda_was_taken(const struct agenda *agenda, size_t index);
/* How long one worker would need for the rest, at the pace so far. */
double agenda_seconds_left(struct agenda *agenda);

void agenda_stop(struct agenda *agenda);
bool agenda_has_stopped(const struct agenda *agenda);

/* rank.c: the one of a row's @count places that promises most, or NONE, and its aim. */
long best_in_row(const struct place *places, const struct standing *standings,
		 long count, int *best_aim);

#endif
