// SPDX-License-Identifier: GPL-2.0
/* rxerace explore */
#include <stdlib.h>
#include <string.h>

#include "cmd/cmd.h"
#include "explore/explore.h"
#include "render/render.h"
#include "scenario/detector.h"
#include "util/file.h"
#include "vm/kernel/cache.h"
#include "vm/machine/pack.h"

#define DEFAULT_CONFIRMATIONS 20
#define ERRORS_SHARE 0.35
#define ERROR_PATHS_SHARE 0.3

struct job {
	const struct options *options;
	struct exploration exploration;
	struct atlas atlas;
	struct aim aim;
	struct journal journal;
	struct suite *suite;
	double start;
};

static void free_job(struct job *job)
{
	exploration_free(&job->exploration);
	atlas_free(&job->atlas);
	aim_free(&job->aim);
	journal_close(&job->journal);
	suite_cleanup(&job->suite);
}

static int confirmations(const struct job *job)
{
	return job->options->repeat ?: DEFAULT_CONFIRMATIONS;
}

/* With no --against, the steps of --with take the removal's place. */
static int choose_rivals(struct exploration *exploration,
			 const struct options *options)
{
	const struct scenario *scenario = exploration->scenario;
	unsigned int against = options->against ?: AGAINST_REMOVAL;
	struct strv *rivals = &exploration->rivals;
	__autofree char *list = NULL;

	strv_for_each(step, &options->with)
		if (strpbrk(*step, "\r\n"))
			return fail(
				"--with takes one step; give it again for more");
	strv_add_all(rivals, &options->with);
	vec_for_each(object, &scenario->objects)
		if (against & AGAINST_REMOVAL && !rivals->n &&
		    object->kind == OBJECT_DEV)
			strv_addf(rivals, "remove %s", object->name);
	if (!rivals->n && against == AGAINST_REMOVAL)
		return fail_at(
			scenario->path, 0,
			"there is no device to remove: add a device line, or use --against or --with");
	list = strv_join(rivals, "; ");
	exploration->purpose = xasprintf("against '%s'", list);
	return 0;
}

/* By the last step, every object that a rival could name is there. */
static int check_rivals(const struct exploration *exploration)
{
	const struct scenario *scenario = exploration->scenario;
	__autoschedule struct schedule schedule = {};
	__autoscenario struct scenario *made = NULL;
	struct place last = { .worker = true, .callee = "f", .caller = "g" };
	struct scenario_error error;

	if (!exploration->rivals.n)
		return 0;
	vec_for_each(step, &scenario->steps)
		if (!step->is_setup)
			last.step = step - scenario->steps.v;
	schedule = schedule_at(exploration, &last);
	made = schedule_scenario(&schedule, &error);
	if (!made)
		fail("--with: %s", error.text);
	free(error.text);
	return made ? 0 : -1;
}

static char *journal_dir(const struct job *job)
{
	const struct options *options = job->options;
	__autobuf struct buf key = {};
	__autofree char *hash = NULL;

	/* Another version would have chosen other places. */
	key_add_contents(&key, "/proc/self/exe");
	key_add(&key, job->exploration.session.kernel->modules);
	key_add(&key, job->exploration.scenario->text);
	key_add(&key, options->machine.append ?: "");
	key_add_scenario_files(&key, job->exploration.scenario);
	strv_for_each(rival, &job->exploration.rivals)
		key_add(&key, *rival);
	strv_for_each(function, &options->aim)
		key_add(&key, *function);
	buf_printf(&key, "%d %d/%d %d %u", options->machine.cpus,
		   options->shard, options->shards,
		   job->exploration.session.skips_kmemleak,
		   options->against & ~(unsigned int)AGAINST_REMOVAL);
	hash = key_hash(&key);
	return cache_path("sweep/%s", hash);
}

static void name_unreached(const struct job *job, const struct run *run)
{
	struct reach *reach = NULL;

	strv_for_each(function, &job->options->aim) {
		reach = reach ?: reach_of_run(job->exploration.scenario, run);
		if (!reach_has(reach, symbol_function(*function)))
			progress(
				"nothing was seen to reach %s; it may be inlined",
				*function);
	}
	codec_free(&reach_codec, reach);
}

static struct plan plan_of(const struct job *job)
{
	return (struct plan){
		.steps = job->options->against & AGAINST_STEPS,
		.errors = job->options->against & AGAINST_ERRORS,
		.aim = &job->aim,
	};
}

