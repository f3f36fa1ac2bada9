/* SPDX-License-Identifier: GPL-2.0 */
/* The files of the modules that a kernel's guests load. */
#ifndef RXERACE_MODFILE_H
#define RXERACE_MODFILE_H

#include "vm/kernel/kernel.h"

/* The directory whose lib/modules lists all that it has so far. */
const char *module_root(const struct kernel *kernel);
/* Appends the path in the guest of each of the kernel's modules. */
int list_modules(const struct kernel *kernel, struct strv *paths);
/* The name that the kernel knows the module at @path by. Caller frees. */
char *module_name(const char *path);
/* The provider whose module is at @path, or NULL. */
const struct provider *provider_at(const char *path);
/* The host's file that stands for the guest's module at @path. Caller frees. */
char *module_file(const struct kernel *kernel, const char *path);
/* Appends a module's file, decompressed or without its debug info. */
int read_module(const char *path, struct buf *contents);

#endif
