// SPDX-License-Identifier: GPL-2.0
/* Words that were meant as a step's arrow, and that read as its arguments. */
#include <stdlib.h>
#include <string.h>

#include "scenario/parser.h"

/* Characters from @first to @last. UTF-8 sorts as its code points do. */
struct range {
	const char *first;
	const char *last;
};

/* What typing, a mail program or a word processor makes of the dash. */
static const struct range shafts[] = { { "-", "-" },
				       { "=", "=" },
				       { "~", "~" },
				       { "\u00ad", "\u00ad" },
				       { "\u2010", "\u2015" },
				       { "\u2043", "\u2043" },
				       { "\u2212", "\u2212" },
				       { "\u2500", "\u2501" },
				       { "\u30fc", "\u30fc" },
				       { "\ufe58", "\ufe58" },
				       { "\ufe63", "\ufe63" },
				       { "\uff0d", "\uff0d" },
				       {} };

/* The same for the '>', and then whole arrows. Word's own is at U+F0E0. */
static const struct range heads[] = {
	{ ">", ">" },		{ "&gt;", "&gt;" },	{ "\u00bb", "\u00bb" },
	{ "\u203a", "\u203a" }, { "\uff1e", "\uff1e" }, { "\u2190", "\u21ff" },
	{ "\u2794", "\u27be" }, { "\u27f0", "\u27ff" }, { "\u2900", "\u297f" },
	{ "\u2b62", "\u2b95" }, { "\uf0e0", "\uf0e8" }, {}
};

static size_t length_in(const struct range *range, const char *at)
{
	for (; range->first; range++) {
		size_t len;

		if ((unsigned char)*at < (unsigned char)*range->first ||
		    (unsigned char)*at > (unsigned char)*range->last)
			continue;
		len = strlen(range->first);
		if (strnlen(at, len) == len &&
		    strncmp(at, range->first, len) >= 0 &&
		    strncmp(at, range->last, len) <= 0)
			return len;
	}
	return 0;
}

static const char *skip_all(const struct range *ranges, const char *at)
{
	while (length_in(ranges, at))
		at += length_in(ranges, at);
	return at;
}

/* What follows the arrow-like shape that @at starts with, or NULL. */
const char *skip_arrow_shape(const char *at)
{
	const char *head = skip_all(shafts, at), *end = skip_all(heads, head);

	return end > head ? end : NULL;
}

static const char *text_at(const struct parser *parser, size_t index)
{
	return index < parser->end ? parser->words.v[index].text : "";
}

static bool is_dash(const struct word *word)
{
	return !word->has_quotes && *word->text &&
	       !*skip_all(shafts, word->text);
}

/* @text, or if that is empty the word at @next, begins an outcome. */
static bool is_outcome(const struct parser *parser, const char *text,
		       size_t next)
{
	static const char *const words[] = { "ok", "failed", "blocked",
					     "parked" };

	if (!*text)
		text = text_at(parser, next++);
	return matches_any(words, text) ||
	       errno_by_name(text + (*text == '-')) ||
	       strieq(text_at(parser, next), "parked");
}

/* Inside a longer word, only an outcome after it shows what was meant. */
static char *false_arrow_in(const struct parser *parser, size_t index)
{
	const char *text = text_at(parser, index);

	for (const char *at = text; *at; at++) {
		const char *rest = skip_arrow_shape(at);

		if (!rest || !(is_outcome(parser, rest, index + 1) ||
			       (at == text && !*rest)))
			continue;
		if (at == text && length_in(heads, at) && index &&
		    is_dash(&parser->words.v[index - 1]))
			return xasprintf("%s %.*s", text_at(parser, index - 1),
					 (int)(rest - at), at);
		return xstrndup(at, rest - at);
	}
	return NULL;
}

static char *doubt_about(const struct parser *parser, size_t index)
{
	static const char *const shell_words[] = { "|",	 "<",  ">",   ">>",
						   "&&", "2>", "2>&1" };
	const char *text = text_at(parser, index);
	bool has_arrow = parser->end < parser->words.n;
	__autofree char *arrow = NULL;

	if (strieq(text_at(parser, 0), "run") &&
	    matches_any(shell_words, text) &&
	    (has_arrow || !is_outcome(parser, "", index + 1)))
		return xasprintf(
			"'%s' is only an argument, since run has no shell: use sh -c, or quote it",
			text);
	if (has_arrow) {
		if (index + 1 == parser->end &&
		    parser->words.v[parser->end].is_joined &&
		    is_dash(&parser->words.v[index]))
			return xasprintf(
				"'%s->' reads as the argument '%s' and an arrow: write '->'",
				text, text);
		return NULL;
	}
	arrow = false_arrow_in(parser, index);
	if (arrow)
		return xasprintf(
			"'%s' is no arrow, so the outcome is not checked: write '->', or quote an argument",
			arrow);
	if (strieq(text, "parked") &&
	    strieq(text_at(parser, index + 1), "at") &&
	    find_point(parser->scenario, text_at(parser, index + 2)) != NONE)
		return xstrdup("'parked at' needs '->' before it");
	return NULL;
}

/* For a step whose operation and arguments end at @parser->end. */
char *doubt_about_arrow(const struct parser *parser)
{
	for (size_t i = 0; i < parser->end; i++) {
		char *doubt = parser->words.v[i].has_quotes ?
				      NULL :
				      doubt_about(parser, i);

		if (doubt)
			return doubt;
	}
	if (parser->end == parser->words.n && parser->comment_hides_arrow)
		return xstrdup(
			"'#' inside a word starts a comment, which hides the arrow: quote the word");
	return NULL;
}
