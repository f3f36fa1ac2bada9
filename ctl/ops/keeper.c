// SPDX-License-Identifier: GPL-2.0
/*
 * "run-for": a program that may never end, and whose children may leave their process
 * group and namespaces. A keeper process is the ancestor of them all, even of orphans.
 */
#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <spawn.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include "ops/ops.h"
#include "util/file.h"
#include "util/spawn.h"

/* The loader, too, exits with this if a library is missing. */
#define EXIT_NO_PROGRAM 127
/* Above its programs, which may spin. */
#define KEEPER_NICENESS (-20)

/* 0 if it has gone. A task's name may hold a parenthesis, but nothing after it does. */
static pid_t parent_of(pid_t pid)
{
	__autofree char *path = xasprintf("/proc/%d/stat", pid);
	__autobuf struct buf text = {};
	const char *end;

	try_read_file(path, &text);
	end = strrchr(buf_str(&text), ')');
	return end && strlen(end) > 4 ? (pid_t)strtol(end + 4, NULL, 10) : 0;
}

static bool is_ours(pid_t pid)
{
	while (pid > 1 && (pid = parent_of(pid)) != getpid())
		;
	return pid > 1;
}

/* A killed task forks no more, so a round that finds no new one is the last. */
static void kill_descendants(void)
{
	__autostrv struct strv killed = {};

	for (size_t before = SIZE_MAX; killed.n != before;) {
		__autostrv struct strv names = {};

		before = killed.n;
		list_directory(&names, "/proc", "");
		strv_for_each(name, &names) {
			pid_t pid = (pid_t)strtol(*name, NULL, 10);

			if (strv_has(&killed, *name) || !is_ours(pid))
				continue;
			kill(pid, SIGKILL);
			strv_add(&killed, *name);
		}
	}
}

/* Reaps what has ended. False if nothing is left, and with @flags of 0, only then. */
static bool reap(pid_t program, int flags, int *result)
{
	int status;
	pid_t pid;

	while ((pid = waitpid(-1, &status, flags | __WALL)) > 0)
		if (pid == program && WIFEXITED(status) &&
		    WEXITSTATUS(status) == EXIT_NO_PROGRAM)
			*result = EXIT_NO_PROGRAM;
	return !pid;
}

static __noreturn void keep(const char *const *argv, double seconds)
{
	sigset_t all, ended;
	double deadline;
	int result = 0;
	pid_t program;

	sigfillset(&all);
	sigprocmask(SIG_SETMASK, &all, NULL);
	sigemptyset(&ended);
	sigaddset(&ended, SIGCHLD);
	close_range(STDERR_FILENO + 1, ~0U, 0);
	prctl(PR_SET_CHILD_SUBREAPER, 1);
	if (start_program(&program, argv,
			  open("/dev/null", O_WRONLY | O_CLOEXEC),
			  POSIX_SPAWN_SETSID | POSIX_SPAWN_SETSIGMASK))
		_exit(EXIT_NO_PROGRAM);
	deadline = now() + seconds;
	setpriority(PRIO_PROCESS, 0, KEEPER_NICENESS);
	while (reap(program, WNOHANG, &result) &&
	       (seconds = deadline - now()) > 0) {
		long long ns = (long long)(seconds * 1e9);

		sigtimedwait(&ended, NULL,
			     &(struct timespec){ ns / 1000000000,
						 ns % 1000000000 });
	}
	kill_descendants();
	reap(program, 0, &result);
	_exit(result);
}

static int op_run_for(struct call *call)
{
	const char *argv[MAX_LINE_BYTES / 2 + 1] = {};
	pid_t keeper;

	for (size_t i = 1; i < call->step->args.n; i++)
		argv[i - 1] = call->step->args.v[i].text;
	if (!argv[0])
		return -EINVAL;
	keeper = fork();
	if (keeper < 0)
		return -errno;
	if (!keeper)
		keep(argv, (double)arg_at(call, 0)->number / 1000);
	return wait_status(keeper) == EXIT_NO_PROGRAM ? -ENOENT : 0;
}

static const struct op keeper_ops[] = { { "run-for SECONDS TEXT...", op_run_for,
					  OP_SOILS_GUEST | OP_SOILS_PROCESS |
						  OP_SLEEPS },
					{} };
register_ops(keeper_ops);
