/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The atlas says which functions each shipped sequence was traced to reach, and each
 * kind of step. So a workload or a rival can be chosen with no guest.
 */
#ifndef RXERACE_ATLAS_H
#define RXERACE_ATLAS_H

#include "explore/reach.h"

#define ATLAS_FILE "tests/workloads/atlas.txt"

enum column_kind {
	COLUMN_WORKLOAD,
	COLUMN_SCENARIO,
	COLUMN_ACTION,
	COLUMN_KINDS,
};

/* A sequence's @key is a hash of its steps. An action's is its @name. It reaches @size functions. */
struct column {
	enum column_kind kind;
	char *name;
	char *key;
	size_t size;
};

/* @columns are those that reach it, in rising order. */
struct charted {
	char *function;
	char *module;
	VEC(long) columns;
};

/* All zeroes is empty. @functions are sorted, and include those that nothing reaches. */
struct atlas {
	VEC(struct column) columns;
	VEC(struct charted) functions;
};

/* Both report a failure. The first reads the shipped one. */
int atlas_load(struct atlas *atlas);
int atlas_parse(struct atlas *atlas, const char *path, const char *text);
void atlas_print(struct buf *out, const struct atlas *atlas);
void atlas_free(struct atlas *atlas);

void atlas_add_function(struct atlas *atlas, const char *module,
			const char *function);
/* Only the functions that it has are marked. A workload teaches its actions too. */
void atlas_add_reach(struct atlas *atlas, enum column_kind kind,
		     const struct scenario *sequence,
		     const struct reach *reach);

/* NULL if no RDMA module has it. */
const struct charted *atlas_function(const struct atlas *atlas,
				     const char *function);
/* Each gives a column, or NONE if there is none for those very steps. */
long atlas_sequence(const struct atlas *atlas, enum column_kind kind,
		    const struct scenario *sequence);
long atlas_action(const struct atlas *atlas, const struct scenario *scenario,
		  const struct step *step);
bool atlas_reaches(const struct atlas *atlas, long column,
		   const char *function);
size_t atlas_count_workloads(const struct atlas *atlas, const char *function);

#endif
