// SPDX-License-Identifier: GPL-2.0
#include <stdlib.h>
#include <string.h>

#include "report/clues.h"
#include "report/internal.h"

#define MAX_OTHERS 8
#define MAX_MODULES 512

enum section {
	SECTION_MADE,
	SECTION_FREED,
	SECTION_OTHER,
	SECTION_IGNORED,
};

/* Each stack of a report runs from one of these to the next. */
static const struct heading {
	const char *words;
	enum section section;
} headings[] = {
	{ "Allocated by task", SECTION_MADE },
	{ "allocated by task", SECTION_MADE },
	{ "Allocated in %f", SECTION_MADE },
	{ "Uninit was created at:", SECTION_MADE },
	{ "Local variable", SECTION_MADE },
	{ "has %d/%d users at", SECTION_MADE },
	{ "Freed by task", SECTION_FREED },
	{ "freed by task", SECTION_FREED },
	{ "Freed in %f", SECTION_FREED },
	{ "Last potentially related", SECTION_OTHER },
	{ "Last call_rcu", SECTION_OTHER },
	{ "Uninit was stored", SECTION_OTHER },
	/* lockdep's "-> #1", and KCSAN's two accesses */
	{ "- #%d (", SECTION_OTHER },
	{ "to 0x%x of %d bytes", SECTION_OTHER },
	{ "held by %s/%d:", SECTION_OTHER },
	{ "Second to last", SECTION_IGNORED },
	{ "other info that might", SECTION_IGNORED },
	{ "The buggy address", SECTION_IGNORED },
	{ "page last", SECTION_IGNORED },
	{ "Call Trace:", SECTION_IGNORED },
	{ "Call trace:", SECTION_IGNORED },
};

static const struct {
	const char *title;
	enum harm harm;
} harms[] = {
	{ "*use-after-free*", HARM_FREED },
	{ "*double-free*", HARM_FREED },
	{ "KASAN: invalid-free*", HARM_FREED },
	{ "KFENCE: invalid free*", HARM_FREED },
	{ "BUG: Poison overwritten*", HARM_FREED },
	{ "BUG: Object already free*", HARM_FREED },
	{ "*out-of-bounds*", HARM_BOUNDS },
	{ "BUG: *Redzone overwritten*", HARM_BOUNDS },
	{ "*NULL pointer*", HARM_NULL },
	{ "*null-ptr-deref*", HARM_NULL },
	{ "KASAN:*", HARM_WILD },
	{ "KFENCE:*", HARM_WILD },
	{ "general protection fault*", HARM_WILD },
	{ "stack segment fault*", HARM_WILD },
	{ "BUG: unable to handle*", HARM_WILD },
};

static enum harm harm_of(const char *title, const char *text)
{
	if (strstr(text, "KASAN: null-ptr-deref"))
		return HARM_NULL;
	for (size_t i = 0; i < ARRAY_SIZE(harms); i++)
		if (wildcard_match(harms[i].title, title))
			return harms[i].harm;
	return HARM_NONE;
}

bool title_is_of_memory_bug(const char *title)
{
	static const char *const omens[] = {
		"KMSAN:*",
		"WARNING: refcount bug*",
		"WARNING: ODEBUG*",
		"WARNING: held lock freed*",
		"BUG: corrupted list*",
		"BUG: bad usercopy*",
		"BUG: Bad page*",
	};

	return harm_of(title, "") || matches_any(omens, title);
}

static void add_clue(struct trail *trail, const struct frame *frame)
{
	/* A symbolised report gives its top function in the header and in the stack. */
	if (trail->n && streq(trail->v[trail->n - 1].function, frame->name))
		return;
	*vec_push(trail) = (struct clue){ xstrdup(frame->name),
					  xstrdup(frame->origin), frame->spot,
					  frame->inlined };
}

static void add_telling(struct trail *trail, const struct frames *frames)
{
	vec_for_each(frame, frames)
		if (!frame->ours && !function_is_plumbing(frame->name))
			add_clue(trail, frame);
}

/* A report's own stack is only names. Its text says more of each. */
static void describe_stack(struct frames *frames, const struct strv *stack,
			   const char *text)
{
	strv_for_each(name, stack) {
		struct span rest = { text, text + strlen(text) };
		struct frame *frame = vec_push(frames);

		while (frame_next(frame, &rest) && !streq(frame->name, *name))
			;
		if (!streq(frame->name, *name))
			*frame = (struct frame){};
		copy_string(frame->name, *name, sizeof(frame->name));
	}
}

static const struct frame *find_culprit(const struct frames *frames,
					const char *title)
{
	vec_for_each(frame, frames) {
		__autofree char *place = xasprintf(" in %s", frame->name);

		if (ends_with(title, place))
			return frame;
	}
	vec_for_each(frame, frames)
		if (!frame->inlined && !function_is_plumbing(frame->name))
			return frame;
	return NULL;
}

static void read_fault(struct clues *clues, const struct strv *stack,
		       const char *text)
{
	__autoframes struct frames frames = {};
	const struct frame *culprit, *top;

	describe_stack(&frames, stack, text);
	culprit = find_culprit(&frames, clues->title);
	clues->culprit = xstrdup(culprit ? culprit->name : "");
	for (top = culprit; top && top > frames.v && top[-1].inlined;)
		top--;
	vec_for_each(frame, &frames)
		if (top && frame >= top &&
		    (frame == culprit || !function_is_plumbing(frame->name)))
			add_clue(&clues->fault, frame);
}

