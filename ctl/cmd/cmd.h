/* SPDX-License-Identifier: GPL-2.0 */
/* The subcommands, and the options that they share. */
#ifndef RXERACE_CMD_H
#define RXERACE_CMD_H

#include "result/suite.h"
#include "vm/machine/machine.h"

/* Which options a command takes. */
#define TAKES_KERNEL BIT(0)
#define TAKES_HERE BIT(1)
#define TAKES_REPEAT BIT(2)
#define TAKES_JOBS BIT(3)
#define TAKES_VERDICTS BIT(4)
#define TAKES_FORMAT BIT(5)
#define TAKES_OUT BIT(6)
#define TAKES_EXPLORE BIT(7)
#define TAKES_SHARD BIT(8)
#define TAKES_MODULE BIT(9)
#define TAKES_AREA BIT(10)
#define TAKES_FUNCTIONS BIT(11)
#define TAKES_BUDGET BIT(12)
#define TAKES_FIRST BIT(13)
#define TAKES_REPORT BIT(14)
#define TAKES_REPRO BIT(15)
#define TAKES_REVERT BIT(16)
/* Its arguments are more patches, as from a shell glob. */
#define TAKES_PATCHES BIT(17)
#define TAKES_COMPLETE BIT(18)

/* What "explore" disturbs a sequence with. */
#define AGAINST_REMOVAL BIT(0)
#define AGAINST_STEPS BIT(1)
#define AGAINST_ERRORS BIT(2)

/*
 * struct options - a parsed command line
 * @auto_flavor: each scenario gets a flavor that can show its bug
 * @repeat: 0 if it was not given
 * @shard: from 1 to @shards
 * @against: 0 if it was not given
 * @budget: seconds, or 0 for no limit
 * @words: the whole command line
 */
struct options {
	struct kernel_options kernel;
	struct machine_options machine;
	struct strv patches;
	struct strv reverts;
	bool named_kernel;
	bool auto_flavor;
	bool unfix;
	bool here;
	bool chose_kernel;
	int repeat;
	int jobs;
	int shard;
	int shards;
	enum exit_mode exit_mode;
	const char *known;
	const char *format;
	const char *out;
	const char *report;
	const char *repro;
	struct strv with;
	unsigned int against;
	struct strv aim;
	bool first;
	bool complete;
	struct strv modules;
	struct strv areas;
	struct strv functions_of;
	int budget;
	struct strv args;
	struct strv words;
};

/*
 * struct subcommand - one command
 * @formats: those that --format takes, joined by '|'
 * @max_args: -1 for any number
 */
struct subcommand {
	const char *name;
	const char *args;
	const char *summary;
	int (*run)(const struct options *options);
	unsigned int takes;
	const char *formats;
	int min_args;
	int max_args;
};

/* options.c. Returns -1 to go on, or the status to exit with. */
int options_parse(struct options *options, const struct subcommand *command,
		  int argc, char **argv);
void options_free(struct options *options);

/* common.c */
#define SHIPPED_RACES "races"
#define SHIPPED_WORKLOADS "workloads"

/*
 * Reads the names or paths in @options, or else all that are @shipped, and keeps
 * those of the areas in @options. Reports every bad one.
 */
int scenarios_choose(struct scenario_list *scenarios,
		     const struct options *options, const char *shipped);
int scenario_read_one(struct scenario_list *scenarios,
		      const struct strv *names);
/* The patches for @scenario: its un-fix if @unfix, then @more. */
void patches_for(struct strv *patches, const struct scenario *scenario,
		 bool unfix, const struct strv *more);
/* The kernel options for @scenario, which may be NULL, with "auto" made definite. */
struct kernel_options kernel_options_for(const struct options *options,
					 const struct scenario *scenario);
/* NULL if the scenario's un-fix applies, otherwise why not. Caller frees. */
char *unfix_problem(const struct options *options,
		    const struct scenario *scenario, int *status);
/* Builds those that @options or @scenario, which may be NULL, ask for. */
int add_needed_modules(const struct options *options, struct kernel *kernel,
		       const struct scenario *scenario);
/* As kernel_get(), with the un-fix that @options ask for; says how it will run. */
struct kernel *kernel_for(const struct options *options,
			  const struct scenario *scenario, int *status);
void announce_accelerator(void);
bool in_shard(const struct options *options, size_t index);
/* Writes to standard output. Returns -1 if that fails. */
int print_out(const char *text);

/* output.c */
/* A suite that names the command, and @kernel and @scenario if they are not NULL. */
struct suite *suite_for(const struct options *options,
			const struct kernel *kernel,
			const struct scenario *scenario);
/* Prints @object as JSON if that is wanted, and otherwise @text. */
int print_either(const struct options *options, const struct codec *codec,
		 const void *object, const struct buf *text);

/* Writes @finding's scenario as NAME.race, into --out with its result, or else here. */
int save_finding(const struct options *options, const struct kernel *kernel,
		 struct finding *finding, const char *name);

/* reply.c */
int check_report(const struct options *options);

/* outdir.c: what --out holds. */
int out_save_result(const struct options *options, const struct result *result,
		    const struct scenario *scenario,
		    const struct kernel *kernel);
/* For a result that was read back. @from is its own --out folder, or NULL. */
int out_copy_result(const char *dir, const struct result *result,
		    const char *from);
int out_save_suite(const char *dir, const struct suite *suite);

int cmd_cache(const struct options *options);
int cmd_check(const struct options *options);
int cmd_coverage(const struct options *options);
int cmd_doctor(const struct options *options);
int cmd_explore(const struct options *options);
int cmd_list(const struct options *options);
int cmd_points(const struct options *options);
int cmd_merge(const struct options *options);
int cmd_reproduce(const struct options *options);
int cmd_review(const struct options *options);
int cmd_run(const struct options *options);
int cmd_shell(const struct options *options);
int cmd_triage(const struct options *options);
int cmd_verify(const struct options *options);

#endif
