/* SPDX-License-Identifier: GPL-2.0 */
/* The cache: directories named by what they were made from. */
#ifndef RXERACE_CACHE_H
#define RXERACE_CACHE_H

#include "util/key.h"

const char *cache_root(void);
__printf(1, 2) char *cache_path(const char *fmt, ...);

/* Waits for, and returns, an exclusive lock on @dir, which need not exist. */
int cache_lock(const char *dir);
/* Keeps @dir from being pruned while this process lives. */
void cache_hold(const char *dir);
bool cache_is_whole(const char *dir);
/*
 * Makes sure that @dir is whole, calling @fill on an empty directory if not.
 * An entry that is interrupted or damaged is made again; a whole one is never
 * written to.
 */
int cache_make(const char *dir, int (*fill)(const char *dir, void *data),
	       void *data);
/* Has the next cache_make() of @dir fill it again. */
void cache_condemn(const char *dir);
/* Returns false, and leaves it, if some process is using @dir. */
bool cache_remove(const char *dir);
/* Seconds since @dir was last used. */
double cache_age(const char *dir);
/* Appends the paths of the entries of one kind. */
void cache_list(struct strv *dirs, const char *kind);
/* Removes the least recently used entries of a kind, down to @keep. */
void cache_trim(const char *kind, size_t keep);
int cache_need_space(const char *what, unsigned int megabytes);

#endif
