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
#include "vm/kernel/affected.h"
#include "vm/kernel/cache.h"
#include "vm/kernel/shadow.h"
#include "vm/kernel/tree.h"

#define KEPT_MODULE_SETS 200
#define KEPT_WORK_DIRS 24
/* Raise this when the same inputs should give other modules than before. */
#define METHOD "2"

static const char *const driver_dirs[] = { "driver", "driver/engine",
					   "driver/device" };
static const char *const header_dirs[] = { "include", "arch/x86/include" };

/*
 * struct job - one build of modules
 * @basis: the key of all that make does not watch. When it changes, so does
 *	@work.
 * @work: holds a shadow for each subsystem, so that none sees another's past
 * @shadows: those that are in use
 * @symvers: the exports of the directories that are done
 */
struct job {
	const struct kernel *kernel;
	struct buf basis;
	const char *out;
	char *work;
	struct strv shadows;
	struct strv symvers;
};

static void free_job(struct job *job)
{
	buf_free(&job->basis);
	free(job->work);
	strv_free(&job->shadows);
	strv_free(&job->symvers);
}

/* The top of the shadow that has @file, brought up to date; or NULL. */
static const char *enter_shadow(struct job *job, const char *file)
{
	__autofree char *subsystem = subsystem_of(file);
	__autofree char *dir = xasprintf("%s/for-%s", job->work, subsystem);
	__autofree char *trace = NULL;
	struct shadow shadow = {
		.source = job->kernel->source,
		.subdir = subsystem,
		.overlay = &job->kernel->overlay,
		.dir = dir,
		.objects = dir,
		.frozen = *job->kernel->package,
	};

	for (char *slash; (slash = strchr(dir + strlen(job->work) + 1, '/'));)
		*slash = '-';
	strv_for_each(known, &job->shadows)
		if (streq(*known, dir))
			return *known;
	trace = tree_join(dir, "include/trace");
	if (make_directories(trace) || shadow_sync(&shadow))
		return NULL;
	strv_add(&job->shadows, dir);
	return job->shadows.v[job->shadows.n - 1];
}

static int run_make(struct job *job, const char *top, const char *dir,
		    const char *what)
{
	const struct kernel *kernel = job->kernel;
	__autofree char *symvers = strv_join(&job->symvers, " ");
	__autostrv struct strv argv = {};

	build_make_command(kernel, &argv);
	add_args(&argv, ARGV("-C", kernel->kdir));
	strv_addf(&argv, "M=%s/%s", top, dir);
	for_each_provider(provider)
		strv_addf(&argv, "%s=%s/%s", provider->source_variable, top,
			  kernel->stock_rxe ? "none" : provider->source);
	strv_addf(&argv, "KBUILD_EXTRA_SYMBOLS=%s", symvers);
	/* Trace headers name their own place as ../../DIR from here. */
	strv_addf(&argv,
		  "KCPPFLAGS=-I%s/include/trace -fmacro-prefix-map=%s/=", top,
		  top);
	add_args(&argv, ARGV("CONFIG_DEBUG_INFO_BTF_MODULES=", "modules"));
	strv_addf(&job->symvers, "%s/%s/Module.symvers", top, dir);
	return run_announced((const char *const *)argv.v, "building %s for %s",
			     what, kernel->release);
}

/* @modules are removed first, since make may succeed without making them. */
static int make_modules(struct job *job, const char *top, const char *dir,
			const char *what, const struct strv *modules)
{
	__autostrv struct strv paths = {};

	strv_for_each(module, modules)
		strv_addf(&paths, "%s/%s/%.*sko", top, dir,
			  (int)strlen(*module) - 1, *module);
	strv_for_each(path, &paths)
		if (remove_tree(*path))
			return -1;
	if (run_make(job, top, dir, what))
		return -1;
	strv_for_each(path, &paths) {
		__autofree char *to = tree_join(job->out, base_name(*path));

		if (!file_exists(*path))
			return fail("building %s made no %s", what,
				    base_name(*path));
		if (copy_file(*path, to))
			return -1;
	}
	return 0;
}

static int build_directory(struct job *job, const char *dir,
			   const struct strv *affected)
{
	__autofree char *file = tree_join(dir, "Kbuild");
	__autostrv struct strv modules = {};
	__autofree char *names = NULL;
	__autofree char *kbuild = NULL;
	__autofree char *path = NULL;
	const char *top;

	strv_for_each(other, affected) {
		__autofree char *parent = dir_name(*other);

		if (streq(parent, dir) &&
		    find_modules(job->kernel, *other, &modules) ==
			    GOES_IN_IMAGE)
			return fail(
				"%s includes a patched file, and is not only in modules. Apply the patch to a source tree, and give that to --kernel.",
				*other);
	}
	if (!modules.n)
		return 0;
	top = enter_shadow(job, file);
	if (!top)
		return -1;
	path = tree_join(top, file);
	names = strv_join(&modules, " ");
	kbuild = xasprintf("include $(src)/Makefile\nobj-y :=\nobj-m := %s\n",
			   names);
	return write_text(path, kbuild) ?:
		       make_modules(job, top, dir, dir, &modules);
}

