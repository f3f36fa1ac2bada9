// SPDX-License-Identifier: GPL-2.0
/* rxerace points */
#include <stdlib.h>
#include <string.h>

#include "cmd/cmd.h"
#include "util/file.h"
#include "vm/kernel/callgraph.h"

/* Depth first, each function once, as far as the edge of the module. */
static void list_under(const struct call_graph *graph, const char *function,
		       int depth, struct json_object *list)
{
	strv_for_each(item, call_graph_callees(graph, function)) {
		const char *callee = *item;
		struct json_object *entry;
		bool seen = false;

		json_for_each(known, list, "functions")
			seen |= text_is(known, "function", callee);
		if (seen)
			continue;
		entry = append(list, "functions", json_object_new_object());
		set_text(entry, "function", callee);
		set_text(entry, "from", function);
		set_int(entry, "depth", depth);
		list_under(graph, callee, depth + 1, list);
	}
}

/* Only the running kernel knows what it will let us probe. */
static int ask_guest(struct session *session, const char *module,
		     struct json_object *list)
{
	__autofree char *text =
		xasprintf("needs module %s\na: read /\n", module);
	__autoscenario struct scenario *scenario =
		scenario_parse("points", text);
	__autojson struct json_object *run = session_run(session, scenario, 0);
	struct json_object *request = message_new("points");
	__autojson struct json_object *answer = NULL;
	__autostrv struct strv device_points = {};

	set(request, "functions", json_object_get(get(list, "functions")));
	answer = session_ask(session, request, run);
	if (!answer)
		return fail("the guest did not answer: %s",
			    get_text(item_of(run, "problems", 0), "text"));
	strv_split(&device_points, get_text(answer, "device_points"), "\n");
	set_strings(list, "device_points", &device_points);
	json_for_each(entry, list, "functions")
		set_text(entry, "refusal",
			 get_text(get(answer, "refusals"),
				  get_text(entry, "function")));
	return 0;
}

static void render_points(struct buf *out, struct json_object *list,
			  const char *function)
{
	if (!function) {
		json_for_each(point, list, "device_points")
			buf_printf(out, "%s\n", json_object_get_string(point));
		return;
	}
	buf_printf(out, "%s\n", function);
	json_for_each(entry, list, "functions") {
		buf_printf(out, "%*s%s", (int)get_int(entry, "depth") * 2, "",
			   get_text(entry, "function"));
		if (*get_text(entry, "refusal"))
			buf_printf(out, "  # no point: %s",
				   get_text(entry, "refusal"));
		buf_puts(out, "\n");
	}
}

int cmd_points(const struct options *options)
{
	const char *function = options->args.n ? options->args.v[0] : NULL;
	__autojson struct json_object *list = json_object_new_object();
	__cleanup(call_graph_free) struct call_graph graph = {};
	__autokernel struct kernel *kernel = NULL;
	__cleanup(session_end) struct session session = {
		.options = options->machine,
	};
	__autobuf struct buf out = {};
	int status;

	kernel = kernel_for(options, NULL, &status);
	if (!kernel)
		return status;
	session.kernel = kernel;
	set_int(list, "schema", RESULT_SCHEMA);
	set_text(list, "kernel", kernel->release);
	set(list, "functions", json_object_new_array());
	if (function) {
		if (call_graph_around(&graph, kernel, function))
			return EXIT_USAGE;
		list_under(&graph, function, 1, list);
	}
	if (ask_guest(&session, graph.module ?: "rdma_rxe", list))
		return EXIT_HARNESS;
	if (!function && !count_of(list, "device_points"))
		progress(
			"this kernel runs its own rxe, which has no device points");
	if (streq(options->format, "json"))
		buf_printf(&out, "%s\n", json_pretty(list));
	else
		render_points(&out, list, function);
	return print_out(buf_str(&out)) ? EXIT_HARNESS : EXIT_CLEAN;
}
