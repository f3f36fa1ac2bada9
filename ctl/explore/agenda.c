// SPDX-License-Identifier: GPL-2.0
/*
 * Best first, each row gets a share of the time, and rank.c spends it. Nothing says
 * which row has the bug, so a row that has shown nothing for long gives way.
 */
#include <errno.h>
#include <math.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <sys/mman.h>

#include "explore/agenda.h"

/*
 * A row that has drawn a report mostly draws it again, and each may cost a guest. So do
 * the rival's other rows, since it is often at fault by itself. At an aimed place, a
 * report says rather that the rival is a good one.
 */
#define AFTER_REPORT 1.5
/* A row has less to give when its best place has been run, or has been put off. */
#define AGAIN_COST 4
#define PUT_OFF_COST 64
/* A run that outlasts the least patience has mostly met a rival that polls or hangs. */
#define SLOW_SECONDS 1.0
/* Most windows are wide, so an aimed row that has had this many runs promises less. */
#define TIRING_RUNS 4.0
/* A long sequence has enough errors to fill any budget, and the races need some. */
#define MOST_FOR_ERRORS 0.4

/*
 * struct row - one task's places in one step, disturbed in one way
 * @best: the next of its @count places from @first, or NONE. It has @aim.
 * @weight: its share of the time is the inverse of this, which grows with each report
 * @seconds: what its places have cost, in this many @notes
 * @guess: the seconds of its rival's latest slow run in any row, or 0
 * @running: how many of its places have been taken, and have cost nothing yet
 */
struct row {
	size_t first;
	long count;
	long best;
	int aim;
	double weight;
	double seconds;
	int notes;
	double guess;
	int running;
};

/*
 * struct agenda - in shared memory, with its @rows and @standings after it
 * @lock: guards all that changes, but for @has_stopped
 * @next: in order, no place before this one is new
 * @left: how many places are new, or to be taken again
 * @seconds: what the places have cost, in this many @notes
 * @error_seconds: the part of that which forced errors have cost
 */
struct agenda {
	pthread_mutex_t lock;
	atomic_bool has_stopped;
	const struct places *places;
	bool best_first;
	int least_aim;
	size_t size;
	struct standing *standings;
	VEC(struct row) rows;
	size_t next;
	size_t left;
	double seconds;
	double error_seconds;
	size_t notes;
};

/* A worker that dies with the lock leaves nothing worse than a stale ranking. */
static void lock(struct agenda *agenda)
{
	if (pthread_mutex_lock(&agenda->lock) == EOWNERDEAD)
		pthread_mutex_consistent(&agenda->lock);
}

static void unlock(struct agenda *agenda)
{
	pthread_mutex_unlock(&agenda->lock);
}

static void init_lock(struct agenda *agenda)
{
	pthread_mutexattr_t attributes;

	pthread_mutexattr_init(&attributes);
	pthread_mutexattr_setpshared(&attributes, PTHREAD_PROCESS_SHARED);
	pthread_mutexattr_setrobust(&attributes, PTHREAD_MUTEX_ROBUST);
	pthread_mutex_init(&agenda->lock, &attributes);
	pthread_mutexattr_destroy(&attributes);
}

static void rank_row(const struct agenda *agenda, struct row *row)
{
	if (agenda->best_first)
		row->best = best_in_row(&agenda->places->all.v[row->first],
					&agenda->standings[row->first],
					row->count, &row->aim);
}

static void learn(struct standing *standing, const struct trial *trial)
{
	standing->ending = strtoull(trial->ending ?: "", NULL, 16);
	standing->overtaken = trial->overtaken;
	standing->drew = trial->bug || trial->outcome == PLACE_HUNG;
}

static bool is_in_part(const struct place *place, enum sweep_part part)
{
	if (part == PART_ERROR_PATHS)
		return place->error;
	return part != (place->failure ? PART_RACES : PART_ERRORS);
}

static void add_place(struct agenda *agenda, size_t index, enum sweep_part part)
{
	const struct place *place = &agenda->places->all.v[index];
	struct standing *standing = &agenda->standings[index];

	if (!index || !places_are_in_row(place - 1, place))
		agenda->rows.v[agenda->rows.n++] = (struct row){
			.first = index,
			.weight = place->row_weight ?: 1,
		};
	agenda->rows.v[agenda->rows.n - 1].count++;
	learn(standing, &place->trial);
	if (place->trial.outcome != PLACE_UNTRIED) {
		standing->state = STANDING_DONE;
		return;
	}
	if (!is_in_part(place, part)) {
		standing->state = STANDING_ASIDE;
		return;
	}
	standing->state = standing->ending ? STANDING_AGAIN : STANDING_NEW;
	agenda->left++;
}

