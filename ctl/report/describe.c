// SPDX-License-Identifier: GPL-2.0
/* From a report's place in a log to its title and stack. */
#include <stdlib.h>
#include <string.h>

#include "report/internal.h"

static const char *const text_patchers[] = {
	"*text_poke*",
	"poke_int3_handler",
	"*arm_kprobe*",
	"*register_kprobe*",
	"*register_kretprobe*",
	"arch_prepare_*kprobe",
	"arch_*optimize_kprobe*",
	"arch_jump_label_transform*",
	NULL,
};

/* Appends one function, after those that were inlined into it. */
static void read_function(struct frames *frames, struct span where)
{
	struct frame frame = { .inlined = true };

	while (frame.inlined && frame_next(&frame, &where))
		*vec_push(frames) = frame;
}

static const struct frame *outer_frame(const struct frames *frames)
{
	vec_for_each(frame, frames)
		if (!frame->inlined)
			return frame;
	return NULL;
}

static const char *outer_function(const struct frames *frames)
{
	const struct frame *frame = outer_frame(frames);

	return frame ? frame->name : "";
}

/* The function that the registers name, or failing that, the header. */
static void read_top(struct frames *top, const struct extent *extent,
		     const char *trace)
{
	bool dump = extent->header.format->flags & FORMAT_DUMP;
	struct span where = { dump ? extent->text.start :
				     extent->header.words.start,
			      trace };
	const char *ip = words_find(where, PATTERNS("RIP: 0010:", "pc : "));

	if (ip)
		read_function(top, (struct span){ ip, trace });
	if (!*outer_function(top) &&
	    extent->header.format->kind != REPORT_OTHER) {
		top->n = 0;
		read_function(top, where);
	}
}

static const char *find_trace(const struct extent *extent)
{
	struct span body = { extent->body, extent->text.end };
	struct frame named;

	if (extent->header.format->flags & FORMAT_DUMP)
		return body.start;
	if (extent->header.format->kind == REPORT_LEAK)
		return words_find(body, PATTERNS("backtrace")) ?: body.end;
	if (extent->header.format->flags & FORMAT_BARE_STACK)
		return frame_parse(&named, body.start) ?: body.start;
	return words_find(body, PATTERNS("Call Trace:", "Call trace:")) ?:
		       body.end;
}

static void read_stack(struct frames *stack, const struct extent *extent)
{
	__autoframes struct frames trace = {};
	const struct format *format = extent->header.format;
	const char *start = find_trace(extent);

	frames_read(&trace, (struct span){ start, extent->text.end });
	drop_reporters(&trace, format->kind);
	if (!trace.n || format->flags & FORMAT_TRAPPED) {
		read_top(stack, extent, start);
		drop_reporters(stack, format->kind);
	}
	if (trace.n && streq(outer_function(stack), outer_function(&trace)))
		stack->n = 0;
	vec_for_each(frame, &trace)
		*vec_push(stack) = *frame;
}

/* Lockdep names where a lock was taken, which need not be on the stack. */
static void read_named(struct frames *named, const struct extent *extent)
{
	const char *culprit = extent->header.format->culprit;
	struct span where = { extent->body, extent->text.end };

	if (culprit)
		where.start = words_find(where, PATTERNS(culprit));
	else if (!(extent->header.format->flags & FORMAT_AS_NAMED))
		return;
	if (where.start)
		frames_read(named, where);
}

static const struct frame *find_culprit(const struct frames *named,
					const struct frames *stack,
					const struct format *format)
{
	const struct frame *frame = blame(named, format);

	if (format->flags & FORMAT_AS_NAMED)
		frame = outer_frame(named);
	/* A probe on a locking function makes us seem to take the lock. */
	if (frame && !frame->ours)
		return frame;
	frame = blame(stack, format) ?: frame;
	if (frame)
		return frame;
	vec_for_each(helper, stack)
		if (!helper->inlined && !helper->ours)
			return helper;
	return NULL;
}

static char *copy_lines(struct span lines)
{
	char *text = xrealloc(NULL, lines.end - lines.start + 2);
	size_t len = 0;

	for (const char *at = lines.start; at < lines.end; at++)
		if (*at != '\r')
			text[len++] = *at;
	if (!len || text[len - 1] != '\n')
		text[len++] = '\n';
	text[len] = '\0';
	return text;
}

static int find_pid(const struct extent *extent)
{
	const char *pid = words_find(extent->text, PATTERNS("PID: %d"));

	return pid ? (int)strtol(next_word(pid), NULL, 10) : 0;
}

static bool patches_text(const struct frames *stack)
{
	vec_for_each(frame, stack)
		if (name_matches(frame->name, text_patchers))
			return true;
	return false;
}

void report_describe(struct report *report, const struct extent *extent)
{
	const struct format *format = extent->header.format;
	bool assertion = format->flags & FORMAT_ASSERTION;
	__autoframes struct frames stack = {};
	__autoframes struct frames named = {};
	const struct frame *culprit;

	read_stack(&stack, extent);
	read_named(&named, extent);
	if (assertion)
		format = assertion_format(&extent->header,
					  outer_function(&stack));
	else if (format->flags & FORMAT_DUMP)
		format = dump_format(&extent->header,
				     (struct span){ extent->body,
						    extent->text.end });
	culprit = find_culprit(&named, &stack, format);

	*report = (struct report){
		.kind = format->kind,
		.title = make_title(format, extent, &stack, culprit),
		.text = copy_lines(extent->text),
		.pid = find_pid(extent),
		.time = first_timestamp((struct span){
			extent->text.start, extent->header.words.start }),
		.untitled = format->flags & FORMAT_DUMP,
		.repeatable = assertion && format->kind == REPORT_WARNING &&
			      extent->bare && !extent->fatal,
		.ours = culprit && culprit->ours,
		.from_probing = format->kind == REPORT_KMSAN &&
				patches_text(&stack),
	};
	vec_for_each(frame, &stack)
		if (!frame->ours || frame == culprit)
			strv_add(&report->stack, frame->name);
}
