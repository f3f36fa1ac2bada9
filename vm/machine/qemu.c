// SPDX-License-Identifier: GPL-2.0
/* QEMU's command line. */
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <unistd.h>
#include <x86intrin.h>

#include "util/file.h"
#include "util/spawn.h"
#include "vm/kernel/cache.h"
#include "vm/kernel/config.h"
#include "vm/machine/machine.h"

/*
 * Warnings stay off the slow serial console, because the agent forwards the
 * log. A panic replays it, so a dead guest loses nothing. Expedited grace
 * periods nearly halve the time that a removal takes. A work item that is
 * slow must not have another worker start beside it.
 */
#define COMMAND_LINE                                                           \
	"console=ttyS0 loglevel=4 printk.time=1 oops=panic panic=-1 "          \
	"panic_print=32 panic_console_replay=1 reboot=t nokaslr audit=0 "      \
	"mitigations=off no_timer_check cryptomgr.notests dummy.numdummies=0 " \
	"rcupdate.rcu_expedited=1 rcutree.jiffies_till_first_fqs=0 "           \
	"workqueue.cpu_intensive_thresh_us=0 bonding.max_bonds=0 "             \
	"rtrs_server.sess_queue_depth=8 brd.rd_nr=1 "                          \
	"rcutree.jiffies_till_next_fqs=1 rdinit=/init rxerace_guest=1"

/* The x86-64-v2 baseline, which some distributions' libraries assume. */
#define EMULATED_CPU "qemu64,+ssse3,+sse4.1,+sse4.2,+popcnt"

enum {
	AGENT,
	MONITOR,
	CONSOLE,
	LINKS
};

unsigned int qemu_memory_mb(const struct kernel *kernel)
{
	bool small = kernel->build ? kernel->build->tiny : *kernel->package;

	return small && kernel->flavor != FLAVOR_KMSAN ? 1024 : 2048;
}

/* Detectors that are built in, but off until the command line asks. */
static const char *detector_options(const struct kernel *kernel)
{
	return kernel_has_kmemleak(kernel) ? " kmemleak=on" : "";
}

/* Without ACPI, the firmware lists only one CPU of each socket. */
void qemu_machine_args(struct strv *argv, const struct kernel *kernel,
		       const struct machine_options *options)
{
	add_args(argv, ARGV(getenv("RXERACE_QEMU") ?: "qemu-system-x86_64",
			    "-nodefaults", "-no-user-config", "-no-reboot",
			    "-display", "none", "-nic", "none", "-machine",
			    "pc,memory-backend=ram"));
	add_args(argv, ARGV("-cpu", kvm_unusable() ? EMULATED_CPU : "host"));
	strv_add(argv, "-smp");
	strv_addf(argv, "%d,sockets=%d", options->cpus, options->cpus);
	strv_add(argv, "-m");
	strv_addf(argv, "%u", qemu_memory_mb(kernel));
	add_args(argv, ARGV("-serial", "chardev:console", "-device",
			    "virtio-serial-pci,max_ports=2", "-device",
			    "virtserialport,chardev=agent", "-device",
			    "virtio-9p-pci,fsdev=host,mount_tag=" HOST_TAG));
	strv_add(argv, "-kernel");
	strv_addf(argv, "%s/vmlinuz", kernel->dir);
	strv_add(argv, "-append");
	strv_addf(argv, COMMAND_LINE " log_buf_len=%dM%s %s", GUEST_LOG_MIB,
		  detector_options(kernel), options->append ?: "");
}

/*
 * An emulated guest counts the host's cycles. On a busy host it fails to time
 * them for itself, and falls back to a clock that only ticks.
 */
static void tell_clock_rate(char **command_line)
{
	unsigned long long cycles = __rdtsc();
	double start = now();
	char *old = *command_line;

	usleep(100000);
	cycles = __rdtsc() - cycles;
	*command_line = xasprintf("%s tsc=reliable tsc_early_khz=%.0f", old,
				  (double)cycles / (now() - start) / 1e3);
	free(old);
}

