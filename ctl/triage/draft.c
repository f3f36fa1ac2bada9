// SPDX-License-Identifier: GPL-2.0
/* The best workload for a report, as a sequence that a user can edit and explore. */
#include <stdlib.h>
#include <string.h>

#include "explore/schedule.h"
#include "triage/triage.h"

/* The bug as a kernel of ours would name it, or NULL if that cannot be told. */
static char *bug_line(const struct report *report)
{
	enum flavor flavor = report_flavor(report);

	if (report->untitled || report->kind == REPORT_KCSAN)
		return NULL;
	if (report->kind == REPORT_KFENCE)
		return xasprintf("KASAN: *%s",
				 strstr(report->title, " in ") ?: "");
	if (flavor == FLAVOR_STOCK || skip_prefix(report->title, "K"))
		return xstrdup(report->title);
	return xasprintf("%s: %s", flavor_names[flavor], report->title);
}

/* The step that does most of what the other task did, or else of what the victim did. */
static char *best_rival(const struct scenario *workload, const struct aim *aim)
{
	const struct step *best = NULL;
	double most = 0;

	vec_for_each(step, &workload->steps) {
		struct rival_aim rival = aim_of_step(aim, workload, step);
		double share = aim->functions[AIM_OTHER].n ? rival.other :
							     rival.own;

		if (share > most && step->op->run && !step_makes_object(step)) {
			most = share;
			best = step;
		}
	}
	return best ? xstrdup(best->text) : NULL;
}

/* Not every operation has a 32-bit form. */
static void make_compat(struct draft *draft, const struct scenario *workload)
{
	__autoscenario struct scenario *parsed = NULL;
	const char *rest = strchr(draft->text, '\n') + 1;
	const struct step *last = &workload->steps.v[workload->steps.n - 1];
	__autofree char *text = xasprintf(
		"%.*sactor   %s 32-bit\n%s", (int)(rest - draft->text),
		draft->text, workload->actors.v[last->actor].name, rest);
	struct scenario_error error;

	parsed = scenario_try("draft", text, &error);
	free(error.text);
	if (parsed)
		replace_text(&draft->text, text);
}

/* A workload that never enters the report's outermost function cannot give it. */
static const struct scenario *best_workload(const struct catalogue *catalogue,
					    const struct aim *aim)
{
	__cleanup(scenarios_forget) struct scenario_list ranked = {};

	workloads_for(&ranked, catalogue, aim);
	vec_for_each(workload, &ranked)
		if (!aim->root ||
		    atlas_reaches(aim->atlas,
				  atlas_sequence(aim->atlas, COLUMN_WORKLOAD,
						 *workload),
				  aim->root))
			return *workload;
	return NULL;
}

void draft_make(struct draft *draft, const struct catalogue *catalogue,
		const struct aim *aim, const struct pasted *pasted)
{
	const struct scenario *workload = best_workload(catalogue, aim);
	__autofree char *bug = bug_line(pasted->reports.v);
	__autoschedule struct schedule schedule = {};

	if (!workload)
		return;
	schedule = schedule_of(workload, "drafted from a report");
	schedule.bug = bug;
	draft->workload = xstrdup(workload->name);
	draft->text = schedule_print(&schedule);
	draft->with = best_rival(workload, aim);
	if (pasted->compat)
		make_compat(draft, workload);
}

void draft_free(struct draft *draft)
{
	free(draft->workload);
	free(draft->text);
	free(draft->with);
}
