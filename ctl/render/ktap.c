// SPDX-License-Identifier: GPL-2.0
/* KTAP, as the kernel's Documentation/dev-tools/ktap.rst gives it. */
#include <stdlib.h>
#include <string.h>

#include "render/render.h"

/* With one space, a line of ours could read as "# Subtest: NAME". */
#define DIAGNOSTIC "#  "

static const struct {
	const char *status, *directive;
} endings[GRADE_COUNT] = {
	[GRADE_PASS] = { "ok", "" },
	[GRADE_KNOWN] = { "ok", "XFAIL " },
	[GRADE_FAIL] = { "not ok", "" },
	[GRADE_MISS] = { "not ok", "ERROR " },
	[GRADE_ERROR] = { "not ok", "ERROR " },
	[GRADE_SKIP] = { "ok", "SKIP " },
};

/* kunit.py stops reading at any line that holds one of these. */
static void defuse(char *text)
{
	static const char *const last_words[] = {
		"List of all partitions:",
		"Kernel panic - not syncing: VFS:",
		"reboot: System halted",
	};

	for (size_t i = 0; i < ARRAY_SIZE(last_words); i++)
		for (char *at = text; (at = strstr(at, last_words[i]));)
			*strchr(at, ' ') = '_';
}

void ktap_begin(struct buf *out, size_t count)
{
	buf_printf(out, "KTAP version 1\n1..%zu\n", count);
}

void ktap_result(struct buf *out, const struct suite *suite,
		 const struct result *result, size_t number)
{
	__autofree char *reason = grade_reason(suite, result);
	__autofree char *name = result_name(result);
	enum grade grade = grade_of(suite, result);
	__autobuf struct buf transcript = {};
	__autobuf struct buf line = {};
	size_t start = out->len;

	render_transcript(&transcript, result);
	put_lines(out, DIAGNOSTIC, transcript.data);

	/* A second '#' could start a directive. */
	replace_char(reason, '#', '_');
	buf_printf(&line, "%s %zu %s", endings[grade].status, number, name);
	if (grade != GRADE_PASS || result->known || result->blind)
		buf_printf(&line, " # %s%s", endings[grade].directive, reason);
	put_lines(out, "", line.data);
	defuse(out->data + start);
}
