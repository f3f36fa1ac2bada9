/* SPDX-License-Identifier: GPL-2.0 */
/* Sorting functions by their names. Naming an address is slow, so it is cached. */
#ifndef RXERACE_NAMES_H
#define RXERACE_NAMES_H

#include <linux/types.h>

#define NAME_CACHE_BITS 9

/*
 * struct name_cache - the kind of each address that was asked about
 * @entries: each is one word, the address and its kind, and so needs no lock
 */
struct name_cache {
	u8 (*kind_of)(const char *name);
	unsigned long entries[1 << NAME_CACHE_BITS];
};

/* Any context. */
u8 rxerace_kind_at(struct name_cache *cache, unsigned long address);

#endif
