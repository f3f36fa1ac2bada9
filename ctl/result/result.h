/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Runs, verdicts and results. The model is the JSON that docs/results.md
 * describes: a suite holds results, and a result shows one of its runs.
 */
#ifndef RXERACE_RESULT_H
#define RXERACE_RESULT_H

#include "report/report.h"
#include "util/json.h"
#include "vm/machine/machine.h"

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
/* Returns the problem, which belongs to @run. */
__printf(4, 5) struct json_object *run_add_problem(struct json_object *run,
						   enum verdict verdict,
						   int line, const char *fmt,
						   ...);
bool run_has_problem(struct json_object *run, const char *text);
/* An error of rxerace's own. Nothing that the kernel does from here on counts. */
__printf(2, 3) void run_void(struct json_object *run, const char *fmt, ...);
/* Appends the reports in @log, but for the noise that @run's own points make. */
void run_reports(struct report_list *reports, struct json_object *run,
		 const char *log);
/* Finds the reports in the run's log, and sets its verdict. It may be repeated. */
void run_judge(struct json_object *run, const struct scenario *scenario);
/* The report that is given in full: its own first, else the boot's, or NULL. */
struct json_object *run_shown_report(struct json_object *run);
/* It has a report that is not the boot's. */
bool run_drew_report(struct json_object *run);

/* faults.c: sets "faults" and "besides". @reports are those in the run's list. */
void run_find_faults(struct json_object *run,
		     const struct report_list *reports);

/*
 * struct guest_state - what is known of the guest that is running now
 * @loaded: the text of the scenario that the agent has
 * @runs: how many it has taken
 * @keeps_netdevs: it holds the last run's netdevs, for a repeat
 * @warned: it has printed a warning that must be made to print again
 * @next_record: the number of the log record that must come next
 * @log_time: the timestamp of the one before that
 * @boot_log: the log of its boot, if that has a report
 * @boot_taint: flags that its boot set with no report
 * @earlier_report: on a kernel that is not ours, the first title in its old log
 * @detectors: the set that it has, of which @stopped have turned themselves off
 */
struct guest_state {
	char *loaded;
	int runs;
	bool keeps_netdevs;
	bool warned;
	long long next_record;
	double log_time;
	bool has_booted;
	struct buf boot_log;
	bool boot_log_lost;
	long long boot_taint;
	char *earlier_report;
	long long taint;
	unsigned int detectors;
	unsigned int stopped;
};

/*
 * struct session - a supply of guests for one kernel
 * @kernel: NULL to run on this kernel
 * @payload: the archive of what the scenario needs, which @payload_key lists
 * @spent: why this kernel can take no more runs, or NULL
 * @starting: seconds that the first boot took
 * @auditing: seconds that audits have taken
 * @detectors: the set that the latest run's guest had
 * @max_gids: the size of the devices' GID tables, or 0 for each scenario's own
 */
struct session {
	const struct kernel *kernel;
	struct machine_options options;
	struct machine machine;
	struct guest_state guest;
	struct buf payload;
	char *payload_key;
	const char *spent;
	bool started;
	double starting;
	double auditing;
	unsigned int detectors;
	int max_gids;
};

/* Ask for the stacks of waiting tasks, and for the calls that each step makes. */
#define RUN_DETAILED BIT(0)
#define RUN_RECORD BIT(1)
/* Another scenario comes next, so this run deletes its netdevs too. */
#define RUN_LAST BIT(2)
/* The guest is done with, and is audited unless the run has damaged it. */
#define RUN_AUDIT BIT(3)

/* session.c. A run is always returned, judged, even if no guest started. */
struct json_object *session_run(struct session *session,
				const struct scenario *scenario,
				unsigned int flags);
/* Audits the guest that has run @scenario last, as a run with no steps. */
struct json_object *session_audit(struct session *session,
				  const struct scenario *scenario);
/* False once the guest of the latest run has been audited, or given up. */
bool session_has_guest(const struct session *session);
void session_drop_guest(struct session *session);
/* Queues an archive for the guest, and waits until it is unpacked. */
int session_unpack(struct session *session, const struct buf *archive,
		   struct json_object *run);
/* Takes over @message, and returns the agent's "done", or NULL. */
struct json_object *session_ask(struct session *session,
				struct json_object *message,
				struct json_object *run);
void session_end(struct session *session);

/* console.c: @forwarded is the time of the last line that the agent sent. */
void log_add_console(struct buf *log, const char *console, double forwarded);

/* notes.c */
__printf(2, 3) void result_add_note(struct json_object *result, const char *fmt,
				    ...);
/* What the reader of this run should know besides its verdict. */
void note_run(struct json_object *result, struct json_object *run);
/* The same for the whole result, which is marked if its pass is blind. */
void note_result(struct json_object *result, const struct scenario *scenario,
		 unsigned int detector_set);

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
/* That of the "verify" which made @suite. */
int proof_exit_status(struct json_object *suite);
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
