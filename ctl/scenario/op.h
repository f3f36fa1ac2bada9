/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The grammar of operations. The language has the steps that the runner takes
 * itself, and ctl/ops/ registers the rest, each with the function that does it.
 */
#ifndef RXERACE_OP_H
#define RXERACE_OP_H

#include "util/util.h"

/* A 32-bit actor can do it. */
#define OP_COMPAT BIT(0)
/* What has to be made anew before the next run. */
#define OP_SOILS_PROCESS BIT(1)
#define OP_SOILS_NETDEVS BIT(2)
#define OP_SOILS_GUEST BIT(3)
/* Its module keeps state, so it is unloaded after each run. */
#define OP_SOILS_MODULE BIT(4)
/* Its result may depend on the size of a GID table. */
#define OP_SEES_GIDS BIT(5)
/* The kernel polls during it, for longer than settling waits. */
#define OP_SLEEPS BIT(6)

/* The steps that the runner takes itself. */
enum control {
	CONTROL_NONE,
	CONTROL_RESUME,
	CONTROL_WAIT,
	CONTROL_INTERRUPT,
	CONTROL_ARM,
	CONTROL_DISARM,
	CONTROL_AWAIT,
	CONTROL_IDLE,
	CONTROL_FIRST,
	CONTROL_LAST,
	CONTROL_HOLD,
	CONTROL_RELEASE,
};

struct call;

/*
 * struct op - an operation
 * @usage: its name and grammar. TYPE is a value or an existing object, +TYPE a
 *	new object, @TYPE an object of any process, and a|b a choice. [word] is
 *	a flag, [key=TYPE] an option, [TYPE] may be left out, TYPE... repeats.
 * @run: called on the actor's thread; NULL if @control is set
 * @fields: the names that a step may check
 * @module: the modules that it needs, with spaces between them
 * @config: a config option that it needs
 * @patience: the least default patience of a scenario that uses it
 */
struct op {
	const char *usage;
	int (*run)(struct call *call);
	unsigned int flags;
	const char *fields;
	const char *module;
	const char *config;
	int patience;
	enum control control;
};

extern const struct op *const __start_rxerace_ops[];
extern const struct op *const __stop_rxerace_ops[];

/* Adds a table that ends with an empty row. The linker gathers them all. */
#define register_ops(table)                                           \
	static const struct op *const table##_entry __used __section( \
		"rxerace_ops") = table

/* The @index'th of all operations, or NULL. */
const struct op *op_at(size_t index);
const struct op *op_find(const char *name);
void op_names(struct strv *names);
/* It gives the result of the actor's earlier step. */
bool op_collects(const struct op *op);
/* It is "first" or "last". */
bool op_ranks(const struct op *op);

#endif
