// SPDX-License-Identifier: GPL-2.0
/* Switching the preemption model, as sched/preempt in debugfs does. */
#include <linux/preempt.h>
#include <linux/sched.h>

#include "order.h"
#include "probe.h"
#include "request.h"

/* The model that we left, or NULL. The order's mutex guards it. */
static const char *own_model;

static int switch_to_model(struct request *req, const char *model)
{
	unsigned long lookup, update;
	int mode;

	if (rxerace_symbol_resolve(req, "vmlinux:sched_dynamic_mode",
				   &lookup) ||
	    rxerace_symbol_resolve(req, "vmlinux:sched_dynamic_update",
				   &update))
		return rxerace_refuse(
			req, -EOPNOTSUPP,
			"ranks need CONFIG_PREEMPT or CONFIG_PREEMPT_DYNAMIC");
	mode = (int)rxerace_call_address(lookup, (unsigned long)model, 0, 0);
	if (mode < 0)
		return rxerace_refuse(
			req, mode, "this kernel has no preemption model '%s'",
			model);
	rxerace_call_address(update, mode, 0, 0);
	return 0;
}

int rxerace_preempt_fully(struct request *req)
{
	const char *model = preempt_model_none() ? "none" : "voluntary";
	int err;

	if (preempt_model_preemptible())
		return 0;
	err = switch_to_model(req, "full");
	if (!err)
		own_model = model;
	return err;
}

void rxerace_preempt_restore(void)
{
	struct request req = {};

	if (own_model)
		switch_to_model(&req, own_model);
	own_model = NULL;
}
