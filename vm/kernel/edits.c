// SPDX-License-Identifier: GPL-2.0
#include <ctype.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include "util/file.h"
#include "vm/kernel/edits.h"

#define MAX_DEPTH 6

/* What is outside the stack, as its public headers are, has its callers here. */
static const char *const core_directories[] = {
	"drivers/infiniband/core",
	"drivers/infiniband/sw/rxe",
	"drivers/infiniband/sw/siw",
};

static void read_version(struct definitions *definitions, const char *source,
			 const struct overlay *overlay, const char *file)
{
	__autofree char *path = overlay_path(overlay, source, file);
	__autobuf struct buf text = {};

	if (ends_with(file, ".c") || ends_with(file, ".h"))
		try_read_file(path, &text);
	definitions_read(definitions, buf_str(&text));
}

static void add_directory(struct strv *files, const char *source,
			  const char *dir)
{
	__autofree char *path = xasprintf("%s/%s", source, dir);
	__autostrv struct strv names = {};

	list_directory(&names, path, "");
	strv_for_each(name, &names)
		strv_addf(files, "%s/%s", dir, *name);
}

static void read_around(struct edits *edits, const char *source,
			const struct overlay *overlay)
{
	__autostrv struct strv files = {};

	strv_for_each(file, &overlay->files) {
		__autofree char *dir = dir_name(*file);

		strv_add(&files, *file);
		if (file_is_of_stack(*file))
			add_directory(&files, source, dir);
		else
			for (size_t i = 0; i < ARRAY_SIZE(core_directories);
			     i++)
				add_directory(&files, source,
					      core_directories[i]);
	}
	strv_make_set(&files);
	strv_for_each(file, &files)
		read_version(&edits->around, source, overlay, *file);
}

/* Sets @namesake to one of @old that has its name, if it is not there as it is. */
static bool is_unchanged(const struct definitions *old,
			 const struct definition *new,
			 const struct definition **namesake)
{
	*namesake = NULL;
	vec_for_each(other, old) {
		if (other->kind != new->kind || !streq(other->name, new->name))
			continue;
		if (streq(other->tokens, new->tokens))
			return true;
		*namesake = other;
	}
	return false;
}

/* A table of operations changes what it gains or loses, and anything else its users. */
static void add_users(struct edits *edits, const struct definition *new,
		      const struct definition *old)
{
	__autostrv struct strv users = {};

	vec_for_each(function, &edits->around) {
		if (function->kind != DEFINES_FUNCTION)
			continue;
		if (definition_mentions(function, new->name))
			strv_add(&users, function->name);
		if (old && new->kind == DEFINES_DATA &&
		    strstr(new->tokens, " = { ") &&
		    definition_mentions(new, function->name) !=
			    definition_mentions(old, function->name))
			strv_add_unique(&edits->functions, function->name);
	}
	if (users.n <= MAX_USERS || !edits->functions.n)
		strv_for_each(user, &users)
			strv_add_unique(&edits->functions, *user);
}

static bool is_name(const char *token)
{
	static const char *const keywords[] = { "if",	  "for",    "while",
						"switch", "return", "sizeof" };

	return (isalpha((unsigned char)*token) || *token == '_') &&
	       !matches_any(keywords, token);
}

static void add_calls(struct edits *edits, const char *statement)
{
	__autostrv struct strv tokens = {};

	strv_split(&tokens, statement, " ");
	for (size_t i = 1; i < tokens.n; i++)
		if (streq(tokens.v[i], "(") && is_name(tokens.v[i - 1]))
			strv_add_unique(&edits->calls, tokens.v[i - 1]);
}

/* The change is what lies between the statements with which both begin and end. */
static void add_change(struct edits *edits, const char *tokens,
		       const char *other_tokens)
{
	__autostrv struct strv others = {};
	__autostrv struct strv own = {};
	size_t first = 0, same = 0;

	strv_split(&own, tokens, ";{}");
	strv_split(&others, other_tokens, ";{}");
	while (first < MIN(own.n, others.n) &&
	       streq(own.v[first], others.v[first]))
		first++;
	while (first + same < MIN(own.n, others.n) &&
	       streq(own.v[own.n - 1 - same], others.v[others.n - 1 - same]))
		same++;
	for (size_t i = first; i < own.n - same; i++)
		definitions_sharers(&edits->around, own.v[i], SHARED_MEMBER,
				    &edits->sharers);
	/* The first statement is the function's own head. */
	for (size_t i = MAX(first, 2) - 1; i < own.n && i <= own.n - same; i++)
		add_calls(edits, own.v[i]);
}

static void add_function(struct edits *edits, const struct definition *new,
			 const struct definition *old)
{
	size_t before = edits->sharers.n;

	strv_add_unique(&edits->functions, new->name);
	if (old) {
		add_change(edits, new->tokens, old->tokens);
		add_change(edits, old->tokens, new->tokens);
	}
	if (edits->sharers.n == before)
		definitions_sharers(&edits->around, new->tokens, SHARED_STRUCT,
				    &edits->sharers);
}

/* Its own code shows that it returns an errno. */
static bool can_fail(const struct definition *function)
{
	static const char *const signs[] = { "* - E*", "* return ret ;*",
					     "* return err ;*",
					     "* return rc ;*" };
	__autofree char *head = xasprintf("int %s (", function->name);

	return function->kind == DEFINES_FUNCTION &&
	       definition_mentions(function, head) &&
	       matches_any(signs, function->tokens);
}

void edits_find(struct edits *edits, const char *source,
		const struct overlay *before, const struct overlay *after)
{
	__cleanup(definitions_free) struct definitions old = {};
	__cleanup(definitions_free) struct definitions new = {};
	const struct definition *namesake;

	read_around(edits, source, after);
	strv_for_each(file, &after->files) {
		read_version(&old, source, before, *file);
		read_version(&new, source, after, *file);
	}
	vec_for_each(function, &new)
		if (function->kind == DEFINES_FUNCTION &&
		    !is_unchanged(&old, function, &namesake))
			add_function(edits, function, namesake);
	vec_for_each(other, &new)
		if (other->kind != DEFINES_FUNCTION &&
		    !is_unchanged(&old, other, &namesake))
			add_users(edits, other, namesake);
	vec_for_each(function, &edits->around)
		if (strv_has(&edits->calls, function->name) &&
		    can_fail(function))
			strv_add_unique(&edits->fallible, function->name);
	strv_make_set(&edits->sharers);
	for (size_t i = edits->sharers.n; i--;)
		if (strv_has(&edits->functions, edits->sharers.v[i]))
			strv_remove(&edits->sharers, i);
	edits->patched = take_over(&new);
}

void edits_callers(const struct edits *edits, const char *name,
		   bool (*counts)(const char *function, const void *data),
		   const void *data, struct strv *callers)
{
	__autostrv struct strv seen = {};
	size_t next = 0;

	strv_add(&seen, name);
	for (int depth = 0; depth < MAX_DEPTH; depth++) {
		for (size_t end = seen.n; next < end; next++) {
			vec_for_each(user, &edits->around) {
				if (user->kind == DEFINES_DATA ||
				    strv_has(&seen, user->name) ||
				    !definition_mentions(user, seen.v[next]))
					continue;
				strv_add_unique(counts(user->name, data) ?
							callers :
							&seen,
						user->name);
			}
		}
	}
}

void edits_free(struct edits *edits)
{
	strv_free(&edits->functions);
	strv_free(&edits->calls);
	strv_free(&edits->fallible);
	strv_free(&edits->sharers);
	definitions_free(&edits->patched);
	definitions_free(&edits->around);
}
