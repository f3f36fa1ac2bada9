// SPDX-License-Identifier: GPL-2.0
/* The modules that we build for a kernel: ours, the patched ones, and extras. */
#include <stdlib.h>
#include <string.h>

#include "util/file.h"
#include "vm/kernel/affected.h"
#include "vm/kernel/cache.h"
#include "vm/kernel/external.h"
#include "vm/kernel/extras.h"
#include "vm/kernel/modfile.h"
#include "vm/kernel/tree.h"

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
	top = job_shadow(job, file);
	if (!top)
		return -1;
	path = tree_join(top, file);
	names = strv_join(&modules, " ");
	kbuild = xasprintf("include $(src)/Makefile\nobj-y :=\nobj-m := %s\n",
			   names);
	if (write_text(path, kbuild) || job_make(job, top, dir, dir))
		return -1;
	strv_for_each(module, &modules)
		if (job_expect(job, *module, dir))
			return -1;
	return 0;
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

/* Builds our driver from @dir down, with @provider's source and no other's. */
static int build_driver(struct job *job, const struct provider *provider,
			const char *dir, const char *what)
{
	__autofree char *object = xasprintf("%s.o", provider->module);
	bool has_glue = builds_own(job->kernel, provider);
	const char *top = job_driver_shadow(job);

	if (!top)
		return -1;
	for_each_provider(other)
		strv_addf(&job->make_args, "%s=%s/%s", other->source_variable,
			  top,
			  has_glue && other == provider ? other->source :
							  "none");
	return job_make(job, top, dir, what) ?:
		       (has_glue ? job_expect(job, object, what) : 0);
}

static int build_base(struct job *job)
{
	const struct build *build = job->kernel->build;
	const char *what = "rxerace's modules";

	if (!(build && build->patched) && build_patched(job))
		return -1;
	return build_driver(job, DEFAULT_PROVIDER, DRIVER_DIR, what) ?:
		       job_expect(job, "rxerace.o", what);
}

static char *entry_for(const struct buf *key)
{
	__autofree char *hash = key_hash(key);

	return cache_path("modules/%s", hash);
}

int modules_build(struct kernel *kernel)
{
	__cleanup(job_free) struct job job = { kernel, .build = build_base };
	__autobuf struct buf key = {};

	if (job_prepare(&job, &key))
		return -1;
	kernel->modules = entry_for(&key);
	return job_run(&job, kernel->modules);
}

static int build_extra(struct job *job)
{
	const struct extra *extra = job->subject;
	const struct provider *provider = provider_in(extra->dir);
	__autofree char *file = tree_join(extra->dir, "Makefile");
	__autostrv struct strv options = {};
	__autostrv struct strv needs = {};
	const char *top;

	if (provider && builds_own(job->kernel, provider)) {
		__autofree char *dir =
			xasprintf(DRIVER_DIR "/driver/%s", provider->link_type);

		return build_driver(job, provider, dir, provider->module);
	}
	if (!extra_is_configured(job->kernel, extra))
		strv_split(&options, extra->options, " ");
	strv_for_each(option, &options)
		strv_addf(&job->make_args, "CONFIG_%s=m", *option);
	/* A headers package lacks the private headers of what it needs. */
	strv_split(&needs, extra->needs, " ");
	strv_for_each(dir, &needs)
		strv_addf(&job->includes, " -idirafter %s/%s",
			  job->kernel->source, *dir);
	top = job_shadow(job, file);
	return top ? job_make(job, top, extra->dir, extra->dir) : -1;
}

static bool is_patched(const struct kernel *kernel, const struct extra *extra)
{
	strv_for_each(file, &kernel->overlay.files)
		if (extra_with(*file) == extra)
			return true;
	return false;
}

/*
 * What the config leaves out may rest on more that it leaves out. Then the
 * scenario is skipped for want of the module, as it would be without us.
 */
static int add_extra(struct kernel *kernel, const struct extra *extra)
{
	__cleanup(job_free) struct job job = { kernel, .build = build_extra,
					       .subject = extra };
	__autobuf struct buf key = {};
	__autofree char *entry = NULL;

	if (job_prepare(&job, &key))
		return -1;
	key_add(&key, extra->dir);
	if (is_users_build(kernel))
		key_add_tree(&key, kernel->source, extra->dir);
	entry = entry_for(&key);
	if (strv_has(&kernel->extras, entry))
		return 0;
	strv_addf(&job.symvers, "%s/Module.symvers", kernel->modules);
	strv_for_each(earlier, &kernel->extras)
		strv_addf(&job.symvers, "%s/Module.symvers", *earlier);
	if (!job_run(&job, entry))
		strv_add(&kernel->extras, entry);
	else if (extra_is_configured(kernel, extra) ||
		 is_patched(kernel, extra))
		return -1;
	return 0;
}

int modules_add(struct kernel *kernel, const struct strv *names)
{
	__autostrv struct strv dirs = {};
	size_t before = kernel->extras.n;

	extras_for(names, &dirs);
	strv_for_each(dir, &dirs)
		if (extra_is_lacking(kernel, extra_with(*dir)) &&
		    add_extra(kernel, extra_with(*dir)))
			return -1;
	return kernel->extras.n > before ? index_extras(kernel) : 0;
}

static char *built_in_entry(const char *entry, const char *path)
{
	const char *name = base_name(path);
	char *built =
		xasprintf("%s/%.*s.ko", entry, (int)strcspn(name, "."), name);

	if (file_exists(built))
		return built;
	free(built);
	return NULL;
}

char *modules_override(const struct kernel *kernel, const char *path)
{
	char *built = built_in_entry(kernel->modules, path);

	for (size_t i = 0; !built && i < kernel->extras.n; i++)
		built = built_in_entry(kernel->extras.v[i], path);
	return built ?: xstrdup(path);
}
