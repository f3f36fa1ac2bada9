// SPDX-License-Identifier: GPL-2.0
#include <ctype.h>
#include <string.h>

#include "scenario/op.h"

static const struct op control_ops[] = {
	{ "resume", .control = CONTROL_RESUME },
	{ "wait", .control = CONTROL_WAIT },
	{ "interrupt", .control = CONTROL_INTERRUPT },
	{ "arm POINT [any]", .control = CONTROL_ARM },
	{ "disarm POINT", .control = CONTROL_DISARM },
	{ "await POINT", .control = CONTROL_AWAIT },
	{ "idle SECONDS", .control = CONTROL_IDLE },
	{ "first", .control = CONTROL_FIRST },
	{ "last", .control = CONTROL_LAST },
	{ "hold WORD", .control = CONTROL_HOLD },
	{ "release WORD", .control = CONTROL_RELEASE },
	{}
};
register_ops(control_ops);

const struct op *op_at(size_t index)
{
	for (const struct op *const *table = __start_rxerace_ops;
	     table < __stop_rxerace_ops; table++)
		for (const struct op *op = *table; op->usage; op++)
			if (!index--)
				return op;
	return NULL;
}

const struct op *op_find(const char *name)
{
	int initial = tolower((unsigned char)*name);
	size_t len = strlen(name);

	for (const struct op *const *table = __start_rxerace_ops;
	     table < __stop_rxerace_ops; table++)
		for (const struct op *op = *table; op->usage; op++)
			if (*op->usage == initial &&
			    !strncasecmp(op->usage, name, len) &&
			    strcspn(op->usage, " ") == len)
				return op;
	return NULL;
}

void op_names(struct strv *names)
{
	const struct op *op;

	for (size_t i = 0; (op = op_at(i)); i++)
		strv_addf(names, "%.*s", (int)strcspn(op->usage, " "),
			  op->usage);
}

bool op_collects(const struct op *op)
{
	return op->control == CONTROL_RESUME || op->control == CONTROL_WAIT ||
	       op->control == CONTROL_INTERRUPT;
}

bool op_ranks(const struct op *op)
{
	return op->control == CONTROL_FIRST || op->control == CONTROL_LAST;
}
