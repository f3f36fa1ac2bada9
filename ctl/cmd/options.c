// SPDX-License-Identifier: GPL-2.0
/* One table gives each option's parsing, its help and who takes it. */
#include <getopt.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "cmd/cmd.h"
#include "util/spawn.h"
#include "vm/kernel/series.h"

#define DEFAULT_TIMEOUT 30
#define DEFAULT_CPUS 2
#define HELP_COLUMN 22

enum option_id {
	OPT_KERNEL,
	OPT_FLAVOR,
	OPT_CONFIG,
	OPT_PATCH,
	OPT_UNFIX,
	OPT_REVERT,
	OPT_STOCK_RXE,
	OPT_CPUS,
	OPT_TCG,
	OPT_APPEND,
	OPT_COLD,
	OPT_TIMEOUT,
	OPT_MODULE,
	OPT_AREA,
	OPT_FUNCTIONS,
	OPT_HERE,
	OPT_REPEAT,
	OPT_JOBS,
	OPT_SHARD,
	OPT_EXPECT_BUG,
	OPT_KNOWN,
	OPT_BISECT,
	OPT_COMPLETE,
	OPT_AGAINST,
	OPT_WITH,
	OPT_AIM,
	OPT_FIRST,
	OPT_BUDGET,
	OPT_REPRO,
	OPT_FORMAT,
	OPT_REPORT,
	OPT_OUT,
	OPT_HELP,
	OPT_COUNT,
};

static const struct {
	const char *name;
	const char *value;
	unsigned int group;
	const char *help;
} table[OPT_COUNT] = {
	[OPT_KERNEL] = { "kernel", "KERNEL", TAKES_KERNEL,
			 "debian-6.1, debian-6.12 (default), debian-13, newest or a path" },
	[OPT_FLAVOR] = { "flavor", "FLAVOR", TAKES_KERNEL,
			 "stock, kasan, kmsan or auto" },
	[OPT_CONFIG] = { "config", "FILE", TAKES_KERNEL,
			 "build the kernel with this config" },
	[OPT_PATCH] = { "patch", "FILE", TAKES_KERNEL,
			"apply a patch, a mailbox or a folder; may be repeated" },
	[OPT_UNFIX] = { "unfix", NULL, TAKES_KERNEL,
			"first apply the scenario's un-fix" },
	[OPT_REVERT] = { "revert", "FILE", TAKES_REVERT,
			 "the fix to take out: a patch, or a commit of the tree" },
	[OPT_STOCK_RXE] = { "stock-rxe", NULL, TAKES_KERNEL,
			    "use the kernel's own rxe and siw: no device points" },
	[OPT_CPUS] = { "cpus", "N", TAKES_KERNEL,
		       "CPUs in the guest (default 2)" },
	[OPT_TCG] = { "tcg", "THREADS", TAKES_KERNEL,
		      "single or multi (host threads, without KVM)" },
	[OPT_APPEND] = { "append", "TEXT", TAKES_KERNEL,
			 "add to the kernel's command line" },
	[OPT_COLD] = { "cold", NULL, TAKES_KERNEL,
		       "boot each guest; do not restore one" },
	[OPT_TIMEOUT] = { "timeout", "SECONDS", TAKES_KERNEL,
			  "how long a step may take to settle (default 30)" },
	[OPT_MODULE] = { "module", "NAME", TAKES_MODULE,
			 "build this module if the kernel lacks it; may be repeated" },
	[OPT_AREA] = { "area", "NAME", TAKES_AREA,
		       "take only this area's scenarios; may be repeated" },
	[OPT_FUNCTIONS] = { "functions", "MODULE", TAKES_FUNCTIONS,
			    "list its functions too; may be repeated" },
	[OPT_HERE] = { "here", NULL, TAKES_HERE,
		       "use this kernel, which must be a guest's" },
	[OPT_REPEAT] = { "repeat", "N", TAKES_REPEAT,
			 "how many times to run each scenario" },
	[OPT_JOBS] = { "jobs", "N", TAKES_JOBS,
		       "also -j: how many guests to run at once" },
	[OPT_SHARD] = { "shard", "I/N", TAKES_SHARD,
			"do only part I of N, counting from 1" },
	[OPT_EXPECT_BUG] = { "expect-bug", NULL, TAKES_VERDICTS,
			     "exit with 0 only if every run reproduces" },
	[OPT_KNOWN] = { "known", "FILE", TAKES_VERDICTS,
			"open bugs, which do not fail the run" },
	[OPT_BISECT] = { "bisect", NULL, TAKES_VERDICTS,
			 "exit as 'git bisect run' expects" },
	[OPT_COMPLETE] = { "complete", NULL, TAKES_COMPLETE,
			   "refuse a lone shard of a run that had several" },
	[OPT_AGAINST] = { "against", "KIND", TAKES_EXPLORE,
			  "removal (default), steps, errors or all" },
	[OPT_WITH] = { "with", "STEP", TAKES_EXPLORE,
		       "race this step, not a removal" },
	[OPT_AIM] = { "aim", "FUNCTION", TAKES_EXPLORE,
		      "try the places in it first; more may follow" },
	[OPT_FIRST] = { "first", NULL, TAKES_FIRST,
			"stop at the first finding" },
	[OPT_BUDGET] = { "budget", "SECONDS", TAKES_BUDGET,
			 "try no more places after this" },
	[OPT_REPRO] = { "repro", "FILE", TAKES_REPRO,
			"the reporter's C source or program, for the guest" },
	[OPT_FORMAT] = { "format", "FORMAT", TAKES_FORMAT, NULL },
	[OPT_REPORT] = { "report", "FILE", TAKES_REPORT,
			 "the mail that --format mail answers" },
	[OPT_OUT] = { "out", "DIR", TAKES_OUT,
		      "also write the results into this folder" },
	[OPT_HELP] = { "help", NULL, ~0U, "show this" },
};

