// SPDX-License-Identifier: GPL-2.0
/* rxerace list */
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include "cmd/cmd.h"
#include "render/render.h"
#include "util/file.h"

#define SHORTEST_ID 7
#define ID_WIDTH 12

/* @unfix and @fix say that such a patch lies beside it. @commit is its fix line. */
struct entry {
	char *scenario;
	char *title;
	char *path;
	char *area;
	char *commit;
	struct strv bugs;
	enum flavor flavor;
	bool unfix;
	bool fix;
};

struct listing {
	int schema;
	VEC(struct entry) scenarios;
};

static const struct member entry_members[] = {
	MEMBER(entry, scenario, ALWAYS),
	MEMBER(entry, title, ALWAYS),
	MEMBER(entry, path, ALWAYS),
	MEMBER(entry, area, ALWAYS),
	MEMBER(entry, commit, ALWAYS),
	MEMBER(entry, bugs, ALWAYS),
	ENUM_MEMBER(entry, flavor, flavor_names, ALWAYS),
	MEMBER(entry, unfix, ALWAYS),
	MEMBER(entry, fix, ALWAYS),
};
static const struct codec entry_codec = CODEC(entry);

static const struct member listing_members[] = {
	MEMBER(listing, schema, ALWAYS),
	LIST_MEMBER(listing, scenarios, entry, ALWAYS),
};
static const struct codec listing_codec = CODEC(listing);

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
		.area = xstrdup(scenario->area ?: ""),
		.commit = xstrdup(scenario->fix ?: ""),
		.flavor = scenario_flavor(scenario, FLAVOR_STOCK),
		.unfix = has_patch(scenario, "unfix.patch"),
		.fix = has_patch(scenario, "fix.patch"),
	};

	vec_for_each(bug, &scenario->bugs)
		strv_add(&entry.bugs, bug->title);
	return entry;
}

/* The commit's id if the fix line starts with one, or else what is known. */
static char *fix_column(const struct entry *entry)
{
	size_t digits = strspn(entry->commit, "0123456789abcdefABCDEF");

	if (digits >= SHORTEST_ID)
		return xstrndup(entry->commit, MIN(digits, ID_WIDTH));
	if (*entry->commit || entry->unfix)
		return xstrdup("fixed");
	return xstrdup(entry->bugs.n ? "open" : "-");
}

static void render_listing(struct buf *out, const struct listing *listing)
{
	int name_width = 0, area_width = 1;

	vec_for_each(entry, &listing->scenarios) {
		name_width = MAX(name_width, (int)strlen(entry->scenario));
		area_width = MAX(area_width, (int)strlen(entry->area));
	}
	vec_for_each(entry, &listing->scenarios) {
		__autofree char *fix = fix_column(entry);
		__autofree char *line = xasprintf(
			"%-*s  %-*s  %-*s  %s  %s", name_width, entry->scenario,
			area_width, *entry->area ? entry->area : "-", ID_WIDTH,
			fix, flavor_names[entry->flavor], entry->title);

		put_lines(out, "", line);
	}
}

int cmd_list(const struct options *options)
{
	__cleanup(scenarios_free) struct scenario_list scenarios = {};
	int status = scenarios_choose(&scenarios, options, SHIPPED_RACES) ?
			     EXIT_USAGE :
			     EXIT_CLEAN;
	struct listing listing = { RESULT_SCHEMA };
	__autobuf struct buf text = {};

	vec_for_each(scenario, &scenarios)
		*vec_push(&listing.scenarios) = describe(*scenario);
	render_listing(&text, &listing);
	if (print_either(options, &listing_codec, &listing, &text))
		status = EXIT_HARNESS;
	codec_clear(&listing_codec, &listing);
	return status;
}
