// SPDX-License-Identifier: GPL-2.0
/* rxerace explore: tracing, the sweep and its journal. */
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "cmd/cmd.h"
#include "explore/explore.h"
#include "render/render.h"
#include "util/file.h"
#include "util/jobs.h"
#include "vm/cache.h"

#define DEFAULT_CONFIRMATIONS 20
#define PROGRESS_SECONDS 5
/* A sweep adds and removes a device for each place, and a small one is quick. */
#define SWEEP_GIDS 32

/*
 * struct sweep - the state of the command
 * @dir: holds the places, and a journal line for each that has been tried
 * @todo: the indexes of the places that are left
 */
struct sweep {
	struct exploration exploration;
	const struct options *options;
	struct json_object *report;
	char *dir;
	int journal;
	VEC(size_t) todo;
	size_t done;
	size_t found;
	double start;
	double shown;
};

static void free_sweep(struct sweep *sweep)
{
	session_end(&sweep->exploration.session);
	strv_free(&sweep->exploration.racers);
	json_object_put(sweep->exploration.sweep);
	json_object_put(sweep->report);
	close_fd(&sweep->journal);
	free(sweep->todo.v);
	free(sweep->dir);
}

static int confirmations(const struct sweep *sweep)
{
	return sweep->options->repeat ?: DEFAULT_CONFIRMATIONS;
}

static int choose_racers(struct exploration *exploration,
			 const struct strv *with)
{
	const struct scenario *scenario = exploration->scenario;

	if (scenario->points.n)
		return fail_at(scenario->path, scenario->points.v->line,
			       "explore takes a sequence with no points");
	strv_for_each(step, with)
		if (strpbrk(*step, "\r\n"))
			return fail(
				"--with takes one step; give it again for more");
	strv_add_all(&exploration->racers, with);
	vec_for_each(object, &scenario->objects)
		if (!exploration->racers.n && object->kind == OBJECT_DEV)
			strv_addf(&exploration->racers, "remove %s",
				  object->name);
	if (!exploration->racers.n)
		return fail_at(
			scenario->path, 0,
			"there is no device to remove: add a device line, or use --with");
	return 0;
}

/* By the last step, every object that a racing step could name is there. */
static int check_racers(const struct exploration *exploration)
{
	const struct scenario *scenario = exploration->scenario;
	__autojson struct json_object *place = json_object_new_object();
	__autoscenario struct scenario *made = NULL;
	const char *cause;

	for (size_t i = 0; i < scenario->steps.n; i++)
		if (!scenario->steps.v[i].is_setup)
			set_int(place, "step", (long long)i);
	set_bool(place, "worker", true);
	made = variant_make(exploration, &(struct variant){ place, "f" });
	if (made)
		return 0;
	cause = strstr(skip_prefix(last_failure(), scenario->path) ?: "", ": ");
	return fail("--with: %s", cause ? cause + 2 : last_failure());
}

static char *journal_dir(const struct sweep *sweep)
{
	const struct options *options = sweep->options;
	__autobuf struct buf key = {};
	__autofree char *hash = NULL;

	key_add(&key, sweep->exploration.session.kernel->modules);
	key_add(&key, sweep->exploration.scenario->text);
	key_add(&key, options->machine.append ?: "");
	strv_for_each(racer, &sweep->exploration.racers)
		key_add(&key, *racer);
	buf_printf(&key, "%d %d/%d", options->machine.cpus, options->shard,
		   options->shards);
	hash = key_hash(&key);
	return cache_path("sweep/%s", hash);
}

static void note_answer(struct json_object *place, struct json_object *answer)
{
	json_object_object_foreach(answer, key, value)
		if (!streq(key, "index"))
			set(place, key, json_object_get(value));
}

/* A line that was cut short is no answer, and its place is tried again. */
static void replay_journal(struct sweep *sweep)
{
	__autostrv struct strv lines = {};
	__autobuf struct buf text = {};

	read_fd(sweep->journal, &text);
	strv_split(&lines, buf_str(&text), "\n");
	strv_for_each(line, &lines) {
		__autojson struct json_object *answer =
			json_tokener_parse(*line);
		struct json_object *place = item_of(sweep->exploration.sweep,
						    "places",
						    get_int(answer, "index"));

		if (get(answer, "outcome") && place)
			note_answer(place, answer);
	}
	if (lines.n)
		progress("going on with a sweep that had tried %zu places",
			 lines.n);
}

