// SPDX-License-Identifier: GPL-2.0
/* Ending a run: releasing every task, closing every file, removing every device. */
#include <math.h>
#include <string.h>
#include <unistd.h>

#include "guest/audit.h"

#define STUCK_POLL_US 20000
#define MAX_HEAP_RUNS 32

void check_actors(struct runner *runner)
{
	int signal;

	if (!runner->stage || runner->broken)
		return;
	signal = stage_fatal_signal(runner->stage);
	if (signal)
		report_fault(runner, 0,
			     "an actor's process died in user space (%s)",
			     signal < 0 ? "it exited" : strsignal(signal));
}

static bool any_actor_busy(const struct runner *runner)
{
	for (size_t i = 0; i < runner->scenario->actors.n; i++)
		if (mailbox_busy(&runner->stage->actors[i]))
			return true;
	return false;
}

static bool any_thread_busy(const struct runner *runner)
{
	for (size_t i = 0; i < runner->scenario->processes.n; i++)
		if (mailbox_busy(&runner->stage->janitors[i]))
			return true;
	return any_actor_busy(runner);
}

static bool any_device_left(const struct runner *runner)
{
	for (size_t i = 0; i < runner->scenario->objects.n; i++)
		if (runner->scenario->objects.v[i].kind == OBJECT_DEV &&
		    runner->stage->objects[i].live &&
		    device_exists(&runner->stage->objects[i]))
			return true;
	return false;
}

static bool anything_left(const struct runner *runner)
{
	return any_thread_busy(runner) || any_device_left(runner);
}

static void report_if_busy(struct runner *runner, const char *name,
			   const struct mailbox *mailbox)
{
	const struct step *steps = runner->scenario->steps.v;

	if (mailbox_busy(mailbox))
		report_stuck(runner, name,
			     mailbox->order < 0 ? 0 :
						  steps[mailbox->order].line,
			     mailbox->answer.child ?: mailbox->tid);
}

/* The stagehand deletes them in order, and each waits for its last reference. */
static void report_held_netdev(struct runner *runner)
{
	const struct mailbox *stagehand = &runner->stage->actors[STAGEHAND];

	if (!mailbox_busy(stagehand) ||
	    stagehand->order != ORDER_REMOVE_EVERYTHING ||
	    !task_is_in(stagehand->tid, "netdev_run_todo"))
		return;
	for (size_t i = 0; i < runner->scenario->objects.n; i++) {
		const struct object *netdev = &runner->stage->objects[i];

		if (netdev->owns_netdev) {
			report_left(runner, LEAK_NETDEV, netdev->netdev, 1);
			return;
		}
	}
}

static bool is_actor(const struct runner *runner, pid_t tid)
{
	for (size_t i = 0; i < runner->scenario->actors.n; i++)
		if (!runner->scenario->actors.v[i].is_worker &&
		    (runner->stage->actors[i].tid == tid ||
		     runner->stage->actors[i].answer.child == tid))
			return true;
	for (size_t i = 0; i < runner->scenario->processes.n; i++)
		if (runner->stage->janitors[i].tid == tid)
			return true;
	return false;
}

/* What an actor waits for is often a kernel worker that is stuck itself. */
static void report_other_tasks(struct runner *runner)
{
	__autoleftovers struct leftovers left = {};

	leftovers_read(runner, &left);
	vec_for_each(item, &left.items)
		if (item->kind == LEFT_WAITING &&
		    !is_actor(runner, (pid_t)item->number))
			report_stuck(runner, item->name, 0,
				     (pid_t)item->number);
}

static void report_unfinished(struct runner *runner)
{
	const struct scenario *scenario = runner->scenario;

	for (size_t i = 0; i < scenario->actors.n; i++)
		report_if_busy(runner,
			       i ? scenario->actors.v[i].name : "clean-up",
			       &runner->stage->actors[i]);
	for (size_t i = 0; i < scenario->processes.n; i++)
		report_if_busy(runner, "clean-up", &runner->stage->janitors[i]);
	report_other_tasks(runner);
	report_held_netdev(runner);
	report_hang(runner, any_thread_busy(runner) ?
				    "still stuck" :
				    "a device was still there");
}

/* Only a timer can end a wait that outlasts settling; the patience is for that. */
static void await_clean_up(struct runner *runner,
			   bool (*unfinished)(const struct runner *runner))
{
	double since;

	settle(runner, false);
	since = now();
	while (!runner->broken && unfinished(runner)) {
		bool last_look = now() - since > runner->scenario->patience;

		usleep(STUCK_POLL_US);
		settle(runner, true);
		if (last_look && unfinished(runner))
			report_unfinished(runner);
	}
}

