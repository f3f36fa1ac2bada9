// SPDX-License-Identifier: GPL-2.0
/* Filling in a format's title, with nothing that differs from run to run. */
#include <ctype.h>
#include <string.h>

#include "report/internal.h"

#define MESSAGE_TITLE_MAX 120
#define ADDRESS_DIGITS_MIN 6

/* Appends @words with one space for each gap, however a mail wrapped them. */
static void add_words(struct buf *title, struct span words)
{
	for (const char *at = words.start; at < words.end;) {
		const char *next = skip_gap(at);

		buf_add(title, next > at ? " " : at, 1);
		at = next > at ? next : at + 1;
	}
}

static bool is_address(const char *start, const char *end)
{
	size_t len = end - start;

	if (words_match(start, "0x%x", NULL) == end)
		return true;
	/* Words such as "decade" are made of the same letters, but are short. */
	return len >= ADDRESS_DIGITS_MIN &&
	       words_match(start, "%x", NULL) == end &&
	       (len >= 8 || strspn(start, "abcdef") < len);
}

/* Appends the name or number at @start, and returns where it ends. */
static const char *add_token(struct buf *title, const char *start,
			     const char *limit)
{
	const char *end = start, *after;

	while (end < limit && is_name_char(*end))
		end++;
	after = words_match(start, "%d.%d.%d.%d", NULL);
	if (after) {
		buf_puts(title, "IP");
		return after;
	}
	if (is_address(start, end)) {
		/* A count is no address, however large it has grown. */
		bool count = words_match(start, "%d", NULL) == end &&
			     end - start < 16;

		buf_puts(title, count ? "NUM" : "ADDR");
		return end;
	}
	after = words_match(start, "%d", NULL);
	if (after)
		buf_puts(title, "NUM");
	start = after && after <= end ? after : start;
	buf_add(title, start, end - start);
	after = words_match(end, "+0x%x/0x%x", NULL);
	if (after)
		return after;
	if (end - start == 3 && skip_prefix(start, "CPU"))
		return words_match(end, "#%d", NULL) ?: end;
	return end;
}

/* Appends @message with a placeholder for each number, as syzbot has them. */
static void add_message(struct buf *title, struct span message)
{
	const char *at = message.start;

	while (at < message.end && title->len < MESSAGE_TITLE_MAX) {
		const char *line = words_match(at, ".c:%d", NULL) ?:
					   words_match(at, ".h:%d", NULL);

		if (line) {
			buf_printf(title, "%.3sLINE", at);
			at = words_match(line, ":%d", NULL) ?: line;
		} else if (is_name_char(*at)) {
			at = add_token(title, at, message.end);
		} else if (*at == ' ' || *at == '\t') {
			buf_puts(title, " ");
			at += strspn(at, " \t");
		} else {
			buf_add(title, at, *at > ' ' && *at <= '~');
			at++;
		}
	}
}

static void add_access(struct buf *title, const struct extent *extent)
{
	const char *access = words_find(
		extent->text, PATTERNS("Read of size", "Write of size",
				       "Read at addr", "Write at addr"));

	if (access)
		buf_puts(title, *access == 'R' ? " Read" : " Write");
}

static void add_last_word(struct buf *title, struct span words)
{
	const char *word = words.end;

	while (word > words.start && skip_gap(word - 1) == word - 1)
		word--;
	buf_add(title, word, words.end - word);
}

static void add_function(struct buf *title, const struct format *format,
			 const struct frame *culprit)
{
	__autobuf struct buf place = {};

	title_add_function(&place, culprit, format->kind);
	/* A message may name the function itself. */
	if (!ends_with(buf_str(title), buf_str(&place)))
		buf_puts(title, buf_str(&place));
}

/* What SLUB found. Newer kernels say that before the header, in brackets. */
static void add_slab_fault(struct buf *title, const struct extent *extent)
{
	struct span lead = { extent->text.start, extent->header.words.start };
	struct span fault = { extent->header.words.end };
	const char *bracket = words_find(lead, SLAB_OVERWRITTEN);

	if (bracket)
		fault.start = bracket + 1;
	fault.end = message_end(fault.start);
	for (const char *at = fault.start; at < fault.end; at++)
		if (words_match_any(at, PATTERNS("]", ".", " 0x", " in ",
						 " on __kmem")))
			fault.end = at;
	add_message(title, fault);
}

static void add_slab_place(struct buf *title, const struct extent *extent,
			   const struct frame *culprit)
{
	/* Whoever allocates next finds a write after free, so the cache is named. */
	if (ends_with(buf_str(title), "Poison overwritten")) {
		buf_puts(title, " in ");
		add_words(title, extent->header.capture);
	} else {
		title_add_function(title, culprit, REPORT_CORRUPTION);
	}
}

/* The helper that dumped the stack says what was wrong, as no message does. */
static void add_dumper(struct buf *title, const struct frames *stack,
		       const struct frame *culprit)
{
	vec_for_each(frame, stack) {
		if (frame->inlined)
			continue;
		if (frame != culprit && culprit && !frame->ours)
			buf_printf(title, " from %s", frame->name);
		return;
	}
}

char *make_title(const struct format *format, const struct extent *extent,
		 const struct frames *stack, const struct frame *culprit)
{
	const struct header *header = &extent->header;
	struct buf title = {};

	for (const char *at = format->title; *at; at++) {
		if (*at != '$') {
			buf_add(&title, at, 1);
			continue;
		}
		switch (*++at) {
		case '1':
			add_words(&title, header->capture);
			break;
		case 'A':
			add_access(&title, extent);
			break;
		case 'D':
			add_dumper(&title, stack, culprit);
			break;
		case 'E':
			add_last_word(&title, header->words);
			break;
		case 'L':
			add_message(&title, header->words);
			break;
		case 'M':
			add_message(&title,
				    (struct span){
					    header->words.end,
					    message_end(header->words.end) });
			break;
		case 'S':
			add_slab_fault(&title, extent);
			add_slab_place(&title, extent, culprit);
			break;
		default:
			add_function(&title, format, culprit);
		}
	}
	return buf_take(&title);
}
