// SPDX-License-Identifier: GPL-2.0
#include <stdlib.h>

#include "util/table.h"

void tally_add(struct tally *tally, const char *name, long long more)
{
	vec_for_each(entry, tally) {
		if (streq(entry->name, name)) {
			entry->count += more;
			return;
		}
	}
	*vec_push(tally) = (struct tally_entry){ xstrdup(name), more };
}

void tally_free(struct tally *tally)
{
	vec_for_each(entry, tally)
		free(entry->name);
	free(tally->v);
	*tally = (struct tally){};
}

void pairs_set(struct pairs *pairs, const char *name, const char *value)
{
	vec_for_each(pair, pairs) {
		if (streq(pair->name, name)) {
			replace_text(&pair->value, value);
			return;
		}
	}
	*vec_push(pairs) = (struct pair){ xstrdup(name), xstrdup(value) };
}

const char *pairs_get(const struct pairs *pairs, const char *name)
{
	vec_for_each(pair, pairs)
		if (streq(pair->name, name))
			return pair->value;
	return "";
}

void pairs_free(struct pairs *pairs)
{
	vec_for_each(pair, pairs) {
		free(pair->name);
		free(pair->value);
	}
	free(pairs->v);
	*pairs = (struct pairs){};
}
