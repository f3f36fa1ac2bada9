// SPDX-License-Identifier: GPL-2.0
/* rxerace triage */
#include <stdlib.h>
#include <string.h>

#include "cmd/aimed.h"
#include "render/render.h"
#include "util/file.h"

#define DRAFT_NAME "draft.race"
#define SHOWN_WORKLOADS 5

/*
 * docs/reproduce.md describes each member. Those from @draft to @subject may be NULL.
 * For a mailbox, the first report's diagnosis also lists all, as @reports.
 */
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
	struct strv workloads;
	struct aimed aimed;
	char *draft;
	char *with;
	char *next;
	char *subject;
	VEC(struct diagnosis) reports;
};

static const struct codec diagnosis_codec;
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
	MEMBER(diagnosis, workloads, ALWAYS),
	MEMBER(diagnosis, aimed.in_reach, ALWAYS),
	LIST_MEMBER(diagnosis, aimed.unreached, unreached, ALWAYS),
	MEMBER(diagnosis, draft, OPTIONAL),
	MEMBER(diagnosis, with, OPTIONAL),
	MEMBER(diagnosis, next, OPTIONAL),
	MEMBER(diagnosis, subject, OPTIONAL),
	LIST_MEMBER(diagnosis, reports, diagnosis, OPTIONAL),
};
static const struct codec diagnosis_codec = CODEC(diagnosis);

static void clear_diagnosis(struct diagnosis *diagnosis)
{
	codec_clear(&diagnosis_codec, diagnosis);
}

static char *next_command(const struct diagnosis *answer, const struct aim *aim,
			  const char *dir)
{
	/* A KMSAN kernel has no function tracer; its reports seldom need a race. */
	bool explores = answer->flavor != FLAVOR_KMSAN;
	__autofree char *aims = strv_join(&aim->functions[AIM_FAULT], ",");
	struct buf command = {};

	buf_printf(&command,
		   "rxerace %s %s%s" DRAFT_NAME " --kernel %s --flavor %s",
		   explores ? "explore" : "run", dir ?: "", dir ? "/" : "",
		   answer->nearest_kernel, flavor_names[answer->flavor]);
	if (explores)
		buf_printf(&command, " --against all --first --budget 300%s%s",
			   *aims ? " --aim " : "", aims);
	return buf_take(&command);
}

static void add_workloads(struct diagnosis *answer,
			  const struct catalogue *catalogue,
			  const struct clues *clues,
			  const struct pasted *pasted, const char *dir)
{
	__cleanup(scenarios_forget) struct scenario_list ranked = {};
	__cleanup(draft_free) struct draft draft = {};
	__cleanup(aim_free) struct aim aim = {};

	aim_at_clues(&aim, catalogue, clues);
	workloads_for(&ranked, catalogue, &aim);
	for (size_t i = 0; i < ranked.n && i < SHOWN_WORKLOADS; i++)
		strv_add(&answer->workloads, ranked.v[i]->name);
	if (!answer->scenarios.n)
		draft_make(&draft, catalogue, &aim, pasted);
	if (!draft.text)
		return;
	answer->draft = take_over(&draft.text);
	answer->with = take_over(&draft.with);
	answer->next = next_command(answer, &aim, dir);
}

static struct diagnosis examine(const struct letter *letter,
				const struct catalogue *catalogue,
				const char *dir)
{
	__cleanup(scenarios_forget) struct scenario_list matches = {};
	const struct pasted *pasted = &letter->pasted;
	const struct report *report = pasted->reports.v;
	__autoclues struct clues clues = {};
	struct diagnosis answer = {
		.schema = RESULT_SCHEMA,
		.kernel = xstrdup(pasted->kernel ?: ""),
		.nearest_kernel = xstrdup(nearest_kernel(pasted->kernel)),
		.flavor = report_flavor(report),
		.compat = pasted->compat,
	};

	clues_of_pasted(&clues, pasted);
	answer.title = xstrdup(clues.title);
	replace_text(&answer.subject, letter->mail.subject);
	strv_add_all(&answer.stack, &report->stack);
	vec_for_each_after(later, report, &pasted->reports)
		strv_add(&answer.later_titles, later->title);
	matching_scenarios(&matches, catalogue, &clues);
	vec_for_each(scenario, &matches)
		strv_add(&answer.scenarios, (*scenario)->name);
	judge_reach(&answer.aimed, catalogue, &clues);
	if (answer.aimed.in_reach)
		add_workloads(&answer, catalogue, &clues, pasted, dir);
	return answer;
}

