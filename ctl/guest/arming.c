// SPDX-License-Identifier: GPL-2.0
/* A scenario's points as points of the engine's. */
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "guest/runner.h"
#include "util/file.h"

/* A park outlasts any run that is still settling in time. */
#define DEADLINE_MS_PER_TIMEOUT 20000L
/* The engine has room for 64. */
#define KEPT_PROBES 60

static char *arming_name(const struct runner *runner,
			 const struct arming *arming)
{
	return xasprintf("s%d.%d", getpid(), (int)(arming - runner->armings));
}

struct arming *arming_by_name(struct runner *runner, const char *name)
{
	char *dot;
	long index;

	if (*name != 's' || strtol(name + 1, &dot, 10) != getpid() ||
	    *dot != '.')
		return NULL;
	index = strtol(dot + 1, NULL, 10);
	if (index < 0 || index >= MAX_ARMINGS || !runner->armings[index].step)
		return NULL;
	return &runner->armings[index];
}

const char *arming_label(const struct arming *arming)
{
	return arming->point ? arming->point->name :
			       step_arg(arming->step, 0)->text;
}

struct arming *parking_of(struct runner *runner, int actor)
{
	for_each_arming(arming, runner)
		if (arming->step && arming->parked && arming->actor == actor)
			return arming;
	return NULL;
}

static const char *device_name(const struct runner *runner, int object)
{
	const char *name = runner->stage->objects[object].name;

	return *name ? name : runner->scenario->objects.v[object].name;
}

static void put_symbol(struct buf *text, const struct runner *runner,
		       const char *prefix, const char *symbol)
{
	__autofree char *name = engine_symbol(runner, symbol);

	buf_printf(text, "%s%s", prefix, name);
}

static void put_target(struct buf *text, const struct runner *runner,
		       const struct point *point)
{
	put_symbol(text, runner, point->at_return ? "return " : "",
		   point->target);
}

/*
 * A function may be in a module that a later step loads, so a failure here is
 * left for arm_point() to meet again and report. A brief probe is patched in as it
 * is armed, which must not happen while a task spins at another point.
 */
void prepare_points(struct runner *runner)
{
	bool brief = runner->is_variant && runner->scenario->points.n == 1;

	vec_for_each(point, &runner->scenario->points) {
		__autobuf struct buf target = {};

		if (brief && strv_has(&runner->brief, point->target))
			return;
		put_target(&target, runner, point);
		if (!engine_command(runner, "prepare %s%s", target.data,
				    brief ? " brief" : "") &&
		    brief)
			strv_add(&runner->brief, point->target);
	}
}

/* The probes go with the control file. A brief one costs nothing while it waits. */
void forget_points(struct runner *runner, bool keep_brief)
{
	if (keep_brief && runner->scenario->points.n == 1 &&
	    runner->brief.n < KEPT_PROBES)
		return;
	strv_free(&runner->brief);
	close_fd(&runner->control);
	runner->control = open(ENGINE_DIR "/control", O_RDWR | O_CLOEXEC);
}

static long deadline_ms(const struct runner *runner)
{
	return runner->timeout * DEADLINE_MS_PER_TIMEOUT +
	       (long)(scenario_longest_idle(runner->scenario) * 1000);
}

static struct arming *arm(struct runner *runner, struct arming wanted,
			  const char *description)
{
	int line = wanted.point ? wanted.point->line : wanted.step->line;

	for_each_arming(arming, runner) {
		__autofree char *name = NULL;

		if (arming->step)
			continue;
		name = arming_name(runner, arming);
		if (engine_command(runner, "arm %s %s deadline=%ld", name,
				   description, deadline_ms(runner))) {
			report_problem(runner, VERDICT_MISSED, line, "%s",
				       runner->refusal);
			return NULL;
		}
		*arming = wanted;
		arming->spin_cpu = NONE;
		return arming;
	}
	report_problem(runner, VERDICT_ERROR, line,
		       "more than %d points are armed", MAX_ARMINGS);
	return NULL;
}

/* A negative @task means any task but that one, and 0 means any. */
struct arming *arm_point(struct runner *runner, const struct step *step,
			 const struct point *point, int parks, pid_t task)
{
	__autobuf struct buf text = {};

	put_target(&text, runner, point);
	if (point->under)
		put_symbol(&text, runner, " under=", point->under);
	if (point->from)
		put_symbol(&text, runner, " from=", point->from);
	buf_printf(&text, " hit=%d", point->nth);
	if (task)
		buf_printf(&text, " %s=%d", task > 0 ? "task" : "not_task",
			   abs(task));
	if (point->device != NONE)
		buf_printf(&text, " device=%s",
			   device_name(runner, point->device));

	if (point->action == POINT_REMOVE)
		buf_printf(&text, " remove=%s",
			   device_name(runner, point->victim));
	else if (point->action == POINT_FAIL && point->error)
		buf_printf(&text, " fail=%d", point->error);
	else if (point->action == POINT_FAIL)
		buf_puts(&text, " fail=null");
	else if (parks == NONE)
		buf_puts(&text, " trace");
	return arm(runner, (struct arming){ step, point, parks }, text.data);
}

struct arming *arm_hold(struct runner *runner, const struct step *step)
{
	__autofree char *text =
		xasprintf("workqueue:%s", step_arg(step, 0)->text);

	return arm(runner, (struct arming){ step, NULL, NONE }, text);
}

/* Releases the task that is parked there. */
void disarm(struct runner *runner, struct arming *arming)
{
	__autofree char *name = arming_name(runner, arming);

	engine_command(runner, "disarm %s", name);
	if (arming->parked)
		catch_up(runner);
	arming->step = NULL;
}

void disarm_all(struct runner *runner)
{
	engine_command(runner, "disarm all");
	catch_up(runner);
	for_each_arming(arming, runner)
		arming->step = NULL;
}
