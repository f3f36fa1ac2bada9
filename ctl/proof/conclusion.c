// SPDX-License-Identifier: GPL-2.0
/* What a proof has shown, in words for a commit message. */
#include <stdlib.h>
#include <string.h>

#include "proof/proof.h"
#include "render/render.h"

#define COMMIT_WIDTH 72

/* The step during which the kernel made its first report, or NULL. */
static struct json_object *reporting_step(struct json_object *run)
{
	json_for_each(step, run, "steps")
		if (get_bool(step, "reported"))
			return step;
	return NULL;
}

static char *describe_end(struct json_object *step, struct json_object *run)
{
	__autofree char *outcome = step_outcome(step);

	if (get_bool(step, "window_gone"))
		return xasprintf("gives %s: the window is gone", outcome);
	if (step == reporting_step(run))
		return xstrdup("draws the report");
	return xasprintf("%s %s",
			 strstr(outcome, "parked") ||
					 streq(outcome, "blocked") ?
				 "ends" :
				 "gives",
			 outcome);
}

/* The first step that ended otherwise, or drew a report on one side only. */
struct json_object *find_parting(const struct proof *proof)
{
	struct json_object *before = get(proof->results[BEFORE], "run");
	struct json_object *after = get(proof->results[AFTER], "run");

	json_for_each(old, before, "steps") {
		struct json_object *new = item_of(after, "steps", old_index);
		__autofree char *old_end = describe_end(old, before);
		__autofree char *new_end = new ? describe_end(new, after) :
						 NULL;
		struct json_object *parting;

		if (!new || streq(old_end, new_end))
			continue;
		parting = json_object_new_object();
		set_int(parting, "line", get_int(old, "line"));
		set_textf(parting, "step", "%s: %s", get_text(old, "actor"),
			  get_text(old, "text"));
		set_text(parting, "before", old_end);
		set_text(parting, "after", new_end);
		return parting;
	}
	return NULL;
}

static void put_wrapped(struct buf *out, const char *text)
{
	__autostrv struct strv words = {};
	size_t column = 0;

	strv_split(&words, text, " ");
	strv_for_each(word, &words) {
		if (column + 1 + strlen(*word) > COMMIT_WIDTH && column) {
			buf_puts(out, "\n");
			column = 0;
		}
		buf_printf(out, "%s%s", column ? " " : "", *word);
		column += !!column + strlen(*word);
	}
	buf_puts(out, "\n");
}

static bool window_is_gone(struct json_object *result)
{
	json_for_each(step, get(result, "run"), "steps")
		if (get_bool(step, "window_gone"))
			return true;
	return false;
}

/* What the kernel was given that an ordinary one is not. */
static void put_conditions(struct buf *text, const struct proof *proof)
{
	const struct kernel *kernel = proof->kernels[AFTER];
	const struct scenario *scenario = proof->scenario;
	__autostrv struct strv options = {};
	__autofree char *line = NULL;

	strv_add_all(&options, &scenario->boot);
	strv_split(&options, proof->machine.append ?: "", " ");
	line = strv_join(&options, " ");
	buf_printf(text, "Tested with the rxerace scenario %s on %s (%s)%s%s. ",
		   scenario->name, kernel->release,
		   flavor_names[kernel->flavor], *line ? ", booted with " : "",
		   line);
	vec_for_each(point, &scenario->points)
		if (point->action == POINT_FAIL)
			buf_printf(text, "It forces %s to fail with %s. ",
				   point->target,
				   point->error ? errno_name(point->error) :
						  "NULL");
}

static void put_before(struct buf *text, const struct proof *proof)
{
	struct json_object *before = proof->results[BEFORE];
	const char *bug = get_text(get(before, "run"), "bug"), *how = "give";

	json_object_object_foreach(get(before, "faults"), title, count)
		if (verdict_of(before) != VERDICT_REPRODUCED &&
		    scenario_names_bug(proof->scenario, title))
			bug = title;
	json_for_each(stuck, get(before, "run"), "stuck")
		if (text_is(stuck, "title", bug))
			how = "leave a task stuck, as in";
	json_for_each(left, get(before, "run"), "left")
		if (text_is(left, "title", bug))
			how = "end in a";
	buf_printf(text, "Without this change, %lld of %lld runs %s \"%s\". ",
		   get_int(before, "runs_with_bug"), get_int(before, "runs"),
		   how, bug);
}

static void put_after(struct buf *text, const struct proof *proof,
		      struct json_object *parting)
{
	struct json_object *after = proof->results[AFTER];

	buf_printf(text, "With it, %lld of %lld runs are %s, and %s. ",
		   get_int(after, "runs"), get_int(after, "runs"),
		   verdict_of(after) == VERDICT_CLEAN ? "clean" :
							"free of that",
		   window_is_gone(after) ?
			   "the race window is gone" :
			   "each follows the same schedule to its end");
	if (parting)
		buf_printf(
			text,
			"The runs part at \"%s\", which %s without the change and %s with it. ",
			get_text(parting, "step"), get_text(parting, "before"),
			get_text(parting, "after"));
	else
		buf_puts(
			text,
			"The steps end alike, and the runs part only as they clean up. ");
}

static void put_audit(struct buf *text, const struct proof *proof)
{
	struct json_object *after = proof->results[AFTER];
	struct json_object *audit = get(after, "audit");

	if (get_bool(audit, "passed"))
		buf_printf(
			text,
			"Afterwards no task is stuck, and no device, netdev, CM id or module reference is left%s. ",
			get_bool(audit, "kmemleak") ?
				"; kmemleak finds nothing" :
				"; memory leaks were not looked for");
	json_for_each(item, get(after, "run"), "pending")
		buf_printf(text, "The %s %s was still pending. ",
			   get_text(item, "kind"), get_text(item, "name"));
}

static void put_checks(struct buf *text, const struct proof *proof)
{
	const struct scenario *scenario = proof->scenario;
	bool disturbs = false;

	vec_for_each(step, &scenario->steps)
		disturbs |= step_disturbs(step);
	if (disturbs && proof->compared)
		buf_puts(
			text,
			"Undisturbed, the same steps end as they did before. ");
	vec_for_each(race, &proof->races)
		buf_printf(
			text,
			"The race was also tried at %zu of the %zu places in \"%s: %s\", and none brings the bug back. ",
			race->raced, race->places,
			scenario->actors.v[race->step->actor].name,
			race->step->text);
	if (!proof->races.n)
		buf_puts(text, "No step has a race to try at other places. ");
	strv_for_each(title, &proof->shared)
		buf_printf(
			text,
			"With and without the change, there is also \"%s\". ",
			*title);
}

char *write_conclusion(const struct proof *proof, struct json_object *parting)
{
	__autobuf struct buf text = {};
	struct buf wrapped = {};

	if (proof->state)
		return xasprintf("%s: %s\n",
				 proof->state == PROOF_REFUSED ?
					 "Not proven" :
					 "No conclusion",
				 proof->why);
	put_conditions(&text, proof);
	put_before(&text, proof);
	put_after(&text, proof, parting);
	put_audit(&text, proof);
	put_checks(&text, proof);
	put_wrapped(&wrapped, text.data);
	return buf_take(&wrapped);
}
