// SPDX-License-Identifier: GPL-2.0
/* Compiling a kernel, and turning a finished build into a cache entry. */
#include <sched.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "util/file.h"
#include "util/spawn.h"
#include "vm/kernel/cache.h"
#include "vm/kernel/config.h"
#include "vm/kernel/extras.h"
#include "vm/kernel/kernel.h"
#include "vm/kernel/shadow.h"
#include "vm/kernel/tree.h"

#define MAX_CONFIG_BYTES (8 << 20)
#define OLDEST_CLANG 14
#define NEWEST_CLANG 40
#define KEPT_KERNELS 24
/* In each entry whose build had a ledger. At the top, it would be damage. */
#define CHECKED "lib/.checked"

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

static void key_add_program(struct buf *key, const char *prefix,
			    const char *name, const char *suffix)
{
	__autofree char *whole = xasprintf("%s%s%s", prefix, name, suffix);
	__autofree char *path = find_program(whole);

	key_add_identity(key, path ?: whole);
}

/* The programs are not asked for their versions, as that would slow each run. */
void key_add_toolchain(struct buf *key, const struct kernel *kernel)
{
	static const char *const variables[] = {
		"CROSS_COMPILE",     "LLVM",	"LLVM_IAS",
		"KCPPFLAGS",	     "KAFLAGS", "LOCALVERSION",
		"KBUILD_EXTRA_WARN",
	};
	static const char *const gnu[] = { "gcc", "gcc-12", "as", "ld" };

	for (size_t i = 0; i < ARRAY_SIZE(variables); i++)
		key_add(key, getenv(variables[i]) ?: "");
	for (size_t i = 0; i < ARRAY_SIZE(gnu); i++)
		key_add_program(key, getenv("CROSS_COMPILE") ?: "", gnu[i], "");
	strv_for_each(arg, &kernel->make_args) {
		const char *llvm = skip_prefix(*arg, "LLVM=");

		key_add(key, *arg);
		if (!llvm)
			continue;
		key_add_program(key, "", "clang", *llvm == '-' ? llvm : "");
		key_add_program(key, "", "ld.lld", *llvm == '-' ? llvm : "");
	}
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

/* A KMSAN kernel takes three times as long to build, so it has no tracer. */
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
	} else if (add_fragments(seed, ARGV("base", "required", "optional",
					    "users")) ||
		   (flavor != FLAVOR_KMSAN &&
		    config_add_fragment(seed, "explore"))) {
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
	/* With no ledger, nothing says what the user's files held at the time. */
	if (!*kernel->package)
		key_add(&key, "with a ledger");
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
	if (kernel->build->tiny)
		extras_leave_out(&argv);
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

/* Sets @as_found if the objects were right already, though they had no ledger. */
static int update_objects(const struct kernel *kernel, bool *as_found)
{
	const struct build *build = kernel->build;
	bool same_state = shadow_has_state(build->dir, build->state);
	const struct overlay none = {};
	struct shadow shadow = {
		.source = kernel->source,
		.subdir = "",
		.overlay = build->patched ? &kernel->overlay : &none,
		.dir = build->dir,
		.objects = kernel->kdir,
		.frozen = *kernel->package,
	};

	if (same_state && shadow_has_ledger(build->dir))
		return 0;
	if ((!same_state && cache_need_space("a kernel build", 1500)) ||
	    shadow_sync(&shadow))
		return -1;
	*as_found = same_state && !shadow.changed;
	if (!*as_found &&
	    (configure(kernel) ||
	     make(kernel, ARGV("bzImage", "modules"), "compiling")))
		return -1;
	return shadow_finish(build->dir, build->state);
}

static int enter(const struct kernel *kernel, bool *as_found)
{
	int lock;

	cache_hold(kernel->build->dir);
	lock = cache_lock(kernel->build->dir);
	if (lock >= 0 && update_objects(kernel, as_found))
		close_fd(&lock);
	return lock;
}

int build_enter(const struct kernel *kernel)
{
	bool as_found;

	return enter(kernel, &as_found);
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

/* modules.order lists .o files since 6.2, and .ko files before. */
static char *module_of(const char *object)
{
	const char *dot = strrchr(object, '.') ?: strchr(object, '\0');

	return xasprintf("%.*s.ko", (int)(dot - object), object);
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
		__autofree char *name = module_of(*object);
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
	__autofree char *checked = tree_join(dir, CHECKED);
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
	    export_modules(products, modules) || write_text(checked, ""))
		return -1;
	return kernel_finish_entry(dir, release.data);
}

/*
 * rxerace 0.1.0 could link what an earlier patch had left. Its kernels take long
 * to make, so one is kept if its build shows no trace of that.
 */
static int check_old_entry(const struct kernel *kernel)
{
	__autofree char *checked = tree_join(kernel->dir, CHECKED);
	__autoclose int entry_lock = -1;
	__autoclose int lock = -1;
	bool as_found = false;

	if (file_exists(checked))
		return 0;
	cache_hold(kernel->dir);
	entry_lock = cache_lock(kernel->dir);
	if (entry_lock < 0)
		return -1;
	if (file_exists(checked) || !cache_is_whole(kernel->dir))
		return 0;
	lock = enter(kernel, &as_found);
	if (lock < 0)
		return -1;
	if (as_found)
		return write_text(checked, "");
	cache_condemn(kernel->dir);
	return 0;
}

static int export_kernel(struct kernel *kernel, const struct buf *key)
{
	struct products products = { kernel, kernel->kdir, kernel->build };
	__autofree char *hash = key_hash(key);

	free(kernel->dir);
	kernel->dir = cache_path("kernel/%s", hash);
	if ((kernel->build && check_old_entry(kernel)) ||
	    cache_make(kernel->dir, fill_kernel, &products))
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

static void key_add_product(struct buf *key, const char *objects,
			    const char *name)
{
	__autofree char *path = tree_join(objects, name);

	key_add_identity(key, path);
}

int build_adopt(struct kernel *kernel, const char *objects)
{
	static const char *const results[] = {
		"arch/x86/boot/bzImage",
		".config",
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
		key_add_product(&key, objects, results[i]);
	strv_for_each(object, &modules) {
		__autofree char *name = module_of(*object);

		key_add_product(&key, objects, name);
	}
	if (version)
		choose_llvm(kernel, (int)version);
	kernel->kdir = xstrdup(objects);
	return export_kernel(kernel, &key);
}
