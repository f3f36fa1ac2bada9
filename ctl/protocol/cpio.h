/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The "newc" archives that the kernel unpacks as an initramfs. libarchive is
 * not used because it would bring some 40 MB of libraries into each guest.
 */
#ifndef RXERACE_CPIO_H
#define RXERACE_CPIO_H

#include <sys/types.h>

#include "util/util.h"

struct cpio {
	struct buf bytes;
	struct strv paths;
};

/* Adds an absolute @path and its parents. A link's data is its target. */
void cpio_add(struct cpio *cpio, const char *path, mode_t mode,
	      const void *data, size_t size);
/* As cpio_add(), but its parents must be there and it is not remembered. */
void cpio_append(struct cpio *cpio, const char *path, mode_t mode,
		 const void *data, size_t size);
void cpio_finish(struct cpio *cpio);
void cpio_free(struct cpio *cpio);
/* Unpacks into the root directory, and leaves what is already there. */
int cpio_extract(const char *bytes, size_t size);

#endif
