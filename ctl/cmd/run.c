// SPDX-License-Identifier: GPL-2.0
/* rxerace run */
#include <stdlib.h>
#include <string.h>

#include "cmd/cmd.h"
#include "render/render.h"
#include "util/file.h"
#include "util/jobs.h"

/*
 * struct task - one scenario to run
 * @position: its place among all scenarios, before sharding
 * @id: its name, made unique
 * @kernel: its own after --unfix, otherwise the plan's of its flavor
 * @result: set from the start if it cannot run
 */
struct task {
	const struct scenario *scenario;
	size_t position;
	char *id;
	struct kernel *kernel;
	struct json_object *result;
	bool done;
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
	struct json_object *suite;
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
		json_object_put(task->result);
	}
	free(plan->tasks.v);
	for (int flavor = 0; flavor < FLAVOR_COUNT; flavor++) {
		kernel_free(plan->kernels[flavor].kernel);
		free(plan->kernels[flavor].failure);
	}
	known_free(&plan->known);
	json_object_put(plan->suite);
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

	if (shared->kernel || shared->failure)
		return shared;
	shared->kernel = kernel_for(plan->options, scenario, &shared->status);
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
	}
	if (status == EXIT_USAGE && options->exit_mode != EXIT_FOR_BISECT)
		return -1;
	if (status)
		task->result = result_without_run(task->scenario,
						  status == EXIT_SKIPPED ?
							  VERDICT_SKIPPED :
							  VERDICT_ERROR,
						  problem ?: last_failure());
	return 0;
}

/* Each scenario starts on a fresh guest, so that none can affect the next. */
static struct json_object *run_task(size_t index, void *data)
{
	struct plan *plan = data;
	const struct task *task = &plan->tasks.v[index];
	struct session own = {
		.kernel = task->kernel,
		.options = plan->options->machine,
	};
	struct session *session = plan->options->here ? &plan->here : &own;
	struct json_object *result;

	if (task->result)
		return json_object_get(task->result);
	result = result_of_runs(session, task->scenario,
				plan->options->repeat ?: 1);
	set(result, "kernel", describe_kernel(session->kernel));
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
	set(plan->suite, "results", json_object_new_array());
	vec_for_each(task, &plan->tasks) {
		struct json_object *kernel = get(task->result, "kernel");

		if (!task->done)
			continue;
		append(plan->suite, "results", json_object_get(task->result));
		if (!*get_text(plan->suite, "kernel"))
			set_text(plan->suite, "kernel",
				 get_text(kernel, "release"));
	}
	set_bool(plan->suite, "complete",
		 count_of(plan->suite, "results") == plan->tasks.n);
	return plan->options->out ?
		       out_save_suite(plan->options->out, plan->suite) :
		       0;
}

static int publish(struct plan *plan)
{
	const struct format *format = plan->format;
	__autobuf struct buf out = {};

	for (; plan->published < plan->tasks.n &&
	       plan->tasks.v[plan->published].done;
	     plan->published++) {
		struct json_object *result =
			plan->tasks.v[plan->published].result;
		__autofree char *summary = result_summary(result);

		if (format->result)
			format->result(&out, plan->suite, result,
				       plan->published + 1);
		else
			progress("%s: %s", get_text(result, "id"), summary);
	}
	return print_out(buf_str(&out));
}

static bool finish_task(size_t index, struct json_object *result, void *data)
{
	struct plan *plan = data;
	struct task *task = &plan->tasks.v[index];

	json_object_put(task->result);
	task->result = result_or_loss(result, task->scenario);
	task->done = true;
	set_text(task->result, "id", task->id);
	set_int(task->result, "position", (long long)task->position);
	known_apply(&plan->known, task->result);
	if (publish(plan) || save(plan, task) || save_finished(plan))
		plan->output_failed = true;
	return !plan->output_failed;
}

static void describe_command(struct plan *plan, size_t total)
{
	const struct options *options = plan->options;

	set_strings(plan->suite, "command", &options->words);
	set_text(plan->suite, "version", RXERACE_VERSION);
	set_bool(plan->suite, "expect_bug",
		 options->exit_mode == EXIT_EXPECT_BUG);
	if (options->auto_flavor)
		set_bool(plan->suite, "auto_flavor", true);
	set_int(plan->suite, "total", (long long)total);
	set_int(plan->suite, "shard", options->shard);
	set_int(plan->suite, "shards", options->shards);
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
	jobs_run(&(struct jobs){ plan->tasks.n, plan->options->jobs, run_task,
				 NULL, finish_task, plan });
	return plan->output_failed ? -1 : print_end(plan);
}

int cmd_run(const struct options *options)
{
	__cleanup(scenarios_free) struct scenario_list scenarios = {};
	__cleanup(free_plan) struct plan plan = {
		.options = options,
		.format = format_by_name(options->format),
		.suite = suite_new(),
		.here.options = options->machine,
	};

	if (scenarios_read(&scenarios, &options->args) ||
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
