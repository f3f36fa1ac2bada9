// SPDX-License-Identifier: GPL-2.0
/* What a sweep covered and what it found. */
#include <stdlib.h>

#include "explore/explore.h"
#include "render/render.h"

#define SHOWN_TROUBLES 10

static const struct {
	const char *name;
	const char *meaning;
} outcomes[] = {
	{ "clean", "tried, with no report" },
	{ "found", "tried, and drew a report or left a task stuck" },
	{ "hung", "tried, and hung the guest or its clean-up" },
	{ "unraced", "reached, but the racing step could not be taken" },
	{ "unreached", "not reached again" },
	{ "refused", "cannot be probed or parked at" },
	{ "inapplicable", "come before the racing step can be taken" },
	{ "error", "ended in an error of the harness" },
	{ "other_shard", "belong to other shards" },
	{ "untried", "not tried yet; the same command goes on from here" },
	{ "atomic", "more are in atomic context, where a task cannot sleep" },
	{ "repeated", "more calls only repeat a place, as in a loop" },
};

/* The outcomes that leave a place without an answer that it could have had. */
static const struct {
	const char *name;
	const char *words;
} gaps[] = {
	{ "untried", "not tried" },
	{ "unraced", "never raced" },
	{ "error", "ended in an error" },
};

/* Also lists them in @words, unless that is NULL. */
static long long count_gaps(struct json_object *report, struct buf *words)
{
	long long total = 0;

	for (size_t i = 0; i < ARRAY_SIZE(gaps); i++) {
		long long count = get_int(get(report, "counts"), gaps[i].name);

		if (count && words)
			buf_printf(words, "%s%lld %s", total ? ", " : "", count,
				   gaps[i].words);
		total += count;
	}
	return total;
}

void count_outcomes(struct json_object *sweep, struct json_object *report)
{
	struct json_object *counts =
		set(report, "counts", json_object_new_object());

	for (size_t i = 0; i < ARRAY_SIZE(outcomes); i++)
		set_int(counts, outcomes[i].name,
			get_int(sweep, outcomes[i].name));
	json_for_each(place, sweep, "places") {
		const char *name = get(place, "outcome") ?
					   get_text(place, "outcome") :
					   "untried";

		increment(counts, name);
		json_object_object_del(place, "report");
		json_object_object_del(place, "stack");
		json_object_object_del(place, "shrunk");
	}
	set_bool(report, "complete", !count_gaps(report, NULL));
	set(report, "places",
	    json_object_get(get(sweep, "places")) ?: json_object_new_array());
}

static void put_troubles(struct buf *out, struct json_object *report)
{
	int shown = 0;

	json_for_each(place, report, "places") {
		__autofree char *name = place_name(place);

		if ((text_is(place, "outcome", "hung") ||
		     text_is(place, "outcome", "error")) &&
		    shown++ < SHOWN_TROUBLES)
			buf_printf(out, "  line %lld, %s: %s: %s\n",
				   get_int(place, "line"), name,
				   get_text(place, "outcome"),
				   get_text(place, "why"));
	}
}

static void put_finding(struct buf *out, struct json_object *finding)
{
	buf_printf(out, "\n%s\n", get_text(finding, "title"));
	if (!count_of(finding, "windows"))
		buf_puts(out, "  The sequence gives this with no race.\n");
	json_for_each(window, finding, "windows") {
		buf_printf(
			out, "  A window of %lld place%s, in %s at line %lld\n",
			get_int(window, "places"),
			get_int(window, "places") == 1 ? "" : "s",
			get_bool(window, "worker") ? "a worker" : "the actor",
			get_int(window, "line"));
		buf_printf(out,
			   "    opens at       %s\n    closes after   %s\n",
			   get_text(window, "first"), get_text(window, "last"));
		if (get(window, "closed_by"))
			buf_printf(out, "    is closed at   %s\n",
				   get_text(window, "closed_by"));
	}
	buf_printf(
		out,
		"  This scenario reproduced it in %lld of %lld runs%s%s:\n\n",
		get_int(finding, "reproduced"), get_int(finding, "runs"),
		get(finding, "file") ? ", and is saved as " : "",
		get_text(finding, "file"));
	put_lines(out, "    ", get_text(finding, "text"));
	if (!get_int(finding, "reproduced") && *get_text(finding, "report")) {
		buf_puts(out, "\n  During the sweep, the kernel reported:\n");
		put_lines(out, "    ", get_text(finding, "report"));
	}
}

void render_exploration(struct buf *out, struct json_object *report)
{
	size_t found = count_of(report, "findings");
	__autobuf struct buf missing = {};

	buf_printf(out, "%s on %s: %zu places\n", get_text(report, "scenario"),
		   get_text(report, "kernel"), count_of(report, "places"));
	for (size_t i = 0; i < ARRAY_SIZE(outcomes); i++) {
		long long count =
			get_int(get(report, "counts"), outcomes[i].name);

		if (count)
			buf_printf(out, "  %6lld %s\n", count,
				   outcomes[i].meaning);
	}
	put_troubles(out, report);
	json_for_each(finding, report, "findings")
		put_finding(out, finding);
	buf_printf(out, "\n%zu finding%s in %.0f s", found,
		   found == 1 ? "" : "s", get_double(report, "seconds"));
	if (count_gaps(report, &missing))
		buf_printf(out, "; the sweep is incomplete (%s)", missing.data);
	buf_puts(out, "\n");
}
