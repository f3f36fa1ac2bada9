// SPDX-License-Identifier: GPL-2.0
/* The lines that are not steps. */
#include <ctype.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>

#include "scenario/parser.h"

#define MAX_PATIENCE 3600
#define MAX_BUGS 256
#define MAX_NEEDS 256

/* Free text is not split into words, so that it may hold quotes and arrows. */
static char *free_text(const char *rest)
{
	__autostrv struct strv words = {};

	strv_split_typed(&words, rest);
	return strv_join(&words, " ");
}

static int parse_title(struct parser *parser, const char *text)
{
	if (parser->scenario->title)
		return parse_error(parser, "a second title");
	parser->scenario->title = xstrdup(text);
	return 0;
}

static int parse_fix(struct parser *parser, const char *text)
{
	if (parser->scenario->fix)
		return parse_error(parser, "a second fix");
	parser->scenario->fix = xstrdup(text);
	return 0;
}

static int parse_stack(struct parser *parser, const char *text)
{
	strv_add(&parser->scenario->stacks, text);
	return 0;
}

static int parse_area(struct parser *parser)
{
	const char *name = take_word(parser);

	if (parser->scenario->area)
		return parse_error(parser, "a second area");
	if (check_name(parser, "an area", name))
		return -1;
	parser->scenario->area = xstrdup(name);
	return expect_end(parser);
}

/*
 * "kasan: TITLE" names a flavor, and "KASAN: ..." is itself a title. Either way
 * only that sanitizer shows it.
 */
static int parse_bug(struct parser *parser, const char *text)
{
	size_t len = strcspn(text, ":");
	__autofree char *prefix = xstrndup(text, len);
	int flavor = text[len] ? flavor_by_name(prefix) : NONE;

	if (parser->scenario->bugs.n >= MAX_BUGS)
		return parse_error(parser, "more than the limit of %d bugs",
				   MAX_BUGS);
	if (flavor != NONE) {
		const char *title = text + len + 1 + (text[len + 1] == ' ');

		if (!*title)
			return parse_error(parser, "expected a report's title");
		if (flavor == FLAVOR_STOCK ||
		    streq(prefix, flavor_names[flavor]))
			text = title;
	}
	*vec_push(&parser->scenario->bugs) =
		(struct bug){ xstrdup(text), flavor };
	return 0;
}

static int parse_count(struct parser *parser, const char *what, int max)
{
	const char *word = take_word(parser);
	long long count;

	if (!word || !parse_number(word, &count) || count < 1 || count > max)
		return parse_error(parser, "%s takes a number from 1 to %d",
				   what, max);
	return (int)count;
}

static int parse_patience(struct parser *parser)
{
	parser->has_patience = true;
	parser->scenario->patience =
		parse_count(parser, "patience", MAX_PATIENCE);
	return parser->scenario->patience < 0 ? -1 : expect_end(parser);
}

static enum need_kind guess_need(const char *name)
{
	if (flavor_by_name(name) != NONE)
		return NEED_FLAVOR;
	return strncasecmp(name, "CONFIG_", 7) ? NEED_MODULE : NEED_CONFIG;
}

static bool is_identifier(const char *name)
{
	while (isalnum((unsigned char)*name) || *name == '_' || *name == '-')
		name++;
	return !*name;
}

static int add_named_need(struct parser *parser, enum need_kind kind,
			  const char *word)
{
	__autofree char *name = xstrndup(word, strcspn(word, "=,"));
	bool prefixed = !strncasecmp(name, "CONFIG_", 7);

	if (!*name || !is_identifier(name) || *name == '-' ||
	    (strchr(word, ',') && strchr(word, ',')[1]))
		return parse_error(parser,
				   "'%s' is no module, config option or flavor",
				   word);
	if (kind == NEED_FLAVOR && flavor_by_name(name) == NONE)
		return parse_error(parser,
				   "no flavor '%s': use stock, kasan or kmsan",
				   name);
	for (char *c = name; *c; c++)
		*c = (char)(kind == NEED_CONFIG ? toupper((unsigned char)*c) :
						  tolower((unsigned char)*c));
	add_need(parser, kind,
		 name + (kind == NEED_CONFIG && prefixed ? 7 : 0));
	return 0;
}

