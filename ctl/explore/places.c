// SPDX-License-Identifier: GPL-2.0
/* From the calls that a run made to the places that are worth trying. */
#include <inttypes.h>
#include <search.h>
#include <stdlib.h>
#include <string.h>

#include "explore/callees.h"
#include "explore/calls.h"
#include "explore/explore.h"

/* A call that has not returned yet, and whose return is a place like that at @index. */
struct open_call {
	const struct recorded_call *call;
	size_t index;
	bool is_new;
};

/*
 * struct step_calls - the calls of one step
 * @hits: a tree of how often each function has called each other, as the engine
 *	counts them
 * @sites: another, of how often each call instruction has been seen, and each chain
 * @is_open: a window may have opened since the latest place
 * @has_user: some are made by a user of the stack, such as a storage driver
 * @near: the nearness of all of them to the aim
 */
struct step_calls {
	struct places *places;
	const struct place_rules *rules;
	const struct run *run;
	size_t index;
	int line;
	void *hits;
	void *sites;
	bool is_open;
	bool has_user;
	unsigned int near;
	VEC(struct open_call) open;
};

static int compare_names(const void *a, const void *b)
{
	return strcmp(((const struct tally_entry *)a)->name,
		      ((const struct tally_entry *)b)->name);
}

static void free_count(void *entry)
{
	free(((struct tally_entry *)entry)->name);
	free(entry);
}

/* Takes over @name. Returns how often @tree has been given it. */
static long long count_in(void **tree, char *name)
{
	struct tally_entry *fresh = xzalloc(sizeof(*fresh)), **kept;

	fresh->name = name;
	kept = tsearch(fresh, tree, compare_names);
	if (!kept)
		abort();
	if (*kept != fresh)
		free_count(fresh);
	return ++(*kept)->count;
}

/* A user task is the actor's unless it is another actor, woken by this step. */
static bool is_worker(const struct step_calls *calls,
		      const struct recorded_call *call)
{
	bool other = false;
	long own = 0;

	vec_for_each(step, &calls->run->steps) {
		if (step->answered && step->index == calls->index)
			own = step->pid;
		other |= step->pid == call->pid;
	}
	return call->pid != own && (other || call->by_kernel);
}

/*
 * The first place after a call that may open a window stands for the next ones. A call
 * into another module of the stack, such as a handler, comes under other locks.
 */
static enum place_weight weight_of(const struct step_calls *calls,
				   const struct recorded_call *call)
{
	bool crosses = !callee_is_outside(call->callee) &&
		       !symbols_share_module(call->callee, call->caller);

	if (call_begins_work_item(call))
		return WEIGHT_ENTRY;
	return calls->is_open || crosses || callee_reads_string(call->callee) ?
		       WEIGHT_KEY :
		       WEIGHT_CALL;
}

/* Simpler sequences reach the core too, so this one is about the user's own code. */
static void add_place(struct step_calls *calls, struct place place)
{
	if (calls->has_user && place.weight < WEIGHT_OTHER &&
	    !symbol_is_of_user(place.callee) &&
	    !symbol_is_of_user(place.caller))
		place.weight++;
	place.step = calls->index;
	place.line = calls->line;
	place.callee = xstrdup(place.callee);
	place.caller = xstrdup(place.caller);
	place.failure = place.failure ? xstrdup(place.failure) : NULL;
	*vec_push(&calls->places->all) = place;
}

static bool can_wait_at(const struct place_rules *rules,
			const struct recorded_call *call)
{
	return !call->atomic || (call->only_rcu && rules->in_rcu);
}

/* A function may have a window after its last call, so that return is a key place. */
static bool has_return_place(const struct place_rules *rules,
			     const struct recorded_call *call)
{
	const struct recorded_call *next = call->next;

	if (next && !can_wait_at(rules, next))
		return false;
	if (!callee_has_safe_return(call->callee))
		return false;
	return rules->every_call || (callee_is_key(call->callee) &&
				     (!next || next->parent != call->parent));
}

/* Of the calls that have ended when @next is made, the innermost first. */
static void add_returns(struct step_calls *calls,
			const struct recorded_call *next)
{
	for (size_t i = calls->open.n; i--;) {
		struct open_call *open = &calls->open.v[i];
		struct place place = calls->places->all.v[open->index];

		if (open->call->next != next)
			continue;
		place.at_return = true;
		place.weight =
			open->is_new && (calls->is_open ||
					 callee_opens_window(place.callee)) ?
				WEIGHT_KEY :
				WEIGHT_OTHER;
		calls->is_open = false;
		add_place(calls, place);
		memmove(open, open + 1, (--calls->open.n - i) * sizeof(*open));
	}
}

