// SPDX-License-Identifier: GPL-2.0
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "util/mail.h"
#include "vm/kernel/cache.h"
#include "vm/kernel/series.h"

#define MAX_PATCH_BYTES (64 << 20)

struct kept {
	const char *name;
	const struct buf *text;
};

static int fill_entry(const char *dir, void *data)
{
	const struct kept *kept = data;
	__autofree char *path = xasprintf("%s/%s", dir, kept->name);

	return write_file(path, buf_str(kept->text), kept->text->len, 0666);
}

char *series_keep(const char *name, const struct buf *text)
{
	__autobuf struct buf key = {};
	__autofree char *hash = NULL;
	__autofree char *dir = NULL;

	key_add(&key, name);
	buf_add(&key, buf_str(text), text->len);
	hash = key_hash(&key);
	dir = cache_path("input/%s", hash);
	if (cache_make(dir, fill_entry, &(struct kept){ name, text }))
		return NULL;
	return xasprintf("%s/%s", dir, name);
}

static int read_input(const char *path, struct buf *text)
{
	DEFINE_SCRATCH_FILE(input);

	return input_open(&input, path, path, MAX_PATCH_BYTES) ?:
		       read_file(input.path, text);
}

static int add_folder(struct strv *files, const char *dir)
{
	static const char *const patterns[] = { "*.patch", "*.diff", "*.mbox",
						"*.mbx",   "*.eml",  "*.gz" };
	__autostrv struct strv names = {};
	size_t before = files->n;

	list_directory(&names, dir, "");
	strv_for_each(name, &names)
		if (matches_any(patterns, *name))
			strv_addf(files, "%s%s%s", dir,
				  ends_with(dir, "/") ? "" : "/", *name);
	return files->n > before ? 0 :
				   fail_at(dir, 0, "no .patch file is there");
}

static int add_piped(struct strv *files, const char *path)
{
	__autobuf struct buf text = {};
	__autofree char *copy = NULL;

	if (read_input(path, &text))
		return -1;
	copy = series_keep("piped.patch", &text);
	if (copy)
		strv_add(files, copy);
	return copy ? 0 : -1;
}

int series_gather(struct strv *paths)
{
	__autostrv struct strv given = take_over(paths);
	int err = 0;

	strv_for_each(path, &given) {
		struct stat info = { .st_mode = S_IFREG };

		stat(*path, &info);
		if (S_ISDIR(info.st_mode))
			err |= add_folder(paths, *path);
		else if (!S_ISREG(info.st_mode) || streq(*path, "-"))
			err |= add_piped(paths, *path);
		else
			strv_add(paths, *path);
	}
	return err;
}

/* @first is the mailbox's first diff. */
struct reader {
	struct diffs *diffs;
	const char *path;
	size_t first;
};

/* N in "[PATCH v2 N/M]". */
static long number_in(const char *subject)
{
	const char *digits = subject + strcspn(subject, "/]");

	if (*subject != '[' || *digits != '/')
		return 0;
	while (strchr("0123456789", digits[-1]))
		digits--;
	return strtol(digits, NULL, 10);
}

static bool has_diff(const char *text)
{
	return strstr(text, "\n+++ ") || skip_prefix(text, "diff --git ") ||
	       strstr(text, "\ndiff --git ");
}

/* An archive has its mails in the order in which they came. */
static int take_mail(struct mail *mail, void *data)
{
	const struct reader *reader = data;
	struct diff diff = { reader->path, .number = number_in(mail->subject),
			     .is_reply =
				     !strncasecmp(mail->subject, "Re:", 3) };
	struct diff *at;

	if (normalise_text(reader->path, &mail->body))
		return -1;
	if (!has_diff(mail->body.data))
		return 0;
	diff.text = take_over(&mail->body);
	for (at = vec_push(reader->diffs);
	     at > reader->diffs->v + reader->first && diff.number &&
	     (at[-1].is_reply || at[-1].number > diff.number);
	     at--)
		*at = at[-1];
	*at = diff;
	return 0;
}

/* A diff in a reply is only a suggestion, unless the mailbox has no other. */
static void drop_replies(struct diffs *diffs, size_t first)
{
	bool has_own = false;
	size_t kept = first;

	for (size_t i = first; i < diffs->n; i++)
		has_own |= !diffs->v[i].is_reply;
	for (size_t i = first; i < diffs->n; i++)
		if (has_own && diffs->v[i].is_reply)
			buf_free(&diffs->v[i].text);
		else
			diffs->v[kept++] = diffs->v[i];
	diffs->n = kept;
}

static int read_diffs(struct diffs *diffs, const char *path)
{
	struct reader reader = { diffs, path, diffs->n };
	__autobuf struct buf text = {};
	DEFINE_SCRATCH_FILE(plain);

	if (read_input(path, &text) || normalise_text(path, &text) ||
	    scratch_open(&plain, &text))
		return -1;
	if (!input_is_mail(&plain)) {
		*vec_push(diffs) = (struct diff){ path, take_over(&text) };
		return 0;
	}
	if (visit_mails(&plain, path, take_mail, &reader))
		return -1;
	drop_replies(diffs, reader.first);
	return 0;
}

int series_read(struct diffs *diffs, const struct strv *paths)
{
	strv_for_each(path, paths)
		if (read_diffs(diffs, *path))
			return -1;
	if (paths->n && !diffs->n)
		return fail_at(paths->v[0], 0,
			       "there is no unified diff in it");
	/* Editors drop the last newline, and the hunk is then refused. */
	vec_for_each(diff, diffs)
		if (!ends_with(diff->text.data, "\n"))
			buf_puts(&diff->text, "\n");
	return 0;
}

void diffs_free(struct diffs *diffs)
{
	vec_for_each(diff, diffs)
		buf_free(&diff->text);
	free(diffs->v);
	*diffs = (struct diffs){};
}
