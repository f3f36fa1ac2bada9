// SPDX-License-Identifier: GPL-2.0
/* The transcript that a person reads. */
#include <stdlib.h>
#include <string.h>

#include "render/render.h"

#define MAX_STEP_COLUMN 52
#define MAX_STACK_FRAMES 12
#define SHOWN_CONSOLE_BYTES 6000
#define DETAIL "          "

char *step_outcome(struct json_object *step)
{
	struct buf text = {};

	buf_puts(&text, get_text(step, "outcome"));
	if (json_object_is_type(get(step, "fields"), json_type_object)) {
		json_object_object_foreach(get(step, "fields"), name, value)
			buf_printf(&text, " %s=%s", name,
				   json_object_get_string(value) ?: "");
	}
	return buf_take(&text);
}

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

size_t telling_frames(struct json_object *holder)
{
	json_for_each(frame, holder, "stack")
		if (frame_index &&
		    is_entry_frame(json_object_get_string(frame)))
			return frame_index;
	return count_of(holder, "stack");
}

static void put_stack(struct buf *out, const char *first_prefix,
		      struct json_object *holder, size_t limit)
{
	size_t count = telling_frames(holder);

	json_for_each(frame, holder, "stack")
		if (frame_index < limit && frame_index < count)
			buf_printf(out, DETAIL "%-*s%s\n",
				   (int)strlen(first_prefix),
				   frame_index ? "" : first_prefix,
				   json_object_get_string(frame));
}

static char *step_heading(struct json_object *step)
{
	if (get_bool(step, "setup"))
		return xstrdup(get_text(step, "text"));
	return xasprintf("%s: %s", get_text(step, "actor"),
			 get_text(step, "text"));
}

static void put_step(struct buf *out, struct json_object *step, int column)
{
	__autofree char *heading = step_heading(step);
	__autofree char *outcome = step_outcome(step);
	__autobuf struct buf line = {};

	buf_printf(&line, "%5lld  %-*s  -> %s", get_int(step, "line"), column,
		   heading, outcome);
	if (get_bool(step, "window_gone"))
		buf_puts(&line, "  (the window is gone)");
	if (!get_bool(step, "as_written") && *get_text(step, "expected"))
		buf_printf(&line, "  (expected %s)",
			   get_text(step, "expected"));
	put_lines(out, "", line.data);
	put_stack(out,
		  text_is(step, "outcome", "blocked") ? "waits in " : "under ",
		  step, MAX_STACK_FRAMES);
	put_lines(out, DETAIL "| ", get_text(step, "output"));
}

static void put_steps(struct buf *out, struct json_object *run)
{
	int column = 0;

	json_for_each(step, run, "steps") {
		__autofree char *heading = step_heading(step);
		int len = (int)strlen(heading);

		if (len > column && len <= MAX_STEP_COLUMN)
			column = len;
	}
	json_for_each(step, run, "steps")
		put_step(out, step, column);
}

/* The boot's first report is given in full as well as the run's. */
static void put_reports(struct buf *out, struct json_object *run)
{
	json_for_each(report, run, "reports") {
		if (report_index && report != run_shown_report(run)) {
			buf_printf(out, "  and later: %s\n",
				   get_text(report, "title"));
			continue;
		}
		buf_printf(out, "\n  %s kernel reported:\n",
			   get_bool(report, "boot") ? "As it booted, the" :
						      "The");
		put_lines(out, "    ", get_text(report, "text"));
	}
}

static void put_leftover(struct buf *out, struct json_object *left)
{
	long long count = get_int(left, "count");
	const char *name = get_text(left, "name");

	buf_puts(out, "\n  rxerace found ");
	if (text_is(left, "kind", "module"))
		buf_printf(out, "%lld reference%s left on the module %s.\n",
			   count, count == 1 ? "" : "s", name);
	else if (text_is(left, "kind", "id"))
		buf_printf(out, "%lld CM id%s that nothing will destroy.\n",
			   count, count == 1 ? "" : "s");
	else
		buf_printf(out,
			   "the %s %s still referenced after its removal.\n",
			   get_text(left, "kind"), name);
}

static void put_findings(struct buf *out, struct json_object *run)
{
	const char *console = get_text(run, "console");

	put_reports(out, run);
	json_for_each(left, run, "left")
		put_leftover(out, left);
	json_for_each(stuck, run, "stuck") {
		buf_printf(
			out,
			"\n  rxerace found '%s' stuck for good, with this kernel stack:\n",
			get_text(stuck, "actor"));
		put_stack(out, "", stuck, SIZE_MAX);
	}
	if (*get_text(run, "tasks") && verdict_of(run) >= VERDICT_HUNG) {
		buf_puts(out, "\n  Every task's stack:\n");
		put_lines(out, "    ", get_text(run, "tasks"));
	}
	if (!*console && verdict_of(run) >= VERDICT_HUNG &&
	    verdict_of(run) != VERDICT_MISSED && !count_of(run, "reports"))
		console = get_text(run, "log");
	if (strlen(console) > SHOWN_CONSOLE_BYTES)
		console += strlen(console) - SHOWN_CONSOLE_BYTES;
	if (*console) {
		buf_puts(out, "\n  The end of the console log:\n");
		put_lines(out, "    ", console);
	}
}

