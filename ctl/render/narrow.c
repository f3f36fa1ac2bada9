// SPDX-License-Identifier: GPL-2.0
/* Scenarios and commands for a mail, from which they must run as they are. */
#include <stdlib.h>
#include <string.h>

#include "render/reply.h"

#define INDENT "  "
#define ROOM (MAIL_WIDTH - strlen(INDENT) - 2)

/* The language joins a line that starts with one of these to the line before. */
static const char *const joints[] = { " -> ", " | ", " under ", " from " };

/* They only describe a scenario. */
static const char *const remarks[] = { "title *", "fix *", "stack *", "#*" };

static char *squeeze(const char *line)
{
	__autostrv struct strv words = {};

	if (strpbrk(line, "\"'"))
		return xstrdup(line);
	strv_split_typed(&words, line);
	return strv_join(&words, " ");
}

/* A star stands for the middle of a long title. */
static void put_bug(struct buf *out, const char *line)
{
	const char *function = strrchr(line, ' ');
	int kept = (int)ROOM - (int)strlen(function) - 2;

	while (kept > 0 && line[kept] != ' ')
		kept--;
	if (kept > (int)strlen("bug"))
		buf_printf(out, "%.*s *%s\n", kept, line, function);
	else
		buf_printf(out, "%s\n", line);
}

/* The last place at which @line can be broken within the room, or NULL. */
static const char *last_joint(const char *line)
{
	const char *last = NULL;

	for (const char *at = line + 1; *at && at <= line + ROOM; at++)
		for (size_t i = 0; i < ARRAY_SIZE(joints); i++)
			if (skip_prefix(at, joints[i]))
				last = at;
	return strpbrk(line, "\"'") ? NULL : last;
}

static void put_long_line(struct buf *out, const char *whole)
{
	__autofree char *squeezed = squeeze(whole);
	const char *line = squeezed, *joint;

	if (matches_any(remarks, whole))
		return;
	if (strlen(line) > ROOM && wildcard_match("bug *", line)) {
		put_bug(out, line);
		return;
	}
	for (; strlen(line) > ROOM && (joint = last_joint(line)); line = joint)
		buf_printf(out, "%.*s\n", (int)(joint - line), line);
	buf_printf(out, "%s\n", line);
}

void put_narrow_scenario(struct buf *out, const char *text)
{
	__autofree char *copy = xstrdup(text);
	__autobuf struct buf lines = {};

	for (char *rest = copy; rest && *rest;) {
		char *line = strsep(&rest, "\n");

		line += strspn(line, " \t");
		for (char *tab;
		     !strpbrk(line, "\"'") && (tab = strchr(line, '\t'));)
			*tab = ' ';
		if (strlen(line) > ROOM)
			put_long_line(&lines, line);
		else
			buf_printf(&lines, "%s\n", line);
	}
	put_indented(out, INDENT, buf_str(&lines));
}

void put_narrow_command(struct buf *out, const struct strv *words)
{
	__autobuf struct buf lines = {};
	size_t column = 0;

	strv_for_each(word, words) {
		__autobuf struct buf quoted = {};

		if ((*word)[strspn(*word, PLAIN_CHARACTERS "./=")])
			put_quoted(&quoted, *word);
		else
			buf_puts(&quoted, *word);
		if (column && column + 1 + quoted.len > ROOM) {
			buf_puts(&lines, " \\\n   ");
			column = 3;
		}
		buf_printf(&lines, "%s%s", column ? " " : "", buf_str(&quoted));
		column += !!column + quoted.len;
	}
	put_lines(out, INDENT, buf_str(&lines));
}
