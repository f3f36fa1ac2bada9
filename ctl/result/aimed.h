/* SPDX-License-Identifier: GPL-2.0 */
/* What "reproduce" and "review" add to a suite. docs/reproduce.md describes the files. */
#ifndef RXERACE_AIMED_H
#define RXERACE_AIMED_H

#include "result/search.h"

/* Why a function was never reached. */
enum absence {
	ABSENCE_HARDWARE,
	ABSENCE_MODULE,
	ABSENCE_WORKLOAD,
	ABSENCE_TIME,
	ABSENCE_UNKNOWN,
	ABSENCES,
};

struct unreached {
	char *function;
	enum absence why;
	char *as_read;
};

/* Why something that the kernel did is no finding. */
enum dismissal {
	DISMISSAL_OTHER_BUG,
	DISMISSAL_UNPATCHED,
	DISMISSAL_UNCONFIRMED,
	DISMISSAL_POINT_GONE,
	DISMISSALS,
};

/* @sequence is the workload or scenario that showed it. */
struct sighting {
	char *title;
	char *sequence;
	enum dismissal why;
	char *as_read;
};

/* Of its aimed @places, it had time for @tried. */
struct swept_workload {
	char *workload;
	enum flavor flavor;
	size_t places;
	size_t tried;
	double seconds;
	char *as_read;
};

/*
 * struct aimed - an aimed search, whose findings are the suite's
 * @is_reproduction: it has the members from @title to @differences
 * @file: the scenario that reproduces the report, or ""
 * @differences: between the report's stack and ours
 * @changed: for a review, the functions that the patch changes
 * @in_reach: some workload gets near the bug, or to a changed function
 * @failed: rxerace did, so finding nothing says nothing
 */
struct aimed {
	bool is_reproduction;
	char *title;
	bool reproduced;
	char *file;
	struct strv differences;
	struct strv changed;
	bool in_reach;
	bool failed;
	VEC(struct unreached) unreached;
	VEC(struct sighting) others;
	VEC(struct swept_workload) workloads;
};

extern const char *const absence_names[ABSENCES];
extern const struct codec unreached_codec, sighting_codec, swept_workload_codec;

/* NULL if it has no such function. */
struct unreached *aimed_unreached(const struct aimed *aimed,
				  const char *function);
/* Unless it has that function already. */
void aimed_add_unreached(struct aimed *aimed, const char *function,
			 enum absence why);
void aimed_drop_unreached(struct aimed *aimed, const char *function);
/* Unless it has that title for that reason already. */
void aimed_add_other(struct aimed *aimed, const char *title,
		     const char *sequence, enum dismissal why);

#endif
