// SPDX-License-Identifier: GPL-2.0
/* Comparing and reading strings. */
#include <ctype.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "util/util.h"

bool streq(const char *a, const char *b)
{
	return !strcmp(a, b);
}

bool strieq(const char *a, const char *b)
{
	return !strcasecmp(a, b);
}

bool ends_with(const char *text, const char *suffix)
{
	size_t len = strlen(text), tail = strlen(suffix);

	return len >= tail && streq(text + len - tail, suffix);
}

const char *skip_prefix(const char *text, const char *prefix)
{
	size_t len = strlen(prefix);

	return strncmp(text, prefix, len) ? NULL : text + len;
}

void copy_string(char *to, const char *from, size_t size)
{
	size_t len = strnlen(from, size - 1);

	memmove(to, from, len);
	to[len] = '\0';
}

void replace_char(char *text, char from, char to)
{
	while ((text = strchr(text, from)))
		*text++ = to;
}

bool is_name_char(char c)
{
	return isalnum((unsigned char)c) || c == '_';
}

bool parse_number(const char *text, long long *value)
{
	const char *digits = text + (*text == '-');
	char *end;

	if (!isdigit((unsigned char)*digits))
		return false;
	errno = 0;
	*value = strtoll(text, &end, strncasecmp(digits, "0x", 2) ? 10 : 16);
	return !errno && !*end;
}

bool wildcard_match(const char *pattern, const char *text)
{
	const char *star = NULL, *resume = NULL;

	while (*text) {
		if (*pattern == '*') {
			star = ++pattern;
			resume = text;
		} else if (tolower((unsigned char)*pattern) ==
			   tolower((unsigned char)*text)) {
			pattern++;
			text++;
		} else if (star) {
			pattern = star;
			text = ++resume;
		} else {
			return false;
		}
	}
	return !pattern[strspn(pattern, "*")];
}

bool wildcard_match_any(const char *const *patterns, size_t count,
			const char *text)
{
	for (size_t i = 0; i < count; i++)
		if (wildcard_match(patterns[i], text))
			return true;
	return false;
}

static size_t edit_distance(const char *a, const char *b)
{
	size_t len = strlen(b);
	__autofree size_t *row = xzalloc((len + 1) * sizeof(*row));

	for (size_t j = 0; j <= len; j++)
		row[j] = j;
	for (; *a; a++) {
		size_t diagonal = row[0]++;

		for (size_t j = 1; j <= len; j++) {
			size_t best = diagonal + (*a != b[j - 1]);

			diagonal = row[j];
			if (row[j] + 1 < best)
				best = row[j] + 1;
			if (row[j - 1] + 1 < best)
				best = row[j - 1] + 1;
			row[j] = best;
		}
	}
	return row[len];
}

char *did_you_mean(const char *word, const struct strv *known)
{
	size_t best = 2 + strlen(word) / 4;
	const char *nearest = NULL;

	strv_for_each(name, known) {
		size_t distance = edit_distance(word, *name);

		if (distance < best) {
			best = distance;
			nearest = *name;
		}
	}
	return nearest ? xasprintf(" (did you mean '%s'?)", nearest) :
			 xstrdup("");
}

/* The length of the well-formed sequence at @s (RFC 3629), or 0. */
static size_t utf8_length(const unsigned char *s)
{
	size_t len = *s < 0xe0 ? 2 : *s < 0xf0 ? 3 : 4;

	if (*s < 0x80)
		return 1;
	if (*s < 0xc2 || *s > 0xf4)
		return 0;
	for (size_t i = 1; i < len; i++)
		if ((s[i] & 0xc0) != 0x80)
			return 0;
	if ((*s == 0xe0 && s[1] < 0xa0) || (*s == 0xed && s[1] > 0x9f) ||
	    (*s == 0xf0 && s[1] < 0x90) || (*s == 0xf4 && s[1] > 0x8f))
		return 0;
	return len;
}

char *valid_utf8(const char *text)
{
	struct buf clean = {};
	const char *at = text;

	while (*at) {
		size_t len = utf8_length((const unsigned char *)at);

		if (len) {
			at += len;
			continue;
		}
		buf_add(&clean, text, at - text);
		buf_puts(&clean, "\xef\xbf\xbd");
		text = ++at;
	}
	buf_puts(&clean, text);
	return buf_take(&clean);
}

int name_index(const char *const *names, size_t count, const char *name)
{
	for (size_t i = 0; i < count; i++)
		if (names[i] && streq(names[i], name))
			return (int)i;
	return -1;
}

void replace_text(char **place, const char *text)
{
	char *copy = text ? xstrdup(text) : NULL;

	free(*place);
	*place = copy;
}

char *field_of(const char *text, const char *name)
{
	__autofree char *lines = xasprintf("\n%s", text);
	__autofree char *label = xasprintf("\n%s: ", name);
	const char *value = strstr(lines, label);

	value = value ? value + strlen(label) : "";
	return xstrndup(value, strcspn(value, "\n"));
}

const char *env_setting(const char *name)
{
	const char *value = getenv(name);

	return value && *value ? value : NULL;
}
