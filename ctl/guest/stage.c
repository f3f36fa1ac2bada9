// SPDX-License-Identifier: GPL-2.0
#include <linux/futex.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include "guest/stage.h"
#include "util/spawn.h"

#define SPARE_OBJECTS 16
#define START_SECONDS 120

static void futex(atomic_int *word, int op, int value,
		  const struct timespec *timeout)
{
	syscall(SYS_futex, word, op, value, timeout, NULL, 0);
}

bool mailbox_busy(const struct mailbox *mailbox)
{
	return atomic_load(&mailbox->busy);
}

void mailbox_set_busy(struct mailbox *mailbox, bool busy)
{
	atomic_store(&mailbox->busy, busy);
	futex(&mailbox->busy, FUTEX_WAKE, INT32_MAX, NULL);
}

void mailbox_post(struct mailbox *mailbox, int order)
{
	mailbox->order = order;
	mailbox->answer.fields[0] = '\0';
	mailbox->answer.output[0] = '\0';
	mailbox_set_busy(mailbox, true);
}

void mailbox_doze(struct mailbox *mailbox)
{
	futex(&mailbox->busy, FUTEX_WAIT, false, NULL);
}

void mailbox_await(struct mailbox *mailbox, double seconds)
{
	double deadline = now() + seconds;

	while (mailbox_busy(mailbox) && (seconds = deadline - now()) > 0) {
		struct timespec left = { .tv_sec = (time_t)seconds };

		left.tv_nsec = (long)((seconds - (double)left.tv_sec) * 1e9);
		futex(&mailbox->busy, FUTEX_WAIT, true, &left);
	}
}

void mailbox_kill_program(const struct mailbox *mailbox)
{
	pid_t child = mailbox->answer.child;

	if (child)
		kill(-child, SIGKILL);
}

/* Each thread shows that it has started by becoming idle. */
static void call_for_threads(struct stage *stage, int process)
{
	vec_for_each(actor, &stage->scenario->actors) {
		struct mailbox *mailbox =
			&stage->actors[actor - stage->scenario->actors.v];

		if (actor_is_in(actor, process) && !mailbox->thread) {
			mailbox->process = process;
			atomic_store(&mailbox->busy, true);
		}
	}
}

static int await_threads(struct stage *stage, int process)
{
	const struct scenario *scenario = stage->scenario;

	mailbox_await(&stage->janitors[process], START_SECONDS);
	if (mailbox_busy(&stage->janitors[process]))
		return fail("an actors' process did not start");
	for (size_t i = 0; i < scenario->actors.n; i++) {
		if (!actor_is_in(&scenario->actors.v[i], process))
			continue;
		mailbox_await(&stage->actors[i], START_SECONDS);
		stage->actors[i].tid = stage->actors[i].thread;
	}
	return 0;
}

static int start_process(struct stage *stage, int process)
{
	pid_t pid;

	atomic_store(&stage->janitors[process].busy, true);
	call_for_threads(stage, process);
	pid = fork_dependent(PARENT_DIED_SIGNAL);
	if (!pid)
		actors_main(stage, process);
	return pid < 0 ? -1 : await_threads(stage, process);
}

/* The objects that outlast a run are those of the set-up, which must be the same. */
static bool has_same_setup(const struct scenario *old,
			   const struct scenario *new)
{
	if (scenario_setup_steps(old) != scenario_setup_steps(new))
		return false;
	vec_for_each(step, &old->steps) {
		const struct step *other =
			vec_at(&new->steps, step - old->steps.v);

		if (step->is_setup &&
		    (!other || !other->is_setup ||
		     !streq(step->text, other->text) ||
		     step_arg(step, 0)->number != step_arg(other, 0)->number))
			return false;
	}
	return true;
}

static bool can_recast(const struct stage *stage,
		       const struct scenario *scenario)
{
	vec_for_each(actor, &scenario->actors) {
		const struct mailbox *mailbox =
			&stage->actors[actor - scenario->actors.v];

		if (mailbox->thread && !actor->is_worker &&
		    mailbox->process != actor->process)
			return false;
	}
	return strlen(scenario->text) < sizeof(stage->text) &&
	       scenario->objects.n <= stage->room &&
	       strv_equal(&stage->scenario->processes, &scenario->processes) &&
	       has_same_setup(stage->scenario, scenario);
}

