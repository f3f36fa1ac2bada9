// SPDX-License-Identifier: GPL-2.0
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "cmd/cmd.h"
#include "guest/agent.h"
#include "render/render.h"

#define TAKES_OUTPUT (TAKES_FORMAT | TAKES_OUT)
#define TAKES_SEARCH (TAKES_KERNEL | TAKES_REPEAT | TAKES_JOBS | TAKES_BUDGET)

static const struct subcommand commands[] = {
	{ "run", "[SCENARIO...]", "Run scenarios: names or paths, or else all.",
	  cmd_run,
	  TAKES_KERNEL | TAKES_HERE | TAKES_REPEAT | TAKES_JOBS | TAKES_SHARD |
		  TAKES_AREA | TAKES_VERDICTS | TAKES_OUTPUT,
	  RESULT_FORMATS, 0, -1 },
	{ "merge", "RESULTS...",
	  "Join the results of a run's shards, or give one in another format.",
	  cmd_merge, TAKES_VERDICTS | TAKES_COMPLETE | TAKES_OUTPUT,
	  RESULT_FORMATS, 1, -1 },
	{ "verify", "SCENARIO",
	  "Show that a scenario fails before a patch and passes after it.",
	  cmd_verify,
	  TAKES_KERNEL | TAKES_REPEAT | TAKES_JOBS | TAKES_REVERT |
		  TAKES_REPORT | TAKES_OUTPUT,
	  "text|json|mail", 1, 1 },
	{ "reproduce", "REPORT",
	  "Write a scenario that draws the report in a mail or a log.",
	  cmd_reproduce,
	  TAKES_SEARCH | TAKES_REPRO | TAKES_REPORT | TAKES_OUTPUT,
	  "text|json|mail", 1, 1 },
	{ "review", "--patch FILE...",
	  "Look for what a patch or a series breaks.", cmd_review,
	  TAKES_SEARCH | TAKES_FIRST | TAKES_SHARD | TAKES_PATCHES |
		  TAKES_REPORT | TAKES_OUTPUT,
	  RESULT_FORMATS "|mail", 0, -1 },
	{ "explore", "SCENARIO",
	  "Disturb a sequence at every place that it passes, to find a bug.",
	  cmd_explore,
	  TAKES_SEARCH | TAKES_FIRST | TAKES_SHARD | TAKES_EXPLORE |
		  TAKES_OUTPUT,
	  "text|json", 1, 1 },
	{ "triage", "[REPORT]",
	  "Say, with no guest, what there is for each report in a mailbox or a log.",
	  cmd_triage, TAKES_OUTPUT, "text|json", 0, 1 },
	{ "points", "[FUNCTION]",
	  "List the device points, or the functions under a given one.",
	  cmd_points, TAKES_KERNEL | TAKES_MODULE | TAKES_FORMAT, "text|json",
	  0, 1 },
	{ "coverage", "[WORKLOAD...]",
	  "Show which functions of each module the workloads reach.",
	  cmd_coverage,
	  TAKES_KERNEL | TAKES_JOBS | TAKES_AREA | TAKES_FUNCTIONS |
		  TAKES_FORMAT,
	  "text|json|atlas", 0, -1 },
	{ "check", "SCENARIO...", "Check scenarios for errors, with no guest.",
	  cmd_check, 0, NULL, 0, -1 },
	{ "list", "[SCENARIO...]", "List the scenarios.", cmd_list,
	  TAKES_AREA | TAKES_FORMAT, "text|json", 0, -1 },
	{ "shell", "[-- COMMAND...]",
	  "Open a shell in a guest, with a device and the host's programs.",
	  cmd_shell, TAKES_KERNEL | TAKES_MODULE, NULL, 0, -1 },
	{ "doctor", "", "Say what this machine lacks, and how to get it.",
	  cmd_doctor, 0, NULL, 0, 0 },
	{ "cache", "[list|prune|clear|update]",
	  "Show or empty the cache of kernels and guests.", cmd_cache, 0, NULL,
	  0, 1 },
};

static int print_usage(FILE *to)
{
	fputs("usage: rxerace COMMAND [OPTION...] [ARGUMENT...]\n\n", to);
	for (size_t i = 0; i < ARRAY_SIZE(commands); i++)
		fprintf(to, "  %-10s%s\n", commands[i].name,
			commands[i].summary);
	fputs("\nEach command takes --help. 'rxerace --version' gives the version.\n",
	      to);
	return to == stdout ? EXIT_CLEAN : EXIT_USAGE;
}

static int run_command(const struct subcommand *command, int argc, char **argv)
{
	/* depmod and modprobe are not in an ordinary user's path. */
	__autofree char *path = xasprintf("%s:/usr/sbin:/sbin",
					  getenv("PATH") ?: "/usr/bin:/bin");
	struct options options;
	int status = options_parse(&options, command, argc, argv);

	setenv("PATH", path, 1);
	signal(SIGPIPE, SIG_IGN);
	if (status < 0)
		status = command->run(&options);
	options_free(&options);
	return status;
}

int main(int argc, char **argv)
{
	if (getpid() == 1 && getenv("rxerace_guest"))
		return guest_init();
	if (argc < 2)
		return print_usage(stderr);
	if (streq(argv[1], "--help") || streq(argv[1], "-h") ||
	    streq(argv[1], "help"))
		return print_usage(stdout);
	if (streq(argv[1], "--version"))
		return puts("rxerace " RXERACE_VERSION) < 0;
	for (size_t i = 0; i < ARRAY_SIZE(commands); i++)
		if (streq(argv[1], commands[i].name))
			return run_command(&commands[i], argc - 1, argv + 1);
	fail("no command named '%s'", argv[1]);
	return print_usage(stderr);
}
