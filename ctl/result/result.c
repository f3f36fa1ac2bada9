// SPDX-License-Identifier: GPL-2.0
/* Many runs into one result, and many results into an exit status. */
#include <stdlib.h>
#include <sys/utsname.h>

#include "guest/runner.h"
#include "result/result.h"
#include "util/file.h"
#include "util/key.h"

#define PROGRESS_SECONDS 10

struct json_object *result_new(const struct scenario *scenario)
{
	struct json_object *result = json_object_new_object();

	set_text(result, "scenario", scenario->name);
	set_text(result, "title", scenario->title);
	set_text(result, "path", scenario->path);
	set(result, "points", json_object_new_object());
	vec_for_each(point, &scenario->points)
		set_textf(get(result, "points"), point->name, "%s%s",
			  point->at_return ? "return " : "", point->target);
	set_int(result, "runs", 0);
	set_text(result, "verdict", verdict_names[VERDICT_SKIPPED]);
	set(result, "verdicts", json_object_new_object());
	set(result, "reports", json_object_new_array());
	set(result, "bugs", json_object_new_object());
	set(result, "faults", json_object_new_object());
	set(result, "transcripts", json_object_new_object());
	set(result, "notes", json_object_new_array());
	set_seconds(result, "seconds", 0);
	return result;
}

long long result_count(struct json_object *result, enum verdict verdict)
{
	return get_int(get(result, "verdicts"), verdict_names[verdict]);
}

static void add_report(struct json_object *result, struct json_object *report)
{
	static const char *const kept[] = { "title", "stack", "text" };
	struct json_object *item;

	json_for_each(known, result, "reports") {
		if (text_is(known, "title", get_text(report, "title"))) {
			increment(known, "count");
			return;
		}
	}
	item = append(result, "reports", json_object_new_object());
	for (size_t i = 0; i < ARRAY_SIZE(kept); i++)
		set(item, kept[i], json_object_get(get(report, kept[i])));
	set_int(item, "count", 1);
}

/* The same for runs whose steps ended alike and whose reports are the same. */
static char *transcript_hash(struct json_object *run)
{
	__autobuf struct buf key = {};

	json_for_each(step, run, "steps") {
		key_add(&key, get_text(step, "outcome"));
		key_add(&key, get_text(step, "fields"));
	}
	json_for_each(report, run, "reports")
		key_add(&key, get_text(report, "title"));
	key_add(&key, get_text(run, "verdict"));
	return key_hash(&key);
}

static void add_to(struct json_object *counts, const char *key, long long more)
{
	set_int(counts, key, get_int(counts, key) + more);
	if (!get_int(counts, key))
		json_object_object_del(counts, key);
}

/* @count is more than 1 if @run's audit speaks for earlier runs as well. */
static void count_run(struct json_object *result, struct json_object *run,
		      long long count)
{
	add_to(get(result, "verdicts"), get_text(run, "verdict"), count);
	if (get(run, "bug"))
		add_to(get(result, "bugs"), get_text(run, "bug"), count);
	if (get_bool(run, "has_bug"))
		add_to(result, "runs_with_bug", count);
	json_for_each(title, run, "faults")
		add_to(get(result, "faults"), json_object_get_string(title),
		       count);
	if (get(run, "besides") && !get(result, "besides"))
		set_text(result, "besides", get_text(run, "besides"));
}

/* Any of a guest's runs may have left what its audit found, so none is clean. */
static long long retract_clean_runs(struct json_object *result,
				    struct json_object *run)
{
	struct json_object *audit = get(run, "audit");
	long long clean = result_count(result, VERDICT_CLEAN);
	long long earlier = get_int(audit, "runs") - 1;

	if (!audit || get_bool(audit, "passed"))
		return 0;
	if (earlier > clean)
		earlier = clean;
	add_to(get(result, "verdicts"), verdict_names[VERDICT_CLEAN], -earlier);
	add_to(result, "runs_by_audit", earlier);
	return earlier;
}

static bool went_as_written(struct json_object *run)
{
	json_for_each(step, run, "steps")
		if (!get_bool(step, "as_written"))
			return false;
	return get_bool(run, "finished");
}

/* The run that is shown may be an earlier one than the one that was audited. */
static void adopt_audit_findings(struct json_object *shown,
				 struct json_object *run)
{
	if (get(run, "left") && !get(shown, "left"))
		set(shown, "left", json_object_get(get(run, "left")));
}

void result_add_run(struct json_object *result, struct json_object *run)
{
	__autofree char *transcript = transcript_hash(run);

	increment(result, "runs");
	add_to(result, "runs_as_written", went_as_written(run));
	count_run(result, run, 1 + retract_clean_runs(result, run));
	increment(get(result, "transcripts"), transcript);
	if (get(run, "audit"))
		set(result, "audit", json_object_get(get(run, "audit")));
	note_run(result, run);
	json_for_each(report, run, "reports")
		add_report(result, report);
	if (get(result, "run") && verdict_of(run) <= verdict_of(result)) {
		adopt_audit_findings(get(result, "run"), run);
		json_object_put(run);
		return;
	}
	set_text(result, "verdict", get_text(run, "verdict"));
	set(result, "run", run);
}

struct json_object *result_without_run(const struct scenario *scenario,
				       enum verdict verdict, const char *why)
{
	struct json_object *result = result_new(scenario), *run = run_new();

