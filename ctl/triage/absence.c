// SPDX-License-Identifier: GPL-2.0
/* Which of a report's functions no workload reaches, and why. */
#include <stdlib.h>
#include <string.h>

#include "triage/triage.h"
#include "vm/kernel/csource.h"

#define SHOWN_STRANGERS 3

/* The drivers' files, and how their modules and functions are named. */
static const char *const hardware[] = {
	"drivers/infiniband/hw/*",
	"drivers/infiniband/sw/rdmavt/*",
	"drivers/net/ethernet/*",
	"bnxt_*",
	"c4iw_*",
	"efa_*",
	"erdma_*",
	"hfi1*",
	"hns_*",
	"i40iw*",
	"ionic_*",
	"irdma*",
	"iw_cxgb*",
	"mana_*",
	"mlx4_*",
	"mlx5_*",
	"*mthca*",
	"ocrdma*",
	"*pvrdma*",
	"qed*",
	"qib_*",
	"ib_qib",
	"rvt_*",
	"rdmavt",
	"usnic_*",
};

/* The files and modules of the stack and its users. */
static const char *const rdma_origins[] = {
	"*infiniband*", "*rdma*", "net/rds/*", "net/smc/*",
	"*rnbd*",	"ib_*",	  "rds*",      "smc*",
};

static bool is_hardware(const struct clue *clue)
{
	return matches_any(hardware, clue->origin) ||
	       matches_any(hardware,
			   clue->function + strspn(clue->function, "_"));
}

/* A module's functions start with a word of their own, such as "ipoib_". */
static bool has_kin(const struct strv *known, const char *function)
{
	size_t len;

	function += strspn(function, "_");
	len = strcspn(function, "_") + 1;
	strv_for_each(other, known)
		if (!strncmp(*other, function, len))
			return true;
	return false;
}

/* NONE if it is reached, or is no function of the stack's in this kernel. */
static int absence_of(const struct catalogue *catalogue,
		      const struct clue *clue)
{
	if (atlas_count_workloads(&catalogue->atlas, clue->function))
		return NONE;
	if (set_has(&catalogue->known, clue->function))
		return clue->inlined ? NONE : ABSENCE_WORKLOAD;
	if (is_hardware(clue))
		return ABSENCE_HARDWARE;
	return !clue->inlined && matches_any(rdma_origins, clue->origin) &&
			       !has_kin(&catalogue->known, clue->function) ?
		       ABSENCE_MODULE :
		       NONE;
}

/*
 * Returns whether some of @trail is reached. Sets @is_barred if, before that, it is in
 * code that we cannot run at all.
 */
static bool judge_trail(struct aimed *aimed, const struct catalogue *catalogue,
			const struct trail *trail, bool *is_barred)
{
	bool is_reached = false;

	*is_barred = false;
	vec_for_each(clue, trail) {
		int why = absence_of(catalogue, clue);

		is_reached |= !!atlas_count_workloads(&catalogue->atlas,
						      clue->function);
		if (why == NONE)
			continue;
		aimed_add_unreached(aimed, clue->function, why);
		*is_barred |= !is_reached && why != ABSENCE_WORKLOAD;
	}
	return is_reached;
}

/* A report with no stack is in reach only if a workload could give it unaimed. */
void judge_reach(struct aimed *aimed, const struct catalogue *catalogue,
		 const struct clues *clues)
{
	bool is_barred, aside, is_reached;

	while (aimed->unreached.n)
		aimed_drop_unreached(aimed, aimed->unreached.v->function);
	is_reached = judge_trail(aimed, catalogue, &clues->fault, &is_barred);
	is_reached |= judge_trail(aimed, catalogue, &clues->freed, &aside);
	is_reached |= judge_trail(aimed, catalogue, &clues->made, &aside);
	aimed->in_reach = clues->fault.n ? is_reached && !is_barred :
					   clues->kind == REPORT_NETDEV_LEAK;
	if (aimed->in_reach || aimed->unreached.n)
		return;
	vec_for_each(clue, &clues->fault)
		if (!clue->inlined && aimed->unreached.n < SHOWN_STRANGERS)
			aimed_add_unreached(aimed, clue->function,
					    ABSENCE_UNKNOWN);
}

void find_origins(struct clues *clues, const char *source)
{
	__cleanup(pairs_free) struct pairs files = {};
	__autostrv struct strv names = {};

	vec_for_each(clue, &clues->fault)
		if (!strchr(clue->origin, '/'))
			strv_add(&names, clue->function);
	find_definitions(&files, source, &names);
	vec_for_each(clue, &clues->fault)
		if (*pairs_get(&files, clue->function))
			replace_text(&clue->origin,
				     pairs_get(&files, clue->function));
}