static struct row *row_of(const struct agenda *agenda, size_t index)
{
	struct row *row = agenda->rows.v;

	while (index >= row->first + row->count)
		row++;
	return row;
}

static double pace(const struct agenda *agenda)
{
	return agenda->seconds ? agenda->seconds / (double)agenda->notes : 1;
}

static bool shares_rival(const struct agenda *agenda, const struct row *one,
			 const struct row *other)
{
	const struct place *places = agenda->places->all.v;

	return !places[one->first].failure && !places[other->first].failure &&
	       strv_equal(&places[one->first].with, &places[other->first].with);
}

static void give_way(struct agenda *agenda, struct row *drew)
{
	drew->weight *= AFTER_REPORT;
	vec_for_each(row, &agenda->rows)
		if (shares_rival(agenda, drew, row))
			row->weight *= AFTER_REPORT;
}

static void warn_of_slowness(struct agenda *agenda, const struct row *slow,
			     double seconds)
{
	vec_for_each(row, &agenda->rows)
		if (shares_rival(agenda, slow, row))
			row->guess = seconds;
}

static bool is_same_call(const struct place *one, const struct place *other)
{
	return streq(one->callee, other->callee) &&
	       streq(one->caller, other->caller);
}

/* The same call from the same function mostly fails in the same way. */
static bool fails_alike(const struct place *one, const struct place *other)
{
	return one->failure && is_same_call(one, other);
}

/* No forced error or earlier park leads to it. */
static bool is_on_plain_path(const struct place *place)
{
	return !place->error && !place->after;
}

/* Whether a task gets to a place is settled before any rival runs. */
static bool is_reached_alike(const struct place *one, const struct place *other)
{
	return one->step == other->step && one->hit == other->hit &&
	       one->worker == other->worker && is_on_plain_path(one) &&
	       is_same_call(one, other);
}

static void put_off(struct agenda *agenda, const struct place *like,
		    bool (*is_like)(const struct place *one,
				    const struct place *other))
{
	const struct place *places = agenda->places->all.v;

	vec_for_each(row, &agenda->rows) {
		bool has_like = false;

		for (size_t i = row->first; i < row->first + row->count; i++) {
			if (!is_like(&places[i], like))
				continue;
			agenda->standings[i].is_put_off = true;
			has_like = true;
		}
		if (has_like)
			rank_row(agenda, row);
	}
}

/* The caller ranks @row again. */
static void charge(struct agenda *agenda, struct row *row,
		   const struct place *place, const struct trial *trial,
		   double seconds)
{
	if (place->failure && (trial->bug || trial->outcome == PLACE_REFUSED))
		put_off(agenda, place, fails_alike);
	if (trial->outcome == PLACE_UNREACHED && place->aim &&
	    !place->failure && is_on_plain_path(place))
		put_off(agenda, place, is_reached_alike);
	if (trial->bug && !place->aim)
		give_way(agenda, row);
	if (seconds > SLOW_SECONDS)
		warn_of_slowness(agenda, row, seconds);
	row->seconds += seconds;
	row->notes++;
	agenda->seconds += seconds;
	agenda->error_seconds += place->failure ? seconds : 0;
	agenda->notes++;
}

/* A search sweeps the same places in several turns, and each must learn from the last. */
static void recall(struct agenda *agenda, struct row *row)
{
	const struct place *places = &agenda->places->all.v[row->first];

	for (long i = 0; i < row->count; i++)
		if (places[i].trial.seconds)
			charge(agenda, row, &places[i], &places[i].trial,
			       places[i].trial.seconds);
}

struct agenda *agenda_new(const struct places *places, bool best_first,
			  enum sweep_part part)
{
	size_t count = places->all.n;
	size_t size = sizeof(struct agenda) +
		      count * (sizeof(struct standing) + sizeof(struct row));
	struct agenda *agenda = mmap(NULL, size, PROT_READ | PROT_WRITE,
				     MAP_SHARED | MAP_ANONYMOUS, -1, 0);

	if (agenda == MAP_FAILED)
		abort();
	init_lock(agenda);
	agenda->places = places;
	agenda->best_first = best_first;
	agenda->size = size;
	agenda->standings = (struct standing *)(agenda + 1);
	agenda->rows.v = (struct row *)(agenda->standings + count);
	for (size_t i = 0; i < count; i++)
		add_place(agenda, i, part);
	vec_for_each(row, &agenda->rows)
		recall(agenda, row);
	vec_for_each(row, &agenda->rows)
		rank_row(agenda, row);
	return agenda;
}

void agenda_free(struct agenda *agenda)
{
	munmap(agenda, agenda->size);
}

void agenda_narrow(struct agenda *agenda, int aim)
{
	agenda->least_aim = aim;
}

