// SPDX-License-Identifier: GPL-2.0
/* rxerace coverage */
#include <stdlib.h>
#include <string.h>

#include "cmd/cmd.h"
#include "explore/atlas.h"
#include "util/jobs.h"
#include "vm/kernel/callgraph.h"

struct covered_function {
	char *function;
	struct strv workloads;
};

struct covered_module {
	char *module;
	int reached;
	VEC(struct covered_function) functions;
};

struct traced_workload {
	char *workload;
	enum verdict verdict;
};

struct coverage {
	int schema;
	char *kernel;
	VEC(struct traced_workload) workloads;
	VEC(struct covered_module) modules;
};

static const struct member covered_function_members[] = {
	MEMBER(covered_function, function, ALWAYS),
	MEMBER(covered_function, workloads, ALWAYS),
};
static const struct codec covered_function_codec = CODEC(covered_function);

static const struct member covered_module_members[] = {
	MEMBER(covered_module, module, ALWAYS),
	MEMBER(covered_module, reached, ALWAYS),
	LIST_MEMBER(covered_module, functions, covered_function, ALWAYS),
};
static const struct codec covered_module_codec = CODEC(covered_module);

static const struct member traced_workload_members[] = {
	MEMBER(traced_workload, workload, ALWAYS),
	ENUM_MEMBER(traced_workload, verdict, verdict_names, ALWAYS),
};
static const struct codec traced_workload_codec = CODEC(traced_workload);

static const struct member coverage_members[] = {
	MEMBER(coverage, schema, ALWAYS),
	MEMBER(coverage, kernel, ALWAYS),
	LIST_MEMBER(coverage, workloads, traced_workload, ALWAYS),
	LIST_MEMBER(coverage, modules, covered_module, ALWAYS),
};
static const struct codec coverage_codec = CODEC(coverage);

/* @reaches has one for each of @workloads. For an atlas, the last @scenarios are none. */
struct survey {
	struct scenario_list workloads;
	size_t scenarios;
	bool is_for_atlas;
	struct reach **reaches;
	struct session session;
	struct coverage coverage;
};

static void free_survey(struct survey *survey)
{
	for (size_t i = 0; survey->reaches && i < survey->workloads.n; i++)
		codec_free(&reach_codec, survey->reaches[i]);
	free(survey->reaches);
	scenarios_free(&survey->workloads);
	codec_clear(&coverage_codec, &survey->coverage);
}

static void *trace_workload(size_t index, void *data)
{
	struct survey *survey = data;
	struct session session = survey->session;
	struct reach *reach =
		reach_of(&session, survey->workloads.v[index],
			 survey->is_for_atlas ? RUN_TRACE : RUN_REACH);

	session_end(&session);
	return reach;
}

static bool keep_reach(size_t index, void *answer, void *data)
{
	struct survey *survey = data;
	const char *name = survey->workloads.v[index]->name;
	struct reach *reach = answer;

	if (!reach) {
		reach = xzalloc(sizeof(*reach));
		reach->verdict = VERDICT_ERROR;
		reach->why = xstrdup("its worker died");
	}
	/* A scenario for an open bug is never clean. */
	if (reach->verdict != VERDICT_CLEAN &&
	    !(survey->is_for_atlas && reach->verdict == VERDICT_REPRODUCED)) {
		progress("%s is not counted; it ended as %s: %s", name,
			 verdict_names[reach->verdict], reach->why);
		strv_free(&reach->functions);
		strv_free(&reach->by_action);
	} else {
		progress("%s enters %zu functions", name, reach->functions.n);
	}
	survey->reaches[index] = reach;
	return true;
}

static void add_function(const struct survey *survey,
			 struct covered_module *module, const char *name)
{
	__autofree char *symbol = xasprintf("%s:%s", module->module, name);
	struct covered_function *function = vec_push(&module->functions);

	function->function = xstrdup(name);
	for (size_t i = 0; i < survey->workloads.n; i++)
		if (strv_has(&survey->reaches[i]->functions, symbol))
			strv_add(&function->workloads,
				 survey->workloads.v[i]->name);
	module->reached += function->workloads.n > 0;
}

static int add_module(struct survey *survey, const char *name)
{
	__cleanup(call_graph_free) struct call_graph graph = {};
	struct covered_module *module = vec_push(&survey->coverage.modules);
	__autostrv struct strv functions = {};

	module->module = xstrdup(name);
	if (call_graph_of(&graph, survey->session.kernel, name))
		return -1;
	vec_for_each(caller, &graph.functions) {
		__autofree char *function = source_name(caller->name);

		if (caller->traceable || survey->is_for_atlas)
			strv_add_unique(&functions, function);
	}
	strv_sort(&functions);
	strv_for_each(function, &functions)
		add_function(survey, module, *function);
	return 0;
}

