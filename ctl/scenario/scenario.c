// SPDX-License-Identifier: GPL-2.0
/* Reading a whole scenario, and questions about one. */
#include <limits.h>
#include <stdlib.h>
#include <string.h>

#include "ops/ops.h"
#include "scenario/parser.h"
#include "util/file.h"

#define DEFAULT_PATIENCE 3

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
			return check_schedule(parser);
	parser->line = 1;
	return parse_error(parser, "the scenario has no steps");
}

static size_t stem_length(const char *path)
{
	size_t len = strlen(path), suffix = strlen(".race");

	return strlen(base_name(path)) > suffix &&
			       strieq(path + len - suffix, ".race") ?
		       len - suffix :
		       len;
}

struct scenario *scenario_parse(const char *path, const char *text)
{
	struct scenario *scenario = xzalloc(sizeof(*scenario));
	struct parser parser = { .scenario = scenario };
	int err;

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
	free(scenario->bugs.v);
	free(scenario->needs.v);
	free(scenario->points.v);
	free(scenario->actors.v);
	free(scenario->objects.v);
	free(scenario->steps.v);
	strv_free(&scenario->processes);
	strv_free(&scenario->declarations);
	free(scenario->path);
	free(scenario->name);
	free(scenario->text);
	free(scenario->title);
	free(scenario);
}

void scenario_cleanup(struct scenario **scenario)
{
	scenario_free(*scenario);
}

char *scenario_sibling(const struct scenario *scenario, const char *suffix)
{
	return xasprintf("%.*s.%s", (int)stem_length(scenario->path),
			 scenario->path, suffix);
}

unsigned int scenario_flags(const struct scenario *scenario)
{
	unsigned int flags = 0;

	vec_for_each(step, &scenario->steps)
		if (!step->is_setup)
			flags |= step->op->flags;
	return flags;
}

/* A step may bring a netdev's two GIDs, and one for each address that it names. */
int scenario_max_gids(const struct scenario *scenario)
{
	size_t gids = 0;

	if (scenario_flags(scenario) & (OP_SEES_GIDS | OP_SOILS_GUEST))
		return 0;
	vec_for_each(need, &scenario->needs)
		if (need->kind == NEED_MODULE)
			return 0;
	vec_for_each(point, &scenario->points)
		if (point->nth > 1)
			return 0;
	vec_for_each(step, &scenario->steps)
		gids += 2 + step->args.n;
	return gids > USHRT_MAX ? 0 : (int)gids;
}

/* "kasan: use-after-free Read in f" may leave out the title's own "KASAN: ". */
static bool bug_matches(const struct bug *bug, const char *title)
{
	__autofree char *prefixed = NULL;

	if (wildcard_match(bug->title, title))
		return true;
	if (bug->flavor == NONE)
		return false;
	prefixed = xasprintf("%s: %s", flavor_names[bug->flavor], bug->title);
	return wildcard_match(prefixed, title);
}

bool scenario_names_bug(const struct scenario *scenario, const char *title)
{
	vec_for_each(bug, &scenario->bugs)
		if (bug_matches(bug, title))
			return true;
	return false;
}

enum flavor scenario_flavor(const struct scenario *scenario,
			    enum flavor preferred)
{
	vec_for_each(need, &scenario->needs)
		if (need->kind == NEED_FLAVOR)
			return flavor_by_name(need->name);
	vec_for_each(bug, &scenario->bugs)
		if (bug->flavor == NONE || bug->flavor == (int)preferred)
			return preferred;
	return scenario->bugs.n ? (enum flavor)scenario->bugs.v->flavor :
				  preferred;
}

const struct arg *step_arg(const struct step *step, size_t index)
{
	vec_for_each(arg, &step->args)
		if (!arg->key && !index--)
			return arg;
	return NULL;
}

const struct arg *step_option(const struct step *step, const char *key)
{
	vec_for_each(arg, &step->args)
		if (arg->key && streq(arg->key, key))
			return arg;
	return NULL;
}

bool step_allows(const struct step *step, enum outcome_kind kind)
{
	vec_for_each(outcome, &step->outcomes)
		if (outcome->kind == kind)
			return true;
	return false;
}

bool step_expects(const struct step *step, const struct outcome *got)
{
	vec_for_each(outcome, &step->outcomes)
		if (outcome->kind == got->kind &&
		    outcome->error == got->error &&
		    outcome->point == got->point &&
		    outcome->worker == got->worker)
			return true;
	return !step->outcomes.n;
}

char *outcome_text(const struct scenario *scenario,
		   const struct outcome *outcome)
{
	switch (outcome->kind) {
	case OUTCOME_OK:
		return xstrdup("ok");
	case OUTCOME_FAILED:
		return xstrdup("failed");
	case OUTCOME_BLOCKED:
		return xstrdup("blocked");
	case OUTCOME_ERRNO:
		return errno_name(outcome->error) ?
			       xstrdup(errno_name(outcome->error)) :
			       xasprintf("errno %d", outcome->error);
	default:
		break;
	}
	if (outcome->worker == NONE)
		return xasprintf("parked at %s",
				 scenario->points.v[outcome->point].name);
	return xasprintf("%s parked at %s",
			 scenario->actors.v[outcome->worker].name,
			 scenario->points.v[outcome->point].name);
}
