// SPDX-License-Identifier: GPL-2.0
/* The remarks that go with a result: what its verdict does not cover. */
#include <stdlib.h>
#include <string.h>

#include "result/result.h"
#include "scenario/detector.h"

/* A run may leave any number of timers. */
#define MAX_NOTES 40

void result_add_note(struct json_object *result, const char *fmt, ...)
{
	__autofree char *text = NULL;
	va_list args;

	va_start(args, fmt);
	text = xvasprintf(fmt, args);
	va_end(args);
	json_for_each(note, result, "notes")
		if (streq(json_object_get_string(note), text))
			return;
	append(result, "notes", new_text(text));
}

/* How soon it is due differs from run to run, and is in the run's own list. */
static void note_pending(struct json_object *result, struct json_object *item)
{
	const char *kind = get_text(item, "kind"),
		   *name = get_text(item, "name");

	if (count_of(result, "notes") >= MAX_NOTES)
		return;
	if (streq(kind, "thread"))
		result_add_note(
			result,
			"the kernel thread %s was started, and is still there",
			name);
	else
		result_add_note(
			result, "the %s %s %s, and was not waited for", kind,
			name,
			get_bool(item, "endless") ?
				"keeps arming itself" :
				"is due later than the patience allows");
}

static void note_audit(struct json_object *result, struct json_object *audit)
{
	__autostrv struct strv loaded = {};
	__autofree char *names = NULL;

	get_strings(audit, "loaded", &loaded);
	names = strv_join(&loaded, ", ");
	if (loaded.n && get_bool(audit, "passed"))
		result_add_note(result,
				"the audit left these modules loaded: %s",
				names);
	if (get(audit, "accounted") && !get_bool(audit, "accounted"))
		result_add_note(
			result,
			"with --here, references and objects are not counted after steps that run programs or change files");
	if (!get_bool(audit, "passed") && get_int(audit, "runs") > 1)
		result_add_note(
			result,
			"one audit followed %lld runs, and any of them may have caused what it found",
			get_int(audit, "runs"));
}

void note_run(struct json_object *result, struct json_object *run)
{
	json_for_each(item, run, "pending")
		note_pending(result, item);
	if (get(run, "audit"))
		note_audit(result, get(run, "audit"));
	if (get(run, "earlier_report"))
		result_add_note(
			result,
			"before this command, the kernel had already reported: %s",
			get_text(run, "earlier_report"));
}

static void note_blindness(struct json_object *result,
			   const struct scenario *scenario, unsigned int set)
{
	const struct detector *lacking = scenario_blind_spot(scenario, set);

	if (!lacking)
		return;
	set_text(result, "blind", lacking->name);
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
static void note_silent_failures(struct json_object *result)
{
	__autobuf struct buf list = {};
	int count = 0;

	json_for_each(step, get(result, "run"), "steps") {
		if (!get_bool(step, "failed") || *get_text(step, "expected"))
			continue;
		if (count++ < MAX_NOTES)
			buf_printf(&list, "%sline %lld (%s: %s)",
				   list.len ? ", " : "", get_int(step, "line"),
				   get_text(step, "text"),
				   get_text(step, "outcome"));
	}
	if (count)
		result_add_note(result, "%d step%s with no arrow failed: %s",
				count, count == 1 ? "" : "s", list.data);
}

void note_result(struct json_object *result, const struct scenario *scenario,
		 unsigned int detector_set)
{
	set(result, "detectors", json_object_new_array());
	for (int id = 0; id < DETECTOR_COUNT; id++)
		if (detector_set & BIT(id))
			append(result, "detectors",
			       new_text(detectors[id].name));
	if (verdict_of(result) == VERDICT_CLEAN) {
		note_blindness(result, scenario, detector_set);
		json_for_each(step, get(result, "run"), "steps")
			if (get_bool(step, "window_gone"))
				result_add_note(
					result,
					"the window at line %lld is gone, as the scenario allows",
					get_int(step, "line"));
		note_silent_failures(result);
	}
	vec_for_each(warning, &scenario->warnings)
		if (!run_has_problem(get(result, "run"), warning->text))
			result_add_note(result, "line %d: %s", warning->line,
					warning->text);
}
