// SPDX-License-Identifier: GPL-2.0
#include <stdlib.h>
#include <string.h>

#include "explore/calls.h"
#include "explore/reach.h"

static const struct member reach_members[] = {
	MEMBER(reach, functions, ALWAYS),
	ENUM_MEMBER(reach, verdict, verdict_names, ALWAYS),
	MEMBER(reach, why, ALWAYS),
};
const struct codec reach_codec = CODEC(reach);

char *source_name(const char *symbol)
{
	return xstrndup(symbol, strcspn(symbol, "."));
}

static void add_callees(struct strv *functions, const struct calls *recorded)
{
	__cleanup(calls_free) struct call_list calls =
		calls_read(recorded->text);

	vec_for_each(call, &calls) {
		__autofree char *name = source_name(call->callee);

		strv_add_unique(functions, name);
	}
}

struct reach *reach_of(struct session *session, const struct scenario *scenario)
{
	__autorun struct run *run =
		session_run(session, scenario, RUN_REACH | RUN_LAST);
	struct reach *reach = xzalloc(sizeof(*reach));

	session_drop_guest(session);
	reach->verdict = run->verdict;
	reach->why = xstrdup(run->bug ?: run_first_problem(run));
	if (run->verdict == VERDICT_CLEAN)
		vec_for_each(recorded, &run->calls)
			add_callees(&reach->functions, recorded);
	return reach;
}
