/* SPDX-License-Identifier: GPL-2.0 */
/* Kernels from Debian's archive, unpacked into the cache. */
#ifndef RXERACE_DEBIAN_H
#define RXERACE_DEBIAN_H

#include "util/util.h"

/*
 * struct debian_kernel - one version of a kernel in the archive
 * @version: the packages' version
 * @source: the unpacked source tree
 * @stock: a kernel entry in the cache, or NULL if it was not wanted
 * @headers: the directory in @stock that builds modules
 */
struct debian_kernel {
	char *version;
	char *source;
	char *stock;
	char *headers;
};

bool debian_knows(const char *name);
/* Only the stable releases' kernels have images; "newest" is source alone. */
bool debian_has_image(const char *name);
/* The version is chosen once, and kept until debian_forget_versions(). */
int debian_get(struct debian_kernel *kernel, const char *name, bool stock);
void debian_kernel_free(struct debian_kernel *kernel);
int debian_forget_versions(void);

#endif
