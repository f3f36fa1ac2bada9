// SPDX-License-Identifier: GPL-2.0
/* A submission to KernelCI's database, in version 5.3 of its schema. */
#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#include "render/render.h"
#include "util/file.h"
#include "util/json.h"
#include "util/key.h"

#define SCHEMA_MAJOR 5
#define SCHEMA_MINOR 3
#define MAX_EXCERPT_BYTES 16000

/*
 * A known bug is a failure with an incident, which is how KCIDB excuses one. Its ERROR
 * is a test that did not complete, and its MISS one that the harness failed to run.
 */
static const char *const statuses[GRADE_COUNT] = {
	[GRADE_PASS] = "PASS",	[GRADE_KNOWN] = "FAIL", [GRADE_FAIL] = "FAIL",
	[GRADE_MISS] = "ERROR", [GRADE_ERROR] = "MISS", [GRADE_SKIP] = "SKIP",
};

struct submission {
	struct json_object *root;
	const struct suite *suite;
	char *origin;
};

static char *find_origin(void)
{
	char *origin = xstrdup(env_setting("KCIDB_ORIGIN") ?: "rxerace");

	for (char *at = origin; *at; at++)
		*at = (char)(isalnum((unsigned char)*at) ? tolower(*at) : '_');
	return origin;
}

static char *hash_of(const char *text)
{
	__autobuf struct buf key = {};

	key_add(&key, text);
	return key_hash(&key);
}

static char *hash_of_object(const struct codec *codec, const void *object)
{
	__autofree char *line = object ? codec_line(codec, object) : NULL;

	return hash_of(line ?: "null");
}

/* One kernel's folder may hold another commit tomorrow. */
static char *hash_of_build(const struct kernel_identity *kernel)
{
	__autofree char *own = hash_of_object(&kernel_identity_codec, kernel);
	__autofree char *both =
		xasprintf("%s %s", own, env_setting("KCIDB_GIT_COMMIT") ?: "");

	return env_setting("KCIDB_GIT_COMMIT") ? hash_of(both) :
						 take_over(&own);
}

/* An id that names its origin already may be another CI system's. */
static char *full_id(const struct submission *to, const char *id)
{
	size_t len = strspn(id, "abcdefghijklmnopqrstuvwxyz0123456789_");

	return len && id[len] == ':' ? xstrdup(id) :
				       xasprintf("%s:%s", to->origin, id);
}

/* The entry of @list with this id, which is added if there is none. */
static struct json_object *entry(const struct submission *to, const char *list,
				 const char *own_id)
{
	__autofree char *id = xasprintf("%s:%s", to->origin, own_id);
	struct json_object *item;

	json_for_each(old, to->root, list)
		if (text_is(old, "id", id))
			return old;
	item = append(to->root, list, json_object_new_object());
	set_text(item, "id", id);
	set_text(item, "origin", to->origin);
	return item;
}

static void set_if_known(struct json_object *item, const char *name,
			 const char *text)
{
	if (text)
		set_text(item, name, text);
}

/* The dashboard lists only what has a time. A checkout or a build has its first test's. */
static void set_start(struct json_object *item, const struct result *result)
{
	if (!get(item, "start_time"))
		set_if_known(item, "start_time", result->start_time);
}

/* The last part of the repository's address, as "rdma" in "rdma/rdma.git". */
static char *name_of_tree(const char *repository)
{
	const char *name = base_name(repository);

	return xstrndup(name,
			strlen(name) -
				(ends_with(name, ".git") ? strlen(".git") : 0));
}

static void describe_tree(struct json_object *checkout,
			  const struct kernel_identity *kernel)
{
	const char *repository = env_setting("KCIDB_GIT_URL") ?:
					 kernel->repository;
	__autofree char *tree = repository ? name_of_tree(repository) : NULL;
	const char *commit = env_setting("KCIDB_GIT_COMMIT") ?: kernel->commit;

	set_if_known(checkout, "tree_name",
		     env_setting("KCIDB_TREE_NAME") ?: tree);
	set_if_known(checkout, "git_repository_url", repository);
	set_if_known(checkout, "git_repository_branch",
		     env_setting("KCIDB_GIT_BRANCH") ?: kernel->branch);
	set_if_known(checkout, "git_commit_hash", commit);
	if (commit && !kernel->patches.n)
		set_text(checkout, "patchset_hash", "");
}

