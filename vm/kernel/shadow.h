/* SPDX-License-Identifier: GPL-2.0 */
/* A place to build a patched source tree in, again and again. */
#ifndef RXERACE_SHADOW_H
#define RXERACE_SHADOW_H

#include "vm/kernel/patch.h"

/*
 * struct shadow - a tree that stands for @source/@subdir with @overlay applied
 * @subdir: the same at each use of @dir; "" for the whole tree
 * @objects: where make writes, which may be @dir
 * @frozen: @source never changes, so its files need not be read
 * @changed: set by shadow_sync() if it found anything to do
 */
struct shadow {
	const char *source;
	const char *subdir;
	const struct overlay *overlay;
	const char *dir;
	const char *objects;
	bool frozen;
	bool changed;
};

/*
 * After this, make gives what it would in a new shadow, and compiles little
 * more than what differs. The caller holds a lock on @shadow->dir.
 */
int shadow_sync(struct shadow *shadow);
/* Records that make succeeded. Without it, make is taken to have been killed. */
int shadow_finish(const char *dir, const char *state);
/* Whether the last build there was finished, with that @state. */
bool shadow_has_state(const char *dir, const char *state);
/* False for a shadow that is new, or that only rxerace 0.1.0 has used. */
bool shadow_has_ledger(const char *dir);

/* Copies a file only if it differs. */
int update_copy(const char *from, const char *to);

#endif
