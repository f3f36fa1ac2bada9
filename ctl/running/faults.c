// SPDX-License-Identifier: GPL-2.0
/*
 * Telling a run's separate faults from what merely follows from one. A list of
 * known bugs, or a proof, must account for each fault, and can account for no
 * problem that follows from none.
 */
#include <stdlib.h>
#include <string.h>

#include "result/result.h"

/*
 * struct causes - what the run's own reports, not the boot's, explain
 * @first: the step of the earliest, or -1 if there is none
 * @damage: that of the earliest which damaged the kernel, or -1
 * @hang: one is itself about a wait that does not end
 * @leak: one came as a device was taken down, so something still held part of it
 */
struct causes {
	long long first;
	long long damage;
	bool hang;
	bool leak;
};

static void add_fault(struct json_object *run, const char *title)
{
	json_for_each(known, run, "faults")
		if (streq(json_object_get_string(known), title))
			return;
	append(run, "faults", new_text(title));
}

static bool takes_device_down(const struct report *report)
{
	static const char *const frames[] = {
		"*ib_unregister_device*",
		"ib_device_release",
		"ib_dealloc_device",
	};

	strv_for_each(frame, &report->stack)
		if (matches_any(frames, *frame))
			return true;
	return report->kind == REPORT_NETDEV_LEAK;
}

static void add_reports(struct json_object *run,
			const struct report_list *reports,
			struct causes *causes)
{
	json_for_each(item, run, "reports") {
		const struct report *report = &reports->v[item_index];
		long long step = get_int(item, "step");

		if (causes->damage < 0 &&
		    !(causes->leak && report->kind == REPORT_LEAK))
			add_fault(run, report->title);
		if (get_bool(item, "boot") || report->kind == REPORT_LEAK)
			continue;
		if (causes->first < 0)
			causes->first = step;
		if (causes->damage < 0 && report_damages_kernel(report))
			causes->damage = step;
		causes->hang |= report->kind == REPORT_HUNG_TASK ||
				report->kind == REPORT_STALL;
		causes->leak |= takes_device_down(report);
	}
}

/* It never came back from a step that drew a report. */
static bool is_stuck_where_reported(struct json_object *run,
				    struct json_object *stuck)
{
	json_for_each(step, run, "steps")
		if (get_bool(step, "reported") &&
		    get_int(step, "line") == get_int(stuck, "line"))
			return true;
	return false;
}

/* The tasks of one hang wait for each other, so it is one fault. */
static void add_hang_and_leaks(struct json_object *run,
			       const struct causes *causes)
{
	struct json_object *hang = item_of(run, "stuck", 0);
	bool explained = causes->hang || count_of(run, "left");

	if (causes->damage >= 0)
		return;
	json_for_each(stuck, run, "stuck") {
		explained |= is_stuck_where_reported(run, stuck);
		if (get_bool(stuck, "named") && !get_bool(hang, "named"))
			hang = stuck;
	}
	if (hang && (get_bool(hang, "named") ||
		     !(explained || (causes->leak && !get_int(hang, "line")))))
		add_fault(run, get_text(hang, "title"));
	json_for_each(left, run, "left")
		if (!causes->leak)
			add_fault(run, get_text(left, "title"));
}

static bool follows(struct json_object *run, struct json_object *problem,
		    const struct causes *causes)
{
	long long at = get_int(problem, "step");
	struct json_object *step = item_of(run, "steps", at);
	bool stuck = count_of(run, "stuck");

	switch (verdict_of(problem)) {
	case VERDICT_UNEXPECTED:
		return !get_bool(problem, "taint") &&
		       ((causes->first >= 0 && at >= causes->first) ||
			(stuck && (text_is(step, "outcome", "blocked") ||
				   get_bool(step, "not_taken"))));
	case VERDICT_HUNG:
		return stuck || causes->hang || causes->damage >= 0 ||
		       get_bool(step, "reported");
	case VERDICT_MISSED:
		return causes->damage >= 0 && at == causes->damage &&
		       get_bool(step, "reported");
	default:
		return causes->damage >= 0 && at >= causes->damage &&
		       !get_bool(problem, "voids");
	}
}

void run_find_faults(struct json_object *run, const struct report_list *reports)
{
	struct causes causes = { -1, -1 };

	set(run, "faults", json_object_new_array());
	add_reports(run, reports, &causes);
	add_hang_and_leaks(run, &causes);
	json_object_object_del(run, "besides");
	json_for_each(problem, run, "problems") {
		if (!follows(run, problem, &causes)) {
			set_text(run, "besides", get_text(problem, "text"));
			break;
		}
	}
}
