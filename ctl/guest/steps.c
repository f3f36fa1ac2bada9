// SPDX-License-Identifier: GPL-2.0
/* Taking one step, and seeing how it ended. */
#include <errno.h>
#include <sched.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "guest/runner.h"
#include "util/file.h"

#define AWAIT_POLL_US 5000
#define SETUP_SECONDS 1

static struct mailbox *mailbox_of(struct runner *runner, int actor)
{
	return &runner->stage->actors[actor];
}

static bool is_worker(const struct runner *runner, int actor)
{
	return runner->scenario->actors.v[actor].is_worker;
}

static bool has_armed(const struct runner *runner, const struct step *step)
{
	for (int i = 0; i < MAX_ARMINGS; i++)
		if (runner->armings[i].step == step &&
		    runner->armings[i].actor != NONE)
			return true;
	return false;
}

static void arm_parks(struct runner *runner, const struct step *step)
{
	pid_t task = mailbox_of(runner, step->actor)->tid;

	if (has_armed(runner, step))
		return;
	vec_for_each(outcome, &step->outcomes) {
		bool own = outcome->worker == NONE;

		/* A worker that was never caught has no task to stop. */
		if (outcome->kind == OUTCOME_PARKED && (task || !own))
			arm_point(runner, step,
				  &runner->scenario->points.v[outcome->point],
				  own ? step->actor : outcome->worker,
				  own ? task : -task);
	}
}

/* A blocked actor gets to the point of its "wait" before that step begins. */
static void arm_next_wait(struct runner *runner, const struct step *step)
{
	const struct scenario *scenario = runner->scenario;
	int actor = step->actor;

	while (++step < scenario->steps.v + scenario->steps.n) {
		if (step->actor != actor || !op_collects(step->op))
			continue;
		arm_parks(runner, step);
		return;
	}
}

/*
 * A task that parks in atomic context keeps its CPU. So the runner stays on
 * the first free CPU, an actor that may park avoids that one, and no actor
 * starts on an occupied one. While tasks are ordered, the engine sees to that.
 */
static void steer(struct runner *runner, const struct step *step)
{
	bool may_park = step_allows(step, OUTCOME_PARKED);
	cpu_set_t free_cpus = runner->stage->cpus, own;
	int first = 0;

	for_each_arming(arming, runner)
		if (arming->step && arming->spin_cpu != NONE)
			CPU_CLR(arming->spin_cpu, &free_cpus);
	if (runner->order >= 0 || is_worker(runner, step->actor) ||
	    !CPU_COUNT(&free_cpus) ||
	    (!may_park && CPU_EQUAL(&free_cpus, &runner->stage->cpus)))
		return;

	while (!CPU_ISSET(first, &free_cpus))
		first++;
	runner->stage->is_steered = true;
	CPU_ZERO(&own);
	CPU_SET(first, &own);
	sched_setaffinity(0, sizeof(own), &own);
	if (may_park && CPU_COUNT(&free_cpus) > 1)
		CPU_CLR(first, &free_cpus);
	sched_setaffinity(mailbox_of(runner, step->actor)->tid,
			  sizeof(free_cpus), &free_cpus);
}

static struct outcome outcome_of_actor(struct runner *runner, int actor)
{
	const struct arming *parking = parking_of(runner, actor);
	const struct mailbox *mailbox = mailbox_of(runner, actor);
	struct outcome outcome = { .worker = NONE };

	if (parking) {
		outcome.kind = OUTCOME_PARKED;
		outcome.point =
			(int)(parking->point - runner->scenario->points.v);
	} else if (is_worker(runner, actor)) {
		outcome.kind = OUTCOME_OK;
	} else if (mailbox_busy(mailbox)) {
		outcome.kind = OUTCOME_BLOCKED;
	} else if (mailbox->result < 0) {
		outcome.kind = OUTCOME_ERRNO;
		outcome.error = -mailbox->result;
	} else {
		outcome.kind = mailbox->result ? OUTCOME_FAILED : OUTCOME_OK;
	}
	return outcome;
}

/* A worker that the step caught comes before what became of its actor. */
static struct outcome outcome_of_step(struct runner *runner,
				      const struct step *step)
{
	vec_for_each(outcome, &step->outcomes) {
		const struct arming *parking;

		if (outcome->worker == NONE)
			continue;
		parking = parking_of(runner, outcome->worker);
		if (parking && parking->step == step &&
		    parking->point - runner->scenario->points.v ==
			    outcome->point)
			return *outcome;
	}
	return outcome_of_actor(runner, step->actor);
}