static const char *accelerator(const struct machine_options *options)
{
	if (!kvm_unusable())
		return "kvm";
	return options->tcg == TCG_MULTI ? "tcg,thread=multi" :
					   "tcg,thread=single";
}

static char *escape_commas(const char *path)
{
	struct buf escaped = {};

	for (; *path; path++)
		buf_add(&escaped, *path == ',' ? ",," : path,
			1 + (*path == ','));
	return buf_take(&escaped);
}

/* A restored guest maps the saved memory privately, and so never changes it. */
static void add_memory(struct strv *argv, const struct kernel *kernel,
		       const struct qemu_files *files)
{
	__autofree char *path = escape_commas(files->memory ?: "");

	strv_add(argv, "-object");
	if (files->memory)
		strv_addf(
			argv,
			"memory-backend-file,id=ram,size=%uM,mem-path=%s,share=%s",
			qemu_memory_mb(kernel), path,
			files->restore ? "off" : "on");
	else
		strv_addf(argv, "memory-backend-ram,id=ram,size=%uM",
			  qemu_memory_mb(kernel));
}

static void add_backends(struct strv *argv,
			 const struct machine_options *options,
			 int links[LINKS][2])
{
	__autofree char *empty = cache_path("empty");
	__autofree char *shared =
		escape_commas(options->host_files ? "/" : empty);

	make_directories(empty);
	strv_add(argv, "-fsdev");
	strv_addf(
		argv,
		"local,id=host,path=%s,security_model=none,readonly=on,multidevs=remap",
		shared);
	strv_add(argv, "-chardev");
	strv_addf(argv, "socket,id=agent,fd=%d", links[AGENT][1]);
	strv_add(argv, "-chardev");
	strv_addf(argv, "socket,id=monitor,fd=%d", links[MONITOR][1]);
	add_args(argv, ARGV("-qmp", "chardev:monitor", "-chardev"));
	if (options->interactive)
		strv_add(argv, "stdio,id=console,signal=off");
	else
		strv_addf(argv, "socket,id=console,fd=%d", links[CONSOLE][1]);
}

static __noreturn void exec_qemu(const struct strv *argv, bool interactive,
				 int links[LINKS][2])
{
	for (int i = 0; i < LINKS; i++)
		fcntl(links[i][1], F_SETFD, 0);
	if (!interactive) {
		/* Ctrl-C is for us. QEMU goes when we do. */
		setpgid(0, 0);
		dup2(open("/dev/null", O_RDONLY | O_CLOEXEC), STDIN_FILENO);
		dup2(links[CONSOLE][1], STDOUT_FILENO);
	}
	dup2(links[CONSOLE][1], STDERR_FILENO);
	execvp(argv->v[0], argv->v);
	fprintf(stderr, "cannot run %s: %m; see 'rxerace doctor'\n",
		argv->v[0]);
	_exit(127);
}

int qemu_launch(struct machine *machine, const struct kernel *kernel,
		const struct machine_options *options,
		const struct qemu_files *files)
{
	__autostrv struct strv argv = {};
	int links[LINKS][2];

	for (int i = 0; i < LINKS; i++)
		if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0,
			       links[i]))
			return fail("cannot make a socket pair: %m");
	qemu_machine_args(&argv, kernel, options);
	if (!files->restore && kvm_unusable())
		tell_clock_rate(&argv.v[argv.n - 1]);
	add_args(&argv, ARGV("-accel", accelerator(options)));
	add_memory(&argv, kernel, files);
	add_backends(&argv, options, links);
	add_args(&argv, files->restore ? ARGV("-incoming", "defer") :
					 ARGV("-initrd", files->initramfs));

	machine->pid = fork_dependent(SIGKILL);
	if (!machine->pid)
		exec_qemu(&argv, options->interactive, links);
	for (int i = 0; i < LINKS; i++)
		close(links[i][1]);
	machine->channel.fd = links[AGENT][0];
	machine->monitor.fd = links[MONITOR][0];
	machine->console_fd = links[CONSOLE][0];
	machine->fate = MACHINE_RUNNING;
	return machine->pid < 0 ? -1 : 0;
}
