// SPDX-License-Identifier: GPL-2.0
#include <stdlib.h>
#include <time.h>

#include "result/result.h"

const char *const known_names[KNOWN_STATES] = { NULL, "open", "gone" };

/* So that no reader has to ask, though a file may leave the run out. */
static void ensure_run(void *object)
{
	struct result *result = object;

	if (!result->run)
		result->run = run_new();
}

static const struct member kernel_identity_members[] = {
	MEMBER(kernel_identity, name, ALWAYS),
	MEMBER(kernel_identity, release, ALWAYS),
	ENUM_MEMBER(kernel_identity, flavor, flavor_names, ALWAYS),
	MEMBER(kernel_identity, patches, ALWAYS),
	MEMBER(kernel_identity, package, ALWAYS,
	       GIVEN(kernel_identity, is_guest)),
	MEMBER(kernel_identity, id, ALWAYS, GIVEN(kernel_identity, is_guest)),
	MEMBER(kernel_identity, accelerator, ALWAYS,
	       GIVEN(kernel_identity, is_guest)),
	MEMBER(kernel_identity, commit, OPTIONAL),
	MEMBER(kernel_identity, branch, OPTIONAL),
	MEMBER(kernel_identity, repository, OPTIONAL),
};
const struct codec kernel_identity_codec =
	CODEC(kernel_identity, AS_READ(kernel_identity));

static const struct member counted_report_members[] = {
	MEMBER(counted_report, title, ALWAYS),
	MEMBER(counted_report, stack, ALWAYS),
	MEMBER(counted_report, text, ALWAYS),
	MEMBER(counted_report, count, ALWAYS),
};
static const struct codec counted_report_codec =
	CODEC(counted_report, AS_READ(counted_report));

static const struct member divergence_members[] = {
	MEMBER(divergence, line, ALWAYS),
	MEMBER(divergence, step, ALWAYS),
	MEMBER(divergence, one, ALWAYS),
	MEMBER(divergence, other, ALWAYS),
};
static const struct codec divergence_codec =
	CODEC(divergence, AS_READ(divergence));

static const struct member result_members[] = {
	MEMBER(result, id, OPTIONAL),
	MEMBER(result, position, ALWAYS, GIVEN(result, has_position)),
	MEMBER(result, scenario, ALWAYS),
	MEMBER(result, title, ALWAYS),
	MEMBER(result, path, ALWAYS),
	MEMBER(result, text, OPTIONAL),
	MEMBER(result, points, ALWAYS),
	MEMBER(result, runs, ALWAYS),
	ENUM_MEMBER(result, verdict, verdict_names, ALWAYS),
	COUNTS_MEMBER(result, verdicts, verdict_names, ALWAYS),
	MEMBER(result, runs_with_bug, OPTIONAL),
	MEMBER(result, runs_as_written, OPTIONAL),
	MEMBER(result, runs_by_audit, OPTIONAL),
	ENUM_MEMBER(result, known, known_names, OPTIONAL),
	LIST_MEMBER(result, reports, counted_report, ALWAYS),
	MEMBER(result, bugs, ALWAYS),
	MEMBER(result, faults, ALWAYS, GIVEN(result, has_faults)),
	MEMBER(result, besides, OPTIONAL),
	MEMBER(result, transcripts, ALWAYS),
	LIST_MEMBER(result, divergences, divergence, OPTIONAL),
	POINTER_MEMBER(result, audit, audit, OPTIONAL),
	MEMBER(result, detectors, ALWAYS, GIVEN(result, has_detectors)),
	MEMBER(result, blind, OPTIONAL),
	MEMBER(result, notes, ALWAYS),
	MEMBER(result, start_time, OPTIONAL),
	MEMBER(result, seconds, ALWAYS),
	MEMBER(result, audit_seconds, OPTIONAL),
	POINTER_MEMBER(result, kernel, kernel_identity, OPTIONAL),
	POINTER_MEMBER(result, run, run, ALWAYS, GIVEN(result, has_run)),
};
const struct codec result_codec =
	CODEC(result, AS_READ(result), .finish = ensure_run);

/* As RFC 3339 has it. */
static char *time_of_day(void)
{
	char text[sizeof("1970-01-01T00:00:00+00:00")];
	time_t seconds = time(NULL);
	struct tm parts;

	strftime(text, sizeof(text), "%FT%T+00:00", gmtime_r(&seconds, &parts));
	return xstrdup(text);
}

struct result *result_new(const struct scenario *scenario)
{
	struct result *result = xzalloc(sizeof(*result));

	result->scenario = xstrdup(scenario->name);
	result->title = xstrdup(scenario->title);
	result->path = xstrdup(scenario->path);
	result->has_faults = true;
	result->start_time = time_of_day();
	vec_for_each(point, &scenario->points) {
		__autofree char *target =
			xasprintf("%s%s", point->at_return ? AT_RETURN : "",
				  point->target);

		pairs_set(&result->points, point->name, target);
	}
	return result;
}

void result_free(struct result *result)
{
	codec_free(&result_codec, result);
}

void result_cleanup(struct result **result)
{
	result_free(*result);
}

void result_add_note(struct result *result, const char *fmt, ...)
{
	__autofree char *text = NULL;
	va_list args;

	va_start(args, fmt);
	text = xvasprintf(fmt, args);
	va_end(args);
	strv_add_unique(&result->notes, text);
}

const char *result_point(const struct result *result, const char *name,
			 bool *at_return)
{
	const char *target = pairs_get(&result->points, name);

	*at_return = skip_prefix(target, AT_RETURN);
	return skip_prefix(target, AT_RETURN) ?: target;
}
