// SPDX-License-Identifier: GPL-2.0
#include <ctype.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "util/file.h"
#include "util/spawn.h"
#include "vm/kernel/apt.h"
#include "vm/kernel/cache.h"
#include "vm/kernel/debian.h"
#include "vm/kernel/kernel.h"
#include "vm/kernel/pin.h"

static const struct series {
	const char *name;
	enum apt_suites suites;
	const char *source;
	const char *headers_meta;
} all_series[] = {
	{ "debian-6.1", APT_STABLE, "linux-source-6.1", "linux-headers-amd64" },
	{ "debian-6.12", APT_STABLE, "linux-source-6.12",
	  "linux-headers-6.12-amd64" },
	{ "newest", APT_NEWEST, NULL, NULL },
};

/* A series, and the packages that were chosen for it. */
struct choice {
	const struct series *series;
	const struct pin *pin;
};

static const struct series *find_series(const char *name)
{
	for (size_t i = 0; i < ARRAY_SIZE(all_series); i++)
		if (streq(all_series[i].name, name))
			return &all_series[i];
	return NULL;
}

bool debian_knows(const char *name)
{
	return find_series(name);
}

bool debian_has_image(const char *name)
{
	return find_series(name)->headers_meta;
}

/* The value of a field in the first record of "apt-cache show". */
static char *field_of(const char *records, const char *name)
{
	__autofree char *start = xasprintf("\n%s: ", name);
	const char *value = strstr(records, start);

	if (!value)
		return xstrdup("");
	value += strlen(start);
	return xstrndup(value, strcspn(value, "\n"));
}

static int show_package(const char *package, struct buf *record)
{
	if (apt_query(APT_STABLE,
		      ARGV("apt-cache", "show", "--no-all-versions", package),
		      record) ||
	    !record->len)
		return fail("cannot find %s in Debian's archive", package);
	return 0;
}

/* Appends the dependencies of @record that start with @prefix. */
static void add_dependencies(struct strv *packages, const char *record,
			     const char *prefix)
{
	__autofree char *depends = field_of(record, "Depends");
	__autostrv struct strv words = {};

	strv_split(&words, depends, " ,|");
	strv_for_each(word, &words)
		if (skip_prefix(*word, prefix))
			strv_add(packages, *word);
}

static int choose_stable(const struct series *series, struct pin *pin)
{
	struct strv *packages = &pin->packages;
	__autobuf struct buf headers = {};
	__autobuf struct buf meta = {};

	if (show_package(series->headers_meta, &meta))
		return -1;
	add_dependencies(packages, meta.data, "linux-headers-");
	if (!packages->n || show_package(packages->v[0], &headers))
		return fail("%s names no headers", series->headers_meta);
	pin->version = field_of(headers.data, "Version");
	pin->release = xstrdup(skip_prefix(packages->v[0], "linux-headers-"));
	pin->source = xstrdup(series->source);
	strv_addf(packages, "linux-image-%s", pin->release);
	add_dependencies(packages, headers.data, "linux-headers-");
	add_dependencies(packages, headers.data, "linux-kbuild-");
	return 0;
}

static int choose_newest(struct pin *pin)
{
	__autostrv struct strv lines = {};
	__autobuf struct buf records = {};
	const char *package = "", *newest = "", *source = NULL;

	if (apt_query(APT_NEWEST,
		      ARGV("apt-cache", "show",
			   "?name(^linux-source-[0-9.]+$)"),
		      &records))
		return -1;
	strv_split(&lines, buf_str(&records), "\n");
	strv_for_each(line, &lines) {
		const char *version = skip_prefix(*line, "Version: ");

		package = skip_prefix(*line, "Package: ") ?: package;
		if (version && !capture(ARGV("dpkg", "--compare-versions",
					     version, "gt", newest),
					NULL)) {
			newest = version;
			source = package;
		}
	}
	if (!source)
		return fail("the archive has no kernel source");
	pin->version = xstrdup(newest);
	pin->source = xstrdup(source);
	return 0;
}

