// SPDX-License-Identifier: GPL-2.0
/* What a proof has shown, in words for a commit message. */
#include <stdlib.h>
#include <string.h>

#include "proof/proof.h"
#include "render/render.h"

#define COUNTEREXAMPLE_ID "counterexample"

/* The step during which the kernel made its first report, or NULL. */
static const struct taken_step *reporting_step(const struct run *run)
{
	vec_for_each(step, &run->steps)
		if (step->reported)
			return step;
	return NULL;
}

static char *describe_end(const struct taken_step *step, const struct run *run)
{
	bool waits = step->ending == ENDING_PARKED ||
		     step->ending == ENDING_BLOCKED;
	__autofree char *outcome = step_outcome(step);

	if (step->window_gone)
		return xasprintf("gives %s: the window is gone", outcome);
	if (step == reporting_step(run))
		return xstrdup("draws the report");
	return xasprintf("%s %s", waits ? "ends" : "gives", outcome);
}

/* The first step that ended otherwise, or drew a report on one side only. */
static struct parting *find_parting(const struct proof *proof)
{
	const struct run *before = proof->results[BEFORE]->run;
	const struct run *after = proof->results[AFTER]->run;

	for (size_t i = 0; i < before->steps.n && i < after->steps.n; i++) {
		const struct taken_step *old = &before->steps.v[i];
		__autofree char *old_end = describe_end(old, before);
		__autofree char *new_end =
			describe_end(&after->steps.v[i], after);
		struct parting *parting;

		if (streq(old_end, new_end))
			continue;
		parting = xzalloc(sizeof(*parting));
		*parting = (struct parting){
			old->line,
			xasprintf("%s: %s", old->actor, old->text),
			xstrdup(old_end),
			xstrdup(new_end),
		};
		return parting;
	}
	return NULL;
}

static bool window_is_gone(const struct result *result)
{
	vec_for_each(step, &result->run->steps)
		if (step->window_gone)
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
	const struct result *before = proof->results[BEFORE];
	const char *bug = before->run->bug ?: "", *how = "give";

	vec_for_each(fault, &before->faults)
		if (before->verdict != VERDICT_REPRODUCED &&
		    scenario_names_bug(proof->scenario, fault->name))
			bug = fault->name;
	vec_for_each(stuck, &before->run->stuck)
		if (streq(stuck->title, bug))
			how = "leave a task stuck, as in";
	vec_for_each(left, &before->run->left)
		if (streq(left->title, bug))
			how = "end in a";
	buf_printf(text, "Without this change, %lld of %lld runs %s \"%s\". ",
		   before->runs_with_bug, before->runs, how, bug);
}

static void put_after(struct buf *text, const struct proof *proof,
		      const struct parting *parting)
{
	const struct result *after = proof->results[AFTER];

	buf_printf(text, "With it, %lld of %lld runs are %s, and %s. ",
		   after->runs, after->runs,
		   after->verdict == VERDICT_CLEAN ? "clean" : "free of that",
		   window_is_gone(after) ?
			   "the race window is gone" :
			   "each follows the same schedule to its end");
	if (parting)
		buf_printf(
			text,
			"The runs part at \"%s\", which %s without the change and %s with it. ",
			parting->step, parting->before, parting->after);
	else
		buf_puts(
			text,
			"The steps end alike, and the runs part only as they clean up. ");
}

static void put_audit(struct buf *text, const struct proof *proof)
{
	const struct result *after = proof->results[AFTER];
	const struct audit *audit = after->audit;

	if (audit->passed)
		buf_printf(
			text,
			"Afterwards no task is stuck, and no device, netdev, CM id or module reference is left%s. ",
			audit->kmemleak ? "; kmemleak finds nothing" :
					  "; memory leaks were not looked for");
	vec_for_each(item, &after->run->pending)
		buf_printf(text, "The %s %s was still pending. ",
			   pending_names[item->kind], item->name);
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

static char *write_conclusion(const struct proof *proof,
			      const struct parting *parting)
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
	put_wrapped(&wrapped, "", text.data);
	return buf_take(&wrapped);
}

void proof_conclude(struct proof *proof, struct suite *suite)
{
	struct verification *verification = &suite->verification;

	suite->is_verification = true;
	verification->proven = proof->state == PROOF_HOLDS;
	verification->inconclusive = proof->state == PROOF_UNFINISHED;
	verification->parting = find_parting(proof);
	verification->conclusion =
		write_conclusion(proof, verification->parting);
	verification->compared = proof->compared;
	strv_add_all(&verification->shared, &proof->shared);
	vec_for_each(race, &proof->races)
		*vec_push(&verification->sweeps) =
			(struct swept_step){ race->step->line, race->places,
					     race->raced };
	for (int side = 0; side < SIDES; side++)
		suite_add(suite, take_over(&proof->results[side]));
	if (!proof->exhibit_result)
		return;
	proof->exhibit_result->id = xstrdup(COUNTEREXAMPLE_ID);
	proof->exhibit_result->text = xstrdup(proof->exhibit->text);
	verification->counterexample = take_over(&proof->exhibit_result);
}
