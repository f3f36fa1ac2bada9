// SPDX-License-Identifier: GPL-2.0
/* What is left of a log's lines, which a mail may have run together. */
#include <stdlib.h>
#include <string.h>

#include "report/internal.h"

/* A line that goes on for longer than this is several, run together. */
#define LINE_SLACK 160
/* The most that printk() puts in one record. */
#define MESSAGE_MAX 1024

const char *at_most(const char *from, size_t len, const char *end)
{
	return (size_t)(end - from) > len ? from + len : end;
}

const char *at_most_before(const char *at, size_t len, const char *floor)
{
	return at - floor > (ptrdiff_t)len ? at - len : floor;
}

const char *line_start(const char *at, const char *floor)
{
	const char *start = at;

	for (; start > floor && start[-1] != '\n'; start--)
		if (at - start > LINE_SLACK)
			return at;
	return start;
}

const char *line_end(const char *at)
{
	size_t len = strnlen(at, LINE_SLACK);

	return memchr(at, '\n', len) ?: len < LINE_SLACK ? at + len : at;
}

size_t count_lines(const char *from, const char *to)
{
	size_t count = 0;

	for (; from < to; from++)
		count += *from == '\n';
	return count;
}

double first_timestamp(struct span where)
{
	const char *stamp = words_find(where, PATTERNS("[%d.%d]", "[ %d.%d]"));

	return stamp ? strtod(stamp + 1, NULL) : 0;
}

double line_time(const char *at, const char *floor)
{
	return first_timestamp((struct span){ line_start(at, floor), at });
}

const char *message_end(const char *start)
{
	const char *const *next_line =
		PATTERNS("CPU: %d PID:", "CPU: %d UID:", "[ %d.", "[%d.%d]",
			 "Kernel Offset", "Call Trace:");
	const char *end = start;

	for (const char *at = start; *at && *at != '\n' && *at != '\r'; at++) {
		if (at - start == MESSAGE_MAX)
			break;
		if (*at != ' ' && *at != '\t')
			end = at + 1;
		else if (words_match_any(at + 1, next_line))
			break;
	}
	return end;
}
