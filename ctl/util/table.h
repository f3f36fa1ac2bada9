/* SPDX-License-Identifier: GPL-2.0 */
/* Short tables that go by name, and keep the order of their entries. */
#ifndef RXERACE_TABLE_H
#define RXERACE_TABLE_H

#include "util/util.h"

struct tally_entry {
	char *name;
	long long count;
};

/* How often each name has come. All zeroes is empty. */
struct tally {
	struct tally_entry *v;
	size_t n;
};

void tally_add(struct tally *tally, const char *name, long long more);
void tally_free(struct tally *tally);

struct pair {
	char *name;
	char *value;
};

/* A text for each name. All zeroes is empty. */
struct pairs {
	struct pair *v;
	size_t n;
};

void pairs_set(struct pairs *pairs, const char *name, const char *value);
/* "" if there is no such name. */
const char *pairs_get(const struct pairs *pairs, const char *name);
void pairs_free(struct pairs *pairs);

#endif
