/* SPDX-License-Identifier: GPL-2.0 */
/* Where Debian's archives are, and fetching a file from one. */
#ifndef RXERACE_MIRROR_H
#define RXERACE_MIRROR_H

#include "util/util.h"

/* A release moves to the old archives when its support ends. */
enum mirror {
	MIRROR_MAIN,
	MIRROR_SECURITY,
	MIRROR_OLD_MAIN,
	MIRROR_OLD_SECURITY,
	MIRRORS,
};

enum fetched {
	FETCHED,
	FETCH_ABSENT,
	FETCH_FAILED,
};

/* NULL if none is known. It may hold a password, so it is never shown. */
const char *mirror_address(enum mirror mirror);
/* Writes its @path to the file @to. Only FETCH_FAILED is reported. @doing may be NULL. */
enum fetched mirror_fetch(enum mirror mirror, const char *path, const char *to,
			  const char *doing);

#endif
