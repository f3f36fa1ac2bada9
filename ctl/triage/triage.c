// SPDX-License-Identifier: GPL-2.0
/* From a report's clues to an aim, and to the scenarios that are for its bug. */
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include "scenario/detector.h"
#include "triage/triage.h"
#include "util/file.h"
#include "vm/kernel/callgraph.h"
#include "vm/kernel/csource.h"

/* Further out, another task's stack only says how it came into the kernel. */
#define OTHER_FRAMES 4
#define MAKER_FRAMES 3
#define FAILURE_FRAMES 2
#define FEW_WORKLOADS 12
/* A function with fewer callees is soon swept whole. */
#define LONG_CALLEES 16
#define SPOT_CALLEES 4
#define NETDEV_GOES "del_netdev_ips"

enum flavor report_flavor(const struct report *report)
{
	switch (report->kind) {
	case REPORT_KMSAN:
		return FLAVOR_KMSAN;
	case REPORT_KASAN:
	case REPORT_LOCKDEP:
	case REPORT_ATOMIC_SLEEP:
	case REPORT_LIST:
	case REPORT_LEAK:
	case REPORT_UBSAN:
	/* No flavor has these two, but KASAN sees the harm that they warn of. */
	case REPORT_KFENCE:
	case REPORT_KCSAN:
		return FLAVOR_KASAN;
	case REPORT_OOPS:
		/* KASAN's shadow turns a NULL dereference into another fault. */
		return strstr(report->text, "KASAN") ? FLAVOR_KASAN :
						       FLAVOR_STOCK;
	default:
		return detector_of_title(report->title) ? FLAVOR_KASAN :
							  FLAVOR_STOCK;
	}
}

const char *nearest_kernel(const char *release)
{
	char *dot;
	long major = strtol(release ?: "", &dot, 10);
	long version =
		major * 100 + (*dot == '.' ? strtol(dot + 1, NULL, 10) : 0);

	if (!major || version > 612)
		return "newest";
	return version > 601 ? "debian-6.12" : "debian-6.1";
}

static void add_known(struct strv *functions, const struct strv *known,
		      const struct trail *trail, size_t limit)
{
	vec_for_each(clue, trail)
		if (limit && set_has(known, clue->function)) {
			strv_add_unique(functions, clue->function);
			limit--;
		}
}

/* The fault is in the first function that this kernel has, or in what that has inlined. */
static void aim_at_fault(struct aim *aim, const struct strv *known,
			 const struct clues *clues)
{
	enum aim_role role = AIM_FAULT;

	vec_for_each(clue, &clues->fault) {
		bool is_known = set_has(known, clue->function);

		if (is_known || role == AIM_FAULT)
			strv_add_unique(&aim->functions[role], clue->function);
		if (!is_known || clue->inlined)
			continue;
		replace_text(&aim->root, clue->function);
		role = AIM_PATH;
	}
	if (!aim->root)
		strv_free(&aim->functions[AIM_FAULT]);
}

/* Every guest has the core's modules, and few workloads ask for any other. */
static void hint_at_module(struct aim *aim, const struct catalogue *catalogue,
			   const char *module)
{
	size_t users = 0;

	vec_for_each(charted, &aim->atlas->functions)
		if (streq(charted->module, module))
			users = MAX(users,
				    atlas_count_workloads(aim->atlas,
							  charted->function));
	vec_for_each(workload, &catalogue->workloads) {
		__autostrv struct strv needed = {};

		scenario_modules(*workload, &needed);
		if (users && users <= FEW_WORKLOADS &&
		    strv_has(&needed, module))
			strv_add_unique(&aim->modules, module);
	}
}

/* No trace has a sequence's clean-up, so a function there is known only by its module. */
static void hint_at_modules(struct aim *aim, const struct catalogue *catalogue,
			    const struct clues *clues)
{
	vec_for_each(clue, &clues->fault) {
		const struct charted *function =
			atlas_function(aim->atlas, clue->function);

		if (function)
			hint_at_module(aim, catalogue, function->module);
	}
	if (aim->modules.n)
		return;
	strv_for_each(module, &clues->modules)
		hint_at_module(aim, catalogue, *module);
}

