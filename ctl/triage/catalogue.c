// SPDX-License-Identifier: GPL-2.0
#include <stdlib.h>

#include "triage/triage.h"
#include "vm/kernel/callgraph.h"

#define REPEATING_SHARE 0.8

int catalogue_open(struct catalogue *catalogue)
{
	if (atlas_load(&catalogue->atlas))
		return -1;
	vec_for_each(charted, &catalogue->atlas.functions)
		strv_add(&catalogue->known, charted->function);
	return 0;
}

int catalogue_learn_kernel(struct catalogue *catalogue,
			   const struct kernel *kernel)
{
	struct atlas *atlas = &catalogue->atlas;
	__autostrv struct strv modules = {};
	__autostrv struct strv present = {};

	strv_free(&catalogue->known);
	vec_for_each(charted, &atlas->functions)
		strv_add_unique(&modules, charted->module);
	strv_for_each(module, &modules) {
		__cleanup(call_graph_free) struct call_graph graph = {};

		if (!module_is_of_stack(kernel, *module))
			continue;
		if (call_graph_of(&graph, kernel, *module))
			return -1;
		strv_add(&present, *module);
		vec_for_each(caller, &graph.functions) {
			__autofree char *name = source_name(caller->name);

			strv_add(&catalogue->known, name);
			atlas_add_function(atlas, *module, name);
		}
	}
	/* A module may be built only once a workload needs it. */
	vec_for_each(charted, &atlas->functions)
		if (!strv_has(&present, charted->module))
			strv_add(&catalogue->known, charted->function);
	strv_make_set(&catalogue->known);
	return 0;
}

void catalogue_free(struct catalogue *catalogue)
{
	scenarios_free(&catalogue->workloads);
	scenarios_free(&catalogue->scenarios);
	atlas_free(&catalogue->atlas);
	strv_free(&catalogue->known);
}

/* Appends the actions of its steps that run the victim's stack, or the other task's. */
static void add_telling_actions(struct strv *actions, const struct aim *aim,
				const struct scenario *sequence)
{
	vec_for_each(step, &sequence->steps) {
		struct rival_aim share = aim_of_step(aim, sequence, step);
		__autofree char *action = step_action(sequence, step);

		if (share.own >= TELLING_SHARE || share.other >= TELLING_SHARE)
			strv_add_unique(actions, action);
	}
}

static bool adds_action(const struct strv *actions, const struct aim *aim,
			const struct scenario *sequence)
{
	__autostrv struct strv more = {};

	strv_add_all(&more, actions);
	add_telling_actions(&more, aim, sequence);
	return more.n > actions->n;
}

/* A sequence that gets there only by the same kinds of step as a better one adds little. */
static void rank(struct scenario_list *list, const struct scenario_list *all,
		 enum column_kind kind, const struct aim *aim)
{
	__autofree double *scores = xzalloc((all->n + 1) * sizeof(*scores));
	__autostrv struct strv actions = {};

	for (size_t i = 0; i < all->n; i++)
		scores[i] = aim_of_sequence(aim, kind, all->v[i]);
	for (;;) {
		size_t best = all->n;
		double most = 0;

		for (size_t i = 0; i < all->n; i++) {
			double score = scores[i];

			if (score > most && list->n &&
			    !adds_action(&actions, aim, all->v[i]))
				score *= REPEATING_SHARE;
			if (score > most) {
				most = score;
				best = i;
			}
		}
		if (!take_over(&scores[best]))
			return;
		*vec_push(list) = all->v[best];
		add_telling_actions(&actions, aim, all->v[best]);
	}
}

void workloads_for(struct scenario_list *list,
		   const struct catalogue *catalogue, const struct aim *aim)
{
	rank(list, &catalogue->workloads, COLUMN_WORKLOAD, aim);
}

void scenarios_for(struct scenario_list *list,
		   const struct catalogue *catalogue, const struct aim *aim)
{
	rank(list, &catalogue->scenarios, COLUMN_SCENARIO, aim);
	vec_for_each(scenario, &catalogue->scenarios)
		if (atlas_sequence(aim->atlas, COLUMN_SCENARIO, *scenario) ==
		    NONE)
			*vec_push(list) = *scenario;
}
