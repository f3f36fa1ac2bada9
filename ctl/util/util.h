/* SPDX-License-Identifier: GPL-2.0 */
/* Memory, strings, growing arrays and messages. Out of memory is fatal. */
#ifndef RXERACE_UTIL_H
#define RXERACE_UTIL_H

#include <stdarg.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define ARRAY_SIZE(array) (sizeof(array) / sizeof((array)[0]))
#define BIT(nr) (1UL << (nr))
#define __printf(fmt, args) __attribute__((format(printf, fmt, args)))
#define __noreturn __attribute__((noreturn))
#define __used __attribute__((used))
#define __section(name) __attribute__((section(name)))
#define __cleanup(fn) __attribute__((cleanup(fn)))

/* Mail programs and web pages put this in place of a space. */
#define NO_BREAK_SPACE "\xc2\xa0"

enum exit_status {
	EXIT_CLEAN = 0,
	EXIT_KERNEL = 1,
	EXIT_USAGE = 2,
	EXIT_HARNESS = 3,
	EXIT_SKIPPED = 4,
	EXIT_BISECT_SKIP = 125,
};

void *xrealloc(void *old, size_t size);
void *xzalloc(size_t size);
char *xstrdup(const char *text);
char *xstrndup(const char *text, size_t len);
__printf(1, 2) char *xasprintf(const char *fmt, ...);
__printf(1, 0) char *xvasprintf(const char *fmt, va_list args);

/* A pointer that is freed when it goes out of scope. */
void free_pointee(void *pointer);
#define __autofree __cleanup(free_pointee)

/* Gives what @place holds, and leaves it zeroed. */
#define take_over(place)                                    \
	({                                                  \
		typeof(place) from_ = (place);              \
		typeof(*from_) taken_ = *from_;             \
		__builtin_memset(from_, 0, sizeof(taken_)); \
		taken_;                                     \
	})

bool streq(const char *a, const char *b);
bool strieq(const char *a, const char *b);
bool ends_with(const char *text, const char *suffix);
/* What follows @prefix in @text, or NULL if @text does not start with it. */
const char *skip_prefix(const char *text, const char *prefix);
void replace_char(char *text, char from, char to);
/* It may be in an identifier of C. */
bool is_name_char(char c);
/* The value on the first line of @text that starts with "NAME: ", or "". Caller frees. */
char *field_of(const char *text, const char *name);
/* An environment variable, or NULL if it is unset or empty. */
const char *env_setting(const char *name);
/* Copies as much as fits, and always terminates. */
void copy_string(char *to, const char *from, size_t size);
/* Frees *@place, and puts a copy of @text there, or NULL. */
void replace_text(char **place, const char *text);
/* A copy in which bytes that are not UTF-8 have become U+FFFD. */
char *valid_utf8(const char *text);
/* Where @name is in @names, some of which may be NULL, or -1. */
int name_index(const char *const *names, size_t count, const char *name);
/* Decimal, or hexadecimal after 0x. The whole of @text must be the number. */
bool parse_number(const char *text, long long *value);
/* Case is ignored, and only '*' is special. */
bool wildcard_match(const char *pattern, const char *text);
bool wildcard_match_any(const char *const *patterns, size_t count,
			const char *text);
#define matches_any(array, text) \
	wildcard_match_any(array, ARRAY_SIZE(array), text)

/* A growing array. All zeroes is empty. */
#define VEC(type)         \
	struct {          \
		type *v;  \
		size_t n; \
	}
void *vec_grow(void *items, size_t count, size_t size);
/* Appends a zeroed item and returns it. Earlier items may move. */
#define vec_push(vec)                                                \
	((vec)->v = vec_grow((vec)->v, (vec)->n, sizeof(*(vec)->v)), \
	 &(vec)->v[(vec)->n++])
/* The @index'th item, or NULL. */
#define vec_at(vec, index) \
	((size_t)(index) < (vec)->n ? &(vec)->v[index] : NULL)
#define vec_for_each(item, vec)                  \
	for (typeof(&*(vec)->v) item = (vec)->v; \
	     item && item < (vec)->v + (vec)->n; item++)
#define vec_for_each_after(item, earlier, vec)                                \
	for (typeof(&*(vec)->v) item = (vec)->v + ((earlier) - (vec)->v) + 1; \
	     item < (vec)->v + (vec)->n; item++)

/* Growing text or bytes, always NUL-terminated. All zeroes is empty. */
struct buf {
	char *data;
	size_t len;
	size_t size;
};

void buf_add(struct buf *buf, const void *data, size_t len);
void buf_puts(struct buf *buf, const char *text);
__printf(2, 3) void buf_printf(struct buf *buf, const char *fmt, ...);
/* Never NULL. */
const char *buf_str(const struct buf *buf);
/* Hands the text to the caller, who frees it, and empties @buf. */
char *buf_take(struct buf *buf);
void buf_drop_front(struct buf *buf, size_t len);
void buf_free(struct buf *buf);
#define __autobuf __cleanup(buf_free)

/* Owned strings, NULL-terminated once there is one. All zeroes is empty. */
struct strv {
	char **v;
	size_t n;
};

void strv_add(struct strv *list, const char *text);
__printf(2, 3) void strv_addf(struct strv *list, const char *fmt, ...);
void strv_add_unique(struct strv *list, const char *text);
void strv_add_all(struct strv *list, const struct strv *more);
/* Appends the non-empty pieces of @text between any of @separators. */
void strv_split(struct strv *list, const char *text, const char *separators);
/* Appends the words of a line that a person typed, up to a '#'. */
void strv_split_typed(struct strv *list, const char *line);
void strv_remove(struct strv *list, size_t index);
bool strv_has(const struct strv *list, const char *text);
bool strv_equal(const struct strv *one, const struct strv *other);
char *strv_join(const struct strv *list, const char *separator);
void strv_sort(struct strv *list);
/* Sorts it, and drops what is there twice. set_has() is quick on such a list. */
void strv_make_set(struct strv *list);
bool set_has(const struct strv *set, const char *text);
void strv_free(struct strv *list);
#define __autostrv __cleanup(strv_free)
#define strv_for_each(text, list) vec_for_each(text, list)

/* " (did you mean 'x'?)" for the nearest of @known, or "". Caller frees. */
char *did_you_mean(const char *word, const struct strv *known);

/* Seconds on the monotonic clock. */
double now(void);

/* Both write one line to standard error. fail() returns -1. */
__printf(1, 2) void progress(const char *fmt, ...);
__printf(1, 2) int fail(const char *fmt, ...);
/* As fail(), as "FILE:LINE: message". A @line of 0 is left out. */
__printf(3, 4) int fail_at(const char *file, int line, const char *fmt, ...);
/* The message of the latest fail(), for results that must carry it. */
const char *last_failure(void);
/* While this is on, a failure is kept but not written. */
void fail_silently(bool on);

#endif
