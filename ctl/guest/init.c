// SPDX-License-Identifier: GPL-2.0
/* The guest's first process: mounts, modules, and then the agent. */
#include <ctype.h>
#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mount.h>
#include <sys/reboot.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <termios.h>
#include <unistd.h>

#include "guest/agent.h"
#include "protocol/layout.h"
#include "util/file.h"

#define PORT_POLL_US 10000

static const struct {
	const char *type;
	const char *dir;
	bool required;
} mounts[] = {
	{ "devtmpfs", "/dev", true },
	{ "proc", "/proc", true },
	{ "sysfs", "/sys", true },
	{ "debugfs", "/sys/kernel/debug", true },
	{ "devpts", "/dev/pts", false },
	{ "tmpfs", "/dev/shm", false },
};

static int mount_all(void)
{
	for (size_t i = 0; i < ARRAY_SIZE(mounts); i++) {
		const char *type = mounts[i].type;

		if (make_directories(mounts[i].dir) ||
		    (mount(type, mounts[i].dir, type, 0, NULL) &&
		     mounts[i].required))
			return fail("cannot mount %s: %m", type);
	}
	return 0;
}

/* devtmpfs has only the devices, and scripts expect these too. */
static int link_descriptors(void)
{
	if (symlink("/proc/self/fd", "/dev/fd") ||
	    symlink("fd/0", "/dev/stdin") || symlink("fd/1", "/dev/stdout") ||
	    symlink("fd/2", "/dev/stderr"))
		return fail("cannot make the links in /dev: %m");
	return 0;
}

/* MODULE.NAME=VALUE on the command line is for modprobe to pass on, and so for us. */
static char *options_of(const char *path, const char *command_line)
{
	const char *file = base_name(path);
	__autofree char *prefix =
		xasprintf("%.*s.", (int)strcspn(file, "."), file);
	struct buf options = {};

	replace_char(prefix, '-', '_');
	for (const char *word = command_line, *end; *word;
	     word = end + !!*end) {
		const char *option = skip_prefix(word, prefix);
		bool quoted = false;

		for (end = word; *end && (quoted || !isspace(*end)); end++)
			quoted ^= *end == '"';
		if (option)
			buf_printf(&options, "%.*s ", (int)(end - option),
				   option);
	}
	return buf_take(&options);
}

static int load_modules(void)
{
	__autostrv struct strv paths = {};
	__autobuf struct buf list = {};
	__autobuf struct buf line = {};

	if (read_file(BOOT_MODULES, &list) || read_file("/proc/cmdline", &line))
		return -1;
	strv_split(&paths, buf_str(&list), "\n");
	strv_for_each(path, &paths) {
		__autoclose int fd = open(*path, O_RDONLY | O_CLOEXEC);
		__autofree char *options = options_of(*path, buf_str(&line));

		/* ENODEV is from one that needs a feature of the CPU's. */
		if (syscall(SYS_finit_module, fd, options, 0) &&
		    errno != EEXIST && errno != ENODEV)
			return fail("cannot load %s: %m", *path);
	}
	return 0;
}

/* The port appears when the host has announced it. The host has the deadline. */
static int open_channel(void)
{
	for (;;) {
		__autostrv struct strv ports = {};

		list_directory(&ports, "/sys/class/virtio-ports", "");
		if (ports.n) {
			__autofree char *path =
				xasprintf("/dev/%s", ports.v[0]);
			int fd = open(path, O_RDWR | O_CLOEXEC);

			if (fd >= 0)
				return fd;
		}
		usleep(PORT_POLL_US);
	}
}

int guest_init(void)
{
	const struct rlimit unlimited = { RLIM_INFINITY, RLIM_INFINITY };
	pid_t agent;

	setenv("PATH", GUEST_PATH, 1);
	setrlimit(RLIMIT_MEMLOCK, &unlimited);
	if (!mount_all() && !link_descriptors() && !load_modules()) {
		agent = fork();
		if (!agent)
			_exit(agent_main(open_channel()));
		while (agent > 0 && wait(NULL) != agent)
			;
		fail("the agent has exited");
	}
	/* QEMU takes a reboot as the end. */
	tcdrain(STDERR_FILENO);
	reboot(RB_AUTOBOOT);
	return EXIT_HARNESS;
}
