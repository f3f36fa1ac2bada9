// SPDX-License-Identifier: GPL-2.0
/* Lists of strings. */
#include <stdlib.h>
#include <string.h>

#include "util/util.h"

static void strv_adopt(struct strv *list, char *text)
{
	*vec_push(list) = text;
}

void strv_add(struct strv *list, const char *text)
{
	strv_adopt(list, xstrdup(text));
}

void strv_addf(struct strv *list, const char *fmt, ...)
{
	va_list args;

	va_start(args, fmt);
	strv_adopt(list, xvasprintf(fmt, args));
	va_end(args);
}

void strv_add_unique(struct strv *list, const char *text)
{
	if (!strv_has(list, text))
		strv_add(list, text);
}

void strv_add_all(struct strv *list, const struct strv *more)
{
	strv_for_each(text, more)
		strv_add(list, *text);
}

void strv_split(struct strv *list, const char *text, const char *separators)
{
	for (;;) {
		size_t len;

		text += strspn(text, separators);
		len = strcspn(text, separators);
		if (!len)
			return;
		strv_adopt(list, xstrndup(text, len));
		text += len;
	}
}

void strv_split_typed(struct strv *list, const char *line)
{
	__autofree char *text = xstrndup(line, strcspn(line, "#"));

	for (char *space = text; (space = strstr(space, NO_BREAK_SPACE));)
		memset(space, ' ', strlen(NO_BREAK_SPACE));
	strv_split(list, text, " \t");
}

void strv_remove(struct strv *list, size_t index)
{
	free(list->v[index]);
	memmove(&list->v[index], &list->v[index + 1],
		(list->n-- - index) * sizeof(*list->v));
}

bool strv_has(const struct strv *list, const char *text)
{
	strv_for_each(item, list)
		if (streq(*item, text))
			return true;
	return false;
}

bool strv_equal(const struct strv *one, const struct strv *other)
{
	bool equal = one->n == other->n;

	for (size_t i = 0; equal && i < one->n; i++)
		equal = streq(one->v[i], other->v[i]);
	return equal;
}

char *strv_join(const struct strv *list, const char *separator)
{
	struct buf joined = {};

	strv_for_each(text, list) {
		if (text != list->v)
			buf_puts(&joined, separator);
		buf_puts(&joined, *text);
	}
	return buf_take(&joined);
}

static int compare_strings(const void *a, const void *b)
{
	return strcmp(*(char *const *)a, *(char *const *)b);
}

void strv_sort(struct strv *list)
{
	if (list->n)
		qsort(list->v, list->n, sizeof(*list->v), compare_strings);
}

void strv_make_set(struct strv *list)
{
	size_t kept = 0;

	strv_sort(list);
	strv_for_each(item, list) {
		char *text = take_over(item);

		if (kept && streq(text, list->v[kept - 1]))
			free(text);
		else
			list->v[kept++] = text;
	}
	list->n = kept;
}

bool set_has(const struct strv *set, const char *text)
{
	return set->n &&
	       bsearch(&text, set->v, set->n, sizeof(*set->v), compare_strings);
}

void strv_free(struct strv *list)
{
	strv_for_each(text, list)
		free(*text);
	free(list->v);
	*list = (struct strv){};
}
