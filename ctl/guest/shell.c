// SPDX-License-Identifier: GPL-2.0
/* A shell in the guest, with the host's files around it, read-only. */
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <poll.h>
#include <signal.h>
#include <stdio.h>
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

/* Where the files that the guest booted with go, to make way for the host's. */
#define GUEST_FILES "/run/rxerace"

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

/* Makes @dir lead to all that the host has there, but for what it has itself. */
static int link_to_host(const char *dir)
{
	__autofree char *host_dir = xasprintf(HOST_MOUNT "%s", dir);
	__autostrv struct strv names = {};

	list_directory(&names, host_dir, "");
	strv_for_each(name, &names) {
		__autofree char *target = xasprintf("%s/%s", host_dir, *name);
		const char *link = skip_prefix(target, HOST_MOUNT);

		if (symlink(target, link) && errno != EEXIST)
			return fail("cannot make %s: %m", link);
	}
	return 0;
}

static int mirror_top_level(const char *name)
{
	__autofree char *from = xasprintf(HOST_MOUNT "/%s", name);
	const char *to = skip_prefix(from, HOST_MOUNT);
	char target[PATH_MAX] = "";

	if (file_exists(to))
		return 0;
	if (readlink(from, target, sizeof(target) - 1) > 0)
		return symlink(target, to);
	if (!is_directory(from))
		return 0;
	return mkdir(to, 0755) || mount(from, to, NULL, MS_BIND, NULL) ?
		       fail("cannot mount %s: %m", to) :
		       0;
}

static int set_guest_files_aside(void)
{
	static const char *const kept[] = { "/dev", "/proc", "/run",
					    "/sys", "/tmp",  HOST_MOUNT };
	__autostrv struct strv names = {};

	if (make_directories(GUEST_FILES))
		return -1;
	list_directory(&names, "/", "");
	strv_for_each(name, &names) {
		__autofree char *to = xasprintf(GUEST_FILES "/%s", *name);
		const char *from = skip_prefix(to, GUEST_FILES);

		if (!matches_any(kept, from) && rename(from, to))
			return fail("cannot move %s: %m", from);
	}
	return 0;
}

/*
 * The guest's own root is rebuilt, since programs such as udevadm refuse to work
 * in a chroot. Its modules stay where modprobe and the kernel look for them.
 */
static int build_root(void)
{
	__autostrv struct strv names = {};

	if (capture(ARGV("modprobe", "-a", "9pnet_virtio", "9p"), NULL) ||
	    make_directories(HOST_MOUNT) ||
	    mount(HOST_TAG, HOST_MOUNT, "9p", MS_RDONLY,
		  "trans=virtio,version=9p2000.L,msize=262144,cache=loose"))
		return fail(
			"cannot mount the host's files; the kernel needs the 9p options in vm/config/optional.config");
	if (load_module("configfs"))
		mount("configfs", CONFIGFS_DIR, "configfs", 0, NULL);
	if (set_guest_files_aside() || make_directories("/lib"))
		return -1;
	if (symlink(GUEST_FILES "/lib/modules", "/lib/modules"))
		return fail("cannot make /lib/modules: %m");
	if (link_to_host("/lib") || link_to_host("/tmp"))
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
	config = xasprintf(GUEST_FILES "/boot/config-%s", name.release);
	setenv("RXERACE_KERNEL_CONFIG", config, 1);
	setenv("MODPROBE_OPTIONS", "-C /dev/null", 1);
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
	if (argv && !chdir(request->dir))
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
