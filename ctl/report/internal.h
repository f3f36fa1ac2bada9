/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A log is read as words, not as lines. Timestamps and other prefixes are then
 * only words that match nothing, and it does not matter where a mail program
 * has put line breaks in or taken them out.
 */
#ifndef RXERACE_REPORT_INTERNAL_H
#define RXERACE_REPORT_INTERNAL_H

#include "report/report.h"

/* A list of patterns that ends in NULL. */
#define PATTERNS(...) ((const char *const[]){ __VA_ARGS__, NULL })

/* words.c */

/* The most that one % in a pattern matches. */
#define FIELD_MAX 200

struct span {
	const char *start;
	const char *end;
};

const char *skip_gap(const char *text);
const char *word_end(const char *word);
const char *next_word(const char *word);

/*
 * Where @pattern ends if @text starts with it, or NULL. A space stands for any
 * gap between words, %d for digits, %x for hexadecimal digits, %s for part of
 * a word, %p for a path, %a for a few words or none, %c for a few words that
 * hold no frame, and %f for a frame, which is not consumed. @capture, unless
 * NULL, gets the first %s or %c.
 */
const char *words_match(const char *text, const char *pattern,
			struct span *capture);
bool words_match_any(const char *text, const char *const *patterns);
/* The first word in @where at which one of @patterns matches, or NULL. */
const char *words_find(struct span where, const char *const *patterns);
const char *words_find_last(struct span where, const char *const *patterns);

/* lines.c */

/* @len bytes after @from or before @at, unless the bound comes first. */
const char *at_most(const char *from, size_t len, const char *end);
const char *at_most_before(const char *at, size_t len, const char *floor);
/* Both give @at itself in lines that were run together. */
const char *line_start(const char *at, const char *floor);
const char *line_end(const char *at);
/* The end of the line, or of what was a line before lines were joined. */
const char *message_end(const char *start);
size_t count_lines(const char *from, const char *to);
/* In seconds, or 0 if there is none. */
double first_timestamp(struct span where);
double line_time(const char *at, const char *floor);

/* frames.c */

/* @origin is its file or its module, or "". */
struct frame {
	char name[128];
	char origin[96];
	struct code_spot spot;
	bool inlined;
	bool ours;
};

struct frames {
	struct frame *v;
	size_t n;
};

/* Where the frame that starts at @text ends, or NULL if there is none. */
const char *frame_parse(struct frame *frame, const char *text);
/* Reads the next reliable frame in @where, and moves @where past it. */
bool frame_next(struct frame *frame, struct span *where);
/* Appends the frames up to the end of the stack, and returns where they end. */
const char *frames_read(struct frames *frames, struct span where);
void frames_free(struct frames *frames);
#define __autoframes __cleanup(frames_free)

/* formats.c */

enum report_end {
	END_TRACE,
	END_RULER,
	END_STACK,
	END_LINE,
};

enum format_flag {
	/* The trap that the header announces prints a header of its own. */
	FORMAT_PRELUDE = BIT(0),
	/* The call trace leaves out the function that was running. */
	FORMAT_TRAPPED = BIT(1),
	/* The stack follows the header, with no "Call Trace:". */
	FORMAT_BARE_STACK = BIT(2),
	/* WARN() or BUG(), whose place in the source may give a better title. */
	FORMAT_ASSERTION = BIT(3),
	/* No format knows its words. The header is the whole message. */
	FORMAT_LOOSE = BIT(4),
	/* The header is the "Call Trace:" of a stack dump. */
	FORMAT_DUMP = BIT(5),
	/* It is one line, unless dump_belongs_to() gives it the next dump. */
	FORMAT_DUMP_OPTIONAL = BIT(6),
	/* It has no "Call Trace:", so the next is someone else's. */
	FORMAT_NO_DUMP = BIT(7),
	/* The function that it names is at fault, even if that is a helper. */
	FORMAT_AS_NAMED = BIT(8),
	/* A loop or a recursion, which is caught anywhere inside itself. */
	FORMAT_LOOP = BIT(9),
	/* SLUB's, which may list several faults of one object. */
	FORMAT_SLAB = BIT(10),
};

#define SLAB_OVERWRITTEN \
	PATTERNS("[%p overwritten] 0x", "[%p %p overwritten] 0x")