static int choose_packages(const struct series *series, struct pin *pin)
{
	__autofree char *path = cache_path("versions/%s.json", series->name);

	if (pin_read(pin, path))
		return 0;
	if (series->source ? choose_stable(series, pin) : choose_newest(pin))
		return -1;
	return pin_write(pin, path);
}

int debian_forget_versions(void)
{
	__autofree char *dir = cache_path("versions");

	return remove_tree(dir);
}

static int fill_source(const char *dir, void *data)
{
	const struct choice *choice = data;
	const char *package = choice->pin->source;
	__autofree char *scratch = xasprintf("%s/.package", dir);
	__autofree char *archive =
		xasprintf("%s/usr/src/%s.tar.xz", scratch, package);
	__autostrv struct strv packages = {};

	strv_addf(&packages, "%s=%s", package, choice->pin->version);
	if (cache_need_space("the kernel's source", 2200) ||
	    make_directories(scratch) ||
	    apt_unpack(choice->series->suites, &packages, scratch) ||
	    run_announced(ARGV("tar", "-I", "xz -T0", "-xf", archive, "-C", dir,
			       "--strip-components=1", "--no-same-owner"),
			  "unpacking the source"))
		return -1;
	return remove_tree(scratch);
}

/* The headers' Makefile includes the common one by its installed path. */
static int relocate_headers(const char *dir, const char *release)
{
	__autofree char *path =
		xasprintf("%s/usr/src/linux-headers-%s/Makefile", dir, release);
	__autofree char *relocated = NULL;
	__autobuf struct buf text = {};
	const char *include;

	if (read_file(path, &text))
		return -1;
	include = strstr(buf_str(&text), "include /usr/src/");
	if (!include)
		return fail_at(path, 0,
			       "expected an include of the common headers");
	relocated =
		xasprintf("include %s%s", dir, include + strlen("include "));
	return write_text(path, relocated);
}

static int promote(const char *dir, const char *name, const char *release)
{
	__autofree char *from = xasprintf("%s/boot/%s-%s", dir, name, release);
	__autofree char *to = xasprintf("%s/%s", dir, name);

	return rename(from, to) ? fail("cannot move %s: %m", from) : 0;
}

static int fill_stock(const char *dir, void *data)
{
	const struct choice *choice = data;
	const char *release = choice->pin->release;
	__autostrv struct strv packages = {};

	strv_for_each(name, &choice->pin->packages)
		strv_addf(&packages, "%s=%s", *name, choice->pin->version);
	if (cache_need_space("the stock kernel", 900) ||
	    apt_unpack(APT_STABLE, &packages, dir) ||
	    promote(dir, "vmlinuz", release) ||
	    promote(dir, "config", release) || relocate_headers(dir, release))
		return -1;
	return kernel_finish_entry(dir, release);
}

/* The name goes through make, which gives '~' and ':' meanings. */
static char *entry_path(const char *kind, const char *name, const char *version)
{
	char *path = cache_path("%s/%s_%s", kind, name, version);

	for (char *c = strrchr(path, '/'); *c; c++)
		if (strchr("~:", *c))
			*c = '-';
	return path;
}

int debian_get(struct debian_kernel *kernel, const char *name, bool stock)
{
	__cleanup(pin_free) struct pin pin = {};
	struct choice choice = { find_series(name), &pin };

	if (!choice.series || choose_packages(choice.series, &pin))
		return -1;
	kernel->version = xstrdup(pin.version);
	kernel->source = entry_path("source", pin.source, kernel->version);
	if (cache_make(kernel->source, fill_source, &choice))
		return -1;
	if (!stock)
		return 0;
	kernel->stock = entry_path("kernel", name, kernel->version);
	kernel->headers = xasprintf("%s/usr/src/linux-headers-%s",
				    kernel->stock, pin.release);
	return cache_make(kernel->stock, fill_stock, &choice);
}

void debian_kernel_free(struct debian_kernel *kernel)
{
	free(kernel->version);
	free(kernel->source);
	free(kernel->stock);
	free(kernel->headers);
}
