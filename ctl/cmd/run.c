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
 * @kernel: its own after --unfix, otherwise the plan's of its flavor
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
struct plan {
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

static void free_plan(struct plan *plan)
{
	vec_for_each(task, &plan->tasks) {
		free(task->id);
		if (plan->options->unfix)
			kernel_free(task->kernel);
		free(task->obstacle);
	}
	free(plan->tasks.v);
	for (int flavor = 0; flavor < FLAVOR_COUNT; flavor++) {
		kernel_free(plan->kernels[flavor].kernel);
		free(plan->kernels[flavor].failure);
	}
	known_free(&plan->known);
	suite_cleanup(&plan->suite);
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

static void choose_tasks(struct plan *plan,
			 const struct scenario_list *scenarios)
{
	__autostrv struct strv ids = {};

	for (size_t i = 0; i < scenarios->n; i++) {
		char *id = unique_id(&ids, scenarios->v[i]->name);

		if (in_shard(plan->options, i))
			*vec_push(&plan->tasks) =
				(struct task){ scenarios->v[i], i, id };
		else
			free(id);
	}
}

static const struct shared_kernel *share_kernel(struct plan *plan,
						const struct scenario *scenario)
{
	int flavor = kernel_options_for(plan->options, scenario).flavor;
	struct shared_kernel *shared =
		&plan->kernels[flavor == NONE ? FLAVOR_STOCK : flavor];
	struct options options = *plan->options;

	if (shared->kernel || shared->failure)
		return shared;
	options.kernel = kernel_options_for(plan->options, scenario);
	shared->kernel = kernel_for(&options, NULL, &shared->status);
	if (!shared->kernel)
		shared->failure = xstrdup(last_failure());
	return shared;
}

/* A kernel that cannot be had is each scenario's error, unless the input is bad. */
static int find_kernel(struct plan *plan, struct task *task)
{
	const struct options *options = plan->options;
	__autofree char *problem = NULL;
	int status = 0;

	if (options->unfix) {
		problem = unfix_problem(options, task->scenario, &status);
		if (!problem)
			task->kernel =
				kernel_for(options, task->scenario, &status);
	} else {
		const struct shared_kernel *shared =
			share_kernel(plan, task->scenario);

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
	struct plan *plan = data;
	const struct task *task = &plan->tasks.v[index];
	struct session own = {
		.kernel = task->kernel,
		.options = plan->options->machine,
	};
	struct session *session = plan->options->here ? &plan->here : &own;
	struct result *result;

	if (task->obstacle)
		return result_without_run(task->scenario, task->verdict,
					  task->obstacle);
	result = result_of_runs(session, task->scenario,
				plan->options->repeat ?: 1);
	session_end(session);
	return result;
}

static int save(struct plan *plan, const struct task *task)
{
	if (!plan->options->out)
		return 0;
	return out_save_result(plan->options, task->result, task->scenario,
			       task->kernel);
}

/* After each result, so that an interrupted command keeps what it finished. */
static int save_finished(struct plan *plan)
{
	struct suite *suite = plan->suite;

	replace_text(&suite->kernel, "");
	for_each_result(result, suite)
		if (!*suite->kernel && result->kernel)
			replace_text(&suite->kernel, result->kernel->release);
	suite->has_complete = true;
	suite->complete = suite->results.n == plan->tasks.n;
	return plan->options->out ? out_save_suite(plan->options->out, suite) :
				    0;
}

static int publish(struct plan *plan)
{
	const struct format *format = plan->format;
	__autobuf struct buf out = {};

	for (; plan->published < plan->tasks.n &&
	       plan->tasks.v[plan->published].result;
	     plan->published++) {
		const struct result *result =
			plan->tasks.v[plan->published].result;
		__autofree char *summary = result_summary(result);

		if (format->result)
			format->result(&out, plan->suite, result,
				       plan->published + 1);
		else
			progress("%s: %s", result->id, summary);
	}
	return print_out(buf_str(&out));
}

static bool finish_task(size_t index, void *answer, void *data)
{
	struct plan *plan = data;
	struct task *task = &plan->tasks.v[index];

	task->result = result_or_loss(answer, task->scenario);
	task->result->id = xstrdup(task->id);
	task->result->has_position = true;
	task->result->position = task->position;
	known_apply(&plan->known, task->result);
	suite_add(plan->suite, task->result);
	if (publish(plan) || save(plan, task) || save_finished(plan))
		plan->output_failed = true;
	return !plan->output_failed;
}

static void describe_command(struct plan *plan, size_t total)
{
	const struct options *options = plan->options;
	struct suite *suite = plan->suite;

	suite->version = xstrdup(RXERACE_VERSION);
	suite->is_run = true;
	suite->expect_bug = options->exit_mode == EXIT_EXPECT_BUG;
	suite->auto_flavor = options->auto_flavor;
	suite->sharding = (struct sharding){ (long long)total, options->shard,
					     options->shards };
}

static int print_beginning(const struct plan *plan)
{
	__autobuf struct buf out = {};

	if (plan->format->begin)
		plan->format->begin(&out, plan->tasks.n);
	return print_out(buf_str(&out));
}

static int print_end(const struct plan *plan)
{
	__autobuf struct buf out = {};

	if (plan->format->end)
		plan->format->end(&out, plan->suite);
	return print_out(buf_str(&out));
}

static int run_tasks(struct plan *plan)
{
	if (print_beginning(plan))
		return -1;
	jobs_run(&(struct jobs){
		.count = plan->tasks.n,
		.workers = plan->options->jobs,
		.codec = &result_codec,
		.work = run_task,
		.done = finish_task,
		.data = plan,
	});
	return plan->output_failed ? -1 : print_end(plan);
}

int cmd_run(const struct options *options)
{
	__cleanup(scenarios_free) struct scenario_list scenarios = {};
	__cleanup(free_plan) struct plan plan = {
		.options = options,
		.format = format_by_name(options->format),
		.suite = suite_for(options, NULL, NULL),
		.here.options = options->machine,
	};

	if (scenarios_choose(&scenarios, options, SHIPPED_RACES) ||
	    (options->known && known_read(&plan.known, options->known)))
		return EXIT_USAGE;
	choose_tasks(&plan, &scenarios);
	describe_command(&plan, scenarios.n);
	if (save_finished(&plan))
		return EXIT_USAGE;
	vec_for_each(task, &plan.tasks)
		if (!options->here && find_kernel(&plan, task))
			return EXIT_USAGE;

	if (run_tasks(&plan))
		return harness_status(options->exit_mode);
	return suite_exit_status(plan.suite, options->exit_mode);
}
