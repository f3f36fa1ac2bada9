/* SPDX-License-Identifier: GPL-2.0 */
/* Running a scenario many times, for one result. */
#ifndef RXERACE_REPEAT_H
#define RXERACE_REPEAT_H

#include "result/result.h"
#include "running/session.h"

/* It says which kernel ran. */
struct result *result_of_runs(struct session *session,
			      const struct scenario *scenario, int repeat);

/* sum.c. It takes over @run. */
void result_add_run(struct result *result, struct run *run);
/* A result whose one run could not start. */
struct result *result_without_run(const struct scenario *scenario,
				  enum verdict verdict, const char *why);
/* @result, or an error if a job gave none. */
struct result *result_or_loss(struct result *result,
			      const struct scenario *scenario);

/* transcript.c: before @run may become the one that is shown. */
void count_transcript(struct result *result, const struct run *run);

/* notes.c: what the reader of this run should know besides its verdict. */
void note_run(struct result *result, const struct run *run);
/* The same for the whole result, which is marked if its pass is blind. */
void note_result(struct result *result, const struct scenario *scenario,
		 unsigned int detector_set);

#endif
