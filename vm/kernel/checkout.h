/* SPDX-License-Identifier: GPL-2.0 */
/* What git says of a kernel's source, for a CI system's dashboard. */
#ifndef RXERACE_CHECKOUT_H
#define RXERACE_CHECKOUT_H

/* Each is NULL if it is not known. @repository has no user or password in it. */
struct checkout {
	char *commit;
	char *branch;
	char *repository;
};

/* All NULL unless @dir is the top of a git tree whose tracked files are as committed. */
struct checkout checkout_of(const char *dir);
void checkout_free(struct checkout *checkout);

#endif
