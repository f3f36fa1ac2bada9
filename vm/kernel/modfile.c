// SPDX-License-Identifier: GPL-2.0
#include <stdlib.h>
#include <string.h>

#include "util/file.h"
#include "util/spawn.h"
#include "vm/kernel/modfile.h"

const char *module_root(const struct kernel *kernel)
{
	return kernel->index ?: kernel->dir;
}

int list_modules(const struct kernel *kernel, struct strv *paths)
{
	__autofree char *dir = xasprintf("/lib/modules/%s", kernel->release);
	__autofree char *index =
		xasprintf("%s%s/modules.dep", module_root(kernel), dir);
	__autostrv struct strv lines = {};
	__autobuf struct buf text = {};

	if (read_file(index, &text))
		return -1;
	strv_split(&lines, buf_str(&text), "\n");
	strv_for_each(line, &lines)
		strv_addf(paths, "%s/%.*s", dir, (int)strcspn(*line, ":"),
			  *line);
	return 0;
}

char *module_name(const char *path)
{
	char *name = xstrndup(base_name(path), strcspn(base_name(path), "."));

	replace_char(name, '-', '_');
	return name;
}

const struct provider *provider_at(const char *path)
{
	__autofree char *name = module_name(path);

	for_each_provider(provider)
		if (streq(provider->module, name))
			return provider;
	return NULL;
}

char *module_file(const struct kernel *kernel, const char *path)
{
	__autofree char *own = xasprintf("%s%s", module_root(kernel), path);

	return modules_override(kernel, own);
}

/* The host decompresses and strips far faster than an emulated guest loads. */
int read_module(const char *path, struct buf *contents)
{
	const char *unpacker = ends_with(path, ".zst") ? "zstd" : "xz";
	DEFINE_SCRATCH_FILE(stripped);

	if (!ends_with(path, ".ko")) {
		if (!capture(ARGV(unpacker, "-dc", path), contents))
			return 0;
	} else if (scratch_open(&stripped, &(struct buf){})) {
		return -1;
	} else if (!capture(ARGV("strip", "-g", "-o", stripped.path, path),
			    NULL)) {
		return read_file(stripped.path, contents);
	}
	return fail_at(path, 0, "damaged; run 'rxerace cache clear'");
}
