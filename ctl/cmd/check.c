// SPDX-License-Identifier: GPL-2.0
/* rxerace check */
#include <stdio.h>

#include "cmd/cmd.h"

static bool has_unused_point(const struct scenario *scenario)
{
	vec_for_each(point, &scenario->points)
		if (!point->used)
			return true;
	return false;
}

static void print_summary(const struct scenario *scenario)
{
	size_t warnings = scenario->warnings.n;

	if (!warnings) {
		printf("%s: ok, %zu steps\n", scenario->path,
		       scenario->steps.n);
		return;
	}
	printf("%s: %zu warning%s, %zu steps%s\n", scenario->path, warnings,
	       warnings == 1 ? "" : "s", scenario->steps.n,
	       has_unused_point(scenario) ?
		       "; a run will be missed, since a point is not used" :
		       "");
}

int cmd_check(const struct options *options)
{
	__cleanup(scenarios_free) struct scenario_list scenarios = {};
	int err = scenarios_choose(&scenarios, options, SHIPPED_RACES);

	vec_for_each(scenario, &scenarios)
		print_summary(*scenario);
	return err ? EXIT_USAGE : EXIT_CLEAN;
}
