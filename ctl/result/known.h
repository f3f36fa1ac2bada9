/* SPDX-License-Identifier: GPL-2.0 */
/* The file of --known: open bugs, each a scenario and a title. */
#ifndef RXERACE_KNOWN_H
#define RXERACE_KNOWN_H

#include "result/result.h"

struct known_bug {
	char *scenario;
	char *title;
};

struct known_list {
	struct known_bug *v;
	size_t n;
};

int known_read(struct known_list *known, const char *path);
/* Sets @result->known, whatever it was. */
void known_apply(const struct known_list *known, struct result *result);
void known_free(struct known_list *known);

#endif
