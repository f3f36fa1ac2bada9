// SPDX-License-Identifier: GPL-2.0
/* Whether a scenario's runs went alike, and where they did not. */
#include <stdlib.h>

#include "running/repeat.h"
#include "util/key.h"

#define MAX_DIVERGENCES 8

/* Its verdict and its reports. */
static char *describe_end(const struct run *run)
{
	struct buf text = {};

	buf_puts(&text, verdict_names[run->verdict]);
	vec_for_each(report, &run->reports)
		buf_printf(&text, "%s \"%s\"",
			   report == run->reports.v ? " with" : ",",
			   report->title);
	return buf_take(&text);
}

static char *transcript_hash(const struct run *run)
{
	__autofree char *end = describe_end(run);
	__autobuf struct buf key = {};

	vec_for_each(step, &run->steps) {
		__autofree char *outcome = step_outcome(step);

		key_add(&key, outcome);
	}
	key_add(&key, end);
	return key_hash(&key);
}

static struct divergence find_divergence(const struct run *one,
					 const struct run *other)
{
	for (size_t i = 0; i < one->steps.n && i < other->steps.n; i++) {
		const struct taken_step *step = &one->steps.v[i];
		__autofree char *ours = step_outcome(step);
		__autofree char *theirs = step_outcome(&other->steps.v[i]);

		if (!streq(ours, theirs))
			return (struct divergence){
				step->line,
				xasprintf("%s: %s", step->actor, step->text),
				xstrdup(ours),
				xstrdup(theirs),
			};
	}
	return (struct divergence){ 0, xstrdup(""), describe_end(one),
				    describe_end(other) };
}

/* The audit that follows some runs, and not others, is no difference between them. */
void count_transcript(struct result *result, const struct run *run)
{
	__autofree char *hash = transcript_hash(run);
	size_t known = result->transcripts.n;

	tally_add(&result->transcripts, hash, 1);
	if (known && result->transcripts.n > known && !run_failed_audit(run) &&
	    result->divergences.n < MAX_DIVERGENCES)
		*vec_push(&result->divergences) =
			find_divergence(result->run, run);
}
