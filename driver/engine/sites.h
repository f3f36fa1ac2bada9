/* SPDX-License-Identifier: GPL-2.0 */
/* The places in the providers that can be points, and how each may fail. */
#ifndef RXERACE_SITES_H
#define RXERACE_SITES_H

#include <linux/types.h>

struct point_spec;
struct request;
struct seq_file;

/* How an operation tells its caller that it has failed. */
enum rxerace_convention {
	RXERACE_FAILS_NEVER,
	/* Minus an errno, as a number or as an error pointer. */
	RXERACE_FAILS_ERRNO,
	RXERACE_FAILS_NULL
};

/*
 * struct rxerace_callers - whose calls of an operation a driver may refuse
 * @only_under: if set, one of these functions must be on the stack
 * @not_under: if set, none of these may be. Both lists end with NULL.
 * @why: the reason that another call is not failed
 */
struct rxerace_callers {
	const char *const *only_under;
	const char *const *not_under;
	const char *why;
};

/*
 * struct rxerace_site - how an operation or stage may fail
 * @name: what follows "device:" in a point
 * @callers: NULL if any call may fail
 */
struct rxerace_site {
	const char *name;
	enum rxerace_convention fails;
	const struct rxerace_callers *callers;
};

/* convention.c. NULL if it is not known. Safe in any context. */
const struct rxerace_site *rxerace_find_convention(const char *name);

/* sites.c */
int rxerace_site_check(struct request *req, const struct point_spec *spec);
int rxerace_sites_show(struct seq_file *file, void *unused);
bool rxerace_has_sites(void);

#endif
