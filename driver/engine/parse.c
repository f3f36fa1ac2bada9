// SPDX-License-Identifier: GPL-2.0
/* Words, and the description of a point. This checks only their form. */
#include <linux/err.h>
#include <linux/kernel.h>
#include <linux/kstrtox.h>
#include <linux/string.h>

#include "parse.h"
#include "point.h"
#include "request.h"

#define DEFAULT_DEADLINE_MS 30000
#define MAX_DEADLINE_MS (24 * 60 * 60 * 1000)

char *rxerace_next_word(char **text)
{
	char *word;

	do
		word = strsep(text, " \t\r\n");
	while (word && !*word);
	return word;
}

static int copy_word(char *to, const char *word, size_t size)
{
	return word && strscpy(to, word, size) > 0 ? 0 : -EINVAL;
}

static int parse_count(const char *word, unsigned int max, unsigned int *count)
{
	return kstrtouint(word, 10, count) || !*count || *count > max ?
		       -EINVAL :
		       0;
}

static int parse_failure(struct point_spec *spec, const char *value)
{
	unsigned int errno = 0;

	if (strcmp(value, "null") && parse_count(value, MAX_ERRNO, &errno))
		return -EINVAL;
	spec->action = ACTION_FAIL;
	spec->forced = -(long)errno;
	return 0;
}

static int parse_option(struct point_spec *spec, const char *key,
			const char *value)
{
	if (!value) {
		if (!strcmp(key, "trace"))
			spec->action = ACTION_TRACE;
		else if (!strcmp(key, "brief"))
			spec->brief = true;
		else if (strcmp(key, "park"))
			return -EINVAL;
		return 0;
	}
	if (!strcmp(key, "under"))
		return copy_word(spec->under, value, SYMBOL_SIZE);
	if (!strcmp(key, "from"))
		return copy_word(spec->from, value, SYMBOL_SIZE);
	if (!strcmp(key, "device"))
		return copy_word(spec->device, value, NAME_SIZE);
	if (!strcmp(key, "task"))
		return kstrtoint(value, 10, &spec->task);
	if (!strcmp(key, "not_task"))
		return kstrtoint(value, 10, &spec->not_task);
	if (!strcmp(key, "hit"))
		return parse_count(value, UINT_MAX, &spec->nth);
	if (!strcmp(key, "deadline"))
		return parse_count(value, MAX_DEADLINE_MS, &spec->deadline_ms);
	if (!strcmp(key, "fail"))
		return parse_failure(spec, value);
	if (strcmp(key, "remove"))
		return -EINVAL;
	spec->action = ACTION_REMOVE;
	return copy_word(spec->victim, value, NAME_SIZE);
}

int rxerace_parse_point(struct request *req, char *text,
			struct point_spec *spec)
{
	char *word = rxerace_next_word(&text);

	*spec = (struct point_spec){ .deadline_ms = DEFAULT_DEADLINE_MS };
	spec->at_return = word && !strcmp(word, "return");
	if (spec->at_return)
		word = rxerace_next_word(&text);
	if (word && str_has_prefix(word, rxerace_kind_prefixes[POINT_DEVICE]))
		spec->kind = POINT_DEVICE;
	if (word &&
	    str_has_prefix(word, rxerace_kind_prefixes[POINT_WORKQUEUE]))
		spec->kind = POINT_WORKQUEUE;
	if (!word || copy_word(spec->target,
			       word + strlen(rxerace_kind_prefixes[spec->kind]),
			       SYMBOL_SIZE))
		return rxerace_refuse(
			req, -EINVAL,
			"expected FUNCTION, device:NAME or workqueue:NAME");

	while ((word = rxerace_next_word(&text))) {
		const char *key = strsep(&word, "=");

		if (parse_option(spec, key, word))
			return rxerace_refuse(
				req, -EINVAL,
				"unknown option or bad value: '%s'", key);
	}
	if (spec->kind != POINT_FUNCTION && *spec->from)
		return rxerace_refuse(req, -EINVAL,
				      "only a function point takes from=");
	return 0;
}
