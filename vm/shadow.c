// SPDX-License-Identifier: GPL-2.0
/*
 * A shadow is a tree of symbolic links to a kernel's source, so that we never
 * write there.
 *
 * A file that a patch has ever touched is a copy instead: make would not see a
 * link go back to an older file.
 */
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "util/file.h"
#include "vm/cache.h"
#include "vm/patch.h"

struct shadow {
	const char *source;
	const struct overlay *overlay;
	const char *dir;
};

/* What an earlier build in the source tree left; kbuild would refuse O=. */
static bool is_product(const char *path)
{
	static const char *const patterns[] = {
		".*",
		"*/.*.cmd",
		"*.o",
		"*.a",
		"*.ko",
		"*.mod",
		"*.mod.c",
		"*modules.order",
		"include/config",
		"include/generated",
		"arch/*/include/generated",
		"vmlinux*",
		"Module.symvers",
		"System.map",
	};

	return matches_any(patterns, path);
}

static char *join(const char *dir, const char *name)
{
	return *dir ? xasprintf("%s/%s", dir, name) : xstrdup(name);
}

/* An O= directory inside the tree is no part of the source. */
static bool is_output_directory(const char *path)
{
	__autofree char *mark = xasprintf("%s/include/config/auto.conf", path);

	return file_exists(mark);
}

/* Calls @visit on each directory, and then on the files in it. */
static int walk(const char *source, const char *subdir,
		int (*visit)(const char *path, bool is_dir, void *data),
		void *data)
{
	__autofree char *dir = join(source, subdir);
	__autostrv struct strv names = {};
	int err = visit(subdir, true, data);

	list_directory(&names, dir, "");
	for (size_t i = 0; !err && i < names.n; i++) {
		__autofree char *path = join(subdir, names.v[i]);
		__autofree char *full = join(source, path);
		struct stat info;

		if (is_product(path) || lstat(full, &info))
			continue;
		if (!S_ISDIR(info.st_mode))
			err = visit(path, false, data);
		else if (!is_output_directory(full))
			err = walk(source, path, visit, data);
	}
	return err;
}

int update_copy(const char *from, const char *to)
{
	__autobuf struct buf wanted = {};
	__autobuf struct buf present = {};

	if (try_read_file(from, &wanted))
		return remove_tree(to);
	if (!try_read_file(to, &present) && wanted.len == present.len &&
	    !memcmp(buf_str(&wanted), buf_str(&present), wanted.len))
		return 0;
	return copy_file(from, to);
}

/* Links to files that the source no longer has. */
static void remove_dangling(const char *dir)
{
	__autostrv struct strv names = {};

	list_directory(&names, dir, "");
	strv_for_each(name, &names) {
		__autofree char *path = join(dir, *name);

		if (!file_exists(path))
			unlink(path);
	}
}

static int shadow_one(const char *path, bool is_dir, void *data)
{
	const struct shadow *shadow = data;
	__autofree char *from = join(shadow->source, path);
	__autofree char *to = join(shadow->dir, path);
	struct stat info;

	if (is_dir) {
		remove_dangling(to);
		return make_directories(to);
	}
	if (strv_has(&shadow->overlay->files, path))
		return 0;
	if (!lstat(to, &info))
		return S_ISLNK(info.st_mode) ? 0 : update_copy(from, to);
	return symlink(from, to) ? fail("cannot make %s: %m", to) : 0;
}

int shadow_sync(const char *source, const struct overlay *overlay,
		const char *dir, const char *subdir)
{
	struct shadow shadow = { source, overlay, dir };

	if (walk(source, subdir, shadow_one, &shadow))
		return -1;
	strv_for_each(file, &overlay->files) {
		__autofree char *from = join(overlay->dir, *file);
		__autofree char *to = join(dir, *file);

		if (skip_prefix(*file, subdir) && update_copy(from, to))
			return -1;
	}
	return 0;
}

struct fingerprint {
	const char *source;
	struct buf *key;
};

static int add_identity(const char *path, bool is_dir, void *data)
{
	const struct fingerprint *fingerprint = data;
	__autofree char *full = join(fingerprint->source, path);

	if (!is_dir)
		key_add_identity(fingerprint->key, full);
	return 0;
}

void key_add_tree(struct buf *key, const char *source)
{
	walk(source, "", add_identity, &(struct fingerprint){ source, key });
}
