/* SPDX-License-Identifier: GPL-2.0 */
/* The kernel packages and the C library of Debian's archive, on any host and for any user. */
#ifndef RXERACE_ARCHIVE_H
#define RXERACE_ARCHIVE_H

#include "vm/kernel/mirror.h"

/* @file is its path on @mirror. */
struct package {
	char *name;
	char *version;
	char *depends;
	char *file;
	char *sha256;
	enum mirror mirror;
};

struct archive {
	struct package *v;
	size_t n;
};

/* Adds the packages of @release, with its security updates or its experimental suite. */
enum fetched archive_read(struct archive *archive, const char *release);
/* The newest of those whose names fit @pattern, or NULL. @version may be NULL. */
const struct package *archive_find(const struct archive *archive,
				   const char *pattern, const char *version);
/* Downloads @package, checks it and unpacks it into @dir. */
int archive_unpack(const struct package *package, const char *dir);
void archive_free(struct archive *archive);

#endif
