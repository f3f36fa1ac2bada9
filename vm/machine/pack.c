// SPDX-License-Identifier: GPL-2.0
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "util/file.h"
#include "util/key.h"
#include "util/spawn.h"
#include "vm/kernel/extras.h"
#include "vm/kernel/modfile.h"
#include "vm/machine/files.h"
#include "vm/machine/pack.h"

#define MAX_PAYLOAD_BYTES (400 << 20)

static const char *const module_indexes[] = {
	"modules.dep.bin",	     "modules.alias.bin", "modules.builtin.bin",
	"modules.builtin.alias.bin", "modules.softdep",
};

/* @boot: the guest's paths of the modules that have been packed, in order. */
struct pack {
	struct cpio *cpio;
	const struct kernel *kernel;
	struct strv boot;
};

static void free_pack(struct pack *pack)
{
	strv_free(&pack->boot);
}

static void add_text(struct cpio *cpio, const char *path, const char *text)
{
	cpio_add(cpio, path, S_IFREG | 0644, text, strlen(text));
}

static int add_file(struct cpio *cpio, const char *from, const char *path)
{
	__autobuf struct buf contents = {};
	struct stat info;

	if (stat(from, &info))
		return fail_at(from, 0, "%m");
	if (!S_ISREG(info.st_mode) ||
	    cpio->bytes.len + info.st_size > MAX_PAYLOAD_BYTES)
		return fail_at(from, 0,
			       "a guest takes only regular files, %d MB in all",
			       MAX_PAYLOAD_BYTES >> 20);
	if (read_file(from, &contents))
		return -1;
	cpio_add(cpio, path, S_IFREG | 0644 | (info.st_mode & 0111),
		 contents.data, contents.len);
	return 0;
}

static int add_program(struct cpio *cpio, const char *from, const char *path)
{
	__autostrv struct strv libraries = {};

	list_libraries(from, &libraries);
	strv_for_each(library, &libraries)
		if (add_file(cpio, *library, *library))
			return -1;
	return add_file(cpio, from, path);
}

/* It goes beside libibverbs, where the loader finds it by its name alone. */
static int add_loaded_library(struct cpio *cpio, const char *from)
{
	__autofree char *dir = verbs_directory();
	__autofree char *path = NULL;

	if (!from)
		return 0;
	path = xasprintf("%s/%s", dir, base_name(from));
	return add_program(cpio, from, path);
}

static int add_verbs_driver(struct cpio *cpio, const struct provider *provider)
{
	const char *name = provider->link_type;
	__autofree char *library = find_verbs_driver(name);
	__autofree char *path = xasprintf("/etc/libibverbs.d/%s.driver", name);
	__autofree char *text = xasprintf("driver %s\n", name);

	add_text(cpio, path, text);
	return add_loaded_library(cpio, library);
}

/*
 * libibverbs loads its drivers by name at run time, and glibc loads libgcc_s to
 * cancel a thread.
 */
static int add_loaded_libraries(struct cpio *cpio)
{
	__autofree char *unwinder = find_beside_verbs("libgcc_s.so.1");

	for_each_provider(provider)
		if (add_verbs_driver(cpio, provider))
			return -1;
	return add_loaded_library(cpio, unwinder);
}

static int add_module_file(struct pack *pack, const char *from,
			   const char *path)
{
	__autobuf struct buf contents = {};

	if (strv_has(&pack->boot, path))
		return 0;
	strv_add(&pack->boot, path);
	if (pack->cpio && read_module(from, &contents))
		return -1;
	if (pack->cpio)
		cpio_add(pack->cpio, path, S_IFREG | 0644, contents.data,
			 contents.len);
	return 0;
}

static int add_engine(struct pack *pack)
{
	__autofree char *from =
		xasprintf("%s/rxerace.ko", pack->kernel->modules);

	return add_module_file(pack, from, "/lib/modules/rxerace.ko");
}

/*
 * A module keeps the name that the index has, even once it is decompressed or
 * replaced: kmod goes by the contents.
 */
static int add_modules(struct pack *pack, const struct strv *names)
{
	const struct kernel *kernel = pack->kernel;
	const char *root = module_root(kernel);
	__autostrv struct strv words = {};
	__autostrv struct strv argv = {};
	__autobuf struct buf output = {};

	add_args(&argv, ARGV("modprobe", "-C", "/dev/null", "-d", root, "-S",
			     kernel->release, "--show-depends", "-a"));
	for_each_provider(provider)
		if (strv_has(names, provider->module))
			strv_add(&argv, provider->crypto_module);
	strv_add_all(&argv, names);
	if (names->n)
		capture((const char *const *)argv.v, &output);
	strv_split(&words, buf_str(&output), "\n ");
	strv_for_each(word, &words) {
		const char *path = skip_prefix(*word, root);
		__autofree char *from = modules_override(kernel, *word);

		if (!path)
			continue;
		if (provider_at(path) && add_engine(pack))
			return -1;
		if (add_module_file(pack, from, path))
			return -1;
	}
	return 0;
}

static int add_boot_modules(struct pack *pack)
{
	__autostrv struct strv names = {};

	add_args(&names, ARGV("virtio_pci", "virtio_console", "dummy"));
	add_args(&names,
		 ARGV("ib_uverbs", "rdma_ucm", DEFAULT_PROVIDER->module));
	return add_modules(pack, &names) ?: add_engine(pack);
}