static int parse_cpus(struct parser *parser)
{
	int cpus = parse_count(parser, "needs cpus", 1024);
	__autofree char *count = xasprintf("%d", cpus);

	if (cpus < 0)
		return -1;
	add_need(parser, NEED_CPUS, count);
	return expect_end(parser);
}

static int parse_needs(struct parser *parser)
{
	const char *word;
	int kind = NONE;

	if (next_is(parser, "cpus"))
		return parse_cpus(parser);
	if (next_is(parser, "module"))
		kind = NEED_MODULE;
	else if (next_is(parser, "config"))
		kind = NEED_CONFIG;
	else if (next_is(parser, "flavor") || next_is(parser, "flavour"))
		kind = NEED_FLAVOR;
	if (parser->next == parser->end)
		return parse_error(
			parser, "expected a module, config option or flavor");
	while ((word = take_word(parser)))
		if (add_named_need(parser,
				   kind == NONE ? guess_need(word) :
						  (enum need_kind)kind,
				   word))
			return -1;
	return 0;
}

static int parse_file(struct parser *parser)
{
	const char *path;

	if (parser->next == parser->end)
		return parse_error(parser, "expected a program or a path");
	while ((path = take_word(parser)))
		add_need(parser, NEED_FILE, path);
	return 0;
}

static int parse_process(struct parser *parser, struct actor *actor)
{
	struct strv *processes = &parser->scenario->processes;
	const char *name = take_word(parser);

	if (check_name(parser, "a process", name))
		return -1;
	actor->process = 0;
	while (actor->process < (int)processes->n &&
	       !strieq(processes->v[actor->process], name))
		actor->process++;
	if (actor->process == (int)processes->n)
		strv_add(processes, name);
	return 0;
}

/* NAME [process NAME] [32-bit] */
static int parse_actor(struct parser *parser)
{
	const char *name = take_word(parser);
	struct actor *actor;
	int index;

	if (find_actor(parser->scenario, name) != NONE)
		return parse_error(parser, "actor '%s' is already declared",
				   name);
	index = add_actor(parser, name);
	if (index == NONE)
		return -1;
	actor = &parser->scenario->actors.v[index];
	if (next_is(parser, "32-bit"))
		actor->compat = true;
	if (next_is(parser, "process") && parse_process(parser, actor))
		return -1;
	if (next_is(parser, "32-bit"))
		actor->compat = true;
	if (actor->compat)
		add_need(parser, NEED_CONFIG, "IA32_EMULATION");
	return expect_end(parser);
}

static int parse_symbol(struct parser *parser, char **symbol)
{
	const char *word = take_word(parser);
	bool valid = word && *word;

	if (*symbol)
		return parse_error(parser, "that filter is given twice");
	for (const char *c = word; valid && *c; c++)
		valid = isalnum((unsigned char)*c) || strchr("_.:", *c) ||
			streq(c, "()") || streq(c, ")");
	if (!valid)
		return parse_error(parser, "expected a function's name%s%s%s",
				   word ? ", not '" : "", word ?: "",
				   word ? "'" : "");
	if (strlen(word) > MAX_SYMBOL_BYTES)
		return parse_error(parser,
				   "a function's name is limited to %d bytes",
				   MAX_SYMBOL_BYTES);
	*symbol = xstrndup(word, strcspn(word, "()"));
	return 0;
}

static int parse_device_name(struct parser *parser, int *object)
{
	const char *name = take_word(parser);

	*object = need_object(parser, name);
	if (*object == NONE)
		return -1;
	if (parser->scenario->objects.v[*object].kind != OBJECT_DEV)
		return parse_error(parser, "'%s' is not a device", name);
	return 0;
}

static int parse_action(struct parser *parser, struct point *point,
			enum point_action action)
{
	if (point->action)
		return parse_error(parser, "a point has only one action");
	point->action = action;
	if (action == POINT_REMOVE)
		return parse_device_name(parser, &point->victim);
	if (next_is(parser, "null"))
		return 0;
	point->error = errno_by_name(take_word(parser) ?: "");
	return point->error ?
		       0 :
		       parse_error(parser, "fail takes an errno name, or NULL");
}

