/* SPDX-License-Identifier: GPL-2.0 */
/* Which functions of the RDMA stack a sequence's steps enter. */
#ifndef RXERACE_REACH_H
#define RXERACE_REACH_H

#include "running/session.h"

/*
 * struct reach - what one sequence enters
 * @functions: each as MODULE:FUNCTION, with a clone under its function's name
 * @by_action: "ACTION FUNCTION" for each step that is seen in that function
 * @verdict: that of its run
 * @why: what went wrong, unless it is clean
 */
struct reach {
	struct strv functions;
	struct strv by_action;
	enum verdict verdict;
	char *why;
};

extern const struct codec reach_codec;

/* The name that the source gives to @symbol, which may be a clone. Caller frees. */
char *source_name(const char *symbol);
/* Its operation and the kind of its first object, as "destroy:QP". Caller frees. */
char *step_action(const struct scenario *scenario, const struct step *step);
/* From a @run of @scenario that recorded its calls. The answer is for codec_free(). */
struct reach *reach_of_run(const struct scenario *scenario,
			   const struct run *run);
bool reach_has(const struct reach *reach, const char *function);
/* Runs @scenario once on a new guest, with RUN_REACH or RUN_TRACE as @flags. */
struct reach *reach_of(struct session *session, const struct scenario *scenario,
		       unsigned int flags);

#endif