static bool is_taken(const struct subcommand *command, int id)
{
	return id == OPT_HELP || command->takes & table[id].group;
}

static void print_help(const struct subcommand *command)
{
	printf("usage: rxerace %s [OPTION...] %s\n\n%s\n\n", command->name,
	       command->args, command->summary);
	for (int id = 0; id < OPT_COUNT; id++) {
		int width;

		if (!is_taken(command, id))
			continue;
		width = printf("  --%s %s", table[id].name,
			       table[id].value ?: "");
		printf("%*s%s\n", HELP_COLUMN - width, "",
		       table[id].help ?: command->formats);
	}
}

static int read_count(int id, const char *text, int max, int *count)
{
	long long value;

	if (!parse_number(text, &value) || value < 1 || value > max)
		return fail("--%s takes a number from 1 to %d, not '%s'",
			    table[id].name, max, text);
	*count = (int)value;
	return 0;
}

static int read_shard(struct options *options, const char *text)
{
	__autofree char *index = xstrndup(text, strcspn(text, "/"));

	if (!strchr(text, '/'))
		return fail("--shard takes I/N, such as 1/4, not '%s'", text);
	if (read_count(OPT_SHARD, strchr(text, '/') + 1, 100000,
		       &options->shards))
		return -1;
	return read_count(OPT_SHARD, index, options->shards, &options->shard);
}

static int read_tcg(struct machine_options *machine, const char *text)
{
	if (!strieq(text, "single") && !strieq(text, "multi"))
		return fail("--tcg takes single or multi, not '%s'", text);
	machine->tcg = strieq(text, "multi") ? TCG_MULTI : TCG_SINGLE;
	return 0;
}

static int read_against(struct options *options, const char *text)
{
	static const char *const kinds[] = { "removal", "steps", "errors" };
	__autostrv struct strv words = {};

	strv_split(&words, text, ",");
	if (!words.n)
		strv_add(&words, text);
	strv_for_each(word, &words) {
		unsigned int named = 0;

		for (size_t i = 0; i < ARRAY_SIZE(kinds); i++)
			if (strieq(*word, kinds[i]) || strieq(*word, "all"))
				named |= BIT(i);
		if (!named)
			return fail(
				"--against takes removal, steps, errors or all, not '%s'",
				*word);
		options->against |= named;
	}
	return 0;
}

