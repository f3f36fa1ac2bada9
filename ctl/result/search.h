/* SPDX-License-Identifier: GPL-2.0 */
/* What a sweep tried, and what it found. docs/explore.md describes the files. */
#ifndef RXERACE_SEARCH_H
#define RXERACE_SEARCH_H

#include "result/place.h"

/* A row of one task's places that give the same report. @closed_by may be NULL. */
struct window {
	int line;
	bool worker;
	char *first;
	char *last;
	long long places;
	char *closed_by;
	char *as_read;
};

/*
 * struct finding - one report, and the scenario that draws it
 * @report: as the sweep drew it; may be NULL, as may @file
 * @is_written: it has the members from @point to @reproduced
 * @result: the confirming runs, which the suite owns; NULL after reading a file
 */
struct finding {
	char *title;
	VEC(struct window) windows;
	char *report;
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