/* Any error in its module may have dropped what a leak's stack has allocated. */
static void aim_at_leak(struct aim *aim, const struct strv *known,
			const struct clues *clues)
{
	struct strv *makers = &aim->functions[AIM_MAKER];

	add_known(makers, known, &clues->fault, MAKER_FRAMES);
	if (makers->n)
		strv_add(&aim->modules,
			 atlas_function(aim->atlas, makers->v[0])->module);
}

/* The locks that the victim itself holds are listed as another task's are. */
static void add_other_task(struct aim *aim, const struct strv *known,
			   const struct trail *trail)
{
	__autostrv struct strv functions = {};

	add_known(&functions, known, trail, OTHER_FRAMES);
	strv_for_each(function, &functions)
		if (!strv_has(&aim->functions[AIM_FAULT], *function) &&
		    !strv_has(&aim->functions[AIM_PATH], *function))
			strv_add_unique(&aim->functions[AIM_OTHER], *function);
}

/* Every command of a file or a socket goes through these, so they tell no two apart. */
static void drop_dispatchers(struct strv *functions)
{
	static const char *const dispatchers[] = { "*_ioctl", "*etsockopt" };

	while (functions->n > 1 &&
	       matches_any(dispatchers, functions->v[functions->n - 1]))
		strv_remove(functions, functions->n - 1);
}

/* A netdev is freed outside the stack, which only hears that it is going. */
static void hint_at_netdev(struct aim *aim, const struct strv *known,
			   const struct clues *clues)
{
	static const char *const netdev_ends[] = { "free_netdev",
						   "netdev_release",
						   "netdev_run_todo" };

	vec_for_each(clue, &clues->freed)
		if (matches_any(netdev_ends, clue->function) &&
		    set_has(known, NETDEV_GOES))
			strv_add_unique(&aim->functions[AIM_OTHER],
					NETDEV_GOES);
}

void aim_at_clues(struct aim *aim, const struct catalogue *catalogue,
		  const struct clues *clues)
{
	const struct strv *known = &catalogue->known;
	struct strv *functions = aim->functions;

	aim->atlas = &catalogue->atlas;
	aim->is_of_leftover = clues->is_of_leftover;
	aim->is_of_timer = clues->is_of_timer;
	if (clues->kind == REPORT_LEAK)
		aim_at_leak(aim, known, clues);
	else
		aim_at_fault(aim, known, clues);
	add_known(&functions[AIM_MAKER], known, &clues->made, MAKER_FRAMES);
	add_known(&functions[AIM_FAILURE], known, &clues->failed,
		  FAILURE_FRAMES);
	add_known(&functions[AIM_OTHER], known, &clues->freed, OTHER_FRAMES);
	/* What RCU or a work item has freed, the task that queued it had given up. */
	if (functions[AIM_OTHER].n < 2)
		vec_for_each(other, &clues->others)
			add_other_task(aim, known, other);
	drop_dispatchers(&functions[AIM_OTHER]);
	drop_dispatchers(&functions[AIM_MAKER]);
	hint_at_netdev(aim, known, clues);
	hint_at_modules(aim, catalogue, clues);
}

static void read_origin(struct definitions *file, const char *source,
			const struct clue *clue)
{
	__autofree char *path = xasprintf("%s/%s", source, clue->origin);
	__autobuf struct buf text = {};

	if (file_is_of_stack(clue->origin))
		try_read_file(path, &text);
	definitions_read(file, buf_str(&text));
}

void aim_at_sharers(struct aim *aim, const struct catalogue *catalogue,
		    const struct clues *clues, const char *source)
{
	__cleanup(definitions_free) struct definitions file = {};
	__autostrv struct strv sharers = {};

	/* A timer is stopped where its object ends, not where its data is used. */
	if (aim->functions[AIM_OTHER].n || aim->is_of_timer)
		return;
	vec_for_each(clue, &clues->fault)
		if (!file.n && aim_is_at(aim, clue->function))
			read_origin(&file, source, clue);
	vec_for_each(function, &file)
		if (aim_is_at(aim, function->name))
			definitions_sharers(&file, function->tokens,
					    SHARED_STRUCT, &sharers);
	strv_for_each(sharer, &sharers)
		if (set_has(&catalogue->known, *sharer) &&
		    !aim_is_at(aim, *sharer) &&
		    !strv_has(&aim->functions[AIM_PATH], *sharer))
			strv_add_unique(&aim->functions[AIM_SHARER], *sharer);
}

