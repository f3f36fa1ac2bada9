/* SPDX-License-Identifier: GPL-2.0 */
/*
 * An aim is the functions that a search is about: a report's stacks, those that a patch
 * changes, or those that the user names. It ranks the workloads, places and rivals.
 */
#ifndef RXERACE_AIM_H
#define RXERACE_AIM_H

#include "explore/atlas.h"
#include "explore/calls.h"

/*
 * enum aim_role - what a function has to do with the bug
 * @AIM_FAULT: the bug shows in it
 * @AIM_PATH: it leads to one of those
 * @AIM_OTHER: the race's other task ran it, as to free the object
 * @AIM_MAKER: it allocated the object
 * @AIM_FAILURE: a call in it was made to fail
 * @AIM_CALLEE: the code at fault calls it, so a sequence that reaches it takes that branch
 * @AIM_SPOT: the call is made right at the fault, or at the change
 * @AIM_SHARER: it uses data that the code at fault uses, and so may be the other task
 */
enum aim_role {
	AIM_FAULT,
	AIM_PATH,
	AIM_OTHER,
	AIM_MAKER,
	AIM_FAILURE,
	AIM_CALLEE,
	AIM_SPOT,
	AIM_SHARER,
	AIM_ROLES,
};

/*
 * struct aim - all zeroes aims at nothing
 * @root: the outermost function of the report's own stack, or NULL
 * @modules: those beyond the core that have a part in the bug, or were loaded
 * @neighbours: the other functions in the files at fault. A sequence that reaches none
 *	has only reached a static function of the same name.
 * @fallible: functions that may be made to fail where the code at fault calls them
 * @homes: the modules of the patched files
 * @is_of_leftover: the fault only notices what was done wrong earlier
 * @is_of_timer: the victim is a timer, which no step runs and which cannot be parked
 * @atlas: is borrowed
 */
struct aim {
	struct strv functions[AIM_ROLES];
	char *root;
	struct strv modules;
	struct strv neighbours;
	struct strv fallible;
	struct strv homes;
	bool is_of_leftover;
	bool is_of_timer;
	const struct atlas *atlas;
};

/* The bits of a call's nearness. A step's has those of all its calls. */
#define NEAR_IN(role) BIT(2 * (role))
#define NEAR_UNDER(role) BIT(2 * (role) + 1)
#define NEAR_AT(role) (NEAR_IN(role) | NEAR_UNDER(role))
#define NEAR_ROOT BIT(2 * AIM_ROLES)
#define NEAR_MODULE BIT(2 * AIM_ROLES + 1)
/* It is made under the function that called the report's fault. */
#define NEAR_CALLER BIT(2 * AIM_ROLES + 2)
/* Only a step has this. It ends an object. */
#define NEAR_END BIT(2 * AIM_ROLES + 3)

/* A step that runs this much of a stack may be the one that the stack is of. */
#define TELLING_SHARE 0.7

/*
 * struct rival_aim - what a rival has to do with the aim
 * @own: the share, from 0 to 1, of the report's own stack that it runs
 * @other: the same for the other task's
 * @may_be_other: the aim has no other task, and the rival ends an object as most such do
 * @shares: it runs an %AIM_SHARER
 * @has_other_change: it runs a changed function that the raced step does not
 * @takes_newborn: it uses the object that the raced step makes, or has that step give it up
 */
struct rival_aim {
	double own;
	double other;
	bool may_be_other;
	bool shares;
	bool has_other_change;
	bool takes_newborn;
	bool is_single;
};

bool aim_is_set(const struct aim *aim);
/* A report's aim is a call chain. Any other is a set of functions, as a patch changes. */
bool aim_has_stack(const struct aim *aim);
/* No workload runs the report's own task, which may be a timer or work that comes late. */
bool aim_victim_is_unseen(const struct aim *aim);
void aim_free(struct aim *aim);
/* The @symbol is a function in which the bug shows. */
bool aim_is_at(const struct aim *aim, const char *symbol);
/* What that call may be made to return because of the aim, or NULL. */
const char *aim_failure(const struct aim *aim, const char *callee,
			const char *caller);
unsigned int aim_nearness(const struct aim *aim,
			  const struct recorded_call *call);
struct rival_aim aim_of_step(const struct aim *aim,
			     const struct scenario *scenario,
			     const struct step *step);
/* The last @count steps of @scenario are the rival. */
struct rival_aim aim_of_rival(const struct aim *aim,
			      const struct scenario *scenario, size_t count);
/* Each gives a &place.aim, from the nearness of the @place and of its @step. */
int aim_of_race(const struct aim *aim, unsigned int place, unsigned int step,
		const struct rival_aim *rival);
int aim_of_error(const struct aim *aim, unsigned int place, unsigned int step);
/* What @sequence promises; 0 unless the atlas has it reach some of the aim. */
double aim_of_sequence(const struct aim *aim, enum column_kind kind,
		       const struct scenario *sequence);

#endif
