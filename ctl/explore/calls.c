// SPDX-License-Identifier: GPL-2.0
#include <stdlib.h>
#include <string.h>
#include <xxhash.h>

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

bool symbol_is_function(const char *symbol, const char *function)
{
	const char *rest =
		skip_prefix(symbol_device_op(symbol) ?: symbol_function(symbol),
			    symbol_function(function));

	return rest && (!*rest || *rest == '.');
}

bool call_begins_work_item(const struct recorded_call *call)
{
	return symbol_is_function(call->caller, "process_one_work") ||
	       symbol_is_function(call->caller, "process_scheduled_works");
}

/*
 * struct task_state - one task, as of its @latest call
 * @in_rcu: the last thing that it did while it could sleep was to enter a section
 * @spinlocks: how many it has been seen to take since then
 */
struct task_state {
	long pid;
	struct recorded_call *latest;
	bool in_rcu;
	int spinlocks;
};

static bool is_made_by(const struct recorded_call *call,
		       const struct recorded_call *outer)
{
	size_t len = strcspn(call->caller, ".");

	return strcspn(outer->callee, ".") == len &&
	       !strncmp(outer->callee, call->caller, len);
}

/*
 * No return is recorded, so the callers tell. One that was not seen to be called is
 * outside the stack. It calls back, unless it begins the task's work anew.
 */
static struct recorded_call *find_parent(const struct task_state *task,
					 const struct recorded_call *call)
{
	for (struct recorded_call *outer = task->latest; outer;
	     outer = outer->parent) {
		if (is_made_by(call, outer))
			return outer;
		if (streq(outer->caller, call->caller))
			return outer->parent;
	}
	return call_begins_work_item(call) ? NULL : task->latest;
}

static void follow_context(struct task_state *task, struct recorded_call *call)
{
	const char *function = symbol_function(call->callee);

	if (!call->atomic) {
		task->in_rcu = streq(function, "__rcu_read_lock");
		task->spinlocks = 0;
		return;
	}
	call->only_rcu = task->in_rcu && !task->spinlocks;
	if (wildcard_match("_raw_*_unlock*", function))
		task->spinlocks--;
	else if (wildcard_match("_raw_*_lock*", function))
		task->spinlocks++;
}

static uint64_t chain_of(const struct recorded_call *call)
{
	const char *const parts[] = { call->callee, call->caller, call->site };
	uint64_t hash = call->parent ? call->parent->chain : 0;

	for (size_t i = 0; i < ARRAY_SIZE(parts); i++)
		hash = XXH3_64bits_withSeed(parts[i], strlen(parts[i]), hash);
	return hash;
}

static void link_calls(struct call_list *calls)
{
	VEC(struct task_state) tasks = {};

	vec_for_each(call, calls) {
		struct task_state *task = NULL;

		vec_for_each(known, &tasks)
			if (known->pid == call->pid)
				task = known;
		task = task ?: vec_push(&tasks);
		task->pid = call->pid;
		call->parent = find_parent(task, call);
		if (call->parent && !call->parent->inner)
			call->parent->inner = call;
		call->chain = chain_of(call);
		for (; task->latest != call->parent;
		     task->latest = task->latest->parent)
			task->latest->next = call;
		task->latest = call;
		follow_context(task, call);
	}
	free(tasks.v);
}

struct call_list calls_read(const char *text)
{
	struct call_list calls = { xstrdup(text) };

	for (char *rest = calls.text; rest;)
		read_line(&calls, strsep(&rest, "\n"));
	link_calls(&calls);
	return calls;
}

void calls_free(struct call_list *calls)
{
	free(calls->text);
	free(calls->v);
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
		    !call_begins_work_item(&calls->v[i]))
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
		    symbol_is_function(call->callee, function))
			return true;
	return false;
}

struct stretch work_item_through(const struct call_list *calls,
				 const struct point *point)
{
	vec_for_each(call, calls) {
		struct stretch item;

		if (!call->by_kernel ||
		    !symbol_is_function(call->callee, point->target) ||
		    (point->from &&
		     !symbol_is_function(call->caller, point->from)))
			continue;
		item = work_item_around(calls, call - calls->v);
		if (!point->under || runs_function(&item, calls, point->under))
			return item;
	}
	return (struct stretch){};
}
