/* SPDX-License-Identifier: GPL-2.0 */
/* The fragments of a .config that vm/config/ holds. */
#ifndef RXERACE_CONFIG_H
#define RXERACE_CONFIG_H

#include "scenario/kconfig.h"

/* Appends vm/config/@name.config. */
int config_add_fragment(struct buf *config, const char *name);
/* Names each option of that fragment that @config, from @origin, lacks. */
int config_check(const char *config, const char *fragment, const char *origin);

#endif
