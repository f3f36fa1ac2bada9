// SPDX-License-Identifier: GPL-2.0
/*
 * A scenario may name a function by a module that this kernel has built in, as a fuzzer's
 * has most. The function is then in vmlinux, whose symbols do not say whose they are.
 */
#include <errno.h>
#include <stdlib.h>

#include "guest/runner.h"
#include "scenario/symbol.h"
#include "util/file.h"
#include "util/spawn.h"

/* Only a loaded module has that file, and it spares most callers a process. */
bool module_is_built_in(const char *name)
{
	__autofree char *state = xasprintf("/sys/module/%s/initstate", name);
	__autobuf struct buf how = {};

	if (file_exists(state))
		return false;
	capture(ARGV("modprobe", "--quiet", "--show-depends", name), &how);
	return skip_prefix(buf_str(&how), "builtin ");
}

static bool is_in_built_in(const struct runner *runner, const char *symbol)
{
	__autofree char *module = symbol_module(symbol);

	return strv_has(&runner->built_in, module);
}

char *engine_symbol(const struct runner *runner, const char *symbol)
{
	if (is_in_built_in(runner, symbol))
		return xasprintf("vmlinux:%s", symbol_function(symbol));
	return xstrdup(symbol);
}

static void learn_module(struct runner *runner, const char *symbol)
{
	static const char *const no_modules[] = { "", "device", "vmlinux" };
	__autofree char *module = symbol_module(symbol ?: "");

	if (!matches_any(no_modules, module) &&
	    !strv_has(&runner->built_in, module) && module_is_built_in(module))
		strv_add(&runner->built_in, module);
}

static bool has_lost_its_module(struct runner *runner, const char *target)
{
	__autofree char *symbol = engine_symbol(runner, target);

	return is_in_built_in(runner, target) &&
	       engine_command(runner, "check %s", symbol) == -ENOTUNIQ;
}

bool points_can_be_named(struct runner *runner)
{
	vec_for_each(point, &runner->scenario->points) {
		__autofree char *module = symbol_module(point->target);

		learn_module(runner, point->target);
		learn_module(runner, point->under);
		learn_module(runner, point->from);
		if (!has_lost_its_module(runner, point->target))
			continue;
		report_problem(
			runner, VERDICT_SKIPPED, point->line,
			"needs %s as a module, since the kernel has another %s",
			module, symbol_function(point->target));
		return false;
	}
	return true;
}
