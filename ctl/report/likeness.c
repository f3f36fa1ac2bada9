// SPDX-License-Identifier: GPL-2.0
/*
 * Two kernels inline and name their functions differently, so their stacks are lined up
 * by the functions that they share. What only one has in between is such a difference.
 * But where each has a function of our kernel's that the other lacks, they have taken
 * different paths: they fork.
 */
#include <stdlib.h>
#include <string.h>

#include "report/clues.h"

/* After this many shared functions, a fork is only another way into the same code. */
#define DEEP_ENOUGH 4

/*
 * struct comparison - of two reports
 * @shared: how many of @known two trails have had in common, up to any fork
 * @detours: how often they have differed by one function, and then met again
 */
struct comparison {
	const struct strv *known;
	struct strv *differences;
	int shared;
	int detours;
};

static __printf(2, 3) void differ(const struct comparison *comparison,
				  const char *fmt, ...)
{
	__autofree char *text = NULL;
	va_list args;

	va_start(args, fmt);
	text = xvasprintf(fmt, args);
	va_end(args);
	if (comparison->differences)
		strv_add_unique(comparison->differences, text);
}

/* Where it first is from @start on, or the trail's length. */
static size_t index_of(const struct trail *trail, size_t start,
		       const char *function)
{
	while (start < trail->n && !streq(trail->v[start].function, function))
		start++;
	return start;
}

static bool has(const struct trail *trail, const char *function)
{
	return index_of(trail, 0, function) < trail->n;
}

static struct trail stretch(const struct trail *trail, size_t from, size_t to)
{
	return (struct trail){ trail->n ? trail->v + from : NULL, to - from };
}

/* The first of those that are functions of their own in both kernels, or NULL. */
static const char *first_known(const struct comparison *comparison,
			       struct trail gap, int *count)
{
	const char *first = NULL;

	*count = 0;
	vec_for_each(clue, &gap) {
		if (clue->inlined ||
		    !set_has(comparison->known, clue->function))
			continue;
		first = first ?: clue->function;
		++*count;
	}
	return first;
}

/* Returns false at a fork. They meet again after the gaps, unless it @is_last. */
static bool cross_gap(struct comparison *comparison, struct trail theirs,
		      struct trail ours, bool is_last)
{
	int their_count, our_count;
	const char *their = first_known(comparison, theirs, &their_count);
	const char *our = first_known(comparison, ours, &our_count);

	if (their && our) {
		differ(comparison,
		       "The report goes through %s, and ours through %s.",
		       their, our);
		return !is_last && their_count + our_count == 2 &&
		       !comparison->detours++;
	}
	if (their)
		differ(comparison, "Only the report's stack has %s.", their);
	if (our && theirs.n && !theirs.v->inlined && !is_last)
		differ(comparison,
		       "The report has %s where this kernel has %s.",
		       theirs.v->function, our);
	else if (our)
		differ(comparison, "Only our stack has %s.", our);
	return true;
}

static bool trails_agree(struct comparison *comparison,
			 const struct trail *theirs, const struct trail *ours)
{
	size_t their_gap = 0, our_gap = 0;

	comparison->shared = 0;
	comparison->detours = 0;
	for (size_t i = 0; i < theirs->n; i++) {
		size_t met = index_of(ours, our_gap, theirs->v[i].function);

		if (met == ours->n)
			continue;
		if (!cross_gap(comparison, stretch(theirs, their_gap, i),
			       stretch(ours, our_gap, met), false))
			return false;
		comparison->shared +=
			set_has(comparison->known, theirs->v[i].function);
		their_gap = i + 1;
		our_gap = met + 1;
	}
	return cross_gap(comparison, stretch(theirs, their_gap, theirs->n),
			 stretch(ours, our_gap, ours->n), true);
}

/* The function of its own that calls the culprit, or "". */
static const char *caller_of_culprit(const struct clues *clues)
{
	const struct trail *trail = &clues->fault;

	for (size_t i = index_of(trail, 0, clues->culprit) + 1; i < trail->n;
	     i++)
		if (!trail->v[i].inlined)
			return trail->v[i].function;
	return "";
}

