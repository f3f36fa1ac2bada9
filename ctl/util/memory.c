// SPDX-License-Identifier: GPL-2.0
/* Allocation that cannot fail. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "util/util.h"

static void *checked(void *memory)
{
	if (!memory) {
		fputs("rxerace: out of memory\n", stderr);
		exit(EXIT_HARNESS);
	}
	return memory;
}

void *xrealloc(void *old, size_t size)
{
	return checked(realloc(old, size ? size : 1));
}

void *xzalloc(size_t size)
{
	return checked(calloc(1, size ? size : 1));
}

char *xstrdup(const char *text)
{
	return checked(strdup(text));
}

char *xstrndup(const char *text, size_t len)
{
	return checked(strndup(text, len));
}

char *xvasprintf(const char *fmt, va_list args)
{
	char *text;

	return checked(vasprintf(&text, fmt, args) < 0 ? NULL : text);
}

char *xasprintf(const char *fmt, ...)
{
	va_list args;
	char *text;

	va_start(args, fmt);
	text = xvasprintf(fmt, args);
	va_end(args);
	return text;
}

void free_pointee(void *pointer)
{
	free(*(void **)pointer);
}

/* The capacity is implied: the power of two above @count, with a spare item. */
void *vec_grow(void *items, size_t count, size_t size)
{
	if (!(count & (count + 1)))
		items = xrealloc(items, (count + 1) * 2 * size);
	memset((char *)items + count * size, 0, 2 * size);
	return items;
}
