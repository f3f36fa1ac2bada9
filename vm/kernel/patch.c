// SPDX-License-Identifier: GPL-2.0
#include <stdlib.h>
#include <string.h>

#include "util/file.h"
#include "util/spawn.h"
#include "vm/kernel/cache.h"
#include "vm/kernel/patch.h"
#include "vm/kernel/series.h"

/*
 * struct series - diffs on their way into an overlay
 * @base: what is applied to @source already
 * @is_reversed: they are taken out, the last first
 * @refused: the failure was a patch's own
 */
struct series {
	const char *source;
	const struct overlay *base;
	bool is_reversed;
	const struct strv *files;
	struct diffs diffs;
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
static int choose_strip(const char *source, const struct diff *patch)
{
	const char *header = strstr(patch->text.data, "+++ ");
	__autofree char *top = NULL;

	if (!header)
		return 1;
	top = xasprintf("%s/%.*s", source, (int)strcspn(header + 4, "/\t\n "),
			header + 4);
	return header[4] == '/' || !file_exists(top);
}

char *overlay_path(const struct overlay *overlay, const char *source,
		   const char *file)
{
	return xasprintf(
		"%s/%s",
		strv_has(&overlay->files, file) ? overlay->dir : source, file);
}

/*
 * git takes hunks with any context, as "git diff -W" writes them, and changes nothing if
 * it fails. patch takes what mail has frayed, and shows the hunk that does not fit. The
 * lines around an old fix have often changed, and the proof shows if it came out wrong.
 */
static int apply(struct series *series, const char *dir,
		 const struct diff *diff)
{
	const char *strip = choose_strip(series->source, diff) ? "-p1" : "-p0";
	bool is_reversed = series->is_reversed;
	__autofree char *copy = xasprintf("%s/.patch", dir);
	__autofree char *rejects = xasprintf("%s/.rejects", dir);
	__autobuf struct buf output = {};
	struct command git = {
		.argv = ARGV("git", "--git-dir=/dev/null", "apply", strip,
			     "--whitespace=nowarn", "--no-ignore-whitespace",
			     is_reversed ? "--reverse" : "--no-reverse", copy),
		.dir = dir,
	};
	struct command patch = {
		.argv = ARGV("patch", strip,
			     is_reversed ? "--force" : "--batch",
			     is_reversed ? "--reverse" : "--forward",
			     is_reversed ? "--fuzz=2" : "--fuzz=0",
			     "--no-backup-if-mismatch", "--reject-file",
			     rejects, "--input", copy),
		.dir = dir,
		.output = &output,
		.with_errors = true,
	};

	if (write_text(copy, diff->text.data))
		return -1;
	if (!command_run(&git) || !command_run(&patch))
		return remove_tree(copy);
	series->refused = true;
	try_read_file(rejects, &output);
	return fail_at(diff->path, 0, "%s this kernel:\n%s",
		       is_reversed ? "cannot be taken out of" :
				     "does not apply to",
		       buf_str(&output));
}

static int fill_overlay(const char *dir, void *data)
{
	struct series *series = data;
	size_t count = series->diffs.n;

	strv_for_each(file, series->files) {
		__autofree char *from =
			overlay_path(series->base, series->source, *file);
		__autofree char *to = xasprintf("%s/%s", dir, *file);

		if (file_exists(from) && copy_file(from, to))
			return -1;
	}
	for (size_t i = 0; i < count; i++)
		if (apply(series, dir,
			  &series->diffs
				   .v[series->is_reversed ? count - 1 - i : i]))
			return -1;
	return 0;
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

static int apply_series(struct overlay *overlay, struct series *series,
			const struct strv *paths)
{
	__autobuf struct buf inputs = {};
	__autobuf struct buf result = {};
	__autofree char *hash = NULL;

	series->refused = true;
	if (series_read(&series->diffs, paths))
		return -1;
	vec_for_each(diff, &series->diffs) {
		if (patch_files(diff->path, diff->text.data,
				choose_strip(series->source, diff),
				&overlay->files))
			return -1;
		key_add(&inputs, diff->text.data);
	}
	series->refused = false;
	strv_sort(&overlay->files);
	key_add_files(&inputs, series->source, &overlay->files);
	if (series->is_reversed)
		buf_printf(&inputs, "out of %s", series->base->id);
	hash = key_hash(&inputs);
	overlay->dir = cache_path("patched/%s", hash);
	if (cache_make(overlay->dir, fill_overlay, series))
		return -1;
	key_add_files(&result, overlay->dir, &overlay->files);
	overlay->id = key_hash(&result);
	return 0;
}

static enum patch_result make_overlay(struct overlay *overlay,
				      struct series series,
				      const struct strv *paths)
{
	int err;

	series.files = &overlay->files;
	err = apply_series(overlay, &series, paths);
	diffs_free(&series.diffs);
	if (!err)
		return PATCH_APPLIED;
	return series.refused ? PATCH_REFUSED : PATCH_UNTRIED;
}

enum patch_result overlay_make(struct overlay *overlay, const char *source,
			       const struct strv *patches)
{
	if (patches->n)
		return make_overlay(
			overlay, (struct series){ source, &(struct overlay){} },
			patches);
	overlay->id = xstrdup("");
	return PATCH_APPLIED;
}

/* diff's status only says that they differ. */
static void put_difference(struct buf *diff, const char *file, const char *old,
			   const char *new)
{
	__autofree char *from = xasprintf("a/%s", file);
	__autofree char *to = xasprintf("b/%s", file);

	capture(ARGV("diff", "-uN", "--label",
		     file_exists(old) ? from : "/dev/null", "--label",
		     file_exists(new) ? to : "/dev/null", old, new),
		diff);
}

enum patch_result overlay_revert(struct buf *diff, const char *source,
				 const struct overlay *base,
				 const struct strv *fixes)
{
	__cleanup(overlay_free) struct overlay unfixed = {};
	enum patch_result result = make_overlay(
		&unfixed, (struct series){ source, base, true }, fixes);

	for (size_t i = 0; result == PATCH_APPLIED && i < unfixed.files.n;
	     i++) {
		const char *file = unfixed.files.v[i];
		__autofree char *old = overlay_path(base, source, file);
		__autofree char *new = overlay_path(&unfixed, source, file);

		put_difference(diff, file, old, new);
	}
	return result;
}

void overlay_free(struct overlay *overlay)
{
	free(overlay->id);
	free(overlay->dir);
	strv_free(&overlay->files);
}
