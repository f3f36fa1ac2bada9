// SPDX-License-Identifier: GPL-2.0
#include "result/suite.h"

static const struct member parting_members[] = {
	MEMBER(parting, line, ALWAYS),
	MEMBER(parting, step, ALWAYS),
	MEMBER(parting, before, ALWAYS),
	MEMBER(parting, after, ALWAYS),
};
static const struct codec parting_codec = CODEC(parting, AS_READ(parting));

static const struct member swept_step_members[] = {
	MEMBER(swept_step, line, ALWAYS),
	MEMBER(swept_step, places, ALWAYS),
	MEMBER(swept_step, raced, ALWAYS),
};
static const struct codec swept_step_codec =
	CODEC(swept_step, AS_READ(swept_step));

static const struct member suite_members[] = {
	MEMBER(suite, schema, ALWAYS),
	MEMBER(suite, kernel, ALWAYS),
	POINTERS_MEMBER(suite, results, result, ALWAYS),
	MEMBER(suite, command, ALWAYS),
	MEMBER(suite, version, OPTIONAL),
	MEMBER(suite, scenario, OPTIONAL),
	MEMBER(suite, auto_flavor, OPTIONAL),
	MEMBER(suite, expect_bug, ALWAYS, GIVEN(suite, is_run)),
	MEMBER(suite, sharding.total, ALWAYS, GIVEN(suite, is_run)),
	MEMBER(suite, sharding.shard, ALWAYS, GIVEN(suite, is_run)),
	MEMBER(suite, sharding.shards, ALWAYS, GIVEN(suite, is_run)),
	MEMBER(suite, complete, ALWAYS, GIVEN(suite, has_complete)),
	MEMBER(suite, verification.proven, ALWAYS,
	       GIVEN(suite, is_verification)),
	MEMBER(suite, verification.inconclusive, OPTIONAL),
	MEMBER(suite, verification.conclusion, ALWAYS,
	       GIVEN(suite, is_verification)),
	POINTER_MEMBER(suite, verification.parting, parting, ALWAYS,
		       GIVEN(suite, is_verification)),
	MEMBER(suite, verification.shared, ALWAYS,
	       GIVEN(suite, is_verification)),
	MEMBER(suite, verification.compared, ALWAYS,
	       GIVEN(suite, is_verification)),
	LIST_MEMBER(suite, verification.sweeps, swept_step, ALWAYS,
		    GIVEN(suite, is_verification)),
	POINTER_MEMBER(suite, verification.counterexample, result, OPTIONAL),
	MEMBER(suite, search.with, ALWAYS, GIVEN(suite, is_search)),
	LIST_MEMBER(suite, search.findings, finding, ALWAYS,
		    GIVEN(suite, is_search)),
	COUNTS_MEMBER(suite, search.counts, place_outcome_names, ALWAYS,
		      GIVEN(suite, is_search), .zeroes = true),
	LIST_MEMBER(suite, search.places.all, place, ALWAYS,
		    GIVEN(suite, is_search), .key = "places"),
	MEMBER(suite, search.seconds, ALWAYS, GIVEN(suite, is_search)),
	MEMBER(suite, aimed.title, ALWAYS, GIVEN(suite, aimed.is_reproduction)),
	MEMBER(suite, aimed.reproduced, ALWAYS,
	       GIVEN(suite, aimed.is_reproduction)),
	MEMBER(suite, aimed.file, ALWAYS, GIVEN(suite, aimed.is_reproduction)),
	MEMBER(suite, aimed.differences, ALWAYS,
	       GIVEN(suite, aimed.is_reproduction)),
	MEMBER(suite, aimed.changed, ALWAYS, GIVEN(suite, is_aimed)),
	MEMBER(suite, aimed.in_reach, ALWAYS, GIVEN(suite, is_aimed)),
	MEMBER(suite, aimed.failed, OPTIONAL),
	LIST_MEMBER(suite, aimed.unreached, unreached, ALWAYS,
		    GIVEN(suite, is_aimed)),
	LIST_MEMBER(suite, aimed.others, sighting, ALWAYS,
		    GIVEN(suite, is_aimed)),
	LIST_MEMBER(suite, aimed.workloads, swept_workload, ALWAYS,
		    GIVEN(suite, is_aimed)),
};
const struct codec suite_codec = CODEC(suite, AS_READ(suite));

struct suite *suite_new(void)
{
	struct suite *suite = xzalloc(sizeof(*suite));

	suite->schema = RESULT_SCHEMA;
	suite->kernel = xstrdup("");
	return suite;
}

void suite_cleanup(struct suite **suite)
{
	codec_free(&suite_codec, *suite);
}

/* Those with no position, as from "verify", stay in their order. */
void suite_add(struct suite *suite, struct result *result)
{
	struct result **at = vec_push(&suite->results);

	for (; at > suite->results.v && at[-1]->position > result->position;
	     at--)
		*at = at[-1];
	*at = result;
}

void suite_remove(struct suite *suite, struct result *result)
{
	struct result **at = suite->results.v;

	while (*at != result)
		at++;
	for (; *at; at++)
		*at = at[1];
	suite->results.n--;
	result_free(result);
}

bool suite_is_unfinished(const struct suite *suite)
{
	return suite->has_complete && !suite->complete;
}
