// SPDX-License-Identifier: GPL-2.0
/* From the calls that a run made to the places that are worth trying. */
#include <stdlib.h>
#include <string.h>

#include "explore/explore.h"

#define WRAPPER "rdma_rxe:rxerace_op_"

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

/*
 * struct step_calls - the calls of one step
 * @hits: how often each function has called each other, as the engine counts
 * @sites: the call instructions that are places already
 * @last: for each task, its latest place if that was a call out of the stack
 */
struct step_calls {
	struct exploration *exploration;
	struct json_object *run;
	size_t index;
	struct json_object *hits;
	struct json_object *sites;
	struct json_object *last;
};

static const char *function_of(const char *symbol)
{
	return strchr(symbol, ':') ? strchr(symbol, ':') + 1 : symbol;
}

static bool is_outside(const char *symbol)
{
	return skip_prefix(symbol, "vmlinux:");
}

static bool is_candidate(const char *callee, const char *caller)
{
	if (skip_prefix(callee, "rxerace:") ||
	    skip_prefix(caller, "rxerace:") || skip_prefix(caller, WRAPPER) ||
	    strstr(callee, ".cold") || strlen(callee) > MAX_SYMBOL_BYTES ||
	    strlen(caller) > MAX_SYMBOL_BYTES)
		return false;
	return !is_outside(callee) ||
	       (matches_any(outside_functions, function_of(callee)) &&
		!matches_any(debug_functions, function_of(callee)));
}

/* A user task is the actor's unless it is another actor, woken by this step. */
static bool is_worker(const struct step_calls *calls, char *const *column)
{
	long pid = strtol(column[PID], NULL, 10);
	long own = 0;
	bool other = false;

	json_for_each(step, calls->run, "steps") {
		if (get_int(step, "index") == (long long)calls->index)
			own = get_int(step, "pid");
		other |= get_int(step, "pid") == pid;
	}
	return pid != own && (other || streq(column[OWNER], "kernel"));
}

/*
 * A function may have a window after its last call. The return of that call is
 * a place there, if it was a call that may sleep and leaves no spinlock held.
 */
static void add_return(struct step_calls *calls, struct json_object *call)
{
	struct json_object *place = NULL;

	if (!call || strstr(get_text(call, "callee"), "_raw_"))
		return;
	json_object_deep_copy(call, &place, NULL);
	set_bool(place, "return", true);
	append(calls->exploration->sweep, "places", place);
}

static struct json_object *add_place(struct step_calls *calls,
				     char *const *column, bool worker,
				     long long hit)
{
	const struct scenario *scenario = calls->exploration->scenario;
	struct json_object *place = append(calls->exploration->sweep, "places",
					   json_object_new_object());

	set_int(place, "step", (long long)calls->index);
	set_int(place, "line", scenario->steps.v[calls->index].line);
	set_bool(place, "worker", worker);
	set_text(place, "callee", column[CALLEE]);
	set_text(place, "caller", column[CALLER]);
	set_int(place, "hit", hit);
	return place;
}

static void consider(struct step_calls *calls, char *const *column)
{
	struct json_object *previous = get(calls->last, column[PID]), *place;
	bool worker = is_worker(calls, column);
	__autofree char *site = xasprintf("%d %s %s %s", worker, column[CALLEE],
					  column[CALLER], column[SITE]);
	__autofree char *pair = NULL;
	long long hit;

	/* The engine takes a function's clones and cold parts for itself. */
	column[CALLER][strcspn(column[CALLER], ".")] = '\0';
	pair = xasprintf("%d %s %s", worker, column[CALLEE],
			 skip_prefix(column[CALLEE], WRAPPER) ? "" :
								column[CALLER]);
	hit = increment(calls->hits, pair);
	if (!is_candidate(column[CALLEE], column[CALLER]))
		return;
	if (previous && !text_is(previous, "caller", column[CALLER]) &&
	    streq(column[CONTEXT], "sleepable"))
		add_return(calls, previous);
	json_object_object_del(calls->last, column[PID]);

	if (increment(calls->sites, site) > 1) {
		increment(calls->exploration->sweep, "repeated");
	} else if (streq(column[CONTEXT], "atomic")) {
		increment(calls->exploration->sweep, "atomic");
	} else {
		place = add_place(calls, column, worker, hit);
		if (is_outside(column[CALLEE]))
			set(calls->last, column[PID], json_object_get(place));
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
	json_object_object_foreach(calls->last, pid, call)
		if (*pid)
			add_return(calls, call);
}

void find_places(struct exploration *exploration, struct json_object *run)
{
	set(exploration->sweep, "places", json_object_new_array());
	json_for_each(item, run, "calls") {
		__autojson struct json_object *hits = json_object_new_object();
		__autojson struct json_object *sites = json_object_new_object();
		__autojson struct json_object *last = json_object_new_object();
		struct step_calls calls = {
			exploration, run,   get_int(item, "index"),
			hits,	     sites, last,
		};

		add_step_places(&calls, get_text(item, "text"));
	}
}

char *place_target(struct json_object *place)
{
	const char *callee = get_text(place, "callee");
	const char *operation = skip_prefix(callee, WRAPPER);

	return xasprintf("%s%s%.*s", get_bool(place, "return") ? "return " : "",
			 operation ? "device:" : "",
			 (int)strcspn(operation ?: function_of(callee), "."),
			 operation ?: function_of(callee));
}

char *place_point(struct json_object *place)
{
	__autofree char *target = place_target(place);

	if (skip_prefix(get_text(place, "callee"), WRAPPER))
		return xasprintf("%s hit %lld", target, get_int(place, "hit"));
	return xasprintf("%s%s from %s hit %lld",
			 get_bool(place, "return") ? "return " : "",
			 get_text(place, "callee"), get_text(place, "caller"),
			 get_int(place, "hit"));
}

char *place_name(struct json_object *place)
{
	__autofree char *target = place_target(place);
	struct buf name = {};

	buf_printf(&name, "%s from %s", target,
		   function_of(get_text(place, "caller")));
	if (get_int(place, "hit") > 1)
		buf_printf(&name, " hit %lld", get_int(place, "hit"));
	return buf_take(&name);
}
