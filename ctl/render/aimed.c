// SPDX-License-Identifier: GPL-2.0
/* The text of "reproduce" and "review". */
#include <stdlib.h>

#include "render/render.h"

const char *const absence_reasons[ABSENCES] = {
	[ABSENCE_HARDWARE] = "is in a driver for hardware that no guest has",
	[ABSENCE_MODULE] = "is in a module that the guest does not have",
	[ABSENCE_WORKLOAD] = "is entered by no workload",
	[ABSENCE_TIME] = "is entered by a workload that there was no time for",
	[ABSENCE_UNKNOWN] = "is in none of the RDMA modules that rxerace runs",
};

static const char *const dismissal_headings[DISMISSALS] = {
	[DISMISSAL_OTHER_BUG] =
		"Other reports, which are not this bug by their stacks",
	[DISMISSAL_UNPATCHED] = "The kernel does this without the patch too",
	[DISMISSAL_UNCONFIRMED] =
		"Drawn once, but by no scenario that could be written",
	[DISMISSAL_POINT_GONE] =
		"These scenarios missed their windows, and need new points",
};

static void put_workloads(struct buf *out, const struct aimed *aimed)
{
	if (aimed->workloads.n)
		buf_puts(out, "\nSwept:\n");
	vec_for_each(swept, &aimed->workloads)
		buf_printf(out, "  %-24s %-6s %6zu of %zu places, in %.0f s\n",
			   swept->workload, flavor_names[swept->flavor],
			   swept->tried, swept->places, swept->seconds);
}

static void put_rest(struct buf *out, const struct aimed *aimed)
{
	for (enum dismissal why = 0; why < DISMISSALS; why++) {
		const char *heading = dismissal_headings[why];

		vec_for_each(other, &aimed->others) {
			if (other->why != why)
				continue;
			if (heading)
				buf_printf(out, "\n%s:\n", take_over(&heading));
			buf_printf(out, "  %s (%s)\n", other->title,
				   other->sequence);
		}
	}
	if (aimed->unreached.n && !aimed->reproduced)
		buf_puts(out, "\nNever reached:\n");
	vec_for_each(unreached, &aimed->unreached)
		if (!aimed->reproduced)
			buf_printf(out, "  %s %s\n", unreached->function,
				   absence_reasons[unreached->why]);
}

static void put_findings(struct buf *out, const struct search *search)
{
	vec_for_each(finding, &search->findings) {
		__autobuf struct buf diagram = {};

		render_finding(out, finding);
		if (finding->result)
			render_diagram(&diagram, finding->result);
		if (diagram.len)
			buf_puts(out, "\n");
		put_lines(out, "    ", buf_str(&diagram));
	}
}

void render_reproduction(struct buf *out, const struct suite *suite)
{
	const struct aimed *aimed = &suite->aimed;
	__autobuf struct buf text = {};

	buf_printf(&text, "The report: %s\n",
		   *aimed->title ? aimed->title : "a bare stack");
	put_workloads(&text, aimed);
	put_findings(&text, &suite->search);
	if (aimed->differences.n)
		buf_puts(&text, "\nHow it differs from the report:\n");
	strv_for_each(difference, &aimed->differences)
		buf_printf(&text, "  %s\n", *difference);
	put_rest(&text, aimed);
	if (aimed->reproduced)
		buf_printf(&text, "\nReproduced on %s in %.0f s: %s\n",
			   suite->kernel, suite->search.seconds, aimed->file);
	else if (aimed->failed)
		buf_puts(&text,
			 "\nNo conclusion: rxerace failed in every run.\n");
	else if (aimed->in_reach)
		buf_printf(&text, "\nNot reproduced on %s in %.0f s.\n",
			   suite->kernel, suite->search.seconds);
	else
		buf_puts(&text, "\nThis report is out of reach.\n");
	put_lines(out, "", text.data);
}

void render_review(struct buf *out, const struct suite *suite)
{
	const struct aimed *aimed = &suite->aimed;
	__autofree char *changed = strv_join(&aimed->changed, ", ");
	size_t findings = suite->search.findings.n;
	__autobuf struct buf text = {};

	buf_puts(&text, "Changed:\n");
	put_wrapped(&text, "  ", *changed ? changed : "no function");
	if (suite->results.n)
		buf_puts(&text, "\nRun as written:\n");
	for_each_result(result, suite) {
		__autofree char *summary = result_summary(result);

		buf_printf(&text, "  %s: %s\n", result->id ?: result->scenario,
			   summary);
	}
	put_workloads(&text, aimed);
	put_findings(&text, &suite->search);
	put_rest(&text, aimed);
	if (findings)
		buf_printf(
			&text,
			"\n%zu finding%s that the unpatched kernel does not give.\n",
			findings, findings == 1 ? "" : "s");
	else if (aimed->failed)
		buf_puts(&text,
			 "\nNo conclusion: rxerace failed in some run.\n");
	else if (aimed->in_reach)
		buf_printf(&text, "\nNo finding in %.0f s.\n",
			   suite->search.seconds);
	else
		buf_puts(&text, "\nNo changed function was reached.\n");
	put_lines(out, "", text.data);
}
