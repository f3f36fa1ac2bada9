// SPDX-License-Identifier: GPL-2.0
#include <stdlib.h>
#include <string.h>

#include "util/file.h"
#include "util/spawn.h"
#include "vm/kernel/cache.h"
#include "vm/kernel/patch.h"

#define MAX_PATCH_BYTES (64 << 20)

struct patch {
	const char *path;
	struct buf text;
	int strip;
};

/* @refused: the failure was a patch's own. */
struct series {
	const char *source;
	const struct strv *files;
	VEC(struct patch) patches;
	bool refused;
};

static bool leaves_tree(const char *path)
{
	__autofree char *framed = xasprintf("/%s/", path);

	return !*path || *path == '/' || strstr(framed, "/../");
}

static int add_path(const char *name, int line, const char *text, int strip,
		    struct strv *files)
{
	__autofree char *whole = xstrndup(text, strcspn(text, "\t\n "));
	const char *path = whole;

	if (streq(path, "/dev/null"))
		return 0;
	if (strip && strchr(path, '/'))
		path = strchr(path, '/') + 1;
	path = skip_prefix(path, "./") ?: path;
	if (leaves_tree(path))
		return fail_at(name, line, "'%s' is outside the kernel tree",
			       whole);
	strv_add_unique(files, path);
	return 0;
}

/* "diff -u file.c.orig file.c" names a file that no tree has. */
static const char *patched_name(const char *old, const char *new)
{
	return skip_prefix(new, "/dev/null") ? old : new;
}

/* The path in one of git's headers for a file that moves, or NULL. */
static const char *moved_name(const char *line)
{
	static const char *const headers[] = { "rename from ", "rename to ",
					       "copy from ", "copy to " };
	const char *name = NULL;

	for (size_t i = 0; !name && i < ARRAY_SIZE(headers); i++)
		name = skip_prefix(line, headers[i]);
	return name;
}

/* git gives an empty file no hunk, so only its first header names it. */
static bool comes_or_goes(const char *next_line)
{
	return skip_prefix(next_line, "new file mode ") ||
	       skip_prefix(next_line, "deleted file mode ");
}

int patch_files(const char *name, const char *text, int strip,
		struct strv *files)
{
	bool found = false, in_git_diff = false;

	for (int line = 1; *text; line++) {
		const char *end = strchrnul(text, '\n'), *next = end + !!*end;
		const char *git = skip_prefix(text, "diff --git ");
		const char *moved = moved_name(text);
		int err = 0;

		/* A commit message, too, may have a line that starts "copy to". */
		in_git_diff = git || (in_git_diff && *text != '\n');
		if (skip_prefix(text, "--- ") && skip_prefix(next, "+++ ")) {
			err = add_path(name, line + 1,
				       patched_name(text + 4, next + 4), strip,
				       files);
			found = true;
		} else if (git && comes_or_goes(next)) {
			err = add_path(name, line, git, strip, files);
			found = true;
		} else if (moved && in_git_diff) {
			err = add_path(name, line, moved, 0, files);
			found = true;
		}
		if (err)
			return err;
		text = next;
	}
	return found ? 0 : fail_at(name, 0, "there is no unified diff in it");
}

/* Paths usually have one more component, such as git's "a/", but need not. */
static int choose_strip(const char *source, const struct patch *patch)
{
	const char *header = strstr(patch->text.data, "+++ ");
	__autofree char *top = NULL;

	if (!header)
		return 1;
	top = xasprintf("%s/%.*s", source, (int)strcspn(header + 4, "/\t\n "),
			header + 4);
	return header[4] == '/' || !file_exists(top);
}

static int apply(struct series *series, const char *dir,
		 const struct patch *patch)
{
	__autofree char *copy = xasprintf("%s/.patch", dir);
	__autofree char *rejects = xasprintf("%s/.rejects", dir);
	__autobuf struct buf output = {};
	struct command command = {
		.argv = ARGV("patch", patch->strip ? "-p1" : "-p0", "--batch",
			     "--forward", "--fuzz=0", "--no-backup-if-mismatch",
			     "--reject-file", rejects, "--input", copy),
		.dir = dir,
		.output = &output,
		.with_errors = true,
	};

	if (write_text(copy, patch->text.data))
		return -1;
	if (!command_run(&command))
		return remove_tree(copy);
	series->refused = true;
	try_read_file(rejects, &output);
	return fail_at(patch->path, 0, "does not apply to this kernel:\n%s",
		       buf_str(&output));
}

static int fill_overlay(const char *dir, void *data)
{
	struct series *series = data;

	strv_for_each(file, series->files) {
		__autofree char *from =
			xasprintf("%s/%s", series->source, *file);
		__autofree char *to = xasprintf("%s/%s", dir, *file);

		if (file_exists(from) && copy_file(from, to))
			return -1;
	}
	vec_for_each(patch, &series->patches)
		if (apply(series, dir, patch))
			return -1;
	return 0;
}

static int read_patch(struct patch *patch, const char *source,
		      struct strv *files)
{
	if (read_text_file(patch->path, MAX_PATCH_BYTES, &patch->text))
		return -1;
	/* Editors drop the last newline, and patch then refuses the hunk. */
	if (!ends_with(patch->text.data, "\n"))
		buf_puts(&patch->text, "\n");
	patch->strip = choose_strip(source, patch);
	return patch_files(patch->path, patch->text.data, patch->strip, files);
}

static void key_add_files(struct buf *key, const char *dir,
			  const struct strv *files)
{
	strv_for_each(file, files) {
		__autofree char *path = xasprintf("%s/%s", dir, *file);

		key_add(key, *file);
		key_add(key, try_read_file(path, key) ? "absent" : "");
	}
}

static int apply_series(struct overlay *overlay, struct series *series)
{
	__autobuf struct buf inputs = {};
	__autobuf struct buf result = {};
	__autofree char *hash = NULL;

	vec_for_each(patch, &series->patches) {
		if (read_patch(patch, series->source, &overlay->files)) {
			series->refused = true;
			return -1;
		}
		key_add(&inputs, patch->text.data);
	}
	strv_sort(&overlay->files);
	key_add_files(&inputs, series->source, &overlay->files);
	hash = key_hash(&inputs);
	overlay->dir = cache_path("patched/%s", hash);
	if (cache_make(overlay->dir, fill_overlay, series))
		return -1;
	key_add_files(&result, overlay->dir, &overlay->files);
	overlay->id = key_hash(&result);
	return 0;
}

enum patch_result overlay_make(struct overlay *overlay, const char *source,
			       const struct strv *patches)
{
	struct series series = { .source = source, .files = &overlay->files };
	int err;

	if (!patches->n) {
		overlay->id = xstrdup("");
		return PATCH_APPLIED;
	}
	strv_for_each(path, patches)
		vec_push(&series.patches)->path = *path;
	err = apply_series(overlay, &series);
	vec_for_each(patch, &series.patches)
		buf_free(&patch->text);
	free(series.patches.v);
	if (!err)
		return PATCH_APPLIED;
	return series.refused ? PATCH_REFUSED : PATCH_UNTRIED;
}

void overlay_free(struct overlay *overlay)
{
	free(overlay->id);
	free(overlay->dir);
	strv_free(&overlay->files);
}
