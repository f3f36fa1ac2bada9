// SPDX-License-Identifier: GPL-2.0
/* Completing a lost guest's log from its console. */
#include <stdlib.h>

#include "running/exchange.h"

/* Timestamps count microseconds, and are compared as floating point. */
#define HALF_A_TICK 5e-7

static double timestamp_of(const char *line)
{
	return *line == '[' ? strtod(line + 1, NULL) : 0;
}

/*
 * Adds what the agent did not live to forward. A panic replays the whole log,
 * warnings included, so the last replay stands for the lines before it.
 */
void log_add_console(struct buf *log, const char *console, double forwarded)
{
	__autostrv struct strv lines = {};
	double latest = 0;
	size_t start = 0;

	strv_split(&lines, console, "\n");
	for (size_t i = 0; i < lines.n; i++) {
		double time = timestamp_of(lines.v[i]);

		if (*lines.v[i] == '[' && !time && latest)
			start = i;
		latest = time ?: latest;
	}
	for (size_t i = start; i < lines.n; i++)
		if (*lines.v[i] != '[' ||
		    timestamp_of(lines.v[i]) > forwarded + HALF_A_TICK)
			buf_printf(log, "%s\n", lines.v[i]);
}
