// SPDX-License-Identifier: GPL-2.0
/* The text of "explore": what a sweep covered, and what it found. */
#include <stdlib.h>

#include "render/render.h"

#define SHOWN_TROUBLES 10
#define SHOWN_WINDOWS 10

/* In the order in which they are shown. */
static const struct wording {
	enum place_outcome outcome;
	const char *meaning;
} wordings[] = {
	{ PLACE_CLEAN, "tried, with no report" },
	{ PLACE_FOUND, "tried, and drew a report or left a task stuck" },
	{ PLACE_HUNG, "tried, and hung the guest or its clean-up" },
	{ PLACE_SLOW,
	  "tried, and left a task in a long wait that ends by itself" },
	{ PLACE_UNRACED, "reached, but the racing step could not be taken" },
	{ PLACE_UNREACHED, "not reached again" },
	{ PLACE_REFUSED, "cannot be probed, parked at or failed" },
	{ PLACE_INAPPLICABLE, "come before the racing step can be taken" },
	{ PLACE_ERROR, "ended in an error of the harness" },
	{ PLACE_OTHER_SHARD, "belong to other shards" },
	{ PLACE_UNTRIED, "not tried yet; the same command goes on from here" },
	{ PLACE_ATOMIC,
	  "more are in atomic context, where a task cannot sleep" },
	{ PLACE_REPEATED, "more calls only repeat a place, as in a loop" },
};

static const struct wording gaps[] = {
	{ PLACE_UNTRIED, "not tried" },
	{ PLACE_UNRACED, "never raced" },
	{ PLACE_ERROR, "ended in an error" },
};

static void put_gaps(struct buf *out, const struct search *search)
{
	const char *before = "; the sweep is incomplete (";

	for (size_t i = 0; i < ARRAY_SIZE(gaps); i++) {
		long long count = search->counts[gaps[i].outcome];

		if (!count)
			continue;
		buf_printf(out, "%s%lld %s", before, count, gaps[i].meaning);
		before = ", ";
	}
	buf_puts(out, ")");
}

static void put_troubles(struct buf *out, const struct search *search)
{
	int shown = 0;

	vec_for_each(place, &search->places.all) {
		enum place_outcome outcome = place->trial.outcome;
		__autofree char *name = place_name(place);
		__autofree char *rivals = strv_join(&place->with, "; ");

		if ((outcome == PLACE_HUNG || outcome == PLACE_ERROR) &&
		    shown++ < SHOWN_TROUBLES)
			buf_printf(out, "  line %d, %s%s%s: %s: %s\n",
				   place->line, name,
				   *rivals ? ", against " : "", rivals,
				   place_outcome_names[outcome],
				   place->trial.why ?: "");
	}
}

static void put_window(struct buf *out, const struct window *window)
{
	const char *task = window->worker ? "a worker" :
			   window->after  ? "the rival" :
					    "the actor";
	__autofree char *rivals = strv_join(&window->with, "; ");

	if (window->failure) {
		buf_printf(out, "  A failure, in %s at line %d\n", task,
			   window->line);
		buf_printf(out, "    %s gives %s\n", window->first,
			   window->failure);
		return;
	}
	buf_printf(out, "  A window of %lld place%s, in %s at line %d\n",
		   window->places, window->places == 1 ? "" : "s", task,
		   window->line);
	if (window->after)
		buf_printf(out, "    after a park   %s\n", window->after);
	if (window->error)
		buf_printf(out, "    after an error %s\n", window->error);
	if (*rivals)
		buf_printf(out, "    against        %s\n", rivals);
	buf_printf(out, "    opens at       %s\n    closes after   %s\n",
		   window->first, window->last);
	if (window->closed_by)
		buf_printf(out, "    is closed at   %s\n", window->closed_by);
}

void render_finding(struct buf *out, const struct finding *finding)
{
	buf_printf(out, "\n%s\n", finding->title);
	strv_for_each(title, &finding->other_titles)
		buf_printf(out, "  The same cause gives: %s\n", *title);
	if (!finding->windows.n &&
	    !(finding->result && finding->result->points.n))
		buf_puts(out, "  The sequence gives this with no race.\n");
	vec_for_each(window, &finding->windows)
		if (window < finding->windows.v + SHOWN_WINDOWS)
			put_window(out, window);
	if (finding->windows.n > SHOWN_WINDOWS)
		buf_printf(out, "  The JSON has %zu more.\n",
			   finding->windows.n - SHOWN_WINDOWS);
	if (!finding->is_written) {
		buf_puts(out, "  No scenario was written for it.\n");
		return;
	}
	buf_printf(
		out,
		"  This scenario reproduced it in %lld of %lld runs%s%s:\n\n",
		finding->reproduced, finding->runs,
		finding->file ? ", and is saved as " : "", finding->file ?: "");
	put_lines(out, "    ", finding->text ?: "");
	if (!finding->reproduced && finding->report && *finding->report) {
		buf_puts(out, "\n  During the sweep, the kernel reported:\n");
		put_lines(out, "    ", finding->report);
	}
}

void render_search(struct buf *out, const struct suite *suite)
{
	const struct search *search = &suite->search;

	buf_printf(out, "%s on %s: %zu places\n", suite->scenario,
		   suite->kernel, search->places.all.n);
	for (size_t i = 0; i < ARRAY_SIZE(wordings); i++) {
		long long count = search->counts[wordings[i].outcome];

		if (count)
			buf_printf(out, "  %6lld %s\n", count,
				   wordings[i].meaning);
	}
	put_troubles(out, search);
	vec_for_each(finding, &search->findings)
		render_finding(out, finding);
	buf_printf(out, "\n%zu finding%s in %.0f s", search->findings.n,
		   search->findings.n == 1 ? "" : "s", search->seconds);
	if (!suite->complete)
		put_gaps(out, search);
	buf_puts(out, "\n");
}
