// SPDX-License-Identifier: GPL-2.0
/*
 * A shadow is a tree of symbolic links to a kernel's source, so that we never
 * write there. Its ledger says what text make was last shown.
 *
 * make sees a change only if the file is newer than what was made from it. So
 * a file is a copy, and stays one, once it is patched or goes back in time.
 */
#include <fcntl.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>
#include <xxhash.h>

#include "util/file.h"
#include "vm/kernel/ledger.h"
#include "vm/kernel/shadow.h"
#include "vm/kernel/stale.h"
#include "vm/kernel/tree.h"

#define LEDGER ".ledger"
#define STATE ".state"
#define FIRST_PRODUCT "scripts/basic/fixdep"

/*
 * struct sync - one call of shadow_sync()
 * @known: there was a ledger, which is @before
 * @first_built: when make first ran here, or 0
 * @last_built: when it last finished, or 0 if it did not
 */
struct sync {
	struct shadow *shadow;
	struct ledger before;
	struct ledger wanted;
	struct changes changes;
	struct strv strays;
	bool known;
	int64_t first_built;
	int64_t last_built;
};

static void free_sync(struct sync *sync)
{
	ledger_free(&sync->before);
	ledger_free(&sync->wanted);
	changes_free(&sync->changes);
	strv_free(&sync->strays);
}

static bool same_file(const char *a, const char *b)
{
	__autobuf struct buf first = {};
	__autobuf struct buf second = {};

	return !try_read_file(a, &first) && !try_read_file(b, &second) &&
	       first.len == second.len &&
	       !memcmp(buf_str(&first), buf_str(&second), first.len) &&
	       access(a, X_OK) == access(b, X_OK);
}

/* Files get their times from a coarse clock, and make takes a tie as no news. */
static int copy_as_newest(const char *from, const char *to)
{
	struct timespec times[2] = { { .tv_nsec = UTIME_OMIT } };
	struct stat fine = {};

	if (copy_file(from, to))
		return -1;
	clock_gettime(CLOCK_REALTIME, &fine.st_mtim);
	times[1] = fine.st_mtim;
	if (modified_at(&fine) > path_modified_at(to))
		utimensat(AT_FDCWD, to, times, 0);
	return 0;
}

int update_copy(const char *from, const char *to)
{
	return same_file(from, to) ? 0 : copy_as_newest(from, to);
}

static bool is_patched(const struct shadow *shadow, const char *path)
{
	return strv_has(&shadow->overlay->files, path);
}

static char *origin_of(const struct shadow *shadow, const char *path)
{
	return overlay_path(shadow->overlay, shadow->source, path);
}

static uint64_t hash_text(const struct shadow *shadow, const char *path)
{
	__autofree char *from = origin_of(shadow, path);
	__autobuf struct buf text = {};

	try_read_file(from, &text);
	return XXH3_64bits(buf_str(&text), text.len);
}

static void want(struct sync *sync, const char *path, const struct stat *info)
{
	const struct ledger_line *old = ledger_find(&sync->before, path);
	struct ledger_line *line = vec_push(&sync->wanted.lines);

	line->path = xstrdup(path);
	if (sync->shadow->frozen && !is_patched(sync->shadow, path))
		return;
	line->version = tree_version(info);
	if (old && old->version == line->version)
		line->text = old->text;
	else if (S_ISREG(info->st_mode))
		line->text = hash_text(sync->shadow, path);
}

static void want_unpatched(const char *path, const struct stat *info,
			   void *data)
{
	struct sync *sync = data;

	if (!is_patched(sync->shadow, path))
		want(sync, path, info);
}

static void note_name(struct sync *sync, const char *path)
{
	strv_add(&sync->changes.names, base_name(path));
	sync->shadow->changed = true;
}

static bool is_inside(const char *subdir, const char *path)
{
	const char *rest = skip_prefix(path, subdir);

	return !*subdir || (rest && *rest == '/');
}

static void list_wanted(struct sync *sync)
{
	const struct shadow *shadow = sync->shadow;

	tree_walk(shadow->source, shadow->subdir, want_unpatched, sync);
	strv_for_each(path, &shadow->overlay->files) {
		__autofree char *original = tree_join(shadow->source, *path);
		__autofree char *from = origin_of(shadow, *path);
		struct stat info;

		if (!is_inside(shadow->subdir, *path) || tree_is_product(*path))
			continue;
		if (!stat(from, &info))
			want(sync, *path, &info);
		if (!sync->known && file_exists(from) != file_exists(original))
			note_name(sync, *path);
	}
	ledger_sort(&sync->wanted);
}

