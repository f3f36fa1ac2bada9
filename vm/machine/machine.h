/* SPDX-License-Identifier: GPL-2.0 */
/* A running guest with its agent ready, or an agent on this very kernel. */
#ifndef RXERACE_MACHINE_H
#define RXERACE_MACHINE_H

#include <sys/types.h>

#include "protocol/layout.h"
#include "protocol/message.h"
#include "vm/kernel/kernel.h"
#include "vm/machine/host.h"

/*
 * By default, emulated CPUs take turns on one host thread. With a thread each,
 * QEMU before 8.1 can keep a stale translation of code that the kernel is
 * patching, and the guest dies of a breakpoint that is no longer there.
 */
enum tcg_threads {
	TCG_DEFAULT,
	TCG_SINGLE,
	TCG_MULTI
};

/*
 * struct machine_options - how to run a guest
 * @timeout: seconds that a step may take to settle
 * @append: more of the kernel's command line, or NULL
 * @cold: boot it, and neither save nor restore
 * @tcg: how emulated CPUs share the host
 * @host_files: it may mount the host's root, read-only
 * @interactive: its console is our terminal
 */
struct machine_options {
	int cpus;
	int timeout;
	const char *append;
	bool cold;
	enum tcg_threads tcg;
	bool host_files;
	bool interactive;
};

enum machine_fate {
	MACHINE_RUNNING,
	MACHINE_SILENT,
	MACHINE_DEAD
};

/*
 * struct machine - one guest
 * @console: the end of what the console has shown, and QEMU's own messages
 * @is_here: @pid is an agent on this kernel, not QEMU
 */
struct machine {
	pid_t pid;
	struct channel channel;
	struct channel monitor;
	int console_fd;
	struct buf console;
	enum machine_fate fate;
	bool is_here;
};

/* Both report a failure, after which @machine->console may say more. */
int machine_start(struct machine *machine, const struct kernel *kernel,
		  const struct machine_options *options);
int machine_start_here(struct machine *machine);
/* Replaces @message. False, with a fate, if it dies or is silent for @seconds. */
bool machine_receive(struct machine *machine, struct message *message,
		     double seconds);
/* Sends what is queued on its channel, or sets a fate and returns -1. */
int machine_send(struct machine *machine, double seconds);
void machine_stop(struct machine *machine);

/* qemu.c */
struct qemu_files {
	const char *initramfs;
	const char *memory;
	bool restore;
};

unsigned int qemu_memory_mb(const struct kernel *kernel);
/* The arguments that a saved guest depends on. */
void qemu_machine_args(struct strv *argv, const struct kernel *kernel,
		       const struct machine_options *options);
int qemu_launch(struct machine *machine, const struct kernel *kernel,
		const struct machine_options *options,
		const struct qemu_files *files);

/* snapshot.c: the devices' state. The memory is in a file of its own. */
int snapshot_save(struct machine *machine, const char *path);
int snapshot_load(struct machine *machine, const char *path);

#endif
