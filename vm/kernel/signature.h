/* SPDX-License-Identifier: GPL-2.0 */
/* Checking what a mirror gave against Debian's signatures. */
#ifndef RXERACE_SIGNATURE_H
#define RXERACE_SIGNATURE_H

#include "util/util.h"

const char *debian_keyring(void);
/* Gives the part of the file @path that a key of Debian's has signed. @name is for errors. */
int read_signed(const char *path, const char *name, struct buf *text);
int check_sha256(const char *path, const char *name, const char *sum);

#endif
