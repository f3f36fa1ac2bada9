// SPDX-License-Identifier: GPL-2.0
/*
 * Usage: call-order RUNS SCENARIO
 * Records every call in the RDMA stack, and prints a row that says in how many
 * different orders they came, and where the first two of those part.
 */
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "explore/calls.h"
#include "guest/agent.h"
#include "running/session.h"
#include "util/key.h"

/* Which of a pool's workers takes a work item is no difference, nor which task RCU interrupts. */
static const char *task_name(const struct run *run,
			     const struct recorded_call *call)
{
	if (skip_prefix(symbol_function(call->caller), "rcu_do_batch"))
		return "RCU";
	if (call->by_kernel)
		return "a kernel task";
	vec_for_each(step, &run->steps)
		if (step->pid == call->pid)
			return step->actor;
	return "a program";
}

static void list_calls(struct strv *list, const struct run *run)
{
	vec_for_each(recorded, &run->calls) {
		__cleanup(calls_free) struct call_list calls =
			calls_read(recorded->text);

		vec_for_each(call, &calls)
			strv_addf(list, "%s calls %s from %s",
				  task_name(run, call),
				  symbol_function(call->callee),
				  symbol_function(call->caller));
	}
}

/* NULL if they are alike. */
static char *find_parting(const struct strv *one, const struct strv *other)
{
	for (size_t i = 0; i < one->n || i < other->n; i++) {
		const char *ours = i < one->n ? one->v[i] : "the end";
		const char *theirs = i < other->n ? other->v[i] : "the end";

		if (!streq(ours, theirs))
			return xasprintf("%s, or %s", ours, theirs);
	}
	return NULL;
}

static int compare_runs(struct session *session,
			const struct scenario *scenario, long runs)
{
	__cleanup(tally_free) struct tally orders = {};
	__autostrv struct strv first = {};
	__autofree char *parting = NULL;
	long long commonest = 0;

	for (long i = 0; i < runs; i++) {
		__autorun struct run *run =
			session_run(session, scenario,
				    RUN_RECORD | RUN_RECORD_AGAIN | RUN_BRIEF);
		__autostrv struct strv calls = {};
		__autobuf struct buf key = {};
		__autofree char *hash = NULL;

		if (run->verdict != VERDICT_CLEAN &&
		    run->verdict != VERDICT_REPRODUCED)
			return fail("run %ld: %s: %s\n%s", i + 1,
				    verdict_names[run->verdict],
				    run_first_problem(run), run->log ?: "");
		list_calls(&calls, run);
		strv_for_each(call, &calls)
			key_add(&key, *call);
		hash = key_hash(&key);
		tally_add(&orders, hash, 1);
		if (!i)
			first = take_over(&calls);
		else if (!parting)
			parting = find_parting(&first, &calls);
	}
	vec_for_each(order, &orders)
		if (order->count > commonest)
			commonest = order->count;
	printf("| %s | %zu | %zu | %lld of %ld | %s |\n", scenario->name,
	       first.n, orders.n, commonest, runs, parting ?: "");
	return 0;
}

int main(int argc, char **argv)
{
	const struct kernel_options stock = { "debian-6.12", FLAVOR_STOCK };
	__autoscenario struct scenario *scenario = NULL;
	__autokernel struct kernel *kernel = NULL;
	__cleanup(session_end) struct session session = {
		.options = { .cpus = 2, .timeout = 30 },
	};
	int status;

	if (getpid() == 1)
		return guest_init();
	scenario = argc == 3 ? scenario_read(argv[2]) : NULL;
	if (!scenario)
		return EXIT_USAGE;
	kernel = kernel_get(&stock, &(struct strv){}, &status);
	if (!kernel)
		return status;
	session.kernel = kernel;
	return compare_runs(&session, scenario, strtol(argv[1], NULL, 10)) ?
		       EXIT_HARNESS :
		       EXIT_CLEAN;
}
