// SPDX-License-Identifier: GPL-2.0
/* From the calls that a run made to the places that are worth trying. */
#include <search.h>
#include <stdlib.h>
#include <string.h>

#include "explore/explore.h"

/* The columns of the engine's "calls" file. */
enum {
	PID,
	OWNER,
	CONTEXT,
	CALLEE,
	CALLER,
	SITE,
	COLUMNS
};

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
static bool is_worker(const struct step_calls *calls, long pid,
		      const char *owner)
{
	bool other = false;
	long own = 0;

	vec_for_each(step, &calls->run->steps) {
		if (step->answered && step->index == calls->index)
			own = step->pid;
		other |= step->pid == pid;
	}
	return pid != own && (other || streq(owner, "kernel"));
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
static void leave_last_call(struct step_calls *calls, long pid,
			    char *const *column)
{
	vec_for_each(last, &calls->last) {
		if (last->pid != pid)
			continue;
		if (!streq(calls->places->all.v[last->index].caller,
			   column[CALLER]) &&
		    streq(column[CONTEXT], "sleepable"))
			add_return(calls, last->index);
		calls->last.n--;
		memmove(last, last + 1,
			(calls->last.v + calls->last.n - last) * sizeof(*last));
		return;
	}
}

static void consider(struct step_calls *calls, char *const *column)
{
	long pid = strtol(column[PID], NULL, 10);
	struct place place = {
		.worker = is_worker(calls, pid, column[OWNER]),
		.callee = column[CALLEE],
		.caller = column[CALLER],
	};
	__autofree char *site = xasprintf("%d %s %s %s", place.worker,
					  place.callee, place.caller,
					  column[SITE]);

	/* The engine takes a function's clones and cold parts for itself. */
	place.caller[strcspn(place.caller, ".")] = '\0';
	place.hit = count_in(
		&calls->hits,
		xasprintf("%d %s %s", place.worker, place.callee,
			  symbol_device_op(place.callee) ? "" : place.caller));
	if (!is_candidate(place.callee, place.caller))
		return;
	leave_last_call(calls, pid, column);
	if (count_in(&calls->sites, take_over(&site)) > 1) {
		calls->places->repeated++;
	} else if (streq(column[CONTEXT], "atomic")) {
		calls->places->atomic++;
	} else {
		if (is_outside(place.callee))
			*vec_push(&calls->last) =
				(struct last_call){ pid, calls->places->all.n };
		add_place(calls, place);
	}
}

static void add_step_places(struct step_calls *calls, const char *text)
{
	__autostrv struct strv lines = {};

	strv_split(&lines, text, "\n");
	strv_for_each(line, &lines) {
		__autostrv struct strv column = {};

		strv_split(&column, *line, " ");
		if (column.n == COLUMNS)
			consider(calls, column.v);
	}
	vec_for_each(last, &calls->last)
		add_return(calls, last->index);
	tdestroy(calls->hits, free_count);
	tdestroy(calls->sites, free_count);
	free(calls->last.v);
}

void find_places(struct places *places, const struct scenario *scenario,
		 const struct run *run)
{
	vec_for_each(calls, &run->calls)
		if (calls->index < scenario->steps.n)
			add_step_places(
				&(struct step_calls){
					places, run, calls->index,
					scenario->steps.v[calls->index].line },
				calls->text);
}
