// SPDX-License-Identifier: GPL-2.0
#include <linux/hash.h>
#include <linux/kallsyms.h>

#include "names.h"

static noinline u8 look_up(const struct name_cache *cache,
			   unsigned long address)
{
	char name[KSYM_SYMBOL_LEN];

	sprint_symbol_no_offset(name, address);
	return cache->kind_of(name);
}

u8 rxerace_kind_at(struct name_cache *cache, unsigned long address)
{
	unsigned long *slot =
		&cache->entries[hash_long(address, NAME_CACHE_BITS)];
	unsigned long entry = READ_ONCE(*slot);

	if (entry >> 8 << 8 != address << 8) {
		entry = address << 8 | look_up(cache, address);
		WRITE_ONCE(*slot, entry);
	}
	return entry & 0xff;
}
