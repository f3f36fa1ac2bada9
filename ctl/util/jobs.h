/* SPDX-License-Identifier: GPL-2.0 */
/* Numbered jobs, shared among worker processes. */
#ifndef RXERACE_JOBS_H
#define RXERACE_JOBS_H

#include "util/codec.h"

/*
 * struct jobs - some work
 * @codec: that of the answers, which may have to cross a socket
 * @work: does one job. With several workers it runs in a child, which keeps
 *	its copy of @data from one job to the next.
 * @finish: called wherever @work was, after its last job; may be NULL
 * @done: takes over each job's answer, in this process, as it comes. The answer is
 *	NULL if the worker died. Returns false to start no more jobs.
 */
struct jobs {
	size_t count;
	int workers;
	const struct codec *codec;
	void *(*work)(size_t index, void *data);
	void (*finish)(void *data);
	bool (*done)(size_t index, void *answer, void *data);
	void *data;
};

void jobs_run(const struct jobs *jobs);

#endif
