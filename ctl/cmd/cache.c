// SPDX-License-Identifier: GPL-2.0
/* rxerace cache */
#include <fcntl.h>
#include <ftw.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <unistd.h>

#include "cmd/cmd.h"
#include "util/file.h"
#include "vm/kernel/cache.h"
#include "vm/kernel/debian.h"

#define HOUR 3600
#define DAY (24 * HOUR)
#define KEPT_SECONDS (30 * DAY)
#define ROW "%-8s %9s  %-12s %s\n"

/*
 * Each comes before those that it links into, and is removed before them. Only
 * earlier releases write "apt".
 */
static const char *const kinds[] = {
	"guest", "sweep",   "modules", "work",	 "kernel",
	"build", "patched", "input",   "source", "apt",
};

struct removals {
	unsigned long long bytes;
	int removed;
	int in_use;
	int failed;
};

/* nftw() passes no pointer along. */
static unsigned long long counted_bytes;

/* Blocks, because a saved guest's memory is mostly holes. */
static int count_file(const char *path, const struct stat *info, int type,
		      struct FTW *walk)
{
	if (type != FTW_NS)
		counted_bytes += info->st_blocks * 512ULL;
	return 0;
}

static unsigned long long disk_usage(const char *dir)
{
	counted_bytes = 0;
	nftw(dir, count_file, 32, FTW_PHYS);
	return counted_bytes;
}

static char *size_text(unsigned long long bytes)
{
	if (bytes >> 30)
		return xasprintf("%.1f GB", (double)bytes / (1 << 30));
	return xasprintf("%.1f MB", (double)bytes / (1 << 20));
}

static bool is_locked(const char *dir, const char *suffix)
{
	__autofree char *path = xasprintf("%s.%s", dir, suffix);
	__autoclose int fd = open(path, O_RDONLY | O_CLOEXEC);

	return fd >= 0 && flock(fd, LOCK_EX | LOCK_NB);
}

static bool is_in_use(const char *dir)
{
	return is_locked(dir, "use") || is_locked(dir, "lock");
}

static char *age_text(const char *dir)
{
	long age = (long)cache_age(dir);

	if (is_in_use(dir))
		return xstrdup("in use");
	if (age >= 2 * DAY)
		return xasprintf("%ld days ago", age / DAY);
	if (age >= 2 * HOUR)
		return xasprintf("%ld hours ago", age / HOUR);
	return xasprintf("%ld min ago", age > 0 ? age / 60 : 0);
}

/* We make no entry that is itself a link, so what one leads to is the user's. */
static void find_entries(struct strv *dirs, const char *kind)
{
	__autostrv struct strv all = {};
	struct stat info;

	cache_list(&all, kind);
	strv_for_each(dir, &all)
		if (!lstat(*dir, &info) && S_ISDIR(info.st_mode))
			strv_add(dirs, *dir);
}

static unsigned long long list_kind(struct buf *out, const char *kind)
{
	__autostrv struct strv dirs = {};
	unsigned long long total = 0;

	find_entries(&dirs, kind);
	strv_for_each(dir, &dirs) {
		unsigned long long bytes = disk_usage(*dir);
		__autofree char *size = size_text(bytes);
		__autofree char *age = age_text(*dir);

		buf_printf(out, ROW, kind, size, age, base_name(*dir));
		total += bytes;
	}
	return total;
}

static int list(void)
{
	__autobuf struct buf out = {};
	__autofree char *size = NULL;
	unsigned long long total = 0;

	buf_printf(&out, ROW, "KIND", "SIZE", "LAST USED", "NAME");
	for (size_t i = 0; i < ARRAY_SIZE(kinds); i++)
		total += list_kind(&out, kinds[i]);
	size = size_text(total);
	buf_printf(&out, ROW, "total", size, "", cache_root());
	return print_out(out.data);
}

static void remove_entry(struct removals *removals, const char *dir)
{
	bool busy = is_in_use(dir);
	unsigned long long bytes = busy ? 0 : disk_usage(dir);

	if (!busy && cache_remove(dir)) {
		removals->removed++;
		removals->bytes += bytes;
	} else if (busy || is_in_use(dir)) {
		removals->in_use++;
	} else {
		removals->failed++;
	}
}

/* A saved guest goes at any age: it is large, and one boot makes it again. */
static void remove_unused(struct removals *removals, bool everything)
{
	for (size_t i = 0; i < ARRAY_SIZE(kinds); i++) {
		__autostrv struct strv dirs = {};

		find_entries(&dirs, kinds[i]);
		strv_for_each(dir, &dirs)
			if (everything || streq(kinds[i], "guest") ||
			    cache_age(*dir) >= KEPT_SECONDS)
				remove_entry(removals, *dir);
	}
}

static int print_removals(const struct removals *removals)
{
	__autofree char *size = size_text(removals->bytes);
	__autofree char *text = xasprintf("removed %d (%s), left %d in use\n",
					  removals->removed, size,
					  removals->in_use);

	if (print_out(text))
		return -1;
	return removals->failed ?
		       fail("could not remove %d", removals->failed) :
		       0;
}

static int prune(void)
{
	struct removals removals = {};

	remove_unused(&removals, false);
	return print_removals(&removals);
}

/* A command that is still running must not change versions half way. */
static int clear(void)
{
	struct removals removals = {};

	remove_unused(&removals, true);
	if (!removals.in_use && debian_forget_versions())
		removals.failed++;
	return print_removals(&removals);
}

static int update(void)
{
	if (debian_forget_versions())
		return -1;
	return print_out("the next run takes the archive's current kernels\n");
}

static const struct {
	const char *name;
	int (*run)(void);
} actions[] = {
	{ "list", list },
	{ "prune", prune },
	{ "clear", clear },
	{ "update", update },
};

int cmd_cache(const struct options *options)
{
	const char *name = options->args.n ? options->args.v[0] : "list";

	for (size_t i = 0; i < ARRAY_SIZE(actions); i++)
		if (streq(name, actions[i].name))
			return actions[i].run() ? EXIT_HARNESS : EXIT_CLEAN;
	fail("cache takes list, prune, clear or update, not '%s'", name);
	return EXIT_USAGE;
}
