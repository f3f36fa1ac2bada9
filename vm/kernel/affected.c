// SPDX-License-Identifier: GPL-2.0
/* Which of the kernel's modules a series of patches changes. */
#include <stdlib.h>
#include <string.h>

#include "util/file.h"
#include "util/spawn.h"
#include "vm/kernel/affected.h"
#include "vm/kernel/config.h"
#include "vm/kernel/extras.h"
#include "vm/kernel/tree.h"

#define INCLUDE "#include \""

bool affects_build(const char *file)
{
	return !skip_prefix(file, "Documentation/") &&
	       !skip_prefix(file, "tools/testing/") &&
	       !streq(file, "MAINTAINERS");
}

bool builds_own(const struct kernel *kernel, const struct provider *provider)
{
	return !kernel->stock_rxe &&
	       (config_is_module(kernel->config.data, provider->config) ||
		!config_value(kernel->config.data, provider->config));
}

/* A provider is left to the driver's build, and an extra to its own. */
static bool needs_module(const struct kernel *kernel, const char *file)
{
	const struct provider *provider = provider_in(file);
	const struct extra *extra = extra_with(file);

	if ((provider && builds_own(kernel, provider)) ||
	    (extra && extra_is_lacking(kernel, extra)))
		return false;
	return affects_build(file);
}

char *subsystem_of(const char *file)
{
	char *dir = dir_name(file), *slash = strchr(dir, '/');

	if (slash)
		*strchrnul(slash + 1, '/') = '\0';
	return dir;
}

static const char *tree_with(const struct kernel *kernel, const char *file)
{
	return strv_has(&kernel->overlay.files, file) ? kernel->overlay.dir :
							kernel->source;
}

static void list_objects(const struct kernel *kernel, const char *dir,
			 struct strv *lines)
{
	__autofree char *makefile = data_path("vm/objects.mk");
	__autofree char *config = xasprintf("config=%s/config", kernel->dir);
	__autofree char *own = xasprintf("%s/Makefile", dir);
	__autofree char *src =
		xasprintf("src=%s/%s", tree_with(kernel, own), dir);
	__autobuf struct buf output = {};

	capture(ARGV("make", "-s", "-f", makefile, config, src), &output);
	strv_split(lines, buf_str(&output), "\n");
}

/* A header or a Makefile may affect all that its directory builds. */
enum destination find_modules(const struct kernel *kernel, const char *file,
			      struct strv *modules)
{
	__autofree char *dir = dir_name(file);
	__autofree char *object = xstrdup(base_name(file));
	enum destination found = GOES_UNKNOWN;
	bool is_source = ends_with(file, ".c");
	__autostrv struct strv lines = {};

	if (!is_source && !ends_with(file, ".h") &&
	    !ends_with(file, "/Makefile"))
		return GOES_UNKNOWN;
	object[strlen(object) - 1] = 'o';
	list_objects(kernel, dir, &lines);
	strv_for_each(line, &lines) {
		__autostrv struct strv words = {};

		strv_split(&words, *line, " ");
		if (is_source && !strv_has(&words, object))
			continue;
		if (words.n < 2 || !streq(words.v[0], "module"))
			return GOES_IN_IMAGE;
		strv_add_unique(modules, words.v[1]);
		found = GOES_IN_MODULES;
	}
	return found;
}

const char *modules_cannot_cover(const struct kernel *kernel)
{
	strv_for_each(file, &kernel->overlay.files) {
		__autostrv struct strv modules = {};

		if (needs_module(kernel, *file) &&
		    find_modules(kernel, *file, &modules) != GOES_IN_MODULES)
			return *file;
	}
	return NULL;
}

/* The path in the tree that @file means by the #include whose name is @text. */
static char *included_path(const char *file, const char *text)
{
	__autofree char *whole = xasprintf("%.*s%.*s",
					   (int)(base_name(file) - file), file,
					   (int)strcspn(text, "\"\n"), text);

	return tree_normalise(whole);
}

struct search {
	const struct kernel *kernel;
	struct strv *files;
};

static void add_if_includer(const char *file, const struct stat *info,
			    void *data)
{
	const struct search *search = data;
	__autofree char *path = tree_join(search->kernel->source, file);
	__autobuf struct buf text = {};

	if (!S_ISREG(info->st_mode) || !needs_module(search->kernel, file) ||
	    try_read_file(path, &text))
		return;
	for (const char *at = buf_str(&text); (at = strstr(at, INCLUDE));
	     at++) {
		__autofree char *included =
			included_path(file, at + strlen(INCLUDE));

		if (strv_has(search->files, included) ||
		    strv_has(&search->kernel->overlay.files, included))
			strv_add_unique(search->files, file);
	}
}

void list_affected(const struct kernel *kernel, struct strv *files)
{
	__autostrv struct strv subsystems = {};
	struct search search = { kernel, files };
	size_t known;

	strv_for_each(file, &kernel->overlay.files) {
		__autofree char *subsystem = subsystem_of(*file);

		if (needs_module(kernel, *file))
			strv_add(files, *file);
		if (affects_build(*file))
			strv_add_unique(&subsystems, subsystem);
	}
	do {
		known = files->n;
		strv_for_each(subsystem, &subsystems)
			tree_walk(kernel->source, *subsystem, add_if_includer,
				  &search);
	} while (files->n > known);
}