/* Returns 0, or the status to exit with. */
static int trace_sequence(struct sweep *sweep)
{
	struct exploration *exploration = &sweep->exploration;
	__autojson struct json_object *result =
		result_new(exploration->scenario);
	__autobuf struct buf transcript = {};
	struct json_object *run;

	progress("tracing %s", exploration->scenario->name);
	run = session_run(&exploration->session, exploration->scenario,
			  RUN_RECORD);
	result_add_run(result, run);
	if (get(run, "bug") && verdict_of(run) != VERDICT_ERROR) {
		add_plain_finding(exploration, get_text(run, "bug"),
				  confirmations(sweep), sweep->report);
		return 0;
	}
	if (verdict_of(run) == VERDICT_CLEAN) {
		find_places(exploration, run);
		return 0;
	}
	render_transcript(&transcript, result);
	fail("the sequence must run as written before it is explored:\n%s",
	     transcript.data);
	return verdict_of(run) == VERDICT_SKIPPED ? EXIT_SKIPPED : EXIT_HARNESS;
}

static int load_places(struct sweep *sweep)
{
	__autofree char *places = xasprintf("%s/places.json", sweep->dir);
	__autofree char *journal = xasprintf("%s/journal", sweep->dir);
	int status = 0;

	if (file_exists(places))
		sweep->exploration.sweep = json_load(places);
	if (!sweep->exploration.sweep) {
		sweep->exploration.sweep = json_object_new_object();
		status = trace_sequence(sweep);
		if (status)
			return status;
		if (remove_tree(sweep->dir) ||
		    json_save(places, sweep->exploration.sweep))
			return EXIT_HARNESS;
	}
	sweep->journal =
		open(journal, O_RDWR | O_CREAT | O_APPEND | O_CLOEXEC, 0666);
	if (sweep->journal < 0) {
		fail_at(journal, 0, "%m");
		return EXIT_HARNESS;
	}
	replay_journal(sweep);
	return status;
}

/* By what a place is, since each shard makes its own trace. */
static bool is_in_shard(const struct options *options,
			struct json_object *place)
{
	__autofree char *point = place_point(place);
	__autobuf struct buf key = {};
	__autofree char *hash = NULL;

	buf_printf(&key, "%lld %d %s", get_int(place, "step"),
		   get_bool(place, "worker"), point);
	hash = key_hash(&key);
	return in_shard(options, strtoull(hash, NULL, 16));
}

static struct json_object *place_of_job(const struct sweep *sweep, size_t job)
{
	return item_of(sweep->exploration.sweep, "places", sweep->todo.v[job]);
}

static struct json_object *try_job(size_t job, void *data)
{
	struct sweep *sweep = data;

	return try_place(&sweep->exploration, place_of_job(sweep, job));
}

static void end_jobs(void *data)
{
	session_end(&((struct sweep *)data)->exploration.session);
}

static bool record_job(size_t job, struct json_object *given, void *data)
{
	__autojson struct json_object *answer =
		given ?: json_object_new_object();
	struct sweep *sweep = data;
	__autofree char *line = NULL;

	if (!given) {
		set_text(answer, "outcome", "error");
		set_text(answer, "why", "its worker process died");
	}
	note_answer(place_of_job(sweep, job), answer);
	set_int(answer, "index", (long long)sweep->todo.v[job]);
	line = xasprintf("\n%s\n", json_line(answer));
	if (write_all(sweep->journal, line, strlen(line)))
		fail("cannot write the sweep's journal: %m");

	sweep->done++;
	sweep->found += !!get(answer, "bug");
	if (now() - sweep->shown > PROGRESS_SECONDS) {
		sweep->shown = now();
		progress("%zu of %zu places tried, %zu with a report",
			 sweep->done, sweep->todo.n, sweep->found);
	}
	return !sweep->options->budget ||
	       now() - sweep->start < sweep->options->budget;
}

