/* SPDX-License-Identifier: GPL-2.0 */
/* Whether some stored suites are the shards of one run. */
#ifndef RXERACE_SHARDS_H
#define RXERACE_SHARDS_H

#include "result/suite.h"

/* @dir is the --out folder that the file at @path lies in, or NULL. */
struct part {
	char *path;
	char *dir;
	struct suite *suite;
};

/* Reports the first that is repeated, unfinished, missing or from another run. */
int check_shards(const struct part *parts, size_t count);
/* Moves what the shard @part of a review has found and swept to @whole. */
void join_reviews(struct suite *whole, struct suite *part);

#endif
