/* SPDX-License-Identifier: GPL-2.0 */
#ifndef RXERACE_AFFECTED_H
#define RXERACE_AFFECTED_H

#include "vm/kernel/kernel.h"

enum destination {
	GOES_UNKNOWN,
	GOES_IN_IMAGE,
	GOES_IN_MODULES,
};

bool affects_build(const char *file);
/* Whether @provider is compiled with our driver. */
bool builds_own(const struct kernel *kernel, const struct provider *provider);
/*
 * The first two directories of @file's path. Its neighbours there may include
 * it, as in "../host/nvme.h".
 */
char *subsystem_of(const char *file);
/*
 * The patched files and the neighbours that include them, but for those that are
 * compiled with our driver.
 */
void list_affected(const struct kernel *kernel, struct strv *files);
/* Appends the modules in @file's directory that it goes into, as NAME.o. */
enum destination find_modules(const struct kernel *kernel, const char *file,
			      struct strv *modules);

#endif
