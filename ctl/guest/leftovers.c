// SPDX-License-Identifier: GPL-2.0
/* Reading the engine's "audit" file. */
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "guest/audit.h"
#include "util/file.h"

static const char *const leftover_names[LEFT_KINDS] = {
	"timer", "work", "thread", "waiting", "device",
};

/* KEY NUMBER [NAME] */
static void take_line(struct leftovers *left, char *line)
{
	const struct {
		const char *key;
		unsigned long *value;
	} counts[] = {
		{ "jiffies", &left->jiffies },
		{ "armings", &left->armings },
		{ "lockdep", &left->lockdep },
		{ "kernel_ids", &left->kernel_ids },
		{ "user_ids", &left->user_ids },
		{ "lost", &left->lost },
	};
	const char *key = strsep(&line, " ");
	unsigned long number = line ? strtoul(line, &line, 10) : 0;

	for (size_t i = 0; i < ARRAY_SIZE(counts); i++)
		if (streq(key, counts[i].key))
			*counts[i].value = number;
	for (int kind = 0; line && kind < LEFT_KINDS; kind++) {
		struct leftover *item;

		if (!streq(key, leftover_names[kind]))
			continue;
		item = vec_push(&left->items);
		item->kind = kind;
		item->number = (long)number;
		copy_string(item->name, line + !!*line, sizeof(item->name));
	}
}

void leftovers_read(struct runner *runner, struct leftovers *left)
{
	__autobuf struct buf text = {};

	if (lseek(runner->audit, 0, SEEK_SET) ||
	    read_fd(runner->audit, &text)) {
		report_fault(runner, 0, "cannot read the engine's audit: %m");
		return;
	}
	for (char *rest = text.data; rest && *rest;)
		take_line(left, strsep(&rest, "\n"));
	if (left->lost)
		report_fault(
			runner, 0,
			"there are more timers or objects than the engine can follow");
}

void leftovers_free(struct leftovers *left)
{
	free(left->items.v);
}
