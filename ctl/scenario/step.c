// SPDX-License-Identifier: GPL-2.0
/* OPERATION ARGUMENTS [-> OUTCOME [| OUTCOME]... [FIELD=VALUE]...] */
#include <stdlib.h>
#include <string.h>

#include "scenario/parser.h"

static int parse_operation(struct parser *parser, struct step *step)
{
	const struct actor *actor = &parser->scenario->actors.v[step->actor];
	const char *name = take_word(parser);
	__autostrv struct strv modules = {};
	__autostrv struct strv known = {};

	step->op = name ? op_find(name) : NULL;
	if (!step->op) {
		op_names(&known);
		return unknown_name(parser, "operation", name, &known);
	}
	if (actor->is_worker && step->op->control != CONTROL_RESUME &&
	    !op_ranks(step->op))
		return parse_error(
			parser, "'%s' is a kernel task, which can only resume",
			actor->name);
	if (actor->compat && step->op->run && !(step->op->flags & OP_COMPAT))
		return parse_error(parser, "a 32-bit actor cannot '%s'", name);
	strv_split(&modules, step->op->module ?: "", " ");
	strv_for_each(module, &modules)
		add_need(parser, NEED_MODULE, *module);
	if (step->op->config)
		add_need(parser, NEED_CONFIG, step->op->config);
	if (!parser->has_patience &&
	    parser->scenario->patience < step->op->patience)
		parser->scenario->patience = step->op->patience;
	if (parse_args(parser, step))
		return -1;
	if (step_provider(step) != DEFAULT_PROVIDER)
		add_need(parser, NEED_MODULE, step_provider(step)->module);
	if (step->op == op_find("unload"))
		add_need(parser, NEED_LOADABLE, step_arg(step, 0)->text);
	return 0;
}

/* A false arrow is the likely cause of an error, and otherwise a warning. */
static int parse_before_arrow(struct parser *parser, struct step *step)
{
	__autofree char *doubt = doubt_about_arrow(parser);
	int err;

	parser->doubt = doubt;
	err = parse_operation(parser, step);
	parser->doubt = NULL;
	if (doubt && !err)
		parse_warning(parser, "%s", doubt);
	return err;
}

static int parse_park(struct parser *parser, struct outcome *outcome)
{
	const struct point *point;

	if (!next_is(parser, "at"))
		return parse_error(parser, "expected 'parked at POINT'");
	outcome->kind = OUTCOME_PARKED;
	outcome->point = need_point(parser, take_word(parser));
	if (outcome->point == NONE)
		return -1;
	point = &parser->scenario->points.v[outcome->point];
	if (point->action)
		return parse_error(
			parser,
			"point '%s' has an action of its own: use 'arm %s'",
			point->name, point->name);
	return 0;
}

static int parse_worker(struct parser *parser, const char *name,
			struct outcome *outcome)
{
	struct scenario *scenario = parser->scenario;

	outcome->worker = find_actor(scenario, name);
	if (outcome->worker == NONE) {
		outcome->worker = add_actor(parser, name);
		if (outcome->worker == NONE)
			return -1;
		scenario->actors.v[outcome->worker].is_worker = true;
	}
	if (!scenario->actors.v[outcome->worker].is_worker)
		return parse_error(
			parser,
			"'%s' is an actor; give the caught task a new name",
			name);
	return parse_park(parser, outcome);
}

static int parse_outcome(struct parser *parser, struct outcome *outcome)
{
	static const char *const words[] = {
		[OUTCOME_OK] = "ok",
		[OUTCOME_FAILED] = "failed",
		[OUTCOME_BLOCKED] = "blocked",
	};
	const char *word;

	outcome->worker = NONE;
	if (next_is(parser, "parked"))
		return parse_park(parser, outcome);
	word = take_word(parser);
	if (word && next_is(parser, "parked"))
		return parse_worker(parser, word, outcome);
	if (!word)
		return parse_error(parser, "expected an outcome");
	for (size_t i = 0; i < ARRAY_SIZE(words); i++) {
		outcome->kind = (enum outcome_kind)i;
		if (words[i] && strieq(word, words[i]))
			return 0;
	}
	outcome->kind = OUTCOME_ERRNO;
	outcome->error = errno_by_name(word + (*word == '-'));
	if (outcome->error)
		return 0;
	return parse_error(
		parser,
		"'%s' is no outcome: use ok, blocked, failed, an errno name or 'parked at POINT'",
		word);
}

/* The operation whose result this step gives. */
static const struct op *finishing_op(const struct scenario *scenario,
				     const struct step *step)
{
	for (const struct step *past = step; past >= scenario->steps.v; past--)
		if (past->actor == step->actor &&
		    (past->op->run || (past == step && !op_collects(past->op))))
			return past->op;
	return step->op;
}

static int parse_check(struct parser *parser, struct step *step,
		       const char *word)
{
	const struct op *op = finishing_op(parser->scenario, step);
	const char *equals = strchr(word, '=');
	__autostrv struct strv fields = {};
	__autofree char *field = NULL;

	if (!equals)
		return parse_error(
			parser, "unexpected '%s': expected '|' or FIELD=VALUE",
			word);
	field = xstrndup(word, equals - word);
	strv_split(&fields, op->fields ?: "", " ");
	strv_for_each(known, &fields) {
		if (strieq(*known, field)) {
			*vec_push(&step->checks) =
				(struct check){ xstrdup(*known),
						xstrdup(equals + 1) };
			return 0;
		}
	}
	return parse_error(parser, "no field named '%s': this result has %s",
			   field, op->fields ?: "none");
}

static int parse_expectation(struct parser *parser, struct step *step)
{
	const char *word;

	step->expected = join_words(parser, parser->next, parser->end);
	do {
		if (parse_outcome(parser, vec_push(&step->outcomes)))
			return -1;
	} while (next_is(parser, "|"));
	while ((word = take_word(parser)))
		if (parse_check(parser, step, word))
			return -1;
	return 0;
}

int parse_step(struct parser *parser, int actor)
{
	struct scenario *scenario = parser->scenario;
	size_t start = parser->next, arrow;
	struct step *step;

	if (scenario->steps.n == MAX_STEPS)
		return parse_error(parser, "more than the limit of %d steps",
				   MAX_STEPS);
	step = vec_push(&scenario->steps);
	step->line = parser->line;
	step->actor = actor;
	step->is_setup = actor == STAGEHAND;

	for (arrow = start; arrow < parser->words.n; arrow++)
		if (!parser->words.v[arrow].quoted &&
		    streq(parser->words.v[arrow].text, "->"))
			break;
	step->text = join_words(parser, start, arrow);
	parser->end = arrow;
	if (parse_before_arrow(parser, step))
		return -1;
	if (arrow == parser->words.n)
		return 0;
	if (step->is_setup)
		return parse_error(parser, "a device line takes no outcome");
	parser->next = arrow + 1;
	parser->end = parser->words.n;
	if (parse_expectation(parser, step))
		return -1;
	/* Loading what is built in runs nothing, so nothing could park. */
	if (step->op == op_find("load") && step_allows(step, OUTCOME_PARKED))
		add_need(parser, NEED_LOADABLE, step_arg(step, 0)->text);
	return 0;
}

int parse_device_line(struct parser *parser)
{
	parser->next = 0;
	return parse_step(parser, STAGEHAND);
}
