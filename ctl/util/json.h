/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Short forms of json-c's calls, for formats that others have defined. A missing
 * member reads as empty or zero. Our own formats go through util/codec.h.
 */
#ifndef RXERACE_JSON_H
#define RXERACE_JSON_H

#include <json.h>

#include "util/util.h"

void put_json(struct json_object **object);
#define __autojson __cleanup(put_json)

struct json_object *get(struct json_object *object, const char *key);
const char *get_text(struct json_object *object, const char *key);
long long get_int(struct json_object *object, const char *key);
double get_double(struct json_object *object, const char *key);
bool text_is(struct json_object *object, const char *key, const char *value);
void get_strings(struct json_object *object, const char *key, struct strv *to);

/* The length of, and the items in, the array @key. */
size_t count_of(struct json_object *object, const char *key);
struct json_object *item_of(struct json_object *object, const char *key,
			    size_t index);

/* The loop's body may also use ITEM_index. */
#define json_for_each(item, object, key)                           \
	for (size_t item##_index = 0, item##_go = 1; item##_go--;) \
		for (json_item item;                               \
		     (item = item_of(object, key, item##_index));  \
		     item##_index++)
#define json_item typeof(item_of(NULL, NULL, 0))

/* Bytes that are not UTF-8 become U+FFFD. */
struct json_object *new_text(const char *text);
/* With three decimals. */
struct json_object *new_seconds(double value);
/* set() and append() take over the reference to @value, and return it. */
struct json_object *set(struct json_object *object, const char *key,
			struct json_object *value);
struct json_object *append(struct json_object *object, const char *key,
			   struct json_object *value);
void set_text(struct json_object *object, const char *key, const char *text);
__printf(3, 4) void set_textf(struct json_object *object, const char *key,
			      const char *fmt, ...);
void set_int(struct json_object *object, const char *key, long long value);
void set_bool(struct json_object *object, const char *key, bool value);
void set_strings(struct json_object *object, const char *key,
		 const struct strv *list);

/* The text belongs to @object. */
const char *json_line(struct json_object *object);
const char *json_pretty(struct json_object *object);
/* Both report a failure. */
struct json_object *json_load(const char *path);
int json_save(const char *path, struct json_object *object);

#endif
