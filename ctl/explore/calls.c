// SPDX-License-Identifier: GPL-2.0
#include <stdlib.h>
#include <string.h>

#include "explore/calls.h"

/* The columns of the engine's "calls" file. */
enum {
	PID,
	OWNER,
	CONTEXT,
	CALLEE,
	CALLER,
	SITE,
	COLUMNS
};

static void read_line(struct call_list *calls, char *line)
{
	char *column[COLUMNS];

	for (int i = 0; i < COLUMNS; i++)
		column[i] = strsep(&line, " ");
	if (!column[SITE] || line)
		return;
	*vec_push(calls) = (struct recorded_call){
		.pid = strtol(column[PID], NULL, 10),
		.by_kernel = streq(column[OWNER], "kernel"),
		.atomic = streq(column[CONTEXT], "atomic"),
		.callee = column[CALLEE],
		.caller = column[CALLER],
		.site = column[SITE],
	};
}

struct call_list calls_read(const char *text)
{
	struct call_list calls = { xstrdup(text) };

	for (char *rest = calls.text; rest;)
		read_line(&calls, strsep(&rest, "\n"));
	return calls;
}

void calls_free(struct call_list *calls)
{
	free(calls->text);
	free(calls->v);
}

/* A clone or a cold part of @function counts, whatever module either names. */
static bool is_function(const char *symbol, const char *function)
{
	const char *rest =
		skip_prefix(symbol_device_op(symbol) ?: symbol_function(symbol),
			    symbol_function(function));

	return rest && (!*rest || *rest == '.');
}

static bool begins_work_item(const struct recorded_call *call)
{
	return is_function(call->caller, "process_one_work") ||
	       is_function(call->caller, "process_scheduled_works");
}

bool stretch_has(const struct stretch *stretch, const struct call_list *calls,
		 const struct recorded_call *call)
{
	size_t index = call - calls->v;

	return !stretch->pid ||
	       (call->pid == stretch->pid && index >= stretch->first &&
		index < stretch->end);
}

static struct stretch work_item_around(const struct call_list *calls,
				       size_t index)
{
	struct stretch item = { calls->v[index].pid, 0, calls->n };

	for (size_t i = 0; i < item.end; i++) {
		if (calls->v[i].pid != item.pid ||
		    !begins_work_item(&calls->v[i]))
			continue;
		if (i <= index)
			item.first = i;
		else
			item.end = i;
	}
	return item;
}

static bool runs_function(const struct stretch *item,
			  const struct call_list *calls, const char *function)
{
	vec_for_each(call, calls)
		if (stretch_has(item, calls, call) &&
		    is_function(call->callee, function))
			return true;
	return false;
}

struct stretch work_item_through(const struct call_list *calls,
				 const struct point *point)
{
	vec_for_each(call, calls) {
		struct stretch item;

		if (!call->by_kernel ||
		    !is_function(call->callee, point->target) ||
		    (point->from && !is_function(call->caller, point->from)))
			continue;
		item = work_item_around(calls, call - calls->v);
		if (!point->under || runs_function(&item, calls, point->under))
			return item;
	}
	return (struct stretch){};
}