	run_add_problem(run, verdict, 0, "%s", why);
	run_judge(run, scenario);
	result_add_run(result, run);
	return result;
}

struct json_object *result_or_loss(struct json_object *result,
				   const struct scenario *scenario)
{
	if (result)
		return result;
	return result_without_run(scenario, VERDICT_ERROR,
				  "its worker process died");
}

static void symbolise_reports(struct json_object *result,
			      const struct kernel *kernel)
{
	struct json_object *first = run_shown_report(get(result, "run"));
	__autofree char *text = NULL;

	if (!kernel || !first)
		return;
	text = symbolise(kernel, get_text(first, "text"));
	set_text(first, "text", text);
	json_for_each(report, result, "reports")
		if (text_is(report, "title", get_text(first, "title")))
			set_text(report, "text", text);
}

/* Another run would only repeat this one, or could not be trusted. */
static bool ends_repeats(const struct session *session, struct json_object *run)
{
	if (session->spent || verdict_of(run) == VERDICT_SKIPPED)
		return true;
	json_for_each(report, run, "reports")
		if (!session->kernel && !get_bool(report, "repeatable"))
			return true;
	return false;
}

static struct json_object *take_runs(struct session *session,
				     const struct scenario *scenario,
				     int repeat, unsigned int flags)
{
	struct json_object *result = result_new(scenario);
	double start = now(), shown = start;
	bool stop = false;
	int done = 0;

	session->starting = 0;
	session->auditing = 0;
	for (; done < repeat && !stop; done++) {
		struct json_object *run = session_run(
			session, scenario,
			flags | (done ? 0 : RUN_DETAILED) |
				(done + 1 == repeat ? RUN_AUDIT : 0));

		stop = ends_repeats(session, run);
		result_add_run(result, run);
		if (now() - shown > PROGRESS_SECONDS && done &&
		    done + 1 < repeat) {
			shown = now();
			progress("%s: %d of %d runs", scenario->name, done + 1,
				 repeat);
		}
	}
	set_seconds(result, "seconds", now() - start - session->starting);
	set_seconds(result, "audit_seconds", session->auditing);
	if (done < repeat && count_of(result, "reports"))
		result_add_note(
			result,
			"the other repeats need a fresh kernel, and were not run");
	note_result(result, scenario, session->detectors);
	symbolise_reports(result, session->kernel);
	return result;
}

/* If only the audit shows the scenario's bug, each run needs one of its own. */
struct json_object *result_of_runs(struct session *session,
				   const struct scenario *scenario, int repeat)
{
	struct json_object *result = take_runs(session, scenario, repeat, 0);

	if (!get(result, "runs_by_audit") ||
	    verdict_of(result) != VERDICT_REPRODUCED)
		return result;
	json_object_put(result);
	return take_runs(session, scenario, repeat, RUN_AUDIT);
}

struct json_object *describe_kernel(const struct kernel *kernel)
{
	struct json_object *about = json_object_new_object();
	struct utsname name;

	if (!kernel) {
		uname(&name);
		set_text(about, "name", "here");
		set_text(about, "release", name.release);
		set_text(about, "flavor", flavor_names[running_flavor()]);
		set(about, "patches", json_object_new_array());
		return about;
	}
	set_text(about, "name", kernel->name);
	set_text(about, "release", kernel->release);
	set_text(about, "flavor", flavor_names[kernel->flavor]);
	set_text(about, "package", kernel->package);
	set_text(about, "id", base_name(kernel->dir));
	set_strings(about, "patches", &kernel->patches);
	set_text(about, "accelerator", kvm_unusable() ? "emulation" : "kvm");
	return about;
}

struct json_object *suite_new(void)
{
	struct json_object *suite = json_object_new_object();

	set_int(suite, "schema", RESULT_SCHEMA);
	set_text(suite, "kernel", "");
	set(suite, "results", json_object_new_array());
	return suite;
}

int proof_exit_status(struct json_object *suite)
{
	if (get_bool(suite, "proven"))
		return EXIT_CLEAN;
	return get_bool(suite, "inconclusive") ? EXIT_HARNESS : EXIT_KERNEL;
}

int harness_status(enum exit_mode mode)
{
	return mode == EXIT_FOR_BISECT ? EXIT_BISECT_SKIP : EXIT_HARNESS;
}

static bool kernel_failed(struct json_object *result, enum exit_mode mode)
{
	long long other = result_count(result, VERDICT_UNEXPECTED) +
			  result_count(result, VERDICT_HUNG);

	if (mode == EXIT_EXPECT_BUG)
		return other || result_count(result, VERDICT_CLEAN);
	return (other || result_count(result, VERDICT_REPRODUCED)) &&
	       !text_is(result, "known", "open");
}

int suite_exit_status(struct json_object *suite, enum exit_mode mode)
{
	size_t total = count_of(suite, "results"), skipped = 0;
	bool unproven = false;

	json_for_each(result, suite, "results") {
		if (kernel_failed(result, mode))
			return EXIT_KERNEL;
		unproven |= verdict_of(result) >= VERDICT_MISSED;
		skipped += verdict_of(result) == VERDICT_SKIPPED;
	}
	if (mode == EXIT_FOR_BISECT)
		return unproven || skipped ? EXIT_BISECT_SKIP : EXIT_CLEAN;
	if (unproven)
		return EXIT_HARNESS;
	return total && skipped == total ? EXIT_SKIPPED : EXIT_CLEAN;
}
