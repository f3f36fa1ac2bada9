// SPDX-License-Identifier: GPL-2.0
/* rxerace merge: the shards of a run as one suite, or one suite rendered anew. */
#include <stdlib.h>
#include <string.h>

#include "cmd/cmd.h"
#include "render/render.h"
#include "util/file.h"

/* @dir is the --out folder that it lies in, or NULL. */
struct part {
	char *path;
	char *dir;
	struct json_object *suite;
};

struct entry {
	struct json_object *result;
	const struct part *part;
};

struct merge {
	const struct options *options;
	struct known_list known;
	VEC(struct part) parts;
	VEC(struct entry) entries;
};

static void free_merge(struct merge *merge)
{
	vec_for_each(part, &merge->parts) {
		free(part->path);
		free(part->dir);
		json_object_put(part->suite);
	}
	free(merge->parts.v);
	free(merge->entries.v);
	known_free(&merge->known);
}

static int read_part(struct part *part, const char *name)
{
	part->path = is_directory(name) ? xasprintf("%s/results.json", name) :
					  xstrdup(name);
	if (streq(base_name(part->path), "results.json"))
		part->dir = dir_name(part->path);
	part->suite = suite_load(part->path);
	return part->suite ? 0 : -1;
}

static int check_shard(const struct part *part)
{
	struct json_object *suite = part->suite;
	long long shard = get_int(suite, "shard");
	long long shards = get_int(suite, "shards");
	long long total = get_int(suite, "total");
	long long wanted;

	if (shard < 1 || shard > shards || total < 0 || !get(suite, "total"))
		return fail_at(
			part->path, 0,
			"not a shard of a run: it has no valid \"shard\", \"shards\" and \"total\"");
	wanted = total / shards + (shard <= total % shards);
	if ((long long)count_of(suite, "results") != wanted)
		return fail_at(
			part->path, 0,
			"shard %lld/%lld has %zu of its %lld results; did it finish?",
			shard, shards, count_of(suite, "results"), wanted);
	json_for_each(result, suite, "results") {
		long long position = get_int(result, "position");

		if (!get(result, "position") || position < 0 ||
		    position >= total || position % shards != shard - 1)
			return fail_at(
				part->path, 0,
				"result %zu has no \"position\" within shard %lld/%lld",
				result_index + 1, shard, shards);
	}
	return 0;
}

static int check_same(const struct part *a, const struct part *b,
		      const char *key)
{
	const char *ours = get_text(b->suite, key);
	const char *theirs = get_text(a->suite, key);

	/* A shard with nothing to run names no kernel. */
	if (!*ours || !*theirs || streq(ours, theirs))
		return 0;
	return fail_at(
		b->path, 0,
		"not of the same run as %s: \"%s\" is %s here and %s there",
		a->path, key, ours, theirs);
}

/* With --flavor auto, shards may begin on different flavors of one kernel. */
static int check_kernels(const struct part *a, const struct part *b)
{
	if (!get_bool(a->suite, "auto_flavor") ||
	    !get_bool(b->suite, "auto_flavor"))
		return check_same(a, b, "kernel");
	json_for_each(ours, b->suite, "results") {
		struct json_object *kernel = get(ours, "kernel");

		json_for_each(theirs, a->suite, "results") {
			struct json_object *other = get(theirs, "kernel");

			if (kernel &&
			    text_is(other, "flavor",
				    get_text(kernel, "flavor")) &&
			    !text_is(other, "release",
				     get_text(kernel, "release")))
				return fail_at(
					b->path, 0,
					"not of the same run as %s: the kernel is %s here and %s there",
					a->path, get_text(kernel, "release"),
					get_text(other, "release"));
		}
	}
	return 0;
}

static int check_pair(const struct part *a, const struct part *b)
{
	if (check_same(a, b, "total") || check_same(a, b, "shards") ||
	    check_kernels(a, b) || check_same(a, b, "expect_bug"))
		return -1;
	if (get_int(a->suite, "shard") != get_int(b->suite, "shard"))
		return 0;
	return fail_at(b->path, 0, "overlaps %s: both are shard %lld/%lld",
		       a->path, get_int(a->suite, "shard"),
		       get_int(a->suite, "shards"));
}

static bool has_shard(const struct merge *merge, long long shard)
{
	vec_for_each(part, &merge->parts)
		if (get_int(part->suite, "shard") == shard)
			return true;
	return false;
}