static void try_all_places(struct sweep *sweep)
{
	json_for_each(place, sweep->exploration.sweep, "places") {
		if (!is_in_shard(sweep->options, place))
			set_text(place, "outcome", "other_shard");
		if (!get(place, "outcome"))
			*vec_push(&sweep->todo) = place_index;
	}
	/* Workers must not share the guest that made the trace. */
	if (sweep->options->jobs > 1)
		end_jobs(sweep);
	sweep->shown = now();
	jobs_run(&(struct jobs){ sweep->todo.n, sweep->options->jobs, try_job,
				 end_jobs, record_job, sweep });
}

static int save_finding(struct sweep *sweep, struct json_object *finding,
			size_t number)
{
	const char *out = sweep->options->out;
	__autofree char *id =
		xasprintf("%s-%zu", sweep->exploration.scenario->name, number);
	__autofree char *path = xasprintf("%s/%s.race", out, id);
	__autoscenario struct scenario *scenario =
		scenario_parse(path, get_text(finding, "text"));
	struct json_object *result = get(finding, "result");

	if (!scenario || write_text(path, scenario->text))
		return -1;
	set_text(finding, "file", path);
	set_text(result, "id", id);
	set_text(result, "scenario", id);
	set_text(result, "path", path);
	return out_save_result(sweep->options, result, scenario,
			       sweep->exploration.session.kernel);
}

static int publish(struct sweep *sweep)
{
	struct json_object *report = sweep->report;
	const char *dir = sweep->options->out;
	__autobuf struct buf out = {};

	count_outcomes(sweep->exploration.sweep, report);
	set_seconds(report, "seconds", now() - sweep->start);
	json_for_each(finding, report, "findings") {
		if (!get(finding, "result"))
			continue;
		if (dir && save_finding(sweep, finding, finding_index + 1))
			return -1;
		append(report, "results",
		       json_object_get(get(finding, "result")));
		json_object_object_del(finding, "result");
	}
	if (streq(sweep->options->format, "json"))
		buf_printf(&out, "%s\n", json_pretty(report));
	else
		render_exploration(&out, report);
	return print_out(out.data) || (dir && out_save_suite(dir, report));
}

static int exit_status(struct json_object *report)
{
	struct json_object *counts = get(report, "counts");

	if (count_of(report, "findings") || get_int(counts, "hung"))
		return EXIT_KERNEL;
	if (get_int(counts, "error") ||
	    !(get_int(counts, "clean") || get_int(counts, "other_shard")))
		return EXIT_HARNESS;
	return EXIT_CLEAN;
}

static int explore(struct sweep *sweep)
{
	__autoclose int lock = cache_lock(sweep->dir);
	int status = lock < 0 ? EXIT_HARNESS : load_places(sweep);

	if (status)
		return status;
	try_all_places(sweep);
	/* A finding is confirmed on the device that "run" will give it. */
	end_jobs(sweep);
	sweep->exploration.session.max_gids = 0;
	collect_findings(&sweep->exploration, confirmations(sweep),
			 sweep->report);
	if (publish(sweep))
		return EXIT_HARNESS;
	if (sweep->done == sweep->todo.n)
		remove_tree(sweep->dir);
	return exit_status(sweep->report);
}

int cmd_explore(const struct options *options)
{
	__cleanup(scenarios_free) struct scenario_list scenarios = {};
	__autokernel struct kernel *kernel = NULL;
	__cleanup(free_sweep) struct sweep sweep = {
		.exploration.session.options = options->machine,
		.options = options,
		.report = suite_new(),
		.journal = -1,
	};
	int status;

	if (scenario_read_one(&scenarios, &options->args))
		return EXIT_USAGE;
	sweep.exploration.scenario = scenarios.v[0];
	if (choose_racers(&sweep.exploration, &options->with) ||
	    check_racers(&sweep.exploration) ||
	    (options->out && make_directories(options->out)))
		return EXIT_USAGE;
	kernel = kernel_for(options, scenarios.v[0], &status);
	if (!kernel)
		return status;

	sweep.exploration.session.kernel = kernel;
	sweep.exploration.session.max_gids = SWEEP_GIDS;
	sweep.start = now();
	sweep.dir = journal_dir(&sweep);
	cache_hold(sweep.dir);
	set_text(sweep.report, "kernel", kernel->release);
	set_strings(sweep.report, "command", &options->words);
	set_text(sweep.report, "scenario", scenarios.v[0]->name);
	set_strings(sweep.report, "with", &sweep.exploration.racers);
	set(sweep.report, "findings", json_object_new_array());
	return explore(&sweep);
}
