/* SPDX-License-Identifier: GPL-2.0 */
/* A sweep in the cache, so that one which is interrupted can go on. */
#ifndef RXERACE_JOURNAL_H
#define RXERACE_JOURNAL_H

#include "result/place.h"

/* @dir holds the places, and a file with a line for each that has been tried. */
struct journal {
	char *dir;
	int fd;
};

/* False if there is no such sweep. */
bool journal_load_places(const struct journal *journal, struct places *places);
/* Starts a sweep afresh. */
int journal_save_places(const struct journal *journal,
			const struct places *places);
/* Opens it for more trials, and puts those that it has in their @places. */
int journal_replay(struct journal *journal, struct places *places);
void journal_add(const struct journal *journal, const struct trial *trial);
void journal_close(struct journal *journal);

#endif
