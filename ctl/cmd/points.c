// SPDX-License-Identifier: GPL-2.0
/* rxerace points */
#include <stdlib.h>

#include "cmd/cmd.h"
#include "running/session.h"
#include "scenario/provider.h"
#include "vm/kernel/callgraph.h"

/* @refusal says why it cannot be a point, or is "". */
struct callee {
	char *function;
	char *from;
	int depth;
	char *refusal;
};

struct point_list {
	int schema;
	char *kernel;
	VEC(struct callee) functions;
	struct strv device_points;
};

static const struct member callee_members[] = {
	MEMBER(callee, function, ALWAYS),
	MEMBER(callee, from, ALWAYS),
	MEMBER(callee, depth, ALWAYS),
	MEMBER(callee, refusal, ALWAYS),
};
static const struct codec callee_codec = CODEC(callee);

static const struct member point_list_members[] = {
	MEMBER(point_list, schema, ALWAYS),
	MEMBER(point_list, kernel, ALWAYS),
	LIST_MEMBER(point_list, functions, callee, ALWAYS),
	MEMBER(point_list, device_points, ALWAYS),
};
static const struct codec point_list_codec = CODEC(point_list);

static void clear_list(struct point_list *list)
{
	codec_clear(&point_list_codec, list);
}

static bool is_listed(const struct point_list *list, const char *function)
{
	vec_for_each(callee, &list->functions)
		if (streq(callee->function, function))
			return true;
	return false;
}

/* Depth first, each function once, as far as the edge of the module. */
static void list_under(const struct call_graph *graph, const char *function,
		       int depth, struct point_list *list)
{
	strv_for_each(name, call_graph_callees(graph, function)) {
		if (is_listed(list, *name))
			continue;
		*vec_push(&list->functions) =
			(struct callee){ xstrdup(*name), xstrdup(function),
					 depth };
		list_under(graph, *name, depth + 1, list);
	}
}

/* Only the running kernel knows what it will let us probe. */
static int ask_guest(struct session *session, const char *module,
		     struct point_list *list)
{
	__autofree char *text =
		xasprintf("needs module %s\na: read /\n", module);
	__autoscenario struct scenario *scenario =
		scenario_parse("points", text);
	__autorun struct run *run = session_run(session, scenario, 0);
	__automessage struct message request = { REQUEST_POINTS, .points = {} };
	__automessage struct message answer = {};

	vec_for_each(callee, &list->functions)
		strv_add(&request.points.functions, callee->function);
	if (!session_ask(session, &request, &answer, run))
		return fail("the guest did not answer: %s",
			    run_first_problem(run));
	list->device_points = take_over(&answer.done.device_points);
	vec_for_each(callee, &list->functions)
		callee->refusal = xstrdup(
			pairs_get(&answer.done.refusals, callee->function));
	return 0;
}

static void render_points(struct buf *out, const struct point_list *list,
			  const char *function)
{
	if (!function) {
		strv_for_each(point, &list->device_points)
			buf_printf(out, "%s\n", *point);
		return;
	}
	buf_printf(out, "%s\n", function);
	vec_for_each(callee, &list->functions) {
		buf_printf(out, "%*s%s", callee->depth * 2, "",
			   callee->function);
		if (*callee->refusal)
			buf_printf(out, "  # no point: %s", callee->refusal);
		buf_puts(out, "\n");
	}
}

int cmd_points(const struct options *options)
{
	const char *function = options->args.n ? options->args.v[0] : NULL;
	__cleanup(clear_list) struct point_list list = { RESULT_SCHEMA };
	__cleanup(call_graph_free) struct call_graph graph = {};
	__autokernel struct kernel *kernel = NULL;
	__cleanup(session_end) struct session session = {
		.options = options->machine,
	};
	__autobuf struct buf text = {};
	int status;

	kernel = kernel_for(options, NULL, &status);
	if (!kernel)
		return status;
	session.kernel = kernel;
	list.kernel = xstrdup(kernel->release);
	if (function) {
		if (call_graph_around(&graph, kernel, function))
			return EXIT_USAGE;
		list_under(&graph, function, 1, &list);
	}
	if (ask_guest(&session, graph.module ?: DEFAULT_PROVIDER->module,
		      &list))
		return EXIT_HARNESS;
	if (!function && !list.device_points.n)
		progress(
			"this kernel runs its own %s, which has no device points",
			DEFAULT_PROVIDER->link_type);
	render_points(&text, &list, function);
	return print_either(options, &point_list_codec, &list, &text) ?
		       EXIT_HARNESS :
		       EXIT_CLEAN;
}
