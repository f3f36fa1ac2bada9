/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Structs as JSON, for the wire and for files. A codec is a table that names a
 * struct's members once, and the compiler checks each name and type. The same
 * table writes, reads, copies and frees the struct.
 */
#ifndef RXERACE_CODEC_H
#define RXERACE_CODEC_H

#include "util/table.h"

enum member_type {
	TYPE_BOOL,
	TYPE_INT,
	TYPE_LONG,
	TYPE_SIZE,
	TYPE_SECONDS,
	TYPE_TEXT,
	TYPE_TEXTS,
	TYPE_TALLY,
	TYPE_PAIRS,
	TYPE_ENUM,
	TYPE_COUNTS,
	TYPE_POINTER,
	TYPE_LIST,
	TYPE_POINTERS,
};

/*
 * What is not OPTIONAL is written even if it is empty, and its text is never
 * NULL once it has been read. Reading fails without what is REQUIRED, except
 * from a stored file, which another version may have written.
 */
enum presence {
	ALWAYS,
	OPTIONAL,
	REQUIRED
};

/*
 * struct member - one row of a codec
 * @path: the member as C names it. Its last part is the key, unless @key is set.
 * @given: from GIVEN(); it is written only if that flag is set, and sets it
 * @inner: the codec of the struct that it holds or points to
 * @names: the @count names of an enum's values, or of an array's counts
 * @zeroes: counts of 0 are written too
 */
struct member {
	const char *path;
	size_t offset;
	enum member_type type;
	const struct codec *inner;
	const char *const *names;
	size_t count;
	enum presence presence;
	const char *key;
	size_t given;
	bool zeroes;
};

/*
 * struct codec - how one struct is written
 * @as_read: from AS_READ(), for a struct that files hold
 * @finish: fills in the members that follow from the others; may be NULL
 */
struct codec {
	size_t size;
	const struct member *members;
	size_t count;
	size_t as_read;
	void (*finish)(void *object);
};

#define member_of(tag, name) (((struct tag *)0)->name)
#define if_type(value, type, result) _Generic(value, type : (result))
#define MEMBER_ROW(tag, name, ...)                             \
	{                                                      \
#name, offsetof(struct tag, name), __VA_ARGS__ \
	}

/* clang-format off */
#define type_of(value) _Generic(value,		\
	bool : TYPE_BOOL,			\
	int : TYPE_INT,				\
	long long : TYPE_LONG,			\
	size_t : TYPE_SIZE,			\
	double : TYPE_SECONDS,			\
	char * : TYPE_TEXT,			\
	const char * : TYPE_TEXT,		\
	struct strv : TYPE_TEXTS,		\
	struct tally : TYPE_TALLY,		\
	struct pairs : TYPE_PAIRS)
/* clang-format on */

/* After its own arguments, each takes a presence and then other initialisers. */
#define MEMBER(tag, name, ...)                               \
	MEMBER_ROW(tag, name, type_of(member_of(tag, name)), \
		   .presence = __VA_ARGS__)
#define ENUM_MEMBER(tag, name, table, ...)                                 \
	MEMBER_ROW(tag, name,                                              \
		   if_type(member_of(tag, name), unsigned int, TYPE_ENUM), \
		   NULL, table, ARRAY_SIZE(table), __VA_ARGS__)
#define COUNTS_MEMBER(tag, name, table, ...)                                \
	MEMBER_ROW(tag, name,                                               \
		   if_type(member_of(tag, name), long long *, TYPE_COUNTS), \
		   NULL, table, ARRAY_SIZE(table), __VA_ARGS__)
#define POINTER_MEMBER(tag, name, to, ...)                                   \
	MEMBER_ROW(tag, name,                                                \
		   if_type(member_of(tag, name), struct to *, TYPE_POINTER), \
		   &to##_codec, .presence = __VA_ARGS__)
#define LIST_MEMBER(tag, name, of, ...)                                     \
	MEMBER_ROW(tag, name,                                               \
		   if_type(member_of(tag, name).v, struct of *, TYPE_LIST), \
		   &of##_codec, .presence = __VA_ARGS__)
#define POINTERS_MEMBER(tag, name, to, ...)                      \
	MEMBER_ROW(tag, name,                                    \
		   if_type(member_of(tag, name).v, struct to **, \
			   TYPE_POINTERS),                       \
		   &to##_codec, .presence = __VA_ARGS__)

#define GIVEN(tag, flag)                             \
	.given = if_type(member_of(tag, flag), bool, \
			 offsetof(struct tag, flag) + 1)
/*
 * The struct's "char *as_read" keeps what a file held that the struct cannot:
 * the order of its keys, those that it lacked, and those that we do not know.
 * So a file from an older or a newer version is written back whole.
 */
#define AS_READ(tag) .as_read = offsetof(struct tag, as_read) + 1
/* The codec of struct @tag, whose rows are in TAG_members[]. */
#define CODEC(tag, ...)                                                       \
	{                                                                     \
		sizeof(struct tag), tag##_members, ARRAY_SIZE(tag##_members), \
			__VA_ARGS__                                           \
	}

/* One line with no newline, and a whole file. Caller frees. */
char *codec_line(const struct codec *codec, const void *object);
char *codec_pretty(const struct codec *codec, const void *object);
/* Fills in a zeroed @object. It must be cleared even after a failure. */
bool codec_parse(const struct codec *codec, void *object, const char *text);
/* Fills in a zeroed @to. */
void codec_copy(const struct codec *codec, void *to, const void *from);
/* Frees what @object's members hold, and zeroes it. */
void codec_clear(const struct codec *codec, void *object);
/* The same, and frees @object, which may be NULL. */
void codec_free(const struct codec *codec, void *object);

struct json_object;

/* For those who look at the JSON first. Only a @stored one sets "as_read". */
struct json_object *codec_encode(const struct codec *codec, const void *object);
bool codec_decode(const struct codec *codec, void *object,
		  struct json_object *json, bool stored);

#endif