static int check_shards(const struct merge *merge)
{
	long long shards = get_int(merge->parts.v->suite, "shards");

	vec_for_each(part, &merge->parts) {
		for (const struct part *old = merge->parts.v; old < part; old++)
			if (check_pair(old, part))
				return -1;
		if (check_shard(part))
			return -1;
	}
	for (long long shard = 1; shard <= shards; shard++)
		if (!has_shard(merge, shard))
			return fail(
				"shard %lld/%lld is missing: only %zu were given",
				shard, shards, merge->parts.n);
	return 0;
}

/* Those with no position, as from "verify", stay in their order. */
static void add_entry(struct merge *merge, struct entry entry)
{
	struct entry *at = vec_push(&merge->entries);

	for (;
	     at > merge->entries.v && get_int(at[-1].result, "position") >
					      get_int(entry.result, "position");
	     at--)
		*at = at[-1];
	*at = entry;
}

static int check_entries(const struct merge *merge)
{
	__autostrv struct strv names = {};

	vec_for_each(entry, &merge->entries) {
		__autofree char *name = result_name(entry->result);
		long long position = get_int(entry->result, "position");

		if (strv_has(&names, name))
			return fail_at(
				entry->part->path, 0,
				"overlaps: a second result has the id '%s'",
				name);
		if (merge->parts.n > 1 && position != (long long)names.n)
			return fail_at(
				entry->part->path, 0,
				"no result has position %zu, or two have %lld",
				names.n, position);
		strv_add(&names, name);
	}
	return 0;
}

static int read_parts(struct merge *merge)
{
	strv_for_each(name, &merge->options->args)
		if (read_part(vec_push(&merge->parts), *name))
			return -1;
	if (merge->parts.n > 1 && check_shards(merge))
		return -1;
	vec_for_each(part, &merge->parts)
		json_for_each(result, part->suite, "results")
			add_entry(merge, (struct entry){ result, part });
	return check_entries(merge);
}

static void describe_whole(const struct merge *merge, struct json_object *suite)
{
	set_strings(suite, "command", &merge->options->words);
	set_int(suite, "shard", 1);
	set_int(suite, "shards", 1);
	vec_for_each(part, &merge->parts)
		if (!*get_text(suite, "kernel"))
			set_text(suite, "kernel",
				 get_text(part->suite, "kernel"));
}

static struct json_object *join(const struct merge *merge)
{
	struct json_object *suite = json_object_new_object();

	if (!merge->parts.v)
		return suite;
	json_object_object_foreach(merge->parts.v->suite, key, value)
		set(suite, key, json_object_get(value));
	set(suite, "results", json_object_new_array());
	vec_for_each(entry, &merge->entries) {
		if (merge->options->known) {
			json_object_object_del(entry->result, "known");
			known_apply(&merge->known, entry->result);
		}
		append(suite, "results", json_object_get(entry->result));
	}
	if (merge->parts.n > 1)
		describe_whole(merge, suite);
	if (merge->options->exit_mode)
		set_bool(suite, "expect_bug",
			 merge->options->exit_mode == EXIT_EXPECT_BUG);
	return suite;
}

static int publish(const struct merge *merge, struct json_object *suite)
{
	const char *dir = merge->options->out;
	__autobuf struct buf out = {};

	render_suite(&out, merge->options->format, suite);
	if (print_out(buf_str(&out)))
		return -1;
	if (!dir)
		return 0;
	vec_for_each(entry, &merge->entries)
		if (out_copy_result(dir, entry->result, entry->part->dir))
			return -1;
	return out_save_suite(dir, suite);
}

/* The status that the command which wrote @suite gave, or would have. */
static int exit_status(struct json_object *suite, enum exit_mode mode)
{
	int status = suite_exit_status(
		suite, get_bool(suite, "expect_bug") ? EXIT_EXPECT_BUG : mode);

	if (get(suite, "proven"))
		return proof_exit_status(suite);
	if (get_int(suite, "shards") > 1)
		progress("this is only shard %lld/%lld of its run",
			 get_int(suite, "shard"), get_int(suite, "shards"));
	if (!get(suite, "complete") || get_bool(suite, "complete"))
		return status;
	progress("this run did not finish");
	return status == EXIT_KERNEL ? status : harness_status(mode);
}

int cmd_merge(const struct options *options)
{
	__cleanup(free_merge) struct merge merge = { .options = options };
	__autojson struct json_object *suite = NULL;

	if ((options->known && known_read(&merge.known, options->known)) ||
	    read_parts(&merge))
		return EXIT_USAGE;
	suite = join(&merge);
	if (publish(&merge, suite))
		return harness_status(options->exit_mode);
	return exit_status(suite, options->exit_mode);
}
