// SPDX-License-Identifier: GPL-2.0
/* The direct calls in a module, read from its machine code. */
#include <stdlib.h>
#include <string.h>

#include "util/file.h"
#include "util/json.h"
#include "util/spawn.h"
#include "vm/machine/pack.h"

static const char *const searched_modules[] = {
	"*/infiniband/core/*",
	"*/rdma_rxe.ko*",
	"*/net/rds/*",
	"*/net/smc/*",
	"*/nvme*rdma.ko*",
	"*/infiniband/ulp/*",
	"*/net/sunrpc/xprtrdma/*",
};

/* Instrumentation and thunks, which no one would stop at. */
static const char *const ignored_callees[] = {
	"__fentry__", "__x86_*",   "__stack_chk*", "__asan_*",
	"__msan_*",   "__kasan_*", "__ubsan_*",	   "__SCT__*",
	"__fortify*", "rxerace_*", "__rxerace_*",  ".*",
};

static void add_call(struct json_object *graph, const char *caller,
		     const char *target)
{
	__autofree char *callee = xstrndup(target, strcspn(target, "-+>"));

	if (*caller && !streq(caller, callee) && !strstr(callee, ".cold") &&
	    !matches_any(ignored_callees, callee))
		append(graph, caller, new_text(callee));
}

/* A function's cold part counts as the function. */
static void begin_function(struct json_object *graph, char *function,
			   size_t size, const char *label)
{
	copy_string(function, label, size);
	function[strcspn(function, ">")] = '\0';
	if (ends_with(function, ".cold"))
		function[strlen(function) - strlen(".cold")] = '\0';
	if (!get(graph, function))
		set(graph, function, json_object_new_array());
}

static void read_disassembly(struct json_object *graph, const char *text)
{
	__autostrv struct strv lines = {};
	char function[256] = "";

	strv_split(&lines, text, "\n");
	for (size_t i = 0; i + 1 < lines.n; i++) {
		const char *line = lines.v[i], *label = strchr(line, '<');
		/* A call to another file has its target on the next line. */
		const char *relocation = strstr(lines.v[i + 1], "R_X86_64_P");

		if (label && ends_with(line, ">:"))
			begin_function(graph, function, sizeof(function),
				       label + 1);
		if (!label ||
		    !(strstr(line, "\tcall") || strstr(line, "\tjmp")))
			continue;
		if (relocation && strchr(relocation, '\t'))
			add_call(graph, function, strchr(relocation, '\t') + 1);
		else if (!strchr(label, '+'))
			add_call(graph, function, label + 1);
	}
}

static struct json_object *graph_if_defined(const char *path,
					    const char *function)
{
	__autobuf struct buf contents = {};
	__autobuf struct buf text = {};
	struct json_object *graph;
	DEFINE_SCRATCH_FILE(copy);

	if (read_module(path, &contents) ||
	    !memmem(contents.data, contents.len, function,
		    strlen(function) + 1) ||
	    scratch_open(&copy, &contents))
		return NULL;
	capture(ARGV("objdump", "-dr", "--no-show-raw-insn", copy.path), &text);
	graph = json_object_new_object();
	read_disassembly(graph, buf_str(&text));
	if (get(graph, function))
		return graph;
	json_object_put(graph);
	return NULL;
}

struct json_object *call_graph_around(const struct kernel *kernel,
				      const char *function, char **module)
{
	__autostrv struct strv paths = {};

	if (list_modules(kernel, &paths))
		return NULL;
	strv_for_each(path, &paths) {
		__autofree char *own = xasprintf("%s%s", kernel->dir, *path);
		__autofree char *chosen = NULL;
		struct json_object *graph;

		if (!matches_any(searched_modules, *path))
			continue;
		chosen = modules_override(kernel, own);
		graph = graph_if_defined(chosen, function);
		if (graph) {
			*module = xstrndup(base_name(*path),
					   strcspn(base_name(*path), "."));
			return graph;
		}
	}
	fail("no RDMA module of this kernel has a function '%s'; it may be inlined or built in",
	     function);
	return NULL;
}
