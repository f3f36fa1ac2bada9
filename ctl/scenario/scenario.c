// SPDX-License-Identifier: GPL-2.0
/* Reading a whole scenario, and freeing it. */
#include <stdlib.h>
#include <string.h>

#include "scenario/parser.h"
#include "util/file.h"

int parse_error(struct parser *parser, const char *fmt, ...)
{
	__autofree char *text = NULL;
	va_list args;

	va_start(args, fmt);
	text = xvasprintf(fmt, args);
	va_end(args);
	free(parser->error->text);
	parser->error->line = parser->line;
	parser->error->text =
		parser->doubt ? xasprintf("%s (%s)", parser->doubt, text) :
				xstrdup(text);
	return -1;
}

struct parser *out_of_order(struct parser *parser)
{
	parser->error->out_of_order = true;
	return parser;
}

struct warning *parse_warning(struct parser *parser, const char *fmt, ...)
{
	struct scenario *scenario = parser->scenario;
	struct warning *slot = vec_push(&scenario->warnings);
	va_list args;

	/* The schedule's warnings come last, but are about earlier lines. */
	for (; slot > scenario->warnings.v && slot[-1].line > parser->line;
	     slot--)
		slot[0] = slot[-1];
	va_start(args, fmt);
	*slot = (struct warning){ parser->line, xvasprintf(fmt, args) };
	va_end(args);
	return slot;
}

/* What follows "ACTOR:", or NULL if @line is not a step. */
static const char *after_actor(const char *line)
{
	const char *colon = skip_space(line + strcspn(line, ": \t#\xc2"));

	return *colon == ':' ? colon + 1 : NULL;
}

static int parse_step_line(struct parser *parser, const char *line)
{
	__autofree char *name = xstrndup(line, strcspn(line, ": \t\xc2"));
	int actor;

	if (check_name(parser, "an actor", name))
		return -1;
	actor = find_actor(parser->scenario, name);
	if (actor == NONE)
		actor = add_actor(parser, name);
	if (actor == NONE || split_words(parser, after_actor(line)))
		return -1;
	return parse_step(parser, actor);
}

/* Takes one line off *@text, without its indent or a mail's quoting. */
static char *take_line(const char **text)
{
	const char *end = strchrnul(*text, '\n'), *start = skip_space(*text);

	while (*start == '>')
		start = skip_space(start + 1);
	*text = end + !!*end;
	return xstrndup(start, end - start);
}

/* No line begins or ends with these, unless a mail program has wrapped it. */
static bool is_wrapped(const char *line, const char *text)
{
	static const char *const starts[] = {
		"->*", "|*", "at *", "parked at*", "under *", "from *"
	};
	static const char *const ends[] = { "*->",	     "*|",
					    "*->* parked",   "*->* parked at",
					    "point * under", "point * from" };
	__autofree char *next = take_line(&text);
	__autofree char *trimmed = xstrdup(line);

	while (ends_with(trimmed, " "))
		trimmed[strlen(trimmed) - 1] = '\0';
	return *line && *next && !strchr(line, '#') && !after_actor(next) &&
	       (matches_any(starts, next) || (!wildcard_match("title*", line) &&
					      matches_any(ends, trimmed)));
}

static int parse_line(struct parser *parser, const char *line)
{
	if (strlen(line) > MAX_LINE_BYTES)
		return parse_error(
			parser, "the line is longer than the limit of %d bytes",
			MAX_LINE_BYTES);
	if (!*line || *line == '#')
		return 0;
	return after_actor(line) ? parse_step_line(parser, line) :
				   parse_declaration(parser, line);
}

static int parse_lines(struct parser *parser, const char *text)
{
	for (int number = 1; *text; number++) {
		__autofree char *line = take_line(&text);

		parser->line = number;
		for (; strlen(line) <= MAX_LINE_BYTES && is_wrapped(line, text);
		     number++) {
			__autofree char *start = line;
			__autofree char *rest = take_line(&text);

			line = xasprintf("%s %s", start, rest);
		}
		if (parse_line(parser, line))
			return -1;
	}
	vec_for_each(step, &parser->scenario->steps)
		if (!step->is_setup)
			return check_sequence(parser);
	parser->line = 1;
	return parse_error(out_of_order(parser), "the scenario has no steps");
}

