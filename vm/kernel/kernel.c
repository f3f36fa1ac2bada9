// SPDX-License-Identifier: GPL-2.0
/* From the user's options to a kernel: where it comes from, and what to build. */
#include <stdlib.h>
#include <string.h>

#include "util/file.h"
#include "util/spawn.h"
#include "vm/kernel/cache.h"
#include "vm/kernel/config.h"
#include "vm/kernel/debian.h"
#include "vm/kernel/kernel.h"
#include "vm/kernel/series.h"
#include "vm/kernel/tree.h"

static bool has(const char *dir, const char *name)
{
	__autofree char *path = xasprintf("%s/%s", dir, name);

	return file_exists(path);
}

static bool is_source_tree(const char *dir)
{
	return has(dir, "Kconfig") && has(dir, DEFAULT_PROVIDER->source);
}

static bool is_finished_build(const struct kernel_options *options)
{
	const char *dir = options->name;

	if (debian_knows(dir) || !has(dir, "arch/x86/boot/bzImage") ||
	    !has(dir, ".config"))
		return false;
	return !is_source_tree(dir) || !(options->rebuild || options->config ||
					 options->flavor != NONE);
}

int kernel_fixed_flavor(const struct kernel_options *options)
{
	__autofree char *path = xasprintf("%s/.config", options->name);
	__autobuf struct buf config = {};

	if (options->flavor != NONE)
		return options->flavor;
	if (!options->config && !is_finished_build(options))
		return NONE;
	try_read_file(options->config ?: path, &config);
	return (int)config_flavor(buf_str(&config));
}

int kernel_finish_entry(const char *dir, const char *release)
{
	__autofree char *path = xasprintf("%s/release", dir);

	if (run_announced(ARGV("depmod", "-C", "/dev/null", "-b", dir, release),
			  "indexing the modules of %s", release))
		return -1;
	return write_text(path, release);
}

static int read_entry(struct kernel *kernel)
{
	__autofree char *config = xasprintf("%s/config", kernel->dir);
	__autofree char *path = xasprintf("%s/release", kernel->dir);
	__autobuf struct buf release = {};

	buf_free(&kernel->config);
	if (read_file(config, &kernel->config) || read_file(path, &release))
		return -1;
	free(kernel->release);
	kernel->release = buf_take(&release);
	kernel->flavor = config_flavor(buf_str(&kernel->config));
	return 0;
}

/* The headers call the gcc that built the image, which this host may not have. */
static void choose_stock_compiler(struct kernel *kernel)
{
	const char *version =
		config_value(buf_str(&kernel->config), "GCC_VERSION");
	__autofree char *name =
		xasprintf("gcc-%ld", strtol(version ?: "", NULL, 10) / 10000);
	__autofree char *program = find_program(name);

	if (program)
		return;
	strv_add(&kernel->make_args, "CC=gcc");
	/* Its flag is new in GCC 14, and kbuild has an older one for the same. */
	strv_add(&kernel->make_args, "CONFIG_CC_HAS_MIN_FUNCTION_ALIGNMENT=");
}

static int find_debian_source(struct kernel *kernel, bool stock)
{
	__cleanup(debian_kernel_free) struct debian_kernel debian = {};

	if (debian_get(&debian, kernel->name, stock))
		return EXIT_HARNESS;
	kernel->package = xstrdup(debian.version);
	kernel->source = xstrdup(debian.source);
	if (stock) {
		kernel->dir = xstrdup(debian.stock);
		kernel->kdir = xstrdup(debian.headers);
	}
	return 0;
}

static int find_source(struct kernel *kernel,
		       const struct kernel_options *options)
{
	__autofree char *link = xasprintf("%s/source", options->name);

	kernel->name = xstrdup(options->name);
	if (debian_knows(options->name))
		return find_debian_source(kernel, kernel_has_image(options) &&
							  options->flavor <=
								  FLAVOR_STOCK);
	kernel->package = xstrdup("");
	kernel->source = realpath(
		is_source_tree(options->name) ? options->name : link, NULL);
	if (kernel->source && is_source_tree(kernel->source) &&
	    (is_source_tree(options->name) || is_finished_build(options)))
		return 0;
	fail_at(options->name, 0,
		"not debian-6.1, debian-6.12, debian-13, newest, a kernel source tree, or a build directory with a bzImage");
	return EXIT_USAGE;
}

static int adopt(struct kernel *kernel, const struct kernel_options *options)
{
	__autofree char *objects = realpath(options->name, NULL);
	__autofree char *path = xasprintf("%s/.config", options->name);

	if (!objects || read_file(path, &kernel->config) ||
	    config_check(buf_str(&kernel->config), "required", path))
		return EXIT_USAGE;
	if (options->config ||
	    (options->flavor != NONE &&
	     options->flavor != (int)config_flavor(kernel->config.data))) {
		fail_at(options->name, 0,
			"this build is finished, so --config and --flavor cannot change it; give its source tree, %s",
			kernel->source);
		return EXIT_USAGE;
	}
	return build_adopt(kernel, objects) ? EXIT_HARNESS : 0;
}

/* Debian's trees never change. A user's is known by its files' times. */
static const char *source_state(const struct kernel *kernel)
{
	__autobuf struct buf key = {};
	static char *state;

	if (*kernel->package)
		return kernel->package;
	if (!state) {
		key_add_tree(&key, kernel->source, "");
		key_add_toolchain(&key, kernel);
		state = key_hash(&key);
	}
	return state;
}

static int compile_base(struct kernel *kernel,
			const struct kernel_options *options)
{
	int status = build_plan(kernel, options);

	return status ?: build_kernel(kernel, source_state(kernel));
}

