// SPDX-License-Identifier: GPL-2.0
/* The checks that need all of a scenario's steps. */
#include <stdlib.h>

#include "scenario/parser.h"

static bool always_parks_actor(const struct step *step)
{
	vec_for_each(outcome, &step->outcomes)
		if (outcome->kind != OUTCOME_PARKED || outcome->worker != NONE)
			return false;
	return step->outcomes.n;
}

static void mark_used_points(struct point *points, const struct step *step)
{
	vec_for_each(outcome, &step->outcomes)
		if (outcome->kind == OUTCOME_PARKED)
			points[outcome->point].used = true;
	if (step->op->control == CONTROL_ARM ||
	    step->op->control == CONTROL_AWAIT)
		points[step_arg(step, 0)->number].used = true;
}

static bool may_park_actor(const struct step *step)
{
	vec_for_each(outcome, &step->outcomes)
		if (outcome->kind == OUTCOME_PARKED && outcome->worker == NONE)
			return true;
	return false;
}

static void warn_of_idle_resumes(struct parser *parser)
{
	const struct scenario *scenario = parser->scenario;
	bool parks[MAX_ACTORS + 1] = {};

	vec_for_each(step, &scenario->steps) {
		const struct actor *actor = &scenario->actors.v[step->actor];

		parser->line = step->line;
		parks[step->actor] |= actor->is_worker || may_park_actor(step);
		if (step->op->control == CONTROL_RESUME && !parks[step->actor])
			parse_warning(
				parser,
				"no earlier step parks '%s', so there is nothing to resume",
				actor->name);
	}
}

/* With an arrow, the step's ENOENT is either meant or shown. */
static void warn_of_idle_releases(struct parser *parser)
{
	__autostrv struct strv held = {};

	vec_for_each(step, &parser->scenario->steps) {
		__autofree char *hint = NULL;

		if (step->op->control == CONTROL_HOLD)
			strv_add_unique(&held, step_arg(step, 0)->text);
		if (step->op->control != CONTROL_RELEASE || step->outcomes.n ||
		    strv_has(&held, step_arg(step, 0)->text))
			continue;
		parser->line = step->line;
		hint = did_you_mean(step_arg(step, 0)->text, &held);
		parse_warning(parser, "no earlier step holds workqueue '%s'%s",
			      step_arg(step, 0)->text, hint);
	}
}

static int check_ranks(struct parser *parser)
{
	int firsts = 0, lasts = 0;

	vec_for_each(step, &parser->scenario->steps) {
		int *count = step->op->control == CONTROL_FIRST ? &firsts :
								  &lasts;

		parser->line = step->line;
		if (!op_ranks(step->op))
			continue;
		if (parser->scenario->order_is_free)
			return parse_error(
				parser, "'%s' means nothing with 'order free'",
				step->op->usage);
		if (++*count > MAX_RANKS)
			return parse_error(
				parser, "more than the limit of %d '%s' steps",
				MAX_RANKS, step->op->usage);
	}
	return 0;
}

/* Refuses what no kernel could make come true, and actions that never run. */
int check_sequence(struct parser *parser)
{
	const struct scenario *scenario = parser->scenario;
	int parked_on_line[MAX_ACTORS + 1] = {};
	bool started[MAX_ACTORS + 1] = {};

	vec_for_each(step, &scenario->steps) {
		const struct actor *actor = &scenario->actors.v[step->actor];

		parser->line = step->line;
		if (step->op->run && parked_on_line[step->actor])
			return parse_error(
				out_of_order(parser),
				"'%s' is still parked from line %d: resume it first",
				actor->name, parked_on_line[step->actor]);
		if (op_collects(step->op) && !started[step->actor] &&
		    !actor->is_worker)
			return parse_error(out_of_order(parser),
					   "'%s' has no earlier step to finish",
					   actor->name);
		started[step->actor] |= !!step->op->run;
		if (step->op->run || op_collects(step->op))
			parked_on_line[step->actor] =
				always_parks_actor(step) ? step->line : 0;
		mark_used_points(scenario->points.v, step);
	}
	vec_for_each(point, &scenario->points) {
		parser->line = point->line;
		if (point->action && !point->used)
			return parse_error(
				parser,
				"no step arms point '%s': add 'ACTOR: arm %s'",
				point->name, point->name);
		if (!point->used)
			parse_warning(parser, "no step uses point '%s'",
				      point->name)
				->misses = true;
	}
	warn_of_idle_resumes(parser);
	warn_of_idle_releases(parser);
	return check_ranks(parser);
}
