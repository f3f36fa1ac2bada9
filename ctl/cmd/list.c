// SPDX-License-Identifier: GPL-2.0
/* rxerace list */
#include <stdlib.h>
#include <string.h>

#include "cmd/cmd.h"
#include "render/render.h"
#include "util/file.h"

/* @unfix and @fix say that such a patch lies beside it. */
struct entry {
	char *scenario;
	char *title;
	char *path;
	struct strv bugs;
	enum flavor flavor;
	bool unfix;
	bool fix;
};

struct catalogue {
	int schema;
	VEC(struct entry) scenarios;
};

static const struct member entry_members[] = {
	MEMBER(entry, scenario, ALWAYS),
	MEMBER(entry, title, ALWAYS),
	MEMBER(entry, path, ALWAYS),
	MEMBER(entry, bugs, ALWAYS),
	ENUM_MEMBER(entry, flavor, flavor_names, ALWAYS),
	MEMBER(entry, unfix, ALWAYS),
	MEMBER(entry, fix, ALWAYS),
};
static const struct codec entry_codec = CODEC(entry);

static const struct member catalogue_members[] = {
	MEMBER(catalogue, schema, ALWAYS),
	LIST_MEMBER(catalogue, scenarios, entry, ALWAYS),
};
static const struct codec catalogue_codec = CODEC(catalogue);

static bool has_patch(const struct scenario *scenario, const char *suffix)
{
	__autofree char *path = scenario_sibling(scenario, suffix);

	return file_exists(path);
}

static struct entry describe(const struct scenario *scenario)
{
	struct entry entry = {
		.scenario = xstrdup(scenario->name),
		.title = xstrdup(scenario->title),
		.path = xstrdup(scenario->path),
		.flavor = scenario_flavor(scenario, FLAVOR_STOCK),
		.unfix = has_patch(scenario, "unfix.patch"),
		.fix = has_patch(scenario, "fix.patch"),
	};

	vec_for_each(bug, &scenario->bugs)
		strv_add(&entry.bugs, bug->title);
	return entry;
}

static void render_catalogue(struct buf *out, const struct catalogue *catalogue)
{
	int width = 0;

	vec_for_each(entry, &catalogue->scenarios)
		if ((int)strlen(entry->scenario) > width)
			width = (int)strlen(entry->scenario);
	vec_for_each(entry, &catalogue->scenarios) {
		__autofree char *line = xasprintf(
			"%-*s  %s", width, entry->scenario, entry->title);

		put_lines(out, "", line);
	}
}

int cmd_list(const struct options *options)
{
	__cleanup(scenarios_free) struct scenario_list scenarios = {};
	int status = scenarios_read(&scenarios, &options->args) ? EXIT_USAGE :
								  EXIT_CLEAN;
	struct catalogue catalogue = { RESULT_SCHEMA };
	__autobuf struct buf text = {};

	vec_for_each(scenario, &scenarios)
		*vec_push(&catalogue.scenarios) = describe(*scenario);
	render_catalogue(&text, &catalogue);
	if (print_either(options, &catalogue_codec, &catalogue, &text))
		status = EXIT_HARNESS;
	codec_clear(&catalogue_codec, &catalogue);
	return status;
}
