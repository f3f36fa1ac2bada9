// SPDX-License-Identifier: GPL-2.0
/* A line into words. */
#include <stdlib.h>
#include <string.h>

#include "scenario/parser.h"

/* What an editor may turn "->" into. */
#define RIGHT_ARROW "\xe2\x86\x92"

static size_t space_at(const char *at)
{
	if (*at && strchr(" \t\f\v", *at))
		return 1;
	return skip_prefix(at, NO_BREAK_SPACE) ? strlen(NO_BREAK_SPACE) : 0;
}

const char *skip_space(const char *at)
{
	while (space_at(at))
		at += space_at(at);
	return at;
}

static const char *skip_arrow(const char *at)
{
	return skip_prefix(at, "->") ?: skip_prefix(at, RIGHT_ARROW);
}

static struct word *add_word(struct parser *parser, const char *text)
{
	struct word *word = vec_push(&parser->words);

	word->text = xstrdup(text);
	return word;
}

/* Between double quotes, a backslash escapes a quote or itself. */
static const char *read_quoted(const char *at, struct buf *word)
{
	char quote = *at++;

	for (; *at && *at != quote; at++) {
		if (quote == '"' && *at == '\\' && at[1] &&
		    strchr("\"\\", at[1]))
			at++;
		buf_add(word, at, 1);
	}
	return *at ? at + 1 : NULL;
}

static const char *read_word(struct parser *parser, const char *at)
{
	__autobuf struct buf text = {};
	const char *start = at;
	struct word *word;

	while (*at && !space_at(at) && !strchr("#|", *at) && !skip_arrow(at)) {
		if (*at == '"' || *at == '\'')
			at = read_quoted(at, &text);
		else
			buf_add(&text, at++, 1);
		if (!at)
			return NULL;
	}
	word = add_word(parser, buf_str(&text));
	word->quoted = *start == '"' || *start == '\'';
	word->has_quotes = strcspn(start, "\"'") < (size_t)(at - start);
	parser->comment_hides_arrow = *at == '#' && !space_at(at + 1) &&
				      !skip_arrow(at + 1) && strstr(at, "->");
	return at;
}

int split_words(struct parser *parser, const char *line)
{
	const char *at = line, *word_end = NULL;

	free_words(parser);
	while (*at && *at != '#') {
		if (space_at(at)) {
			at += space_at(at);
		} else if (skip_arrow(at)) {
			add_word(parser, "->")->is_joined = at == word_end;
			at = skip_arrow(at);
		} else if (*at == '|') {
			add_word(parser, "|");
			at++;
		} else {
			at = read_word(parser, at);
			if (!at)
				return parse_error(parser, "unclosed quote");
			word_end = at;
		}
	}
	parser->end = parser->words.n;
	return 0;
}

void free_words(struct parser *parser)
{
	vec_for_each(word, &parser->words)
		free(word->text);
	free(parser->words.v);
	parser->words.v = NULL;
	parser->words.n = 0;
	parser->next = 0;
	parser->end = 0;
	parser->comment_hides_arrow = false;
}

/* NULL at the end. */
const char *take_word(struct parser *parser)
{
	if (parser->next >= parser->end)
		return NULL;
	return parser->words.v[parser->next++].text;
}

/* Consumes the next word if it is @keyword. */
bool next_is(struct parser *parser, const char *keyword)
{
	if (parser->next >= parser->end ||
	    parser->words.v[parser->next].quoted ||
	    !strieq(parser->words.v[parser->next].text, keyword))
		return false;
	parser->next++;
	return true;
}

int expect_end(struct parser *parser)
{
	const char *extra = take_word(parser);

	return extra ? parse_error(parser, "unexpected '%s'", extra) : 0;
}

static void put_quoted(struct buf *text, const char *word)
{
	buf_puts(text, "\"");
	for (; *word; word++) {
		if (strchr("\"\\", *word))
			buf_puts(text, "\\");
		buf_add(text, word, 1);
	}
	buf_puts(text, "\"");
}

/* Text that splits into the same words again. */
char *join_words(const struct parser *parser, size_t from, size_t to)
{
	struct buf text = {};

	for (size_t i = from; i < to; i++) {
		const struct word *word = &parser->words.v[i];
		size_t plain = word->quoted ? 0 : strcspn(word->text, "=") + 1;

		if (i > from)
			buf_puts(&text, " ");
		if (!word->quoted && (plain > strlen(word->text) ||
				      !strpbrk(word->text, " \t#|>\"'"))) {
			buf_puts(&text, word->text);
			continue;
		}
		buf_add(&text, word->text, plain);
		put_quoted(&text, word->text + plain);
	}
	return buf_take(&text);
}