/* Something has yet to happen, and an RCU callback or a timer may bring it. */
static bool is_pending(const struct step *step, const struct outcome *got)
{
	return got->kind == OUTCOME_BLOCKED ||
	       (step_allows(step, OUTCOME_PARKED) &&
		got->kind != OUTCOME_PARKED);
}

/* Polls up to the scenario's patience, for what only a long timer brings. */
static bool keep_waiting(struct runner *runner, double since)
{
	if (runner->broken || now() - since > runner->scenario->patience)
		return false;
	usleep(AWAIT_POLL_US);
	settle(runner, false);
	return true;
}

/*
 * A timer that has just fired is no longer pending, and its worker may be on the
 * way. So the guest settles once more after the last look that finds none.
 */
static void await_worker(struct runner *runner, const struct step *step)
{
	double deadline = now() + runner->scenario->patience;
	bool is_due = step_may_catch_worker(step) && has_armed(runner, step);

	while (is_due && !runner->broken &&
	       outcome_of_step(runner, step).kind != OUTCOME_PARKED) {
		is_due = timer_is_due(runner, deadline - now());
		if (is_due)
			usleep(AWAIT_POLL_US);
		settle(runner, !is_due);
	}
}

/* A resume goes on with the operation that its actor last began. */
static bool may_sleep_long(const struct runner *runner, const struct step *step)
{
	const struct step *begun = step;

	if (step->op->control == CONTROL_RESUME)
		while (begun > runner->scenario->steps.v &&
		       (begun->actor != step->actor || !begun->op->run))
			begun--;
	return begun->actor == step->actor && begun->op->flags & OP_SLEEPS;
}

/* A closed netlink socket keeps its namespace until an RCU callback has run. */
static bool ends_netns(const struct runner *runner, const struct step *step)
{
	return step->op == op_find("destroy") &&
	       runner->scenario->objects.v[step_arg(step, 0)->number].kind ==
		       OBJECT_NETNS;
}

static struct outcome await_end(struct runner *runner, const struct step *step)
{
	bool patient = step->op->control == CONTROL_WAIT && step->outcomes.n;
	bool deep = step_allows(step, OUTCOME_BLOCKED) && step->outcomes.n == 1;
	struct outcome got = outcome_of_step(runner, step);
	double since;

	/* Nothing has moved since the last step settled. */
	if (step->op->control == CONTROL_WAIT && !is_pending(step, &got))
		return got;
	/* Set-up does not block, and scanning would only slow it down. */
	if (step->is_setup)
		mailbox_await(mailbox_of(runner, step->actor), SETUP_SECONDS);
	settle(runner, deep || ends_netns(runner, step));
	got = outcome_of_step(runner, step);
	if (!deep && is_pending(step, &got)) {
		settle(runner, true);
		got = outcome_of_step(runner, step);
	}
	since = now();
	while (patient && is_pending(step, &got) && !step_expects(step, &got) &&
	       keep_waiting(runner, since))
		got = outcome_of_step(runner, step);
	while (may_sleep_long(runner, step) && got.kind == OUTCOME_BLOCKED &&
	       !step_lists(step, &got) && keep_waiting(runner, since))
		got = outcome_of_step(runner, step);
	await_worker(runner, step);
	return outcome_of_step(runner, step);
}

/* Disarms the step's parks that caught nobody, and names the workers caught. */
static void close_windows(struct runner *runner, const struct step *step)
{
	for_each_arming(arming, runner) {
		if (arming->step != step || arming->actor == NONE)
			continue;
		if (!arming->parked)
			disarm(runner, arming);
		else if (is_worker(runner, arming->actor))
			mailbox_of(runner, arming->actor)->tid = arming->parked;
	}
}

static struct outcome move_actor(struct runner *runner, const struct step *step)
{
	struct arming *parking = parking_of(runner, step->actor);
	struct outcome got;

	arm_parks(runner, step);
	if (step->op->run || (parking && parking->spin_cpu == NONE))
		steer(runner, step);
	if (step->op->run)
		mailbox_post(mailbox_of(runner, step->actor),
			     (int)(step - runner->scenario->steps.v));
	if (step->op->control == CONTROL_RESUME && parking &&
	    parking->step != step)
		disarm(runner, parking);
	if (step->op->control == CONTROL_INTERRUPT)
		stage_interrupt(runner->stage, step->actor);

	got = await_end(runner, step);
	close_windows(runner, step);
	if (got.kind == OUTCOME_BLOCKED || got.worker != NONE)
		arm_next_wait(runner, step);
	return got;
}

static const struct point *point_of(const struct runner *runner,
				    const struct step *step)
{
	return &runner->scenario->points.v[step_arg(step, 0)->number];
}

