// SPDX-License-Identifier: GPL-2.0
#include <linux/futex.h>
#include <malloc.h>
#include <pthread.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include "guest/stage.h"
#include "util/spawn.h"

#define STACK_SIZE (128 << 10)
#define START_SECONDS 120
#define INTERRUPT_SIGNAL SIGUSR1
#define PARENT_DIED_SIGNAL SIGHUP

/* The one stage of an actors' process. */
static struct stage *own_stage;
static int own_process;
static atomic_bool orphaned;

static void futex(atomic_int *word, int op, int value,
		  const struct timespec *timeout)
{
	syscall(SYS_futex, word, op, value, timeout, NULL, 0);
}

bool mailbox_busy(const struct mailbox *mailbox)
{
	return atomic_load(&mailbox->busy);
}

static void set_busy(struct mailbox *mailbox, bool busy)
{
	atomic_store(&mailbox->busy, busy);
	futex(&mailbox->busy, FUTEX_WAKE, INT32_MAX, NULL);
}

void mailbox_post(struct mailbox *mailbox, int order)
{
	mailbox->order = order;
	mailbox->answer.fields[0] = '\0';
	mailbox->answer.output[0] = '\0';
	set_busy(mailbox, true);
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

/*
 * Exiting would not do: a thread that is blocked in a removal keeps the whole
 * process's files and mappings, which are what the removal waits for.
 */
static void close_all(void)
{
	if (scenario_flags(own_stage->scenario) & OP_SOILS_PROCESS)
		unmap_queues("/dev/infiniband/");
	cm_forget_default_fd();
	close_range(STDERR_FILENO + 1, ~0U, 0);
}

static void kill_program(const struct mailbox *mailbox)
{
	pid_t child = mailbox->answer.child;

	if (child)
		kill(-child, SIGKILL);
}

/* The runner has died. Marking the janitor busy ends its wait with no race. */
static void note_orphaned(int signal)
{
	orphaned = true;
	own_stage->janitors[own_process].busy = true;
}

static __noreturn void abandon(void)
{
	for (size_t i = 0; i < own_stage->scenario->actors.n; i++)
		kill_program(&own_stage->actors[i]);
	close_all();
	_exit(EXIT_HARNESS);
}

static int obey(struct mailbox *mailbox)
{
	const struct scenario *scenario = own_stage->scenario;
	struct call call = {
		.scenario = scenario,
		.objects = own_stage->objects,
		.saved_settings = own_stage->saved_settings,
		.answer = &mailbox->answer,
	};

	if (mailbox->order >= 0) {
		call.step = &scenario->steps.v[mailbox->order];
		call.compat = scenario->actors.v[call.step->actor].compat;
		return call.step->op->run(&call);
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
	mailbox->tid = gettid();
	for (;;) {
		set_busy(mailbox, false);
		while (!mailbox_busy(mailbox) && !orphaned)
			futex(&mailbox->busy, FUTEX_WAIT, false, NULL);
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
	prctl(PR_SET_NAME, own_stage->scenario->actors.v[index].name);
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

static bool is_in_process(const struct actor *actor, int process)
{
	return !actor->is_worker && actor->process == process;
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

static __noreturn void process_main(void)
{
	const struct scenario *scenario = own_stage->scenario;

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
	vec_for_each(actor, &scenario->actors)
		if (is_in_process(actor, own_process))
			start_thread(
				&own_stage->actors[actor - scenario->actors.v]);
	serve(&own_stage->janitors[own_process]);
}

static int start_process(struct stage *stage, int process)
{
	const struct scenario *scenario = stage->scenario;
	struct mailbox *janitor = &stage->janitors[process];
	pid_t pid;

	/* Each thread shows that it has started by becoming idle. */
	atomic_store(&janitor->busy, true);
	for (size_t i = 0; i < scenario->actors.n; i++)
		if (is_in_process(&scenario->actors.v[i], process))
			atomic_store(&stage->actors[i].busy, true);
	own_stage = stage;
	own_process = process;
	pid = fork_dependent(PARENT_DIED_SIGNAL);
	if (!pid)
		process_main();
	if (pid < 0)
		return -1;

	mailbox_await(janitor, START_SECONDS);
	if (mailbox_busy(janitor))
		return fail("an actors' process did not start");
	for (size_t i = 0; i < scenario->actors.n; i++)
		if (is_in_process(&scenario->actors.v[i], process))
			mailbox_await(&stage->actors[i], START_SECONDS);
	return 0;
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
	kill_program(mailbox);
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
}

void stage_forget_objects(struct stage *stage)
{
	for (size_t i = 0; i < stage->scenario->objects.n; i++) {
		struct object *object = &stage->objects[i];
		struct object kept = { .owns_netdev = object->owns_netdev };

		if (kept.owns_netdev)
			copy_string(kept.netdev, object->netdev, IFNAMSIZ);
		*object = kept;
	}
}

struct stage *stage_create(const struct scenario *scenario)
{
	size_t size = sizeof(struct stage) +
		      scenario->objects.n * sizeof(struct object);
	struct stage *stage = mmap(NULL, size, PROT_READ | PROT_WRITE,
				   MAP_SHARED | MAP_ANONYMOUS, -1, 0);

	if (stage == MAP_FAILED) {
		fail("cannot map the actors' memory: %m");
		return NULL;
	}
	stage->scenario = scenario;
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
