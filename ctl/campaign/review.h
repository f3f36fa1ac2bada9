/* SPDX-License-Identifier: GPL-2.0 */
/* Looking for what a patch breaks. */
#ifndef RXERACE_REVIEW_H
#define RXERACE_REVIEW_H

#include "campaign/campaign.h"
#include "vm/kernel/edits.h"

/*
 * struct review - of one series, on one flavor after another
 * @get_unpatched: gives that flavor's kernel with no patch, or NULL. The review owns none.
 * @first: it ends at its first finding
 * @flavor_left: scenarios that need this one wait for it; or NONE
 * @settled: the faults that have been found or dismissed
 * @unconfirmed: a title for each time that no scenario gave it again
 * @taken: the sequences that have been run as they are
 * @reached: the changed functions that were
 */
struct review {
	struct catalogue *catalogue;
	struct suite *suite;
	struct kernel *(*get_unpatched)(void *data);
	void *data;
	bool first;
	int flavor_left;

	struct edits edits;
	VEC(struct clues) settled;
	struct strv unconfirmed;
	struct strv taken;
	struct strv reached;
};

/* review.c */
/* Finds the changed functions, which @patched's overlay shows. */
void review_begin(struct review *review, const struct kernel *patched);
/* One flavor's part. @campaign has the patched kernel and the time. */
void review_on(struct review *review, struct campaign *campaign);
void review_end(struct review *review);
void review_free(struct review *review);
/* True if it was not settled before. */
bool review_settle(struct review *review, const struct trial *trial);

/* changes.c */
/* Some workload of the atlas enters it. */
bool is_reached(const char *function, const void *atlas);
void aim_at_changes(struct aim *aim, const struct review *review);
/* Appends the functions of their own in which @changed runs. */
void find_hosts(struct strv *hosts, const struct review *review,
		const char *changed);

/* regressions.c: runs sequences that reach the aim as they are. @ran borrows those. */
void run_regressions(struct review *review, struct campaign *campaign,
		     struct scenario_list *ran);
/* The same for the best workloads under kmemleak, if the kernel has it. */
void run_leak_checks(struct review *review, struct campaign *campaign,
		     struct scenario_list *ran);

/* unpatched.c. Each gives 1 or 0, or -1 if there is no such kernel. */
/* Whether the unpatched kernel draws @prey too, at its place or elsewhere in that step. */
int prey_is_old(struct review *review, struct campaign *campaign,
		const struct prey *prey);
/* Whether the scenario of @finding draws anything there. */
int finding_is_old(struct review *review, struct campaign *campaign,
		   const struct lead *lead, const struct finding *finding);
/* One run there, or NULL. */
struct result *result_unpatched(struct review *review,
				struct campaign *campaign,
				const struct scenario *sequence,
				bool with_kmemleak);

#endif
