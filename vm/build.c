// SPDX-License-Identifier: GPL-2.0
/* Compiling a kernel, and turning a finished build into a cache entry. */
#include <sched.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "util/file.h"
#include "util/spawn.h"
#include "vm/cache.h"
#include "vm/config.h"
#include "vm/kernel.h"

#define MAX_CONFIG_BYTES (8 << 20)
#define OLDEST_CLANG 14
#define NEWEST_CLANG 40
#define KEPT_KERNELS 24

struct products {
	const struct kernel *kernel;
	const char *objects;
	bool copy;
};

void build_make_command(const struct kernel *kernel, struct strv *argv)
{
	cpu_set_t cpus;

	add_args(argv, ARGV("make", "-s"));
	strv_addf(argv, "-j%d",
		  sched_getaffinity(0, sizeof(cpus), &cpus) ? 1 :
							      CPU_COUNT(&cpus));
	/* Line tables cost little, and give reports their file and line. */
	add_args(argv, ARGV("KCFLAGS=-g1", "KBUILD_BUILD_USER=rxerace",
			    "KBUILD_BUILD_HOST=rxerace"));
	strv_add_all(argv, &kernel->make_args);
}

static bool has_llvm(int version)
{
	__autofree char *linker = xasprintf("ld.lld-%d", version);
	__autofree char *program = find_program(linker);

	return program;
}

int newest_llvm(void)
{
	for (int version = NEWEST_CLANG; version >= OLDEST_CLANG; version--)
		if (has_llvm(version))
			return version;
	return 0;
}

/* Without that version, the tools that have none in their names. */
static void choose_llvm(struct kernel *kernel, int version)
{
	if (has_llvm(version))
		strv_addf(&kernel->make_args, "LLVM=-%d", version);
	else
		strv_add(&kernel->make_args, "LLVM=1");
}

static int add_fragments(struct buf *seed, const char *const *names)
{
	for (; *names; names++)
		if (config_add_fragment(seed, *names))
			return -1;
	return 0;
}

/* A KMSAN kernel takes three times as long to build, so it leaves more out. */
static int make_seed(struct build *build, const struct kernel_options *options)
{
	int flavor = options->flavor == NONE ? FLAVOR_STOCK : options->flavor;
	struct buf *seed = &build->seed;

	build->tiny = !options->config;
	if (options->config) {
		if (read_text_file(options->config, MAX_CONFIG_BYTES, seed))
			return -1;
		buf_puts(seed, "\n");
		if (config_check(seed->data, "required", options->config))
			return -1;
		if (flavor == FLAVOR_STOCK)
			return 0;
	} else if (add_fragments(seed, ARGV("base", "required", "optional")) ||
		   (flavor != FLAVOR_KMSAN &&
		    add_fragments(seed, ARGV("nvme", "explore")))) {
		return -1;
	}
	return config_add_fragment(seed, flavor_names[flavor]);
}

int build_plan(struct kernel *kernel, const struct kernel_options *options)
{
	struct build *build = xzalloc(sizeof(*build));
	__autobuf struct buf key = {};
	__autofree char *hash = NULL;

	kernel->build = build;
	if (make_seed(build, options))
		return EXIT_USAGE;
	kernel->flavor = config_flavor(build->seed.data);
	if (kernel->flavor == FLAVOR_KMSAN ||
	    config_value(build->seed.data, "CC_IS_CLANG"))
		choose_llvm(kernel, newest_llvm());

	key_add(&key, base_name(kernel->source));
	key_add(&key, *kernel->package ? "" : kernel->source);
	key_add(&key, build->seed.data);
	strv_for_each(arg, &kernel->make_args)
		key_add(&key, *arg);
	hash = key_hash(&key);
	build->dir =
		cache_path("build/%s-%s", flavor_names[kernel->flavor], hash);
	kernel->kdir = xasprintf("%s/.obj", build->dir);
	return 0;
}

static int make(const struct kernel *kernel, const char *const *targets,
		const char *doing)
{
	__autofree char *text = xasprintf("%s the %s kernel of %s", doing,
					  flavor_names[kernel->flavor],
					  kernel->name);
	__autostrv struct strv argv = {};

	build_make_command(kernel, &argv);
	strv_add(&argv, "O=.obj");
	add_args(&argv, targets);
	return command_run(&(struct command){
		.argv = (const char *const *)argv.v,
		.dir = kernel->build->dir,
		.doing = text,
	});
}

/* kconfig touches only what depends on an option that has changed. */
static int configure(const struct kernel *kernel)
{
	__autofree char *path = xasprintf("%s/.config", kernel->kdir);
	__autobuf struct buf config = {};

	if (kernel->build->tiny &&
	    (make(kernel, ARGV("tinyconfig"), "starting") ||
	     read_file(path, &config)))
		return -1;
	buf_puts(&config, kernel->build->seed.data);
	if (write_text(path, config.data) ||
	    make(kernel, ARGV("olddefconfig"), "configuring"))
		return -1;

	buf_free(&config);
	if (read_file(path, &config) ||
	    config_check(config.data, "required", kernel->name))
		return -1;
	if (config_flavor(config.data) != kernel->flavor)
		return fail(
			"this compiler or config cannot build a %s kernel; see 'rxerace doctor'",
			flavor_names[kernel->flavor]);
	return 0;
}