static int parse_point_clause(struct parser *parser, struct point *point)
{
	if (next_is(parser, "under"))
		return parse_symbol(parser, &point->under);
	if (next_is(parser, "from"))
		return parse_symbol(parser, &point->from);
	if (next_is(parser, "on"))
		return parse_device_name(parser, &point->device);
	if (next_is(parser, "fail"))
		return parse_action(parser, point, POINT_FAIL);
	if (next_is(parser, "remove"))
		return parse_action(parser, point, POINT_REMOVE);
	if (!next_is(parser, "hit"))
		return parse_error(
			parser,
			"expected under, from, on, hit, fail or remove, not '%s'",
			take_word(parser));
	point->nth = parse_count(parser, "hit", INT_MAX);
	return point->nth < 0 ? -1 : 0;
}

static int parse_point(struct parser *parser)
{
	struct scenario *scenario = parser->scenario;
	const char *name = take_word(parser);
	struct point *point;

	if (check_name(parser, "a point", name))
		return -1;
	if (find_point(scenario, name) != NONE)
		return parse_error(parser, "point '%s' is already declared",
				   name);
	if (scenario->points.n == MAX_POINTS)
		return parse_error(parser, "more than the limit of %d points",
				   MAX_POINTS);
	point = vec_push(&scenario->points);
	point->name = xstrdup(name);
	point->line = parser->line;
	point->device = NONE;
	point->nth = 1;
	point->at_return = next_is(parser, "return");
	if (parse_symbol(parser, &point->target))
		return -1;
	while (parser->next < parser->end)
		if (parse_point_clause(parser, point))
			return -1;

	if (!skip_prefix(point->target, "device:"))
		return 0;
	add_need(parser, NEED_DEVICE_POINTS, "");
	return point->from ?
		       parse_error(parser,
				   "a device point takes under, not from") :
		       0;
}

static int parse_order(struct parser *parser)
{
	if (!next_is(parser, "free"))
		return parse_error(parser, "expected 'order free'");
	parser->scenario->order_is_free = true;
	return expect_end(parser);
}

static const struct declaration {
	const char *keyword;
	int (*parse_words)(struct parser *parser);
	int (*parse_text)(struct parser *parser, const char *text);
} declarations[] = {
	{ "actor", parse_actor, NULL }, { "area", parse_area, NULL },
	{ "fix", NULL, parse_fix },	{ "boot", parse_boot, NULL },
	{ "bug", NULL, parse_bug },	{ "device", parse_device_line, NULL },
	{ "file", parse_file, NULL },	{ "needs", parse_needs, NULL },
	{ "order", parse_order, NULL }, { "patience", parse_patience, NULL },
	{ "point", parse_point, NULL }, { "title", NULL, parse_title },
	{ "stack", NULL, parse_stack },
};

static int parse_rest(struct parser *parser,
		      const struct declaration *declaration, const char *line)
{
	__autofree char *text = NULL;

	if (parser->scenario->needs.n > MAX_NEEDS)
		return parse_error(parser,
				   "more than the limit of %d needs and files",
				   MAX_NEEDS);
	if (declaration->parse_words) {
		if (split_words(parser, line))
			return -1;
		*vec_push(&parser->scenario->declarations) =
			(struct declared_line){
				xstrdup(line),
				declaration->parse_words == parse_point ?
					(int)parser->scenario->points.n :
					NONE,
			};
		parser->next = 1;
		return declaration->parse_words(parser);
	}
	text = free_text(line + strlen(declaration->keyword));
	if (!*text)
		return parse_error(parser, "'%s' needs some text",
				   declaration->keyword);
	return declaration->parse_text(parser, text);
}

/* @line has no leading space. */
int parse_declaration(struct parser *parser, const char *line)
{
	__autofree char *keyword = xstrndup(line, strcspn(line, " \t#\xc2"));
	__autostrv struct strv known = {};
	__autofree char *hint = NULL;

	for (size_t i = 0; i < ARRAY_SIZE(declarations); i++) {
		if (strieq(keyword, declarations[i].keyword))
			return parse_rest(parser, &declarations[i], line);
		strv_add(&known, declarations[i].keyword);
	}
	if (skip_arrow_shape(keyword))
		return parse_error(
			parser,
			"'%s' starts a line: an outcome follows '->' on its step's line",
			keyword);
	hint = did_you_mean(keyword, &known);
	return parse_error(parser, "'%s' is neither a keyword nor 'ACTOR:'%s",
			   keyword, hint);
}
