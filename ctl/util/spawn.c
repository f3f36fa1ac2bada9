// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include "util/file.h"
#include "util/spawn.h"

#define PROGRESS_SECONDS 15
#define SHOWN_LOG_BYTES 3000

pid_t fork_dependent(int signal)
{
	pid_t parent = getpid(), pid;

	fflush(NULL);
	pid = fork();
	if (pid < 0)
		return fail("cannot fork: %m");
	if (!pid && (prctl(PR_SET_PDEATHSIG, signal) || getppid() != parent))
		_exit(EXIT_HARNESS);
	return pid;
}

int wait_status(pid_t pid)
{
	int status;

	while (waitpid(pid, &status, 0) < 0)
		if (errno != EINTR)
			return 127;
	return WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
}

int start_program(pid_t *pid, const char *const *argv, int output, short flags)
{
	posix_spawn_file_actions_t files;
	posix_spawnattr_t attributes;
	sigset_t signals;
	int err;

	posix_spawn_file_actions_init(&files);
	posix_spawn_file_actions_addopen(&files, STDIN_FILENO, "/dev/null",
					 O_RDONLY, 0);
	posix_spawn_file_actions_adddup2(&files, output, STDOUT_FILENO);
	posix_spawn_file_actions_adddup2(&files, output, STDERR_FILENO);
	posix_spawnattr_init(&attributes);
	sigemptyset(&signals);
	posix_spawnattr_setsigmask(&attributes, &signals);
	sigfillset(&signals);
	posix_spawnattr_setsigdefault(&attributes, &signals);
	posix_spawnattr_setflags(&attributes,
				 (short)(flags | POSIX_SPAWN_SETSIGDEF));
	err = posix_spawnp(pid, argv[0], &files, &attributes,
			   (char *const *)argv, environ);
	posix_spawnattr_destroy(&attributes);
	posix_spawn_file_actions_destroy(&files);
	return -err;
}

void add_args(struct strv *argv, const char *const *more)
{
	while (*more)
		strv_add(argv, *more++);
}

static void kill_own_group(int signal)
{
	kill(0, SIGKILL);
}

/*
 * The kernel tells only our own child of our death. So that child leads a
 * process group and takes it down, or make's compilers would go on writing
 * into the cache.
 */
static __noreturn void supervise(const struct command *command, int out,
				 int errors)
{
	pid_t pid;

	setpgid(0, 0);
	signal(SIGTERM, kill_own_group);
	signal(SIGPIPE, SIG_DFL);
	pid = fork();
	if (pid)
		_exit(pid < 0 ? 127 : wait_status(pid));

	dup2(command->from ? *command->from :
			     open("/dev/null", O_RDONLY | O_CLOEXEC),
	     STDIN_FILENO);
	dup2(command->to ? *command->to : out, STDOUT_FILENO);
	dup2(errors, STDERR_FILENO);
	/* The output is parsed, and a parent make's flags are not meant for it. */
	setenv("LC_ALL", "C", 1);
	unsetenv("MAKEFLAGS");
	unsetenv("MAKELEVEL");
	if (!command->dir || !chdir(command->dir))
		execvp(command->argv[0], (char *const *)command->argv);
	fprintf(stderr, "cannot run %s: %m; see 'rxerace doctor'\n",
		command->argv[0]);
	_exit(127);
}

static void collect(const struct command *command, struct pollfd pipes[2],
		    struct buf *log)
{
	double start = now(), shown = start;
	char block[16384];

	while (pipes[0].fd >= 0 || pipes[1].fd >= 0) {
		if (poll(pipes, 2, 1000) < 0)
			continue;
		for (int i = 0; i < 2; i++) {
			bool wanted = command->output &&
				      (!i || command->with_errors);
			ssize_t len;

			if (!pipes[i].revents)
				continue;
			len = read(pipes[i].fd, block, sizeof(block));
			if (len > 0)
				buf_add(wanted ? command->output : log, block,
					len);
			else
				close_fd(&pipes[i].fd);
		}
		if (command->doing && now() - shown >= PROGRESS_SECONDS) {
			shown = now();
			progress("still %s (%.0f s)", command->doing,
				 shown - start);
		}
	}
}

static const char *tail_of(const struct buf *log)
{
	const char *tail = buf_str(log);

	if (log->len <= SHOWN_LOG_BYTES)
		return tail;
	tail += log->len - SHOWN_LOG_BYTES;
	return strchr(tail, '\n') ? strchr(tail, '\n') + 1 : tail;
}

int command_run(const struct command *command)
{
	__autobuf struct buf log = {};
	struct pollfd pipes[2];
	int out[2], errors[2], status;
	pid_t pid;

	if (command->doing)
		progress("%s", command->doing);
	if (pipe2(out, O_CLOEXEC) || pipe2(errors, O_CLOEXEC))
		return fail("cannot make a pipe: %m");
	pid = fork_dependent(SIGTERM);
	if (!pid)
		supervise(command, out[1], errors[1]);
	close(out[1]);
	close(errors[1]);
	pipes[0] = (struct pollfd){ .fd = out[0], .events = POLLIN };
	pipes[1] = (struct pollfd){ .fd = errors[0], .events = POLLIN };
	collect(command, pipes, &log);

	status = pid < 0 ? 127 : wait_status(pid);
	if (status && command->doing)
		fail("%s failed (%s exited with %d):\n%s", command->doing,
		     command->argv[0], status, tail_of(&log));
	return status ? -1 : 0;
}

int run_announced(const char *const *argv, const char *fmt, ...)
{
	char doing[256];
	va_list args;

	va_start(args, fmt);
	vsnprintf(doing, sizeof(doing), fmt, args);
	va_end(args);
	return command_run(&(struct command){ .argv = argv, .doing = doing });
}

int capture(const char *const *argv, struct buf *output)
{
	return command_run(&(struct command){ .argv = argv, .output = output });
}