static char *checkout_id(const struct submission *to,
			 const struct result *result, const char *hash)
{
	__autofree char *about = kernel_summary(result);
	struct json_object *checkout;

	if (env_setting("KCIDB_CHECKOUT_ID"))
		return full_id(to, env_setting("KCIDB_CHECKOUT_ID"));
	checkout = entry(to, "checkouts", hash);
	set_text(checkout, "comment", about);
	set_bool(checkout, "valid", true);
	set_start(checkout, result);
	describe_tree(checkout, result->kernel ?: &(struct kernel_identity){});
	return xstrdup(get_text(checkout, "id"));
}

static char *build_id(const struct submission *to, const struct result *result)
{
	const struct kernel_identity *kernel = result->kernel;
	__autofree char *hash = hash_of_build(kernel);
	__autofree char *checkout = NULL;
	struct json_object *build;

	if (env_setting("KCIDB_BUILD_ID"))
		return full_id(to, env_setting("KCIDB_BUILD_ID"));
	checkout = checkout_id(to, result, hash);
	build = entry(to, "builds", hash);
	set_text(build, "checkout_id", checkout);
	set_text(build, "architecture", "x86_64");
	set_start(build, result);
	if (kernel) {
		set_text(build, "config_name", flavor_names[kernel->flavor]);
		set_text(build, "status", "PASS");
	}
	return xstrdup(get_text(build, "id"));
}

static void add_incident(const struct submission *to, const char *test_id,
			 const struct result *result)
{
	const char *bug = result->run->bug ?: "";
	struct json_object *incident = entry(to, "incidents", test_id);
	__autofree char *hash = hash_of(bug);
	struct json_object *issue = entry(to, "issues", hash);

	set_int(issue, "version", 0);
	set_text(issue, "comment", bug);
	set_text(incident, "issue_id", get_text(issue, "id"));
	set_int(incident, "issue_version", 0);
	set_textf(incident, "test_id", "%s:%s", to->origin, test_id);
	set_bool(incident, "present", true);
}

static void add_details(struct json_object *test, const struct result *result)
{
	static const char *const kept[] = { "scenario", "verdict", "verdicts",
					    "runs",	"known",   "blind" };
	struct json_object *misc = set(test, "misc", json_object_new_object());
	__autojson struct json_object *all =
		codec_encode(&result_codec, result);
	__autobuf struct buf transcript = {};

	render_transcript(&transcript, result);
	set_textf(test, "log_excerpt", "%.*s", MAX_EXCERPT_BYTES,
		  transcript.data);
	set(test, "duration", new_seconds(result->seconds));
	for (size_t i = 0; i < ARRAY_SIZE(kept); i++)
		if (get(all, kept[i]))
			set(misc, kept[i], json_object_get(get(all, kept[i])));
}

/* By default an id comes from the result, so sending it twice adds nothing. */
static void add_test(const struct submission *to, const struct result *result)
{
	__autofree char *reason = grade_reason(to->suite, result);
	__autofree char *hash = hash_of_object(&result_codec, result);
	__autofree char *build = build_id(to, result);
	__autofree char *name = result_name(result);
	__autofree char *id =
		xasprintf("%s-%s", env_setting("KCIDB_RUN_ID") ?: hash, name);
	enum grade grade = grade_of(to->suite, result);
	struct json_object *test = entry(to, "tests", id);

	set_text(test, "build_id", build);
	set_textf(test, "path", "rxerace.%s", name);
	set_text(test, "status", statuses[grade]);
	set_text(test, "comment", reason);
	set_start(test, result);
	add_details(test, result);
	if (grade == GRADE_KNOWN)
		add_incident(to, id, result);
}

void render_kcidb(struct buf *out, const struct suite *suite)
{
	__autojson struct json_object *root = json_object_new_object();
	struct json_object *version =
		set(root, "version", json_object_new_object());
	__autofree char *origin = find_origin();

	set_int(version, "major", SCHEMA_MAJOR);
	set_int(version, "minor", SCHEMA_MINOR);
	for_each_result(result, suite)
		add_test(&(struct submission){ root, suite, origin }, result);
	buf_printf(out, "%s\n", json_pretty(root));
}
