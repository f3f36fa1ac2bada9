// SPDX-License-Identifier: GPL-2.0
/*
 * Building our modules, and those of the kernel's that a patch touches, as
 * external modules. Each kernel has one place for this, so that make compiles
 * only what differs from the last time.
 */
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "util/file.h"
#include "util/spawn.h"
#include "vm/cache.h"
#include "vm/config.h"
#include "vm/kernel.h"

#define KEPT_MODULE_SETS 200

static const char *const driver_dirs[] = { "driver", "driver/engine",
					   "driver/device" };

/*
 * struct job - one build of modules
 * @work: the shadow that it runs in
 * @symvers: the exports of the directories that are done
 */
struct job {
	const struct kernel *kernel;
	const char *out;
	char *work;
	struct strv symvers;
};

static bool affects_build(const char *file)
{
	return !skip_prefix(file, "Documentation/") &&
	       !skip_prefix(file, "tools/testing/") &&
	       !streq(file, "MAINTAINERS");
}

static bool is_rxe(const struct kernel *kernel, const char *file)
{
	return skip_prefix(file, RXE_DIR "/") && !kernel->stock_rxe &&
	       config_is_module(kernel->config.data, "RDMA_RXE");
}

static void list_objects(const struct kernel *kernel, const char *dir,
			 struct strv *lines)
{
	__autofree char *makefile = data_path("vm/objects.mk");
	__autofree char *config = xasprintf("config=%s/config", kernel->dir);
	__autofree char *own = xasprintf("%s/Makefile", dir);
	bool patched = strv_has(&kernel->overlay.files, own);
	__autofree char *src =
		xasprintf("src=%s/%s",
			  patched ? kernel->overlay.dir : kernel->source, dir);
	__autobuf struct buf output = {};

	capture(ARGV("make", "-s", "-f", makefile, config, src), &output);
	strv_split(lines, buf_str(&output), "\n");
}

/*
 * Appends the modules in @file's directory that it goes into. A header or a
 * Makefile may affect them all. Returns false if it may go anywhere else.
 */
static bool find_modules(const struct kernel *kernel, const char *file,
			 struct strv *modules)
{
	__autofree char *dir = dir_name(file);
	__autofree char *object = xstrdup(base_name(file));
	bool is_source = ends_with(file, ".c"), found = false;
	__autostrv struct strv lines = {};

	if (!is_source && !ends_with(file, ".h") &&
	    !ends_with(file, "/Makefile"))
		return false;
	object[strlen(object) - 1] = 'o';
	list_objects(kernel, dir, &lines);
	strv_for_each(line, &lines) {
		__autostrv struct strv words = {};

		strv_split(&words, *line, " ");
		if (is_source && !strv_has(&words, object))
			continue;
		if (words.n < 2 || !streq(words.v[0], "module"))
			return false;
		strv_add_unique(modules, words.v[1]);
		found = true;
	}
	return found;
}

const char *modules_cannot_cover(const struct kernel *kernel)
{
	strv_for_each(file, &kernel->overlay.files) {
		__autostrv struct strv modules = {};

		if (affects_build(*file) && !is_rxe(kernel, *file) &&
		    !find_modules(kernel, *file, &modules))
			return *file;
	}
	return NULL;
}

static int collect_module(const struct job *job, const char *dir,
			  const char *name)
{
	__autofree char *from = xasprintf("%s/%s/%s", job->work, dir, name);
	__autofree char *to = xasprintf("%s/%s", job->out, base_name(name));

	return copy_file(from, to);
}

static int make_external(struct job *job, const char *dir, const char *what)
{
	const struct kernel *kernel = job->kernel;
	__autofree char *symvers = strv_join(&job->symvers, " ");
	__autostrv struct strv argv = {};

	build_make_command(kernel, &argv);
	add_args(&argv, ARGV("-C", kernel->kdir));
	strv_addf(&argv, "M=%s/%s", job->work, dir);
	strv_addf(&argv, "RXE_SRC=%s/%s", job->work,
		  kernel->stock_rxe ? "none" : RXE_DIR);
	strv_addf(&argv, "KBUILD_EXTRA_SYMBOLS=%s", symvers);
	/* Trace headers name their own place as ../../DIR from here. */
	strv_addf(&argv, "KCPPFLAGS=-I%s/include/trace -fmacro-prefix-map=%s/=",
		  job->work, job->work);
	add_args(&argv, ARGV("CONFIG_DEBUG_INFO_BTF_MODULES=", "modules"));
	strv_addf(&job->symvers, "%s/%s/Module.symvers", job->work, dir);
	return run_announced((const char *const *)argv.v, "building %s for %s",
			     what, kernel->release);
}

/* Its neighbours come too, for includes such as "../host/nvme.h". */
static int shadow_around(const struct job *job, const char *dir)
{
	const char *slash = strchr(dir, '/');
	__autofree char *top =
		xstrndup(dir, slash ? strchrnul(slash + 1, '/') - dir :
				      (ptrdiff_t)strlen(dir));

	return shadow_sync(job->kernel->source, &job->kernel->overlay,
			   job->work, top);
}

