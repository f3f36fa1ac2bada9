// SPDX-License-Identifier: GPL-2.0
/* One run as a page: its tasks to scale, and then what they did, in order. */
#include <stdlib.h>

#include "render/story.h"

#define AXIS_PARTS 4
/* A narrower bar has no room for its label. */
#define MIN_LABELLED_PERCENT 4

static double milliseconds(long long nanoseconds)
{
	return (double)nanoseconds / 1e6;
}

static double percent(const struct story *story, long long nanoseconds)
{
	return 100 * (double)nanoseconds / (double)story->length;
}

static void put_bar(struct buf *out, const struct story *story,
		    const struct moment *moment)
{
	struct interval interval = interval_of(story, moment);
	double width = percent(story, interval.end - interval.start);

	buf_printf(out, "<a class=\"%s\" href=\"#m%zu\"",
		   moment_kind_names[moment->kind], moment->serial);
	buf_printf(out, " style=\"left:%.2f%%;width:%.2f%%\" title=\"",
		   percent(story, interval.start), width);
	put_markup(out, "%s", moment->label);
	buf_puts(out, "\">");
	if (width >= MIN_LABELLED_PERCENT && moment->kind != MOMENT_REMOVAL)
		put_markup(out, "%s", moment->label);
	buf_puts(out, "</a>\n");
}

/* Kind by kind, so that a park lies over the steps that it outlasts. */
static void put_lane(struct buf *out, const struct story *story, size_t lane)
{
	buf_puts(out, "<div class=\"lane\">");
	put_element(out, "b", story->lanes.v[lane].name);
	buf_puts(out, "<div class=\"track\">\n");
	for (unsigned int kind = 0; kind < MOMENT_KIND_COUNT; kind++)
		vec_for_each(moment, &story->moments)
			if (moment->lane == lane && moment->kind == kind &&
			    kind != MOMENT_EVENT)
				put_bar(out, story, moment);
	buf_puts(out, "</div></div>\n");
}

static void put_overview(struct buf *out, const struct story *story)
{
	static const enum moment_kind keys[] = { MOMENT_STEP, MOMENT_PARK,
						 MOMENT_BLOCK, MOMENT_REMOVAL,
						 MOMENT_REPORT };

	buf_puts(out, "<h2>To scale</h2>\n");
	for (size_t lane = 0; lane < story->lanes.n; lane++)
		put_lane(out, story, lane);
	buf_puts(out, "<div class=\"axis\">");
	for (int i = 0; i <= AXIS_PARTS; i++)
		buf_printf(out, "<small>%.1f ms</small>",
			   milliseconds(story->length) * i / AXIS_PARTS);
	buf_puts(out, "</div>\n<p>");
	for (size_t i = 0; i < ARRAY_SIZE(keys); i++)
		buf_printf(out, "<span class=\"key %s\">%s</span>",
			   moment_kind_names[keys[i]],
			   moment_kind_names[keys[i]]);
	buf_puts(out, "</p>\n");
}

static void put_details(struct buf *out, const char *summary, const char *text)
{
	if (!*text)
		return;
	buf_puts(out, "<details>");
	put_element(out, "summary", summary);
	put_element(out, "pre", text);
	buf_puts(out, "</details>\n");
}

static void put_outcome(struct buf *out, const struct moment *moment)
{
	const struct taken_step *step = moment->step;
	bool as_written = step->as_written;

	buf_printf(out, "<br><small>line %d</small> <span%s>&rarr; ",
		   step->line, as_written ? "" : " class=\"wrong\"");
	put_markup(out, "%s", moment->note);
	if (!as_written && *step->expected)
		put_markup(out, " (expected %s)", step->expected);
	if (step->window_gone)
		buf_puts(out, " (the window is gone)");
	buf_puts(out, "</span>");
	put_details(out, "output", step->output ?: "");
}

static void put_remarks(struct buf *out, const struct moment *moment,
			const struct pairs *points)
{
	__autostrv struct strv remarks = {};
	__autofree char *text = NULL;

	if (*pairs_get(points, moment->point))
		strv_add(&remarks, pairs_get(points, moment->point));
	if (moment->note)
		strv_add(&remarks, moment->note);
	if (moment->unfinished)
		strv_add(&remarks, "to the end of the steps");
	else if (moment->end > moment->start)
		strv_addf(&remarks, "%s %.1f ms",
			  moment->kind == MOMENT_PARK ? "for" : "for up to",
			  milliseconds(moment->end - moment->start));
	if (!remarks.n)
		return;
	text = strv_join(&remarks, ", ");
	buf_puts(out, "<br>");
	put_element(out, "small", text);
}

