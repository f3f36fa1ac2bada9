// SPDX-License-Identifier: GPL-2.0
/* Finding where each report in a log starts and ends. */
#include <string.h>

#include "report/internal.h"

#define CUT_HERE "------------[ cut here ]------------"
#define RULER "================"
#define TASK_END "</TASK>"
#define TRACE_END "---[ end trace %a]---"

static bool is_opener(const char *word)
{
	return words_match_any(word, PATTERNS(CUT_HERE, RULER));
}

/* "---[ end Kernel panic" repeats a header, and is none. */
static const char *skip_word(const char *word)
{
	if (*word == '-' && words_match(word, "---[ end Kernel", NULL))
		word = next_word(next_word(word));
	return next_word(word);
}

static bool find_header(struct header *header, struct span *where,
			const char *floor)
{
	for (where->start = skip_gap(where->start); where->start < where->end;
	     where->start = skip_word(where->start))
		if (header_parse(header, where->start, floor))
			return true;
	return false;
}

static bool has_flag(const struct header *header, unsigned int flags)
{
	return header->format->flags & flags;
}

/* These are often excused, so nothing else may become a part of one. */
static bool is_noise(const struct format *format)
{
	return format->kind == REPORT_INJECTION ||
	       format->kind == REPORT_NO_MEMORY;
}

static const char *last_opener(const char *floor, const char *header)
{
	struct span lead = { at_most_before(header, REPORT_LEAD_MAX, floor),
			     header };

	return words_find_last(lead, PATTERNS(CUT_HERE, RULER));
}

/* Newer kernels say what SLUB found on the line before its ruler. */
static const char *slab_start(const char *ruler, const char *floor)
{
	const char *line = line_start(ruler, floor);
	struct span before = { at_most_before(line, FIELD_MAX, floor), ruler };

	return words_find_last(before, SLAB_OVERWRITTEN) ?: ruler;
}

static void find_start(struct extent *extent, const char *floor)
{
	const char *header = extent->header.words.start;
	const char *opener = last_opener(floor, header);
	const char *cut = opener ? words_match(opener, CUT_HERE, NULL) : NULL;
	size_t lines = opener ? count_lines(opener, header) : 0;

	/* Only "cut here" has messages between itself and its header. */
	if (!opener || (!cut && lines > 2))
		opener = header;
	if (has_flag(&extent->header, FORMAT_SLAB))
		opener = slab_start(opener, floor);
	extent->text.start = has_flag(&extent->header, FORMAT_DUMP) ?
				     dump_start(header, floor) :
				     line_start(opener, floor);
	extent->bare = cut && (lines == 1 || skip_gap(cut) == header);
}

/* A symbolised header is printed once more for each inlined function. */
static bool repeats_header(const struct extent *extent,
			   const struct header *next)
{
	struct frame frame;

	return next->format == extent->header.format &&
	       frame_parse(&frame, skip_gap(extent->body)) && frame.inlined;
}

/* Two consoles on one terminal, or a careless paste, give a line twice. */
static bool doubles_header(const struct extent *extent,
			   const struct header *next)
{
	const char *first = extent->header.words.start;
	const char *second = next->words.start;
	const char *end = message_end(first);

	if (next->format != extent->header.format ||
	    has_flag(next, FORMAT_DUMP))
		return false;
	end = end < second ? end : second;
	return second - end < FIELD_MAX && count_lines(end, second) <= 1 &&
	       !strncmp(first, second, end - first);
}

/* SLUB lists each fault of an object, and old kernels add "INFO:" lines. */
static bool adds_slab_detail(const struct extent *extent,
			     const struct header *next)
{
	return has_flag(&extent->header, FORMAT_SLAB) &&
	       (has_flag(next, FORMAT_SLAB) ||
		skip_prefix(next->words.start, "INFO: "));
}

static bool is_announced(const struct extent *extent, const struct header *next)
{
	return next->format != extent->header.format &&
	       (next->format->kind == REPORT_OOPS ||
		next->format->kind == REPORT_WARNING);
}

