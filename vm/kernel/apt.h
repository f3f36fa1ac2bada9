/* SPDX-License-Identifier: GPL-2.0 */
/* apt with a state directory of our own. Any user can run it. */
#ifndef RXERACE_APT_H
#define RXERACE_APT_H

#include "util/util.h"

#define APT_KEYRING "/usr/share/keyrings/debian-archive-keyring.gpg"

enum apt_suites {
	APT_STABLE,
	APT_NEWEST
};

/* The address of Debian's archive, or NULL. Caller frees. */
char *apt_mirror(void);

/* Each brings the package lists up to date first, once in a process. */
int apt_query(enum apt_suites suites, const char *const *args,
	      struct buf *output);
/* Downloads each PACKAGE=VERSION and unpacks it into @dir. */
int apt_unpack(enum apt_suites suites, const struct strv *packages,
	       const char *dir);

#endif