static void note_stray(const char *path, const struct stat *info, void *data)
{
	struct sync *sync = data;

	if (!ledger_find(&sync->wanted, path))
		strv_add(&sync->strays, path);
}

static int remove_unwanted(struct sync *sync)
{
	const struct shadow *shadow = sync->shadow;

	vec_for_each(line, &sync->before.lines)
		if (!ledger_find(&sync->wanted, line->path))
			note_name(sync, line->path);
	tree_walk(shadow->dir, shadow->subdir, note_stray, sync);
	strv_for_each(path, &sync->strays) {
		__autofree char *stray = tree_join(shadow->dir, *path);

		note_name(sync, *path);
		if (remove_tree(stray))
			return -1;
	}
	return 0;
}

/*
 * With no ledger, the one sign of other text is a link that is younger than the
 * first build: it replaced a file that a patch had deleted.
 */
static bool had_other_text(const struct sync *sync,
			   const struct ledger_line *line,
			   const struct stat *present)
{
	const struct ledger_line *old = ledger_find(&sync->before, line->path);

	if (sync->known)
		return !old || old->text != line->text;
	return sync->first_built &&
	       (!present->st_mode ||
		(S_ISLNK(present->st_mode) &&
		 modified_at(present) > sync->first_built));
}

static bool is_news_to_make(const struct sync *sync, const char *from)
{
	struct stat info;

	/* What is not a plain file cannot be copied, nor is it compiled. */
	if (stat(from, &info) || !S_ISREG(info.st_mode))
		return true;
	return sync->last_built && modified_at(&info) > sync->last_built;
}

static int update_link(const char *from, const char *to)
{
	char target[PATH_MAX] = "";

	if (readlink(to, target, sizeof(target) - 1) > 0 && streq(target, from))
		return 0;
	if (remove_tree(to) || make_parents(to))
		return -1;
	return symlink(from, to) ? fail("cannot make %s: %m", to) : 0;
}

static void note_text(struct sync *sync, const char *path)
{
	__autofree char *dir = dir_name(path);

	if (streq(base_name(path), "Makefile") ||
	    streq(base_name(path), "Kbuild"))
		strv_add(&sync->changes.rules, dir);
	sync->shadow->changed = true;
}

static int place(struct sync *sync, const struct ledger_line *line)
{
	struct shadow *shadow = sync->shadow;
	__autofree char *from = origin_of(shadow, line->path);
	__autofree char *to = tree_join(shadow->dir, line->path);
	struct stat present = {};
	bool differs;

	if (lstat(to, &present) ||
	    (sync->known && !ledger_find(&sync->before, line->path)))
		note_name(sync, line->path);
	differs = had_other_text(sync, line, &present);
	if (differs)
		note_text(sync, line->path);
	if (is_patched(shadow, line->path) ||
	    (S_ISREG(present.st_mode) && !is_directory(from))) {
		if (!differs && same_file(from, to))
			return 0;
	} else if (!differs || is_news_to_make(sync, from)) {
		return update_link(from, to);
	}
	shadow->changed = true;
	return remove_tree(to) ?: copy_as_newest(from, to);
}

/* The ledger is written last, so whatever is cut short here is done again. */
int shadow_sync(struct shadow *shadow)
{
	__cleanup(free_sync) struct sync sync = { .shadow = shadow };
	__autofree char *first = tree_join(shadow->objects, FIRST_PRODUCT);
	__autofree char *ledger = tree_join(shadow->dir, LEDGER);
	__autofree char *state = tree_join(shadow->dir, STATE);

	sync.known = ledger_read(&sync.before, ledger);
	sync.first_built = path_modified_at(first);
	sync.last_built = path_modified_at(state);
	shadow->changed = !sync.last_built;
	if (!sync.last_built &&
	    stale_remove_unfinished(shadow->objects, path_modified_at(ledger)))
		return -1;
	list_wanted(&sync);
	if (remove_tree(state) || remove_unwanted(&sync))
		return -1;
	vec_for_each(line, &sync.wanted.lines)
		if (place(&sync, line))
			return -1;
	return stale_remove_changed(shadow->objects, &sync.changes) ?:
		       ledger_write(&sync.wanted, ledger);
}

int shadow_finish(const char *dir, const char *state)
{
	__autofree char *path = tree_join(dir, STATE);

	return write_text(path, state);
}

bool shadow_has_state(const char *dir, const char *state)
{
	__autofree char *path = tree_join(dir, STATE);
	__autobuf struct buf text = {};

	return !try_read_file(path, &text) && streq(buf_str(&text), state);
}

bool shadow_has_ledger(const char *dir)
{
	__autofree char *path = tree_join(dir, LEDGER);

	return file_exists(path);
}
