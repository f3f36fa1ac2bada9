/* SPDX-License-Identifier: GPL-2.0 */
/* A list of source files, with a hash of the text of each. */
#ifndef RXERACE_LEDGER_H
#define RXERACE_LEDGER_H

#include "util/util.h"

/* @version: from tree_version(). While it stays, the text is not read again. */
struct ledger_line {
	char *path;
	uint64_t version;
	uint64_t text;
};

struct ledger {
	VEC(struct ledger_line) lines;
};

/* Silent. Returns false if there is no such file. */
bool ledger_read(struct ledger *ledger, const char *path);
int ledger_write(const struct ledger *ledger, const char *path);
void ledger_sort(struct ledger *ledger);
/* The ledger must be sorted, as one that was read is. */
const struct ledger_line *ledger_find(const struct ledger *ledger,
				      const char *path);
void ledger_free(struct ledger *ledger);

#endif