/* A frame may be pasted as it is, with its offset. */
static int read_aim(struct options *options, const char *text)
{
	__autostrv struct strv words = {};

	strv_split(&words, text, ", \t");
	strv_for_each(word, &words) {
		(*word)[strcspn(*word, "+.(")] = '\0';
		if (!**word)
			return fail("--aim takes a function, not '%s'", text);
		strv_add_unique(&options->aim, *word);
	}
	return words.n ? 0 : fail("--aim takes a function");
}

/* In "SCENARIO --aim F G" and in "--aim F G SCENARIO", G is an aim too. */
static int read_more_aims(struct options *options)
{
	__autostrv struct strv args = take_over(&options->args);
	size_t scenario = args.n - 1;

	strv_for_each(word, &options->words) {
		if (skip_prefix(*word, "--aim"))
			break;
		if (word > options->words.v + 1 && streq(*word, args.v[0]))
			scenario = 0;
	}
	strv_add(&options->args, args.v[scenario]);
	for (size_t i = 0; i < args.n; i++)
		if (i != scenario && read_aim(options, args.v[i]))
			return -1;
	return 0;
}

static int set_exit_mode(struct options *options, enum exit_mode mode)
{
	if (options->exit_mode && options->exit_mode != mode)
		return fail("--expect-bug and --bisect do not go together");
	options->exit_mode = mode;
	options->kernel.rebuild = mode == EXIT_FOR_BISECT;
	return 0;
}

static int set_kernel_option(struct options *options, int id, const char *value)
{
	options->chose_kernel |= id != OPT_TIMEOUT;
	switch (id) {
	case OPT_KERNEL:
		options->kernel.name = value;
		options->named_kernel = true;
		return 0;
	case OPT_FLAVOR:
		options->kernel.flavor = flavor_by_name(value);
		options->auto_flavor = strieq(value, "auto");
		if (options->kernel.flavor != NONE || options->auto_flavor)
			return 0;
		return fail(
			"--flavor takes stock, kasan, kmsan or auto, not '%s'",
			value);
	case OPT_CONFIG:
		options->kernel.config = value;
		return 0;
	case OPT_PATCH:
		strv_add(&options->patches, value);
		return 0;
	case OPT_UNFIX:
		options->unfix = true;
		return 0;
	case OPT_STOCK_RXE:
		options->kernel.stock_rxe = true;
		return 0;
	case OPT_CPUS:
		return read_count(id, value, 16, &options->machine.cpus);
	case OPT_TCG:
		return read_tcg(&options->machine, value);
	case OPT_APPEND:
		options->machine.append = value;
		return 0;
	case OPT_COLD:
		options->machine.cold = true;
		return 0;
	default:
		return read_count(id, value, 3600, &options->machine.timeout);
	}
}

static int set_option(struct options *options, int id, const char *value)
{
	switch (id) {
	case OPT_MODULE:
		strv_add(&options->modules, value);
		return 0;
	case OPT_AREA:
		strv_add(&options->areas, value);
		return 0;
	case OPT_FUNCTIONS:
		strv_add(&options->functions_of, value);
		return 0;
	case OPT_HERE:
		options->here = true;
		return 0;
	case OPT_REPEAT:
		return read_count(id, value, 10000000, &options->repeat);
	case OPT_JOBS:
		return read_count(id, value, 256, &options->jobs);
	case OPT_SHARD:
		return read_shard(options, value);
	case OPT_EXPECT_BUG:
		return set_exit_mode(options, EXIT_EXPECT_BUG);
	case OPT_BISECT:
		return set_exit_mode(options, EXIT_FOR_BISECT);
	case OPT_COMPLETE:
		options->complete = true;
		return 0;
	case OPT_KNOWN:
		options->known = value;
		return 0;
	case OPT_AGAINST:
		return read_against(options, value);
	case OPT_AIM:
		return read_aim(options, value);
	case OPT_FIRST:
		options->first = true;
		return 0;
	case OPT_WITH:
		strv_add(&options->with, value);
		return 0;
	case OPT_BUDGET:
		return read_count(id, value, 10000000, &options->budget);
	case OPT_REVERT:
		strv_add(&options->reverts, value);
		return 0;
	case OPT_REPRO:
		options->repro = value;
		return 0;
	case OPT_REPORT:
		options->report = value;
		return 0;
	case OPT_FORMAT:
		options->format = value;
		return 0;
	case OPT_OUT:
		options->out = value;
		return *value ? 0 : fail("--out takes a folder");
	default:
		return set_kernel_option(options, id, value);
	}
}