static bool is_fatal_result(const struct extent *extent,
			    const struct header *next)
{
	if (is_noise(extent->header.format) ||
	    has_flag(&extent->header, FORMAT_DUMP))
		return false;
	return header_is_aftermath(next) ||
	       (next->format->kind == REPORT_PANIC &&
		extent->header.format->kind == REPORT_OOPS);
}

/* Takes @next into @extent, unless it starts another report. */
static bool absorb(struct extent *extent, const struct header *next,
		   bool announcing)
{
	if (has_flag(next, FORMAT_DUMP)) {
		if (extent->dumped && !extent->fatal)
			return false;
		extent->dumped = true;
	} else if (repeats_header(extent, next) ||
		   doubles_header(extent, next)) {
		extent->body = next->words.end;
	} else if (is_fatal_result(extent, next)) {
		extent->fatal = true;
	} else {
		return announcing && (is_announced(extent, next) ||
				      adds_slab_detail(extent, next));
	}
	return true;
}

/* Where the end marker at @word ends, or NULL if it is none. */
static const char *end_marker(const struct format *format, const char *word)
{
	if (*word == '=' && format->end == END_RULER)
		return skip_prefix(word, RULER) ? word_end(word) : NULL;
	if (*word == '<' && format->end == END_STACK)
		return skip_prefix(word, TASK_END);
	return *word == '-' ? words_match(word, TRACE_END, NULL) : NULL;
}

/* Returns whether there was an end marker. */
static bool find_end(struct extent *extent, const char *limit)
{
	const struct format *format = extent->header.format;
	bool announcing = format->flags & FORMAT_PRELUDE;
	const char *word = next_word(extent->body - 1);
	struct header next;

	for (; word < limit; word = skip_word(word)) {
		extent->text.end = end_marker(format, word);
		if (extent->text.end)
			return true;
		if (header_parse(&next, word, extent->text.start)) {
			if (!absorb(extent, &next, announcing))
				break;
			word = next.words.end - 1;
		} else if (!announcing && is_opener(word)) {
			break;
		}
		if (extent->dumped || skip_prefix(word, "RIP:"))
			announcing = false;
	}
	extent->text.end = word < limit ? line_start(word, extent->body) :
					  limit;
	return false;
}

/* With no marker to go by, what follows the last frame is someone else's. */
static const char *last_frame_end(const struct extent *extent)
{
	struct span rest = { extent->body, extent->text.end };
	struct frame frame;

	while (frame_next(&frame, &rest))
		;
	return rest.start;
}

static void end_with_line(struct extent *extent, const char *at)
{
	struct span rest = { at, line_end(at) };
	struct header next;

	/* Reports that were run together may share a line. */
	rest.end = words_find(rest, PATTERNS(CUT_HERE, RULER)) ?: rest.end;
	extent->text.end =
		find_header(&next, &rest, extent->text.start) ? at : rest.end;
}

static void take_aftermath(struct extent *extent, const char *end)
{
	const char *from = extent->text.end;
	struct span rest = { from, at_most(from, REPORT_AFTERMATH_MAX, end) };
	struct header next;

	if (!find_header(&next, &rest, extent->text.start) ||
	    !is_fatal_result(extent, &next))
		return;
	extent->fatal = true;
	end_with_line(extent, next.words.end);
}

/* syzbot leaves out "end trace", and the rest of its mail follows the stack. */
static void end_unmarked(struct extent *extent)
{
	enum report_end end = extent->header.format->end;
	const char *task = words_find(extent->text, PATTERNS(TASK_END));

	if (end == END_STACK)
		end_with_line(extent, last_frame_end(extent));
	else if (end == END_TRACE && task && !extent->fatal)
		end_with_line(extent, task + strlen(TASK_END));
}

static bool is_one_line(const struct extent *extent, const char *end)
{
	const char *body = extent->body;
	struct span rest = { body, at_most(body, REPORT_AFTERMATH_MAX, end) };
	struct header next;
	bool found;

	if (!has_flag(&extent->header, FORMAT_DUMP_OPTIONAL))
		return extent->header.format->end == END_LINE;
	found = find_header(&next, &rest, extent->text.start);
	if (found && doubles_header(extent, &next)) {
		rest.start = next.words.end;
		found = find_header(&next, &rest, extent->text.start);
	}
	if (!found || !has_flag(&next, FORMAT_DUMP))
		return true;
	rest.end = at_most(rest.start, REPORT_AFTERMATH_MAX, end);
	return !dump_belongs_to(extent, rest);
}

