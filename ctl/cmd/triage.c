// SPDX-License-Identifier: GPL-2.0
/* rxerace triage */
#include <stdlib.h>
#include <string.h>

#include "cmd/cmd.h"
#include "render/render.h"
#include "triage/triage.h"
#include "util/file.h"

#define DRAFT_NAME "draft.race"

static int read_report(struct pasted *pasted, const struct strv *args)
{
	bool from_stdin = !args->n || streq(args->v[0], "-");
	const char *name = from_stdin ? "standard input" : args->v[0];
	FILE *file = from_stdin ? stdin : fopen(name, "re");
	int err;

	if (!file)
		return fail_at(name, 0, "%m");
	err = pasted_read(pasted, file, name);
	fclose(file);
	if (!err && !pasted->reports.n)
		return fail_at(name, 0, "there is no kernel report in it");
	return err;
}

static void add_matches(struct json_object *answer, const struct report *report,
			const struct scenario_list *scenarios)
{
	__autofree int *scores = xzalloc(scenarios->n * sizeof(*scores));

	set(answer, "scenarios", json_object_new_array());
	for (size_t i = 0; i < scenarios->n; i++)
		scores[i] = match_score(scenarios->v[i], report);
	while (scenarios->n) {
		size_t best = 0;

		for (size_t i = 1; i < scenarios->n; i++)
			if (scores[i] > scores[best])
				best = i;
		if (!scores[best])
			return;
		append(answer, "scenarios", new_text(scenarios->v[best]->name));
		scores[best] = 0;
	}
}

/* Of the kernels that rxerace can fetch, the nearest that is no older. */
static const char *nearest_kernel(const char *release)
{
	char *dot;
	long major = strtol(release ?: "", &dot, 10);
	long version =
		major * 100 + (*dot == '.' ? strtol(dot + 1, NULL, 10) : 0);

	if (!major || version > 612)
		return "newest";
	return version > 601 ? "debian-6.12" : "debian-6.1";
}

static void add_draft(struct json_object *answer, const struct pasted *pasted,
		      const char *dir)
{
	__cleanup(draft_free) struct draft draft = {};
	__autobuf struct buf command = {};
	bool explores;

	draft_make(&draft, pasted->reports.v, pasted->compat);
	if (!draft.text)
		return;
	set_text(answer, "draft", draft.text);
	if (draft.with)
		set_text(answer, "with", draft.with);
	/* A KMSAN kernel has no function tracer; its reports seldom need a race. */
	explores = !text_is(answer, "flavor", "kmsan");
	buf_printf(&command,
		   "rxerace %s %s%s" DRAFT_NAME " --kernel %s --flavor %s",
		   explores ? "explore" : "run", dir ?: "", dir ? "/" : "",
		   get_text(answer, "nearest_kernel"),
		   get_text(answer, "flavor"));
	if (explores && draft.with)
		buf_printf(&command, " --with '%s'", draft.with);
	set_text(answer, "next", command.data);
}

static struct json_object *examine(const struct pasted *pasted,
				   const struct scenario_list *scenarios,
				   const char *dir)
{
	const struct report *report = pasted->reports.v;
	struct json_object *answer = json_object_new_object();

	set_int(answer, "schema", RESULT_SCHEMA);
	/* With no "PID:" line it is a piece of some report, whose title is lost. */
	set_text(answer, "title",
		 report->untitled && !report->pid ? "" : report->title);
	set_strings(answer, "stack", &report->stack);
	set_text(answer, "kernel", pasted->kernel ?: "");
	set_text(answer, "nearest_kernel", nearest_kernel(pasted->kernel));
	set_text(answer, "flavor", flavor_names[report_flavor(report)]);
	set_bool(answer, "compat", pasted->compat);
	set(answer, "later_titles", json_object_new_array());
	for (size_t i = 1; i < pasted->reports.n; i++)
		append(answer, "later_titles",
		       new_text(pasted->reports.v[i].title));
	add_matches(answer, report, scenarios);
	if (!count_of(answer, "scenarios"))
		add_draft(answer, pasted, dir);
	return answer;
}

static void put_list(struct buf *text, const char *label,
		     struct json_object *answer, const char *key)
{
	json_for_each(item, answer, key)
		buf_printf(text, "%-11s%s\n", item_index ? "" : label,
			   json_object_get_string(item));
}

static void render_answer(struct buf *out, struct json_object *answer,
			  bool saved)
{
	__autobuf struct buf text = {};

	buf_printf(&text, "title:     %s\n",
		   *get_text(answer, "title") ? get_text(answer, "title") :
						"none; there is only a stack");
	put_list(&text, "stack:", answer, "stack");
	buf_printf(&text, "kernel:    %s; the nearest is --kernel %s\n",
		   *get_text(answer, "kernel") ? get_text(answer, "kernel") :
						 "not named",
		   get_text(answer, "nearest_kernel"));
	buf_printf(&text, "flavor:    %s%s\n", get_text(answer, "flavor"),
		   get_bool(answer, "compat") ? ", from a 32-bit process" : "");
	put_list(&text, "later:", answer, "later_titles");
	put_list(&text, "scenarios:", answer, "scenarios");
	put_lines(out, "", text.data);
	if (count_of(answer, "scenarios"))
		return;
	if (!get(answer, "draft")) {
		buf_puts(
			out,
			"\nNo scenario matches, and none can be drafted: the stack holds no RDMA command that rxerace knows.\n");
		return;
	}
	buf_printf(out, "\nNo scenario matches. %s " DRAFT_NAME ":\n\n",
		   saved ? "This is saved as" : "Save this as");
	put_lines(out, "    ", get_text(answer, "draft"));
	buf_printf(out, "\nThen: %s\n", get_text(answer, "next"));
}

static int save_answer(const char *dir, struct json_object *answer)
{
	__autofree char *json = xasprintf("%s/triage.json", dir);
	__autofree char *draft = xasprintf("%s/" DRAFT_NAME, dir);

	return json_save(json, answer) ||
	       (get(answer, "draft") &&
		write_text(draft, get_text(answer, "draft")));
}

int cmd_triage(const struct options *options)
{
	__cleanup(scenarios_free) struct scenario_list scenarios = {};
	__cleanup(pasted_free) struct pasted pasted = {};
	__autojson struct json_object *answer = NULL;
	__autobuf struct buf out = {};

	if (read_report(&pasted, &options->args) || !pasted.reports.v ||
	    scenarios_read(&scenarios, &(struct strv){}))
		return EXIT_USAGE;
	answer = examine(&pasted, &scenarios, options->out);
	if (streq(options->format, "json"))
		buf_printf(&out, "%s\n", json_pretty(answer));
	else
		render_answer(&out, answer, options->out);
	if (print_out(out.data) ||
	    (options->out && save_answer(options->out, answer)))
		return EXIT_HARNESS;
	return EXIT_CLEAN;
}
