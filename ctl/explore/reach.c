// SPDX-License-Identifier: GPL-2.0
#include <stdlib.h>
#include <string.h>

#include "explore/calls.h"
#include "explore/reach.h"

static const struct member reach_members[] = {
	MEMBER(reach, functions, ALWAYS),
	MEMBER(reach, by_action, ALWAYS),
	ENUM_MEMBER(reach, verdict, verdict_names, ALWAYS),
	MEMBER(reach, why, ALWAYS),
};
const struct codec reach_codec = CODEC(reach);

char *source_name(const char *symbol)
{
	return xstrndup(symbol, strcspn(symbol, "."));
}

char *step_action(const struct scenario *scenario, const struct step *step)
{
	const char *usage = step->op->usage;
	const struct arg *first = step_arg(step, 0);
	const char *kind = NULL;

	if (first && first->is_object)
		kind = object_kind_name(
			scenario->objects.v[first->number].kind);
	return xasprintf("%.*s%s%s", (int)strcspn(usage, " "), usage,
			 kind ? ":" : "", kind ?: "");
}

/* A function that the tracer cannot see is still seen to call others. */
static void add_calls(struct reach *reach, const char *action,
		      const struct calls *recorded)
{
	__cleanup(calls_free) struct call_list calls =
		calls_read(recorded->text);

	vec_for_each(call, &calls) {
		__autofree char *callee = source_name(call->callee);
		__autofree char *caller = source_name(call->caller);

		strv_add(&reach->functions, callee);
		strv_addf(&reach->by_action, "%s %s", action,
			  symbol_function(callee));
		strv_addf(&reach->by_action, "%s %s", action,
			  symbol_function(caller));
	}
	strv_make_set(&reach->functions);
	strv_make_set(&reach->by_action);
}

struct reach *reach_of_run(const struct scenario *scenario,
			   const struct run *run)
{
	struct reach *reach = xzalloc(sizeof(*reach));

	reach->verdict = run->verdict;
	reach->why = xstrdup(run->bug ?: run_first_problem(run));
	vec_for_each(recorded, &run->calls) {
		const struct step *step =
			vec_at(&scenario->steps, recorded->index);
		__autofree char *action = step ? step_action(scenario, step) :
						 NULL;

		if (action)
			add_calls(reach, action, recorded);
	}
	return reach;
}

bool reach_has(const struct reach *reach, const char *function)
{
	strv_for_each(pair, &reach->by_action)
		if (streq(strchr(*pair, ' ') + 1, function))
			return true;
	return false;
}

struct reach *reach_of(struct session *session, const struct scenario *scenario,
		       unsigned int flags)
{
	__autorun struct run *run =
		session_run(session, scenario, flags | RUN_LAST);

	session_drop_guest(session);
	return reach_of_run(scenario, run);
}
