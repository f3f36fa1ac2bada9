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
#include "util/file.h"
#include "vm/machine/pack.h"

#define FOREVER 1e9

static struct json_object *make_request(const struct options *options,
					bool interactive)
{
	struct json_object *request = message_new("shell");
	__autofree char *own_dir = dir_name(self_path());
	__autofree char *dir = getcwd(NULL, 0);
	__autostrv struct strv environment = {};
	__autostrv struct strv argv = {};
	__autobuf struct buf script = {};

	strv_add_all(&argv, &options->args);
	if (!argv.n)
		strv_add(&argv,
			 file_exists("/bin/bash") ? "/bin/bash" : "/bin/sh");
	if (!options->args.n && !interactive &&
	    !read_fd(STDIN_FILENO, &script)) {
		strv_add(&argv, "-c");
		strv_add(&argv, buf_str(&script));
	}
	strv_addf(&environment, "PATH=" HOST_MOUNT "%s:" GUEST_PATH ":%s",
		  own_dir, getenv("PATH") ?: "");
	strv_addf(&environment, "TERM=%s", getenv("TERM") ?: "dumb");
	strv_add(&environment, "HOME=/tmp");
	set_strings(request, "argv", &argv);
	set_strings(request, "environment", &environment);
	set_text(request, "dir", dir ?: "/");
	set_bool(request, "interactive", interactive);
	return request;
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
	for (;;) {
		__autojson struct json_object *message =
			machine_receive(machine, FOREVER);
		const char *text = get_text(message, "text");

		if (!message)
			return report_death(buf_str(&machine->console));
		if (text_is(message, "is", "output") && print_out(text))
			return EXIT_HARNESS;
		if (text_is(message, "is", "problem"))
			fail("%s", text);
		if (text_is(message, "is", "log") && !interactive)
			show_reports(text);
		if (text_is(message, "is", "done"))
			return get_int(message, "status") < 0 ?
				       EXIT_HARNESS :
				       (int)get_int(message, "status");
	}
}

static int run_shell(struct session *session, const struct options *options)
{
	bool interactive = session->options.interactive;
	__autojson struct json_object *facts = run_new();
	__cleanup(cpio_free) struct cpio cpio = {};

	if (pack_shell(&cpio, session->kernel))
		return EXIT_HARNESS;
	if (machine_start(&session->machine, session->kernel,
			  &session->options) ||
	    session_unpack(session, &cpio.bytes, facts)) {
		fail("the guest did not start: %s\n%s",
		     get_text(item_of(facts, "problems", 0), "text"),
		     buf_str(&session->machine.console));
		return EXIT_HARNESS;
	}
	channel_queue(&session->machine.channel,
		      make_request(options, interactive));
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
