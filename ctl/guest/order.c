// SPDX-License-Identifier: GPL-2.0
/* Having the engine run tasks one at a time. */
#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>

#include "guest/runner.h"
#include "util/file.h"

void order_free(struct runner *runner)
{
	close_fd(&runner->order);
}

/*
 * The first time is slow, so it comes before a guest is saved. A wake-up that is queued
 * for another CPU leaves a task that cannot be moved away from a spinning one.
 */
void order_prepare_guest(struct runner *runner)
{
	write_to_path("/sys/kernel/debug/sched/features", "NO_TTWU_QUEUE");
	order_fix(runner);
}

/* It has a control file of its own, so that it outlasts each scenario's points. */
bool order_fix(struct runner *runner)
{
	if (runner->order < 0)
		runner->order = open(ENGINE_DIR "/control", O_RDWR | O_CLOEXEC);
	if (runner->order >= 0 &&
	    send_command(runner, runner->order, "order fixed"))
		order_free(runner);
	return runner->order >= 0;
}

/* A worker that was never caught has no task, and its miss has been reported. */
int order_rank(struct runner *runner, const struct step *step)
{
	pid_t task = runner->stage->actors[step->actor].tid;

	if (!task)
		return ESRCH;
	if (!engine_command(runner, "order %s %d", step->op->usage, task))
		return 0;
	report_problem(runner, VERDICT_MISSED, step->line, "%s",
		       runner->refusal);
	return EOPNOTSUPP;
}
