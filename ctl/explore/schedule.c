// SPDX-License-Identifier: GPL-2.0
#include <stdlib.h>

#include "explore/schedule.h"

struct schedule schedule_of(const struct scenario *base, const char *purpose)
{
	return (struct schedule){
		.base = base,
		.purpose = purpose ? xstrdup(purpose) : NULL,
		.uses = xzalloc(base->steps.n * sizeof(enum step_use)),
	};
}

void schedule_free(struct schedule *schedule)
{
	free(schedule->purpose);
	free(schedule->uses);
	free(schedule->disturbances.v);
}

void schedule_use_from(struct schedule *schedule, size_t first,
		       enum step_use use)
{
	for (size_t i = first; i < schedule->base->steps.n; i++)
		if (schedule->uses[i] < use)
			schedule->uses[i] = use;
}

void schedule_drop_arming(struct schedule *schedule, const struct point *point,
			  size_t end)
{
	const struct scenario *base = schedule->base;

	for (size_t i = 0; point->action && i < end; i++)
		if (step_point(&base->steps.v[i]) == point - base->points.v)
			schedule->uses[i] = STEP_DROPPED;
}

/* A point that acts is armed just before its step, to count its hits from there. */
void schedule_disturb(struct schedule *schedule,
		      const struct disturbance *disturbance)
{
	*vec_push(&schedule->disturbances) = *disturbance;
	if (disturbance->moved)
		schedule_drop_arming(schedule, disturbance->moved,
				     disturbance->step);
	schedule_use_from(schedule, disturbance->step, STEP_AFTER_RACE);
}

void schedule_force(struct schedule *schedule, const struct forced_error *error)
{
	schedule->error = *error;
	schedule_use_from(schedule, error->step, STEP_AFTER_RACE);
}
