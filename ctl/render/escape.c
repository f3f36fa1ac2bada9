// SPDX-License-Identifier: GPL-2.0
/* Keeping a user's or a kernel's text as text, in a terminal and in markup. */
#include <stdlib.h>
#include <string.h>

#include "render/render.h"

static void put_visibly(struct buf *out, unsigned char c)
{
	if ((c < ' ' && c != '\t' && c != '\n') || c == 0x7f)
		buf_printf(out, "\\x%02x", c);
	else
		buf_add(out, &c, 1);
}

void put_lines(struct buf *out, const char *prefix, const char *raw)
{
	__autofree char *valid = valid_utf8(raw);

	for (const char *text = valid; *text;) {
		buf_puts(out, prefix);
		for (; *text && *text != '\n'; text++)
			put_visibly(out, *text);
		buf_puts(out, "\n");
		text += !!*text;
	}
}

void put_indented(struct buf *out, const char *prefix, const char *raw)
{
	while (*raw) {
		size_t len = strcspn(raw, "\n");
		__autofree char *line = xasprintf("%.*s\n", (int)len, raw);

		put_lines(out, len ? prefix : "", line);
		raw += len + !!raw[len];
	}
}

void put_wrapped(struct buf *out, const char *prefix, const char *text)
{
	size_t room = MAIL_WIDTH - strlen(prefix), column = 0;
	__autostrv struct strv words = {};
	__autobuf struct buf lines = {};

	strv_split(&words, text, " ");
	strv_for_each(word, &words) {
		if (column && column + 1 + strlen(*word) > room) {
			buf_puts(&lines, "\n");
			column = 0;
		}
		buf_printf(&lines, "%s%s", column ? " " : "", *word);
		column += !!column + strlen(*word);
	}
	put_lines(out, prefix, buf_str(&lines));
}

void put_quoted(struct buf *out, const char *word)
{
	buf_puts(out, "'");
	for (; *word; word++)
		if (*word == '\'')
			buf_puts(out, "'\\''");
		else
			buf_add(out, word, 1);
	buf_puts(out, "'");
}

/* Returns what follows the character at @text. */
static const char *put_markup_character(struct buf *out, const char *text)
{
	static const struct {
		const char *from, *to;
	} escapes[] = {
		{ "&", "&amp;" },
		{ "<", "&lt;" },
		{ ">", "&gt;" },
		{ "\"", "&quot;" },
		/* Good UTF-8, but XML has no way to write them. */
		{ "\xef\xbf\xbe", "\\ufffe" },
		{ "\xef\xbf\xbf", "\\uffff" },
	};

	for (size_t i = 0; i < ARRAY_SIZE(escapes); i++) {
		const char *rest = skip_prefix(text, escapes[i].from);

		if (rest) {
			buf_puts(out, escapes[i].to);
			return rest;
		}
	}
	put_visibly(out, *text);
	return text + 1;
}

void put_markup(struct buf *out, const char *fmt, ...)
{
	__autofree char *valid = NULL;
	__autofree char *raw = NULL;
	va_list args;

	va_start(args, fmt);
	raw = xvasprintf(fmt, args);
	va_end(args);
	valid = valid_utf8(raw);
	for (const char *text = valid; *text;)
		text = put_markup_character(out, text);
}

void put_element(struct buf *out, const char *tag, const char *text)
{
	buf_printf(out, "<%s>", tag);
	put_markup(out, "%s", text);
	buf_printf(out, "</%.*s>", (int)strcspn(tag, " "), tag);
}
