/* SPDX-License-Identifier: GPL-2.0 */
/* The calls that the engine recorded during one step. */
#ifndef RXERACE_CALLS_H
#define RXERACE_CALLS_H

#include "result/place.h"

/*
 * struct recorded_call - one line of the engine's "calls" file
 * @by_kernel: the task is a kernel thread
 * @callee: as MODULE:FUNCTION, as is @caller
 * @site: tells the call instructions of one caller apart
 * @only_rcu: it is @atomic for no other reason than an RCU read section
 * @chain: a hash of this instruction and those of the calls in which it is made
 * @parent: the call in which it is made, or NULL
 * @inner: the first call that is made in it, or NULL
 * @next: the task's first call after it has returned, or NULL
 */
struct recorded_call {
	long pid;
	bool by_kernel;
	bool atomic;
	const char *callee;
	const char *caller;
	const char *site;
	bool only_rcu;
	uint64_t chain;
	struct recorded_call *parent;
	const struct recorded_call *inner;
	const struct recorded_call *next;
};

/* The calls point into @text. */
struct call_list {
	char *text;
	struct recorded_call *v;
	size_t n;
};

/* The calls of one task, from @first to before @end. A @pid of 0 is every call. */
struct stretch {
	long pid;
	size_t first;
	size_t end;
};

struct call_list calls_read(const char *text);
void calls_free(struct call_list *calls);
bool call_begins_work_item(const struct recorded_call *call);
/* A clone or a cold part of @function counts, whatever module either names. */
bool symbol_is_function(const char *symbol, const char *function);
/* The first work item that passes @point, or every call if none does. */
struct stretch work_item_through(const struct call_list *calls,
				 const struct point *point);
bool stretch_has(const struct stretch *stretch, const struct call_list *calls,
		 const struct recorded_call *call);

#endif
