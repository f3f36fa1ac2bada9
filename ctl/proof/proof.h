/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Proving a fix. A proof has four parts, and ends at the first that fails: the
 * bug reproduces before the patch; the run is clean after it; the same steps
 * with no race end alike on both kernels; and no other place in a raced step
 * brings the bug back.
 */
#ifndef RXERACE_PROOF_H
#define RXERACE_PROOF_H

#include "explore/explore.h"

enum side {
	BEFORE,
	AFTER,
	SIDES
};

enum proof_state {
	PROOF_HOLDS,
	PROOF_REFUSED,
	/* rxerace failed, and that says nothing of the patch. */
	PROOF_UNFINISHED,
};

/*
 * struct race - a step in which a point stops a task for another to overtake
 * @by_worker: the task is not the step's actor
 * @places: how many the step has on the patched kernel, of which @raced were
 *	reached and raced
 */
struct race {
	const struct step *step;
	const struct point *point;
	bool by_worker;
	size_t places;
	size_t raced;
};

/*
 * struct proof - one attempt
 * @tracer: a patched kernel that can list its calls, if @kernels[AFTER] cannot
 * @unpatched: the faults that the kernel has without the patch, but for the bug
 * @shared: those of them that it has with the patch too
 * @compared: how many steps ended alike with no race
 * @why: what the proof failed on
 * @exhibit: the scenario that showed that, unless it is @scenario itself, and
 *	@exhibit_result a run of it on the patched kernel
 */
struct proof {
	const struct scenario *scenario;
	struct kernel *kernels[SIDES];
	struct kernel *tracer;
	struct machine_options machine;
	int repeat;
	int jobs;

	struct result *results[SIDES];
	struct strv unpatched;
	struct strv shared;
	size_t compared;
	VEC(struct race) races;
	enum proof_state state;
	char *why;
	struct scenario *exhibit;
	struct result *exhibit_result;
};

/* proof.c */
extern const char *const side_names[SIDES];
void proof_run(struct proof *proof);
void proof_free(struct proof *proof);
/* Ends the proof, unless it has ended already. */
__printf(3, 4) void proof_stop(struct proof *proof, enum proof_state state,
			       const char *fmt, ...);
struct result *proof_result(const struct proof *proof, enum side side,
			    const struct scenario *scenario, int repeat);
/* NULL, and the proof is unfinished, if @schedule makes no scenario. */
struct scenario *proof_scenario(struct proof *proof,
				const struct schedule *schedule);
/* Takes note of a fault of the unpatched kernel's. */
void proof_allow(struct proof *proof, const char *title);
/* Whether @title, from the patched kernel, is one of those. */
bool proof_shares(struct proof *proof, const char *title);

/* control.c. @kept has the index of each of its steps in the proof's scenario. */
struct control_runs {
	struct scenario *scenario;
	struct index_list kept;
	struct result *results[SIDES];
};

/* It arms or holds something, or parks a task. */
bool step_disturbs(const struct step *step);
/* The first runs the unpatched kernel, and the second the patched one. */
void control_begin(struct control_runs *control, struct proof *proof);
void control_finish(struct control_runs *control, struct proof *proof);
void control_free(struct control_runs *control);

/* elsewhere.c */
void check_other_places(struct proof *proof);

/* conclusion.c: the verdict and its paragraph. It takes over @proof's results. */
void proof_conclude(struct proof *proof, struct suite *suite);

#endif
