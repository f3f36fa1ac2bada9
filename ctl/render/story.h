/* SPDX-License-Identifier: GPL-2.0 */
/* A run's steps, trace and reports in one order, for those who draw it. */
#ifndef RXERACE_STORY_H
#define RXERACE_STORY_H

#include "render/render.h"

enum moment_kind {
	MOMENT_STEP,
	MOMENT_PARK,
	MOMENT_BLOCK,
	MOMENT_REMOVAL,
	MOMENT_ACTION,
	MOMENT_EVENT,
	MOMENT_REPORT,
	MOMENT_KIND_COUNT,
};

extern const char *const moment_kind_names[MOMENT_KIND_COUNT];

/*
 * struct moment - something that one task did
 * @start: nanoseconds since the story began
 * @end: the same as @start if it took no time
 * @unfinished: the run holds no end for it, so @end is the story's
 * @note: how it ended, or where it fell
 * @point: the scenario's name for the point that it happened at, or ""
 * @step: the step that it is, or ends; may be NULL, as may @event and @stack
 */
struct moment {
	enum moment_kind kind;
	size_t lane;
	long long start;
	long long end;
	bool unfinished;
	char *label;
	char *note;
	const char *point;
	const struct taken_step *step;
	const struct event *event;
	const struct strv *stack;
	size_t serial;
};

/* @pid is 0 if it is not known. */
struct lane {
	char *name;
	long long pid;
	bool is_setup;
};

/* It borrows from @run. @moments are in order of their start. */
struct story {
	const struct run *run;
	VEC(struct lane) lanes;
	VEC(struct moment) moments;
	long long length;
};

void story_read(struct story *story, const struct run *run);
void story_free(struct story *story);
#define __autostory __cleanup(story_free)

struct interval {
	long long start;
	long long end;
};

/* A moment's time, less what it shares with a park that it straddles. */
struct interval interval_of(const struct story *story,
			    const struct moment *moment);
/* Appends the frames of a moment's stack, one a line. */
void put_frames(struct buf *out, const struct moment *moment);

#endif
