// SPDX-License-Identifier: GPL-2.0
/* The race in columns, as kernel commit messages draw one. */
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include "render/story.h"

/* This leaves room to indent it in a commit message. */
#define WIDTH 70
/* Each row has one task, so columns may overlap. The last always has this room. */
#define LAST_COLUMN_WIDTH 35
#define MAX_FRAMES 7

/*
 * struct diagram - one being drawn
 * @first: the step that leads to the first point; earlier ones only prepare
 * @columns: each lane's column, or NONE
 * @depths: how far each lane is indented
 * @width: from one column to the next
 * @step: the one whose outcome is still to be drawn
 */
struct diagram {
	struct buf text;
	const struct story *story;
	const struct result *result;
	const struct moment *first;
	int *columns;
	int *depths;
	int count;
	int width;
	const struct moment *step;
};

static bool is_at_point(const struct moment *moment)
{
	return moment->kind == MOMENT_PARK || moment->kind == MOMENT_ACTION;
}

/* A task that is blocked by then is part of the race, too. */
static const struct moment *find_first(const struct story *story)
{
	const struct moment *step = story->moments.v, *first = NULL;

	vec_for_each(moment, &story->moments) {
		if (moment->kind == MOMENT_STEP)
			step = moment;
		if (moment->kind == MOMENT_BLOCK && !first)
			first = step;
		if (is_at_point(moment))
			return first ?: step;
	}
	return NULL;
}

/* The engine gives any other reason for a resume in the detail. */
static bool is_plain_release(const struct event *event)
{
	return event->kind == EVENT_RESUME && streq(event->detail, "released");
}

/* A removal may end on either side of a report, so its end is left out. */
static bool is_drawn(const struct diagram *diagram, const struct moment *moment)
{
	if (moment < diagram->first)
		return false;
	if (moment->kind == MOMENT_EVENT)
		return !is_plain_release(moment->event) &&
		       moment->event->kind != EVENT_ADDED &&
		       moment->event->kind != EVENT_REMOVED;
	return moment->kind == MOMENT_REPORT ||
	       !diagram->story->lanes.v[moment->lane].is_setup;
}

static void choose_columns(struct diagram *diagram)
{
	const struct story *story = diagram->story;

	for (size_t i = 0; i < story->lanes.n; i++)
		diagram->columns[i] = NONE;
	vec_for_each(moment, &story->moments)
		if (is_drawn(diagram, moment) &&
		    diagram->columns[moment->lane] == NONE)
			diagram->columns[moment->lane] = diagram->count++;
	diagram->width =
		(WIDTH - LAST_COLUMN_WIDTH) / MAX(diagram->count - 1, 1) ?: 1;
}

/* A call is never indented as far as the next column. */
static int indent_of(const struct diagram *diagram, size_t lane)
{
	return diagram->columns[lane] * diagram->width +
	       MIN(diagram->depths[lane], diagram->width - 1);
}

/* A word is never cut: it gives up its indentation, and then its column. */
static void put_row(struct diagram *diagram, size_t lane, const char *text,
		    int len)
{
	int indent = indent_of(diagram, lane);

	while (indent > 0 && indent + len > WIDTH)
		indent--;
	buf_printf(&diagram->text, "%*s%.*s\n", indent, "", len, text);
}

/* How much of @text, in whole words, fits in @room. It is at least one word. */
static int fitting_length(const char *text, int room)
{
	int len = (int)strcspn(text, "\n ");

	while (text[len] == ' ') {
		int more = len + 1 + (int)strcspn(text + len + 1, "\n ");

		if (more > room)
			break;
		len = more;
	}
	return len;
}

static __printf(3, 4) void put_cell(struct diagram *diagram, size_t lane,
				    const char *fmt, ...)
{
	__autofree char *text = NULL;
	va_list args;

	va_start(args, fmt);
	text = xvasprintf(fmt, args);
	va_end(args);
	for (const char *rest = text; *rest; rest += strspn(rest, "\n ")) {
		int len = fitting_length(rest, LAST_COLUMN_WIDTH - 1 -
						       diagram->depths[lane]);

		put_row(diagram, lane, rest, len);
		rest += len;
	}
}

