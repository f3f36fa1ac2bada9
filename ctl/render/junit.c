// SPDX-License-Identifier: GPL-2.0
/* JUnit XML: one test suite, with a case for each result. */
#include <stdlib.h>

#include "render/render.h"

static const char *const elements[GRADE_COUNT] = {
	[GRADE_KNOWN] = "skipped", [GRADE_FAIL] = "failure",
	[GRADE_MISS] = "error",	   [GRADE_ERROR] = "error",
	[GRADE_SKIP] = "skipped",
};

/* The schema of Jenkins' xUnit plugin allows "skipped" on a suite, but not on the root. */
static void put_counts(struct buf *out, const struct suite *suite, bool is_root)
{
	size_t counts[GRADE_COUNT] = {};
	double seconds = 0;

	for_each_result(result, suite) {
		counts[grade_of(suite, result)]++;
		seconds += result->seconds;
	}
	buf_printf(out, " name=\"rxerace\" tests=\"%zu\" failures=\"%zu\"",
		   suite->results.n, counts[GRADE_FAIL]);
	buf_printf(out, " errors=\"%zu\"",
		   counts[GRADE_MISS] + counts[GRADE_ERROR]);
	if (!is_root)
		buf_printf(out, " skipped=\"%zu\"",
			   counts[GRADE_KNOWN] + counts[GRADE_SKIP]);
	buf_printf(out, " time=\"%.3f\">\n", seconds);
}

static void put_case(struct buf *out, const struct suite *suite,
		     const struct result *result)
{
	__autofree char *reason = grade_reason(suite, result);
	__autofree char *name = result_name(result);
	enum grade grade = grade_of(suite, result);
	__autobuf struct buf transcript = {};

	render_transcript(&transcript, result);
	buf_printf(out, "    <testcase classname=\"rxerace\" name=\"%s\"",
		   name);
	buf_printf(out, " time=\"%.3f\">\n", result->seconds);
	if (elements[grade]) {
		buf_printf(out, "      <%s type=\"%s\" message=\"",
			   elements[grade],
			   grade == GRADE_KNOWN ?
				   "xfail" :
				   verdict_names[result->verdict]);
		put_markup(out, "%s", reason);
		buf_puts(out, "\">");
		put_markup(out, "%s", reason);
		buf_printf(out, "</%s>\n", elements[grade]);
	}
	buf_puts(out, "      ");
	put_element(out, "system-out", transcript.data);
	buf_puts(out, "\n    </testcase>\n");
}

void render_junit(struct buf *out, const struct suite *suite)
{
	buf_puts(out, "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n");
	buf_puts(out, "<testsuites");
	put_counts(out, suite, true);
	buf_puts(out, "  <testsuite");
	put_counts(out, suite, false);
	buf_puts(out, "    <properties>\n");
	buf_puts(out, "      <property name=\"kernel\" value=\"");
	put_markup(out, "%s", suite->kernel);
	buf_puts(out, "\"/>\n    </properties>\n");
	for_each_result(result, suite)
		put_case(out, suite, result);
	buf_puts(out, "  </testsuite>\n</testsuites>\n");
}
