/* SPDX-License-Identifier: GPL-2.0 */
/* The kernel's optional checkers, and the reports that only each can give. */
#ifndef RXERACE_DETECTOR_H
#define RXERACE_DETECTOR_H

#include "scenario/scenario.h"

/* A set of these is an unsigned int, with a bit for each. */
enum detector_id {
	DETECTOR_KASAN,
	DETECTOR_KMSAN,
	DETECTOR_KCSAN,
	DETECTOR_KFENCE,
	DETECTOR_UBSAN,
	DETECTOR_LOCKDEP,
	DETECTOR_KMEMLEAK,
	DETECTOR_ATOMIC_SLEEP,
	DETECTOR_LISTS,
	DETECTOR_OBJECTS,
	DETECTOR_COUNT,
};

/*
 * struct detector - one checker
 * @config: the option that builds it in, without CONFIG_
 * @flavor: the flavor that has it, or NONE
 * @titles: patterns of its reports' titles, up to a NULL
 */
struct detector {
	const char *name;
	const char *config;
	int flavor;
	const char *const *titles;
};

extern const struct detector detectors[DETECTOR_COUNT];

/* The one that a report with @title needs, or NULL if any kernel gives it. */
const struct detector *detector_of_title(const char *title);
/* The one that @bug needs, by its title or else by its flavor, or NULL. */
const struct detector *detector_of_bug(const struct bug *bug);
unsigned int detectors_by_names(const struct strv *names);
unsigned int detectors_of_flavor(int flavor);
/* NULL is in every set. */
bool detectors_include(unsigned int set, const struct detector *detector);

/* A detector that its bug needs, if those in @set can show none of its titles. */
const struct detector *scenario_blind_spot(const struct scenario *scenario,
					   unsigned int set);
/* It names what only an audit can find. */
bool bug_is_leak(const struct bug *bug);
bool scenario_is_about_leak(const struct scenario *scenario);

#endif
