// SPDX-License-Identifier: GPL-2.0
/* From what a series changes to the aim of its review. */
#include <sys/param.h>

#include "campaign/review.h"

/* Fewer of a module's functions in the patched files may be only namesakes. */
#define HOME_FUNCTIONS 2

static bool is_known(const char *function, const void *catalogue)
{
	return set_has(&((const struct catalogue *)catalogue)->known, function);
}

bool is_reached(const char *function, const void *atlas)
{
	return atlas_count_workloads(atlas, function);
}

void find_hosts(struct strv *hosts, const struct review *review,
		const char *changed)
{
	if (is_known(changed, review->catalogue))
		strv_add_unique(hosts, changed);
	else
		edits_callers(&review->edits, changed, is_known,
			      review->catalogue, hosts);
}

/* Many a call in the source is to a macro, for a function of nearly the same name. */
static void add_spellings(struct strv *functions, const char *name)
{
	static const char *const forms[] = { "%s", "_%s", "__%s", "_raw_%s",
					     "%s_nested" };

	for (size_t i = 0; i < ARRAY_SIZE(forms); i++)
		strv_addf(functions, forms[i], name);
}

static size_t count_beside(const struct aim *aim, const char *function)
{
	const char *module = atlas_function(aim->atlas, function)->module;
	size_t count = 0;

	strv_for_each(other, &aim->neighbours)
		count += streq(atlas_function(aim->atlas, *other)->module,
			       module);
	return count;
}

static void find_homes(struct aim *aim)
{
	size_t most = 0;

	strv_for_each(function, &aim->neighbours)
		most = MAX(most, count_beside(aim, *function));
	strv_for_each(function, &aim->neighbours)
		if (count_beside(aim, *function) >= MIN(most, HOME_FUNCTIONS))
			strv_add_unique(
				&aim->homes,
				atlas_function(aim->atlas, *function)->module);
}

static bool changes_only_timers(const struct edits *edits)
{
	bool has_timer = false;

	vec_for_each(function, &edits->patched) {
		if (!strv_has(&edits->functions, function->name))
			continue;
		has_timer =
			definition_mentions(function, "( struct timer_list");
		if (!has_timer)
			break;
	}
	return has_timer;
}

/* A function that only an error or a race leads to is aimed at through its callers. */
void aim_at_changes(struct aim *aim, const struct review *review)
{
	struct strv *hosts = &aim->functions[AIM_FAULT];

	aim->atlas = &review->catalogue->atlas;
	strv_for_each(changed, &review->edits.functions)
		find_hosts(hosts, review, *changed);
	strv_for_each(host, hosts)
		if (!is_reached(*host, aim->atlas))
			edits_callers(&review->edits, *host, is_reached,
				      aim->atlas, &aim->functions[AIM_PATH]);
	if (!hosts->n)
		return;
	strv_for_each(changed, &review->edits.functions)
		definitions_callees(&review->edits.patched, *changed,
				    &review->catalogue->known,
				    &aim->functions[AIM_CALLEE]);
	strv_for_each(call, &review->edits.calls) {
		add_spellings(&aim->functions[AIM_SPOT], *call);
		/* A helper that is inlined shows only by its own calls. */
		if (!is_known(*call, review->catalogue))
			definitions_callees(&review->edits.around, *call,
					    &review->catalogue->known,
					    &aim->functions[AIM_SPOT]);
	}
	strv_add_all(&aim->fallible, &review->edits.fallible);
	strv_for_each(sharer, &review->edits.sharers)
		find_hosts(&aim->functions[AIM_SHARER], review, *sharer);
	vec_for_each(neighbour, &review->edits.patched)
		if (is_reached(neighbour->name, aim->atlas) &&
		    !strv_has(hosts, neighbour->name))
			strv_add(&aim->neighbours, neighbour->name);
	aim->is_of_timer = changes_only_timers(&review->edits);
	find_homes(aim);
}
