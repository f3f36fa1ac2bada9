// SPDX-License-Identifier: GPL-2.0
/* A guest's life. It is booted once for the cache, and restored for each use. */
#include <errno.h>
#include <poll.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

#include "guest/agent.h"
#include "util/file.h"
#include "util/spawn.h"
#include "vm/kernel/cache.h"
#include "vm/machine/machine.h"
#include "vm/machine/pack.h"

#define KEPT_CONSOLE_BYTES (4 << 20)
#define KEPT_GUESTS 40
#define BOOT_TIMEOUTS 10
/* KVM that does not work may only be silent, so it gets less time. */
#define KVM_BOOT_TIMEOUTS 2
#define AGENT_SECONDS 60
#define PROGRESS_SECONDS 15

/* @guest_failed: QEMU had all that it needed, and the guest did not boot. */
struct boot {
	struct machine *machine;
	const struct kernel *kernel;
	const struct machine_options *options;
	bool guest_failed;
};

/* Returns false at the end of the console. */
static bool read_console(struct machine *machine)
{
	char block[16384];
	ssize_t len = read(machine->console_fd, block, sizeof(block));

	if (len <= 0) {
		close_fd(&machine->console_fd);
		return false;
	}
	for (ssize_t i = 0; i < len; i++)
		if (block[i] && block[i] != '\r')
			buf_add(&machine->console, &block[i], 1);
	if (machine->console.len > 2L * KEPT_CONSOLE_BYTES)
		buf_drop_front(&machine->console, KEPT_CONSOLE_BYTES);
	return true;
}

/* Keeps the console flowing while it waits for @events on the channel. */
static bool await_channel(struct machine *machine, short events,
			  double deadline)
{
	for (;;) {
		struct pollfd fds[] = { { machine->channel.fd, events, 0 },
					{ machine->console_fd, POLLIN, 0 } };

		if (now() >= deadline) {
			machine->fate = MACHINE_SILENT;
			return false;
		}
		if (poll(fds, ARRAY_SIZE(fds), 500) <= 0)
			continue;
		if (fds[1].revents)
			read_console(machine);
		if (fds[0].revents)
			return true;
	}
}

static void note_death(struct machine *machine)
{
	machine->fate = MACHINE_DEAD;
	while (machine->console_fd >= 0 && read_console(machine))
		;
}

bool machine_receive(struct machine *machine, struct message *message,
		     double seconds)
{
	double deadline = now() + seconds;
	__autofree char *line = NULL;

	while (!(line = channel_take(&machine->channel))) {
		if (!await_channel(machine, POLLIN, deadline))
			return false;
		if (channel_fill(&machine->channel)) {
			note_death(machine);
			return false;
		}
	}
	message_parse(message, line);
	return true;
}

int machine_send(struct machine *machine, double seconds)
{
	struct buf *out = &machine->channel.out;
	size_t sent = 0;

	while (sent < out->len) {
		ssize_t len;

		if (!await_channel(machine, POLLOUT, now() + seconds))
			return -1;
		len = send(machine->channel.fd, out->data + sent,
			   out->len - sent, MSG_DONTWAIT | MSG_NOSIGNAL);
		if (len < 0 && errno != EAGAIN) {
			note_death(machine);
			return -1;
		}
		sent += len < 0 ? 0 : len;
	}
	buf_free(out);
	return 0;
}

/* An agent on this kernel is left to clean up, unless it is past that. */
void machine_stop(struct machine *machine)
{
	bool abandoned = machine->is_here && machine->fate == MACHINE_SILENT;

	if (machine->pid <= 0)
		return;
	if (!machine->is_here || abandoned)
		kill(machine->pid, SIGKILL);
	channel_close(&machine->channel);
	channel_close(&machine->monitor);
	if (!abandoned)
		wait_status(machine->pid);
	note_death(machine);
	machine->pid = 0;
}

static int await_ready(struct machine *machine, double seconds)
{
	double start = now();

	for (;;) {
		double left = start + seconds - now();
		__automessage struct message message = {};

		if (machine_receive(machine, &message,
				    left < PROGRESS_SECONDS ?
					    left :
					    PROGRESS_SECONDS)) {
			machine->fate = MACHINE_RUNNING;
			return 0;
		}
		if (machine->fate == MACHINE_DEAD)
			return fail("the %s stopped before it was ready",
				    machine->is_here ? "agent" : "guest");
		if (left <= PROGRESS_SECONDS)
			return fail("the guest did not boot in %.0f s",
				    seconds);
		progress("still booting (%.0f s)", now() - start);
	}
}

int machine_start_here(struct machine *machine)
{
	int ends[2];

	if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends))
		return fail("cannot make a socket pair: %m");
	machine->pid = fork_dependent(SIGKILL);
	if (!machine->pid) {
		close(ends[0]);
		_exit(agent_here(ends[1]));
	}
	close(ends[1]);
	machine->channel.fd = ends[0];
	machine->monitor.fd = -1;
	machine->console_fd = -1;
	machine->is_here = true;
	return machine->pid < 0 ? -1 : await_ready(machine, AGENT_SECONDS);
}

