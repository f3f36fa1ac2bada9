// SPDX-License-Identifier: GPL-2.0
/* A shell in the guest, with the host's files around it, read-only. */
#include <fcntl.h>
#include <limits.h>
#include <poll.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/ioctl.h>
#include <sys/mount.h>
#include <sys/pidfd.h>
#include <sys/stat.h>
#include <sys/utsname.h>
#include <unistd.h>

#include "guest/runner.h"
#include "ops/netlink.h"
#include "protocol/layout.h"
#include "util/file.h"
#include "util/spawn.h"

#define NEW_ROOT "/shell"
/* Where the guest's own root, and so its modules, can still be reached. */
#define OLD_ROOT "/run/rxerace"

static const char device_scenario[] = "device rxe0 198.51.100.1/24\n"
				      "shell: show rxe0\n";

static int add_device(void)
{
	__autoscenario struct scenario *scenario =
		scenario_parse("shell", device_scenario);
	struct object device = {};
	struct call call = { scenario, scenario->steps.v, &device };
	int err = call.step->op->run(&call);

	if (err)
		return fail("cannot add the device rxe0: %s", errno_name(-err));
	return write_to_path(ENGINE_DIR "/settle", "\n") ?
		       fail("the device rxe0 did not settle") :
		       0;
}

static int bind_directory(const char *from, const char *to, int flags)
{
	__autofree char *target = xasprintf(NEW_ROOT "%s", to);

	if (make_directories(target))
		return -1;
	return mount(from, target, NULL, MS_BIND | flags, NULL) ?
		       fail("cannot mount %s: %m", to) :
		       0;
}

static int mirror_top_level(const char *name)
{
	__autofree char *from = xasprintf(HOST_MOUNT "/%s", name);
	__autofree char *to = xasprintf(NEW_ROOT "/%s", name);
	char target[PATH_MAX] = "";

	if (file_exists(to))
		return 0;
	if (readlink(from, target, sizeof(target) - 1) > 0)
		return symlink(target, to);
	return is_directory(from) ?
		       bind_directory(from, to + sizeof(NEW_ROOT) - 1, 0) :
		       0;
}

/* /tmp can be written to, and also leads to what the host has in its own. */
static int build_tmp(void)
{
	__autostrv struct strv names = {};

	if (make_directories(NEW_ROOT "/tmp") || chmod(NEW_ROOT "/tmp", 01777))
		return -1;
	list_directory(&names, HOST_MOUNT "/tmp", "");
	strv_for_each(name, &names) {
		__autofree char *target =
			xasprintf(HOST_MOUNT "/tmp/%s", *name);
		__autofree char *link = xasprintf(NEW_ROOT "/tmp/%s", *name);

		if (symlink(target, link))
			return fail("cannot make %s: %m", link);
	}
	return 0;
}

static int build_root(void)
{
	__autostrv struct strv names = {};

	if (capture(ARGV("modprobe", "-a", "9pnet_virtio", "9p"), NULL) ||
	    make_directories(HOST_MOUNT) ||
	    mount(HOST_TAG, HOST_MOUNT, "9p", MS_RDONLY,
		  "trans=virtio,version=9p2000.L,msize=262144,cache=loose"))
		return fail(
			"cannot mount the host's files; the kernel needs the 9p options in vm/config/optional.config");
	if (build_tmp() || bind_directory("/", OLD_ROOT, 0) ||
	    bind_directory("/dev", "/dev", MS_REC) ||
	    bind_directory("/proc", "/proc", MS_REC) ||
	    bind_directory("/sys", "/sys", MS_REC) ||
	    bind_directory(HOST_MOUNT, HOST_MOUNT, 0))
		return -1;
	list_directory(&names, HOST_MOUNT, "");
	strv_for_each(name, &names)
		mirror_top_level(*name);
	return 0;
}

static void set_environment(const struct shell_request *request)
{
	__autofree char *config = NULL;
	struct utsname name;

	strv_for_each(variable, &request->environment)
		putenv(*variable);
	uname(&name);
	config = xasprintf(OLD_ROOT "/boot/config-%s", name.release);
	setenv("RXERACE_KERNEL_CONFIG", config, 1);
	setenv("MODPROBE_OPTIONS", "-C /dev/null -d " OLD_ROOT, 1);
}

/* With no @output, the console is its terminal. */
static __noreturn void become_shell(const struct shell_request *request,
				    int output)
{
	char *const *argv = request->argv.v;
	int input = open(output < 0 ? "/dev/ttyS0" : "/dev/null", O_RDWR);

	setsid();
	if (output < 0) {
		ioctl(input, TIOCSCTTY, 1);
		output = input;
	}
	dup2(input, STDIN_FILENO);
	dup2(output, STDOUT_FILENO);
	dup2(output, STDERR_FILENO);
	close_range(STDERR_FILENO + 1, ~0U, 0);
	signal(SIGPIPE, SIG_DFL);
	set_environment(request);
	if (argv && !chroot(NEW_ROOT) && !chdir(request->dir))
		execvp(argv[0], argv);
	fail("cannot run %s: %m", argv ? argv[0] : "nothing");
	_exit(127);
}

/* Ends with the command, even if something that it started holds the pipe. */
static void forward_output(struct channel *channel, int output, pid_t pid)
{
	__autoclose int exited = pidfd_open(pid, 0);
	struct pollfd fds[] = { { output, POLLIN, 0 }, { exited, POLLIN, 0 } };

	while (poll(fds, ARRAY_SIZE(fds), -1) > 0 && fds[0].revents) {
		char text[16384];
		ssize_t len = read(output, text, sizeof(text) - 1);

		if (len <= 0)
			return;
		text[len] = '\0';
		message_queue(channel, &(struct message){ MESSAGE_OUTPUT,
							  .plain = { text } });
		channel_flush(channel);
	}
}

int agent_shell(struct channel *channel, const struct shell_request *request)
{
	int output[2] = { -1, -1 };
	pid_t pid;

	if (build_root() || add_device())
		return -1;
	if (!request->interactive && pipe2(output, O_CLOEXEC))
		return fail("cannot make a pipe: %m");
	pid = fork_dependent(SIGKILL);
	if (!pid)
		become_shell(request, output[1]);
	close_fd(&output[1]);
	if (pid > 0 && output[0] >= 0)
		forward_output(channel, output[0], pid);
	close_fd(&output[0]);
	return pid < 0 ? -1 : wait_status(pid);
}
