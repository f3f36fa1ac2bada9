// SPDX-License-Identifier: GPL-2.0
/* The transcript that a person reads. */
#include <stdlib.h>
#include <string.h>

#include "render/render.h"

#define MAX_STEP_COLUMN 52
#define MAX_STACK_FRAMES 12
#define SHOWN_CONSOLE_BYTES 6000
#define DETAIL "          "

/* What lies under a system call or a kernel thread says nothing. */
static bool is_entry_frame(const char *frame)
{
	static const char *const patterns[] = {
		"vfs_*",	 "ksys_*",
		"__x64_sys_*",	 "__ia32_sys_*",
		"do_syscall_*",	 "__sys_*",
		"worker_thread", "process_scheduled_works",
	};

	return matches_any(patterns, frame);
}

size_t telling_frames(const struct strv *stack)
{
	for (size_t i = 1; i < stack->n; i++)
		if (is_entry_frame(stack->v[i]))
			return i;
	return stack->n;
}

static void put_stack(struct buf *out, const char *first_prefix,
		      const struct strv *stack, size_t limit)
{
	size_t count = telling_frames(stack);

	for (size_t i = 0; i < limit && i < count; i++)
		buf_printf(out, DETAIL "%-*s%s\n", (int)strlen(first_prefix),
			   i ? "" : first_prefix, stack->v[i]);
}

static char *step_heading(const struct taken_step *step)
{
	if (step->setup)
		return xstrdup(step->text);
	return xasprintf("%s: %s", step->actor, step->text);
}

static void put_step(struct buf *out, const struct taken_step *step, int column)
{
	__autofree char *heading = step_heading(step);
	__autofree char *outcome = step_outcome(step);
	__autobuf struct buf line = {};

	buf_printf(&line, "%5d  %-*s  -> %s", step->line, column, heading,
		   outcome);
	if (step->window_gone)
		buf_puts(&line, "  (the window is gone)");
	if (!step->as_written && *step->expected)
		buf_printf(&line, "  (expected %s)", step->expected);
	put_lines(out, "", line.data);
	put_stack(out, step->ending == ENDING_BLOCKED ? "waits in " : "under ",
		  &step->stack, MAX_STACK_FRAMES);
	put_lines(out, DETAIL "| ", step->output ?: "");
}

static void put_steps(struct buf *out, const struct run *run)
{
	int column = 0;

	vec_for_each(step, &run->steps) {
		__autofree char *heading = step_heading(step);
		int len = (int)strlen(heading);

		if (len > column && len <= MAX_STEP_COLUMN)
			column = len;
	}
	vec_for_each(step, &run->steps)
		put_step(out, step, column);
}

/* The boot's first report is given in full as well as the run's. */
static void put_reports(struct buf *out, const struct run *run)
{
	vec_for_each(report, &run->reports) {
		if (report != run->reports.v &&
		    report != run_shown_report(run)) {
			buf_printf(out, "  and later: %s\n", report->title);
			continue;
		}
		buf_printf(out, "\n  %s kernel reported:\n",
			   report->boot ? "As it booted, the" : "The");
		put_lines(out, "    ", report->text);
	}
}

static void put_leftover(struct buf *out, const struct leak *left)
{
	long long count = left->count;
	const char *name = left->name;

	buf_puts(out, "\n  rxerace found ");
	if (left->kind == LEAK_MODULE)
		buf_printf(out, "%lld reference%s left on the module %s.\n",
			   count, count == 1 ? "" : "s", name);
	else if (left->kind == LEAK_ID)
		buf_printf(out, "%lld CM id%s that nothing will destroy.\n",
			   count, count == 1 ? "" : "s");
	else
		buf_printf(out,
			   "the %s %s still referenced after its removal.\n",
			   leak_names[left->kind], name);
}

static void put_findings(struct buf *out, const struct run *run)
{
	const char *console = run->console ?: "";

	put_reports(out, run);
	vec_for_each(left, &run->left)
		put_leftover(out, left);
	vec_for_each(stuck, &run->stuck) {
		buf_printf(
			out,
			"\n  rxerace found '%s' stuck for good, with this kernel stack:\n",
			stuck->actor);
		put_stack(out, "", &stuck->stack, SIZE_MAX);
	}
	if (run->tasks && *run->tasks && run->verdict >= VERDICT_HUNG) {
		buf_puts(out, "\n  Every task's stack:\n");
		put_lines(out, "    ", run->tasks);
	}
	if (!*console && run->verdict >= VERDICT_HUNG &&
	    run->verdict != VERDICT_MISSED && !run->reports.n)
		console = run->log;
	if (strlen(console) > SHOWN_CONSOLE_BYTES)
		console += strlen(console) - SHOWN_CONSOLE_BYTES;
	if (*console) {
		buf_puts(out, "\n  The end of the console log:\n");
		put_lines(out, "    ", console);
	}
}

