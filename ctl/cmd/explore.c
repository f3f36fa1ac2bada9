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
#include "vm/kernel/cache.h"
#include "vm/machine/pack.h"

#define DEFAULT_CONFIRMATIONS 20

/*
 * struct search - the state of the command
 * @dir: holds the places, and a journal line for each that has been tried
 */
struct search {
	struct exploration exploration;
	const struct options *options;
	struct json_object *report;
	char *dir;
	int journal;
	double start;
};

static void free_search(struct search *search)
{
	session_end(&search->exploration.session);
	strv_free(&search->exploration.racers);
	json_object_put(search->exploration.sweep);
	json_object_put(search->report);
	close_fd(&search->journal);
	free(search->dir);
}

static int confirmations(const struct search *search)
{
	return search->options->repeat ?: DEFAULT_CONFIRMATIONS;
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

static char *journal_dir(const struct search *search)
{
	const struct options *options = search->options;
	__autobuf struct buf key = {};
	__autofree char *hash = NULL;

	key_add(&key, search->exploration.session.kernel->modules);
	key_add(&key, search->exploration.scenario->text);
	key_add(&key, options->machine.append ?: "");
	key_add_scenario_files(&key, search->exploration.scenario);
	strv_for_each(racer, &search->exploration.racers)
		key_add(&key, *racer);
	buf_printf(&key, "%d %d/%d", options->machine.cpus, options->shard,
		   options->shards);
	hash = key_hash(&key);
	return cache_path("sweep/%s", hash);
}

/* A line that was cut short is no answer, and its place is tried again. */
static void replay_journal(struct search *search)
{
	__autostrv struct strv lines = {};
	__autobuf struct buf text = {};

	read_fd(search->journal, &text);
	strv_split(&lines, buf_str(&text), "\n");
	strv_for_each(line, &lines) {
		__autojson struct json_object *answer =
			json_tokener_parse(*line);
		struct json_object *place = item_of(search->exploration.sweep,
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
static int trace_sequence(struct search *search)
{
	struct exploration *exploration = &search->exploration;
	__autojson struct json_object *result =
		result_new(exploration->scenario);
	__autobuf struct buf transcript = {};
	struct json_object *run;

	progress("tracing %s", exploration->scenario->name);
	run = session_run(&exploration->session, exploration->scenario,
			  RUN_RECORD | RUN_AUDIT);
	result_add_run(result, run);
	if (get(run, "bug") && verdict_of(run) != VERDICT_ERROR) {
		add_plain_finding(exploration, run, confirmations(search),
				  search->report);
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

static int load_places(struct search *search)
{
	__autofree char *places = xasprintf("%s/places.json", search->dir);
	__autofree char *journal = xasprintf("%s/journal", search->dir);
	int status = 0;

	if (file_exists(places))
		search->exploration.sweep = json_load(places);
	if (!search->exploration.sweep) {
		search->exploration.sweep = json_object_new_object();
		status = trace_sequence(search);
		if (status)
			return status;
		if (remove_tree(search->dir) ||
		    json_save(places, search->exploration.sweep))
			return EXIT_HARNESS;
	}
	search->journal =
		open(journal, O_RDWR | O_CREAT | O_APPEND | O_CLOEXEC, 0666);
	if (search->journal < 0) {
		fail_at(journal, 0, "%m");
		return EXIT_HARNESS;
	}
	replay_journal(search);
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

static void write_journal(size_t index, struct json_object *answer, void *data)
{
	const struct search *search = data;
	__autofree char *line = NULL;

	set_int(answer, "index", (long long)index);
	line = xasprintf("\n%s\n", json_line(answer));
	if (write_all(search->journal, line, strlen(line)))
		fail("cannot write the sweep's journal: %m");
}

static void try_all_places(struct search *search)
{
	const struct options *options = search->options;
	struct sweep sweep = {
		.exploration = &search->exploration,
		.workers = options->jobs,
		.deadline = options->budget ? search->start + options->budget :
					      0,
		.record = write_journal,
		.data = search,
	};

	json_for_each(place, search->exploration.sweep, "places") {
		if (!is_in_shard(options, place))
			set_text(place, "outcome", "other_shard");
		if (!get(place, "outcome"))
			*vec_push(&sweep.todo) = place_index;
	}
	sweep_run(&sweep);
	free(sweep.todo.v);
}

static int save_finding(struct search *search, struct json_object *finding,
			size_t number)
{
	const char *out = search->options->out;
	__autofree char *id =
		xasprintf("%s-%zu", search->exploration.scenario->name, number);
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
	return out_save_result(search->options, result, scenario,
			       search->exploration.session.kernel);
}

static int publish(struct search *search)
{
	struct json_object *report = search->report;
	const char *dir = search->options->out;
	__autobuf struct buf out = {};

	count_outcomes(search->exploration.sweep, report);
	set_seconds(report, "seconds", now() - search->start);
	json_for_each(finding, report, "findings") {
		if (!get(finding, "result"))
			continue;
		if (dir && save_finding(search, finding, finding_index + 1))
			return -1;
		append(report, "results",
		       json_object_get(get(finding, "result")));
		json_object_object_del(finding, "result");
	}
	if (streq(search->options->format, "json"))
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

static int explore(struct search *search)
{
	__autoclose int lock = cache_lock(search->dir);
	int status = lock < 0 ? EXIT_HARNESS : load_places(search);

	if (status)
		return status;
	try_all_places(search);
	/* A finding is confirmed on the device that "run" will give it. */
	search->exploration.session.max_gids = 0;
	collect_findings(&search->exploration, confirmations(search),
			 search->report);
	if (publish(search))
		return EXIT_HARNESS;
	if (!get_int(get(search->report, "counts"), "untried"))
		remove_tree(search->dir);
	return exit_status(search->report);
}

int cmd_explore(const struct options *options)
{
	__cleanup(scenarios_free) struct scenario_list scenarios = {};
	__autokernel struct kernel *kernel = NULL;
	__cleanup(free_search) struct search search = {
		.exploration.session.options = options->machine,
		.exploration.script = variant_at,
		.exploration.point = WINDOW_POINT,
		.options = options,
		.report = suite_new(),
		.journal = -1,
	};
	int status;

	if (scenario_read_one(&scenarios, &options->args))
		return EXIT_USAGE;
	search.exploration.scenario = scenarios.v[0];
	if (choose_racers(&search.exploration, &options->with) ||
	    check_racers(&search.exploration) ||
	    (options->out && make_directories(options->out)))
		return EXIT_USAGE;
	kernel = kernel_for(options, scenarios.v[0], &status);
	if (!kernel)
		return status;

	search.exploration.session.kernel = kernel;
	search.exploration.session.max_gids = SWEEP_GIDS;
	search.start = now();
	search.dir = journal_dir(&search);
	cache_hold(search.dir);
	set_text(search.report, "kernel", kernel->release);
	set_strings(search.report, "command", &options->words);
	set_text(search.report, "scenario", scenarios.v[0]->name);
	set_strings(search.report, "with", &search.exploration.racers);
	set(search.report, "findings", json_object_new_array());
	return explore(&search);
}
