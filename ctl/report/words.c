// SPDX-License-Identifier: GPL-2.0
/* Stepping through words, and matching patterns against them. */
#include <ctype.h>
#include <string.h>

#include "report/internal.h"

/* '>' is a gap, for the quote marks left inside a reply that was refilled. */
static bool is_gap(char c)
{
	return c == ' ' || c == '>' || (c >= '\t' && c <= '\r');
}

const char *skip_gap(const char *text)
{
	while (is_gap(*text))
		text++;
	return text;
}

const char *word_end(const char *word)
{
	while (*word && !is_gap(*word))
		word++;
	return word;
}

/* Prefixes such as "[ T12]" and /dev/kmsg's "4,1,2,-;" may touch the text. */
const char *next_word(const char *word)
{
	while (*word && !is_gap(*word)) {
		char c = *word++;

		if (c == ']' || c == ';')
			break;
	}
	return skip_gap(word);
}

static bool field_takes(char field, unsigned char c)
{
	switch (field) {
	case 'd':
		return isdigit(c);
	case 'x':
		return isxdigit(c);
	case 's':
		return c && !is_gap(c);
	case 'p':
		return is_name_char(c) || (c && strchr("./+-~", c));
	case 'c':
		return c && c != '+';
	default:
		return c;
	}
}

static bool may_end_field(const char *at, char field, char next)
{
	if (!next)
		return !field_takes(field, *at);
	return next == ' ' ? is_gap(*at) : next == *at;
}

/* The shortest run that lets @rest match, or the longest if nothing is left. */
static const char *match_field(const char *text, char field, const char *rest,
			       struct span *capture)
{
	const char *at = text, *end = NULL;
	bool captures = field == 's' || field == 'c';

	if (!text)
		return NULL;
	if (field == 'a')
		end = words_match(at, rest, capture);
	while (!end && at - text < FIELD_MAX && field_takes(field, *at)) {
		at++;
		if (may_end_field(at, field, *rest))
			end = words_match(at, rest, captures ? NULL : capture);
	}
	if (end && capture && captures)
		*capture = (struct span){ text, at };
	return end;
}

const char *words_match(const char *text, const char *pattern,
			struct span *capture)
{
	struct frame frame;

	for (; *pattern && *pattern != '%'; pattern++) {
		if (*pattern == ' ' && is_gap(*text))
			text = skip_gap(text);
		else if (*pattern != *text++)
			return NULL;
	}
	if (!*pattern)
		return text;
	if (pattern[1] == 'f')
		return frame_parse(&frame, text) ? text : NULL;
	return match_field(text, pattern[1], pattern + 2, capture);
}

bool words_match_any(const char *text, const char *const *patterns)
{
	for (; *patterns; patterns++)
		if ((**patterns == *text || **patterns == '%') &&
		    words_match(text, *patterns, NULL))
			return true;
	return false;
}

const char *words_find(struct span where, const char *const *patterns)
{
	const char *word = skip_gap(where.start);

	for (; *word && word < where.end; word = next_word(word))
		if (words_match_any(word, patterns))
			return word;
	return NULL;
}

const char *words_find_last(struct span where, const char *const *patterns)
{
	const char *last = NULL, *word;

	while ((word = words_find(where, patterns))) {
		last = word;
		where.start = next_word(word);
	}
	return last;
}
