// SPDX-License-Identifier: GPL-2.0
/* From JSON to a struct, and freeing what that allocates. */
#include <limits.h>
#include <math.h>
#include <stdlib.h>

#include "util/json.h"
#include "util/member.h"

static bool has_only(struct json_object *json, json_type outer, json_type inner)
{
	if (!json_object_is_type(json, outer))
		return false;
	if (outer == json_type_object) {
		json_object_object_foreach(json, key, value)
			if (!key || !json_object_is_type(value, inner))
				return false;
		return true;
	}
	for (size_t i = 0; i < json_object_array_length(json); i++)
		if (!json_object_is_type(json_object_array_get_idx(json, i),
					 inner))
			return false;
	return true;
}

static int enum_value(const struct member *member, struct json_object *json)
{
	return name_index(member->names, member->count,
			  json_object_get_string(json) ?: "");
}

static bool fits(const struct member *member, struct json_object *json)
{
	bool is_int = json_object_is_type(json, json_type_int);
	long long number = is_int ? json_object_get_int64(json) : 0;

	switch (member->type) {
	case TYPE_BOOL:
		return json_object_is_type(json, json_type_boolean);
	case TYPE_INT:
		return is_int && number >= INT_MIN && number <= INT_MAX;
	case TYPE_LONG:
		return is_int;
	case TYPE_SIZE:
		return is_int && number >= 0;
	case TYPE_SECONDS:
		return is_int || (json_object_is_type(json, json_type_double) &&
				  isfinite(json_object_get_double(json)));
	case TYPE_TEXT:
		return json_object_is_type(json, json_type_string);
	case TYPE_ENUM:
		return enum_value(member, json) >= 0;
	case TYPE_TEXTS:
		return has_only(json, json_type_array, json_type_string);
	case TYPE_PAIRS:
		return has_only(json, json_type_object, json_type_string);
	case TYPE_TALLY:
		return has_only(json, json_type_object, json_type_int);
	case TYPE_COUNTS:
	case TYPE_POINTER:
		return json_object_is_type(json, json_type_object);
	default:
		return has_only(json, json_type_array, json_type_object);
	}
}

static void *push_item(const struct member *member, struct any_list *list)
{
	bool by_pointer = member->type == TYPE_POINTERS;

	list->v = vec_grow(list->v, list->n,
			   by_pointer ? sizeof(void *) : member->inner->size);
	if (by_pointer)
		((void **)list->v)[list->n] = xzalloc(member->inner->size);
	return item_in(member, list, list->n++);
}

static bool decode_list(const struct member *member, void *list,
			struct json_object *json, bool stored)
{
	for (size_t i = 0; i < json_object_array_length(json); i++) {
		struct json_object *item = json_object_array_get_idx(json, i);

		if (member->type == TYPE_TEXTS)
			strv_add(list, json_object_get_string(item));
		else if (!codec_decode(member->inner, push_item(member, list),
				       item, stored))
			return false;
	}
	return true;
}

static void decode_table(const struct member *member, void *table,
			 struct json_object *json)
{
	json_object_object_foreach(json, name, value) {
		int index = name_index(member->names, member->count, name);

		if (member->type == TYPE_PAIRS)
			pairs_set(table, name, json_object_get_string(value));
		else if (member->type == TYPE_TALLY)
			tally_add(table, name, json_object_get_int64(value));
		else if (index >= 0)
			((long long *)table)[index] =
				json_object_get_int64(value);
	}
}