/* The kernel with no patches. Debian's image is there already. */
static int get_base(struct kernel *kernel, const struct kernel_options *options)
{
	bool is_debians = kernel->dir;
	int status = 0;

	if (!is_debians)
		status = is_finished_build(options) ?
				 adopt(kernel, options) :
				 compile_base(kernel, options);
	if (!status && read_entry(kernel))
		status = EXIT_HARNESS;
	if (!status && is_debians)
		choose_stock_compiler(kernel);
	return status;
}

/* Builds the whole kernel again only if modules cannot carry the patches. */
static int add_patches(struct kernel *kernel)
{
	const char *built_in = modules_cannot_cover(kernel);
	int status = 0;

	if (built_in && !kernel->build) {
		fail("the patch touches %s, which is not only in modules, and %s is already built. Use --flavor kasan, --config FILE or a source tree.",
		     built_in, kernel->name);
		return EXIT_USAGE;
	}
	if (built_in) {
		kernel->build->patched = true;
		status = build_kernel(kernel, source_state(kernel));
	}
	if (!status && (read_entry(kernel) || modules_build(kernel)))
		status = EXIT_HARNESS;
	return status;
}

static int check_cache_path(void)
{
	if (!strpbrk(cache_root(), " \t\n:#$%\"'\\;&|()"))
		return 0;
	fail("kbuild cannot work in '%s'; set XDG_CACHE_HOME to a plainer path",
	     cache_root());
	return EXIT_USAGE;
}

static enum patch_result prepare_source(struct kernel *kernel,
					const struct kernel_options *options,
					int *status)
{
	enum patch_result result;

	*status = check_cache_path() ?: find_source(kernel, options);
	if (*status)
		return PATCH_UNTRIED;
	result = overlay_make(&kernel->overlay, kernel->source,
			      &kernel->patches);
	if (result != PATCH_APPLIED)
		*status = result == PATCH_REFUSED ? EXIT_USAGE : EXIT_HARNESS;
	return result;
}

struct kernel *kernel_get(const struct kernel_options *options,
			  const struct strv *patches, int *status)
{
	struct kernel *kernel = xzalloc(sizeof(*kernel));

	kernel->stock_rxe = options->stock_rxe;
	strv_add_all(&kernel->patches, patches);
	if (prepare_source(kernel, options, status) == PATCH_APPLIED)
		*status = get_base(kernel, options);
	if (!*status)
		*status = add_patches(kernel);
	/* A finished build may be older than its source. */
	if (!*status && kernel->build && !kernel->patches.n)
		kernel->checkout = checkout_of(kernel->source);
	if (!*status)
		return kernel;
	kernel_free(kernel);
	return NULL;
}

enum patch_result kernel_try_patch(const struct kernel_options *options,
				   const char *patch, int *status)
{
	__autokernel struct kernel *kernel = xzalloc(sizeof(*kernel));

	strv_add(&kernel->patches, patch);
	return prepare_source(kernel, options, status);
}

/* A file of that name comes first. */
static int add_fix(struct strv *paths, const char *source, const char *fix)
{
	__autofree char *name = xasprintf("%s.patch", base_name(fix));
	__autobuf struct buf text = {};
	__autofree char *path = NULL;

	if (file_exists(fix) || !has(source, ".git") ||
	    capture(ARGV("git", "-C", source, "format-patch", "-1", "--stdout",
			 "--end-of-options", fix),
		    &text)) {
		strv_add(paths, fix);
		return 0;
	}
	path = series_keep(name, &text);
	if (path)
		strv_add(paths, path);
	return path ? 0 : -1;
}

char *kernel_write_unfix(const struct kernel_options *options,
			 const struct strv *patches, const struct strv *fixes,
			 int *status)
{
	__autokernel struct kernel *kernel = xzalloc(sizeof(*kernel));
	__autofree char *name = xasprintf("revert-%s", base_name(fixes->v[0]));
	__autostrv struct strv paths = {};
	__autobuf struct buf diff = {};
	enum patch_result result;
	char *path;

	strv_add_all(&kernel->patches, patches);
	if (prepare_source(kernel, options, status) != PATCH_APPLIED)
		return NULL;
	*status = EXIT_HARNESS;
	strv_for_each(fix, fixes)
		if (add_fix(&paths, kernel->source, *fix))
			return NULL;
	result =
		overlay_revert(&diff, kernel->source, &kernel->overlay, &paths);
	if (result == PATCH_REFUSED)
		*status = EXIT_USAGE;
	path = result == PATCH_APPLIED ? series_keep(name, &diff) : NULL;
	if (path)
		*status = 0;
	return path;
}

bool kernel_has_image(const struct kernel_options *options)
{
	return debian_knows(options->name) && debian_has_image(options->name) &&
	       !options->config;
}

bool kernel_has_kmemleak(const struct kernel *kernel)
{
	return config_value(buf_str(&kernel->config), "DEBUG_KMEMLEAK");
}

void kernel_free(struct kernel *kernel)
{
	if (!kernel)
		return;
	if (kernel->build) {
		free(kernel->build->dir);
		free(kernel->build->state);
		buf_free(&kernel->build->seed);
		free(kernel->build);
	}
	free(kernel->name);
	free(kernel->package);
	free(kernel->release);
	free(kernel->source);
	free(kernel->dir);
	free(kernel->kdir);
	free(kernel->modules);
	strv_free(&kernel->extras);
	free(kernel->index);
	buf_free(&kernel->config);
	strv_free(&kernel->make_args);
	strv_free(&kernel->patches);
	overlay_free(&kernel->overlay);
	checkout_free(&kernel->checkout);
	free(kernel);
}

void kernel_cleanup(struct kernel **kernel)
{
	kernel_free(*kernel);
}
