/* SPDX-License-Identifier: GPL-2.0 */
/* Finding the host's files that a guest needs. */
#ifndef RXERACE_FILES_H
#define RXERACE_FILES_H

#include "scenario/scenario.h"

/*
 * struct host_files - absolute paths, which are the same in the guest
 * @files: those that were named, and the interpreters of scripts
 * @libraries: what the programs among them are linked with
 */
struct host_files {
	struct strv files;
	struct strv libraries;
};

/*
 * A name that the host lacks is left out. A script that cannot run is a
 * failure, because the guest could say no more than ENOENT.
 */
int host_files_find(struct host_files *found, const struct scenario *scenario);
void host_files_free(struct host_files *found);
void list_libraries(const char *program, struct strv *libraries);

/* The directory of the libibverbs that this program has loaded. Caller frees. */
char *verbs_directory(void);
/* The first file there that @pattern matches, or NULL. Caller frees. */
char *find_beside_verbs(const char *pattern);
/* That libibverbs's driver for a provider's @link_type, or NULL. Caller frees. */
char *find_verbs_driver(const char *link_type);

#endif
