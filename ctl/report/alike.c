// SPDX-License-Identifier: GPL-2.0
/* Which titles are those of one bug. */
#include <string.h>
#include <strings.h>

#include "report/report.h"

/* Which of these a stale pointer gives depends on what its memory now holds. */
static const char *const bad_accesses[] = {
	"general protection fault in ",
	"BUG: unable to handle kernel paging request in ",
	"BUG: unable to handle kernel NULL pointer dereference in ",
};

/* NULL if @title is of another kind. */
static const char *function_of_bad_access(const char *title)
{
	for (size_t i = 0; i < ARRAY_SIZE(bad_accesses); i++) {
		size_t len = strlen(bad_accesses[i]);

		if (!strncasecmp(title, bad_accesses[i], len))
			return title + len;
	}
	return NULL;
}

bool titles_are_alike(const char *one, const char *other)
{
	const char *ours = function_of_bad_access(one);
	const char *theirs = function_of_bad_access(other);

	return ours && theirs ? strieq(ours, theirs) : streq(one, other);
}

bool title_fits(const char *pattern, const char *title)
{
	return wildcard_match(pattern, title) ||
	       titles_are_alike(pattern, title);
}
