// SPDX-License-Identifier: GPL-2.0
/* rxerace triage */
#include <stdlib.h>
#include <string.h>

#include "cmd/cmd.h"
#include "render/render.h"
#include "triage/triage.h"
#include "util/file.h"

#define DRAFT_NAME "draft.race"

/* docs/explore.md describes each member. The last three may be NULL. */
struct diagnosis {
	int schema;
	char *title;
	struct strv stack;
	char *kernel;
	char *nearest_kernel;
	enum flavor flavor;
	bool compat;
	struct strv later_titles;
	struct strv scenarios;
	char *draft;
	char *with;
	char *next;
};

static const struct member diagnosis_members[] = {
	MEMBER(diagnosis, schema, ALWAYS),
	MEMBER(diagnosis, title, ALWAYS),
	MEMBER(diagnosis, stack, ALWAYS),
	MEMBER(diagnosis, kernel, ALWAYS),
	MEMBER(diagnosis, nearest_kernel, ALWAYS),
	ENUM_MEMBER(diagnosis, flavor, flavor_names, ALWAYS),
	MEMBER(diagnosis, compat, ALWAYS),
	MEMBER(diagnosis, later_titles, ALWAYS),
	MEMBER(diagnosis, scenarios, ALWAYS),
	MEMBER(diagnosis, draft, OPTIONAL),
	MEMBER(diagnosis, with, OPTIONAL),
	MEMBER(diagnosis, next, OPTIONAL),
};
static const struct codec diagnosis_codec = CODEC(diagnosis);

static void clear_diagnosis(struct diagnosis *diagnosis)
{
	codec_clear(&diagnosis_codec, diagnosis);
}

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

static void add_matches(struct strv *names, const struct report *report,
			const struct scenario_list *scenarios)
{
	__autofree int *scores = xzalloc(scenarios->n * sizeof(*scores));

	for (size_t i = 0; i < scenarios->n; i++)
		scores[i] = match_score(scenarios->v[i], report);
	while (scenarios->n) {
		size_t best = 0;

		for (size_t i = 1; i < scenarios->n; i++)
			if (scores[i] > scores[best])
				best = i;
		if (!scores[best])
			return;
		strv_add(names, scenarios->v[best]->name);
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

static void add_draft(struct diagnosis *answer, const struct pasted *pasted,
		      const char *dir)
{
	/* A KMSAN kernel has no function tracer; its reports seldom need a race. */
	bool explores = answer->flavor != FLAVOR_KMSAN;
	__cleanup(draft_free) struct draft draft = {};
	struct buf command = {};

	draft_make(&draft, pasted->reports.v, pasted->compat);
	if (!draft.text)
		return;
	replace_text(&answer->draft, draft.text);
	replace_text(&answer->with, draft.with);
	buf_printf(&command,
		   "rxerace %s %s%s" DRAFT_NAME " --kernel %s --flavor %s",
		   explores ? "explore" : "run", dir ?: "", dir ? "/" : "",
		   answer->nearest_kernel, flavor_names[answer->flavor]);
	if (explores && draft.with)
		buf_printf(&command, " --with '%s'", draft.with);
	answer->next = buf_take(&command);
}

static struct diagnosis examine(const struct pasted *pasted,
				const struct scenario_list *scenarios,
				const char *dir)
{
	const struct report *report = pasted->reports.v;
	/* With no "PID:" line it is a piece of some report, whose title is lost. */
	bool is_piece = report->untitled && !report->pid;
	struct diagnosis answer = {
		.schema = RESULT_SCHEMA,
		.title = xstrdup(is_piece ? "" : report->title),
		.kernel = xstrdup(pasted->kernel ?: ""),
		.nearest_kernel = xstrdup(nearest_kernel(pasted->kernel)),
		.flavor = report_flavor(report),
		.compat = pasted->compat,
	};

	strv_add_all(&answer.stack, &report->stack);
	vec_for_each_after(later, report, &pasted->reports)
		strv_add(&answer.later_titles, later->title);
	add_matches(&answer.scenarios, report, scenarios);
	if (!answer.scenarios.n)
		add_draft(&answer, pasted, dir);
	return answer;
}

static void put_list(struct buf *text, const char *label,
		     const struct strv *list)
{
	strv_for_each(item, list)
		buf_printf(text, "%-11s%s\n", item == list->v ? label : "",
			   *item);
}

static void render_answer(struct buf *out, const struct diagnosis *answer,
			  bool saved)
{
	__autobuf struct buf text = {};

	buf_printf(&text, "title:     %s\n",
		   *answer->title ? answer->title :
				    "none; there is only a stack");
	put_list(&text, "stack:", &answer->stack);
	buf_printf(&text, "kernel:    %s; the nearest is --kernel %s\n",
		   *answer->kernel ? answer->kernel : "not named",
		   answer->nearest_kernel);
	buf_printf(&text, "flavor:    %s%s\n", flavor_names[answer->flavor],
		   answer->compat ? ", from a 32-bit process" : "");
	put_list(&text, "later:", &answer->later_titles);
	put_list(&text, "scenarios:", &answer->scenarios);
	put_lines(out, "", text.data);
	if (answer->scenarios.n)
		return;
	if (!answer->draft) {
		buf_puts(
			out,
			"\nNo scenario matches, and none can be drafted: the stack holds no RDMA command that rxerace knows.\n");
		return;
	}
	buf_printf(out, "\nNo scenario matches. %s " DRAFT_NAME ":\n\n",
		   saved ? "This is saved as" : "Save this as");
	put_lines(out, "    ", answer->draft);
	buf_printf(out, "\nThen: %s\n", answer->next);
}

static int save_answer(const char *dir, const struct diagnosis *answer)
{
	__autofree char *json = codec_pretty(&diagnosis_codec, answer);
	__autofree char *path = xasprintf("%s/triage.json", dir);
	__autofree char *draft = xasprintf("%s/" DRAFT_NAME, dir);

	return write_text(path, json) ||
	       (answer->draft && write_text(draft, answer->draft));
}

int cmd_triage(const struct options *options)
{
	__cleanup(scenarios_free) struct scenario_list scenarios = {};
	__cleanup(clear_diagnosis) struct diagnosis answer = {};
	__cleanup(pasted_free) struct pasted pasted = {};
	__autobuf struct buf text = {};

	if (read_report(&pasted, &options->args) || !pasted.reports.v ||
	    scenarios_choose(&scenarios, &(struct options){}, SHIPPED_RACES))
		return EXIT_USAGE;
	answer = examine(&pasted, &scenarios, options->out);
	render_answer(&text, &answer, options->out);
	if (print_either(options, &diagnosis_codec, &answer, &text) ||
	    (options->out && save_answer(options->out, &answer)))
		return EXIT_HARNESS;
	return EXIT_CLEAN;
}
