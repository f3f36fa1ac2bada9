// SPDX-License-Identifier: GPL-2.0
/* Asking kmemleak what has leaked; see Documentation/dev-tools/kmemleak.rst. */
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "guest/audit.h"
#include "util/file.h"

#define KMEMLEAK "/sys/kernel/debug/kmemleak"
#define ENTRY_START "unreferenced object "
#define MODULE_ADDRESS "0xffffffff"
/* MSECS_MIN_AGE in mm/kmemleak.c, and a margin. A younger object is not shown. */
#define MIN_AGE_SECONDS 5.1
#define MAX_ENTRIES 64

/* This is the default, and is refused once kmemleak has been disabled. */
bool kmemleak_is_on(void)
{
	return !write_to_path(KMEMLEAK, "stack=on");
}

/* The modules' symbols come after all of the kernel's own. */
void keep_module_symbols(struct buf *symbols)
{
	__autobuf struct buf all = {};
	const char *first;

	try_read_file("/proc/kallsyms", &all);
	first = strstr(buf_str(&all), "\t[");
	while (first && first > all.data && first[-1] != '\n')
		first--;
	buf_puts(symbols, first ?: "");
}

/* Appends what %pS would have printed while the module was loaded. */
static bool put_symbol(struct buf *out, const struct buf *symbols,
		       unsigned long address)
{
	unsigned long start = 0, end = ~0UL;
	const char *name = NULL;
	int len;

	for (const char *line = buf_str(symbols); *line;
	     line = strchrnul(line, '\n'), line += !!*line) {
		char *rest;
		unsigned long value = strtoul(line, &rest, 16);

		if (value >= address && value < end)
			end = value;
		if (value < address && value > start &&
		    (skip_prefix(rest, " t ") || skip_prefix(rest, " T "))) {
			start = value;
			name = rest + strlen(" t ");
		}
	}
	if (!name || end == ~0UL)
		return false;
	len = (int)strcspn(name, "\t\n");
	buf_printf(out, "%.*s+%#lx/%#lx %.*s\n", len, name, address - start,
		   end - start, (int)strcspn(name + len + 1, "\n"),
		   name + len + 1);
	return true;
}

/* A frame in a module that has gone is a bare address, at the end of its line. */
static void put_line(struct buf *out, const char *line,
		     const struct buf *symbols)
{
	const char *word = strrchr(line, ' ');

	if (word && skip_prefix(word + 1, MODULE_ADDRESS)) {
		buf_add(out, line, word + 1 - line);
		line = word + 1;
		if (put_symbol(out, symbols, strtoul(line, NULL, 16)))
			return;
	}
	buf_printf(out, "%s\n", line);
}

static bool is_new(const struct runner *runner, const char *entry)
{
	const char *born = strstr(entry, ", jiffies ");

	return !born || strtoul(born + strlen(", jiffies "), NULL, 10) >=
				runner->baseline.jiffies;
}

static void put_new_entries(struct buf *out, const struct runner *runner,
			    char *rest, const struct buf *symbols)
{
	bool wanted = false;
	int count = 0;

	while (rest && *rest) {
		if (skip_prefix(rest, ENTRY_START))
			wanted = is_new(runner, rest) && count++ < MAX_ENTRIES;
		if (wanted)
			put_line(out, strsep(&rest, "\n"), symbols);
		else
			strsep(&rest, "\n");
	}
}

/* An object is shown once it is old enough, and a second scan finds it unchanged. */
void report_memory_leaks(struct runner *runner, const struct buf *symbols,
			 double quiet_since)
{
	__autobuf struct buf found = {};
	__autobuf struct buf text = {};
	int err = write_to_path(KMEMLEAK, "scan");
	double left = quiet_since + MIN_AGE_SECONDS - now();

	if (left > 0)
		usleep((useconds_t)(left * 1e6));
	if (err || write_to_path(KMEMLEAK, "scan") ||
	    try_read_file(KMEMLEAK, &found)) {
		report_fault(runner, 0, "kmemleak has turned itself off");
		return;
	}
	put_new_entries(&text, runner, found.data, symbols);
	catch_up(runner);
	tell_host(runner, MESSAGE_KMEMLEAK, .plain = { buf_str(&text) });
}
