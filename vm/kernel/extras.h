/* SPDX-License-Identifier: GPL-2.0 */
/* The modules that are compiled only when a scenario needs them. */
#ifndef RXERACE_EXTRAS_H
#define RXERACE_EXTRAS_H

#include "vm/kernel/kernel.h"

/*
 * struct extra - a directory of such modules
 * @modules: patterns for their names
 * @options: the config options that build them, without CONFIG_. The first
 *	one is that with which the kernel's makefiles enter @dir.
 * @needs: the directories of the extras whose exports they use
 * @standalone: they need nothing of the kernel's image, and so can be built
 *	where the config leaves them out
 *
 * Each list has spaces between its words.
 */
struct extra {
	const char *dir;
	const char *modules;
	const char *options;
	const char *needs;
	bool standalone;
};

/* Each comes after those that it needs. It ends with an empty row. */
extern const struct extra extras[];

#define for_each_extra(extra) \
	for (const struct extra *extra = extras; extra->dir; extra++)

/* Adds the arguments with which make leaves them out of a kernel's build. */
void extras_leave_out(struct strv *argv);
/* The config of @kernel has it as a module. */
bool extra_is_configured(const struct kernel *kernel,
			 const struct extra *extra);
/* It is not among @kernel's own modules, and can be built for it. */
bool extra_is_lacking(const struct kernel *kernel, const struct extra *extra);
/* The extra that has the source @file, or NULL. */
const struct extra *extra_with(const char *file);
/* Appends the directories of the extras that @modules are in or rest on. */
void extras_for(const struct strv *modules, struct strv *dirs);

#endif
