/* SPDX-License-Identifier: GPL-2.0 */
/* Finding a race's window by trying every place. */
#ifndef RXERACE_EXPLORE_H
#define RXERACE_EXPLORE_H

#include "explore/journal.h"
#include "explore/schedule.h"
#include "result/suite.h"
#include "running/repeat.h"

/* A sweep adds and removes a device for each place, and a small one is quick. */
#define SWEEP_GIDS 32

/*
 * struct exploration - one scenario, and the places at which to race it
 * @purpose: for the title of each schedule
 * @rivals: the steps that overtake the task, unless the point is @moved
 * @moved: the scenario's own point, to put at each place; may be NULL
 * @passed_over: titles that are no finding
 */
struct exploration {
	const struct scenario *scenario;
	char *purpose;
	struct strv rivals;
	const struct point *moved;
	struct session session;
	struct places places;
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
 * @journal: gets each trial as it is put in its place; may be NULL
 */
struct sweep {
	struct exploration *exploration;
	struct index_list todo;
	int workers;
	double deadline;
	bool stops_at_bug;
	struct journal *journal;
};

/* places.c: fills the empty @places from a run that recorded its calls. */
void find_places(struct places *places, const struct scenario *scenario,
		 const struct run *run);
/* Those of one step. With a point, only of the work item that goes @through it. */
void find_step_places(struct places *places, const struct scenario *scenario,
		      const struct run *run, const struct calls *recorded,
		      const struct point *through);

/* trial.c */
/* The schedule that races at @site, in the step and the task of @place. */
struct schedule schedule_at(const struct exploration *exploration,
			    const struct place *place, struct site site);
struct trial try_place(struct exploration *exploration,
		       const struct place *place, unsigned int flags);
/* PLACE_UNTRIED if the kernel did nothing wrong but what is to be passed over. */
struct trial find_trouble(const struct exploration *exploration,
			  const struct run *run);
struct trial error_trial(const char *why);
void trial_clear(struct trial *trial);
#define __autotrial __cleanup(trial_clear)
void exploration_free(struct exploration *exploration);

/* sweep.c */
void sweep_run(const struct sweep *sweep);

/* findings.c: groups, shrinks and confirms. Adds to @suite's search and results. */
void collect_findings(struct exploration *exploration, int repeat,
		      struct suite *suite);
/* A finding for a sequence that draws a report with no race at all. */
void add_plain_finding(struct exploration *exploration, const struct run *run,
		       int repeat, struct suite *suite);

#endif