static void put_problems(struct buf *out, const struct result *result)
{
	const struct run *run = result->run;
	__autobuf struct buf text = {};

	vec_for_each(problem, &run->problems) {
		/* A panic is why the guest stopped, and is shown already. */
		if (!problem->line && run_own_report(run) &&
		    run->verdict != VERDICT_ERROR &&
		    !streq(run->besides ?: "", problem->text))
			continue;
		buf_puts(&text, result->path);
		if (problem->line)
			buf_printf(&text, ":%d", problem->line);
		buf_printf(&text, ": %s\n", problem->text);
	}
	vec_for_each(note, &result->notes)
		buf_printf(&text, "note: %s\n", *note);
	put_lines(out, "  ", buf_str(&text));
}

static void put_divergences(struct buf *out, const struct result *result)
{
	if (!result->divergences.n)
		return;
	buf_puts(out,
		 "  The runs did not all go alike. Their transcripts came");
	vec_for_each(transcript, &result->transcripts)
		buf_printf(out, "%s %lld",
			   transcript == result->transcripts.v ? "" : ",",
			   transcript->count);
	buf_puts(out, " times.\n");
	vec_for_each(parting, &result->divergences) {
		if (parting->line)
			buf_printf(out, "  They part at line %d, \"%s\":\n",
				   parting->line, parting->step);
		else
			buf_puts(out,
				 "  They part in what the kernel reported:\n");
		buf_printf(out, DETAIL "%s\n" DETAIL "%s\n", parting->one,
			   parting->other);
	}
}

static const char *reason_of(const struct result *result)
{
	const struct run *run = result->run;

	if (run->bug)
		return run->bug;
	vec_for_each(problem, &run->problems)
		if (problem->voids)
			return problem->text;
	vec_for_each(problem, &run->problems)
		if (problem->verdict == run->verdict)
			return problem->text;
	return "";
}

char *result_summary(const struct result *result)
{
	enum verdict verdict = result->verdict;
	const char *reason = reason_of(result);
	struct buf text = {};

	buf_puts(&text, verdict_names[verdict]);
	if (result->runs > 1)
		buf_printf(&text, " in %lld of %lld runs",
			   result->verdicts[verdict], result->runs);
	for (int other = VERDICT_COUNT - 1; other >= 0; other--)
		if (other != (int)verdict && result->verdicts[other])
			buf_printf(&text, ", %s in %lld", verdict_names[other],
				   result->verdicts[other]);
	if (*reason)
		buf_printf(&text, ": %.*s", (int)strcspn(reason, "\n"), reason);
	if (result->divergences.n)
		buf_printf(&text, " (with %zu different transcripts)",
			   result->transcripts.n);
	if (result->blind)
		buf_printf(&text, " (blind: this kernel has no %s)",
			   result->blind);
	if (result->known == KNOWN_OPEN)
		buf_puts(&text, " (a known bug)");
	if (result->known == KNOWN_GONE)
		buf_puts(&text, " (listed as a known bug, but it has gone)");
	return buf_take(&text);
}

char *kernel_summary(const struct result *result)
{
	const struct kernel_identity *kernel = result->kernel;
	struct buf text = {};

	if (!kernel)
		return xstrdup("");
	buf_printf(&text, "%s, %s", kernel->release,
		   flavor_names[kernel->flavor]);
	vec_for_each(patch, &kernel->patches)
		buf_printf(&text, ", with %s", *patch);
	return buf_take(&text);
}

static void put_heading(struct buf *out, const struct result *result)
{
	__autofree char *kernel = kernel_summary(result);

	buf_puts(out, result->scenario);
	if (*result->title)
		buf_printf(out, ": %s", result->title);
	if (*kernel)
		buf_printf(out, "\n  on %s", kernel);
	buf_puts(out, "\n\n");
}

static void put_diagram(struct buf *out, const struct result *result)
{
	__autobuf struct buf diagram = {};

	render_diagram(&diagram, result);
	if (diagram.len)
		buf_puts(out, "\n");
	put_lines(out, "  ", buf_str(&diagram));
}

void render_transcript(struct buf *out, const struct result *result)
{
	__autofree char *summary = result_summary(result);
	__autobuf struct buf text = {};

	put_heading(&text, result);
	put_steps(&text, result->run);
	put_diagram(&text, result);
	put_findings(&text, result->run);
	buf_puts(&text, "\n");
	put_divergences(&text, result);
	put_problems(&text, result);
	buf_printf(&text, "%s: %s (%.1f s)\n\n", result->scenario, summary,
		   result->seconds);
	put_lines(out, "", text.data);
}

void render_totals(struct buf *out, const struct suite *suite)
{
	size_t total = suite->results.n;
	const char *separator = ":";
	size_t blind = 0;

	buf_printf(out, "%zu scenario%s", total, total == 1 ? "" : "s");
	for (int verdict = 0; verdict < VERDICT_COUNT; verdict++) {
		size_t count = 0;

		for_each_result(result, suite)
			count += (int)result->verdict == verdict;
		if (count) {
			buf_printf(out, "%s %zu %s", separator, count,
				   verdict_names[verdict]);
			separator = ",";
		}
	}
	for_each_result(result, suite)
		blind += !!result->blind;
	if (blind)
		buf_printf(out, "; %zu of the clean %s blind", blind,
			   blind == 1 ? "is" : "are");
	buf_puts(out, "\n");
}