/*
 * struct format - one way in which the kernel starts a report
 * @header: the words that start it, for words_match()
 * @title: $1 is the header's capture, $E its last word, $L all of it, $M the
 *	rest of its line, $A the access, $D the helper that dumped the stack,
 *	$S the fault that SLUB found, and $F " in " and the function at fault
 * @kind: which checker prints it
 * @end: what closes it
 * @flags: of &enum format_flag
 * @culprit: words after which it names the function at fault, or NULL
 * @helpers: functions never at fault in this format, or NULL
 * @dumpers: the functions that dump its stack, or NULL if any may
 */
struct format {
	const char *header;
	const char *title;
	enum report_kind kind;
	enum report_end end;
	unsigned int flags;
	const char *culprit;
	const char *const *helpers;
	const char *const *dumpers;
};

struct header {
	const struct format *format;
	struct span words;
	struct span capture;
};

/* Makes header_parse() look at words that start as these formats do. */
void note_headers(const struct format *list, size_t count);
/* Reads the header of a known format or of a stack dump. */
bool format_parse(struct header *header, const char *word);
/* Reads that, or a complaint. Nothing before @floor is looked at. */
bool header_parse(struct header *header, const char *word, const char *floor);
/* The format of a stack dump that has no other header. */
const struct format *dump_format(const struct header *header, struct span dump);
/* The format to name a failed assertion in @function by. */
const struct format *assertion_format(const struct header *header,
				      const char *function);
/* @header is a panic that only says that an earlier report was fatal. */
bool header_is_aftermath(const struct header *header);

/* complaints.c */

bool complaint_parse(struct header *header, const char *word,
		     const char *floor);

/* blame.c */

bool name_matches(const char *name, const char *const *patterns);
/* It reports, helps or dispatches, so it does not tell one bug from another. */
bool function_is_plumbing(const char *name);
/* Removes the frames that did the reporting from the top of @frames. */
void drop_reporters(struct frames *frames, enum report_kind kind);
/* The frame that @format's title names, or NULL if all are helpers. */
const struct frame *blame(const struct frames *frames,
			  const struct format *format);
/* Appends " in " and @frame's name as a title gives it, if there is a frame. */
void title_add_function(struct buf *title, const struct frame *frame,
			enum report_kind kind);

/* scan.c */

/* How far a report reaches before and after its header. */
#define REPORT_LEAD_MAX 2048
#define REPORT_BODY_MAX (128 * 1024)
#define REPORT_AFTERMATH_MAX 4096

/*
 * struct extent - where a report lies in a log
 * @text: all of it
 * @header: its first header
 * @body: what follows the header, which a symbolised report repeats
 * @bare: nothing was printed between "cut here" and the header
 * @dumped: it has had the one "Call Trace:" that it may have
 * @fatal: the kernel panicked because of it
 */
struct extent {
	struct span text;
	struct header header;
	const char *body;
	bool bare;
	bool dumped;
	bool fatal;
};

/* What the latest report may go on to print, which is then no news. */
enum sequel {
	SEQUEL_NONE,
	/* The stacks of other CPUs and tasks, after a stall or a hang. */
	SEQUEL_BYSTANDERS,
	/* kmem_cache_destroy()'s warning, after SLUB has listed the objects. */
	SEQUEL_BUSY_CACHE,
	/* Any stack dump, after a panic. */
	SEQUEL_PANIC,
};

/*
 * struct scanner - a place in a NUL-terminated log
 * @floor: no report reaches back before this
 * @at: where the search goes on
 * @limit: headers from here on are left for later
 * @end: the end of the log
 * @reported: a report has been found that a panic may follow from
 * @sequel: what the latest report may still print
 */
struct scanner {
	const char *floor;
	const char *at;
	const char *limit;
	const char *end;
	bool reported;
	enum sequel sequel;
};

bool scanner_next(struct scanner *scanner, struct extent *extent);

/* dumps.c, in which @trace or @dump starts at a "Call Trace:" */

/* The dump's first line, or the message before it that gives the reason. */
const char *dump_start(const char *trace, const char *floor);
/* dump_stack() was called by one of @functions. */
bool dump_made_by(struct span dump, const char *const *functions);
/* @dump, which is the next thing after @extent's header, is its stack. */
bool dump_belongs_to(const struct extent *extent, struct span dump);
/* It is the stack of another CPU or task than the one that complains. */
bool dump_shows_bystander(const char *trace, const char *floor);

/* title.c */

char *make_title(const struct format *format, const struct extent *extent,
		 const struct frames *stack, const struct frame *culprit);

/* backtrace.c: fills @report, if @text has a stack. */

bool backtrace_read(struct report *report, const char *text);

/* pasted.c: the kernel's release, or NULL. */

char *find_release(struct span text);

/* describe.c */

void report_describe(struct report *report, const struct extent *extent);

#endif
