/* SPDX-License-Identifier: GPL-2.0 */
/* The runs of one scenario, summed up. See run.h for the conventions. */
#ifndef RXERACE_RESULT_H
#define RXERACE_RESULT_H

#include "result/run.h"

/* @is_guest: it was not the kernel that we run on, so it has the rest. The last three may be NULL. */
struct kernel_identity {
	char *name;
	char *release;
	enum flavor flavor;
	struct strv patches;
	bool is_guest;
	char *package;
	char *id;
	char *accelerator;
	char *commit;
	char *branch;
	char *repository;
	char *as_read;
};

/* A report, and in how many runs it came. */
struct counted_report {
	char *title;
	struct strv stack;
	char *text;
	long long count;
	char *as_read;
};

/* Where two runs first differ. @line is 0 if every step ended alike. */
struct divergence {
	int line;
	char *step;
	char *one;
	char *other;
	char *as_read;
};

enum known_state {
	KNOWN_UNLISTED,
	KNOWN_OPEN,
	KNOWN_GONE,
	KNOWN_STATES,
};

/*
 * struct result - all that is said of a scenario
 * @id: may be NULL, as may @text, @besides, @audit, @blind, @start_time and @kernel
 * @text: the scenario itself, if no file holds it
 * @points: each point's target, as its line has it
 * @has_faults: a release before @faults lacks it, as it does @detectors
 * @run: the first of the worst. An empty one stands in unless it @has_run.
 */
struct result {
	char *id;
	bool has_position;
	size_t position;
	char *scenario;
	char *title;
	char *path;
	char *text;
	struct pairs points;
	long long runs;
	enum verdict verdict;
	long long verdicts[VERDICT_COUNT];
	long long runs_with_bug;
	long long runs_as_written;
	long long runs_by_audit;
	enum known_state known;
	VEC(struct counted_report) reports;
	struct tally bugs;
	bool has_faults;
	struct tally faults;
	char *besides;
	struct tally transcripts;
	VEC(struct divergence) divergences;
	struct audit *audit;
	bool has_detectors;
	struct strv detectors;
	char *blind;
	struct strv notes;
	char *start_time;
	double seconds;
	double audit_seconds;
	struct kernel_identity *kernel;
	bool has_run;
	struct run *run;
	char *as_read;
};

extern const char *const known_names[KNOWN_STATES];
extern const struct codec result_codec, kernel_identity_codec;

/* It has no run yet. */
struct result *result_new(const struct scenario *scenario);
void result_free(struct result *result);
void result_cleanup(struct result **result);
#define __autoresult __cleanup(result_cleanup)

/* Adds a remark for the reader, unless it has been made. */
__printf(2, 3) void result_add_note(struct result *result, const char *fmt,
				    ...);
/* The function of the point @name, or "". Sets @at_return. */
const char *result_point(const struct result *result, const char *name,
			 bool *at_return);

#endif