/* Returns 0, or the status to exit with. */
static int trace_sequence(struct job *job)
{
	struct exploration *exploration = &job->exploration;
	const struct options *options = job->options;
	__autoresult struct result *result = result_new(exploration->scenario);
	__autobuf struct buf transcript = {};
	const struct plan plan = plan_of(job);
	const struct run *run;

	progress("tracing %s", exploration->scenario->name);
	result_add_run(result, trace_and_audit(exploration, options->jobs));
	run = result->run;
	if (run->bug && run->verdict != VERDICT_ERROR) {
		add_plain_finding(
			exploration,
			&(struct trial){ .bug = run->bug,
					 .by_audit = run_failed_audit(run) },
			confirmations(job), job->suite);
		return 0;
	}
	if (run->verdict == VERDICT_CLEAN) {
		plan_places(exploration, &plan, run);
		name_unreached(job, run);
		return 0;
	}
	render_transcript(&transcript, result);
	fail("the sequence must run as written before it is explored:\n%s",
	     transcript.data);
	return run->verdict == VERDICT_SKIPPED ? EXIT_SKIPPED : EXIT_HARNESS;
}

static int load_places(struct job *job)
{
	struct places *places = &job->exploration.places;

	if (!journal_load_places(&job->journal, places)) {
		int status = trace_sequence(job);

		if (status)
			return status;
		if (journal_save_places(&job->journal, places))
			return EXIT_HARNESS;
	}
	return journal_replay(&job->journal, places) ? EXIT_HARNESS : 0;
}

/* kmemleak would nearly halve the places that a budget has time for. */
static bool spares_kmemleak(const struct job *job)
{
	const struct exploration *exploration = &job->exploration;

	return job->options->budget && job->options->against & AGAINST_STEPS &&
	       kernel_has_kmemleak(exploration->session.kernel) &&
	       !scenario_is_about_leak(exploration->scenario);
}

/* Each of these returns true if the sweep has met its stop. */
static bool try_share(const struct sweep *whole, double share,
		      enum sweep_part part)
{
	struct sweep sweep = *whole;

	sweep.deadline -= (whole->deadline - now()) * (1 - share);
	sweep.part = part;
	return now() < sweep.deadline && sweep_best_first(&sweep);
}

/* The paths are known only for the errors that have been tried. */
static bool try_races(const struct job *job, const struct sweep *sweep,
		      enum sweep_part part)
{
	const struct plan plan = plan_of(job);

	if (plan.errors &&
	    (try_share(sweep, 1 - ERROR_PATHS_SHARE, part) ||
	     (now() < sweep->deadline && sweep_error_paths(sweep, &plan))))
		return true;
	return try_share(sweep, 1, part);
}

/* Most leaks are on error paths, so the errors keep it, and have their time first. */
static bool try_errors_apart(struct job *job, const struct sweep *sweep)
{
	struct session *session = &job->exploration.session;
	bool has_stopped;

	if (try_share(sweep, ERRORS_SHARE, PART_ERRORS))
		return true;
	session->skips_kmemleak = spares_kmemleak(job);
	has_stopped = try_races(job, sweep, PART_RACES);
	session->skips_kmemleak = false;
	return has_stopped || try_share(sweep, 1, PART_ALL);
}

static void spend_budget(struct job *job, struct sweep *sweep)
{
	const struct session *session = &job->exploration.session;
	bool has_kmemleak = kernel_has_kmemleak(session->kernel) &&
			    !session->skips_kmemleak;
	bool has_stopped;

	job->exploration.patience = hasty_patience(job->exploration.scenario);
	has_stopped = has_kmemleak ? try_errors_apart(job, sweep) :
				     try_races(job, sweep, PART_ALL);
	if (!has_stopped && job->options->against & AGAINST_STEPS)
		sweep_pairs(sweep);
	job->exploration.patience = 0;
}

static bool has_several_kinds(const struct job *job)
{
	const struct plan plan = plan_of(job);

	return plan.steps || (plan.errors && job->exploration.rivals.n);
}

