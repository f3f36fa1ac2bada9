/* SPDX-License-Identifier: GPL-2.0 */
/* The functions that some patches change, and those through which they run. */
#ifndef RXERACE_EDITS_H
#define RXERACE_EDITS_H

#include "vm/kernel/csource.h"
#include "vm/kernel/patch.h"

/*
 * struct edits - all zeroes is empty
 * @functions: those whose tokens differ, or that use a macro or table whose tokens do
 * @calls: the functions and macros that the changed statements call, or their neighbours
 * @fallible: those of them that are defined @around, and return an errno
 * @sharers: the others that use a struct or a member which the changes use, if few do
 * @patched: all that is defined in the patched files, after the patches
 * @around: the same, and what is defined beside them
 */
struct edits {
	struct strv functions;
	struct strv calls;
	struct strv fallible;
	struct strv sharers;
	struct definitions patched;
	struct definitions around;
};

/* From @source with @before applied, to @source with @after. */
void edits_find(struct edits *edits, const char *source,
		const struct overlay *before, const struct overlay *after);
/* Appends the nearest of those functions that lead to @name and that @counts accepts. */
void edits_callers(const struct edits *edits, const char *name,
		   bool (*counts)(const char *function, const void *data),
		   const void *data, struct strv *callers);
void edits_free(struct edits *edits);

#endif
