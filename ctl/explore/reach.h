/* SPDX-License-Identifier: GPL-2.0 */
/* Which functions of the RDMA stack a sequence's steps enter. */
#ifndef RXERACE_REACH_H
#define RXERACE_REACH_H

#include "running/session.h"

/*
 * struct reach - what one sequence enters
 * @functions: each as MODULE:FUNCTION, with a clone under its function's name
 * @verdict: that of its run. Only a clean one has @functions.
 * @why: what went wrong otherwise
 */
struct reach {
	struct strv functions;
	enum verdict verdict;
	char *why;
};

extern const struct codec reach_codec;

/* The name that the source gives to @symbol, which may be a clone. Caller frees. */
char *source_name(const char *symbol);
/* Runs @scenario once on a new guest. The answer is for codec_free(). */
struct reach *reach_of(struct session *session,
		       const struct scenario *scenario);

#endif
