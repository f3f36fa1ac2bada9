// SPDX-License-Identifier: GPL-2.0
#include "result/shards.h"

static int check_shard(const struct part *part)
{
	const struct sharding *own = &part->suite->sharding;
	size_t count = part->suite->results.n;
	long long wanted;

	if (own->shard < 1 || own->shard > own->shards || own->total < 0)
		return fail_at(
			part->path, 0,
			"not a shard of a run: it has no valid \"shard\", \"shards\" and \"total\"");
	/* A review runs what its patch reaches, and says so only once it has finished. */
	if (part->suite->is_aimed)
		return 0;
	wanted = own->total / own->shards +
		 (own->shard <= own->total % own->shards);
	if ((long long)count != wanted)
		return fail_at(
			part->path, 0,
			"shard %lld/%lld has %zu of its %lld results; did it finish?",
			own->shard, own->shards, count, wanted);
	for (size_t i = 0; i < count; i++) {
		const struct result *result = part->suite->results.v[i];
		long long position = (long long)result->position;

		if (!result->has_position || position >= own->total ||
		    position % own->shards != own->shard - 1)
			return fail_at(
				part->path, 0,
				"result %zu has no \"position\" within shard %lld/%lld",
				i + 1, own->shard, own->shards);
	}
	return 0;
}

/* A shard with nothing to run names no kernel. */
static int check_text(const struct part *a, const struct part *b,
		      const char *what, const char *theirs, const char *ours)
{
	if (!*ours || !*theirs || streq(ours, theirs))
		return 0;
	return fail_at(b->path, 0,
		       "not of the same run as %s: %s is %s here and %s there",
		       a->path, what, ours, theirs);
}

static int check_number(const struct part *a, const struct part *b,
			const char *what, long long theirs, long long ours)
{
	if (ours == theirs)
		return 0;
	return fail_at(
		b->path, 0,
		"not of the same run as %s: %s is %lld here and %lld there",
		a->path, what, ours, theirs);
}

/* With --flavor auto, shards may begin on different flavors of one kernel. */
static int check_kernels(const struct part *a, const struct part *b)
{
	if (!a->suite->auto_flavor || !b->suite->auto_flavor)
		return check_text(a, b, "\"kernel\"", a->suite->kernel,
				  b->suite->kernel);
	for_each_result(ours, b->suite)
		for_each_result(theirs, a->suite)
			if (ours->kernel && theirs->kernel &&
			    ours->kernel->flavor == theirs->kernel->flavor &&
			    check_text(a, b, "the kernel",
				       theirs->kernel->release,
				       ours->kernel->release))
				return -1;
	return 0;
}

static int check_pair(const struct part *a, const struct part *b)
{
	const struct sharding *theirs = &a->suite->sharding;
	const struct sharding *ours = &b->suite->sharding;

	/* One that is no shard at all is told so. */
	if (!ours->shards)
		return 0;
	if (check_text(a, b, "the command",
		       a->suite->is_aimed ? "review" : "run",
		       b->suite->is_aimed ? "review" : "run") ||
	    check_number(a, b, "\"total\"", theirs->total, ours->total) ||
	    check_number(a, b, "\"shards\"", theirs->shards, ours->shards) ||
	    check_kernels(a, b) ||
	    check_text(a, b, "\"expect_bug\"",
		       a->suite->expect_bug ? "true" : "false",
		       b->suite->expect_bug ? "true" : "false"))
		return -1;
	if (theirs->shard != ours->shard)
		return 0;
	return fail_at(b->path, 0, "overlaps %s: both are shard %lld/%lld",
		       a->path, ours->shard, ours->shards);
}

static bool has_shard(const struct part *parts, size_t count, long long shard)
{
	for (size_t i = 0; i < count; i++)
		if (parts[i].suite->sharding.shard == shard)
			return true;
	return false;
}

int check_shards(const struct part *parts, size_t count)
{
	long long shards = parts->suite->sharding.shards;

	for (const struct part *part = parts; part < parts + count; part++) {
		for (const struct part *old = parts; old < part; old++)
			if (check_pair(old, part))
				return -1;
		if (check_shard(part))
			return -1;
	}
	for (long long shard = 1; shard <= shards; shard++)
		if (!has_shard(parts, count, shard))
			return fail(
				"shard %lld/%lld is missing: only %zu were given",
				shard, shards, count);
	return 0;
}

void join_reviews(struct suite *whole, struct suite *part)
{
	struct aimed *aimed = &whole->aimed;

	aimed->in_reach |= part->aimed.in_reach;
	aimed->failed |= part->aimed.failed;
	whole->search.seconds += part->search.seconds;
	vec_for_each(finding, &part->search.findings)
		*vec_push(&whole->search.findings) = take_over(finding);
	vec_for_each(swept, &part->aimed.workloads)
		*vec_push(&aimed->workloads) = take_over(swept);
	vec_for_each(other, &part->aimed.others)
		aimed_add_other(aimed, other->title, other->sequence,
				other->why);
	strv_for_each(function, &aimed->changed)
		if (!aimed_unreached(&part->aimed, *function))
			aimed_drop_unreached(aimed, *function);
	for (int outcome = 0; outcome < PLACE_OUTCOMES; outcome++)
		whole->search.counts[outcome] += part->search.counts[outcome];
}