/* The set-up's task is in a diagram only for what it does in the clean-up. */
static char *heading_of(const struct diagram *diagram, int column)
{
	const struct lane *lane = diagram->story->lanes.v;

	while (diagram->columns[lane - diagram->story->lanes.v] != column)
		lane++;
	return xasprintf("CPU%d (%.*s)", column,
			 LAST_COLUMN_WIDTH - (int)sizeof("CPU00 ()"),
			 lane->is_setup || *lane->name == '(' ? "clean-up" :
								lane->name);
}

/* A heading that would run into the next one has a row to itself. */
static void put_heading(struct diagram *diagram)
{
	__autobuf struct buf names = {};
	__autobuf struct buf rules = {};

	for (int column = 0; column < diagram->count; column++) {
		__autofree char *heading = heading_of(diagram, column);
		int left = column * diagram->width;

		if (names.len && (int)names.len >= left) {
			buf_printf(&diagram->text, "%s\n", names.data);
			buf_free(&names);
		}
		buf_printf(&names, "%*s%s", left - (int)names.len, "", heading);
		buf_printf(&rules, "%*s%.*s", left - (int)rules.len, "",
			   MAX(diagram->width - 1, 1), "----");
	}
	buf_printf(&diagram->text, "%s\n%s\n", buf_str(&names),
		   buf_str(&rules));
}

/* Outermost first. A task that was deep in a call already starts afresh. */
static void put_calls(struct diagram *diagram, const struct moment *moment)
{
	size_t count = moment->stack ? telling_frames(moment->stack) : 0;
	int *depth = &diagram->depths[moment->lane];

	*depth = 1;
	for (size_t i = count < MAX_FRAMES ? count : MAX_FRAMES; i--; ++*depth)
		put_cell(diagram, moment->lane, "%s()", moment->stack->v[i]);
}

static void put_point(struct diagram *diagram, const struct moment *moment)
{
	bool at_return;
	const char *target =
		result_point(diagram->result, moment->point, &at_return);

	put_calls(diagram, moment);
	if (*target)
		put_cell(diagram, moment->lane, "%s()%s", target,
			 at_return ? " returns" : "");
	put_cell(diagram, moment->lane, "<%s>", moment->label);
}

static void finish_step(struct diagram *diagram)
{
	const struct moment *step = diagram->step;

	diagram->step = NULL;
	if (!step ||
	    !(step->unfinished || step->step->ending == ENDING_RETURNED))
		return;
	diagram->depths[step->lane] = 1;
	put_cell(diagram, step->lane, "-> %s", step->note);
}

static void put_moment(struct diagram *diagram, const struct moment *moment)
{
	if (moment->kind == MOMENT_STEP ||
	    (diagram->step && moment->start > diagram->step->end))
		finish_step(diagram);
	switch (moment->kind) {
	case MOMENT_STEP:
		diagram->step = moment;
		diagram->depths[moment->lane] = 0;
		put_cell(diagram, moment->lane, "%s", moment->label);
		diagram->depths[moment->lane] = 1;
		break;
	case MOMENT_PARK:
	case MOMENT_ACTION:
		put_point(diagram, moment);
		break;
	case MOMENT_BLOCK:
		put_calls(diagram, moment);
		put_cell(diagram, moment->lane, "<blocked>");
		break;
	case MOMENT_REPORT:
		diagram->depths[moment->lane] = 1;
		put_cell(diagram, moment->lane, "%s", moment->label);
		break;
	default:
		put_cell(diagram, moment->lane, "<%s>", moment->label);
	}
}

static void draw(struct buf *out, struct diagram *diagram)
{
	put_heading(diagram);
	vec_for_each(moment, &diagram->story->moments)
		if (is_drawn(diagram, moment))
			put_moment(diagram, moment);
	finish_step(diagram);
	put_lines(out, "", diagram->text.data);
	buf_free(&diagram->text);
}

void render_diagram(struct buf *out, const struct result *result)
{
	struct diagram diagram = { .result = result };
	__autostory struct story story = {};

	story_read(&story, result->run);
	diagram.story = &story;
	diagram.first = find_first(&story);
	if (!diagram.first)
		return;
	diagram.columns = xzalloc(story.lanes.n * sizeof(int));
	diagram.depths = xzalloc(story.lanes.n * sizeof(int));
	choose_columns(&diagram);
	if (diagram.count > 1)
		draw(out, &diagram);
	free(diagram.columns);
	free(diagram.depths);
}
