// SPDX-License-Identifier: GPL-2.0
/* rxerace run */
#include <stdlib.h>
#include <string.h>

#include "cmd/cmd.h"
#include "render/render.h"
#include "result/known.h"
#include "running/repeat.h"
#include "util/file.h"
#include "util/jobs.h"

/*
 * struct task - one scenario to run
 * @position: its place among all scenarios, before sharding
 * @id: its name, made unique
 * @kernel: its own after --unfix, otherwise the job's of its flavor
 * @obstacle: why it cannot run, which gives it this @verdict; or NULL
 * @result: the suite's, once it is done
 */
struct task {
	const struct scenario *scenario;
	size_t position;
	char *id;
	struct kernel *kernel;
	char *obstacle;
	enum verdict verdict;
	struct result *result;
};

/* @failure is set if it could not be had. */
struct shared_kernel {
	struct kernel *kernel;
	char *failure;
	int status;
};

/* @published: how many results are out. They go in order, whatever -j does. */
struct job {
	const struct options *options;
	const struct format *format;
	struct known_list known;
	struct shared_kernel kernels[FLAVOR_COUNT];
	VEC(struct task) tasks;
	struct suite *suite;
	size_t published;
	struct session here;
	bool output_failed;
};

static void free_job(struct job *job)
{
	vec_for_each(task, &job->tasks) {
		free(task->id);
		if (job->options->unfix)
			kernel_free(task->kernel);
		free(task->obstacle);
	}
	free(job->tasks.v);
	for (int flavor = 0; flavor < FLAVOR_COUNT; flavor++) {
		kernel_free(job->kernels[flavor].kernel);
		free(job->kernels[flavor].failure);
	}
	known_free(&job->known);
	suite_cleanup(&job->suite);
}

static char *unique_id(struct strv *taken, const char *name)
{
	__autofree char *plain = plain_name(name);
	char *id = xstrdup(plain);

	for (int copy = 2; strv_has(taken, id); copy++) {
		free(id);
		id = xasprintf("%s-%d", plain, copy);
	}
	strv_add(taken, id);
	return id;
}

static void choose_tasks(struct job *job, const struct scenario_list *scenarios)
{
	__autostrv struct strv ids = {};

	for (size_t i = 0; i < scenarios->n; i++) {
		char *id = unique_id(&ids, scenarios->v[i]->name);

		if (in_shard(job->options, i))
			*vec_push(&job->tasks) =
				(struct task){ scenarios->v[i], i, id };
		else
			free(id);
	}
}

static const struct shared_kernel *share_kernel(struct job *job,
						const struct scenario *scenario)
{
	int flavor = kernel_options_for(job->options, scenario).flavor;
	struct shared_kernel *shared =
		&job->kernels[flavor == NONE ? FLAVOR_STOCK : flavor];
	struct options options = *job->options;

	if (shared->kernel || shared->failure)
		return shared;
	options.kernel = kernel_options_for(job->options, scenario);
	shared->kernel = kernel_for(&options, NULL, &shared->status);
	if (!shared->kernel)
		shared->failure = xstrdup(last_failure());
	return shared;
}

/* A kernel that cannot be had is each scenario's error, unless the input is bad. */
static int find_kernel(struct job *job, struct task *task)
{
	const struct options *options = job->options;
	__autofree char *problem = NULL;
	int status = 0;

	if (options->unfix) {
		problem = unfix_problem(options, task->scenario, &status);
		if (!problem)
			task->kernel =
				kernel_for(options, task->scenario, &status);
	} else {
		const struct shared_kernel *shared =
			share_kernel(job, task->scenario);

		task->kernel = shared->kernel;
		status = shared->status;
		problem = status ? xstrdup(shared->failure) : NULL;
		if (!status &&
		    add_needed_modules(options, task->kernel, task->scenario))
			status = EXIT_HARNESS;
	}
	if (status == EXIT_USAGE && options->exit_mode != EXIT_FOR_BISECT)
		return -1;
	if (status)
		task->obstacle = xstrdup(problem ?: last_failure());
	task->verdict = status == EXIT_SKIPPED ? VERDICT_SKIPPED :
						 VERDICT_ERROR;
	return 0;
}

