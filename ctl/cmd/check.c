// SPDX-License-Identifier: GPL-2.0
/* rxerace check */
#include <stdio.h>

#include "cmd/cmd.h"

int cmd_check(const struct options *options)
{
	__cleanup(scenarios_free) struct scenario_list scenarios = {};
	int err = scenarios_read(&scenarios, &options->args);

	vec_for_each(scenario, &scenarios)
		printf("%s: ok, %zu steps\n", (*scenario)->path,
		       (*scenario)->steps.n);
	return err ? EXIT_USAGE : EXIT_CLEAN;
}
