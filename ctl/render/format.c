// SPDX-License-Identifier: GPL-2.0
/* The table of formats, and what they must agree on. */
#include <stdlib.h>
#include <string.h>

#include "render/render.h"

static void text_result(struct buf *out, const struct suite *suite,
			const struct result *result, size_t number)
{
	if (!suite->is_aimed)
		render_transcript(out, result);
}

static void text_end(struct buf *out, const struct suite *suite)
{
	if (suite->aimed.is_reproduction)
		render_reproduction(out, suite);
	else if (suite->is_aimed)
		render_review(out, suite);
	else if (suite->results.n != 1)
		render_totals(out, suite);
}

static void render_json(struct buf *out, const struct suite *suite)
{
	__autofree char *json = codec_pretty(&suite_codec, suite);

	buf_puts(out, json);
}

static const struct format formats[] = {
	{ "text", .result = text_result, .end = text_end },
	{ "json", .end = render_json },
	{ "ktap", .begin = ktap_begin, .result = ktap_result },
	{ "junit", .end = render_junit },
	{ "kcidb", .end = render_kcidb },
	{ "lava", .result = lava_result },
};

const struct format *format_by_name(const char *name)
{
	for (size_t i = 0; i < ARRAY_SIZE(formats); i++)
		if (streq(formats[i].name, name))
			return &formats[i];
	return NULL;
}

void render_suite(struct buf *out, const char *name, const struct suite *suite)
{
	const struct format *format = format_by_name(name);

	if (format->begin)
		format->begin(out, suite->results.n);
	for (size_t i = 0; format->result && i < suite->results.n; i++)
		format->result(out, suite, suite->results.v[i], i + 1);
	if (format->end)
		format->end(out, suite);
}

/* So does the first half of a "verify". */
static bool expects_bug(const struct suite *suite, const struct result *result)
{
	return suite->expect_bug || suite->aimed.is_reproduction ||
	       (suite->is_verification && streq(result->id ?: "", BEFORE_ID));
}

/* Goes by the exit status, so that no format can disagree with that. */
enum grade grade_of(const struct suite *suite, const struct result *result)
{
	bool wanted = expects_bug(suite, result);

	switch (result_exit_status(result,
				   wanted ? EXIT_EXPECT_BUG : EXIT_NORMALLY)) {
	case EXIT_CLEAN:
		return !wanted && result->known == KNOWN_OPEN ? GRADE_KNOWN :
								GRADE_PASS;
	case EXIT_KERNEL:
		return GRADE_FAIL;
	case EXIT_SKIPPED:
		return GRADE_SKIP;
	default:
		return result->verdict == VERDICT_MISSED ? GRADE_MISS :
							   GRADE_ERROR;
	}
}

char *grade_reason(const struct suite *suite, const struct result *result)
{
	__autofree char *summary = result_summary(result);
	bool let_down = expects_bug(suite, result) &&
			grade_of(suite, result) == GRADE_FAIL;

	return xasprintf("%s%s", summary,
			 let_down ? " (every run should have reproduced)" : "");
}

char *plain_name(const char *name)
{
	char *plain = xstrdup(*name ? name : "_");

	for (char *at = plain; *at; at++)
		if (!strchr(PLAIN_CHARACTERS, *at))
			*at = '_';
	return plain;
}

char *result_name(const struct result *result)
{
	return plain_name(result->id ?: result->scenario);
}
