/* SPDX-License-Identifier: GPL-2.0 */
/* Finding a race's window by trying every place. */
#ifndef RXERACE_EXPLORE_H
#define RXERACE_EXPLORE_H

#include "explore/aim.h"
#include "explore/journal.h"
#include "explore/schedule.h"
#include "result/suite.h"
#include "running/repeat.h"

/* A sweep adds and removes a device for each place, and a small one is quick. */
#define SWEEP_GIDS 32

/* @wants is asked about each fault. @report is NULL for a stuck task or a leftover. */
struct wish {
	bool (*wants)(const char *title, const char *report,
		      const struct strv *stack, const void *data);
	const void *data;
};

/*
 * struct exploration - one scenario, and the places at which to race it
 * @purpose: for the title of each schedule
 * @rivals: the steps that overtake the task, unless the place has its own or the
 *	point is @moved
 * @moved: the scenario's own point, to put at each place; may be NULL
 * @passed_over: titles that are no finding
 * @wish: picks the findings that are looked for, if it is set
 * @patience: instead of the scenario's own, unless it is 0
 * @long_patience: the seconds for which a stuck task is waited for in the end, or 0 for
 *	the kernel's own limit
 * @never_ending: rivals that were waited for in vain, and will not be again
 */
struct exploration {
	const struct scenario *scenario;
	char *purpose;
	struct strv rivals;
	const struct point *moved;
	struct session session;
	struct places places;
	struct strv passed_over;
	struct wish wish;
	int patience;
	int long_patience;
	struct strv never_ending;
};

struct index_list {
	size_t *v;
	size_t n;
};

/*
 * What ends a sweep early. A finding must fit the wish, or else the scenario's "bug"
 * line. With neither, any will do but a stuck task, which may only be slow.
 */
enum sweep_stop {
	STOP_NEVER,
	STOP_AT_BUG,
	STOP_AT_FINDING,
};

enum sweep_part {
	PART_ALL,
	PART_ERRORS,
	PART_RACES,
	PART_ERROR_PATHS,
};

/*
 * struct sweep - the trying of an exploration's places
 * @start: the time from which a finding's is counted
 * @deadline: no place is started after this time, unless it is 0
 * @least_aim: a place with a lower aim is left untried
 * @journal: gets each trial as it is put in its place; may be NULL
 */
struct sweep {
	struct exploration *exploration;
	double start;
	int workers;
	double deadline;
	enum sweep_stop stop;
	enum sweep_part part;
	int least_aim;
	struct journal *journal;
};

/* The calls that some traces have made, each with the chain of calls that led to it. */
struct walked {
	void *tree;
};

void walked_free(struct walked *walked);

/*
 * struct place_rules - which calls become places. All zeroes is the key ones.
 * @every_call: the other calls out of the stack do, and every return
 * @in_rcu: so do those in an RCU read section, where a task spins
 * @failures: a call that can fail is a place for that as well
 * @aim: gives each place its nearness; may be NULL
 * @through: only the work item that passes this point counts; may be NULL
 * @walked: a call that it has is no place, and it gets the others; may be NULL
 */
struct place_rules {
	bool every_call;
	bool in_rcu;
	bool failures;
	const struct aim *aim;
	const struct point *through;
	struct walked *walked;
};

/* places.c: appends those of a step that recorded its calls. Returns its nearness. */
unsigned int find_step_places(struct places *places,
			      const struct scenario *scenario,
			      const struct run *run,
			      const struct calls *recorded,
			      const struct place_rules *rules);

/*
 * struct plan - what a sequence is tried against, besides the exploration's rivals
 * @steps: the rivals that each step has
 * @errors: the failure of each call that can fail
 * @aim: may be NULL
 * @is_narrow: it has only aimed places, and each run ends soon after its own
 */
struct plan {
	bool steps;
	bool errors;
	const struct aim *aim;
	bool is_narrow;
};

/* trace.c: a run with its calls, or if the sequence is not clean, one that shows why. */
struct run *trace_and_audit(struct exploration *exploration, int workers);

/* plan.c: fills the empty places of @exploration from such a @run. */
void plan_places(struct exploration *exploration, const struct plan *plan,
		 const struct run *run);

/* Adds more for one step: those @found in it, whose nearness is @near. */
void plan_step(struct exploration *exploration, const struct plan *plan,
	       const struct places *found, unsigned int near);
/* They leave out the failures. */
struct place_rules rules_of_plan(const struct exploration *exploration,
				 const struct plan *plan);

/* Marks the places that are not in part @shard, from 1, of @shards. */
void plan_shard(struct places *places, int shard, int shards);

/* Beside the flags of a run: a place that needs more than one is left untried. */
#define TRY_IN_HASTE BIT(31)

/* trial.c */
struct schedule schedule_at(const struct exploration *exploration,
			    const struct place *place);
struct trial try_place(struct exploration *exploration,
		       const struct place *place, unsigned int flags);
/* Only the run that gave the place its trial. */
struct trial try_once_more(struct exploration *exploration,
			   const struct place *place);
/* PLACE_UNTRIED if the kernel did nothing wrong but what is to be passed over. */
struct trial find_trouble(const struct exploration *exploration,
			  const struct run *run);
struct trial error_trial(const char *why);
void trial_clear(struct trial *trial);
#define __autotrial __cleanup(trial_clear)
void exploration_free(struct exploration *exploration);

/* sweep.c. Both try the untried places until the deadline. True if they met the stop. */
bool sweep_all(const struct sweep *sweep);
bool sweep_best_first(const struct sweep *sweep);
/* Drops those from @from on. Returns whether any of the others drew something. */
bool forget_untried(struct places *places, size_t from);

/* paths.c: adds the places that follow a harmless error, until @deadline. */
void plan_error_paths(struct exploration *exploration, const struct plan *plan,
		      struct session *tracer, double deadline);
/* Tries those that the deadline, which must be set, has time for. True at the stop. */
bool sweep_error_paths(const struct sweep *sweep, const struct plan *plan);

/* pairs.c: parks a rival or its worker too, until the deadline, which must be set. */
void sweep_pairs(struct sweep *sweep);

/* hangs.c: the &exploration.patience for a sweep that is short of time. */
int hasty_patience(const struct scenario *sequence);
/* A place whose stuck task comes back in the end is only slow. */
void check_hangs(struct exploration *exploration);
/* The same for the @trial of a sequence with no race, which it replaces. */
void check_plain_hang(struct exploration *exploration, struct trial *trial);

/* causes.c. The first of @titles is the finding's. @frees is private. */
struct cause {
	struct strv titles;
	struct strv frees;
};

struct causes {
	struct cause *v;
	size_t n;
};

struct causes causes_of(const struct places *places);
bool cause_has_title(const struct cause *cause, const char *title);
void causes_free(struct causes *causes);

/*
 * findings.c: shrinks and confirms each, and adds to @suite's search and results.
 * With @only_bug, those that no "bug" line names are only listed, if there is such a line.
 */
void collect_findings(struct exploration *exploration, int repeat,
		      bool only_bug, struct suite *suite);
/* A finding for a sequence that draws a report with no race at all. */
void add_plain_finding(struct exploration *exploration,
		       const struct trial *trial, int repeat,
		       struct suite *suite);
/* One for a scenario that has a file. The suite takes over its runs, @result. */
struct finding *add_scenario_finding(struct suite *suite,
				     const struct scenario *scenario,
				     const char *title, struct result *result);
/* One for the places that have drawn @title, and that the wish wants. */
void add_wanted_finding(struct exploration *exploration, const char *title,
			int repeat, struct suite *suite);

#endif
