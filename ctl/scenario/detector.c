// SPDX-License-Identifier: GPL-2.0
#include "scenario/detector.h"

#define TITLES(...) ((const char *const[]){ __VA_ARGS__, NULL })

const struct detector detectors[DETECTOR_COUNT] = {
	[DETECTOR_KASAN] = { "KASAN", "KASAN", FLAVOR_KASAN,
			     TITLES("KASAN:*") },
	[DETECTOR_KMSAN] = { "KMSAN", "KMSAN", FLAVOR_KMSAN,
			     TITLES("KMSAN:*") },
	[DETECTOR_KCSAN] = { "KCSAN", "KCSAN", NONE, TITLES("KCSAN:*") },
	[DETECTOR_KFENCE] = { "KFENCE", "KFENCE", NONE, TITLES("KFENCE:*") },
	[DETECTOR_UBSAN] = { "UBSAN", "UBSAN", FLAVOR_KASAN,
			     TITLES("UBSAN:*") },
	[DETECTOR_LOCKDEP] = { "lockdep", "PROVE_LOCKING", FLAVOR_KASAN,
			       TITLES("possible deadlock*",
				      "inconsistent lock state*",
				      "WARNING: suspicious RCU*",
				      "WARNING: held lock*",
				      "WARNING: bad unlock*",
				      "WARNING: lock held*",
				      "WARNING: still has locks*",
				      "WARNING: nested lock*",
				      "WARNING: locking bug*", "BUG: MAX_*",
				      "BUG: spinlock*",
				      "INFO: trying to register non-static key*") },
	[DETECTOR_KMEMLEAK] = { "kmemleak", "DEBUG_KMEMLEAK", FLAVOR_KASAN,
				TITLES("memory leak*") },
	[DETECTOR_ATOMIC_SLEEP] = { "DEBUG_ATOMIC_SLEEP", "DEBUG_ATOMIC_SLEEP",
				    FLAVOR_KASAN,
				    TITLES("BUG: sleeping function*") },
	[DETECTOR_LISTS] = { "DEBUG_LIST", "DEBUG_LIST", FLAVOR_KASAN,
			     TITLES("BUG: corrupted list*") },
	[DETECTOR_OBJECTS] = { "DEBUG_OBJECTS", "DEBUG_OBJECTS", FLAVOR_KASAN,
			       TITLES("WARNING: ODEBUG*") },
};

const struct detector *detector_of_title(const char *title)
{
	for (int id = 0; id < DETECTOR_COUNT; id++)
		for (const char *const *pattern = detectors[id].titles;
		     *pattern; pattern++)
			if (wildcard_match(*pattern, title))
				return &detectors[id];
	return NULL;
}

const struct detector *detector_of_bug(const struct bug *bug)
{
	const struct detector *by_title = detector_of_title(bug->title);

	if (by_title)
		return by_title;
	if (bug->flavor == FLAVOR_KASAN)
		return &detectors[DETECTOR_KASAN];
	return bug->flavor == FLAVOR_KMSAN ? &detectors[DETECTOR_KMSAN] : NULL;
}

unsigned int detectors_by_names(const struct strv *names)
{
	unsigned int set = 0;

	for (int id = 0; id < DETECTOR_COUNT; id++)
		if (strv_has(names, detectors[id].name))
			set |= BIT(id);
	return set;
}

unsigned int detectors_of_flavor(int flavor)
{
	unsigned int set = 0;

	for (int id = 0; id < DETECTOR_COUNT; id++)
		if (flavor != NONE && detectors[id].flavor == flavor)
			set |= BIT(id);
	return set;
}

bool detectors_include(unsigned int set, const struct detector *detector)
{
	return !detector || set & BIT(detector - detectors);
}

const struct detector *scenario_blind_spot(const struct scenario *scenario,
					   unsigned int set)
{
	vec_for_each(bug, &scenario->bugs)
		if (detectors_include(set, detector_of_bug(bug)))
			return NULL;
	return scenario->bugs.n ? detector_of_bug(scenario->bugs.v) : NULL;
}

bool bug_is_leak(const struct bug *bug)
{
	static const char *const leaks[] = { "memory leak*", "leak of *" };

	return matches_any(leaks, bug->title);
}

bool scenario_is_about_leak(const struct scenario *scenario)
{
	vec_for_each(bug, &scenario->bugs)
		if (bug_is_leak(bug))
			return true;
	return false;
}
