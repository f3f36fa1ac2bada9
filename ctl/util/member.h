/* SPDX-License-Identifier: GPL-2.0 */
/* What the parts of the codec share. */
#ifndef RXERACE_MEMBER_H
#define RXERACE_MEMBER_H

#include <string.h>

#include "util/codec.h"

/* Any VEC(). */
struct any_list {
	char *v;
	size_t n;
} __attribute__((may_alias));

static inline void *member_in(const void *object, size_t offset)
{
	return (char *)object + offset;
}

static inline const char *key_of(const struct member *member)
{
	const char *dot = strrchr(member->path, '.');

	return member->key ?: dot ? dot + 1 : member->path;
}

/* The @index'th struct of a TYPE_LIST or TYPE_POINTERS member. */
static inline void *item_in(const struct member *member,
			    const struct any_list *list, size_t index)
{
	if (member->type == TYPE_POINTERS)
		return ((void **)list->v)[index];
	return list->v + index * member->inner->size;
}

#define for_each_member(member, codec)                       \
	for (const struct member *member = (codec)->members; \
	     member < (codec)->members + (codec)->count; member++)

#endif
