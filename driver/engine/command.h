/* SPDX-License-Identifier: GPL-2.0 */
/* The commands, as text. The caller has begun a visit. */
#ifndef RXERACE_COMMAND_H
#define RXERACE_COMMAND_H

#include <linux/types.h>

struct request;

/*
 * struct command - a file of its own, and a verb of the control file
 * @name: NULL at the end of the table
 * @run: takes the text of the arguments, and may overwrite it
 * @control_only: it needs a session, and so has no file
 */
struct command {
	const char *name;
	int (*run)(struct request *req, char *text);
	bool control_only;
};

extern const struct command rxerace_commands[];

/* Runs the command that the first word of @text names. */
int rxerace_run_verb(struct request *req, char *text);

#endif
