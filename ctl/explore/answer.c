// SPDX-License-Identifier: GPL-2.0
/* Trying one place, and saying what came of it. */
#include <stdlib.h>
#include <string.h>

#include "explore/explore.h"

static struct json_object *new_answer(const char *outcome)
{
	struct json_object *answer = json_object_new_object();

	set_text(answer, "outcome", outcome);
	return answer;
}

struct json_object *error_answer(const char *why)
{
	struct json_object *answer = new_answer("error");

	set_text(answer, "why", why);
	return answer;
}

/* A sweep keeps no transcripts, so this has what there is to go on. */
static struct json_object *explain(const char *outcome, struct json_object *run)
{
	struct json_object *answer = new_answer(outcome);
	__autobuf struct buf why = {};

	buf_puts(&why, get_text(item_of(run, "problems", 0), "text"));
	json_for_each(step, run, "steps") {
		if (get_bool(step, "as_written") ||
		    !text_is(step, "outcome", "blocked"))
			continue;
		json_for_each(frame, step, "stack")
			buf_printf(&why, "%s %s",
				   frame_index ? " <" : ", waiting in",
				   json_object_get_string(frame));
		break;
	}
	set_text(answer, "why", buf_str(&why));
	return answer;
}

static struct json_object *evidence_for(struct json_object *run,
					const char *title)
{
	static const char *const lists[] = { "reports", "stuck" };

	for (size_t i = 0; i < ARRAY_SIZE(lists); i++)
		json_for_each(item, run, lists[i])
			if (text_is(item, "title", title))
				return item;
	return NULL;
}

struct json_object *find_trouble(const struct exploration *exploration,
				 struct json_object *run)
{
	__autostrv struct strv titles = {};
	struct json_object *answer, *evidence;

	if (verdict_of(run) == VERDICT_ERROR ||
	    verdict_of(run) == VERDICT_SKIPPED)
		return explain("error", run);
	json_for_each(title, run, "faults")
		if (!strv_has(&exploration->passed_over,
			      json_object_get_string(title)))
			strv_add(&titles, json_object_get_string(title));
	if (!titles.n)
		return verdict_of(run) == VERDICT_HUNG && !get(run, "bug") ?
			       explain("hung", run) :
			       NULL;
	answer = new_answer("found");
	evidence = evidence_for(run, titles.v[0]);
	set_text(answer, "bug", titles.v[0]);
	set_strings(answer, "faults", &titles);
	set_text(answer, "report", get_text(evidence, "text"));
	set(answer, "stack", json_object_get(get(evidence, "stack")));
	if (get_bool(run, "has_bug"))
		set_bool(answer, "has_bug", true);
	if (get(run, "audit") && !get_bool(get(run, "audit"), "passed"))
		set_bool(answer, "by_audit", true);
	return answer;
}

static struct json_object *arrival(struct json_object *run, const char *point)
{
	json_for_each(event, run, "trace")
		if (text_is(event, "point", point) &&
		    (text_is(event, "kind", "park") ||
		     text_is(event, "kind", "remove")))
			return event;
	return NULL;
}

static bool was_refused(struct json_object *run,
			const struct scenario *scenario, const char *name)
{
	vec_for_each(point, &scenario->points)
		json_for_each(problem, run, "problems")
			if (streq(point->name, name) &&
			    get_int(problem, "line") == point->line)
				return true;
	return false;
}

/* An operation whose object is not there gives EBADF, and races nothing. */
static const char *outcome_of_racers(const struct exploration *exploration,
				     struct json_object *run)
{
	size_t seen = 0, idle = 0;
	bool inside = false;

	json_for_each(step, run, "steps") {
		if (inside && seen++ < exploration->racers.n) {
			if (get_bool(step, "not_taken"))
				return "unraced";
			idle += text_is(step, "outcome", "EBADF");
		}
		inside |= get_bool(step, "parked");
	}
	if (seen < exploration->racers.n)
		return "unraced";
	return idle && idle == exploration->racers.n ? "inapplicable" : "clean";
}

static struct json_object *judge_place(const struct exploration *exploration,
				       const struct scenario *scenario,
				       struct json_object *run)
{
	struct json_object *answer = find_trouble(exploration, run);
	const char *outcome;

	if (answer)
		return answer;
	if (!arrival(run, exploration->point))
		return explain(was_refused(run, scenario, exploration->point) ?
				       "refused" :
				       "unreached",
			       run);
	outcome = outcome_of_racers(exploration, run);
	return streq(outcome, "unraced") ? explain(outcome, run) :
					   new_answer(outcome);
}

struct json_object *try_place(struct exploration *exploration,
			      struct json_object *place, unsigned int flags)
{
	__autoscenario struct scenario *scenario =
		exploration->script(exploration, place);
	__autojson struct json_object *run = NULL;
	struct json_object *answer;

	if (!scenario)
		return new_answer("inapplicable");
	run = session_run(&exploration->session, scenario, RUN_LAST | flags);
	answer = judge_place(exploration, scenario, run);
	set_bool(answer, "ran", true);
	return answer;
}
