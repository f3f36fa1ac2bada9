// SPDX-License-Identifier: GPL-2.0
/* Questions about a scenario that has been read. */
#include <limits.h>
#include <stdlib.h>

#include "report/report.h"
#include "scenario/detector.h"

unsigned int scenario_flags(const struct scenario *scenario)
{
	unsigned int flags = 0;

	vec_for_each(step, &scenario->steps)
		if (!step->is_setup)
			flags |= step->op->flags;
	return flags;
}

void scenario_modules(const struct scenario *scenario, struct strv *modules)
{
	vec_for_each(need, &scenario->needs)
		if (need->kind == NEED_MODULE)
			strv_add_unique(modules, need->name);
	vec_for_each(step, &scenario->steps)
		if (step->op == op_find("load"))
			strv_add_unique(modules, step_arg(step, 0)->text);
}

const struct provider *step_provider(const struct step *step)
{
	const struct arg *type = step_option(step, "type");

	if (!type ||
	    (step->op != op_find("device") && step->op != op_find("add")))
		return DEFAULT_PROVIDER;
	return provider_named(type->text);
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

	if (title_fits(bug->title, title))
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

/* NONE if it takes no particular one, or if none has its detector. */
static int flavor_of_bug(const struct bug *bug)
{
	const struct detector *detector = detector_of_title(bug->title);

	return bug->flavor == NONE && detector ? detector->flavor : bug->flavor;
}

enum flavor scenario_flavor(const struct scenario *scenario,
			    enum flavor preferred)
{
	vec_for_each(need, &scenario->needs)
		if (need->kind == NEED_FLAVOR)
			return flavor_by_name(need->name);
	vec_for_each(bug, &scenario->bugs)
		if (flavor_of_bug(bug) == NONE ||
		    flavor_of_bug(bug) == (int)preferred)
			return preferred;
	return scenario->bugs.n ? (enum flavor)flavor_of_bug(scenario->bugs.v) :
				  preferred;
}

size_t scenario_setup_steps(const struct scenario *scenario)
{
	size_t count = 0;

	vec_for_each(step, &scenario->steps)
		count += step->is_setup;
	return count;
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

double scenario_longest_idle(const struct scenario *scenario)
{
	long long longest = 0;

	vec_for_each(step, &scenario->steps)
		if (step->op->control == CONTROL_IDLE &&
		    step_arg(step, 0)->number > longest)
			longest = step_arg(step, 0)->number;
	return (double)longest / 1000;
}

bool step_makes_object(const struct step *step)
{
	vec_for_each(arg, &step->args)
		if (arg->is_new)
			return true;
	return false;
}

bool step_may_catch_worker(const struct step *step)
{
	vec_for_each(outcome, &step->outcomes)
		if (outcome->kind == OUTCOME_PARKED && outcome->worker != NONE)
			return true;
	return false;
}

int step_point(const struct step *step)
{
	enum control control = step->op->control;

	if (control == CONTROL_ARM || control == CONTROL_DISARM ||
	    control == CONTROL_AWAIT)
		return (int)step_arg(step, 0)->number;
	return NONE;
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

bool step_lists(const struct step *step, const struct outcome *got)
{
	return step->outcomes.n && step_expects(step, got);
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
		return xasprintf(PARKED_AT "%s",
				 scenario->points.v[outcome->point].name);
	return xasprintf("%s " PARKED_AT "%s",
			 scenario->actors.v[outcome->worker].name,
			 scenario->points.v[outcome->point].name);
}
