// SPDX-License-Identifier: GPL-2.0
/* An actors' process: its threads, and the orders that they obey. */
#include <malloc.h>
#include <pthread.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <unistd.h>

#include "guest/stage.h"

#define STACK_SIZE (128 << 10)

/* The stage's own scenario is in the runner's memory. */
static const struct scenario *own_scenario;
static struct stage *own_stage;
static int own_process;
static atomic_bool orphaned;

/*
 * Exiting would not do: a thread that is blocked in a removal keeps the whole
 * process's files and mappings, which are what the removal waits for.
 */
static void close_all(void)
{
	if (scenario_flags(own_scenario) & (OP_SOILS_PROCESS | OP_SOILS_HEAP))
		unmap_queues("/dev/infiniband/");
	cm_forget_default_fd();
	close_range(STDERR_FILENO + 1, ~0U, 0);
}

/* The runner has died. Marking the janitor busy ends its wait with no race. */
static void note_orphaned(int signal)
{
	orphaned = true;
	own_stage->janitors[own_process].busy = true;
}

static __noreturn void abandon(void)
{
	for (size_t i = 0; i < own_scenario->actors.n; i++)
		mailbox_kill_program(&own_stage->actors[i]);
	close_all();
	_exit(EXIT_HARNESS);
}

static void recast(void);

/* A thread may serve another actor in each scenario. */
static void take_name(const char *name)
{
	static _Thread_local char taken[MAX_NAME_BYTES + 1];

	if (streq(taken, name))
		return;
	copy_string(taken, name, sizeof(taken));
	prctl(PR_SET_NAME, name);
}

static int obey(struct mailbox *mailbox)
{
	const struct scenario *scenario = own_scenario;
	struct call call = {
		.scenario = scenario,
		.objects = own_stage->objects,
		.saved_settings = own_stage->saved_settings,
		.answer = &mailbox->answer,
	};

	if (mailbox->order >= 0) {
		call.step = &scenario->steps.v[mailbox->order];
		take_name(scenario->actors.v[call.step->actor].name);
		call.compat = scenario->actors.v[call.step->actor].compat;
		return call.step->op->run(&call);
	}
	if (mailbox->order == ORDER_RECAST) {
		recast();
		return 0;
	}
	if (mailbox->order == ORDER_CLOSE_ALL) {
		close_all();
		return 0;
	}
	if (mailbox->order == ORDER_DETACH_DISKS) {
		detach_all_disks(&call);
		return 0;
	}
	if (mailbox->order == ORDER_STOP_TARGETS) {
		stop_all_targets(&call);
		return 0;
	}
	remove_all_devices(&call);
	unload_soiled_modules(&call);
	if (mailbox->order == ORDER_REMOVE_EVERYTHING) {
		delete_all_netdevs(&call);
		restore_core_settings(&call);
	}
	return 0;
}

static __noreturn void serve(struct mailbox *mailbox)
{
	mailbox->thread = gettid();
	mailbox->tid = mailbox->thread;
	for (;;) {
		mailbox_set_busy(mailbox, false);
		while (!mailbox_busy(mailbox) && !orphaned)
			mailbox_doze(mailbox);
		if (orphaned)
			abandon();
		mailbox->result = obey(mailbox);
	}
}

static void *actor_main(void *mailbox)
{
	size_t index = (struct mailbox *)mailbox - own_stage->actors;
	sigset_t signals;

	sigemptyset(&signals);
	sigaddset(&signals, PARENT_DIED_SIGNAL);
	pthread_sigmask(SIG_BLOCK, &signals, NULL);
	take_name(own_scenario->actors.v[index].name);
	serve(mailbox);
}

static void start_thread(struct mailbox *mailbox)
{
	void *stack = mmap(NULL, STACK_SIZE, PROT_READ | PROT_WRITE,
			   MAP_PRIVATE | MAP_ANONYMOUS | MAP_32BIT, -1, 0);
	pthread_attr_t attributes;
	pthread_t thread;

	if (stack == MAP_FAILED || pthread_attr_init(&attributes) ||
	    pthread_attr_setstack(&attributes, stack, STACK_SIZE) ||
	    pthread_create(&thread, &attributes, actor_main, mailbox))
		_exit(EXIT_HARNESS);
}

static void start_threads(void)
{
	vec_for_each(actor, &own_scenario->actors) {
		struct mailbox *mailbox =
			&own_stage->actors[actor - own_scenario->actors.v];

		if (actor_is_in(actor, own_process) && !mailbox->thread)
			start_thread(mailbox);
	}
}

/* The other threads are idle, and the runner has read the same text. */
static void recast(void)
{
	static struct scenario *parsed;
	struct scenario *next =
		scenario_parse(own_scenario->path, own_stage->text);

	if (!next)
		_exit(EXIT_HARNESS);
	scenario_free(parsed);
	parsed = next;
	own_scenario = next;
	start_threads();
}

static void note_interrupt(int signal)
{
}

/* A process is not seen to die while another of its threads is parked. */
static void note_crash(int signal)
{
	own_stage->crash = signal;
	raise(signal);
}

static void catch_crashes(void)
{
	static const int signals[] = { SIGSEGV, SIGBUS, SIGILL, SIGFPE,
				       SIGABRT };
	const struct sigaction once = { .sa_handler = note_crash,
					.sa_flags = SA_RESETHAND };

	for (size_t i = 0; i < ARRAY_SIZE(signals); i++)
		sigaction(signals[i], &once, NULL);
}

void actors_main(struct stage *stage, int process)
{
	own_stage = stage;
	own_scenario = stage->scenario;
	own_process = process;
	/* The engine's control file must die with the runner alone. */
	close_range(STDERR_FILENO + 1, ~0U, 0);
	sigaction(INTERRUPT_SIGNAL,
		  &(struct sigaction){ .sa_handler = note_interrupt }, NULL);
	sigaction(PARENT_DIED_SIGNAL,
		  &(struct sigaction){ .sa_handler = note_orphaned }, NULL);
	catch_crashes();
	if (own_stage->is_steered)
		sched_setaffinity(0, sizeof(own_stage->cpus), &own_stage->cpus);
	mallopt(M_ARENA_MAX, 1);
	mallopt(M_TRIM_THRESHOLD, INT32_MAX);
	if (own_process != STAGEHAND && mlockall(MCL_CURRENT | MCL_FUTURE))
		_exit(EXIT_HARNESS);
	start_threads();
	serve(&own_stage->janitors[own_process]);
}