static int boot(struct boot *boot, const char *memory)
{
	int seconds = boot->options->timeout *
		      (kvm_unusable() ? BOOT_TIMEOUTS : KVM_BOOT_TIMEOUTS);
	__cleanup(cpio_free) struct cpio cpio = {};
	DEFINE_SCRATCH_FILE(initramfs);

	progress("booting %s", boot->kernel->release);
	if (pack_initramfs(&cpio, boot->kernel) ||
	    scratch_open(&initramfs, &cpio.bytes) ||
	    qemu_launch(boot->machine, boot->kernel, boot->options,
			&(struct qemu_files){ initramfs.path, memory, false }))
		return -1;
	boot->guest_failed = await_ready(boot->machine, seconds);
	return boot->guest_failed ? -1 : 0;
}

static int need_space(const struct kernel *kernel)
{
	return cache_need_space("a saved guest", qemu_memory_mb(kernel));
}

static int fill_guest(const char *dir, void *data)
{
	struct boot *given = data;
	struct machine_options options = *given->options;
	struct boot plain = { given->machine, given->kernel, &options };
	__autofree char *memory = xasprintf("%s/memory", dir);
	__autofree char *state = xasprintf("%s/state", dir);
	int err;

	options.interactive = false;
	options.host_files = false;
	options.tcg = TCG_SINGLE;
	cache_trim("guest", KEPT_GUESTS);
	if (need_space(given->kernel))
		return -1;
	err = boot(&plain, memory) ?: snapshot_save(given->machine, state);
	machine_stop(given->machine);
	/* QEMU dies without a word if the disk fills under the guest's memory. */
	given->guest_failed = plain.guest_failed && !need_space(given->kernel);
	return err;
}

static char *guest_entry(const struct kernel *kernel,
			 const struct machine_options *options)
{
	__autostrv struct strv argv = {};
	__autobuf struct buf key = {};
	__autofree char *qemu = NULL;
	__autofree char *hash = NULL;

	qemu_machine_args(&argv, kernel, options);
	strv_for_each(arg, &argv)
		key_add(&key, *arg);
	qemu = find_program(argv.v[0]);
	key_add_identity(&key, qemu ?: argv.v[0]);
	/* The guest holds this program, and the host's libraries. */
	key_add_contents(&key, "/proc/self/exe");
	key_add_identity(&key, "/etc/ld.so.cache");
	key_add(&key, kernel->modules);
	key_add_host(&key);
	hash = key_hash(&key);
	return cache_path("guest/%s", hash);
}

/* What QEMU itself has said. Most of its messages start with its name. */
static char *qemu_said(const struct machine *machine)
{
	__autostrv struct strv lines = {};
	struct buf said = {};

	strv_split(&lines, buf_str(&machine->console), "\n");
	strv_for_each(line, &lines)
		if (wildcard_match("qemu*: *", *line) ||
		    skip_prefix(*line, "KVM") ||
		    skip_prefix(*line, "Could not access KVM") ||
		    skip_prefix(*line, "cannot run "))
			buf_printf(&said, "\n%s", *line);
	return buf_take(&said);
}

static int restore(struct boot *how, const char *dir)
{
	__autofree char *memory = xasprintf("%s/memory", dir);
	__autofree char *state = xasprintf("%s/state", dir);
	const struct qemu_files files = { .memory = memory, .restore = true };

	buf_free(&how->machine->console);
	if (qemu_launch(how->machine, how->kernel, how->options, &files))
		return -1;
	return snapshot_load(how->machine, state);
}

/* An entry that QEMU refuses would be refused for ever, so it is made again. */
static int start(struct boot *how)
{
	__autofree char *dir = guest_entry(how->kernel, how->options);
	__autofree char *said = NULL;
	bool was_saved = cache_is_whole(dir);

	if (how->options->cold)
		return boot(how, NULL);
	if (cache_make(dir, fill_guest, how))
		return -1;
	if (!restore(how, dir))
		return 0;
	machine_stop(how->machine);
	said = qemu_said(how->machine);
	/* One that was killed has said nothing, and the entry is not to blame. */
	if (!*said)
		return -1;
	cache_condemn(dir);
	if (!was_saved)
		return fail(
			"QEMU cannot restore the guest that it has just saved; try --cold%s",
			said);
	progress("QEMU refused the saved guest, so it is booted again%s", said);
	return cache_make(dir, fill_guest, how) ?: restore(how, dir);
}

/* A kernel that fails says so on the console. KVM is named by QEMU, or is just silent. */
static bool is_fault_of_kvm(const struct boot *how, const char *said)
{
	if (!how->guest_failed || kvm_unusable() ||
	    strstr(buf_str(&how->machine->console), "Kernel panic"))
		return false;
	return !*said || wildcard_match("*kvm*", said);
}

int machine_start(struct machine *machine, const struct kernel *kernel,
		  const struct machine_options *options)
{
	struct boot how = { machine, kernel, options };
	__autofree char *said = NULL;

	buf_free(&machine->console);
	if (!start(&how))
		return 0;
	machine_stop(machine);
	said = qemu_said(machine);
	if (!is_fault_of_kvm(&how, said))
		return how.guest_failed && *said ?
			       fail("the guest did not start:%s", said) :
			       -1;
	kvm_give_up();
	progress("KVM did not work; using emulation%s", said);
	return machine_start(machine, kernel, options);
}
