// SPDX-License-Identifier: GPL-2.0
/* From the places that drew a report to one short scenario for each report. */
#include <stdlib.h>
#include <string.h>

#include "explore/explore.h"

/* Places near a window can draw its report by luck, and outnumber its own. */
#define CANDIDATES 16
#define ANCESTORS 2

/* @by_audit: only an audit shows it. */
struct finding {
	struct exploration *exploration;
	const char *bug;
	int repeat;
	struct json_object *json;
	bool by_audit;
};

static bool reproduces(const struct finding *finding,
		       const struct variant *variant)
{
	__autoscenario struct scenario *scenario =
		variant_make(finding->exploration, variant);
	__autojson struct json_object *run = NULL;

	if (!scenario)
		return false;
	run = session_run(&finding->exploration->session, scenario,
			  RUN_LAST | (finding->by_audit ? RUN_AUDIT : 0));
	json_for_each(problem, run, "problems")
		if (verdict_of(problem) == VERDICT_MISSED)
			return false;
	return verdict_of(run) == VERDICT_REPRODUCED;
}

/*
 * How likely a place is to be there in another build. A call between modules
 * cannot be inlined, and a lock or an allocation is called from everywhere.
 */
static int stability(struct json_object *place)
{
	const char *callee = get_text(place, "callee");
	size_t module = strcspn(callee, ":") + 1;
	bool crosses = strncmp(callee, get_text(place, "caller"), module);

	return 8 * (crosses && !skip_prefix(callee, "vmlinux:")) +
	       4 * (get_int(place, "hit") == 1) + 2 * !strchr(callee, '.') +
	       !get_bool(place, "return");
}

static struct json_object *next_candidate(const struct finding *finding)
{
	struct json_object *best = NULL;

	json_for_each(place, finding->exploration->sweep, "places")
		if (text_is(place, "bug", finding->bug) &&
		    !get_bool(place, "shrunk") &&
		    (!best || stability(place) > stability(best)))
			best = place;
	if (best)
		set_bool(best, "shrunk", true);
	return best;
}

/* The report's own functions are steadier ancestors than a direct caller. */
static char *simplest_point(const struct finding *finding,
			    struct json_object *place)
{
	__autofree char *target = place_target(place);
	__autostrv struct strv points = {};

	json_for_each(frame, place, "stack")
		if (frame_index < ANCESTORS && !get_bool(place, "worker"))
			strv_addf(&points, "%s under %s", target,
				  json_object_get_string(frame));
	if (!skip_prefix(get_text(place, "callee"), "vmlinux:"))
		strv_add(&points, target);
	*vec_push(&points) = place_name(place);
	strv_for_each(point, &points)
		if (reproduces(finding, &(struct variant){ place, *point,
							   finding->bug }))
			return xstrdup(*point);
	return place_point(place);
}

/* From the end, since a step can go only after those that use its object. */
static void drop_steps(const struct finding *finding,
		       const struct variant *variant, bool *dropped)
{
	const struct scenario *scenario = finding->exploration->scenario;

	for (size_t i = scenario->steps.n; i--;) {
		if (scenario->steps.v[i].is_setup ||
		    (variant->place &&
		     get_int(variant->place, "step") == (long long)i))
			continue;
		dropped[i] = true;
		dropped[i] = reproduces(finding, variant);
	}
}

static long long confirmed(struct json_object *json)
{
	return result_count(get(json, "result"), VERDICT_REPRODUCED);
}

/* Keeps the attempt that reproduces most often. True if that is every time. */
static bool shrink_and_confirm(const struct finding *finding,
			       struct json_object *place)
{
	struct exploration *exploration = finding->exploration;
	__autofree char *point = place ? simplest_point(finding, place) : NULL;
	__autofree bool *dropped = xzalloc(exploration->scenario->steps.n);
	struct variant variant = { place, point, finding->bug, dropped };
	__autoscenario struct scenario *scenario = NULL;
	__autojson struct json_object *result = NULL;

	drop_steps(finding, &variant, dropped);
	scenario = variant_make(exploration, &variant);
	if (!scenario)
		return false;
	result = result_of_runs(&exploration->session, scenario,
				finding->repeat);
	set(result, "kernel", describe_kernel(exploration->session.kernel));
	if (!get(finding->json, "result") ||
	    result_count(result, VERDICT_REPRODUCED) >
		    confirmed(finding->json)) {
		set_text(finding->json, "point", point ?: "");
		set_text(finding->json, "text", scenario->text);
		set(finding->json, "result", json_object_get(result));
	}
	set_int(finding->json, "runs", finding->repeat);
	set_int(finding->json, "reproduced", confirmed(finding->json));
	return confirmed(finding->json) == finding->repeat;
}

static void set_place(struct json_object *window, const char *key,
		      struct json_object *place)
{
	__autofree char *name = place_name(place);

	set_text(window, key, name);
}

/* A window is a row of one task's places that give the same report. */
static void describe_windows(const struct finding *finding, bool of_worker)
{
	struct json_object *window = NULL;

	json_for_each(place, finding->exploration->sweep, "places") {
		bool inside = text_is(place, "bug", finding->bug);

		if (get_bool(place, "worker") != of_worker ||
		    !(get(place, "bug") || text_is(place, "outcome", "clean")))
			continue;
		if (window && get_int(window, "line") != get_int(place, "line"))
			window = NULL;
		if (window && !inside) {
			set_place(window, "closed_by", place);
			window = NULL;
		}
		if (inside && !window) {
			window = append(finding->json, "windows",
					json_object_new_object());
			set_int(window, "line", get_int(place, "line"));
			set_bool(window, "worker", of_worker);
			set_place(window, "first", place);
		}
		if (inside) {
			set_place(window, "last", place);
			increment(window, "places");
		}
	}
}

static struct finding begin_finding(struct exploration *exploration,
				    const char *bug, int repeat,
				    struct json_object *report)
{
	struct finding finding = {
		exploration,
		bug,
		repeat,
		append(report, "findings", json_object_new_object()),
	};

	progress("shrinking and confirming: %s", bug);
	set_text(finding.json, "title", bug);
	set(finding.json, "windows", json_object_new_array());
	return finding;
}

void add_plain_finding(struct exploration *exploration, struct json_object *run,
		       int repeat, struct json_object *report)
{
	struct finding finding = begin_finding(
		exploration, get_text(run, "bug"), repeat, report);

	finding.by_audit = get(run, "audit") &&
			   !get_bool(get(run, "audit"), "passed");
	shrink_and_confirm(&finding, NULL);
}

void collect_findings(struct exploration *exploration, int repeat,
		      struct json_object *report)
{
	__autostrv struct strv bugs = {};

	json_for_each(place, exploration->sweep, "places")
		if (get(place, "bug"))
			strv_add_unique(&bugs, get_text(place, "bug"));
	strv_for_each(bug, &bugs) {
		struct finding finding =
			begin_finding(exploration, *bug, repeat, report);
		struct json_object *place;

		describe_windows(&finding, false);
		describe_windows(&finding, true);
		for (int i = 0; i < CANDIDATES; i++) {
			place = next_candidate(&finding);
			finding.by_audit = get_bool(place, "by_audit");
			/* No confirming run may give it again. */
			if (!i)
				set_text(finding.json, "report",
					 get_text(place, "report"));
			if (!place || shrink_and_confirm(&finding, place))
				break;
		}
	}
}
