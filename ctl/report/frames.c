// SPDX-License-Identifier: GPL-2.0
/*
 * Reading stack frames, as the kernel and its symbolisers print them:
 *
 *	name+0x1f/0x80 [module]
 *	name+0x1f/0x80 dir/file.c:12 [module]
 *	name dir/file.c:12 [inline]
 *	name (dir/file.c:12 dir/file.c:34) module
 */
#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#include "report/internal.h"

#define STACK_DEPTH_MAX 256

static const char *const stack_ends[] = {
	"</TASK",
	"RIP: 0033:",
	"RIP: 0023:",
	/* Old kernels end an oops by naming its function again. */
	"RIP: %s+0x%x/0x%x RSP:",
	"Modules linked in:",
	"---[ end",
	"Allocated by task",
	"Freed by task",
	"The buggy address",
	"Uninit was",
	"Local variable",
	"kfence-#%d: 0x",
	"kfence-#%d [0x",
	"Showing all locks",
	NULL,
};

/* These may come before a stack too, so they end only one that has begun. */
static const char *const next_stacks[] = {
	"Call Trace:",
	"Call trace:",
	"CPU: %d PID:",
	"CPU: %d UID:",
	/* KCSAN's other access */
	"to 0x%x of %d bytes",
	"page last free",
	NULL,
};

static const char *name_end(const char *name)
{
	if (!isalpha((unsigned char)*name) && *name != '_')
		return name;
	while (isalnum((unsigned char)*name) || *name == '_' || *name == '.')
		name++;
	return name;
}

static const char *skip_optional(const char *text, const char *pattern)
{
	return words_match(text, pattern, NULL) ?: text;
}

static const char *skip_location(struct frame *frame, const char *text)
{
	const char *end = words_match(text, "+0x%x/0x%x", NULL);

	if (end)
		return skip_optional(end, " %s/%s:%d");
	if (*text == ':')
		return NULL;
	end = words_match(text, " %p:%d [inline]", NULL);
	frame->inlined = end;
	if (end || !words_match(text, " (%p:%d", NULL))
		return end ?: words_match(text, " (??:?)", NULL);
	return skip_optional(skip_optional(text, " (%a)"), ")");
}

static bool in_our_module(const char *text)
{
	const char *end;

	text = skip_gap(text);
	end = skip_prefix(text + (*text == '['), "rxerace");
	if (!end)
		return false;
	return *text == '[' ? *end == ']' || end == word_end(end) :
			      end == word_end(end);
}

/* The file is between @after, where its name ends, and @end. A module follows @end. */
static void read_origin(struct frame *frame, const char *after, const char *end)
{
	const char *file = words_find(
		(struct span){ skip_gap(after + strcspn(after, "\n ")), end },
		PATTERNS("%p:%d", "(%p:%d"));
	const char *start = file ? file + (*file == '(') : skip_gap(end) + 1;
	int len = 0;

	if (file)
		len = (int)strcspn(start, ":");
	else if (start[-1] == '[' && isalpha((unsigned char)*start))
		len = (int)strcspn(start, "\n] ");
	snprintf(frame->origin, sizeof(frame->origin), "%.*s", len,
		 len ? start : "");
}

static struct code_spot read_spot(const char *text)
{
	struct code_spot spot = {};
	char *slash;

	if (words_match(text, "+0x%x/0x%x", NULL)) {
		spot.offset = strtoul(text, &slash, 16);
		spot.size = strtoul(slash + 1, NULL, 16);
	}
	return spot;
}

const char *frame_parse(struct frame *frame, const char *text)
{
	const char *name = skip_optional(text, "0010:");
	const char *after = name_end(name), *end;
	size_t len;

	frame->inlined = false;
	end = after > name ? skip_location(frame, after) : NULL;
	if (!end)
		return NULL;
	/* What follows a dot is the compiler's, such as .isra.0 or .cold. */
	len = (const char *)(memchr(name, '.', after - name) ?: after) - name;
	copy_string(frame->name, name,
		    len < sizeof(frame->name) ? len + 1 : sizeof(frame->name));
	read_origin(frame, after, end);
	frame->spot = read_spot(after);
	frame->ours = skip_prefix(name, "rxerace_") || in_our_module(end);
	return end;
}

/* As frame_parse(), but a frame that the unwinder only guessed has no name. */
static const char *frame_parse_marked(struct frame *frame, const char *word)
{
	const char *guess = words_match(word, "? ", NULL);
	const char *end = frame_parse(frame, guess ?: word);

	if (guess)
		frame->name[0] = '\0';
	return end;
}

static bool frame_next_before(struct frame *frame, struct span *where,
			      const char *const *ends)
{
	const char *word = skip_gap(where->start);

	while (*word && word < where->end && !words_match_any(word, ends)) {
		const char *end = frame_parse_marked(frame, word);

		if (end && frame->name[0]) {
			where->start = end;
			return true;
		}
		word = end ? skip_gap(end) : next_word(word);
	}
	return false;
}

bool frame_next(struct frame *frame, struct span *where)
{
	return frame_next_before(frame, where, PATTERNS(NULL));
}

const char *frames_read(struct frames *frames, struct span where)
{
	struct frame frame;

	while (frames->n < STACK_DEPTH_MAX &&
	       frame_next_before(&frame, &where, stack_ends)) {
		if (!frames->n)
			where.end = words_find(where, next_stacks) ?: where.end;
		*vec_push(frames) = frame;
	}
	return where.start;
}

void frames_free(struct frames *frames)
{
	free(frames->v);
	*frames = (struct frames){};
}

void stack_from_text(struct strv *stack, const char *text)
{
	__autoframes struct frames frames = {};

	frames_read(&frames, (struct span){ text, text + strlen(text) });
	vec_for_each(frame, &frames)
		if (!frame->ours)
			strv_add(stack, frame->name);
}

void freeing_stack(struct strv *stack, const char *text)
{
	const char *heading =
		words_find((struct span){ text, text + strlen(text) },
			   PATTERNS("Freed by task"));

	if (heading)
		stack_from_text(stack, next_word(heading));
}
