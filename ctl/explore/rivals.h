/* SPDX-License-Identifier: GPL-2.0 */
/* The steps that are worth racing against each step of a sequence. */
#ifndef RXERACE_RIVALS_H
#define RXERACE_RIVALS_H

#include "scenario/scenario.h"

#define MAX_RIVALS 32

/*
 * struct rival - what overtakes a parked task
 * @steps: each is taken by an actor of its own, so one that blocks stops no other
 * @weight: from 1. The higher, the less it promises.
 * @replaces: how many of the sequence's next steps these are
 * @likes: how many of the lighter ones do the same to the same object
 */
struct rival {
	struct strv steps;
	int weight;
	size_t replaces;
	int likes;
};

struct rivals {
	struct rival *v;
	size_t n;
};

/* Fills the empty @rivals of the step at @index, the lightest first. */
void rivals_of(struct rivals *rivals, const struct scenario *scenario,
	       size_t index);
void rivals_free(struct rivals *rivals);

#endif