/* Each scenario starts on a fresh guest, so that none can affect the next. */
static void *run_task(size_t index, void *data)
{
	struct job *job = data;
	const struct task *task = &job->tasks.v[index];
	struct session own = {
		.kernel = task->kernel,
		.options = job->options->machine,
	};
	struct session *session = job->options->here ? &job->here : &own;
	struct result *result;

	if (task->obstacle)
		return result_without_run(task->scenario, task->verdict,
					  task->obstacle);
	result = result_of_runs(session, task->scenario,
				job->options->repeat ?: 1);
	session_end(session);
	return result;
}

static int save(struct job *job, const struct task *task)
{
	if (!job->options->out)
		return 0;
	return out_save_result(job->options, task->result, task->scenario,
			       task->kernel);
}

/* After each result, so that an interrupted command keeps what it finished. */
static int save_finished(struct job *job)
{
	struct suite *suite = job->suite;

	replace_text(&suite->kernel, "");
	for_each_result(result, suite)
		if (!*suite->kernel && result->kernel)
			replace_text(&suite->kernel, result->kernel->release);
	suite->has_complete = true;
	suite->complete = suite->results.n == job->tasks.n;
	return job->options->out ? out_save_suite(job->options->out, suite) : 0;
}

static int publish(struct job *job)
{
	const struct format *format = job->format;
	__autobuf struct buf out = {};

	for (; job->published < job->tasks.n &&
	       job->tasks.v[job->published].result;
	     job->published++) {
		const struct result *result =
			job->tasks.v[job->published].result;
		__autofree char *summary = result_summary(result);

		if (format->result)
			format->result(&out, job->suite, result,
				       job->published + 1);
		else
			progress("%s: %s", result->id, summary);
	}
	return print_out(buf_str(&out));
}

static bool finish_task(size_t index, void *answer, void *data)
{
	struct job *job = data;
	struct task *task = &job->tasks.v[index];

	task->result = result_or_loss(answer, task->scenario);
	task->result->id = xstrdup(task->id);
	task->result->has_position = true;
	task->result->position = task->position;
	known_apply(&job->known, task->result);
	suite_add(job->suite, task->result);
	if (publish(job) || save(job, task) || save_finished(job))
		job->output_failed = true;
	return !job->output_failed;
}

static void describe_command(struct job *job, size_t total)
{
	const struct options *options = job->options;
	struct suite *suite = job->suite;

	suite->version = xstrdup(RXERACE_VERSION);
	suite->is_run = true;
	suite->expect_bug = options->exit_mode == EXIT_EXPECT_BUG;
	suite->auto_flavor = options->auto_flavor;
	suite->sharding = (struct sharding){ (long long)total, options->shard,
					     options->shards };
}

static int print_beginning(const struct job *job)
{
	__autobuf struct buf out = {};

	if (job->format->begin)
		job->format->begin(&out, job->tasks.n);
	return print_out(buf_str(&out));
}

static int print_end(const struct job *job)
{
	__autobuf struct buf out = {};

	if (job->format->end)
		job->format->end(&out, job->suite);
	return print_out(buf_str(&out));
}

static int run_tasks(struct job *job)
{
	if (print_beginning(job))
		return -1;
	jobs_run(&(struct jobs){
		.count = job->tasks.n,
		.workers = job->options->jobs,
		.codec = &result_codec,
		.work = run_task,
		.done = finish_task,
		.data = job,
	});
	return job->output_failed ? -1 : print_end(job);
}

int cmd_run(const struct options *options)
{
	__cleanup(scenarios_free) struct scenario_list scenarios = {};
	__cleanup(free_job) struct job job = {
		.options = options,
		.format = format_by_name(options->format),
		.suite = suite_for(options, NULL, NULL),
		.here.options = options->machine,
	};

	if (scenarios_choose(&scenarios, options, SHIPPED_RACES) ||
	    (options->known && known_read(&job.known, options->known)))
		return EXIT_USAGE;
	choose_tasks(&job, &scenarios);
	describe_command(&job, scenarios.n);
	if (save_finished(&job))
		return EXIT_USAGE;
	vec_for_each(task, &job.tasks)
		if (!options->here && find_kernel(&job, task))
			return EXIT_USAGE;

	if (run_tasks(&job))
		return harness_status(options->exit_mode);
	return suite_exit_status(job.suite, options->exit_mode);
}
