// SPDX-License-Identifier: GPL-2.0
#include <gnu/libc-version.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "util/file.h"
#include "util/spawn.h"
#include "vm/kernel/archive.h"
#include "vm/kernel/cache.h"
#include "vm/kernel/debian.h"
#include "vm/kernel/headers.h"
#include "vm/kernel/kernel.h"
#include "vm/kernel/pin.h"

#define MAX_SUPPLIERS 2
#define ANY_SOURCE "linux-source-[0-9]*"

/* A release of Debian, and the package there that depends on a series' headers. */
struct supplier {
	const char *release;
	const char *headers_meta;
};

/* The first of @suppliers that has the series gives it. With no @source, the newest. */
static const struct series {
	const char *name;
	const char *source;
	struct supplier suppliers[MAX_SUPPLIERS + 1];
} all_series[] = {
	{ "debian-6.1",
	  "linux-source-6.1",
	  { { "bookworm", "linux-headers-amd64" } } },
	{ "debian-6.12",
	  "linux-source-6.12",
	  { { "bookworm", "linux-headers-6.12-amd64" },
	    { "trixie", "linux-headers-amd64" } } },
	{ "debian-13",
	  "linux-source-6.12",
	  { { "trixie", "linux-headers-amd64" } } },
	{ "newest", NULL, { { "unstable" } } },
};

/* A series, the packages that were chosen for it, and the @archive of one @supplier. */
struct choice {
	const struct series *series;
	struct pin pin;
	const struct supplier *supplier;
	struct archive archive;
};

static void free_choice(struct choice *choice)
{
	pin_free(&choice->pin);
	archive_free(&choice->archive);
}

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
	return find_series(name)->source;
}

/* A mirror that lacks the release leaves the archive empty. */
static int turn_to(struct choice *choice, const struct supplier *supplier)
{
	if (choice->supplier == supplier)
		return 0;
	archive_free(&choice->archive);
	choice->supplier = supplier;
	return archive_read(&choice->archive, supplier->release) ==
			       FETCH_FAILED ?
		       -1 :
		       0;
}

/* Appends the dependencies of @package that start with @prefix. */
static void add_dependencies(struct strv *names, const struct package *package,
			     const char *prefix)
{
	__autostrv struct strv words = {};

	strv_split(&words, package ? package->depends : "", " ,|");
	strv_for_each(word, &words)
		if (skip_prefix(*word, prefix))
			strv_add(names, *word);
}

static bool choose_stock(struct choice *choice)
{
	const struct archive *archive = &choice->archive;
	__autostrv struct strv names = {};
	const struct package *headers;
	struct pin *pin = &choice->pin;

	add_dependencies(&names,
			 archive_find(archive, choice->supplier->headers_meta,
				      NULL),
			 "linux-headers-");
	headers = names.n ? archive_find(archive, names.v[0], NULL) : NULL;
	if (!headers)
		return false;
	pin->version = xstrdup(headers->version);
	pin->release = xstrdup(skip_prefix(headers->name, "linux-headers-"));
	pin->source = xstrdup(choice->series->source);
	strv_add(&pin->packages, headers->name);
	strv_addf(&pin->packages, "linux-image-%s", pin->release);
	add_dependencies(&pin->packages, headers, "linux-headers-");
	add_dependencies(&pin->packages, headers, "linux-kbuild-");
	return true;
}

static bool choose_newest(struct choice *choice)
{
	const struct package *source =
		archive_find(&choice->archive, ANY_SOURCE, NULL);

	if (!source)
		return false;
	choice->pin.version = xstrdup(source->version);
	choice->pin.source = xstrdup(source->name);
	return true;
}

static int choose_packages(struct choice *choice)
{
	const struct series *series = choice->series;
	__autofree char *path = cache_path("versions/%s.json", series->name);

	if (pin_read(&choice->pin, path))
		return 0;
	if (make_parents(path) || cache_need_space("Debian's kernels", 200))
		return -1;
	for (const struct supplier *its = series->suppliers; its->release;
	     its++) {
		if (turn_to(choice, its))
			return -1;
		if (series->source ? choose_stock(choice) :
				     choose_newest(choice))
			return pin_write(&choice->pin, path);
	}
	return fail(
		"cannot reach the Debian mirror, or it has no %s. RXERACE_MIRROR, RXERACE_SECURITY_MIRROR and RXERACE_ARCHIVE_MIRROR choose others.",
		series->name);
}

