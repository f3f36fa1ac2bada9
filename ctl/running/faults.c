// SPDX-License-Identifier: GPL-2.0
/*
 * Telling a run's separate faults from what merely follows from one. A list of
 * known bugs, or a proof, must account for each fault, and can account for no
 * problem that follows from none.
 */
#include <stdlib.h>
#include <string.h>

#include "running/judge.h"

#define NEVER SIZE_MAX

/*
 * struct causes - what the run's own reports, not the boot's, explain
 * @first: the step of the earliest, or NEVER if there is none
 * @damage: that of the earliest which damaged the kernel, or NEVER
 * @hang: one is itself about a wait that does not end
 * @leak: one came as a device was taken down, so something still held part of it
 */
struct causes {
	size_t first;
	size_t damage;
	bool hang;
	bool leak;
};

static void add_reports(struct run *run, const struct report_list *reports,
			struct causes *causes)
{
	for (size_t i = 0; i < reports->n; i++) {
		const struct drawn_report *drawn = &run->reports.v[i];
		const struct report *report = &reports->v[i];

		if (causes->damage == NEVER &&
		    !(causes->leak && report->kind == REPORT_LEAK))
			strv_add_unique(&run->faults, report->title);
		if (drawn->boot || report->kind == REPORT_LEAK)
			continue;
		if (causes->first == NEVER)
			causes->first = drawn->step;
		if (causes->damage == NEVER && drawn->damaging)
			causes->damage = drawn->step;
		causes->hang |= report->kind == REPORT_HUNG_TASK ||
				report->kind == REPORT_STALL;
		causes->leak |= drawn->at_teardown;
	}
}

/* It never came back from a step that drew a report. */
static bool is_stuck_where_reported(const struct run *run,
				    const struct stuck_task *stuck)
{
	vec_for_each(step, &run->steps)
		if (step->reported && step->line == stuck->line)
			return true;
	return false;
}

/* The tasks of one hang wait for each other, so it is one fault. */
static void add_hang_and_leaks(struct run *run, const struct causes *causes)
{
	const struct stuck_task *hang = NULL;
	bool explained = causes->hang || run->left.n;

	if (causes->damage != NEVER)
		return;
	vec_for_each(stuck, &run->stuck) {
		explained |= is_stuck_where_reported(run, stuck);
		if (!hang || (stuck->named && !hang->named))
			hang = stuck;
	}
	if (hang &&
	    (hang->named || !(explained || (causes->leak && !hang->line))))
		strv_add_unique(&run->faults, hang->title);
	vec_for_each(leak, &run->left)
		if (!causes->leak)
			strv_add_unique(&run->faults, leak->title);
}

static bool follows(const struct run *run, const struct problem *problem,
		    const struct causes *causes)
{
	const struct taken_step *step = vec_at(&run->steps, problem->step);
	bool reported = step && step->reported;
	bool held_up = step && (step->ending == ENDING_BLOCKED ||
				step->ending == ENDING_NOT_TAKEN);

	switch (problem->verdict) {
	case VERDICT_UNEXPECTED:
		return !problem->taint && (problem->step >= causes->first ||
					   (run->stuck.n && held_up));
	case VERDICT_HUNG:
		return run->stuck.n || causes->hang ||
		       causes->damage != NEVER || reported;
	case VERDICT_MISSED:
		return problem->step == causes->damage && reported;
	default:
		return problem->step >= causes->damage && !problem->voids;
	}
}

void run_find_faults(struct run *run, const struct report_list *reports)
{
	struct causes causes = { NEVER, NEVER };

	strv_free(&run->faults);
	add_reports(run, reports, &causes);
	add_hang_and_leaks(run, &causes);
	replace_text(&run->besides, NULL);
	vec_for_each(problem, &run->problems)
		if (!run->besides && !follows(run, problem, &causes))
			run->besides = xstrdup(problem->text);
}