/* The time that @row will have had after its best place, over its share. */
static double cost_of_row(const struct agenda *agenda, const struct row *row)
{
	const struct standing *best =
		&agenda->standings[row->first + row->best];
	double next = (row->seconds +
		       (row->guess ?: fmin(pace(agenda), SLOW_SECONDS))) /
		      (row->notes + 1);
	double cost = row->weight * (row->seconds + next * (1 + row->running));

	if (best->is_put_off)
		cost *= PUT_OFF_COST;
	else if (best->state == STANDING_AGAIN && !row->aim)
		cost *= AGAIN_COST;
	if (row->aim)
		cost *= sqrt(1 + row->notes / TIRING_RUNS);
	return ldexp(cost, -row->aim);
}

/* The lower, the sooner, whatever the rows cost. */
enum urgency {
	URGENCY_AIMED,
	URGENCY_PLAIN,
	URGENCY_OVER_SHARE,
};

static enum urgency urgency_of(const struct agenda *agenda,
			       const struct place *place, int aim)
{
	if (aim)
		return URGENCY_AIMED;
	return place->failure && agenda->error_seconds >
					 MOST_FOR_ERRORS * agenda->seconds ?
		       URGENCY_OVER_SHARE :
		       URGENCY_PLAIN;
}

/* Of equal rows, the later step's goes first. NONE if no row is aimed high enough. */
static long choose_best(const struct agenda *agenda)
{
	enum urgency soonest = URGENCY_OVER_SHARE;
	double least = INFINITY;
	long best = NONE;

	vec_for_each(row, &agenda->rows) {
		size_t index = row->first + row->best;
		const struct place *place;
		enum urgency urgency;
		double cost;

		if (row->best == NONE || row->aim < agenda->least_aim)
			continue;
		place = &agenda->places->all.v[index];
		urgency = urgency_of(agenda, place, row->aim);
		cost = cost_of_row(agenda, row);
		if (urgency == soonest ? cost <= least : urgency < soonest) {
			soonest = urgency;
			best = (long)index;
			least = cost;
		}
	}
	return best;
}

/* Each place that loses its guest would put back those before it, so they wait. */
static size_t choose_next(struct agenda *agenda)
{
	size_t again = 0;

	for (; agenda->next < agenda->places->all.n; agenda->next++)
		if (agenda->standings[agenda->next].state == STANDING_NEW)
			return agenda->next;
	while (agenda->standings[again].state != STANDING_AGAIN)
		again++;
	return again;
}

bool agenda_take(struct agenda *agenda, size_t *index, bool *is_again)
{
	long next = NONE;

	lock(agenda);
	if (agenda->left)
		next = agenda->best_first ? choose_best(agenda) :
					    (long)choose_next(agenda);
	if (next != NONE) {
		*index = next;
		*is_again = agenda->standings[*index].state == STANDING_AGAIN;
		agenda->standings[*index].state = STANDING_TAKEN;
		agenda->left--;
		row_of(agenda, *index)->running++;
		rank_row(agenda, row_of(agenda, *index));
	}
	unlock(agenda);
	return next != NONE;
}

void agenda_note(struct agenda *agenda, const struct trial *trial,
		 double seconds)
{
	const struct place *place = &agenda->places->all.v[trial->index];
	struct row *row = row_of(agenda, trial->index);

	lock(agenda);
	learn(&agenda->standings[trial->index], trial);
	/* If it comes back, that is only because its guest was lost before the audit. */
	agenda->standings[trial->index].is_put_off = trial->outcome !=
						     PLACE_UNTRIED;
	row->running -= row->running > 0;
	charge(agenda, row, place, trial, seconds);
	rank_row(agenda, row);
	unlock(agenda);
}

void agenda_return(struct agenda *agenda, size_t index, bool is_done)
{
	lock(agenda);
	agenda->standings[index].state = is_done ? STANDING_DONE :
						   STANDING_AGAIN;
	agenda->left += !is_done;
	if (!is_done)
		rank_row(agenda, row_of(agenda, index));
	unlock(agenda);
}

bool agenda_was_taken(const struct agenda *agenda, size_t index)
{
	return agenda->standings[index].state == STANDING_TAKEN ||
	       agenda->standings[index].state == STANDING_DONE;
}

double agenda_seconds_left(struct agenda *agenda)
{
	double seconds;

	lock(agenda);
	seconds = pace(agenda) * (double)agenda->left;
	unlock(agenda);
	return seconds;
}

void agenda_stop(struct agenda *agenda)
{
	agenda->has_stopped = true;
}

bool agenda_has_stopped(const struct agenda *agenda)
{
	return agenda->has_stopped;
}