static int unpack(struct choice *choice, const char *name, const char *dir)
{
	const char *version = choice->pin.version;
	const struct package *package =
		archive_find(&choice->archive, name, version);

	for (const struct supplier *its = choice->series->suppliers;
	     !package && its->release; its++) {
		if (turn_to(choice, its))
			return -1;
		package = archive_find(&choice->archive, name, version);
	}
	if (package)
		return archive_unpack(package, dir);
	return fail(
		"the mirror no longer has %s %s; run 'rxerace cache update'",
		name, version);
}

int debian_forget_versions(void)
{
	__autofree char *dir = cache_path("versions");

	return remove_tree(dir);
}

static int fill_source(const char *dir, void *data)
{
	struct choice *choice = data;
	const char *package = choice->pin.source;
	__autofree char *scratch = xasprintf("%s/.package", dir);
	__autofree char *archive =
		xasprintf("%s/usr/src/%s.tar.xz", scratch, package);

	if (cache_need_space("the kernel's source", 2200) ||
	    make_directories(scratch) || unpack(choice, package, scratch) ||
	    run_announced(ARGV("tar", "-I", "xz -T0", "-xf", archive, "-C", dir,
			       "--strip-components=1", "--no-same-owner"),
			  "unpacking the source"))
		return -1;
	return remove_tree(scratch);
}

static int promote(const char *dir, const char *name, const char *release)
{
	__autofree char *from = xasprintf("%s/boot/%s-%s", dir, name, release);
	__autofree char *to = xasprintf("%s/%s", dir, name);

	return rename(from, to) ? fail("cannot move %s: %m", from) : 0;
}

/* Since Debian 13, the modules are under /usr. */
static int link_lib(const char *dir)
{
	__autofree char *lib = xasprintf("%s/lib", dir);

	if (file_exists(lib) || !symlink("usr/lib", lib))
		return 0;
	return fail("cannot make %s: %m", lib);
}

/* The version in "libc6 (>= 2.38)" of the kernel's build tools, or "". */
static char *libc_wanted(const struct choice *choice)
{
	const struct package *tools = archive_find(
		&choice->archive, "linux-kbuild-*", choice->pin.version);
	const char *start = "libc6 (>= ";
	const char *version = tools ? strstr(tools->depends, start) : NULL;

	version = version ? version + strlen(start) : "";
	return xstrndup(version, strcspn(version, ")"));
}

/* A release that is newer than the host has tools that the host cannot run. */
static int lend_libc(const struct choice *choice, const char *dir)
{
	const struct package *libc =
		archive_find(&choice->archive, "libc6", NULL);
	__autofree char *place = xasprintf("%s/libc", dir);
	__autofree char *wanted = libc_wanted(choice);

	if (strverscmp(gnu_get_libc_version(), wanted) >= 0)
		return 0;
	if (!libc)
		return fail("the kernel's build tools need glibc %s", wanted);
	if (make_directories(place) || archive_unpack(libc, place))
		return -1;
	return headers_lend_libc(dir, place);
}

static int fill_stock(const char *dir, void *data)
{
	struct choice *choice = data;
	const char *release = choice->pin.release;

	if (cache_need_space("the stock kernel", 900))
		return -1;
	strv_for_each(name, &choice->pin.packages)
		if (unpack(choice, *name, dir))
			return -1;
	if (promote(dir, "vmlinuz", release) ||
	    promote(dir, "config", release) || link_lib(dir) ||
	    headers_adapt(dir, release) || lend_libc(choice, dir))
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
	__cleanup(free_choice) struct choice choice = { find_series(name) };
	const struct pin *pin = &choice.pin;

	if (!choice.series || choose_packages(&choice))
		return -1;
	kernel->version = xstrdup(pin->version);
	kernel->source = entry_path("source", pin->source, kernel->version);
	if (cache_make(kernel->source, fill_source, &choice))
		return -1;
	if (!stock)
		return 0;
	kernel->stock = entry_path("kernel", name, kernel->version);
	kernel->headers = xasprintf("%s/usr/src/linux-headers-%s",
				    kernel->stock, pin->release);
	return cache_make(kernel->stock, fill_stock, &choice);
}

void debian_kernel_free(struct debian_kernel *kernel)
{
	free(kernel->version);
	free(kernel->source);
	free(kernel->stock);
	free(kernel->headers);
}