/* The innermost inlined frame that calls any tells the most. */
void aim_at_callees(struct aim *aim, const struct catalogue *catalogue,
		    const struct clues *clues, const char *source)
{
	struct strv *callees = &aim->functions[AIM_CALLEE];

	vec_for_each(clue, &clues->fault) {
		__cleanup(definitions_free) struct definitions file = {};

		if (callees->n || set_has(&catalogue->known, clue->function) ||
		    !file_is_of_stack(clue->origin) ||
		    !strv_has(&aim->functions[AIM_FAULT], clue->function))
			continue;
		read_origin(&file, source, clue);
		definitions_callees(&file, clue->function, &catalogue->known,
				    callees);
		strv_add_all(&aim->functions[AIM_SPOT], callees);
	}
}

/* The outermost frame of the fault is the one with machine code of its own. */
static const struct clue *clue_with_offset(const struct aim *aim,
					   const struct clues *clues)
{
	vec_for_each(clue, &clues->fault)
		if (clue->spot.size && aim_is_at(aim, clue->function) &&
		    atlas_function(aim->atlas, clue->function))
			return clue;
	return NULL;
}

void aim_at_offset(struct aim *aim, const struct clues *clues,
		   const struct kernel *kernel)
{
	__cleanup(call_graph_free) struct call_graph graph = {};
	const struct clue *clue = clue_with_offset(aim, clues);
	struct strv *spot = &aim->functions[AIM_SPOT];
	const char *module;

	if (spot->n || !clue)
		return;
	module = atlas_function(aim->atlas, clue->function)->module;
	if (!module_is_of_stack(kernel, module) ||
	    call_graph_of(&graph, kernel, module) ||
	    call_graph_callees(&graph, clue->function)->n < LONG_CALLEES)
		return;
	call_graph_before(&graph, clue->function, clue->spot.offset,
			  clue->spot.size, SPOT_CALLEES, spot);
	strv_add_all(&aim->functions[AIM_CALLEE], spot);
}

/* Its report has the same stack, and a title that a "bug" line allows. */
static bool has_stack(const struct scenario *scenario, const char *line,
		      const struct clues *theirs, const struct strv *known)
{
	__autostrv struct strv stack = {};
	__autoclues struct clues ours = {};

	strv_split(&stack, line, " ");
	clues_of_fault(&ours, theirs->title, NULL, &stack);
	if (!*theirs->title || scenario_names_bug(scenario, theirs->title))
		return stacks_agree(theirs, &ours, known, NULL);
	vec_for_each(bug, &scenario->bugs) {
		clues_free(&ours);
		clues_of_fault(&ours, bug->title, NULL, &stack);
		if (clues_agree(theirs, &ours, known, NULL))
			return true;
	}
	return false;
}

/* With no stack on one side, there is only the title to go by. */
static bool is_for(const struct scenario *scenario, const struct clues *clues,
		   const struct strv *known, bool by_stack)
{
	if (!scenario->stacks.n || !clues->fault.n)
		return !by_stack && scenario_names_bug(scenario, clues->title);
	strv_for_each(line, &scenario->stacks)
		if (by_stack && has_stack(scenario, *line, clues, known))
			return true;
	return false;
}

void matching_scenarios(struct scenario_list *list,
			const struct catalogue *catalogue,
			const struct clues *clues)
{
	for (int by_stack = 1; by_stack >= 0; by_stack--)
		vec_for_each(scenario, &catalogue->scenarios)
			if (is_for(*scenario, clues, &catalogue->known,
				   by_stack))
				*vec_push(list) = *scenario;
}
