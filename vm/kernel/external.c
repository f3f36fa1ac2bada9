// SPDX-License-Identifier: GPL-2.0
#include <glob.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "util/file.h"
#include "util/spawn.h"
#include "vm/kernel/affected.h"
#include "vm/kernel/cache.h"
#include "vm/kernel/external.h"
#include "vm/kernel/shadow.h"
#include "vm/kernel/tree.h"

#define KEPT_MODULE_SETS 400
#define KEPT_WORK_DIRS 24
/* Raise this when the same inputs should give other modules than before. */
#define METHOD "3"

static const char *const driver_dirs[] = { "driver", "driver/engine",
					   "driver/device", "driver/siw" };
static const char *const header_dirs[] = { "include", "arch/x86/include" };

void job_free(struct job *job)
{
	buf_free(&job->basis);
	free(job->work);
	strv_free(&job->shadows);
	strv_free(&job->symvers);
	strv_free(&job->make_args);
	strv_free(&job->includes);
}

const char *job_shadow(struct job *job, const char *file)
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

	replace_char(dir + strlen(job->work) + 1, '/', '-');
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
	__autofree char *includes = strv_join(&job->includes, "");
	__autostrv struct strv argv = {};

	build_make_command(kernel, &argv);
	add_args(&argv, ARGV("-C", kernel->kdir));
	strv_addf(&argv, "M=%s/%s", top, dir);
	strv_add_all(&argv, &job->make_args);
	strv_addf(&argv, "KBUILD_EXTRA_SYMBOLS=%s", symvers);
	/* Trace headers name their own place as ../../DIR from here. */
	strv_addf(&argv,
		  "KCPPFLAGS=-I%s/include/trace -fmacro-prefix-map=%s/=%s", top,
		  top, includes);
	add_args(&argv, ARGV("CONFIG_DEBUG_INFO_BTF_MODULES=", "modules"));
	strv_addf(&job->symvers, "%s/%s/Module.symvers", top, dir);
	return run_announced((const char *const *)argv.v, "building %s for %s",
			     what, kernel->release);
}

/* No directory that we build has modules more than two levels down. */
static void find_built(const char *top, const char *dir, struct strv *paths)
{
	__autofree char *pattern = xasprintf("%s/%s/{,*/,*/*/}*.ko", top, dir);
	glob_t found = {};

	glob(pattern, GLOB_BRACE, NULL, &found);
	for (size_t i = 0; i < found.gl_pathc; i++)
		strv_add(paths, found.gl_pathv[i]);
	globfree(&found);
}

/* Old modules are removed first, since make may succeed without making them. */
int job_make(struct job *job, const char *top, const char *dir,
	     const char *what)
{
	__autostrv struct strv built = {};
	__autostrv struct strv old = {};

	find_built(top, dir, &old);
	strv_for_each(path, &old)
		if (remove_tree(*path))
			return -1;
	if (run_make(job, top, dir, what))
		return -1;
	find_built(top, dir, &built);
	strv_for_each(path, &built) {
		__autofree char *to = tree_join(job->out, base_name(*path));

		if (copy_file(*path, to))
			return -1;
	}
	return 0;
}

int job_expect(const struct job *job, const char *object, const char *what)
{
	__autofree char *path = xasprintf("%s/%.*sko", job->out,
					  (int)strlen(object) - 1, object);

	return file_exists(path) ?
		       0 :
		       fail("building %s made no %s", what, base_name(path));
}

/* The paths of the driver's sources, from the top of the data directory. */
static void list_driver(struct strv *files)
{
	static const char *const suffixes[] = { ".c",	".h",  ".S",
						".awk", ".mk", "Kbuild" };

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
const char *job_driver_shadow(struct job *job)
{
	const char *top = job_shadow(job, DEFAULT_PROVIDER->source);
	__autostrv struct strv files = {};

	if (!top)
		return NULL;
	list_driver(&files);
	strv_for_each(file, &files) {
		__autofree char *from = data_path(*file);
		__autofree char *to =
			xasprintf("%s/" DRIVER_DIR "/%s", top, *file);

		if (update_copy(from, to))
			return NULL;
	}
	return top;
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

/* Later jobs link against the exports of this one, after @work has moved on. */
static int keep_exports(const struct job *job, size_t inherited)
{
	__autofree char *path = tree_join(job->out, "Module.symvers");
	__autobuf struct buf exports = {};

	for (size_t i = inherited; i < job->symvers.n; i++)
		try_read_file(job->symvers.v[i], &exports);
	return write_text(path, buf_str(&exports));
}

static int fill_modules(const char *dir, void *data)
{
	struct job *job = data;
	const struct build *build = job->kernel->build;
	__autoclose int objects_lock = build ? build_enter(job->kernel) : -1;
	size_t inherited = job->symvers.n;
	__autoclose int lock = -1;

	if (build && objects_lock < 0)
		return -1;
	job->out = dir;
	job->work = choose_work(job);
	cache_hold(job->work);
	lock = cache_lock(job->work);
	if (lock < 0 || cache_need_space("building modules", 100) ||
	    job->build(job) || keep_exports(job, inherited))
		return -1;
	strv_for_each(shadow, &job->shadows)
		if (shadow_finish(*shadow, ""))
			return -1;
	cache_trim("modules", KEPT_MODULE_SETS);
	cache_trim("work", KEPT_WORK_DIRS);
	return 0;
}

int job_run(struct job *job, const char *dir)
{
	return cache_make(dir, fill_modules, job);
}

bool is_users_build(const struct kernel *kernel)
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

int job_prepare(struct job *job, struct buf *key)
{
	const struct kernel *kernel = job->kernel;
	__autostrv struct strv files = {};

	key_add(&job->basis, METHOD);
	key_add_toolchain(&job->basis, kernel);
	if (is_users_build(kernel)) {
		key_add_headers(&job->basis, kernel);
		key_add_subsystems(key, kernel);
	}
	list_driver(&files);
	strv_for_each(file, &files) {
		__autofree char *path = data_path(*file);

		key_add(&job->basis, *file);
		if (key_add_contents(key, path))
			return -1;
	}
	buf_add(key, job->basis.data, job->basis.len);
	key_add(key, base_name(kernel->dir));
	key_add(key, kernel->overlay.id);
	key_add(key, kernel->stock_rxe ? "stock rxe" : "");
	return 0;
}
