// SPDX-License-Identifier: GPL-2.0
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <sys/statvfs.h>
#include <time.h>
#include <unistd.h>

#include "util/file.h"
#include "vm/kernel/cache.h"

/* Written last. It lists the sizes of the files at the top of the entry. */
#define MANIFEST ".complete"

const char *cache_root(void)
{
	const char *xdg = getenv("XDG_CACHE_HOME");
	static char *root;

	if (!root && xdg && *xdg == '/')
		root = xasprintf("%s/rxerace", xdg);
	if (!root)
		root = xasprintf("%s/.cache/rxerace", getenv("HOME") ?: "");
	return root;
}

char *cache_path(const char *fmt, ...)
{
	__autofree char *relative = NULL;
	va_list args;

	va_start(args, fmt);
	relative = xvasprintf(fmt, args);
	va_end(args);
	return xasprintf("%s/%s", cache_root(), relative);
}

static int open_beside(const char *dir, const char *suffix)
{
	__autofree char *path = xasprintf("%s.%s", dir, suffix);
	int fd;

	if (make_parents(path))
		return -1;
	fd = open(path, O_RDWR | O_CREAT | O_CLOEXEC, 0666);
	return fd < 0 ? fail("cannot write to the cache, %s: %m", path) : fd;
}

int cache_lock(const char *dir)
{
	int fd = open_beside(dir, "lock");

	if (fd >= 0 && flock(fd, LOCK_EX | LOCK_NB)) {
		progress("waiting for another rxerace to finish %s", dir);
		flock(fd, LOCK_EX);
	}
	return fd;
}

/* The file's time says when the entry was last used. */
void cache_hold(const char *dir)
{
	static struct strv held;
	int fd;

	if (strv_has(&held, dir))
		return;
	fd = open_beside(dir, "use");
	if (fd < 0)
		return;
	flock(fd, LOCK_SH);
	futimens(fd, NULL);
	strv_add(&held, dir);
}

static void list_sizes(const char *dir, struct buf *manifest)
{
	__autostrv struct strv names = {};

	list_directory(&names, dir, "");
	strv_for_each(name, &names) {
		__autofree char *path = xasprintf("%s/%s", dir, *name);
		struct stat info;

		if (!streq(*name, MANIFEST) && !stat(path, &info))
			buf_printf(manifest, "%lld %s\n",
				   S_ISREG(info.st_mode) ?
					   (long long)info.st_size :
					   0,
				   *name);
	}
}

bool cache_is_whole(const char *dir)
{
	__autofree char *path = xasprintf("%s/" MANIFEST, dir);
	__autobuf struct buf recorded = {};
	__autobuf struct buf actual = {};

	if (try_read_file(path, &recorded))
		return false;
	list_sizes(dir, &actual);
	if (streq(buf_str(&recorded), buf_str(&actual)))
		return true;
	progress("a file in %s is truncated or missing; making the entry again",
		 dir);
	unlink(path);
	return false;
}

int cache_make(const char *dir, int (*fill)(const char *dir, void *data),
	       void *data)
{
	__autofree char *path = xasprintf("%s/" MANIFEST, dir);
	__autobuf struct buf manifest = {};
	__autoclose int lock = -1;

	cache_hold(dir);
	if (cache_is_whole(dir))
		return 0;
	lock = cache_lock(dir);
	if (lock < 0)
		return -1;
	if (cache_is_whole(dir))
		return 0;
	if (remove_tree(dir) || make_directories(dir))
		return -1;
	if (fill(dir, data)) {
		remove_tree(dir);
		return -1;
	}
	list_sizes(dir, &manifest);
	return write_text(path, buf_str(&manifest));
}

void cache_condemn(const char *dir)
{
	__autofree char *path = xasprintf("%s/" MANIFEST, dir);

	unlink(path);
}

/* The two small files stay, since another process may be waiting on them. */
bool cache_remove(const char *dir)
{
	__autofree char *doomed = xasprintf("%s.removed", dir);
	__autoclose int use = open_beside(dir, "use");

	if (use < 0 || flock(use, LOCK_EX | LOCK_NB))
		return false;
	if (!file_exists(dir))
		return true;
	/* Half an entry must never be taken for the entry. */
	return !remove_tree(doomed) && !rename(dir, doomed) &&
	       !remove_tree(doomed);
}

double cache_age(const char *dir)
{
	__autofree char *path = xasprintf("%s.use", dir);
	struct stat info = {};

	if (stat(path, &info))
		stat(dir, &info);
	return difftime(time(NULL), info.st_mtime);
}

void cache_list(struct strv *dirs, const char *kind)
{
	__autofree char *parent = cache_path("%s", kind);
	__autostrv struct strv names = {};

	list_directory(&names, parent, "");
	strv_for_each(name, &names) {
		__autofree char *path = xasprintf("%s/%s", parent, *name);

		if (is_directory(path))
			strv_add(dirs, path);
	}
}

static int compare_ages(const void *a, const void *b)
{
	double first = cache_age(*(char *const *)a);
	double second = cache_age(*(char *const *)b);

	return (first > second) - (first < second);
}

void cache_trim(const char *kind, size_t keep)
{
	__autostrv struct strv dirs = {};

	cache_list(&dirs, kind);
	if (dirs.n <= keep)
		return;
	qsort(dirs.v, dirs.n, sizeof(*dirs.v), compare_ages);
	for (size_t i = keep; i < dirs.n; i++)
		cache_remove(dirs.v[i]);
}

int cache_need_space(const char *what, unsigned int megabytes)
{
	struct statvfs disk;
	unsigned long long available;

	if (statvfs(cache_root(), &disk))
		return 0;
	available = (unsigned long long)disk.f_bavail * disk.f_frsize >> 20;
	if (available >= megabytes)
		return 0;
	return fail(
		"no space left for %s: it needs %u MB in %s, which has %llu MB. Try 'rxerace cache prune', or set XDG_CACHE_HOME.",
		what, megabytes, cache_root(), available);
}
