// SPDX-License-Identifier: GPL-2.0
/* rxerace merge: the shards of a run as one suite, or one suite rendered anew. */
#include <stdlib.h>

#include "cmd/cmd.h"
#include "render/render.h"
#include "result/known.h"
#include "result/shards.h"
#include "util/file.h"

struct origin {
	const struct result *result;
	const struct part *part;
};

/* The first part's suite becomes the whole, and takes over the others' results. */
struct merge {
	const struct options *options;
	struct known_list known;
	VEC(struct part) parts;
	VEC(struct origin) origins;
};

static void free_merge(struct merge *merge)
{
	vec_for_each(part, &merge->parts) {
		free(part->path);
		free(part->dir);
		suite_cleanup(&part->suite);
	}
	free(merge->parts.v);
	free(merge->origins.v);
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

static const struct part *part_of(const struct merge *merge,
				  const struct result *result)
{
	vec_for_each(origin, &merge->origins)
		if (origin->result == result)
			return origin->part;
	return merge->parts.v;
}

static void gather(struct merge *merge, struct suite *whole)
{
	vec_for_each(part, &merge->parts) {
		typeof(whole->results) results =
			take_over(&part->suite->results);

		vec_for_each(result, &results) {
			*vec_push(&merge->origins) =
				(struct origin){ *result, part };
			suite_add(whole, *result);
		}
		free(results.v);
		if (part->suite != whole && whole->is_aimed)
			join_reviews(whole, part->suite);
		if (!*whole->kernel)
			replace_text(&whole->kernel, part->suite->kernel);
	}
}

static int check_results(const struct merge *merge, const struct suite *whole)
{
	__autostrv struct strv names = {};

	for_each_result(result, whole) {
		__autofree char *name = result_name(result);
		const char *path = part_of(merge, result)->path;

		if (strv_has(&names, name))
			return fail_at(
				path, 0,
				"overlaps: a second result has the id '%s'",
				name);
		if (merge->parts.n > 1 && !whole->is_aimed &&
		    result->position != names.n)
			return fail_at(
				path, 0,
				"no result has position %zu, or two have %zu",
				names.n, result->position);
		strv_add(&names, name);
	}
	return 0;
}

static void apply_options(const struct merge *merge, struct suite *whole)
{
	const struct options *options = merge->options;

	for_each_result(result, whole)
		if (options->known)
			known_apply(&merge->known, result);
	if (merge->parts.n > 1) {
		strv_free(&whole->command);
		strv_add_all(&whole->command, &options->words);
		whole->sharding.shard = 1;
		whole->sharding.shards = 1;
	}
	if (options->exit_mode) {
		whole->is_run = true;
		whole->expect_bug = options->exit_mode == EXIT_EXPECT_BUG;
	}
}

/* It belongs to @merge. NULL after a failure. */
static struct suite *join(struct merge *merge)
{
	struct suite *whole;

	strv_for_each(name, &merge->options->args)
		if (read_part(vec_push(&merge->parts), *name))
			return NULL;
	if (!merge->parts.v ||
	    ((merge->parts.n > 1 || merge->options->complete) &&
	     check_shards(merge->parts.v, merge->parts.n)))
		return NULL;
	whole = merge->parts.v->suite;
	gather(merge, whole);
	if (check_results(merge, whole))
		return NULL;
	apply_options(merge, whole);
	return whole;
}

static int publish(const struct merge *merge, const struct suite *suite)
{
	const char *dir = merge->options->out;
	__autobuf struct buf out = {};

	render_suite(&out, merge->options->format, suite);
	if (print_out(buf_str(&out)))
		return -1;
	if (!dir)
		return 0;
	vec_for_each(origin, &merge->origins)
		if (out_copy_result(dir, origin->result, origin->part->dir))
			return -1;
	return out_save_suite(dir, suite);
}

/* The status that the command which wrote @suite gave, or would have. */
static int exit_status(const struct suite *suite, enum exit_mode mode)
{
	int status = suite_exit_status(
		suite, suite->expect_bug ? EXIT_EXPECT_BUG : mode);

	if (suite->is_verification)
		return verification_exit_status(&suite->verification);
	if (suite->is_aimed)
		return aimed_exit_status(suite);
	if (suite->sharding.shards > 1)
		progress("this is only shard %lld/%lld of its run",
			 suite->sharding.shard, suite->sharding.shards);
	if (!suite_is_unfinished(suite))
		return status;
	progress("this run did not finish");
	return status == EXIT_KERNEL ? status : harness_status(mode);
}

int cmd_merge(const struct options *options)
{
	__cleanup(free_merge) struct merge merge = { .options = options };
	const struct suite *suite;

	if (options->known && known_read(&merge.known, options->known))
		return EXIT_USAGE;
	suite = join(&merge);
	if (!suite)
		return EXIT_USAGE;
	if (publish(&merge, suite))
		return harness_status(options->exit_mode);
	return exit_status(suite, options->exit_mode);
}
