/* SPDX-License-Identifier: GPL-2.0 */
/* The top-level definitions in the kernel's C files, as far as their tokens tell. */
#ifndef RXERACE_CSOURCE_H
#define RXERACE_CSOURCE_H

#include "util/table.h"

/* What more functions use than this says nothing of where to look. */
#define MAX_USERS 24

/* The tokens that come before the name of each. */
#define SHARED_MEMBER " - > "
#define SHARED_STRUCT " struct "

enum definition_kind {
	DEFINES_FUNCTION,
	DEFINES_MACRO,
	DEFINES_DATA,
};

/* @tokens has a space on each side of each, and no comments. */
struct definition {
	enum definition_kind kind;
	char *name;
	char *tokens;
};

struct definitions {
	struct definition *v;
	size_t n;
};

/* Where the stack and its users are in a kernel's tree. It ends with NULL. */
extern const char *const rdma_directories[];

/* @file is in one of those. It may come from a report, so it must not lead out of the tree. */
bool file_is_of_stack(const char *file);

/* Appends those in @text. */
void definitions_read(struct definitions *definitions, const char *text);
bool definition_mentions(const struct definition *definition, const char *name);
/* Appends those of @names that @function mentions, if one of @definitions is that. */
void definitions_callees(const struct definitions *definitions,
			 const char *function, const struct strv *names,
			 struct strv *callees);
/* Appends the functions that also use a thing which follows a @mark in @tokens, if few do. */
void definitions_sharers(const struct definitions *definitions,
			 const char *tokens, const char *mark,
			 struct strv *sharers);
void definitions_free(struct definitions *definitions);

/* Sets the file under rdma_directories[] for each of @functions that one defines. */
void find_definitions(struct pairs *files, const char *source,
		      const struct strv *functions);

#endif
