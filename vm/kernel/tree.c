// SPDX-License-Identifier: GPL-2.0
#include <stdlib.h>
#include <xxhash.h>

#include "util/file.h"
#include "vm/kernel/cache.h"
#include "vm/kernel/tree.h"

char *tree_join(const char *dir, const char *name)
{
	return xasprintf("%s%s%s", dir, *dir && *name ? "/" : "", name);
}

char *tree_normalise(const char *path)
{
	__autostrv struct strv parts = {};
	__autostrv struct strv kept = {};

	strv_split(&parts, path, "/");
	strv_for_each(part, &parts) {
		if (streq(*part, "..") && kept.n) {
			free(kept.v[--kept.n]);
			kept.v[kept.n] = NULL;
		} else if (!streq(*part, ".") && !streq(*part, "..")) {
			strv_add(&kept, *part);
		}
	}
	return strv_join(&kept, "/");
}

/* kbuild would refuse O= in a tree that had these. */
bool tree_is_product(const char *path)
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

/* An O= directory inside the tree is no part of the source. */
static bool is_output_directory(const char *path)
{
	__autofree char *mark = xasprintf("%s/include/config/auto.conf", path);

	return file_exists(mark);
}

void tree_walk(const char *top, const char *subdir,
	       void (*visit)(const char *path, const struct stat *info,
			     void *data),
	       void *data)
{
	__autofree char *dir = tree_join(top, subdir);
	__autostrv struct strv names = {};

	list_directory(&names, dir, "");
	strv_for_each(name, &names) {
		__autofree char *path = tree_join(subdir, *name);
		__autofree char *full = tree_join(top, path);
		struct stat info, target;

		if (tree_is_product(path) || lstat(full, &info))
			continue;
		if (S_ISLNK(info.st_mode) && !stat(full, &target))
			visit(path, &target, data);
		else if (!S_ISDIR(info.st_mode))
			visit(path, &info, data);
		else if (!is_output_directory(full))
			tree_walk(top, path, visit, data);
	}
}

uint64_t tree_version(const struct stat *info)
{
	const int64_t facts[] = {
		info->st_size,	      (int64_t)info->st_ino,
		info->st_mtim.tv_sec, info->st_mtim.tv_nsec,
		info->st_ctim.tv_sec, info->st_ctim.tv_nsec,
	};

	return XXH3_64bits(facts, sizeof(facts));
}

static void add_name(const char *path, const struct stat *info, void *key)
{
	key_add(key, path);
}

static void add_version(const char *path, const struct stat *info, void *key)
{
	uint64_t version = tree_version(info);

	key_add(key, path);
	buf_add(key, &version, sizeof(version));
}

void key_add_tree(struct buf *key, const char *top, const char *subdir)
{
	tree_walk(top, subdir, add_version, key);
}

void key_add_tree_names(struct buf *key, const char *top, const char *subdir)
{
	tree_walk(top, subdir, add_name, key);
}
