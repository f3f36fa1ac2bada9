/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Finding a race's window by trying every place. A place is a JSON object, so
 * that an interrupted sweep can be saved:
 *
 *	step, line	the step in which it is reached
 *	worker		another task than the step's actor reaches it
 *	callee, caller	each as MODULE:FUNCTION
 *	hit		which call from that caller it is, from 1
 *	return		the place is the callee's return
 *	outcome, bug	what trying it gave
 */
#ifndef RXERACE_EXPLORE_H
#define RXERACE_EXPLORE_H

#include "result/result.h"

/* A sweep adds and removes a device for each place, and a small one is quick. */
#define SWEEP_GIDS 32
/* The point that explore declares. */
#define WINDOW_POINT "window"

/*
 * struct exploration - one scenario, and the places at which to race it
 * @racers: the steps that are taken while a task is parked, with their actors
 * @sweep: "places", and counts of the calls that were left out
 * @script: makes the scenario for one place, or NULL if there is none
 * @point: the name of the point that it puts there
 * @passed_over: titles that are no finding
 */
struct exploration {
	const struct scenario *scenario;
	struct strv racers;
	struct session session;
	struct json_object *sweep;
	struct scenario *(*script)(const struct exploration *exploration,
				   struct json_object *place);
	const char *point;
	struct strv passed_over;
};

struct index_list {
	size_t *v;
	size_t n;
};

/*
 * struct sweep - some of an exploration's places to try
 * @deadline: no place is started after this time, unless it is 0
 * @stops_at_bug: nor once a place has drawn the scenario's own bug
 * @record: takes each answer, which is in its place already; may be NULL
 */
struct sweep {
	struct exploration *exploration;
	struct index_list todo;
	int workers;
	double deadline;
	bool stops_at_bug;
	void (*record)(size_t index, struct json_object *answer, void *data);
	void *data;
};

/*
 * struct variant - a scenario made from the sequence and one place
 * @place: NULL for the sequence as it is
 * @point: the point's description
 * @bug: the title to expect, or NULL
 * @dropped: for each step, whether it is left out; may be NULL
 */
struct variant {
	struct json_object *place;
	const char *point;
	const char *bug;
	const bool *dropped;
};

/* places.c: fills @exploration->sweep from a run that recorded its calls. */
void find_places(struct exploration *exploration, struct json_object *run);
/* A point that is exactly @place. */
char *place_point(struct json_object *place);
/* The callee alone, with no module; a device point where there is one. */
char *place_target(struct json_object *place);
/* "f from g", for people. */
char *place_name(struct json_object *place);

/* variant.c. NULL, silently, if the racers cannot be taken at that step. */
struct scenario *variant_make(const struct exploration *exploration,
			      const struct variant *variant);
/* The script of an exploration with racers. */
struct scenario *variant_at(const struct exploration *exploration,
			    struct json_object *place);
void put_step_line(struct buf *text, const char *actor, const char *step,
		   const char *expected);

/* answer.c. An answer has the "outcome", and if that is "found", the "bug". */
struct json_object *try_place(struct exploration *exploration,
			      struct json_object *place, unsigned int flags);
/* NULL if the kernel did nothing wrong in @run, but what is to be passed over. */
struct json_object *find_trouble(const struct exploration *exploration,
				 struct json_object *run);
struct json_object *error_answer(const char *why);

/* sweep.c */
void sweep_run(const struct sweep *sweep);
void note_answer(struct json_object *place, struct json_object *answer);

/* findings.c: groups, shrinks and confirms. Appends to @report's "findings". */
void collect_findings(struct exploration *exploration, int repeat,
		      struct json_object *report);
/* A finding for a sequence that draws a report with no race at all. */
void add_plain_finding(struct exploration *exploration, struct json_object *run,
		       int repeat, struct json_object *report);

/* summary.c */
void count_outcomes(struct json_object *sweep, struct json_object *report);
void render_exploration(struct buf *out, struct json_object *report);

#endif
