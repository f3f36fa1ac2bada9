/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A schedule is some of a scenario's steps, with disturbances at places. All that
 * looks for a bug chooses schedules, and schedule_print() alone makes text of one.
 */
#ifndef RXERACE_SCHEDULE_H
#define RXERACE_SCHEDULE_H

#include "result/place.h"

/* Each is looser than the last. After a race, only a step that parks has an arrow. */
enum step_use {
	STEP_AS_WRITTEN,
	STEP_AFTER_RACE,
	STEP_ANY_OUTCOME,
	STEP_DROPPED,
};

/* When the rivals are taken. Only the first needs a point. */
enum timing {
	AT_SITE,
	BEFORE_STEP,
	AFTER_STEP,
};

/* If it @parks, the last rival stops at @site too, and is resumed after the last step. */
struct second_park {
	bool parks;
	bool by_worker;
	struct site site;
};

/*
 * struct disturbance - a task is stopped at @site, and overtaken
 * @step: the index of the step in which it gets there
 * @by_worker: the task is not that step's actor
 * @rivals: the steps that overtake it, each of which may start with "ACTOR:"
 * @is_volley: each of the others has an actor of its own
 * @moved: instead, the scenario's own point, which has its own rivals
 * @failure: instead, what the call at @site returns
 * @watches_rival: the last steps show whether a rival is still blocked
 *
 * A second one in the same step stops the same task again, further on.
 */
struct disturbance {
	size_t step;
	bool by_worker;
	struct site site;
	const struct strv *rivals;
	bool is_volley;
	const struct point *moved;
	const char *failure;
	enum timing timing;
	struct sequel sequel;
	bool watches_rival;
	struct second_park second;
};

/* A call fails in @step, whatever else happens there. @point follows the point's name. */
struct forced_error {
	size_t step;
	const char *point;
	bool by_worker;
};

/*
 * struct schedule - one way to run @base
 * @purpose: follows its name in the title; may be NULL
 * @bug: the title to expect; may be NULL
 * @earlier_bug: one that the kernel may give first; may be NULL
 * @keeps_bugs: those of @base are expected too
 * @patience: instead of that of @base, unless it is 0
 * @uses: for each step of @base
 * @error: has no point if there is none
 * @disturbances: in the order of their steps
 */
struct schedule {
	const struct scenario *base;
	char *purpose;
	const char *bug;
	const char *earlier_bug;
	bool keeps_bugs;
	int patience;
	enum step_use *uses;
	struct forced_error error;
	VEC(struct disturbance) disturbances;
};

/* Every step as written. The schedule borrows all that it is given but @purpose. */
struct schedule schedule_of(const struct scenario *base, const char *purpose);
void schedule_free(struct schedule *schedule);
#define __autoschedule __cleanup(schedule_free)

/* Gives @use to each step from @first on, unless it has a looser one. */
void schedule_use_from(struct schedule *schedule, size_t first,
		       enum step_use use);
/* Drops the steps before @end that arm or disarm @point, if it has an action. */
void schedule_drop_arming(struct schedule *schedule, const struct point *point,
			  size_t end);
void schedule_disturb(struct schedule *schedule,
		      const struct disturbance *disturbance);
void schedule_force(struct schedule *schedule,
		    const struct forced_error *error);

/* print.c */
char *schedule_print(const struct schedule *schedule);
/* The name of the point of @disturbance, which is one of @schedule's. */
char *schedule_point_name(const struct schedule *schedule,
			  const struct disturbance *disturbance);
/* That of the point of a second park. */
char *schedule_second_name(const struct schedule *schedule);
/*
 * The printed schedule, parsed as any file is. On failure it returns NULL, and
 * the caller frees @error's text. Unless that is out of order, the fault is ours.
 */
struct scenario *schedule_scenario(const struct schedule *schedule,
				   struct scenario_error *error);
/* @base up to its @step, and then the volley @rivals. NULL if they cannot follow it. */
struct scenario *scenario_then_rivals(const struct scenario *base, size_t step,
				      const struct strv *rivals);

#endif
