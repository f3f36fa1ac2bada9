/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Runs, verdicts and results. The model is the JSON that docs/results.md
 * describes: a suite holds results, and a result shows one of its runs.
 */
#ifndef RXERACE_RESULT_H
#define RXERACE_RESULT_H

#include "util/json.h"
#include "vm/machine.h"

#define RESULT_SCHEMA 1

/* From best to worst. */
enum verdict {
	VERDICT_SKIPPED,
	VERDICT_CLEAN,
	VERDICT_REPRODUCED,
	VERDICT_UNEXPECTED,
	VERDICT_HUNG,
	VERDICT_MISSED,
	VERDICT_ERROR,
	VERDICT_COUNT,
};

extern const char *const verdict_names[VERDICT_COUNT];
/* Of a run, a result or a problem. An unknown name is an error. */
enum verdict verdict_of(struct json_object *object);

/* judge.c */
struct json_object *run_new(void);
__printf(4, 5) void run_add_problem(struct json_object *run,
				    enum verdict verdict, int line,
				    const char *fmt, ...);
/* Finds the reports in the run's log, and sets its verdict. */
void run_judge(struct json_object *run, const struct scenario *scenario);

/*
 * struct session - a supply of guests for one kernel
 * @kernel: NULL to run on this kernel
 * @loaded: the text of the scenario that the agent has
 * @payload: the archive of what the scenario needs, which @payload_key lists
 * @warned: the guest has printed a warning that must be made to print again
 * @spent: why this kernel can take no more runs, or NULL
 * @starting: seconds that the first boot took
 * @max_gids: the size of the devices' GID tables, or 0 for each scenario's own
 */
struct session {
	const struct kernel *kernel;
	struct machine_options options;
	struct machine machine;
	char *loaded;
	struct buf payload;
	char *payload_key;
	bool warned;
	const char *spent;
	bool started;
	double starting;
	int max_gids;
};

/* Ask for the stacks of waiting tasks, and for the calls that each step makes. */
#define RUN_DETAILED BIT(0)
#define RUN_RECORD BIT(1)

/* session.c. A run is always returned, judged, even if no guest started. */
struct json_object *session_run(struct session *session,
				const struct scenario *scenario,
				unsigned int flags);
/* Queues an archive for the guest, and waits until it is unpacked. */
int session_unpack(struct session *session, const struct buf *archive,
		   struct json_object *run);
/* Takes over @message, and returns the agent's "done", or NULL. */
struct json_object *session_ask(struct session *session,
				struct json_object *message,
				struct json_object *run);
void session_end(struct session *session);

/* console.c */
void log_add_console(struct buf *log, const char *console);

/* result.c */
struct json_object *result_new(const struct scenario *scenario);
/* Takes over @run. */
void result_add_run(struct json_object *result, struct json_object *run);
/* A result whose one run could not start. */
struct json_object *result_without_run(const struct scenario *scenario,
				       enum verdict verdict, const char *why);
/* @result, or an error if a job gave none. */
struct json_object *result_or_loss(struct json_object *result,
				   const struct scenario *scenario);
struct json_object *result_of_runs(struct session *session,
				   const struct scenario *scenario, int repeat);
long long result_count(struct json_object *result, enum verdict verdict);
/* The kernel's identity; with NULL, that of the one we are running on. */
struct json_object *describe_kernel(const struct kernel *kernel);

enum exit_mode {
	EXIT_NORMALLY,
	EXIT_EXPECT_BUG,
	EXIT_FOR_BISECT
};

struct json_object *suite_new(void);
int suite_exit_status(struct json_object *suite, enum exit_mode mode);
/* The exit status for a failure of our own. */
int harness_status(enum exit_mode mode);

/* stored.c: reports a file that is not a suite of results, and returns NULL. */
struct json_object *suite_load(const char *path);

/* known.c: the file of --known. */
struct known_bug {
	char *scenario;
	char *title;
};

struct known_list {
	struct known_bug *v;
	size_t n;
};

int known_read(struct known_list *known, const char *path);
/* Sets the result's "known" to "open" or "gone" where the list has a say. */
void known_apply(const struct known_list *known, struct json_object *result);
void known_free(struct known_list *known);

#endif