static void release_everything(struct runner *runner)
{
	bool armed = false;

	for_each_arming(arming, runner) {
		armed |= !!arming->step;
		if (arming->step && arming->point && arming->actor == NONE)
			retire_action(runner, arming);
	}
	if (armed) {
		disarm_all(runner);
		settle(runner, false);
	}
	if (!any_actor_busy(runner))
		return;
	for (size_t i = 0; i < runner->scenario->actors.n; i++)
		stage_interrupt(runner->stage, (int)i);
	settle(runner, false);
}

static bool any_live(const struct runner *runner, enum object_kind kind)
{
	for (size_t i = 0; i < runner->scenario->objects.n; i++)
		if (runner->scenario->objects.v[i].kind == kind &&
		    runner->stage->objects[i].live)
			return true;
	return false;
}

static void end_all(struct runner *runner, enum object_kind kind, int order)
{
	if (runner->broken || !any_live(runner, kind))
		return;
	mailbox_post(&runner->stage->actors[STAGEHAND], order);
	await_clean_up(runner, any_thread_busy);
}

void remove_devices(struct runner *runner, int order)
{
	if (runner->broken)
		return;
	if (order == ORDER_REMOVE_DEVICES && !any_device_left(runner) &&
	    !(scenario_flags(runner->scenario) & OP_SOILS_MODULE))
		return;
	mailbox_post(&runner->stage->actors[STAGEHAND], order);
	await_clean_up(runner, anything_left);
}

/* A target leaves pools on its device, and a removal cancels many a timer. */
static bool devices_are_as_new(struct runner *runner)
{
	const struct scenario *scenario = runner->scenario;

	if (runner->broken || !scenario_setup_steps(scenario) ||
	    scenario_flags(scenario) & (OP_SOILS_DEVICES | OP_SOILS_NETDEVS |
					OP_SOILS_MODULE | OP_SOILS_GUEST))
		return false;
	vec_for_each(point, &scenario->points)
		if (point->action == POINT_REMOVE)
			return false;
	vec_for_each(object, &scenario->objects)
		if (object->kind == OBJECT_TARGET)
			return false;
	return !timer_is_due(runner, INFINITY);
}

/* On a debugging kernel, a new process costs as much as the rest of a run. */
static bool are_processes_spent(const struct runner *runner, unsigned int flags)
{
	int limit = runner->is_variant ? MAX_HEAP_RUNS : 1;

	runner->stage->heap_runs += !!(flags & OP_SOILS_HEAP);
	if (!(flags & OP_SOILS_PROCESS) && runner->stage->heap_runs < limit)
		return false;
	runner->stage->heap_runs = 0;
	return true;
}

void clean_up(struct runner *runner, const struct run_request *request,
	      struct done_facts *done)
{
	unsigned int flags = scenario_flags(runner->scenario);
	int processes = (int)runner->scenario->processes.n;
	bool is_spent = are_processes_spent(runner, flags);

	release_everything(runner);
	for (int i = STAGEHAND + 1; i < processes; i++)
		mailbox_post(&runner->stage->janitors[i], ORDER_CLOSE_ALL);
	await_clean_up(runner, any_thread_busy);
	for (int i = STAGEHAND + 1; i < processes; i++)
		if (is_spent && !runner->broken)
			stage_kill_process(runner->stage, i);
	/* A namespace that ends gives back its devices, and frees the mode. */
	if (is_spent && flags & OP_SOILS_NETDEVS)
		await_clean_up(runner, any_thread_busy);
	/* A host that loses its target would keep trying to reconnect. */
	end_all(runner, OBJECT_DISK, ORDER_DETACH_DISKS);
	end_all(runner, OBJECT_TARGET, ORDER_STOP_TARGETS);
	done->kept_devices = request->may_keep_devices &&
			     devices_are_as_new(runner);
	if (!done->kept_devices)
		remove_devices(runner,
			       request->last || flags & OP_SOILS_NETDEVS ?
				       ORDER_REMOVE_EVERYTHING :
				       ORDER_REMOVE_DEVICES);
	stage_forget_objects(runner->stage, done->kept_devices);
	for (size_t i = 0; i < runner->scenario->actors.n; i++)
		if (runner->scenario->actors.v[i].is_worker)
			runner->stage->actors[i].tid = 0;
}
