// SPDX-License-Identifier: GPL-2.0
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "util/file.h"
#include "util/json.h"

#define MAX_JSON_BYTES (256 << 20)

void put_json(struct json_object **object)
{
	json_object_put(*object);
}

struct json_object *get(struct json_object *object, const char *key)
{
	struct json_object *value = NULL;

	json_object_object_get_ex(object, key, &value);
	return value;
}

const char *get_text(struct json_object *object, const char *key)
{
	return json_object_get_string(get(object, key)) ?: "";
}

long long get_int(struct json_object *object, const char *key)
{
	return json_object_get_int64(get(object, key));
}

double get_double(struct json_object *object, const char *key)
{
	return json_object_get_double(get(object, key));
}

bool text_is(struct json_object *object, const char *key, const char *value)
{
	return streq(get_text(object, key), value);
}

void get_strings(struct json_object *object, const char *key, struct strv *to)
{
	json_for_each(item, object, key)
		strv_add(to, json_object_get_string(item));
}

size_t count_of(struct json_object *object, const char *key)
{
	struct json_object *array = get(object, key);

	return json_object_is_type(array, json_type_array) ?
		       json_object_array_length(array) :
		       0;
}

struct json_object *item_of(struct json_object *object, const char *key,
			    size_t index)
{
	if (index >= count_of(object, key))
		return NULL;
	return json_object_array_get_idx(get(object, key), index);
}

struct json_object *new_text(const char *text)
{
	__autofree char *valid = valid_utf8(text);

	return json_object_new_string(valid);
}

struct json_object *new_seconds(double value)
{
	__autofree char *text = xasprintf("%.3f", value);

	return json_object_new_double_s(value, text);
}

struct json_object *set(struct json_object *object, const char *key,
			struct json_object *value)
{
	json_object_object_add(object, key, value);
	return value;
}

struct json_object *append(struct json_object *object, const char *key,
			   struct json_object *value)
{
	struct json_object *array = get(object, key);

	if (!json_object_is_type(array, json_type_array))
		array = set(object, key, json_object_new_array());
	json_object_array_add(array, value);
	return value;
}

void set_text(struct json_object *object, const char *key, const char *text)
{
	set(object, key, new_text(text));
}

void set_textf(struct json_object *object, const char *key, const char *fmt,
	       ...)
{
	__autofree char *text = NULL;
	va_list args;

	va_start(args, fmt);
	text = xvasprintf(fmt, args);
	va_end(args);
	set_text(object, key, text);
}

void set_int(struct json_object *object, const char *key, long long value)
{
	set(object, key, json_object_new_int64(value));
}

void set_bool(struct json_object *object, const char *key, bool value)
{
	set(object, key, json_object_new_boolean(value));
}

void set_strings(struct json_object *object, const char *key,
		 const struct strv *list)
{
	set(object, key, json_object_new_array());
	strv_for_each(text, list)
		append(object, key, new_text(*text));
}

const char *json_line(struct json_object *object)
{
	return json_object_to_json_string_ext(object,
					      JSON_C_TO_STRING_NOSLASHESCAPE);
}

const char *json_pretty(struct json_object *object)
{
	int flags = JSON_C_TO_STRING_NOSLASHESCAPE | JSON_C_TO_STRING_PRETTY |
		    JSON_C_TO_STRING_SPACED;

	return json_object_to_json_string_ext(object, flags);
}

struct json_object *json_load(const char *path)
{
	__autobuf struct buf text = {};
	struct json_tokener *tokener;
	struct json_object *object;
	int line = 1;

	if (read_text_file(path, MAX_JSON_BYTES, &text))
		return NULL;
	tokener = json_tokener_new();
	object = json_tokener_parse_ex(tokener, text.data, (int)text.len + 1);
	if (object &&
	    text.data[json_tokener_get_parse_end(tokener) +
		      strspn(text.data + json_tokener_get_parse_end(tokener),
			     " \t\n")]) {
		fail_at(path, 0,
			"bad JSON: there is more after the first value");
		json_object_put(object);
		object = NULL;
	} else if (!object) {
		size_t end = json_tokener_get_parse_end(tokener);

		for (size_t i = 0; i < end && i < text.len; i++)
			line += text.data[i] == '\n';
		fail_at(path, line, "bad JSON: %s",
			json_tokener_error_desc(
				json_tokener_get_error(tokener)));
	}
	json_tokener_free(tokener);
	return object;
}

int json_save(const char *path, struct json_object *object)
{
	__autofree char *text = xasprintf("%s\n", json_pretty(object));

	return write_text(path, text);
}
