// SPDX-License-Identifier: GPL-2.0
#include <stdio.h>
#include <string.h>

#include "result/place.h"
#include "scenario/provider.h"

/* driver/device/ops.awk writes a function of this name for each operation. */
#define WRAPPER_PREFIX "rxerace_op_"

const char *const place_outcome_names[PLACE_OUTCOMES] = {
	"untried",     "clean",	    "found",	"hung",		"slow",
	"unraced",     "unreached", "refused",	"inapplicable", "error",
	"other_shard", "atomic",    "repeated",
};

static const char *const weight_names[WEIGHTS] = {
	"entry",
	"key",
	"call",
	"other",
};

static const struct member trial_members[] = {
	MEMBER(trial, index, REQUIRED),
	ENUM_MEMBER(trial, outcome, place_outcome_names, REQUIRED),
	MEMBER(trial, why, OPTIONAL),
	MEMBER(trial, bug, OPTIONAL),
	MEMBER(trial, faults, OPTIONAL),
	MEMBER(trial, report, OPTIONAL),
	MEMBER(trial, stack, OPTIONAL),
	MEMBER(trial, has_bug, OPTIONAL),
	MEMBER(trial, is_wanted, OPTIONAL),
	MEMBER(trial, by_audit, OPTIONAL),
	MEMBER(trial, is_stuck, OPTIONAL),
	MEMBER(trial, is_doubtful, OPTIONAL),
	MEMBER(trial, runs, OPTIONAL),
	MEMBER(trial, sequel.rival_first, OPTIONAL),
	MEMBER(trial, sequel.awaits_rival, OPTIONAL),
	MEMBER(trial, sequel.retries, OPTIONAL),
	MEMBER(trial, ending, OPTIONAL),
	MEMBER(trial, overtaken, OPTIONAL),
	MEMBER(trial, fails_step, OPTIONAL),
	MEMBER(trial, seconds, OPTIONAL),
	MEMBER(trial, found_at, OPTIONAL),
};
const struct codec trial_codec = CODEC(trial);

static const struct member place_members[] = {
	MEMBER(place, step, ALWAYS),
	MEMBER(place, line, ALWAYS),
	MEMBER(place, worker, ALWAYS),
	MEMBER(place, callee, ALWAYS),
	MEMBER(place, caller, ALWAYS),
	MEMBER(place, hit, ALWAYS),
	MEMBER(place, at_return, OPTIONAL, .key = "return"),
	MEMBER(place, with, OPTIONAL),
	MEMBER(place, replaces, OPTIONAL),
	MEMBER(place, failure, OPTIONAL),
	MEMBER(place, after, OPTIONAL),
	MEMBER(place, error, OPTIONAL),
	MEMBER(place, error_in_worker, OPTIONAL),
	MEMBER(place, steps, OPTIONAL),
	MEMBER(place, aim, OPTIONAL),
	ENUM_MEMBER(place, weight, weight_names, OPTIONAL),
	MEMBER(place, row_weight, OPTIONAL),
	ENUM_MEMBER(place, trial.outcome, place_outcome_names, OPTIONAL),
	MEMBER(place, trial.why, OPTIONAL),
	MEMBER(place, trial.bug, OPTIONAL),
	MEMBER(place, trial.faults, OPTIONAL),
	MEMBER(place, trial.report, OPTIONAL),
	MEMBER(place, trial.stack, OPTIONAL),
	MEMBER(place, trial.has_bug, OPTIONAL),
	MEMBER(place, trial.by_audit, OPTIONAL),
	MEMBER(place, trial.runs, OPTIONAL),
	MEMBER(place, trial.ending, OPTIONAL),
};
const struct codec place_codec = CODEC(place, AS_READ(place));

static const struct member places_members[] = {
	LIST_MEMBER(places, all, place, REQUIRED, .key = "places"),
	MEMBER(places, atomic, OPTIONAL),
	MEMBER(places, repeated, OPTIONAL),
};
const struct codec places_codec = CODEC(places);

void place_set_trial(struct place *place, struct trial *trial)
{
	codec_clear(&trial_codec, &place->trial);
	place->trial = take_over(trial);
}

bool outcome_is_gap(enum place_outcome outcome)
{
	return outcome == PLACE_UNTRIED || outcome == PLACE_UNRACED ||
	       outcome == PLACE_ERROR;
}

bool places_are_in_row(const struct place *one, const struct place *other)
{
	return one->step == other->step && one->worker == other->worker &&
	       !one->failure == !other->failure && one->after == other->after &&
	       streq(one->error ?: "", other->error ?: "") &&
	       strv_equal(&one->with, &other->with);
}

const char *symbol_device_op(const char *symbol)
{
	for_each_provider(provider)
		if (symbol_is_in(symbol, provider->module))
			return skip_prefix(symbol_function(symbol),
					   WRAPPER_PREFIX);
	return NULL;
}

struct site place_target(const struct place *place)
{
	const char *operation = symbol_device_op(place->callee);
	const char *function = operation ?: symbol_function(place->callee);
	struct site site = { place->at_return };

	snprintf(site.target, sizeof(site.target), "%s%.*s",
		 operation ? "device:" : "", (int)strcspn(function, "."),
		 function);
	return site;
}

struct site place_site(const struct place *place)
{
	struct site site = place_target(place);

	site.hit = place->hit;
	if (symbol_device_op(place->callee))
		return site;
	copy_string(site.target, place->callee, sizeof(site.target));
	copy_string(site.from, place->caller, sizeof(site.from));
	return site;
}

struct site place_plain_site(const struct place *place)
{
	struct site site = place_target(place);

	copy_string(site.from, symbol_function(place->caller),
		    sizeof(site.from));
	site.hit = place->hit > 1 ? place->hit : 0;
	return site;
}

char *site_text(const struct site *site)
{
	struct buf text = {};

	buf_printf(&text, "%s%s", site->at_return ? AT_RETURN : "",
		   site->target);
	if (*site->under)
		buf_printf(&text, " under %s", site->under);
	if (*site->from)
		buf_printf(&text, " from %s", site->from);
	if (site->hit)
		buf_printf(&text, " hit %lld", site->hit);
	return buf_take(&text);
}

char *place_name(const struct place *place)
{
	struct site site = place_plain_site(place);

	return site_text(&site);
}