static int add_index(struct cpio *cpio, const struct kernel *kernel,
		     const char *root)
{
	for (size_t i = 0; i < ARRAY_SIZE(module_indexes); i++) {
		__autofree char *path = xasprintf(GUEST_MODULES "/%s/%s",
						  kernel->release,
						  module_indexes[i]);
		__autofree char *from = xasprintf("%s%s", root, path);

		if (file_exists(from) && add_file(cpio, from, path))
			return -1;
	}
	return 0;
}

/* A guest boots with no extras, so that one saved guest serves every scenario. */
static int add_newer_index(struct cpio *cpio, const struct kernel *kernel)
{
	return kernel->index ? add_index(cpio, kernel, kernel->index) : 0;
}

static int add_module_tools(struct cpio *cpio, const struct kernel *kernel)
{
	__autofree char *modprobe = find_program("modprobe");

	if (!modprobe)
		return fail("cannot find modprobe; see 'rxerace doctor'");
	return add_index(cpio, kernel, kernel->dir) ?:
		       add_program(cpio, modprobe, "/sbin/modprobe");
}

int pack_initramfs(struct cpio *cpio, const struct kernel *kernel)
{
	__cleanup(free_pack) struct pack pack = { cpio, kernel };
	__autofree char *config = xasprintf("/boot/config-%s", kernel->release);
	__autofree char *list = NULL;

	cpio_add(cpio, "/dev/console", S_IFCHR | 0600, NULL, 0);
	cpio_add(cpio, "/tmp", S_IFDIR | 01777, NULL, 0);
	add_text(cpio, config, kernel->config.data);
	if (add_program(cpio, self_path(), "/init") ||
	    add_loaded_libraries(cpio) || add_module_tools(cpio, kernel) ||
	    add_boot_modules(&pack))
		return -1;
	list = strv_join(&pack.boot, "\n");
	add_text(cpio, BOOT_MODULES, list);
	cpio_finish(cpio);
	return 0;
}

/* Those that the guest booted with are not sent again. */
static int add_more_modules(struct cpio *cpio, const struct kernel *kernel,
			    const struct strv *names)
{
	__cleanup(free_pack) struct pack pack = { NULL, kernel };

	if (!names->n)
		return 0;
	if (add_boot_modules(&pack))
		return -1;
	pack.cpio = cpio;
	return add_modules(&pack, names);
}

char *scenario_directory(const struct scenario *scenario)
{
	__autofree char *dir = dir_name(scenario->path);

	return realpath(dir, NULL) ?: xstrdup("/");
}

/* Each has the same path in the guest, so a scenario also runs with --here. */
static int add_host_files(struct cpio *cpio, const struct scenario *scenario)
{
	__cleanup(host_files_free) struct host_files found = {};
	__autostrv struct strv present = {};

	if (host_files_find(&found, scenario))
		return -1;
	if (found.libraries.n)
		list_libraries(self_path(), &present);
	strv_for_each(path, &found.libraries)
		if (!strv_has(&present, *path) && add_file(cpio, *path, *path))
			return -1;
	strv_for_each(path, &found.files)
		if (add_file(cpio, *path, *path))
			return -1;
	return 0;
}

int key_add_scenario_files(struct buf *key, const struct scenario *scenario)
{
	__cleanup(host_files_free) struct host_files found = {};
	__cleanup(cpio_free) struct cpio cpio = {};

	if (host_files_find(&found, scenario))
		return -1;
	/* An archive has the paths and modes too, and the guest's limits. */
	strv_for_each(path, &found.files)
		if (add_file(&cpio, *path, *path))
			return -1;
	buf_add(key, buf_str(&cpio.bytes), cpio.bytes.len);
	strv_for_each(path, &found.libraries)
		key_add_identity(key, *path);
	return 0;
}

int pack_scenario(struct cpio *cpio, const struct kernel *kernel,
		  const struct scenario *scenario)
{
	__autostrv struct strv extra_dirs = {};
	__autostrv struct strv modules = {};

	if (add_host_files(cpio, scenario))
		return -1;
	scenario_modules(scenario, &modules);
	extras_for(&modules, &extra_dirs);
	if (extra_dirs.n && add_newer_index(cpio, kernel))
		return -1;
	if (add_more_modules(cpio, kernel, &modules))
		return -1;
	if (cpio->bytes.len)
		cpio_finish(cpio);
	return 0;
}

int pack_shell(struct cpio *cpio, const struct kernel *kernel)
{
	__autostrv struct strv modules = {};
	__autostrv struct strv paths = {};

	add_args(&modules, ARGV("9pnet_virtio", "9p"));
	if (add_newer_index(cpio, kernel) ||
	    add_more_modules(cpio, kernel, &modules) ||
	    list_modules(kernel, &paths))
		return -1;
	strv_for_each(path, &paths) {
		__autofree char *chosen = module_file(kernel, *path);
		__autofree char *real = realpath(chosen, NULL);
		__autofree char *target =
			xasprintf(HOST_MOUNT "%s", real ?: chosen);

		cpio_append(cpio, *path, S_IFLNK | 0777, target,
			    strlen(target));
	}
	cpio_finish(cpio);
	return 0;
}
