// SPDX-License-Identifier: GPL-2.0
/* The timers that a step may be waiting for. */
#include <stdlib.h>

#include "guest/audit.h"

#define SHOWN_TIMERS 4

static bool is_timer(const struct leftover *item)
{
	return item->kind == LEFT_TIMER || item->kind == LEFT_WORK;
}

bool timer_is_due(struct runner *runner, double seconds)
{
	__autoleftovers struct leftovers left = {};

	leftovers_read(runner, &left);
	vec_for_each(item, &left.items)
		if (is_timer(item) && (double)item->number / 1000 <= seconds &&
		    !strv_has(&runner->endless, item->name))
			return true;
	return false;
}

void report_miss(struct runner *runner, int line, const char *fmt, ...)
{
	__autoleftovers struct leftovers left = {};
	__autobuf struct buf pending = {};
	__autofree char *text = NULL;
	int shown = 0;
	va_list args;

	va_start(args, fmt);
	text = xvasprintf(fmt, args);
	va_end(args);
	leftovers_read(runner, &left);
	vec_for_each(item, &left.items)
		if (is_timer(item) && shown++ < SHOWN_TIMERS)
			buf_printf(&pending, "; the %s %s is due in %.1f s",
				   pending_names[item->kind], item->name,
				   (double)item->number / 1000);
	if (shown > SHOWN_TIMERS)
		buf_printf(&pending, "; %d more are pending",
			   shown - SHOWN_TIMERS);
	report_problem(runner, VERDICT_MISSED, line, "%s%s", text,
		       buf_str(&pending));
}
