/* SPDX-License-Identifier: GPL-2.0 */
/* From an address in a kernel or module to its source, by the DWARF in it. */
#ifndef RXERACE_DEBUGINFO_H
#define RXERACE_DEBUGINFO_H

#include "util/util.h"

struct debuginfo;

/*
 * struct source_line - a place in a function's source
 * @function: the name of an inlined function; NULL for the one that has a symbol
 * @file: as the compiler saw it. If it is relative, it starts from the
 *	directory of its struct source_lines.
 */
struct source_line {
	const char *function;
	const char *file;
	int line;
};

/* The outermost function is first. The strings belong to the debuginfo. */
struct source_lines {
	const char *directory;
	struct source_line *v;
	size_t n;
};

/* Silent. Returns NULL unless the file at @path itself has debug info. */
struct debuginfo *debuginfo_open(const char *path);
void debuginfo_close(struct debuginfo *info);
/*
 * Returns false if @offset in @function has no line, or if two functions have
 * that name. Either way the caller frees @lines->v.
 */
bool debuginfo_find(struct debuginfo *info, const char *function,
		    uint64_t offset, struct source_lines *lines);

#endif