static bool trail_has(const struct trail *trail, const char *function)
{
	vec_for_each(clue, trail)
		if (streq(clue->function, function))
			return true;
	return false;
}

/* "Workqueue: NAME FUNCTION". A tail call takes that function off the stack. */
static void read_workqueue(struct clues *clues, struct span text)
{
	const char *line = words_find(text, PATTERNS("Workqueue: %s "));
	const char *word = line ? next_word(next_word(line)) : "";
	struct frame frame = {};
	size_t len = 0;

	while (is_name_char(word[len]) && len + 1 < sizeof(frame.name))
		len++;
	memcpy(frame.name, word, len);
	if (clues->fault.n && strchr(frame.name, '_') &&
	    clues->kind != REPORT_LEAK && !function_is_plumbing(frame.name) &&
	    !trail_has(&clues->fault, frame.name))
		add_clue(&clues->fault, &frame);
}

static void read_modules(struct clues *clues, struct span text)
{
	const char *word = words_find(text, PATTERNS("Modules linked in:"));

	if (!word)
		return;
	for (word = next_word(strchr(word, ':'));
	     *word && clues->modules.n < MAX_MODULES &&
	     !words_match_any(word, PATTERNS("CPU:", "CR2:", "[last", "---["));
	     word = next_word(word))
		strv_addf(&clues->modules, "%.*s", (int)strcspn(word, "\n( "),
			  word);
}

static const struct heading *next_heading(struct span *text)
{
	for (text->start = skip_gap(text->start); text->start < text->end;
	     text->start = next_word(text->start))
		for (size_t i = 0; i < ARRAY_SIZE(headings); i++)
			if (words_match(text->start, headings[i].words, NULL))
				return &headings[i];
	return NULL;
}

static struct trail *trail_for(struct clues *clues, enum section section)
{
	if (section == SECTION_MADE && !clues->made.n)
		return &clues->made;
	if (section == SECTION_FREED && !clues->freed.n)
		return &clues->freed;
	if (section == SECTION_OTHER && clues->others.n < MAX_OTHERS)
		return vec_push(&clues->others);
	return NULL;
}

static void read_sections(struct clues *clues, struct span text)
{
	const struct heading *heading = next_heading(&text), *next;

	for (; heading; heading = next) {
		struct trail *trail = trail_for(clues, heading->section);
		__autoframes struct frames frames = {};
		const char *start = next_word(text.start);

		text.start = start;
		next = next_heading(&text);
		frames_read(&frames, (struct span){ start, next ? text.start :
								  text.end });
		if (trail)
			add_telling(trail, &frames);
	}
}

static struct span span_of(const char *text)
{
	return (struct span){ text, text + strlen(text) };
}

static void read_report(struct clues *clues, const char *title,
			enum report_kind kind, const char *text,
			const struct strv *stack)
{
	*clues = (struct clues){
		.title = xstrdup(title),
		.kind = kind,
		.harm = harm_of(title, text),
		.is_of_leftover =
			(kind == REPORT_WARNING || kind == REPORT_REFCOUNT) &&
			stack_takes_device_down(stack),
		.is_of_timer = strv_has(stack, "call_timer_fn"),
		.release = find_release(span_of(text)) ?: xstrdup(""),
	};
	read_fault(clues, stack, text);
	read_workqueue(clues, span_of(text));
	read_modules(clues, span_of(text));
	read_sections(clues, span_of(text));
}

static void add_stack(struct trail *trail, const struct strv *stack)
{
	__autoframes struct frames frames = {};

	describe_stack(&frames, stack, "");
	add_telling(trail, &frames);
}

/* The tasks of one hang wait for each other. */
void clues_of_pasted(struct clues *clues, const struct pasted *pasted)
{
	const struct report *report = pasted->reports.v;

	read_report(clues, report_is_piece(report) ? "" : report->title,
		    report->kind, report->text, &report->stack);
	add_stack(&clues->failed, &pasted->injected);
	if (report->kind != REPORT_HUNG_TASK &&
	    report->kind != REPORT_NETDEV_LEAK)
		return;
	vec_for_each_after(later, report, &pasted->reports)
		if (later->kind == REPORT_HUNG_TASK)
			add_stack(vec_push(&clues->others), &later->stack);
	read_sections(clues, span_of(pasted->following ?: ""));
}

void clues_of_fault(struct clues *clues, const char *title, const char *text,
		    const struct strv *stack)
{
	__cleanup(report_list_free) struct report_list reports = {};
	enum report_kind kind = skip_prefix(title, "INFO: task hung") ?
					REPORT_HUNG_TASK :
					REPORT_OTHER;

	reports_from_log(&reports, text ?: "");
	read_report(clues, title, reports.n ? reports.v->kind : kind,
		    text ?: "", stack);
}

static void trail_free(struct trail *trail)
{
	vec_for_each(clue, trail) {
		free(clue->function);
		free(clue->origin);
	}
	free(trail->v);
}

void clues_free(struct clues *clues)
{
	free(clues->title);
	free(clues->culprit);
	free(clues->release);
	trail_free(&clues->fault);
	trail_free(&clues->freed);
	trail_free(&clues->made);
	trail_free(&clues->failed);
	vec_for_each(trail, &clues->others)
		trail_free(trail);
	free(clues->others.v);
	strv_free(&clues->modules);
	*clues = (struct clues){};
}
