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
/* It ends an object, or the use of one, which makes it a likely rival. */
#define OP_ENDS BIT(7)
/* It only looks at objects, and so may find one that has just ended. */
#define OP_LOOKS BIT(8)
/* A device is not the same after it. */
#define OP_SOILS_DEVICES BIT(9)
/* It leaves memory in its process, which only a few of a sweep's runs may share. */
#define OP_SOILS_HEAP BIT(10)
/* Once it has succeeded, its first operand's name stands for nothing. */
#define OP_FORGETS BIT(11)
/* Its object no longer rests on the one that it was made on. */
#define OP_MOVES BIT(12)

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
 * @rival: how to race it against other steps, or NULL. Steps are joined by ';'.
 *	'*' is any object that fits, KIND is that object's kind, ADDR the latest
 *	address that it was given, OTHER the newest other object that fits, and DEV
 *	the first device.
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
	const char *rival;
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
