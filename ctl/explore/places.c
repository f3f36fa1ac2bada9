// SPDX-License-Identifier: GPL-2.0
/* From the calls that a run made to the places that are worth trying. */
#include <search.h>
#include <stdlib.h>
#include <string.h>

#include "explore/calls.h"
#include "explore/explore.h"

/* Outside the RDMA stack: locking and waiting, allocation, and user copies. */
static const char *const outside_functions[] = {
	"*lock",  "*lock_*",   "down",	       "down_*",   "up",
	"up_*",	  "*complet*", "*_work",       "*_work_*", "*alloc*",
	"*free*", "*memdup*",  "_copy_*_user",
};

/* Debugging options add these, and no kernel without them has the place. */
static const char *const debug_functions[] = {
	"*lockdep*", "*_held*", "*debug*", "lock_acquire", "lock_release",
	"*_init*",   "*kasan*", "*kmsan*", "*kmemleak*",   "*fs_reclaim*",
};

/* A task whose latest place, at this @index, was a call out of the stack. */
struct last_call {
	long pid;
	size_t index;
};

/*
 * struct step_calls - the calls of one step
 * @hits: a tree of how often each function has called each other, as the engine
 *	counts them
 * @sites: another, of how often each call instruction has been seen
 */
struct step_calls {
	struct places *places;
	const struct run *run;
	size_t index;
	int line;
	void *hits;
	void *sites;
	VEC(struct last_call) last;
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

static bool is_outside(const char *symbol)
{
	return symbol_is_in(symbol, "vmlinux");
}

static bool is_candidate(const char *callee, const char *caller)
{
	if (symbol_is_in(callee, "rxerace") ||
	    symbol_is_in(caller, "rxerace") || symbol_device_op(caller) ||
	    strstr(callee, ".cold") || strlen(callee) > MAX_SYMBOL_BYTES ||
	    strlen(caller) > MAX_SYMBOL_BYTES)
		return false;
	return !is_outside(callee) ||
	       (matches_any(outside_functions, symbol_function(callee)) &&
		!matches_any(debug_functions, symbol_function(callee)));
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

static void add_place(struct step_calls *calls, struct place place)
{
	place.step = calls->index;
	place.line = calls->line;
	place.callee = xstrdup(place.callee);
	place.caller = xstrdup(place.caller);
	*vec_push(&calls->places->all) = place;
}

/*
 * A function may have a window after its last call. The return of that call is
 * a place there, if it was a call that may sleep and leaves no spinlock held.
 */
static void add_return(struct step_calls *calls, size_t index)
{
	struct place place = calls->places->all.v[index];

	place.at_return = true;
	if (!strstr(place.callee, "_raw_"))
		add_place(calls, place);
}

/* A call from another function shows that the task's previous one has returned. */
static void leave_last_call(struct step_calls *calls,
			    const struct recorded_call *call,
			    const char *caller)
{
	vec_for_each(last, &calls->last) {
		if (last->pid != call->pid)
			continue;
		if (!streq(calls->places->all.v[last->index].caller, caller) &&
		    !call->atomic)
			add_return(calls, last->index);
		calls->last.n--;
		memmove(last, last + 1,
			(calls->last.v + calls->last.n - last) * sizeof(*last));
		return;
	}
}

/* Every call counts towards a hit, but only one that is @wanted is a place. */
static void consider(struct step_calls *calls, const struct recorded_call *call,
		     bool wanted)
{
	/* The engine takes a function's clones and cold parts for itself. */
	__autofree char *caller =
		xstrndup(call->caller, strcspn(call->caller, "."));
	struct place place = {
		.worker = is_worker(calls, call),
		.callee = (char *)call->callee,
		.caller = caller,
	};

	place.hit = count_in(
		&calls->hits,
		xasprintf("%d %s %s", place.worker, call->callee,
			  symbol_device_op(call->callee) ? "" : caller));
	if (!wanted || !is_candidate(call->callee, caller))
		return;
	leave_last_call(calls, call, caller);
	if (count_in(&calls->sites,
		     xasprintf("%d %s %s %s", place.worker, call->callee,
			       call->caller, call->site)) > 1) {
		calls->places->repeated++;
	} else if (call->atomic) {
		calls->places->atomic++;
	} else {
		if (is_outside(call->callee))
			*vec_push(&calls->last) =
				(struct last_call){ call->pid,
						    calls->places->all.n };
		add_place(calls, place);
	}
}

void find_step_places(struct places *places, const struct scenario *scenario,
		      const struct run *run, const struct calls *recorded,
		      const struct point *through)
{
	__cleanup(calls_free) struct call_list list =
		calls_read(recorded->text);
	struct step_calls calls = { places, run, recorded->index };
	struct stretch stretch = {};

	if (recorded->index >= scenario->steps.n)
		return;
	calls.line = scenario->steps.v[recorded->index].line;
	if (through)
		stretch = work_item_through(&list, through);
	vec_for_each(call, &list)
		consider(&calls, call, stretch_has(&stretch, &list, call));
	vec_for_each(last, &calls.last)
		add_return(&calls, last->index);
	tdestroy(calls.hits, free_count);
	tdestroy(calls.sites, free_count);
	free(calls.last.v);
}

void find_places(struct places *places, const struct scenario *scenario,
		 const struct run *run)
{
	vec_for_each(recorded, &run->calls)
		find_step_places(places, scenario, run, recorded, NULL);
}
