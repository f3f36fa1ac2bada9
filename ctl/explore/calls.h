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
 */
struct recorded_call {
	long pid;
	bool by_kernel;
	bool atomic;
	const char *callee;
	const char *caller;
	const char *site;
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
/* The first work item that passes @point, or every call if none does. */
struct stretch work_item_through(const struct call_list *calls,
				 const struct point *point);
bool stretch_has(const struct stretch *stretch, const struct call_list *calls,
		 const struct recorded_call *call);

#endif
