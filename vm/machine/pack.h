/* SPDX-License-Identifier: GPL-2.0 */
/* Choosing the files that go into a guest. */
#ifndef RXERACE_PACK_H
#define RXERACE_PACK_H

#include "protocol/cpio.h"
#include "protocol/layout.h"
#include "vm/kernel/kernel.h"

/* What every guest boots with. */
int pack_initramfs(struct cpio *cpio, const struct kernel *kernel);
/*
 * What @scenario needs besides. A module or file that the host lacks is left
 * out, and the guest then skips the scenario.
 */
int pack_scenario(struct cpio *cpio, const struct kernel *kernel,
		  const struct scenario *scenario);
/*
 * Adds to @key the contents of the files and interpreters that @scenario takes
 * from the host, and the identity of their libraries.
 */
int key_add_scenario_files(struct buf *key, const struct scenario *scenario);
/* What the shell needs besides: 9p, and a way to every other module. */
int pack_shell(struct cpio *cpio, const struct kernel *kernel);
/* The directory that a scenario's relative paths start from. */
char *scenario_directory(const struct scenario *scenario);

#endif
