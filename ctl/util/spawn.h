/* SPDX-License-Identifier: GPL-2.0 */
/* Running other programs, with no shell. */
#ifndef RXERACE_SPAWN_H
#define RXERACE_SPAWN_H

#include <sys/types.h>

#include "util/util.h"

#define ARGV(...) ((const char *const[]){ __VA_ARGS__, NULL })

/*
 * struct command - a program to run to its end
 * @dir: its working directory, or NULL
 * @output: gets its standard output, or NULL
 * @doing: what to show while it runs and when it fails, or NULL to be silent
 * @with_errors: @output gets its standard error as well
 * @from: a descriptor for its standard input, or NULL
 * @to: one for its standard output instead of @output, or NULL
 */
struct command {
	const char *const *argv;
	const char *dir;
	struct buf *output;
	const char *doing;
	bool with_errors;
	const int *from;
	const int *to;
};

/* Returns 0 if it exits with 0. It does not outlive this process. */
int command_run(const struct command *command);
/* The usual case: the printf format says what it is doing. */
__printf(2, 3) int run_announced(const char *const *argv, const char *fmt, ...);
/* Silent. Appends its standard output to @output. */
int capture(const char *const *argv, struct buf *output);

/*
 * Returns once it has been executed, with 0 or a negative errno. The caller must end it.
 * @output takes all that it prints, and @flags are posix_spawn()'s.
 */
int start_program(pid_t *pid, const char *const *argv, int output, short flags);
/* As fork(), but the child gets @signal when this process dies. */
pid_t fork_dependent(int signal);
/* The exit status, or 128 plus the fatal signal. */
int wait_status(pid_t pid);
void add_args(struct strv *argv, const char *const *more);

#endif