static bool decode_value(const struct member *member, void *value,
			 struct json_object *json, bool stored)
{
	switch (member->type) {
	case TYPE_BOOL:
		*(bool *)value = json_object_get_boolean(json);
		break;
	case TYPE_INT:
		*(int *)value = json_object_get_int(json);
		break;
	case TYPE_LONG:
		*(long long *)value = json_object_get_int64(json);
		break;
	case TYPE_SIZE:
		*(size_t *)value = (size_t)json_object_get_int64(json);
		break;
	case TYPE_SECONDS:
		*(double *)value = json_object_get_double(json);
		break;
	case TYPE_TEXT:
		*(char **)value = xstrdup(json_object_get_string(json));
		break;
	case TYPE_ENUM:
		*(int *)value = enum_value(member, json);
		break;
	case TYPE_TALLY:
	case TYPE_PAIRS:
	case TYPE_COUNTS:
		decode_table(member, value, json);
		break;
	case TYPE_POINTER:
		*(void **)value = xzalloc(member->inner->size);
		return codec_decode(member->inner, *(void **)value, json,
				    stored);
	default:
		return decode_list(member, value, json, stored);
	}
	return true;
}

/* A member of the wrong type is left to @rest, like one that we do not know. */
static bool decode_member(const struct member *member, void *object,
			  struct json_object *json, struct json_object *rest)
{
	struct json_object *given = get(json, key_of(member));
	void *value = member_in(object, member->offset);

	if (!fits(member, given)) {
		if (member->type == TYPE_TEXT && member->presence != OPTIONAL)
			*(char **)value = xstrdup("");
		return rest || member->presence != REQUIRED;
	}
	if (member->given)
		*(bool *)member_in(object, member->given - 1) = true;
	if (rest && member->type != TYPE_COUNTS)
		set(rest, key_of(member), NULL);
	return decode_value(member, value, given, rest);
}

static struct json_object *shallow_copy(struct json_object *json)
{
	struct json_object *copy = json_object_new_object();

	json_object_object_foreach(json, key, value)
		set(copy, key, json_object_get(value));
	return copy;
}

bool codec_decode(const struct codec *codec, void *object,
		  struct json_object *json, bool stored)
{
	__autojson struct json_object *rest = NULL;

	if (!json_object_is_type(json, json_type_object))
		return false;
	rest = stored ? shallow_copy(json) : NULL;
	for_each_member(member, codec)
		if (!decode_member(member, object, json, rest))
			return false;
	if (rest && codec->as_read)
		*(char **)member_in(object, codec->as_read - 1) =
			xstrdup(json_line(rest));
	if (codec->finish)
		codec->finish(object);
	return true;
}

bool codec_parse(const struct codec *codec, void *object, const char *text)
{
	__autojson struct json_object *json = json_tokener_parse(text);

	return codec_decode(codec, object, json, false);
}

void codec_copy(const struct codec *codec, void *to, const void *from)
{
	__autojson struct json_object *json = codec_encode(codec, from);

	codec_decode(codec, to, json, false);
}

static void clear_list(const struct member *member, struct any_list *list)
{
	for (size_t i = 0; i < list->n; i++) {
		if (member->type == TYPE_POINTERS)
			codec_free(member->inner, item_in(member, list, i));
		else
			codec_clear(member->inner, item_in(member, list, i));
	}
	free(list->v);
}

static void clear_value(const struct member *member, void *value)
{
	switch (member->type) {
	case TYPE_TEXT:
		free(*(char **)value);
		break;
	case TYPE_TEXTS:
		strv_free(value);
		break;
	case TYPE_TALLY:
		tally_free(value);
		break;
	case TYPE_PAIRS:
		pairs_free(value);
		break;
	case TYPE_POINTER:
		codec_free(member->inner, *(void **)value);
		break;
	case TYPE_LIST:
	case TYPE_POINTERS:
		clear_list(member, value);
		break;
	default:
		break;
	}
}

void codec_clear(const struct codec *codec, void *object)
{
	for_each_member(member, codec)
		clear_value(member, member_in(object, member->offset));
	if (codec->as_read)
		free(*(char **)member_in(object, codec->as_read - 1));
	memset(object, 0, codec->size);
}

void codec_free(const struct codec *codec, void *object)
{
	if (object)
		codec_clear(codec, object);
	free(object);
}
