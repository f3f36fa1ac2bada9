// SPDX-License-Identifier: GPL-2.0
/* Chrome's trace JSON, which Perfetto opens: one track a task. */
#include <stdlib.h>

#include "render/story.h"
#include "util/json.h"

#define PROCESS 1

/* Tracks are numbered by lane, as a task's pid may be unknown. */
static struct json_object *add_event(struct json_object *trace,
				     const char *phase, size_t lane,
				     const char *name)
{
	struct json_object *event =
		append(trace, "traceEvents", json_object_new_object());

	set_text(event, "ph", phase);
	set_text(event, "name", name);
	set_int(event, "pid", PROCESS);
	set_int(event, "tid", (long long)lane + PROCESS + 1);
	set(event, "args", json_object_new_object());
	return event;
}

static void set_microseconds(struct json_object *event, const char *key,
			     long long nanoseconds)
{
	set(event, key, new_seconds((double)nanoseconds / 1000));
}

static struct json_object *add_moment(struct json_object *trace,
				      const char *phase,
				      const struct moment *moment,
				      long long time)
{
	struct json_object *event =
		add_event(trace, phase, moment->lane, moment->label);
	struct json_object *args = get(event, "args");
	__autobuf struct buf stack = {};

	set_text(event, "cat", moment_kind_names[moment->kind]);
	set_microseconds(event, "ts", time);
	put_frames(&stack, moment);
	if (stack.len)
		set_text(args, "stack", stack.data);
	if (moment->note)
		set_text(args, "note", moment->note);
	if (moment->unfinished)
		set_bool(args, "unfinished", true);
	return event;
}

/* Slices on a track must nest, and a park straddles two steps. */
static void add_slice(struct json_object *trace, const struct story *story,
		      const struct moment *moment)
{
	struct interval interval = interval_of(story, moment);

	set_microseconds(add_moment(trace, "X", moment, interval.start), "dur",
			 interval.end - interval.start);
}

/* A removal outlasts the step that starts it, so it is asynchronous. */
static void add_removal(struct json_object *trace, const struct moment *moment)
{
	set_int(add_moment(trace, "b", moment, moment->start), "id",
		(long long)moment->serial);
	set_int(add_moment(trace, "e", moment, moment->end), "id",
		(long long)moment->serial);
}

static void add_names(struct json_object *trace, const struct story *story,
		      const struct result *result)
{
	set_text(get(add_event(trace, "M", 0, "process_name"), "args"), "name",
		 result->scenario);
	for (size_t i = 0; i < story->lanes.n; i++)
		set_text(get(add_event(trace, "M", i, "thread_name"), "args"),
			 "name", story->lanes.v[i].name);
}

void render_perfetto(struct buf *out, const struct result *result)
{
	__autojson struct json_object *trace = json_object_new_object();
	__autostory struct story story = {};

	story_read(&story, result->run);
	add_names(trace, &story, result);
	vec_for_each(moment, &story.moments) {
		if (moment->kind <= MOMENT_BLOCK)
			add_slice(trace, &story, moment);
		else
			set_text(add_moment(trace, "i", moment, moment->start),
				 "s", "t");
		if (moment->kind == MOMENT_REMOVAL)
			add_removal(trace, moment);
	}
	buf_printf(out, "%s\n", json_line(trace));
}