static void try_all_places(struct job *job)
{
	const struct options *options = job->options;
	struct places *places = &job->exploration.places;
	struct sweep sweep = {
		.exploration = &job->exploration,
		.workers = options->jobs,
		.start = job->start,
		.deadline = options->budget ? job->start + options->budget : 0,
		.stop = options->first ? STOP_AT_FINDING : STOP_NEVER,
		.journal = &job->journal,
	};

	if (options->shards > 1)
		plan_shard(places, options->shard, options->shards);
	/* Neighbours share their probes and devices, so a whole sweep goes in order. */
	if (!options->budget && !options->first && !options->aim.n)
		sweep_all(&sweep);
	else if (options->budget && has_several_kinds(job))
		spend_budget(job, &sweep);
	else
		sweep_best_first(&sweep);
}

/* Each finding has the report of one of its places, and that is enough. */
static void sum_up(struct job *job)
{
	struct search *search = &job->suite->search;

	job->suite->is_search = true;
	job->suite->has_complete = true;
	job->suite->complete = true;
	strv_add_all(&search->with, &job->exploration.rivals);
	search->places = take_over(&job->exploration.places);
	search->counts[PLACE_ATOMIC] = search->places.atomic;
	search->counts[PLACE_REPEATED] = search->places.repeated;
	vec_for_each(place, &search->places.all) {
		search->counts[place->trial.outcome]++;
		job->suite->complete &= !outcome_is_gap(place->trial.outcome);
		replace_text(&place->trial.report, NULL);
		strv_free(&place->trial.stack);
	}
	search->seconds = now() - job->start;
}

static int publish(struct job *job)
{
	struct search *search = &job->suite->search;
	const char *dir = job->options->out;
	__autobuf struct buf text = {};

	vec_for_each(finding, &search->findings) {
		__autofree char *name =
			xasprintf("%s-%td", job->exploration.scenario->name,
				  finding - search->findings.v + 1);

		if (dir && finding->result &&
		    save_finding(job->options, job->exploration.session.kernel,
				 finding, name))
			return -1;
	}
	render_search(&text, job->suite);
	return print_either(job->options, &suite_codec, job->suite, &text) ||
	       (dir && out_save_suite(dir, job->suite));
}

static int exit_status(const struct search *search)
{
	const long long *counts = search->counts;

	if (search->findings.n || counts[PLACE_HUNG])
		return EXIT_KERNEL;
	if (counts[PLACE_ERROR] ||
	    !(counts[PLACE_CLEAN] || counts[PLACE_OTHER_SHARD]))
		return EXIT_HARNESS;
	return EXIT_CLEAN;
}

static int explore(struct job *job)
{
	__autoclose int lock = cache_lock(job->journal.dir);
	int status = lock < 0 ? EXIT_HARNESS : load_places(job);

	if (status)
		return status;
	try_all_places(job);
	/* A finding is confirmed on the device that "run" will give it. */
	job->exploration.session.max_gids = 0;
	collect_findings(&job->exploration, confirmations(job),
			 job->options->first, job->suite);
	sum_up(job);
	if (publish(job))
		return EXIT_HARNESS;
	if (!job->suite->search.counts[PLACE_UNTRIED])
		remove_tree(job->journal.dir);
	return exit_status(&job->suite->search);
}

int cmd_explore(const struct options *options)
{
	__cleanup(scenarios_free) struct scenario_list scenarios = {};
	__autokernel struct kernel *kernel = NULL;
	__cleanup(free_job) struct job job = {
		.options = options,
		.exploration.session.options = options->machine,
		.journal.fd = -1,
	};
	int status;

	if (scenario_read_one(&scenarios, &options->args))
		return EXIT_USAGE;
	job.exploration.scenario = scenarios.v[0];
	if (choose_rivals(&job.exploration, options) ||
	    check_rivals(&job.exploration) ||
	    (options->out && make_directories(options->out)))
		return EXIT_USAGE;
	if (options->aim.n && atlas_load(&job.atlas))
		return EXIT_HARNESS;
	job.aim.atlas = &job.atlas;
	strv_for_each(function, &options->aim)
		strv_add(&job.aim.functions[AIM_FAULT],
			 symbol_function(*function));
	kernel = kernel_for(options, scenarios.v[0], &status);
	if (!kernel)
		return status;

	job.exploration.session.kernel = kernel;
	job.exploration.session.max_gids = SWEEP_GIDS;
	/* No leak would end a search for another bug. */
	job.exploration.session.skips_kmemleak = spares_kmemleak(&job) &&
						 options->first &&
						 scenarios.v[0]->bugs.n;
	job.start = now();
	job.journal.dir = journal_dir(&job);
	cache_hold(job.journal.dir);
	job.suite = suite_for(options, kernel, scenarios.v[0]);
	return explore(&job);
}
