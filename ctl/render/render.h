/* SPDX-License-Identifier: GPL-2.0 */
/* Results as text. A renderer reads the model and nothing else. */
#ifndef RXERACE_RENDER_H
#define RXERACE_RENDER_H

#include "result/suite.h"

#define RESULT_FORMATS "text|json|ktap|junit|kcidb|lava"
/* Of a mail, and of a commit message. */
#define MAIL_WIDTH 72
#define PLAIN_CHARACTERS \
	"abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-"

/*
 * struct format - one way to write a suite. Any part may be NULL.
 * @begin: comes before any result, of which there will be @count
 * @result: comes as each is known; @number counts from 1
 * @end: comes once the suite holds them all
 */
struct format {
	const char *name;
	void (*begin)(struct buf *out, size_t count);
	void (*result)(struct buf *out, const struct suite *suite,
		       const struct result *result, size_t number);
	void (*end)(struct buf *out, const struct suite *suite);
};

/* What a result means to a CI system, given --known and --expect-bug. */
enum grade {
	GRADE_PASS,
	GRADE_KNOWN,
	GRADE_FAIL,
	GRADE_MISS,
	GRADE_ERROR,
	GRADE_SKIP,
	GRADE_COUNT,
};

/* format.c */
/* NULL if @name is not among RESULT_FORMATS. */
const struct format *format_by_name(const char *name);
void render_suite(struct buf *out, const char *format,
		  const struct suite *suite);
enum grade grade_of(const struct suite *suite, const struct result *result);
/* As result_summary(), and says so if a bug was expected and did not come. */
char *grade_reason(const struct suite *suite, const struct result *result);
/* @name with only the characters that every format and file system takes. */
char *plain_name(const char *name);
/* The plain name of a result's test case and folder. */
char *result_name(const struct result *result);

/* escape.c */
/* Appends each line of @raw after @prefix, with no control characters. */
void put_lines(struct buf *out, const char *prefix, const char *raw);
/* The same, but an empty line stays empty. */
void put_indented(struct buf *out, const char *prefix, const char *raw);
/* Its words in lines of MAIL_WIDTH, as put_lines() would. A longer word is not cut. */
void put_wrapped(struct buf *out, const char *prefix, const char *text);
/* As one word for a shell. */
void put_quoted(struct buf *out, const char *word);
/* As printf() would, as the text of an XML or HTML element or attribute. */
__printf(2, 3) void put_markup(struct buf *out, const char *fmt, ...);
/* Appends <@tag>@text</@tag>. @tag may carry attributes. */
void put_element(struct buf *out, const char *tag, const char *text);

/* text.c */
/* The transcript of the run that a result shows, then its verdict. */
void render_transcript(struct buf *out, const struct result *result);
/* One line, such as "reproduced in 200 of 200 runs: WARNING in f". */
char *result_summary(const struct result *result);
/* The release, flavor and patches of a result's kernel, or "". */
char *kernel_summary(const struct result *result);
/* The line that closes a suite's text. */
void render_totals(struct buf *out, const struct suite *suite);
/* How many frames of @stack lie above the system call or kthread. */
size_t telling_frames(const struct strv *stack);

/* diagram.c: appends nothing unless tasks met at a point. */
void render_diagram(struct buf *out, const struct result *result);

/* aimed.c: each follows the name of a function. */
extern const char *const absence_reasons[ABSENCES];

/* One file each. */
void ktap_begin(struct buf *out, size_t count);
void ktap_result(struct buf *out, const struct suite *suite,
		 const struct result *result, size_t number);
void lava_result(struct buf *out, const struct suite *suite,
		 const struct result *result, size_t number);
void render_junit(struct buf *out, const struct suite *suite);
void render_kcidb(struct buf *out, const struct suite *suite);
void render_perfetto(struct buf *out, const struct result *result);
void render_timeline(struct buf *out, const struct result *result);
void render_search(struct buf *out, const struct suite *suite);
void render_finding(struct buf *out, const struct finding *finding);
void render_reproduction(struct buf *out, const struct suite *suite);
void render_review(struct buf *out, const struct suite *suite);
void render_verification(struct buf *out, const struct suite *suite);
void render_index(struct buf *out, const struct suite *suite);

/* page.c: all of an HTML page up to its content. */
void page_begin(struct buf *out, const char *title);
void page_end(struct buf *out);

#endif
