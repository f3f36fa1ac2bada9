// SPDX-License-Identifier: GPL-2.0
/* The remarks that go with a result: what its verdict does not cover. */
#include <stdlib.h>
#include <string.h>

#include "running/repeat.h"
#include "scenario/detector.h"

/* A run may leave any number of timers. */
#define MAX_NOTES 40

/* How soon it is due differs from run to run, and is in the run's own list. */
static void note_pending(struct result *result, const struct pending *pending)
{
	if (result->notes.n >= MAX_NOTES)
		return;
	if (pending->kind == PENDING_THREAD)
		result_add_note(
			result,
			"the kernel thread %s was started, and is still there",
			pending->name);
	else
		result_add_note(
			result, "the %s %s %s, and was not waited for",
			pending_names[pending->kind], pending->name,
			pending->endless ?
				"keeps arming itself" :
				"is due later than the patience allows");
}

static void note_audit(struct result *result, const struct audit *audit)
{
	__autofree char *names = strv_join(&audit->loaded, ", ");

	if (audit->loaded.n && audit->passed)
		result_add_note(result,
				"the audit left these modules loaded: %s",
				names);
	if (audit->ended && !audit->accounted)
		result_add_note(
			result,
			"with --here, references and objects are not counted after steps that run programs or change files");
	if (!audit->passed && audit->runs > 1)
		result_add_note(
			result,
			"one audit followed %d runs, and any of them may have caused what it found",
			audit->runs);
}

void note_run(struct result *result, const struct run *run)
{
	vec_for_each(pending, &run->pending)
		note_pending(result, pending);
	if (run->audit)
		note_audit(result, run->audit);
	if (run->why_free)
		result_add_note(result, "the order was free: %s",
				run->why_free);
	if (run->earlier_report)
		result_add_note(
			result,
			"before this command, the kernel had already reported: %s",
			run->earlier_report);
}

static void note_blindness(struct result *result,
			   const struct scenario *scenario, unsigned int set)
{
	const struct detector *lacking = scenario_blind_spot(scenario, set);

	if (!lacking)
		return;
	result->blind = xstrdup(lacking->name);
	if (lacking->flavor == NONE)
		result_add_note(
			result,
			"this kernel cannot show this bug; one with CONFIG_%s on can",
			lacking->config);
	else
		result_add_note(
			result,
			"a kernel with no %s cannot show this bug; --flavor %s can",
			lacking->name, flavor_names[lacking->flavor]);
}

/* Such a step passes, but the scenario may then test nothing that it means to. */
static void note_silent_failures(struct result *result)
{
	__autobuf struct buf list = {};
	int count = 0;

	vec_for_each(step, &result->run->steps) {
		if (!step->failed || *step->expected)
			continue;
		if (count++ < MAX_NOTES)
			buf_printf(&list, "%sline %d (%s: %s)",
				   list.len ? ", " : "", step->line, step->text,
				   step->outcome);
	}
	if (count)
		result_add_note(result, "%d step%s with no arrow failed: %s",
				count, count == 1 ? "" : "s", list.data);
}

void note_result(struct result *result, const struct scenario *scenario,
		 unsigned int detector_set)
{
	result->has_detectors = true;
	for (int id = 0; id < DETECTOR_COUNT; id++)
		if (detector_set & BIT(id))
			strv_add(&result->detectors, detectors[id].name);
	if (result->verdict == VERDICT_CLEAN) {
		note_blindness(result, scenario, detector_set);
		vec_for_each(step, &result->run->steps)
			if (step->window_gone)
				result_add_note(
					result,
					"the window at line %d is gone, as the scenario allows",
					step->line);
		note_silent_failures(result);
	}
	vec_for_each(warning, &scenario->warnings)
		if (!warning->misses)
			result_add_note(result, "line %d: %s", warning->line,
					warning->text);
}
