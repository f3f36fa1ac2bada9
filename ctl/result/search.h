/* SPDX-License-Identifier: GPL-2.0 */
/* What a sweep tried, and what it found. docs/explore.md describes the files. */
#ifndef RXERACE_SEARCH_H
#define RXERACE_SEARCH_H

#include "result/place.h"

/*
 * A row of one task's places that give the same finding. @with, @failure and @error are
 * theirs, and @after names the first of each pair. These and @closed_by may be NULL.
 */
struct window {
	int line;
	bool worker;
	char *first;
	char *last;
	long long places;
	char *closed_by;
	struct strv with;
	char *failure;
	char *after;
	char *error;
	char *as_read;
};

/*
 * struct finding - one report, and the scenario that draws it
 * @other_titles: those of the other reports that have its cause
 * @report: as the sweep drew it; may be NULL, as may @file
 * @found_at: the seconds from the start of the search until it was first drawn
 * @is_written: it has the members from @point to @reproduced
 * @result: the confirming runs, which the suite owns; NULL after reading a file
 */
struct finding {
	char *title;
	struct strv other_titles;
	VEC(struct window) windows;
	char *report;
	double found_at;
	bool is_written;
	char *point;
	char *text;
	long long runs;
	long long reproduced;
	char *file;
	char *as_read;
	struct result *result;
};

/* What "explore" adds to a suite. */
struct search {
	struct strv with;
	VEC(struct finding) findings;
	long long counts[PLACE_OUTCOMES];
	struct places places;
	double seconds;
};

extern const struct codec finding_codec;

#endif
