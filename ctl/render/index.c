// SPDX-License-Identifier: GPL-2.0
/* The page at the top of --out, which leads to each scenario's folder. */
#include <stdlib.h>

#include "render/render.h"

static void put_row(struct buf *out, const struct suite *suite,
		    const struct result *result)
{
	__autofree char *reason = grade_reason(suite, result);
	__autofree char *name = result_name(result);

	buf_printf(out, "<tr><td><a href=\"%s/timeline.html\">%s</a><br>", name,
		   name);
	put_element(out, "small", result->title);
	buf_printf(out, "</td><td><div class=\"box %s\">",
		   verdict_names[result->verdict]);
	put_markup(out, "%s", reason);
	buf_printf(out, "</div></td><td nowrap>%.1f s</td><td nowrap>",
		   result->seconds);
	buf_printf(out, "<a href=\"%s/transcript.txt\">transcript</a> ", name);
	buf_printf(out, "<a href=\"%s/console.log\">console</a> ", name);
	buf_printf(out, "<a href=\"%s/trace.json\">trace</a>", name);
	buf_puts(out, "</td></tr>\n");
}

void render_index(struct buf *out, const struct suite *suite)
{
	__autobuf struct buf totals = {};

	page_begin(out, "rxerace results");
	put_element(out, "p class=\"dim\"", suite->kernel);
	render_totals(&totals, suite);
	put_element(out, "p", totals.data);
	if (suite_is_unfinished(suite))
		put_element(out, "p class=\"box error\"",
			    "This run has not finished.");
	if (suite->is_verification)
		put_element(out, "pre", suite->verification.conclusion);
	buf_puts(out, "\n<table>\n<tr><th>Scenario</th><th>Verdict</th>");
	buf_puts(out, "<th>Time</th><th>Files</th></tr>\n");
	for_each_result(result, suite)
		put_row(out, suite, result);
	buf_puts(out, "</table>\n");
	page_end(out);
}
