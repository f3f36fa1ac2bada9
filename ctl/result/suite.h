/* SPDX-License-Identifier: GPL-2.0 */
/* All that one command has to say: what results.json holds, and the exit status. */
#ifndef RXERACE_SUITE_H
#define RXERACE_SUITE_H

#include "result/aimed.h"

#define RESULT_SCHEMA 1

/* The ids of a proof's two results. */
#define BEFORE_ID "before"
#define AFTER_ID "after"

/* The first step that ends otherwise with a patch. */
struct parting {
	int line;
	char *step;
	char *before;
	char *after;
	char *as_read;
};

/* Of the @places in the step on @line, those that were reached and @raced. */
struct swept_step {
	int line;
	size_t places;
	size_t raced;
	char *as_read;
};

/* What "verify" adds to a suite. @parting and @counterexample may be NULL. */
struct verification {
	bool proven;
	bool inconclusive;
	char *conclusion;
	struct parting *parting;
	struct strv shared;
	size_t compared;
	VEC(struct swept_step) sweeps;
	struct result *counterexample;
};

/* Part @shard of @shards, of @total scenarios. */
struct sharding {
	long long total;
	long long shard;
	long long shards;
};

/*
 * struct suite - one command's results, which it owns
 * @results: as with any list of pointers, a NULL follows the last
 * @version: may be NULL, as may @scenario
 * @is_run: it has @expect_bug and @sharding; likewise each flag below
 */
struct suite {
	int schema;
	char *kernel;
	VEC(struct result *) results;
	struct strv command;
	char *version;
	char *scenario;
	bool auto_flavor;
	bool is_run;
	bool expect_bug;
	struct sharding sharding;
	bool has_complete;
	bool complete;
	bool is_verification;
	struct verification verification;
	bool is_search;
	struct search search;
	bool is_aimed;
	struct aimed aimed;
	char *as_read;
};

enum exit_mode {
	EXIT_NORMALLY,
	EXIT_EXPECT_BUG,
	EXIT_FOR_BISECT
};

extern const struct codec suite_codec;

#define for_each_result(item, suite)           \
	for (typeof(*(suite)->results.v) item, \
	     *item##_at = (suite)->results.v;  \
	     item##_at && (item = *item##_at); item##_at++)

struct suite *suite_new(void);
void suite_cleanup(struct suite **suite);
#define __autosuite __cleanup(suite_cleanup)
/* Takes over @result, and keeps the order of positions. */
void suite_add(struct suite *suite, struct result *result);
/* Frees @result, which is one of its own. */
void suite_remove(struct suite *suite, struct result *result);
bool suite_is_unfinished(const struct suite *suite);

/* stored.c: reports a file that is not a suite of results, and returns NULL. */
struct suite *suite_load(const char *path);

/* status.c */
int result_exit_status(const struct result *result, enum exit_mode mode);
int suite_exit_status(const struct suite *suite, enum exit_mode mode);
int verification_exit_status(const struct verification *verification);
int aimed_exit_status(const struct suite *suite);
/* The exit status for a failure of our own. */
int harness_status(enum exit_mode mode);

#endif
