/* SPDX-License-Identifier: GPL-2.0 */
/* A kernel that is ready to boot, with rxerace's modules built for it. */
#ifndef RXERACE_KERNEL_H
#define RXERACE_KERNEL_H

#include "scenario/provider.h"
#include "scenario/scenario.h"
#include "vm/kernel/checkout.h"
#include "vm/kernel/patch.h"

/* Where our driver's source is put for a build, at the top of a shadow. */
#define DRIVER_DIR "rxerace"

/*
 * struct kernel_options - what the user asked for
 * @flavor: NONE if they did not say
 * @stock_rxe: the providers' modules are the kernel's own, with no glue
 * @rebuild: a tree that holds a finished build is still taken as source
 */
struct kernel_options {
	const char *name;
	int flavor;
	const char *config;
	bool stock_rxe;
	bool rebuild;
};

/*
 * struct build - a kernel that we compile
 * @dir: a shadow of the source, with the objects in .obj. It is brought to the
 *	state of whichever kernel needs it, under its lock.
 * @seed: the config options, which go on top of tinyconfig if @tiny
 * @state: names the source that this kernel was built from, with its patches
 */
struct build {
	char *dir;
	struct buf seed;
	bool tiny;
	char *state;
	bool patched;
};

/*
 * struct kernel - all that is known of one
 * @package: the Debian version, or ""
 * @dir: the cache entry with vmlinuz, config, release and lib/modules
 * @kdir: where make builds external modules
 * @build: NULL if someone else built it
 * @modules: the cache entry with our modules and the patched ones
 * @extras: those with the modules that scenarios have needed besides
 * @index: the one whose lib/modules lists them too, or NULL if there are none
 * @checkout: the commit that it was built from, if that is certain
 */
struct kernel {
	char *name;
	char *package;
	char *release;
	struct buf config;
	enum flavor flavor;
	bool stock_rxe;
	char *source;
	char *dir;
	char *kdir;
	struct strv make_args;
	struct build *build;
	struct strv patches;
	struct overlay overlay;
	char *modules;
	struct strv extras;
	char *index;
	struct checkout checkout;
};

/*
 * Fetches and builds what the cache lacks. On failure, returns NULL and sets
 * @status to EXIT_USAGE if the input is at fault, or else to EXIT_HARNESS.
 */
struct kernel *kernel_get(const struct kernel_options *options,
			  const struct strv *patches, int *status);
/* Builds nothing. Sets @status to 0, or as kernel_get() would on failure. */
enum patch_result kernel_try_patch(const struct kernel_options *options,
				   const char *patch, int *status);
/*
 * A patch in the cache that takes @fixes out of the source with @patches, or NULL with a
 * @status. A fix may also be a commit of the source's. Caller frees.
 */
char *kernel_write_unfix(const struct kernel_options *options,
			 const struct strv *patches, const struct strv *fixes,
			 int *status);
/* Its stock flavor is Debian's own build. */
bool kernel_has_image(const struct kernel_options *options);
/* The flavor that @options give, if they leave no choice; otherwise NONE. */
int kernel_fixed_flavor(const struct kernel_options *options);
bool kernel_has_kmemleak(const struct kernel *kernel);
void kernel_free(struct kernel *kernel);
void kernel_cleanup(struct kernel **kernel);
#define __autokernel __cleanup(kernel_cleanup)

/* Indexes the modules of a kernel entry, and records its release. */
int kernel_finish_entry(const char *dir, const char *release);

/* build.c. The first two set @kernel->dir and @kernel->kdir. */
int build_kernel(struct kernel *kernel, const char *source_state);
int build_adopt(struct kernel *kernel, const char *objects);
int build_plan(struct kernel *kernel, const struct kernel_options *options);
/* Returns the lock on the objects once they are @kernel's, or -1. */
int build_enter(const struct kernel *kernel);
/* The newest version of LLVM whose linker is installed, or 0. */
int newest_llvm(void);
/* "make" and the arguments that every build of @kernel takes. */
void build_make_command(const struct kernel *kernel, struct strv *argv);
/* Adds the compiler and linker, and what kbuild takes from the environment. */
void key_add_toolchain(struct buf *key, const struct kernel *kernel);

/* affected.c: the first patched file that no module alone covers, or NULL. */
const char *modules_cannot_cover(const struct kernel *kernel);

/* modules.c */
int modules_build(struct kernel *kernel);
/* Builds those of the modules @names that @kernel lacks, if it can have them. */
int modules_add(struct kernel *kernel, const struct strv *names);
/* Our own or a patched @module, else the kernel's at @path. Caller frees. */
char *modules_override(const struct kernel *kernel, const char *path);

/* index.c: sets @kernel->index. */
int index_extras(struct kernel *kernel);

/* symbolise.c: @text with file and line after each frame that has them. */
char *symbolise(const struct kernel *kernel, const char *text);

#endif