static int build_directory(struct job *job, const char *dir)
{
	__autofree char *path = xasprintf("%s/%s/Kbuild", job->work, dir);
	__autostrv struct strv modules = {};
	__autofree char *names = NULL;
	__autofree char *kbuild = NULL;

	strv_for_each(file, &job->kernel->overlay.files) {
		__autofree char *parent = dir_name(*file);

		if (streq(parent, dir))
			find_modules(job->kernel, *file, &modules);
	}
	names = strv_join(&modules, " ");
	kbuild = xasprintf("include $(src)/Makefile\nobj-y :=\nobj-m := %s\n",
			   names);
	if (shadow_around(job, dir) || write_text(path, kbuild) ||
	    make_external(job, dir, dir))
		return -1;
	strv_for_each(module, &modules) {
		__autofree char *name =
			xasprintf("%.*sko", (int)strlen(*module) - 1, *module);

		if (collect_module(job, dir, name))
			return -1;
	}
	return 0;
}

static int build_patched(struct job *job)
{
	const struct kernel *kernel = job->kernel;
	__autostrv struct strv dirs = {};

	strv_for_each(file, &kernel->overlay.files) {
		__autofree char *dir = dir_name(*file);

		if (affects_build(*file) && !is_rxe(kernel, *file))
			strv_add_unique(&dirs, dir);
	}
	strv_for_each(dir, &dirs)
		if (build_directory(job, *dir))
			return -1;
	return 0;
}

/* The paths of the driver's sources, from the top of the data directory. */
static void list_driver(struct strv *files)
{
	static const char *const suffixes[] = { ".c", ".h", ".S", ".awk",
						"Kbuild" };

	strv_add(files, "Kbuild");
	for (size_t i = 0; i < ARRAY_SIZE(driver_dirs); i++) {
		__autofree char *dir = data_path(driver_dirs[i]);
		__autostrv struct strv names = {};

		for (size_t j = 0; j < ARRAY_SIZE(suffixes); j++)
			list_directory(&names, dir, suffixes[j]);
		strv_for_each(name, &names)
			if (!ends_with(*name, ".mod.c") &&
			    !ends_with(*name, ".gen.h"))
				strv_addf(files, "%s/%s", driver_dirs[i],
					  *name);
	}
}

static int build_driver(struct job *job)
{
	const struct kernel *kernel = job->kernel;
	__autostrv struct strv files = {};

	list_driver(&files);
	strv_for_each(file, &files) {
		__autofree char *from = data_path(*file);
		__autofree char *to =
			xasprintf("%s/rxerace/%s", job->work, *file);

		if (update_copy(from, to))
			return -1;
	}
	if (shadow_sync(kernel->source, &kernel->overlay, job->work, RXE_DIR) ||
	    make_external(job, "rxerace", "rxerace's modules") ||
	    collect_module(job, "rxerace", "driver/engine/rxerace.ko"))
		return -1;
	if (!is_rxe(kernel, RXE_DIR "/"))
		return 0;
	return collect_module(job, "rxerace", "driver/device/rdma_rxe.ko");
}

static int fill_modules(const char *dir, void *data)
{
	const struct kernel *kernel = data;
	const struct build *build = kernel->build;
	__autofree char *work = cache_path(
		"work/%s", base_name(build ? build->dir : kernel->dir));
	__autofree char *trace = xasprintf("%s/include/trace", work);
	struct job job = { .kernel = kernel, .out = dir, .work = work };
	__autoclose int objects_lock = build ? build_enter(kernel) : -1;
	__autoclose int lock = -1;
	int err;

	cache_hold(work);
	lock = cache_lock(work);
	if ((build && objects_lock < 0) || lock < 0 ||
	    cache_need_space("building modules", 100) ||
	    make_directories(trace))
		return -1;
	err = build && build->patched ? 0 : build_patched(&job);
	err = err ?: build_driver(&job);
	strv_free(&job.symvers);
	cache_trim("modules", KEPT_MODULE_SETS);
	return err;
}

int modules_build(struct kernel *kernel)
{
	__autostrv struct strv files = {};
	__autobuf struct buf key = {};
	__autofree char *hash = NULL;

	key_add(&key, base_name(kernel->dir));
	key_add(&key, kernel->overlay.id);
	key_add(&key, kernel->stock_rxe ? "stock rxe" : "");
	list_driver(&files);
	strv_for_each(file, &files) {
		__autofree char *path = data_path(*file);

		if (key_add_contents(&key, path))
			return -1;
	}
	hash = key_hash(&key);
	kernel->modules = cache_path("modules/%s", hash);
	return cache_make(kernel->modules, fill_modules, kernel);
}

char *modules_override(const struct kernel *kernel, const char *path)
{
	const char *name = base_name(path);
	char *ours = xasprintf("%s/%.*s.ko", kernel->modules,
			       (int)strcspn(name, "."), name);

	if (file_exists(ours))
		return ours;
	free(ours);
	return xstrdup(path);
}
