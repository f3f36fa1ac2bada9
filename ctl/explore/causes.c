// SPDX-License-Identifier: GPL-2.0
/*
 * Which reports are one finding. A use after free is reported wherever the object is
 * touched next, so it has a title for each stretch of its window. Those in one step
 * whose object was freed by the same calls have one cause.
 */
#include <stdlib.h>

#include "explore/explore.h"

/* NULL if the place's report is not of a freed object. */
static char *how_freed(const struct place *place)
{
	__autostrv struct strv stack = {};

	freeing_stack(&stack, place->trial.report ?: "");
	if (!stack.n)
		return NULL;
	strv_addf(&stack, "%zu", place->step);
	return strv_join(&stack, " ");
}

bool cause_has_title(const struct cause *cause, const char *title)
{
	strv_for_each(other, &cause->titles)
		if (titles_are_alike(*other, title))
			return true;
	return false;
}

static struct cause *find_cause(struct causes *causes, const char *title,
				const char *freed)
{
	vec_for_each(cause, causes)
		if (cause_has_title(cause, title))
			return cause;
	vec_for_each(cause, causes)
		if (freed && strv_has(&cause->frees, freed))
			return cause;
	return vec_push(causes);
}

struct causes causes_of(const struct places *places)
{
	struct causes causes = {};

	vec_for_each(place, &places->all) {
		__autofree char *freed = how_freed(place);
		struct cause *cause;

		if (!place->trial.bug)
			continue;
		cause = find_cause(&causes, place->trial.bug, freed);
		if (!cause_has_title(cause, place->trial.bug))
			strv_add(&cause->titles, place->trial.bug);
		if (freed)
			strv_add_unique(&cause->frees, freed);
	}
	return causes;
}

void causes_free(struct causes *causes)
{
	vec_for_each(cause, causes) {
		strv_free(&cause->titles);
		strv_free(&cause->frees);
	}
	free(causes->v);
}