/* Every RDMA module that a workload entered, and each that was asked for. */
static int add_modules(struct survey *survey, const struct options *options)
{
	__autostrv struct strv names = {};

	strv_for_each(name, &options->functions_of)
		strv_add_unique(&names, *name);
	for (size_t i = 0; i < survey->workloads.n; i++) {
		strv_for_each(symbol, &survey->reaches[i]->functions) {
			__autofree char *name = symbol_module(*symbol);

			strv_add_unique(&names, name);
		}
	}
	strv_sort(&names);
	strv_for_each(name, &names)
		if (module_is_of_stack(survey->session.kernel, *name) &&
		    add_module(survey, *name))
			return -1;
	return 0;
}

static void render_functions(struct buf *out,
			     const struct covered_module *module)
{
	buf_printf(out, "\n%s\n", module->module);
	vec_for_each(function, &module->functions) {
		__autofree char *workloads =
			strv_join(&function->workloads, " ");

		buf_printf(out, "  %-44s %s\n", function->function,
			   *workloads ? workloads : "-");
	}
}

static void render_coverage(struct buf *out, const struct coverage *coverage,
			    const struct strv *functions_of)
{
	buf_printf(out, "%-16s %8s %10s %6s\n", "module", "reached",
		   "functions", "share");
	vec_for_each(module, &coverage->modules)
		buf_printf(out, "%-16s %8d %10zu %5zu%%\n", module->module,
			   module->reached, module->functions.n,
			   (size_t)module->reached * 100 /
				   (module->functions.n ?: 1));
	vec_for_each(module, &coverage->modules)
		if (strv_has(functions_of, module->module))
			render_functions(out, module);
}

static void render_atlas(struct buf *out, const struct survey *survey)
{
	__cleanup(atlas_free) struct atlas atlas = {};

	vec_for_each(module, &survey->coverage.modules)
		vec_for_each(function, &module->functions)
			if (!skip_prefix(function->function, "rxerace_") &&
			    !skip_prefix(function->function, "__pfx_"))
				atlas_add_function(&atlas, module->module,
						   function->function);
	for (size_t i = 0; i < survey->workloads.n; i++)
		if (survey->reaches[i]->by_action.n)
			atlas_add_reach(
				&atlas,
				i + survey->scenarios < survey->workloads.n ?
					COLUMN_WORKLOAD :
					COLUMN_SCENARIO,
				survey->workloads.v[i], survey->reaches[i]);
	atlas_print(out, &atlas);
}

/* A workload that this kernel cannot run takes nothing from the others. */
static int list_workloads(struct survey *survey)
{
	int status = EXIT_SKIPPED;

	for (size_t i = 0; i + survey->scenarios < survey->workloads.n; i++) {
		enum verdict verdict = survey->reaches[i]->verdict;

		*vec_push(&survey->coverage.workloads) =
			(struct traced_workload){
				xstrdup(survey->workloads.v[i]->name), verdict
			};
		if (verdict == VERDICT_ERROR)
			status = EXIT_HARNESS;
		else if (verdict == VERDICT_CLEAN && status == EXIT_SKIPPED)
			status = EXIT_CLEAN;
		else if (verdict != VERDICT_CLEAN &&
			 verdict != VERDICT_SKIPPED && status != EXIT_HARNESS)
			status = EXIT_KERNEL;
	}
	return status;
}

static int choose_sequences(struct survey *survey,
			    const struct options *options)
{
	struct scenario_list *all = &survey->workloads;
	int err = scenarios_choose(all, options, SHIPPED_WORKLOADS);
	size_t workloads = all->n;

	survey->is_for_atlas = streq(options->format, "atlas");
	if (!err && survey->is_for_atlas && !options->args.n)
		err = scenarios_choose(all, options, SHIPPED_RACES);
	survey->scenarios = all->n - workloads;
	return err;
}

int cmd_coverage(const struct options *options)
{
	__autokernel struct kernel *kernel = NULL;
	__cleanup(free_survey) struct survey survey = {
		.session.options = options->machine,
		.coverage.schema = RESULT_SCHEMA,
	};
	__autobuf struct buf text = {};
	int status;

	if (choose_sequences(&survey, options))
		return EXIT_USAGE;
	kernel = kernel_for(options, NULL, &status);
	if (!kernel)
		return status;
	vec_for_each(workload, &survey.workloads)
		if (add_needed_modules(options, kernel, *workload))
			return EXIT_HARNESS;
	if (modules_add(kernel, &options->functions_of))
		return EXIT_HARNESS;
	strv_for_each(name, &options->functions_of) {
		if (!module_is_of_stack(kernel, *name)) {
			fail("this kernel has no RDMA module '%s'", *name);
			return EXIT_USAGE;
		}
	}
	survey.session.kernel = kernel;
	survey.coverage.kernel = xstrdup(kernel->release);
	survey.reaches = xzalloc(survey.workloads.n * sizeof(*survey.reaches));
	jobs_run(&(struct jobs){ survey.workloads.n, options->jobs,
				 &reach_codec, trace_workload, NULL, keep_reach,
				 &survey });
	status = list_workloads(&survey);
	if (add_modules(&survey, options))
		return EXIT_HARNESS;
	if (survey.is_for_atlas)
		render_atlas(&text, &survey);
	else
		render_coverage(&text, &survey.coverage,
				&options->functions_of);
	return print_either(options, &coverage_codec, &survey.coverage, &text) ?
		       EXIT_HARNESS :
		       status;
}