static struct arming *find_action(struct runner *runner,
				  const struct point *point)
{
	for_each_arming(arming, runner)
		if (arming->step && arming->point == point &&
		    arming->actor == NONE)
			return arming;
	return NULL;
}

void retire_action(struct runner *runner, struct arming *arming)
{
	if (!arming->reached && !arming->refused &&
	    arming->step->op->control == CONTROL_ARM)
		report_miss(runner, arming->step->line,
			    "no task reached point '%s'", arming->point->name);
	disarm(runner, arming);
}

void arm_awaited_points(struct runner *runner)
{
	bool armed[MAX_POINTS] = {};

	vec_for_each(step, &runner->scenario->steps) {
		enum control control = step->op->control;
		bool *done;

		if (control != CONTROL_ARM && control != CONTROL_AWAIT)
			continue;
		done = &armed[step_arg(step, 0)->number];
		if (control == CONTROL_AWAIT && !*done)
			arm_point(runner, step, point_of(runner, step), NONE,
				  0);
		*done = true;
	}
}

static int await_point(struct runner *runner, const struct step *step)
{
	const struct arming *arming =
		find_action(runner, point_of(runner, step));
	double since = now();

	while (arming && !arming->reached && keep_waiting(runner, since))
		;
	if (arming && arming->reached)
		return 0;
	/* The scenario may allow that a fix has cancelled the timer. */
	if (!arming ||
	    !step_lists(step,
			&(struct outcome){ OUTCOME_ERRNO, ETIMEDOUT, 0, NONE }))
		report_miss(runner, step->line, "no task passed point '%s'",
			    point_of(runner, step)->name);
	return ETIMEDOUT;
}

static int rearm_point(struct runner *runner, const struct step *step)
{
	struct arming *arming = find_action(runner, point_of(runner, step));
	pid_t task = step_option(step, "any") ?
			     0 :
			     mailbox_of(runner, step->actor)->tid;

	if (arming)
		retire_action(runner, arming);
	if (step->op->control == CONTROL_DISARM)
		return arming ? 0 : ENOENT;
	return arm_point(runner, step, point_of(runner, step), NONE, task) ?
		       0 :
		       ENOENT;
}

static int release_queue(struct runner *runner, const struct step *step)
{
	for_each_arming(arming, runner) {
		if (arming->step && !arming->point &&
		    streq(arming_label(arming), step_arg(step, 0)->text)) {
			disarm(runner, arming);
			return 0;
		}
	}
	return ENOENT;
}

/* It ends early once it has caught its worker. */
static int idle(struct runner *runner, const struct step *step)
{
	double deadline = now() + (double)step_arg(step, 0)->number / 1000;

	while (!runner->broken && now() < deadline &&
	       outcome_of_step(runner, step).worker == NONE) {
		usleep(AWAIT_POLL_US);
		catch_up(runner);
	}
	return 0;
}

/* The steps that leave their actor alone. They may still catch a worker. */
static struct outcome direct(struct runner *runner, const struct step *step)
{
	struct outcome got;
	int error;

	arm_parks(runner, step);
	if (step->op->control == CONTROL_AWAIT)
		error = await_point(runner, step);
	else if (step->op->control == CONTROL_IDLE)
		error = idle(runner, step);
	else if (op_ranks(step->op))
		error = order_rank(runner, step);
	else if (step->op->control == CONTROL_HOLD)
		error = arm_hold(runner, step) ? 0 : ENOENT;
	else if (step->op->control == CONTROL_RELEASE)
		error = release_queue(runner, step);
	else
		error = rearm_point(runner, step);

	settle(runner, step_allows(step, OUTCOME_PARKED));
	if (step->op->control != CONTROL_IDLE)
		await_worker(runner, step);
	got = outcome_of_step(runner, step);
	close_windows(runner, step);
	if (got.worker != NONE)
		return got;
	return (struct outcome){ error ? OUTCOME_ERRNO : OUTCOME_OK, error, 0,
				 NONE };
}

void take_step(struct runner *runner, const struct step *step)
{
	struct outcome before = outcome_of_actor(runner, step->actor), got;
	double start = now();

	if (step->op->run &&
	    (before.kind == OUTCOME_BLOCKED || before.kind == OUTCOME_PARKED)) {
		report_step(runner, step, &before, start, false);
		return;
	}
	runner->step = step;
	if (step->op->run || op_collects(step->op))
		got = move_actor(runner, step);
	else
		got = direct(runner, step);
	runner->step = NULL;
	forward_calls(runner, step);
	report_step(runner, step, &got, start, true);
}
