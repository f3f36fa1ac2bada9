/* SPDX-License-Identifier: GPL-2.0 */
/*
 * One pass through a scenario. docs/results.md describes each member that a file
 * holds, and util/codec.h what @as_read is for. Text is never NULL, unless a
 * comment says that it may be.
 */
#ifndef RXERACE_RUN_H
#define RXERACE_RUN_H

#include "protocol/facts.h"
#include "scenario/scenario.h"

enum ending {
	ENDING_RETURNED,
	ENDING_BLOCKED,
	ENDING_PARKED,
	ENDING_NOT_TAKEN,
	/* The guest died or hung in it. */
	ENDING_LOST,
};

/*
 * struct taken_step - a step of the scenario, and how it ended
 * @outcome: that in words, for people and files
 * @output: may be NULL
 * @answered: the guest lived to say how it ended, so it has the members from
 *	@index to @log_end
 * @ending: @outcome for the program, as are the members after it
 * @failed: it returned an errno, which is @error, or its program failed
 * @point: where a task parked, which was @worker if that is not ""
 */
struct taken_step {
	int line;
	char *actor;
	char *text;
	char *expected;
	bool setup;
	char *outcome;
	struct pairs fields;
	char *output;
	struct strv stack;
	bool as_written;
	bool window_gone;
	bool reported;
	bool answered;
	size_t index;
	int pid;
	long long start;
	long long end;
	size_t log_end;
	char *as_read;

	enum ending ending;
	bool failed;
	int error;
	char point[MAX_NAME_BYTES + 1];
	char worker[MAX_NAME_BYTES + 1];
};

/* A report of the kernel's. @step is the number of steps if it came after all. */
struct drawn_report {
	char *title;
	struct strv stack;
	char *text;
	long long time;
	size_t step;
	bool repeatable;
	bool damaging;
	bool boot;
	bool ours;
	bool at_teardown;
	char *as_read;
};

/* @named: a "bug" line names it. */
struct stuck_task {
	char *actor;
	int line;
	struct strv stack;
	char *title;
	bool named;
	char *as_read;
};

/* @ended: the guest lived through it, so it has the members after that. */
struct audit {
	int runs;
	bool passed;
	bool kmemleak;
	bool ended;
	bool unloaded;
	bool accounted;
	struct strv loaded;
	char *as_read;
};

/* @bug, @besides and @audit may be NULL, as may those from @console on. */
struct run {
	enum verdict verdict;
	VEC(struct taken_step) steps;
	VEC(struct problem) problems;
	VEC(struct drawn_report) reports;
	VEC(struct stuck_task) stuck;
	VEC(struct event) trace;
	VEC(struct leak) left;
	VEC(struct pending) pending;
	VEC(struct calls) calls;
	char *bug;
	struct strv faults;
	char *besides;
	bool has_bug;
	bool finished;
	struct audit *audit;
	char *log;
	size_t boot_end;
	char *console;
	char *tasks;
	char *earlier_report;
	char *why_free;
	char *as_read;
};

extern const struct codec run_codec, audit_codec, drawn_report_codec;

struct run *run_new(void);
void run_cleanup(struct run **run);
#define __autorun __cleanup(run_cleanup)

__printf(4, 5) struct problem *run_add_problem(struct run *run,
					       enum verdict verdict, int line,
					       const char *fmt, ...);
bool run_has_problem(const struct run *run, enum verdict verdict);
/* The text of its first problem, or "". */
const char *run_first_problem(const struct run *run);
/* Its first report that is not the boot's, or NULL. */
struct drawn_report *run_own_report(const struct run *run);
/* The report that is given in full: its own first, else the boot's, or NULL. */
struct drawn_report *run_shown_report(const struct run *run);
bool run_failed_audit(const struct run *run);

/* A step's outcome with its fields. */
char *step_outcome(const struct taken_step *step);
/* How @step ended: as the guest says, not at all, or with the guest's loss. */
void step_set_outcome(struct taken_step *step, const struct scenario *scenario,
		      const struct outcome *got);
void step_set_not_taken(struct taken_step *step);
void step_set_lost(struct taken_step *step, bool hung);

#endif
