/* SPDX-License-Identifier: GPL-2.0 */
/* The steps that could be taken beside one step of a sequence, and how they bear on it. */
#ifndef RXERACE_BEARING_H
#define RXERACE_BEARING_H

#include "scenario/scenario.h"

/* How an object bears on the raced step. Each is also a weight, and a bit. */
enum bearing {
	NOT_THERE = 0,
	NAMED = 1,
	RESTED_ON = 2,
	UNRELATED = 4,
};

/* The step at @index. @bearings has one for each object. */
struct raced {
	const struct scenario *scenario;
	size_t index;
	enum bearing *bearings;
};

struct raced raced_step(const struct scenario *scenario, size_t index);
void raced_free(struct raced *raced);
/* The nearest of those of the objects that @step names, or 0 if one is not there. */
enum bearing bearing_of(const struct raced *raced, const struct step *step);
/* @steps could follow the raced one. */
bool can_follow(const struct raced *raced, const struct strv *steps);
/* Appends the steps that race @op on @object, and is false if there are none. */
bool add_operation(const struct raced *raced, const struct op *op,
		   size_t object, struct strv *steps);

#endif
