// SPDX-License-Identifier: GPL-2.0
/* rxerace shell */
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <termios.h>
#include <unistd.h>

#include "cmd/cmd.h"
#include "report/report.h"
#include "running/session.h"
#include "util/file.h"
#include "vm/machine/pack.h"

#define FOREVER 1e9

static void queue_request(struct channel *channel,
			  const struct options *options, bool interactive)
{
	__automessage struct message message = { REQUEST_SHELL, .shell = {} };
	struct shell_request *request = &message.shell;
	__autofree char *own_dir = dir_name(self_path());
	__autobuf struct buf script = {};

	strv_add_all(&request->argv, &options->args);
	if (!options->args.n)
		strv_add(&request->argv,
			 file_exists("/bin/bash") ? "/bin/bash" : "/bin/sh");
	if (!options->args.n && !interactive &&
	    !read_fd(STDIN_FILENO, &script)) {
		strv_add(&request->argv, "-c");
		strv_add(&request->argv, buf_str(&script));
	}
	strv_addf(&request->environment,
		  "PATH=" HOST_MOUNT "%s:" GUEST_PATH ":%s", own_dir,
		  getenv("PATH") ?: "");
	strv_addf(&request->environment, "TERM=%s", getenv("TERM") ?: "dumb");
	strv_add(&request->environment, "HOME=/tmp");
	request->dir = getcwd(NULL, 0) ?: xstrdup("/");
	request->interactive = interactive;
	message_queue(channel, &message);
}

/* Nobody sees the console of a command that is not interactive. */
static void show_reports(const char *log)
{
	__cleanup(report_list_free) struct report_list reports = {};

	reports_from_log(&reports, log);
	vec_for_each(report, &reports)
		if (!report->from_probing)
			progress("the kernel reported:\n%s", report->text);
}

static int report_death(const char *console)
{
	fail("the guest stopped:\n%s", console);
	if (strstr(console, " int3: "))
		progress(
			"QEMU before 8.1 can cause that int3; --tcg single avoids it");
	return EXIT_KERNEL;
}

static int converse(struct machine *machine, bool interactive)
{
	__automessage struct message message = {};

	while (machine_receive(machine, &message, FOREVER)) {
		if (message.kind == MESSAGE_OUTPUT &&
		    print_out(message.plain.text))
			return EXIT_HARNESS;
		if (message.kind == MESSAGE_PROBLEM)
			fail("%s", message.problem.text);
		if (message.kind == MESSAGE_LOG && !interactive)
			show_reports(message.log.text);
		if (message.kind == MESSAGE_DONE)
			return message.done.status < 0 ? EXIT_HARNESS :
							 message.done.status;
	}
	return report_death(buf_str(&machine->console));
}

static int run_shell(struct session *session, const struct options *options)
{
	bool interactive = session->options.interactive;
	__autorun struct run *facts = run_new();
	__cleanup(cpio_free) struct cpio cpio = {};

	if (pack_shell(&cpio, session->kernel))
		return EXIT_HARNESS;
	if (machine_start(&session->machine, session->kernel,
			  &session->options) ||
	    session_unpack(session, &cpio.bytes, facts)) {
		fail("the guest did not start: %s\n%s",
		     run_first_problem(facts),
		     buf_str(&session->machine.console));
		return EXIT_HARNESS;
	}
	queue_request(&session->machine.channel, options, interactive);
	machine_send(&session->machine, FOREVER);
	return converse(&session->machine, interactive);
}

int cmd_shell(const struct options *options)
{
	struct session session = { .options = options->machine };
	__autokernel struct kernel *kernel = NULL;
	struct termios terminal;
	int status;

	kernel = kernel_for(options, NULL, &status);
	if (!kernel)
		return status;
	session.kernel = kernel;
	session.options.host_files = true;
	/* Two programs that poll would each wait a tick for their turn. */
	session.options.tcg = options->machine.tcg ?: TCG_MULTI;
	session.options.interactive = !options->args.n &&
				      !tcgetattr(STDIN_FILENO, &terminal);
	if (session.options.interactive)
		progress(
			"rxe0 is up at 198.51.100.1, the host's files are read-only, and 'exit' ends the guest");
	status = run_shell(&session, options);
	session_end(&session);
	/* QEMU is killed, so it does not put the terminal back itself. */
	if (session.options.interactive) {
		tcsetattr(STDIN_FILENO, TCSANOW, &terminal);
		fcntl(STDIN_FILENO, F_SETFL,
		      fcntl(STDIN_FILENO, F_GETFL) & ~O_NONBLOCK);
	}
	return status;
}