static void put_problems(struct buf *out, struct json_object *result)
{
	struct json_object *run = get(result, "run");
	__autobuf struct buf text = {};

	json_for_each(problem, run, "problems") {
		/* A panic is why the guest stopped, and is shown already. */
		if (!get_int(problem, "line") && run_drew_report(run) &&
		    verdict_of(run) != VERDICT_ERROR &&
		    !text_is(run, "besides", get_text(problem, "text")))
			continue;
		buf_puts(&text, get_text(result, "path"));
		if (get_int(problem, "line"))
			buf_printf(&text, ":%lld", get_int(problem, "line"));
		buf_printf(&text, ": %s\n", get_text(problem, "text"));
	}
	json_for_each(note, result, "notes")
		buf_printf(&text, "note: %s\n", json_object_get_string(note));
	put_lines(out, "  ", buf_str(&text));
}

static const char *reason_of(struct json_object *result)
{
	struct json_object *run = get(result, "run");

	if (get(run, "bug"))
		return get_text(run, "bug");
	json_for_each(problem, run, "problems")
		if (get_bool(problem, "voids"))
			return get_text(problem, "text");
	json_for_each(problem, run, "problems")
		if (verdict_of(problem) == verdict_of(run))
			return get_text(problem, "text");
	return "";
}

char *result_summary(struct json_object *result)
{
	enum verdict verdict = verdict_of(result);
	const char *reason = reason_of(result);
	struct buf text = {};

	buf_puts(&text, verdict_names[verdict]);
	if (get_int(result, "runs") > 1)
		buf_printf(&text, " in %lld of %lld runs",
			   result_count(result, verdict),
			   get_int(result, "runs"));
	for (int other = VERDICT_COUNT - 1; other >= 0; other--)
		if (other != (int)verdict && result_count(result, other))
			buf_printf(&text, ", %s in %lld", verdict_names[other],
				   result_count(result, other));
	if (*reason)
		buf_printf(&text, ": %.*s", (int)strcspn(reason, "\n"), reason);
	if (get(result, "blind"))
		buf_printf(&text, " (blind: this kernel has no %s)",
			   get_text(result, "blind"));
	if (text_is(result, "known", "open"))
		buf_puts(&text, " (a known bug)");
	if (text_is(result, "known", "gone"))
		buf_puts(&text, " (listed as a known bug, but it has gone)");
	return buf_take(&text);
}

char *kernel_summary(struct json_object *result)
{
	struct json_object *kernel = get(result, "kernel");
	struct buf text = {};

	if (!kernel)
		return xstrdup("");
	buf_printf(&text, "%s, %s", get_text(kernel, "release"),
		   get_text(kernel, "flavor"));
	json_for_each(patch, kernel, "patches")
		buf_printf(&text, ", with %s", json_object_get_string(patch));
	return buf_take(&text);
}

static void put_heading(struct buf *out, struct json_object *result)
{
	__autofree char *kernel = kernel_summary(result);

	buf_puts(out, get_text(result, "scenario"));
	if (*get_text(result, "title"))
		buf_printf(out, ": %s", get_text(result, "title"));
	if (*kernel)
		buf_printf(out, "\n  on %s", kernel);
	buf_puts(out, "\n\n");
}

static void put_diagram(struct buf *out, struct json_object *result)
{
	__autobuf struct buf diagram = {};

	render_diagram(&diagram, result);
	if (diagram.len)
		buf_puts(out, "\n");
	put_lines(out, "  ", buf_str(&diagram));
}

void render_transcript(struct buf *out, struct json_object *result)
{
	__autofree char *summary = result_summary(result);
	__autobuf struct buf text = {};

	put_heading(&text, result);
	put_steps(&text, get(result, "run"));
	put_diagram(&text, result);
	put_findings(&text, get(result, "run"));
	buf_puts(&text, "\n");
	put_problems(&text, result);
	buf_printf(&text, "%s: %s (%.1f s)\n\n", get_text(result, "scenario"),
		   summary, get_double(result, "seconds"));
	put_lines(out, "", text.data);
}

void render_totals(struct buf *out, struct json_object *suite)
{
	size_t total = count_of(suite, "results");
	const char *separator = ":";
	size_t blind = 0;

	buf_printf(out, "%zu scenario%s", total, total == 1 ? "" : "s");
	for (int verdict = 0; verdict < VERDICT_COUNT; verdict++) {
		size_t count = 0;

		json_for_each(result, suite, "results")
			count += (int)verdict_of(result) == verdict;
		if (count) {
			buf_printf(out, "%s %zu %s", separator, count,
				   verdict_names[verdict]);
			separator = ",";
		}
	}
	json_for_each(result, suite, "results")
		blind += !!get(result, "blind");
	if (blind)
		buf_printf(out, "; %zu of the clean %s blind", blind,
			   blind == 1 ? "is" : "are");
	buf_puts(out, "\n");
}
