// SPDX-License-Identifier: GPL-2.0
/* Reading back results that were saved. */
#include <math.h>
#include <stdlib.h>

#include "result/suite.h"
#include "util/json.h"

static bool has(struct json_object *object, const char *key, json_type type)
{
	return json_object_is_type(get(object, key), type);
}

static bool is_number(struct json_object *object, const char *key)
{
	return has(object, key, json_type_int) ||
	       (has(object, key, json_type_double) &&
		isfinite(get_double(object, key)));
}

static int verdict_of(struct json_object *result)
{
	return name_index(verdict_names, VERDICT_COUNT,
			  get_text(result, "verdict"));
}

static bool counts_add_up(struct json_object *result)
{
	struct json_object *counts = get(result, "verdicts");
	long long left = get_int(result, "runs");

	for (int verdict = 0; verdict < VERDICT_COUNT; verdict++) {
		const char *name = verdict_names[verdict];
		long long count = get_int(counts, name);

		if (count < 0 || count > left ||
		    (count && verdict > verdict_of(result)))
			return false;
		left -= count;
	}
	return !left && get_int(counts, verdict_names[verdict_of(result)]);
}

/* Only what a verdict rests on is checked. Renderers take the rest as it is. */
static const char *flaw_of(struct json_object *result)
{
	if (!has(result, "scenario", json_type_string))
		return "has no \"scenario\"";
	if (verdict_of(result) < 0)
		return "has no \"verdict\" that rxerace knows";
	if (!counts_add_up(result))
		return "has \"verdicts\" that disagree with its \"runs\" or \"verdict\"";
	if (!has(result, "reports", json_type_array))
		return "has no \"reports\" list";
	if (!has(result, "bugs", json_type_object))
		return "has no \"bugs\" object";
	if (!is_number(result, "seconds"))
		return "has no number for \"seconds\"";
	return NULL;
}

static int check_suite(const char *path, struct json_object *suite)
{
	if (has(suite, "schema", json_type_int) &&
	    get_int(suite, "schema") > RESULT_SCHEMA)
		return fail_at(
			path, 0,
			"schema %lld is newer than this rxerace, which reads schema %d",
			get_int(suite, "schema"), RESULT_SCHEMA);
	if (get_int(suite, "schema") != RESULT_SCHEMA ||
	    !has(suite, "results", json_type_array))
		return fail_at(
			path, 0,
			"not rxerace's results: expected \"schema\" and a \"results\" list");
	for (size_t i = 0; i < count_of(suite, "results"); i++) {
		const char *flaw = flaw_of(item_of(suite, "results", i));

		if (flaw)
			return fail_at(path, 0, "result %zu %s", i + 1, flaw);
	}
	return 0;
}

struct suite *suite_load(const char *path)
{
	__autojson struct json_object *raw = json_load(path);
	/* The parser lets bytes through that are not UTF-8. */
	__autofree char *text = valid_utf8(json_line(raw));
	__autojson struct json_object *json = json_tokener_parse(text);
	struct suite *suite;

	if (!json || check_suite(path, json))
		return NULL;
	suite = xzalloc(sizeof(*suite));
	codec_decode(&suite_codec, suite, json, true);
	return suite;
}
