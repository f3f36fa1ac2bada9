// SPDX-License-Identifier: GPL-2.0
/* A list of open bugs: on each line a scenario's name and a report's title. */
#include <stdlib.h>
#include <string.h>

#include "result/result.h"
#include "scenario/detector.h"
#include "util/file.h"

#define MAX_KNOWN_BYTES (1 << 20)

static int add_line(struct known_list *known, const char *path, int number,
		    const char *line)
{
	__autostrv struct strv words = {};
	struct known_bug *bug;
	char *name;

	strv_split_typed(&words, line);
	if (!words.n)
		return 0;
	name = words.v[0];
	if (words.n == 1)
		return fail_at(path, number,
			       "expected a report's title after '%s'", name);
	if (ends_with(name, ":"))
		name[strlen(name) - 1] = '\0';
	if (ends_with(name, ".race"))
		name[strlen(name) - strlen(".race")] = '\0';
	bug = vec_push(known);
	bug->scenario = xstrdup(base_name(name));
	bug->title = strv_join(&(struct strv){ words.v + 1, words.n - 1 }, " ");
	return 0;
}

int known_read(struct known_list *known, const char *path)
{
	__autobuf struct buf text = {};
	char *rest;

	if (read_text_file(path, MAX_KNOWN_BYTES, &text))
		return -1;
	rest = text.data;
	for (int number = 1; rest; number++)
		if (add_line(known, path, number, strsep(&rest, "\n")))
			return -1;
	return 0;
}

static bool is_listed(const struct known_list *known, const char *scenario,
		      const char *title)
{
	vec_for_each(bug, known)
		if (wildcard_match(bug->scenario, scenario) &&
		    wildcard_match(bug->title, title))
			return true;
	return false;
}

/* A result that does not list them is older, and its flavor tells. */
static unsigned int detectors_of_result(struct json_object *result)
{
	__autostrv struct strv names = {};

	if (!get(result, "detectors"))
		return detectors_of_flavor(flavor_by_name(
			get_text(get(result, "kernel"), "flavor")));
	get_strings(result, "detectors", &names);
	return detectors_by_names(&names);
}

/* A line names this very scenario, and the kernel could have shown each such. */
static bool has_gone(const struct known_list *known, struct json_object *result)
{
	unsigned int set = detectors_of_result(result);
	bool named = false;

	vec_for_each(bug, known) {
		if (!strieq(bug->scenario, get_text(result, "scenario")))
			continue;
		if (!detectors_include(set, detector_of_title(bug->title)))
			return false;
		named = true;
	}
	return named && verdict_of(result) == VERDICT_CLEAN &&
	       !get(result, "blind");
}

static bool lists_all(const struct known_list *known, const char *scenario,
		      struct json_object *faults)
{
	json_object_object_foreach(faults, title, count)
		if (!is_listed(known, scenario, title))
			return false;
	return json_object_object_length(faults);
}

/* With no faults to go by, each report must be listed, and each failed run's. */
static bool excuses_older_result(const struct known_list *known,
				 struct json_object *result)
{
	const char *scenario = get_text(result, "scenario");
	long long failed = result_count(result, VERDICT_REPRODUCED) +
			   result_count(result, VERDICT_UNEXPECTED) +
			   result_count(result, VERDICT_HUNG);
	long long listed = 0;

	json_for_each(report, result, "reports")
		if (!is_listed(known, scenario, get_text(report, "title")))
			return false;
	json_object_object_foreach(get(result, "bugs"), title, count)
		if (is_listed(known, scenario, title))
			listed += json_object_get_int64(count);
	return failed && listed >= failed;
}

void known_apply(const struct known_list *known, struct json_object *result)
{
	struct json_object *faults = get(result, "faults");

	if (has_gone(known, result)) {
		set_text(result, "known", "gone");
	} else if (!json_object_is_type(faults, json_type_object)) {
		if (excuses_older_result(known, result))
			set_text(result, "known", "open");
	} else if (lists_all(known, get_text(result, "scenario"), faults)) {
		if (get(result, "besides"))
			result_add_note(
				result,
				"the known bug does not explain this: %s",
				get_text(result, "besides"));
		else
			set_text(result, "known", "open");
	}
}

void known_free(struct known_list *known)
{
	vec_for_each(bug, known) {
		free(bug->scenario);
		free(bug->title);
	}
	free(known->v);
}
