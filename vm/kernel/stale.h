/* SPDX-License-Identifier: GPL-2.0 */
/* Removing the products that make would wrongly take as up to date. */
#ifndef RXERACE_STALE_H
#define RXERACE_STALE_H

#include <sys/stat.h>

#include "util/util.h"

/*
 * struct changes - those to a source tree that no file's time shows
 * @names: the base names of the files that came or went
 * @rules: the directories whose Makefile changed
 */
struct changes {
	struct strv names;
	struct strv rules;
};

void changes_free(struct changes *changes);
int stale_remove_changed(const char *objects, struct changes *changes);
/* What a build that began at @start may have been writing when it died. */
int stale_remove_unfinished(const char *objects, int64_t start);

/* In nanoseconds. */
int64_t modified_at(const struct stat *info);
/* The same, of a link itself; 0 if there is no such file. */
int64_t path_modified_at(const char *path);

#endif
