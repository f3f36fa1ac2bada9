// SPDX-License-Identifier: GPL-2.0
/* The names in a scenario, which match in any letter case. */
#include <ctype.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "scenario/parser.h"

#define MAX_ERRNO 600
/* The kernel's own, which rxe lets out to user space. */
#define ENOTSUPP 524

const char *const flavor_names[FLAVOR_COUNT] = { "stock", "kasan", "kmsan" };

int flavor_by_name(const char *name)
{
	for (int i = 0; i < FLAVOR_COUNT; i++)
		if (strieq(name, flavor_names[i]))
			return i;
	return NONE;
}

const char *errno_name(int error)
{
	return error == ENOTSUPP ? "ENOTSUPP" : strerrorname_np(error);
}

int errno_by_name(const char *name)
{
	if (strieq(name, "EWOULDBLOCK"))
		return EAGAIN;
	if (strieq(name, "ENOTSUP"))
		return EOPNOTSUPP;
	for (int error = 1; error < MAX_ERRNO; error++)
		if (errno_name(error) && strieq(name, errno_name(error)))
			return error;
	return 0;
}

int check_name(struct parser *parser, const char *what, const char *name)
{
	bool valid;

	if (!name)
		return parse_error(parser, "expected %s's name", what);
	valid = isalpha((unsigned char)*name) || *name == '_';
	for (const char *c = name; *c; c++)
		valid &= isalnum((unsigned char)*c) || strchr("_-.", *c);
	if (!valid)
		return parse_error(
			parser,
			"'%s' cannot be %s's name: start with a letter, and use letters, digits, '_', '-' and '.'",
			name, what);
	if (strlen(name) > MAX_NAME_BYTES)
		return parse_error(parser,
				   "'%s' is longer than the limit of %d bytes",
				   name, MAX_NAME_BYTES);
	return 0;
}

int unknown_name(struct parser *parser, const char *what, const char *name,
		 const struct strv *known)
{
	__autofree char *hint = NULL;

	if (!name)
		return parse_error(parser, "the %s's name is missing", what);
	hint = did_you_mean(name, known);
	return parse_error(parser, "no %s named '%s'%s", what, name, hint);
}

/* Actors, objects and points each start with their name. */
struct table {
	const void *items;
	size_t count;
	size_t item_size;
};

#define TABLE(vec) ((struct table){ (vec).v, (vec).n, sizeof(*(vec).v) })

static const char *name_at(struct table table, size_t index)
{
	return *(char *const *)((const char *)table.items +
				index * table.item_size);
}

static int find(struct table table, const char *name)
{
	for (size_t i = 0; name && i < table.count; i++)
		if (strieq(name_at(table, i), name))
			return (int)i;
	return NONE;
}

static int need(struct parser *parser, struct table table, const char *what,
		const char *name)
{
	__autostrv struct strv known = {};
	int index = find(table, name);

	if (index != NONE)
		return index;
	for (size_t i = 0; i < table.count; i++)
		strv_add(&known, name_at(table, i));
	return unknown_name(out_of_order(parser), what, name, &known);
}

int find_actor(const struct scenario *scenario, const char *name)
{
	return find(TABLE(scenario->actors), name);
}

int find_object(const struct scenario *scenario, const char *name)
{
	return find(TABLE(scenario->objects), name);
}

int find_point(const struct scenario *scenario, const char *name)
{
	return find(TABLE(scenario->points), name);
}

int need_actor(struct parser *parser, const char *name)
{
	return need(parser, TABLE(parser->scenario->actors), "actor", name);
}

int need_object(struct parser *parser, const char *name)
{
	return need(parser, TABLE(parser->scenario->objects), "object", name);
}

int need_point(struct parser *parser, const char *name)
{
	return need(parser, TABLE(parser->scenario->points), "point", name);
}

int add_actor(struct parser *parser, const char *name)
{
	struct scenario *scenario = parser->scenario;

	if (check_name(parser, "an actor", name))
		return NONE;
	if (scenario->actors.n > MAX_ACTORS)
		return parse_error(parser, "more than the limit of %d actors",
				   MAX_ACTORS);
	*vec_push(&scenario->actors) = (struct actor){
		.name = xstrdup(name),
		.process = DEFAULT_PROCESS,
	};
	return (int)scenario->actors.n - 1;
}

void add_need(struct parser *parser, enum need_kind kind, const char *name)
{
	vec_for_each(need, &parser->scenario->needs)
		if (need->kind == kind && streq(need->name, name))
			return;
	*vec_push(&parser->scenario->needs) =
		(struct need){ kind, xstrdup(name), parser->line };
}
