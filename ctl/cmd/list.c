// SPDX-License-Identifier: GPL-2.0
/* rxerace list */
#include <stdlib.h>
#include <string.h>

#include "cmd/cmd.h"
#include "render/render.h"
#include "util/file.h"

static bool has_patch(const struct scenario *scenario, const char *suffix)
{
	__autofree char *path = scenario_sibling(scenario, suffix);

	return file_exists(path);
}

static struct json_object *describe(const struct scenario *scenario)
{
	struct json_object *item = json_object_new_object();

	set_text(item, "scenario", scenario->name);
	set_text(item, "title", scenario->title);
	set_text(item, "path", scenario->path);
	set(item, "bugs", json_object_new_array());
	vec_for_each(bug, &scenario->bugs)
		append(item, "bugs", new_text(bug->title));
	set_text(item, "flavor",
		 flavor_names[scenario_flavor(scenario, FLAVOR_STOCK)]);
	set_bool(item, "unfix", has_patch(scenario, "unfix.patch"));
	set_bool(item, "fix", has_patch(scenario, "fix.patch"));
	return item;
}

int cmd_list(const struct options *options)
{
	__cleanup(scenarios_free) struct scenario_list scenarios = {};
	__autojson struct json_object *list = json_object_new_object();
	int err = scenarios_read(&scenarios, &options->args), width = 0;
	__autobuf struct buf out = {};

	set_int(list, "schema", RESULT_SCHEMA);
	set(list, "scenarios", json_object_new_array());
	vec_for_each(scenario, &scenarios) {
		append(list, "scenarios", describe(*scenario));
		if ((int)strlen((*scenario)->name) > width)
			width = (int)strlen((*scenario)->name);
	}
	if (streq(options->format, "json")) {
		buf_printf(&out, "%s\n", json_pretty(list));
	} else {
		vec_for_each(scenario, &scenarios) {
			__autofree char *line = xasprintf("%-*s  %s", width,
							  (*scenario)->name,
							  (*scenario)->title);

			put_lines(&out, "", line);
		}
	}
	if (print_out(buf_str(&out)))
		return EXIT_HARNESS;
	return err ? EXIT_USAGE : EXIT_CLEAN;
}