static size_t stem_length(const char *path)
{
	size_t len = strlen(path), suffix = strlen(".race");

	return strlen(base_name(path)) > suffix &&
			       strieq(path + len - suffix, ".race") ?
		       len - suffix :
		       len;
}

struct scenario *scenario_try(const char *path, const char *text,
			      struct scenario_error *error)
{
	struct scenario *scenario = xzalloc(sizeof(*scenario));
	struct parser parser = { .scenario = scenario, .error = error };
	int err;

	*error = (struct scenario_error){};
	scenario->path = xstrdup(path);
	scenario->name =
		xstrndup(base_name(path), stem_length(base_name(path)));
	scenario->text = xstrdup(text);
	scenario->patience = DEFAULT_PATIENCE;
	/* No name that a scenario can spell looks like these. */
	strv_add(&scenario->processes, "(setup)");
	strv_add(&scenario->processes, "(default)");
	vec_push(&scenario->actors)->name = xstrdup("(setup)");

	err = parse_lines(&parser, text);
	free_words(&parser);
	if (err) {
		scenario_free(scenario);
		return NULL;
	}
	if (!scenario->title)
		scenario->title = xstrdup("");
	return scenario;
}

struct scenario *scenario_parse(const char *path, const char *text)
{
	struct scenario_error error;
	struct scenario *scenario = scenario_try(path, text, &error);

	if (!scenario)
		fail_at(path, error.line, "%s", error.text);
	free(error.text);
	return scenario;
}

struct scenario *scenario_read(const char *path)
{
	__autobuf struct buf text = {};

	if (read_text_file(path, MAX_SCENARIO_BYTES, &text))
		return NULL;
	return scenario_parse(path, buf_str(&text));
}

static void free_step(struct step *step)
{
	vec_for_each(arg, &step->args) {
		free(arg->key);
		free(arg->text);
		free(arg->bytes);
	}
	vec_for_each(check, &step->checks) {
		free(check->field);
		free(check->value);
	}
	free(step->args.v);
	free(step->checks.v);
	free(step->outcomes.v);
	free(step->text);
	free(step->expected);
}

void scenario_free(struct scenario *scenario)
{
	if (!scenario)
		return;
	vec_for_each(bug, &scenario->bugs)
		free(bug->title);
	vec_for_each(need, &scenario->needs)
		free(need->name);
	vec_for_each(point, &scenario->points) {
		free(point->name);
		free(point->target);
		free(point->under);
		free(point->from);
	}
	vec_for_each(actor, &scenario->actors)
		free(actor->name);
	vec_for_each(object, &scenario->objects)
		free(object->name);
	vec_for_each(step, &scenario->steps)
		free_step(step);
	vec_for_each(warning, &scenario->warnings)
		free(warning->text);
	vec_for_each(line, &scenario->declarations)
		free(line->text);
	free(scenario->declarations.v);
	free(scenario->warnings.v);
	free(scenario->bugs.v);
	free(scenario->needs.v);
	free(scenario->points.v);
	free(scenario->actors.v);
	free(scenario->objects.v);
	free(scenario->steps.v);
	strv_free(&scenario->processes);
	strv_free(&scenario->boot);
	strv_free(&scenario->stacks);
	free(scenario->path);
	free(scenario->name);
	free(scenario->text);
	free(scenario->title);
	free(scenario->area);
	free(scenario->fix);
	free(scenario);
}

void scenario_cleanup(struct scenario **scenario)
{
	scenario_free(*scenario);
}

void scenarios_free(struct scenario_list *scenarios)
{
	vec_for_each(scenario, scenarios)
		scenario_free(*scenario);
	scenarios_forget(scenarios);
}

void scenarios_forget(struct scenario_list *scenarios)
{
	free(scenarios->v);
	*scenarios = (struct scenario_list){};
}

char *scenario_sibling(const struct scenario *scenario, const char *suffix)
{
	return xasprintf("%.*s.%s", (int)stem_length(scenario->path),
			 scenario->path, suffix);
}
