// SPDX-License-Identifier: GPL-2.0
#include <stdlib.h>
#include <string.h>

#include "triage/triage.h"

#define RECIPES "ctl/triage/recipes.txt"
#define SEPARATORS " \t\n+()[]:,"

asm(".section .rodata; recipes: .incbin \"" RECIPES "\"; .byte 0; .previous");

enum flavor report_flavor(const struct report *report)
{
	switch (report->kind) {
	case REPORT_KMSAN:
		return FLAVOR_KMSAN;
	case REPORT_KASAN:
	case REPORT_LOCKDEP:
	case REPORT_ATOMIC_SLEEP:
	case REPORT_LIST:
	case REPORT_LEAK:
	case REPORT_UBSAN:
	/* No flavor has these two, but KASAN sees the harm that they warn of. */
	case REPORT_KFENCE:
	case REPORT_KCSAN:
		return FLAVOR_KASAN;
	case REPORT_OOPS:
		/* KASAN's shadow turns a NULL dereference into another fault. */
		return strstr(report->text, "KASAN") ? FLAVOR_KASAN :
						       FLAVOR_STOCK;
	default:
		return FLAVOR_STOCK;
	}
}

static bool any_matches(const char *patterns, const struct strv *functions)
{
	__autostrv struct strv list = {};

	strv_split(&list, patterns, " ");
	strv_for_each(pattern, &list)
		strv_for_each(function, functions)
			if (wildcard_match(*pattern, *function))
				return true;
	return false;
}

/* The functions of all the report's stacks: each is followed by its offset. */
static void list_functions(const struct report *report, struct strv *functions)
{
	for (const char *end = report->text; (end = strstr(end, "+0x"));
	     end++) {
		const char *start = end;

		while (start > report->text && !strchr(SEPARATORS, start[-1]))
			start--;
		if (start - report->text < 2 || !skip_prefix(start - 2, "? "))
			strv_addf(functions, "%.*s", (int)strcspn(start, ".+"),
				  start);
	}
}

/* The index of the recipe's first line, or 0. */
static size_t find_recipe(const struct strv *lines,
			  const struct strv *functions)
{
	strv_for_each(line, lines)
		if (skip_prefix(*line, "frames ") &&
		    any_matches(*line + strlen("frames "), functions))
			return line - lines->v + 1;
	return 0;
}

static void consider_racer(struct draft *draft, const char *rule,
			   const struct strv *functions)
{
	const char *condition = strstr(rule, " if ");

	rule += strspn(rule, " ");
	if (!draft->with &&
	    (!condition || any_matches(condition + 4, functions)))
		draft->with = condition ? xstrndup(rule, condition - rule) :
					  xstrdup(rule);
}

/* The bug as a kernel of ours would name it, if that can be told. */
static void write_bug(struct buf *text, const struct report *report)
{
	enum flavor flavor = report_flavor(report);
	const char *place = strstr(report->title, " in ");

	if (report->untitled || report->kind == REPORT_KCSAN)
		return;
	if (report->kind == REPORT_KFENCE)
		buf_printf(text, "bug     KASAN: *%s\n", place ?: "");
	else if (flavor == FLAVOR_STOCK || skip_prefix(report->title, "K"))
		buf_printf(text, "bug     %s\n", report->title);
	else
		buf_printf(text, "bug     %s: %s\n", flavor_names[flavor],
			   report->title);
}

static void write_draft(struct draft *draft, const struct report *report,
			char *const *line, const struct strv *functions,
			const char *actors)
{
	struct buf text = {};
	bool in_steps = false;

	buf_puts(&text, "title   Drafted from a report\n");
	write_bug(&text, report);
	buf_printf(&text, "device  r0 192.0.2.1/24\n%s", actors);
	for (; *line && !skip_prefix(*line, "frames "); line++) {
		bool is_step = (*line)[strcspn(*line, ": ")] == ':';

		if (skip_prefix(*line, "with ")) {
			consider_racer(draft, *line + strlen("with "),
				       functions);
			continue;
		}
		buf_printf(&text, "%s%s\n", is_step && !in_steps ? "\n" : "",
			   *line);
		in_steps |= is_step;
	}
	free(draft->text);
	draft->text = buf_take(&text);
}

void draft_make(struct draft *draft, const struct report *report, bool compat)
{
	__autoscenario struct scenario *parsed = NULL;
	__autostrv struct strv functions = {};
	__autostrv struct strv lines = {};
	struct scenario_error error;
	size_t start;

	strv_split(&lines, recipes, "\n");
	list_functions(report, &functions);
	start = find_recipe(&lines, &report->stack) ?:
			find_recipe(&lines, &functions);
	if (!start)
		return;
	if (compat) {
		write_draft(draft, report, lines.v + start, &functions,
			    "actor   app 32-bit\n");
		parsed = scenario_try("draft", draft->text, &error);
		free(error.text);
	}
	/* Not every operation has a 32-bit form. */
	if (!parsed)
		write_draft(draft, report, lines.v + start, &functions, "");
}

void draft_free(struct draft *draft)
{
	free(draft->text);
	free(draft->with);
}

/* Shared operations show that a scenario goes the way the report's stack did. */
int match_score(const struct scenario *scenario, const struct report *report)
{
	__autoscenario struct scenario *drafted = NULL;
	__cleanup(draft_free) struct draft draft = {};
	int score = 1;

	if (!scenario_names_bug(scenario, report->title))
		return 0;
	draft_make(&draft, report, false);
	drafted = draft.text ? scenario_parse("draft", draft.text) : NULL;
	for (size_t i = 0; drafted && i < drafted->steps.n; i++) {
		vec_for_each(step, &scenario->steps) {
			if (step->op == drafted->steps.v[i].op) {
				score++;
				break;
			}
		}
	}
	return score;
}