/* Each part of the stack starts its names with a word of its own, such as "rxe_". */
static bool share_prefix(const char *one, const char *other)
{
	one += strspn(one, "_");
	other += strspn(other, "_");
	return !strncmp(one, other, strcspn(one, "_") + 1);
}

/* A report that has files shows what was inlined, and one release inlines one way. */
static bool may_hide_inlining(const struct clues *theirs,
			      const struct clues *ours)
{
	return theirs->fault.n && !strchr(theirs->fault.v->origin, '/') &&
	       *theirs->release && *ours->release &&
	       !streq(theirs->release, ours->release);
}

static bool culprits_agree(const struct comparison *comparison,
			   const struct clues *theirs, const struct clues *ours)
{
	const char *their = theirs->culprit, *our = ours->culprit;
	const char *their_caller = caller_of_culprit(theirs);
	size_t at = index_of(&theirs->fault, 0, our);

	if (streq(their, our))
		return true;
	if (streq(caller_of_culprit(ours), their) &&
	    (at < index_of(&theirs->fault, 0, their) ||
	     (may_hide_inlining(theirs, ours) && share_prefix(their, our)))) {
		differ(comparison,
		       "The report's kernel has %s inlined into %s.", our,
		       their);
		return true;
	}
	if (set_has(comparison->known, their) ||
	    !set_has(comparison->known, our) || !share_prefix(their, our))
		return false;
	if (streq(their_caller, our)) {
		differ(comparison, "This kernel has %s inlined into %s.", their,
		       our);
		return true;
	}
	differ(comparison, "The report has %s where this kernel has %s.", their,
	       our);
	return at == theirs->fault.n && *their_caller &&
	       has(&ours->fault, their_caller);
}

bool stacks_agree(const struct clues *theirs, const struct clues *ours,
		  const struct strv *known, struct strv *differences)
{
	struct comparison comparison = { known };
	bool frees_agree =
		trails_agree(&comparison, &theirs->freed, &ours->freed);
	bool is_same_free = comparison.shared > (frees_agree ? 0 : 1);

	if (!frees_agree && !is_same_free)
		return false;
	comparison.differences = differences;
	if (!culprits_agree(&comparison, theirs, ours))
		return false;
	return trails_agree(&comparison, &theirs->fault, &ours->fault) ||
	       comparison.shared >= DEEP_ENOUGH || is_same_free;
}

/* A title without its function. */
static char *complaint_of(const struct clues *clues)
{
	const char *end = strchr(clues->title, '\0');

	for (const char *in = clues->title; (in = strstr(in, " in ")); in++)
		end = in;
	return xstrndup(clues->title, end - clues->title);
}

/* These are what a kernel with no KASAN says of an object that has been freed. */
static bool hints_at_free(const struct clues *clues)
{
	return clues->kind == REPORT_REFCOUNT || clues->kind == REPORT_LIST ||
	       clues->kind == REPORT_KCSAN;
}

static bool complaints_agree(const struct clues *theirs,
			     const struct clues *ours)
{
	__autofree char *their = complaint_of(theirs);
	__autofree char *our = complaint_of(ours);

	if (!*their || streq(their, our))
		return !theirs->harm || theirs->harm == HARM_WILD ||
		       ours->harm == HARM_WILD || theirs->harm == ours->harm;
	if (theirs->harm && ours->harm)
		return theirs->harm == ours->harm ||
		       theirs->harm == HARM_WILD || ours->harm == HARM_WILD;
	return (theirs->harm == HARM_FREED && hints_at_free(ours)) ||
	       (ours->harm == HARM_FREED && hints_at_free(theirs));
}

bool clues_agree(const struct clues *theirs, const struct clues *ours,
		 const struct strv *known, struct strv *differences)
{
	if (!theirs->fault.n)
		return streq(theirs->title, ours->title);
	return complaints_agree(theirs, ours) &&
	       stacks_agree(theirs, ours, known, differences);
}
