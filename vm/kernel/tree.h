/* SPDX-License-Identifier: GPL-2.0 */
/* The source files of a kernel tree, without what a build left among them. */
#ifndef RXERACE_TREE_H
#define RXERACE_TREE_H

#include <sys/stat.h>

#include "util/util.h"

/* Either part may be "". */
char *tree_join(const char *dir, const char *name);
/* @path with no ".", ".." or leading slash. Links are not followed. */
char *tree_normalise(const char *path);
bool tree_is_product(const char *path);
/* Calls @visit on each file under @top/@subdir, with its path from @top. */
void tree_walk(const char *top, const char *subdir,
	       void (*visit)(const char *path, const struct stat *info,
			     void *data),
	       void *data);
/* Changes whenever the file is written, even if its time is then put back. */
uint64_t tree_version(const struct stat *info);

/* Adds the name and version of each file under @top/@subdir. */
void key_add_tree(struct buf *key, const char *top, const char *subdir);
void key_add_tree_names(struct buf *key, const char *top, const char *subdir);

#endif