/* "--patch *.patch" gives the option only the first of them. */
static int take_stray_patches(struct options *options,
			      const struct subcommand *command)
{
	static const char *const patterns[] = { "*.patch", "*.diff",
						"*.patch.gz" };

	if (command->takes & TAKES_PATCHES) {
		strv_add_all(&options->patches, &options->args);
		strv_free(&options->args);
	}
	strv_for_each(arg, &options->args)
		if ((options->patches.n || options->reverts.n) &&
		    matches_any(patterns, *arg))
			return fail(
				"--%s takes one path, and '%s' is left over, as from a shell glob. Give their folder, or the option before each.",
				options->patches.n ? "patch" : "revert", *arg);
	return 0;
}

static int check_options(const struct options *options,
			 const struct subcommand *command)
{
	__autostrv struct strv formats = {};
	int count = (int)options->args.n;

	strv_split(&formats, command->formats ?: "text", "|");
	if (!strv_has(&formats, options->format))
		return fail("--format takes %s, not '%s'", command->formats,
			    options->format);
	if (options->here && (options->chose_kernel || options->jobs > 1))
		return fail(
			"--here uses this kernel as it is, so it takes no kernel options and no -j");
	if (count < command->min_args ||
	    (command->max_args >= 0 && count > command->max_args))
		return fail("usage: rxerace %s [OPTION...] %s", command->name,
			    command->args);
	return 0;
}

int options_parse(struct options *options, const struct subcommand *command,
		  int argc, char **argv)
{
	struct option taken[OPT_COUNT + 1] = {};
	int count = 0, id;

	*options = (struct options){
		.kernel = { .name = "debian-6.12", .flavor = NONE },
		.machine = { .cpus = DEFAULT_CPUS, .timeout = DEFAULT_TIMEOUT },
		.jobs = 1,
		.shard = 1,
		.shards = 1,
		.format = "text",
	};
	strv_add(&options->words, "rxerace");
	add_args(&options->words, (const char *const *)argv);
	for (id = 0; id < OPT_COUNT; id++)
		if (is_taken(command, id))
			taken[count++] = (struct option){ table[id].name,
							  !!table[id].value,
							  NULL, id };

	argv[0] = "rxerace";
	while ((id = getopt_long(argc, argv,
				 command->takes & TAKES_JOBS ? "hj:" : "h",
				 taken, NULL)) >= 0) {
		if (id == 'h' || id == OPT_HELP) {
			print_help(command);
			return EXIT_CLEAN;
		}
		if (id == '?')
			fail("see 'rxerace %s --help'", command->name);
		if (id == '?' ||
		    set_option(options, id == 'j' ? OPT_JOBS : id, optarg))
			return EXIT_USAGE;
	}
	add_args(&options->args, (const char *const *)argv + optind);
	if (take_stray_patches(options, command))
		return EXIT_USAGE;
	if (options->aim.n && options->args.n > 1 && read_more_aims(options))
		return EXIT_USAGE;
	/* On a kernel that cannot show the bug, every commit would be good. */
	options->auto_flavor |= options->exit_mode == EXIT_FOR_BISECT &&
				options->kernel.flavor == NONE;
	if (check_options(options, command) || check_report(options) ||
	    series_gather(&options->patches) ||
	    series_gather(&options->reverts))
		return EXIT_USAGE;
	return -1;
}

void options_free(struct options *options)
{
	strv_free(&options->patches);
	strv_free(&options->reverts);
	strv_free(&options->with);
	strv_free(&options->aim);
	strv_free(&options->modules);
	strv_free(&options->areas);
	strv_free(&options->functions_of);
	strv_free(&options->args);
	strv_free(&options->words);
}
