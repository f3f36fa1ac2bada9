/* SPDX-License-Identifier: GPL-2.0 */
#ifndef RXERACE_HUNT_H
#define RXERACE_HUNT_H

#include "explore/explore.h"

/*
 * struct hunt - the making of one finding
 * @deadline: when shrinking ends
 * @by_audit: only an audit shows it
 * @best: the confirming runs that have reproduced it most often, or NULL
 */
struct hunt {
	struct exploration *exploration;
	struct finding *finding;
	int repeat;
	double deadline;
	bool by_audit;
	struct result *best;
};

/* Gives the finding a scenario. True if that reproduces in every run. */
bool hunt_at_place(struct hunt *hunt, const struct place *place);
/* The same for a report that needs no disturbance. */
void hunt_plain(struct hunt *hunt, const struct trial *trial);

#endif
