// SPDX-License-Identifier: GPL-2.0
#include <stdlib.h>
#include <string.h>

#include "report/report.h"
#include "result/known.h"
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
		    title_fits(bug->title, title))
			return true;
	return false;
}

/* A result that does not list them is older, and its flavor tells. */
static unsigned int detectors_of_result(const struct result *result)
{
	if (result->has_detectors)
		return detectors_by_names(&result->detectors);
	return result->kernel ? detectors_of_flavor(result->kernel->flavor) : 0;
}

/* A line names this very scenario, and the kernel could have shown each such. */
static bool has_gone(const struct known_list *known,
		     const struct result *result)
{
	unsigned int set = detectors_of_result(result);
	bool named = false;

	vec_for_each(bug, known) {
		if (!strieq(bug->scenario, result->scenario))
			continue;
		if (!detectors_include(set, detector_of_title(bug->title)))
			return false;
		named = true;
	}
	return named && result->verdict == VERDICT_CLEAN && !result->blind;
}

static bool lists_all_faults(const struct known_list *known,
			     const struct result *result)
{
	vec_for_each(fault, &result->faults)
		if (!is_listed(known, result->scenario, fault->name))
			return false;
	return result->faults.n;
}

/* With no faults to go by, each report must be listed, and each failed run's. */
static bool excuses_older_result(const struct known_list *known,
				 const struct result *result)
{
	long long failed = result->verdicts[VERDICT_REPRODUCED] +
			   result->verdicts[VERDICT_UNEXPECTED] +
			   result->verdicts[VERDICT_HUNG];
	long long unlisted = failed;

	vec_for_each(report, &result->reports)
		if (!is_listed(known, result->scenario, report->title))
			return false;
	vec_for_each(bug, &result->bugs)
		if (unlisted > 0 && bug->count > 0 &&
		    is_listed(known, result->scenario, bug->name))
			unlisted -= bug->count;
	return failed && unlisted <= 0;
}

void known_apply(const struct known_list *known, struct result *result)
{
	bool listed = result->has_faults ? lists_all_faults(known, result) :
					   excuses_older_result(known, result);

	if (has_gone(known, result))
		result->known = KNOWN_GONE;
	else
		result->known = listed && !result->besides ? KNOWN_OPEN :
							     KNOWN_UNLISTED;
	if (listed && result->besides)
		result_add_note(result,
				"the known bug does not explain this: %s",
				result->besides);
}

void known_free(struct known_list *known)
{
	vec_for_each(bug, known) {
		free(bug->scenario);
		free(bug->title);
	}
	free(known->v);
}