static void measure(struct extent *extent, const struct scanner *scanner)
{
	const char *body = extent->header.words.end;

	extent->body = body;
	extent->dumped =
		has_flag(&extent->header, FORMAT_DUMP | FORMAT_NO_DUMP);
	find_start(extent, scanner->floor);
	if (is_one_line(extent, scanner->end))
		end_with_line(extent, body);
	else if (find_end(extent, at_most(body, REPORT_BODY_MAX, scanner->end)))
		end_with_line(extent, extent->text.end);
	else
		end_unmarked(extent);
	if (extent->text.end < extent->body)
		extent->text.end = extent->body;
	take_aftermath(extent, scanner->end);
}

/* WARN()'s message, or syzbot's line before a leak, is no report of its own. */
static bool is_preface(const struct scanner *scanner,
		       const struct header *header)
{
	const char *end = header->words.end, *opener;
	struct span rest = { end, at_most(end, REPORT_LEAD_MAX, scanner->end) };
	struct header next;

	if (!has_flag(header, FORMAT_LOOSE))
		return false;
	if (words_match(header->words.start, "BUG: memory leak", NULL))
		return find_header(&next, &rest, scanner->floor) &&
		       next.format->kind == REPORT_LEAK &&
		       count_lines(end, rest.start) <= 1;
	opener = last_opener(scanner->floor, header->words.start);
	if (!opener || !words_match(opener, CUT_HERE, NULL))
		return false;
	while (find_header(&next, &rest, scanner->floor)) {
		if (last_opener(end, rest.start))
			return false;
		if (!has_flag(&next, FORMAT_LOOSE))
			return has_flag(&next, FORMAT_ASSERTION);
		rest.start = next.words.end;
	}
	return false;
}

static bool is_sequel(const struct scanner *scanner,
		      const struct extent *extent)
{
	const struct header *header = &extent->header;

	switch (scanner->sequel) {
	case SEQUEL_PANIC:
		return has_flag(header, FORMAT_DUMP);
	case SEQUEL_BYSTANDERS:
		return has_flag(header, FORMAT_DUMP) &&
		       dump_shows_bystander(header->words.start,
					    scanner->floor);
	case SEQUEL_BUSY_CACHE:
		return words_find((struct span){ extent->text.start,
						 header->words.start },
				  PATTERNS("Slab cache still has objects"));
	default:
		return false;
	}
}

static enum sequel sequel_of(const struct extent *extent)
{
	const struct header *header = &extent->header;
	enum report_kind kind = header->format->kind;

	if (extent->fatal || kind == REPORT_PANIC)
		return SEQUEL_PANIC;
	if (kind == REPORT_STALL || kind == REPORT_HUNG_TASK)
		return SEQUEL_BYSTANDERS;
	if (has_flag(header, FORMAT_SLAB) &&
	    words_match(header->words.end, "Objects remaining", NULL))
		return SEQUEL_BUSY_CACHE;
	return SEQUEL_NONE;
}

bool scanner_next(struct scanner *scanner, struct extent *extent)
{
	struct span rest = { scanner->at, scanner->limit };
	struct header header;

	while (find_header(&header, &rest, scanner->floor)) {
		bool news;

		rest.start = header.words.end;
		if (scanner->reported && header_is_aftermath(&header)) {
			scanner->sequel = SEQUEL_PANIC;
			continue;
		}
		if (is_preface(scanner, &header))
			continue;
		*extent = (struct extent){ .header = header };
		measure(extent, scanner);
		news = !is_sequel(scanner, extent);
		scanner->floor = extent->text.end;
		rest.start = next_word(extent->text.end - 1);
		if (!news)
			continue;
		scanner->at = rest.start;
		scanner->reported |= !is_noise(header.format) &&
				     !has_flag(&header, FORMAT_DUMP);
		scanner->sequel = sequel_of(extent);
		return true;
	}
	scanner->at = rest.start;
	return false;
}