static int build_patched(struct job *job)
{
	__autostrv struct strv affected = {};
	__autostrv struct strv dirs = {};

	list_affected(job->kernel, &affected);
	strv_for_each(file, &affected) {
		__autofree char *dir = dir_name(*file);

		strv_add_unique(&dirs, dir);
	}
	strv_for_each(dir, &dirs)
		if (build_directory(job, *dir, &affected))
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

/* All the providers are in one subsystem, and so in one shadow. */
static int build_driver(struct job *job)
{
	const char *top = enter_shadow(job, DEFAULT_PROVIDER->source);
	__autostrv struct strv modules = {};
	__autostrv struct strv files = {};

	if (!top)
		return -1;
	list_driver(&files);
	strv_for_each(file, &files) {
		__autofree char *from = data_path(*file);
		__autofree char *to =
			xasprintf("%s/" DRIVER_DIR "/%s", top, *file);

		if (update_copy(from, to))
			return -1;
	}
	strv_add(&modules, "driver/engine/rxerace.o");
	for_each_provider(provider)
		if (builds_own(job->kernel, provider))
			strv_addf(&modules, "driver/device/%s.o",
				  provider->module);
	return make_modules(job, top, DRIVER_DIR, "rxerace's modules",
			    &modules);
}

/* In a kernel that we compile, make sees a header change, but not one come. */
static char *choose_work(struct job *job)
{
	const struct build *build = job->kernel->build;
	__autofree char *hash = NULL;

	for (size_t i = 0; build && i < ARRAY_SIZE(header_dirs); i++)
		key_add_tree_names(&job->basis, build->dir, header_dirs[i]);
	hash = key_hash(&job->basis);
	return cache_path("work/%s-%s",
			  base_name(build ? build->dir : job->kernel->dir),
			  hash);
}

static int fill_modules(const char *dir, void *data)
{
	struct job *job = data;
	const struct build *build = job->kernel->build;
	__autoclose int objects_lock = build ? build_enter(job->kernel) : -1;
	__autoclose int lock = -1;

	if (build && objects_lock < 0)
		return -1;
	job->out = dir;
	job->work = choose_work(job);
	cache_hold(job->work);
	lock = cache_lock(job->work);
	if (lock < 0 || cache_need_space("building modules", 100) ||
	    (!(build && build->patched) && build_patched(job)) ||
	    build_driver(job))
		return -1;
	strv_for_each(shadow, &job->shadows)
		if (shadow_finish(*shadow, ""))
			return -1;
	cache_trim("modules", KEPT_MODULE_SETS);
	cache_trim("work", KEPT_WORK_DIRS);
	return 0;
}

/* Any other kernel's name already stands for the whole of its source. */
static bool is_users_build(const struct kernel *kernel)
{
	return !kernel->build && !*kernel->package;
}

/* What kbuild reads from the user's own directories, not through a shadow. */
static void key_add_headers(struct buf *key, const struct kernel *kernel)
{
	static const char *const makefiles[] = { "Makefile",
						 "arch/x86/Makefile" };
	__autofree char *config =
		tree_join(kernel->kdir, "include/generated/autoconf.h");

	key_add_identity(key, config);
	for (size_t i = 0; i < ARRAY_SIZE(makefiles); i++) {
		__autofree char *path = tree_join(kernel->source, makefiles[i]);

		key_add_identity(key, path);
	}
	for (size_t i = 0; i < ARRAY_SIZE(header_dirs); i++)
		key_add_tree(key, kernel->source, header_dirs[i]);
	key_add_tree(key, kernel->source, "scripts");
}

static void key_add_subsystems(struct buf *key, const struct kernel *kernel)
{
	__autofree char *own = subsystem_of(DEFAULT_PROVIDER->source);
	__autostrv struct strv subsystems = {};

	strv_add(&subsystems, own);
	strv_for_each(file, &kernel->overlay.files) {
		__autofree char *subsystem = subsystem_of(*file);

		if (affects_build(*file))
			strv_add_unique(&subsystems, subsystem);
	}
	strv_for_each(subsystem, &subsystems)
		key_add_tree(key, kernel->source, *subsystem);
}

int modules_build(struct kernel *kernel)
{
	__cleanup(free_job) struct job job = { .kernel = kernel };
	__autostrv struct strv files = {};
	__autobuf struct buf key = {};
	__autofree char *hash = NULL;

	key_add(&job.basis, METHOD);
	key_add_toolchain(&job.basis, kernel);
	if (is_users_build(kernel)) {
		key_add_headers(&job.basis, kernel);
		key_add_subsystems(&key, kernel);
	}
	list_driver(&files);
	strv_for_each(file, &files) {
		__autofree char *path = data_path(*file);

		key_add(&job.basis, *file);
		if (key_add_contents(&key, path))
			return -1;
	}
	buf_add(&key, job.basis.data, job.basis.len);
	key_add(&key, base_name(kernel->dir));
	key_add(&key, kernel->overlay.id);
	key_add(&key, kernel->stock_rxe ? "stock rxe" : "");
	hash = key_hash(&key);
	kernel->modules = cache_path("modules/%s", hash);
	return cache_make(kernel->modules, fill_modules, &job);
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