bool stage_recast(struct stage *stage, const struct scenario *scenario)
{
	if (!can_recast(stage, scenario))
		return false;
	stage->scenario = scenario;
	copy_string(stage->text, scenario->text, sizeof(stage->text));
	for (int i = 0; i <= MAX_ACTORS; i++) {
		stage->actors[i].tid = 0;
		stage->actors[i].result = 0;
	}
	for (int i = 0; i < (int)scenario->processes.n; i++) {
		if (!stage->janitors[i].tid)
			continue;
		call_for_threads(stage, i);
		mailbox_post(&stage->janitors[i], ORDER_RECAST);
		if (await_threads(stage, i))
			return false;
	}
	return true;
}

int stage_start(struct stage *stage)
{
	while (waitpid(-1, NULL, WNOHANG) > 0)
		;
	for (size_t i = 0; i < stage->scenario->processes.n; i++)
		if (!stage->janitors[i].tid && start_process(stage, (int)i))
			return -1;
	return 0;
}

void stage_interrupt(struct stage *stage, int actor)
{
	const struct mailbox *mailbox = &stage->actors[actor];
	int process = stage->scenario->actors.v[actor].process;

	if (!mailbox_busy(mailbox))
		return;
	mailbox_kill_program(mailbox);
	tgkill(stage->janitors[process].tid, mailbox->tid, INTERRUPT_SIGNAL);
}

static bool has_died(pid_t pid, siginfo_t *end)
{
	return pid && !waitid(P_PID, pid, end, WEXITED | WNOHANG | WNOWAIT) &&
	       end->si_pid;
}

int stage_fatal_signal(const struct stage *stage)
{
	for (size_t i = 0; !stage->crash && i < stage->scenario->processes.n;
	     i++) {
		siginfo_t end = {};

		if (has_died(stage->janitors[i].tid, &end))
			return end.si_code == CLD_EXITED ? -1 : end.si_status;
	}
	return stage->crash;
}

void stage_kill_process(struct stage *stage, int process)
{
	if (stage->janitors[process].tid)
		kill(stage->janitors[process].tid, SIGKILL);
	stage->janitors[process].tid = 0;
	for (int i = 0; i <= MAX_ACTORS; i++)
		if (stage->actors[i].process == process)
			stage->actors[i].thread = 0;
}

void stage_forget_objects(struct stage *stage, bool devices)
{
	for (size_t i = 0; i < stage->scenario->objects.n; i++) {
		struct object *object = &stage->objects[i];
		struct object kept = { .owns_netdev = object->owns_netdev };

		if (devices && stage->scenario->objects.v[i].kind == OBJECT_DEV)
			continue;
		if (kept.owns_netdev)
			copy_string(kept.netdev, object->netdev, IFNAMSIZ);
		*object = kept;
	}
}

struct stage *stage_create(const struct scenario *scenario)
{
	size_t room = scenario->objects.n + SPARE_OBJECTS;
	size_t size = sizeof(struct stage) + room * sizeof(struct object);
	struct stage *stage = mmap(NULL, size, PROT_READ | PROT_WRITE,
				   MAP_SHARED | MAP_ANONYMOUS, -1, 0);

	if (stage == MAP_FAILED) {
		fail("cannot map the actors' memory: %m");
		return NULL;
	}
	stage->scenario = scenario;
	stage->room = room;
	stage->size = size;
	sched_getaffinity(0, sizeof(stage->cpus), &stage->cpus);
	return stage;
}

void stage_destroy(struct stage *stage)
{
	for (size_t i = 0; i < stage->scenario->processes.n; i++)
		stage_kill_process(stage, (int)i);
	if (stage->is_steered)
		sched_setaffinity(0, sizeof(stage->cpus), &stage->cpus);
	munmap(stage, stage->size);
}