static void put_list(struct buf *text, const char *label,
		     const struct strv *list)
{
	strv_for_each(item, list)
		buf_printf(text, "%-11s%s\n", item == list->v ? label : "",
			   *item);
}

static const char *title_of(const struct diagnosis *answer)
{
	return *answer->title ? answer->title : "none; there is only a stack";
}

static void put_draft(struct buf *text, const struct diagnosis *answer,
		      bool saved)
{
	if (!answer->draft) {
		buf_printf(
			text,
			"\nNo scenario matches, and none can be drafted: no workload %s.\n",
			answer->aimed.in_reach ?
				"takes the report's own path" :
				"reaches the report's functions");
		return;
	}
	buf_printf(
		text,
		"\nNo scenario matches. 'rxerace reproduce' will search for one.\n"
		"To search by hand, %s " DRAFT_NAME ":\n\n",
		saved ? "start from" : "save this as");
	put_lines(text, "    ", answer->draft);
	buf_printf(text, "\nThen: %s\n", answer->next);
}

static void render_answer(struct buf *text, const struct diagnosis *answer,
			  bool saved)
{
	buf_printf(text, "title:     %s\n", title_of(answer));
	put_list(text, "stack:", &answer->stack);
	buf_printf(text, "kernel:    %s; the nearest is --kernel %s\n",
		   *answer->kernel ? answer->kernel : "not named",
		   answer->nearest_kernel);
	buf_printf(text, "flavor:    %s%s\n", flavor_names[answer->flavor],
		   answer->compat ? ", from a 32-bit process" : "");
	put_list(text, "later:", &answer->later_titles);
	put_list(text, "scenarios:", &answer->scenarios);
	if (answer->scenarios.n)
		return;
	put_list(text, "workloads:", &answer->workloads);
	vec_for_each(unreached, &answer->aimed.unreached)
		buf_printf(text, "%-11s%s %s\n",
			   unreached == answer->aimed.unreached.v ?
				   "unreached:" :
				   "",
			   unreached->function,
			   absence_reasons[unreached->why]);
	put_draft(text, answer, saved);
}

static void render_line(struct buf *text, const struct diagnosis *answer)
{
	const struct unreached *unreached = answer->aimed.unreached.v;

	buf_printf(text,
		   "%s: ", *answer->title ? answer->title : "a bare stack");
	if (answer->scenarios.n)
		buf_printf(text, "scenario %s\n", answer->scenarios.v[0]);
	else if (answer->workloads.n)
		buf_printf(text, "try workload %s\n", answer->workloads.v[0]);
	else if (unreached)
		buf_printf(text, "out of reach, since %s %s\n",
			   unreached->function,
			   absence_reasons[unreached->why]);
	else
		buf_puts(text, "it has no stack to aim at\n");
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
	__cleanup(catalogue_free) struct catalogue catalogue = {};
	__cleanup(clear_diagnosis) struct diagnosis answer = {};
	__cleanup(letters_free) struct letters letters = {};
	__autobuf struct buf text = {};
	__autobuf struct buf safe = {};
	int status;

	if (letters_read(&letters, options->args.n ? options->args.v[0] : "-",
			 false) ||
	    !letters.v)
		return EXIT_USAGE;
	status = catalogue_read(&catalogue);
	if (status)
		return status;
	answer = examine(letters.v, &catalogue, options->out);
	for (size_t i = 0; letters.n > 1 && i < letters.n; i++) {
		struct diagnosis *each = vec_push(&answer.reports);

		*each = examine(&letters.v[i], &catalogue, NULL);
		render_line(&text, each);
	}
	if (letters.n == 1)
		render_answer(&text, &answer, options->out);
	put_lines(&safe, "", buf_str(&text));
	if (print_either(options, &diagnosis_codec, &answer, &safe) ||
	    (options->out && save_answer(options->out, &answer)))
		return EXIT_HARNESS;
	return EXIT_CLEAN;
}
