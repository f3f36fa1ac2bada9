// SPDX-License-Identifier: GPL-2.0
/* From a struct to JSON. */
#include <stdlib.h>

#include "util/json.h"
#include "util/member.h"

static bool is_empty(const struct member *member, const void *value)
{
	switch (member->type) {
	case TYPE_BOOL:
		return !*(const bool *)value;
	case TYPE_INT:
	case TYPE_ENUM:
		return !*(const int *)value;
	case TYPE_LONG:
		return !*(const long long *)value;
	case TYPE_SIZE:
		return !*(const size_t *)value;
	case TYPE_SECONDS:
		return !*(const double *)value;
	case TYPE_TEXT:
		return !*(char *const *)value ||
		       (member->presence != OPTIONAL &&
			!**(char *const *)value);
	case TYPE_POINTER:
		return !*(void *const *)value;
	case TYPE_COUNTS:
		return false;
	default:
		return !((const struct any_list *)value)->n;
	}
}

/* @old is what a file held, or NULL. */
static struct json_object *encode_counts(const struct member *member,
					 const long long *counts,
					 struct json_object *old)
{
	bool is_read = json_object_is_type(old, json_type_object);
	struct json_object *json = is_read ? json_object_get(old) :
					     json_object_new_object();

	for (size_t i = 0; i < member->count; i++)
		if (counts[i] || get(json, member->names[i]) ||
		    (member->zeroes && !is_read))
			set_int(json, member->names[i], counts[i]);
	return json;
}

static struct json_object *encode_table(const struct member *member,
					const void *value)
{
	struct json_object *json = json_object_new_object();

	if (member->type == TYPE_TALLY) {
		vec_for_each(entry, (const struct tally *)value) {
			__autofree char *name = valid_utf8(entry->name);

			set_int(json, name, entry->count);
		}
		return json;
	}
	vec_for_each(pair, (const struct pairs *)value) {
		__autofree char *name = valid_utf8(pair->name);

		set_text(json, name, pair->value);
	}
	return json;
}

static struct json_object *encode_list(const struct member *member,
				       const struct any_list *list)
{
	struct json_object *json = json_object_new_array();

	for (size_t i = 0; i < list->n; i++)
		json_object_array_add(
			json, member->type == TYPE_TEXTS ?
				      new_text(((char **)list->v)[i]) :
				      codec_encode(member->inner,
						   item_in(member, list, i)));
	return json;
}

/* NULL is JSON's null. */
static struct json_object *encode_value(const struct member *member,
					const void *value,
					struct json_object *old)
{
	switch (member->type) {
	case TYPE_BOOL:
		return json_object_new_boolean(*(const bool *)value);
	case TYPE_INT:
		return json_object_new_int64(*(const int *)value);
	case TYPE_LONG:
		return json_object_new_int64(*(const long long *)value);
	case TYPE_SIZE:
		return json_object_new_int64((int64_t)(*(const size_t *)value));
	case TYPE_SECONDS:
		return new_seconds(*(const double *)value);
	case TYPE_TEXT:
		return new_text(*(char *const *)value ?: "");
	case TYPE_ENUM:
		return new_text(member->names[*(const int *)value] ?: "");
	case TYPE_COUNTS:
		return encode_counts(member, value, old);
	case TYPE_TALLY:
	case TYPE_PAIRS:
		return encode_table(member, value);
	case TYPE_POINTER:
		return is_empty(member, value) ?
			       NULL :
			       codec_encode(member->inner,
					    *(void *const *)value);
	default:
		return encode_list(member, value);
	}
}

/* It has no value to write, not even an empty one. */
static bool is_unset(const struct member *member, const void *value)
{
	if (member->presence != OPTIONAL || !is_empty(member, value))
		return false;
	return member->type == TYPE_TEXT || member->type == TYPE_ENUM ||
	       member->type == TYPE_POINTER;
}

/* In what @was_read, null stands for a member that the struct has taken over. */
static void encode_member(struct json_object *json, bool was_read,
			  const struct member *member, const void *object)
{
	const void *value = member_in(object, member->offset);
	const char *key = key_of(member);
	struct json_object *old = NULL;
	bool had = json_object_object_get_ex(json, key, &old);

	if (member->given && !*(bool *)member_in(object, member->given - 1))
		return;
	if (member->type == TYPE_COUNTS && was_read && !had)
		return;
	if (is_empty(member, value) &&
	    (was_read ? !had || old : member->presence == OPTIONAL))
		return;
	if (is_unset(member, value))
		json_object_object_del(json, key);
	else
		set(json, key, encode_value(member, value, old));
}

struct json_object *codec_encode(const struct codec *codec, const void *object)
{
	const char *as_read =
		codec->as_read ?
			*(char **)member_in(object, codec->as_read - 1) :
			NULL;
	struct json_object *json = as_read ? json_tokener_parse(as_read) :
					     json_object_new_object();

	for_each_member(member, codec)
		encode_member(json, as_read, member, object);
	return json;
}

char *codec_line(const struct codec *codec, const void *object)
{
	__autojson struct json_object *json = codec_encode(codec, object);

	return xstrdup(json_line(json));
}

char *codec_pretty(const struct codec *codec, const void *object)
{
	__autojson struct json_object *json = codec_encode(codec, object);

	return xasprintf("%s\n", json_pretty(json));
}
