// SPDX-License-Identifier: GPL-2.0
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "util/file.h"
#include "vm/kernel/ledger.h"

static int compare_lines(const void *a, const void *b)
{
	const struct ledger_line *first = a, *second = b;

	return strcmp(first->path, second->path);
}

void ledger_sort(struct ledger *ledger)
{
	if (ledger->lines.n)
		qsort(ledger->lines.v, ledger->lines.n,
		      sizeof(*ledger->lines.v), compare_lines);
}

const struct ledger_line *ledger_find(const struct ledger *ledger,
				      const char *path)
{
	const struct ledger_line wanted = { .path = (char *)path };

	if (!ledger->lines.n)
		return NULL;
	return bsearch(&wanted, ledger->lines.v, ledger->lines.n,
		       sizeof(wanted), compare_lines);
}

/* A line that is damaged is as good as missing: its file counts as new. */
bool ledger_read(struct ledger *ledger, const char *path)
{
	__autostrv struct strv lines = {};
	__autobuf struct buf text = {};

	if (try_read_file(path, &text))
		return false;
	strv_split(&lines, buf_str(&text), "\n");
	strv_for_each(words, &lines) {
		struct ledger_line *line = vec_push(&ledger->lines);
		char *rest;

		line->version = strtoull(*words, &rest, 16);
		line->text = strtoull(rest, &rest, 16);
		line->path = xstrdup(rest + (*rest == ' '));
	}
	ledger_sort(ledger);
	return true;
}

int ledger_write(const struct ledger *ledger, const char *path)
{
	__autobuf struct buf text = {};

	vec_for_each(line, &ledger->lines)
		buf_printf(&text, "%" PRIx64 " %" PRIx64 " %s\n", line->version,
			   line->text, line->path);
	return write_text(path, buf_str(&text));
}

void ledger_free(struct ledger *ledger)
{
	vec_for_each(line, &ledger->lines)
		free(line->path);
	free(ledger->lines.v);
}
