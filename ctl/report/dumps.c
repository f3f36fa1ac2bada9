// SPDX-License-Identifier: GPL-2.0
/* Whom a stack dump belongs to. Its header is its "Call Trace:". */
#include "report/internal.h"

/* The registers may lie between a dump's first line and its stack. */
#define DUMP_LEAD_MAX 4096
/* How closely a dump follows a complaint in words that we do not know. */
#define COMPLAINT_LINES 24
#define COMPLAINT_SECONDS 1.0
/* How closely it follows the message that gives its reason. */
#define REASON_SECONDS 0.05

static const char *last_in_lead(const char *trace, const char *floor,
				const char *const *patterns)
{
	struct span lead = { at_most_before(trace, DUMP_LEAD_MAX, floor),
			     trace };

	return words_find_last(lead, patterns);
}

const char *dump_start(const char *trace, const char *floor)
{
	const char *first = last_in_lead(
		trace, floor, PATTERNS("CPU: %d PID:", "CPU: %d UID:"));
	const char *start, *reason;

	if (!first) {
		first = last_in_lead(trace, floor,
				     PATTERNS("RIP: 0010:", "task:%c state:"));
		return line_start(first ?: trace, floor);
	}
	start = line_start(first, floor);
	if (start - floor < 2 || start[-1] != '\n')
		return start;
	reason = line_start(start - 1, floor);
	if (reason == start - 1 ||
	    line_time(first, floor) - line_time(start - 1, floor) >
		    REASON_SECONDS)
		return start;
	return reason;
}

bool dump_made_by(struct span dump, const char *const *functions)
{
	struct frame frame;

	dump.end = words_find(dump, PATTERNS("</TASK")) ?: dump.end;
	while (frame_next(&frame, &dump))
		if (!name_matches(frame.name,
				  PATTERNS("*dump_stack*", "show_stack")))
			return name_matches(frame.name, functions);
	return false;
}

bool dump_belongs_to(const struct extent *extent, struct span dump)
{
	const struct header *header = &extent->header;
	const char *floor = extent->text.start;

	if (header->format->dumpers)
		return dump_made_by(dump, header->format->dumpers);
	return count_lines(header->words.end, dump.start) <= COMPLAINT_LINES &&
	       line_time(dump.start, floor) -
			       line_time(header->words.start, floor) <=
		       COMPLAINT_SECONDS;
}

bool dump_shows_bystander(const char *trace, const char *floor)
{
	return last_in_lead(trace, floor,
			    PATTERNS("NMI backtrace for cpu",
				     "task:%c state:"));
}
