// SPDX-License-Identifier: GPL-2.0
/* An index for modprobe that has a kernel's own modules and its extras. */
#include <stdlib.h>
#include <unistd.h>

#include "util/file.h"
#include "vm/kernel/cache.h"
#include "vm/kernel/modfile.h"
#include "vm/kernel/tree.h"

static void list_extras(const struct kernel *kernel, struct strv *names)
{
	strv_for_each(entry, &kernel->extras)
		list_directory(names, *entry, ".ko");
}

static int link_own(const struct kernel *kernel, const char *modules)
{
	static const char *const names[] = { "kernel", "modules.builtin",
					     "modules.builtin.modinfo" };

	for (size_t i = 0; i < ARRAY_SIZE(names); i++) {
		__autofree char *to = tree_join(modules, names[i]);
		__autofree char *from = xasprintf("%s/lib/modules/%s/%s",
						  kernel->dir, kernel->release,
						  names[i]);

		if (make_parents(to) || symlink(from, to))
			return fail("cannot make %s: %m", to);
	}
	return 0;
}

/* depmod prefers what is in "updates" to a module of the kernel's own. */
static int fill_index(const char *dir, void *data)
{
	const struct kernel *kernel = data;
	__autofree char *modules =
		xasprintf("%s/lib/modules/%s", dir, kernel->release);
	__autostrv struct strv names = {};

	list_extras(kernel, &names);
	strv_for_each(name, &names) {
		__autofree char *from = modules_override(kernel, *name);
		__autofree char *to =
			xasprintf("%s/updates/%s", modules, *name);

		if (copy_file(from, to))
			return -1;
	}
	return link_own(kernel, modules) ?:
		       kernel_finish_entry(dir, kernel->release);
}

/* As with the kernel's own index, patches are taken to change no dependency. */
int index_extras(struct kernel *kernel)
{
	__autostrv struct strv names = {};
	__autobuf struct buf key = {};
	__autofree char *hash = NULL;

	list_extras(kernel, &names);
	key_add(&key, base_name(kernel->dir));
	strv_for_each(name, &names)
		key_add(&key, *name);
	hash = key_hash(&key);
	free(kernel->index);
	kernel->index = cache_path("modules/index-%s", hash);
	return cache_make(kernel->index, fill_index, kernel);
}