static void add_stop(struct step_calls *calls, const struct recorded_call *call,
		     struct place place, bool is_new)
{
	if (!can_wait_at(calls->rules, call)) {
		calls->places->atomic++;
		return;
	}
	if (has_return_place(calls->rules, call))
		*vec_push(&calls->open) =
			(struct open_call){ call, calls->places->all.n,
					    is_new };
	place.weight = weight_of(calls, call) + !is_new;
	calls->is_open = false;
	add_place(calls, place);
}

/* A point that fails is armed for the actor, or else for every task. */
static void add_failure(struct step_calls *calls, struct place place,
			long long hit_of_all, bool is_new)
{
	const struct aim *aim = calls->rules->aim;

	place.failure = (char *)callee_failure(place.callee);
	if (!place.failure && aim)
		place.failure =
			(char *)aim_failure(aim, place.callee, place.caller);
	place.weight = is_new ? WEIGHT_KEY : WEIGHT_CALL;
	if (place.worker)
		place.hit = hit_of_all;
	if (place.failure)
		add_place(calls, place);
}

static long long count_hit(struct step_calls *calls, const char *tasks,
			   const struct place *place)
{
	return count_in(&calls->hits,
			xasprintf("%s %s %s", tasks, place->callee,
				  symbol_device_op(place->callee) ?
					  "" :
					  place->caller));
}

static long long count_chain(void **tree, const struct recorded_call *call,
			     const struct place *place)
{
	return count_in(tree,
			xasprintf("%d %" PRIx64, place->worker, call->chain));
}

/* Each work item begins anew, though it may go on as an earlier one did. */
static bool repeats_chain(struct step_calls *calls,
			  const struct recorded_call *call,
			  const struct place *place)
{
	return count_chain(&calls->sites, call, place) > 1 &&
	       !call_begins_work_item(call);
}

void walked_free(struct walked *walked)
{
	tdestroy(walked->tree, free_count);
}

/* Every call counts towards a hit, but only one that is @wanted is a place. */
static void consider(struct step_calls *calls, const struct recorded_call *call,
		     bool wanted)
{
	const struct place_rules *rules = calls->rules;
	/* The engine takes a function's clones and cold parts for itself. */
	__autofree char *caller =
		xstrndup(call->caller, strcspn(call->caller, "."));
	struct place place = {
		.worker = is_worker(calls, call),
		.callee = (char *)call->callee,
		.caller = caller,
	};
	long long hit_of_all = count_hit(calls, "all", &place);
	bool is_new;

	place.hit = count_hit(calls, place.worker ? "others" : "own", &place);
	place.near = rules->aim ? aim_nearness(rules->aim, call) : 0;
	calls->near |= place.near;
	add_returns(calls, call);
	if (rules->walked)
		wanted &= count_chain(&rules->walked->tree, call, &place) == 1;
	if (!wanted || !call_can_be_place(call->callee, caller) ||
	    (!rules->every_call && callee_is_outside(call->callee) &&
	     !callee_is_key(call->callee)))
		return;
	is_new = count_in(&calls->sites,
			  xasprintf("%d %s %s %s", place.worker, call->callee,
				    call->caller, call->site)) == 1;
	if (rules->every_call ? repeats_chain(calls, call, &place) : !is_new) {
		calls->places->repeated++;
		return;
	}
	if (rules->failures)
		add_failure(calls, place, hit_of_all, is_new);
	add_stop(calls, call, place, is_new);
}

unsigned int find_step_places(struct places *places,
			      const struct scenario *scenario,
			      const struct run *run,
			      const struct calls *recorded,
			      const struct place_rules *rules)
{
	__cleanup(calls_free) struct call_list list =
		calls_read(recorded->text);
	struct step_calls calls = { places, rules, run, recorded->index };
	struct stretch stretch = {};

	if (recorded->index >= scenario->steps.n)
		return 0;
	calls.line = scenario->steps.v[recorded->index].line;
	if (rules->through)
		stretch = work_item_through(&list, rules->through);
	vec_for_each(call, &list)
		calls.has_user |= symbol_is_of_user(call->caller);
	vec_for_each(call, &list) {
		consider(&calls, call, stretch_has(&stretch, &list, call));
		calls.is_open |= callee_is_outside(call->callee) &&
				 callee_opens_window(call->callee);
	}
	add_returns(&calls, NULL);
	tdestroy(calls.hits, free_count);
	tdestroy(calls.sites, free_count);
	free(calls.open.v);
	return calls.near;
}