static void put_card(struct buf *out, const struct moment *moment,
		     const struct pairs *points)
{
	__autobuf struct buf stack = {};

	buf_printf(out, "<div class=\"box %s\" id=\"m%zu\">",
		   moment_kind_names[moment->kind], moment->serial);
	put_element(out, "code", moment->label);
	if (moment->kind == MOMENT_STEP)
		put_outcome(out, moment);
	else if (moment->kind != MOMENT_EVENT)
		put_remarks(out, moment, points);
	put_frames(&stack, moment);
	put_details(out, "stack", buf_str(&stack));
	buf_puts(out, "</div>");
}

/* @waits holds each lane's latest park or block, whose rail runs down it. */
static void put_row(struct buf *out, const struct story *story,
		    const struct moment *moment, const struct moment **waits,
		    const struct pairs *points)
{
	buf_printf(out, "<tr><td>%.1f</td>", milliseconds(moment->start));
	for (size_t lane = 0; lane < story->lanes.n; lane++) {
		const struct moment *wait = waits[lane];

		if (wait && wait->end > moment->start)
			buf_printf(out, "<td class=\"%s\">",
				   moment_kind_names[wait->kind]);
		else
			buf_puts(out, "<td>");
		if (lane == moment->lane)
			put_card(out, moment, points);
		buf_puts(out, "</td>");
	}
	buf_puts(out, "</tr>\n");
	if (moment->kind == MOMENT_PARK || moment->kind == MOMENT_BLOCK)
		waits[moment->lane] = moment;
}

static void put_order(struct buf *out, const struct story *story,
		      const struct pairs *points)
{
	__autofree const struct moment **waits =
		xzalloc(story->lanes.n * sizeof(const struct moment *));

	buf_puts(out, "<h2>In order</h2>\n<div class=\"wide\">");
	buf_puts(out, "<table id=\"order\">\n<tr><th>ms</th>");
	vec_for_each(lane, &story->lanes) {
		buf_puts(out, "<th>");
		put_markup(out, "%s", lane->name);
		if (lane->pid)
			buf_printf(out, " <small>pid %lld</small>", lane->pid);
		buf_puts(out, "</th>");
	}
	buf_puts(out, "</tr>\n");
	vec_for_each(moment, &story->moments)
		put_row(out, story, moment, waits, points);
	buf_puts(out, "</table></div>\n");
}

static void put_header(struct buf *out, const struct result *result)
{
	__autofree char *summary = result_summary(result);
	__autofree char *kernel = kernel_summary(result);

	page_begin(out, result->scenario);
	put_element(out, "p id=\"title\"", result->title);
	put_element(out, "p class=\"dim\"", kernel);
	buf_printf(out, "\n<p id=\"verdict\" class=\"box %s\">",
		   verdict_names[result->verdict]);
	put_markup(out, "%s", summary);
	buf_puts(out, "</p>\n");
	vec_for_each(note, &result->notes)
		put_element(out, "p", *note);
}

static void put_texts(struct buf *out, const struct result *result)
{
	const struct run *run = result->run;
	__autobuf struct buf transcript = {};
	__autobuf struct buf diagram = {};

	buf_puts(out, "<h2>As text</h2>\n");
	vec_for_each(report, &run->reports)
		put_details(out, report->title, report->text);
	render_diagram(&diagram, result);
	put_details(out, "Diagram for a commit message", buf_str(&diagram));
	render_transcript(&transcript, result);
	put_details(out, "Transcript", transcript.data);
	put_details(out, "Kernel log", run->log);
}

void render_timeline(struct buf *out, const struct result *result)
{
	__autostory struct story story = {};

	story_read(&story, result->run);
	put_header(out, result);
	if (story.moments.n) {
		put_overview(out, &story);
		put_order(out, &story, &result->points);
	} else {
		put_element(out, "p", "No step was taken.");
	}
	put_texts(out, result);
	page_end(out);
}