int build_enter(const struct kernel *kernel)
{
	const struct build *build = kernel->build;
	__autofree char *stamp = xasprintf("%s/.state", build->dir);
	const struct overlay none = {};
	__autobuf struct buf state = {};
	int lock;

	cache_hold(build->dir);
	lock = cache_lock(build->dir);
	try_read_file(stamp, &state);
	if (lock < 0 || streq(buf_str(&state), build->state))
		return lock;

	unlink(stamp);
	if (cache_need_space("a kernel build", 1500) ||
	    shadow_sync(kernel->source,
			build->patched ? &kernel->overlay : &none, build->dir,
			"") ||
	    configure(kernel) ||
	    make(kernel, ARGV("bzImage", "modules"), "compiling") ||
	    write_text(stamp, build->state))
		close_fd(&lock);
	return lock;
}

/* Our own objects change with the next build, so they are copied. */
static int export_file(const struct products *products, const char *name,
		       const char *dir, const char *new_name)
{
	__autofree char *from = xasprintf("%s/%s", products->objects, name);
	__autofree char *to = xasprintf("%s/%s", dir, new_name);

	if (products->copy)
		return copy_file(from, to);
	if (make_parents(to) || symlink(from, to))
		return fail("cannot make %s: %m", to);
	return 0;
}

static int export_modules(const struct products *products, const char *dir)
{
	__autofree char *path =
		xasprintf("%s/modules.order", products->objects);
	__autostrv struct strv objects = {};
	__autobuf struct buf order = {};

	if (try_read_file(path, &order))
		return fail_at(path, 0, "%m; run 'make modules' there");
	strv_split(&objects, buf_str(&order), "\n");
	strv_for_each(object, &objects) {
		/* It lists .o files since 6.2, and .ko files before. */
		int stem = (int)(strrchr(*object, '.') - *object);
		__autofree char *name = xasprintf("%.*s.ko", stem, *object);
		__autofree char *new_name = xasprintf("kernel/%s", name);

		if (export_file(products, name, dir, new_name))
			return -1;
	}
	if (export_file(products, "modules.builtin", dir, "modules.builtin"))
		return -1;
	return export_file(products, "modules.builtin.modinfo", dir,
			   "modules.builtin.modinfo");
}

static int fill_kernel(const char *dir, void *data)
{
	const struct products *products = data;
	__autofree char *path = xasprintf("%s/include/config/kernel.release",
					  products->objects);
	__autobuf struct buf release = {};
	__autofree char *modules = NULL;
	__autoclose int lock = -1;

	if (products->copy) {
		lock = build_enter(products->kernel);
		if (lock < 0)
			return -1;
	}
	if (read_file(path, &release) || !release.len)
		return -1;
	release.data[strcspn(release.data, "\n")] = '\0';
	modules = xasprintf("%s/lib/modules/%s", dir, release.data);
	if (export_file(products, "arch/x86/boot/bzImage", dir, "vmlinuz") ||
	    export_file(products, ".config", dir, "config") ||
	    export_file(products, "vmlinux", dir, "vmlinux") ||
	    export_modules(products, modules))
		return -1;
	return kernel_finish_entry(dir, release.data);
}

static int export_kernel(struct kernel *kernel, const struct buf *key)
{
	struct products products = { kernel, kernel->kdir, kernel->build };
	__autofree char *hash = key_hash(key);

	free(kernel->dir);
	kernel->dir = cache_path("kernel/%s", hash);
	if (cache_make(kernel->dir, fill_kernel, &products))
		return EXIT_HARNESS;
	cache_trim("kernel", KEPT_KERNELS);
	return 0;
}

int build_kernel(struct kernel *kernel, const char *source_state)
{
	struct build *build = kernel->build;
	__autobuf struct buf key = {};

	free(build->state);
	build->state = xasprintf("%s %s", source_state,
				 build->patched ? kernel->overlay.id : "");
	key_add(&key, base_name(build->dir));
	key_add(&key, build->state);
	return export_kernel(kernel, &key);
}

int build_adopt(struct kernel *kernel, const char *objects)
{
	static const char *const results[] = {
		"arch/x86/boot/bzImage",
		"Module.symvers",
		"modules.order",
	};
	const char *clang = config_value(kernel->config.data, "CLANG_VERSION");
	long version = clang ? strtol(clang, NULL, 10) / 10000 : 0;
	__autofree char *path = xasprintf("%s/modules.order", objects);
	__autostrv struct strv modules = {};
	__autobuf struct buf order = {};
	__autobuf struct buf key = {};

	try_read_file(path, &order);
	strv_split(&modules, buf_str(&order), "\n");
	for (size_t i = 0; i < ARRAY_SIZE(results); i++)
		strv_add(&modules, results[i]);
	strv_for_each(name, &modules) {
		__autofree char *product = xasprintf("%s/%s", objects, *name);

		key_add_identity(&key, product);
	}
	if (version)
		choose_llvm(kernel, (int)version);
	kernel->kdir = xstrdup(objects);
	return export_kernel(kernel, &key);
}
