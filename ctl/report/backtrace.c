// SPDX-License-Identifier: GPL-2.0
/*
 * A stack that has lost its report: the kernel's frames alone, or a debugger's.
 *
 *	#1  0xffffffffc0a01234 in name (id=0x0) at dir/file.c:12	gdb
 *	#1  name (dir/file.c:12:3)					drgn
 *	#1 [ffffc90000123e00] name at ffffffffc0a01234 [module]		crash
 */
#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#include "report/internal.h"

/* Prose may mention one frame. */
#define MIN_FRAMES 2
#define MAX_FRAMES 64

static bool read_numbered(struct frame *frame, const char *line)
{
	const char *name = words_match(skip_gap(line), "#%d ", NULL);
	size_t len = 0;

	if (!name)
		return false;
	name = words_match(name, "0x%x in ", NULL)	?:
		       words_match(name, "[%x] ", NULL) ?:
							  name;
	while (is_name_char(name[len]) && len + 1 < sizeof(frame->name))
		len++;
	*frame = (struct frame){};
	memcpy(frame->name, name, len);
	return len && !isdigit((unsigned char)*name) &&
	       (!name[len] || strchr(".+", name[len]) ||
		words_match_any(skip_gap(name + len), PATTERNS("(", "at ")));
}

/* crash prints the function that faulted among the registers. */
static bool read_line(struct frame *frame, const char *line)
{
	struct span rest = { line, line + strlen(line) };
	struct span name;

	if (!words_match(skip_gap(line), "[exception RIP: %s+", &name))
		return read_numbered(frame, line) || frame_next(frame, &rest);
	*frame = (struct frame){};
	snprintf(frame->name, sizeof(frame->name), "%.*s",
		 (int)(name.end - name.start), name.start);
	return true;
}

bool backtrace_read(struct report *report, const char *text)
{
	__autostrv struct strv lines = {};
	struct buf kept = {};

	*report = (struct report){ .kind = REPORT_OTHER, .untitled = true };
	strv_split(&lines, text, "\n");
	strv_for_each(line, &lines) {
		struct frame frame;

		if (report->stack.n == MAX_FRAMES || !read_line(&frame, *line))
			continue;
		/* What comes before an exception only handles it. */
		if (strstr(*line, "[exception RIP:"))
			strv_free(&report->stack);
		strv_add(&report->stack, frame.name);
		buf_printf(&kept, "%s\n", *line);
	}
	report->title = xstrdup("stack dump");
	report->text = buf_take(&kept);
	if (report->stack.n >= MIN_FRAMES)
		return true;
	report_free(report);
	return false;
}
