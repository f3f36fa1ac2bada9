/* SPDX-License-Identifier: GPL-2.0 */
/* The diffs of a series, however they were delivered. */
#ifndef RXERACE_SERIES_H
#define RXERACE_SERIES_H

#include "util/util.h"

/* @path is borrowed. @number is its place in its mailbox's series, or 0. */
struct diff {
	const char *path;
	struct buf text;
	long number;
	bool is_reply;
};

struct diffs {
	struct diff *v;
	size_t n;
};

/* A folder in @paths becomes its files, and a pipe a file in the cache. */
int series_gather(struct strv *paths);
/* Appends the diffs in @paths, in their order. A mail need not have one, but some must. */
int series_read(struct diffs *diffs, const struct strv *paths);
void diffs_free(struct diffs *diffs);
/* Saves @text in the cache under @name, and returns its path or NULL. Caller frees. */
char *series_keep(const char *name, const struct buf *text);

#endif
