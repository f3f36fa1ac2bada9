/* SPDX-License-Identifier: GPL-2.0 */
/* A key is built up in a buffer, and then hashed to 16 hexadecimal digits. */
#ifndef RXERACE_KEY_H
#define RXERACE_KEY_H

#include "util/util.h"

void key_add(struct buf *key, const char *text);
int key_add_contents(struct buf *key, const char *path);
/* The size and time of a file that is too big to read, or of its absence. */
void key_add_identity(struct buf *key, const char *path);
char *key_hash(const struct buf *key);

#endif
