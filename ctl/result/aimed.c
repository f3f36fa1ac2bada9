// SPDX-License-Identifier: GPL-2.0
#include <string.h>

#include "result/aimed.h"

const char *const absence_names[ABSENCES] = {
	"hardware", "module", "workload", "time", "unknown",
};

static const char *const dismissal_names[DISMISSALS] = {
	"other_bug",
	"unpatched",
	"unconfirmed",
	"point_gone",
};

static const struct member unreached_members[] = {
	MEMBER(unreached, function, ALWAYS),
	ENUM_MEMBER(unreached, why, absence_names, ALWAYS),
};
const struct codec unreached_codec = CODEC(unreached, AS_READ(unreached));

static const struct member sighting_members[] = {
	MEMBER(sighting, title, ALWAYS),
	MEMBER(sighting, sequence, ALWAYS),
	ENUM_MEMBER(sighting, why, dismissal_names, ALWAYS),
};
const struct codec sighting_codec = CODEC(sighting, AS_READ(sighting));

static const struct member swept_workload_members[] = {
	MEMBER(swept_workload, workload, ALWAYS),
	ENUM_MEMBER(swept_workload, flavor, flavor_names, ALWAYS),
	MEMBER(swept_workload, places, ALWAYS),
	MEMBER(swept_workload, tried, ALWAYS),
	MEMBER(swept_workload, seconds, ALWAYS),
};
const struct codec swept_workload_codec =
	CODEC(swept_workload, AS_READ(swept_workload));

struct unreached *aimed_unreached(const struct aimed *aimed,
				  const char *function)
{
	vec_for_each(unreached, &aimed->unreached)
		if (streq(unreached->function, function))
			return unreached;
	return NULL;
}

void aimed_add_unreached(struct aimed *aimed, const char *function,
			 enum absence why)
{
	if (!aimed_unreached(aimed, function))
		*vec_push(&aimed->unreached) =
			(struct unreached){ xstrdup(function), why };
}

void aimed_drop_unreached(struct aimed *aimed, const char *function)
{
	struct unreached *gone = aimed_unreached(aimed, function);

	if (!gone)
		return;
	codec_clear(&unreached_codec, gone);
	memmove(gone, gone + 1,
		(aimed->unreached.v + --aimed->unreached.n - gone) *
			sizeof(*gone));
}

void aimed_add_other(struct aimed *aimed, const char *title,
		     const char *sequence, enum dismissal why)
{
	vec_for_each(other, &aimed->others)
		if (other->why == why && streq(other->title, title))
			return;
	*vec_push(&aimed->others) =
		(struct sighting){ xstrdup(title), xstrdup(sequence), why };
}
