// SPDX-License-Identifier: GPL-2.0
/* Reading a mail or a log of any size through a window that slides over it. */
#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "report/internal.h"
#include "report/unmail.h"

#define REPORTS_MAX 16
#define FOLLOWING_MAX 8192
#define BACKTRACE_MAX 65536
#define WINDOW_SIZE (1024 * 1024)
/* A header nearer to the window's end than this may lack part of its report. */
#define WINDOW_MARGIN (REPORT_BODY_MAX + 2 * REPORT_AFTERMATH_MAX)

/*
 * struct window - the part of the input that is at hand
 * @text: the part
 * @scanned: how much of it has been searched
 * @reported: as in &struct scanner
 * @sequel: likewise
 * @weak_first: the first report so far only stands in for a better one
 */
struct window {
	struct buf text;
	size_t scanned;
	bool reported;
	enum sequel sequel;
	bool weak_first;
};

static const char *const compat_entries[] = {
	"*_syscall_32*",
	"*_compat_after_hwframe",
	"*int80*",
	"ia32_sys_call",
	NULL,
};

char *find_release(struct span text)
{
	const char *word =
		words_find(text, PATTERNS("%d.%d.%s #%d", "syzkaller #%d"));

	return word ? xstrndup(word, word_end(word) - word) : NULL;
}

/* A worker's stack cannot tell, but the mail around it can. */
static bool is_compat(const struct report *report, struct span mail)
{
	strv_for_each(name, &report->stack)
		if (name_matches(*name, compat_entries))
			return true;
	return words_find(mail, PATTERNS("userspace arch: i386", "RIP: 0023:"));
}

static struct report *find_title(struct report_list *reports, const char *title)
{
	vec_for_each(report, reports)
		if (streq(report->title, title))
			return report;
	return NULL;
}

/* Where @report belongs, or NULL if it adds nothing. */
static struct report *make_room(struct report_list *reports,
				const struct report *report)
{
	struct report *known = find_title(reports, report->title);

	if (!known)
		return reports->n < REPORTS_MAX ? vec_push(reports) : NULL;
	/* People quote a report's first line before they give all of it. */
	if (known->stack.n > 1 || report->stack.n <= known->stack.n)
		return NULL;
	report_free(known);
	return known;
}

/* Prose may start with "BUG" too, and a reply may quote a part of a stack. */
static bool is_worth_keeping(const struct pasted *pasted,
			     const struct report *report, bool loose)
{
	if (report->untitled)
		return report->stack.n && (report->pid || !pasted->reports.n);
	return report->kind != REPORT_INJECTION &&
	       (!loose || report->stack.n || report->time);
}

static struct report *make_room_in_front(struct report_list *reports)
{
	if (reports->n == REPORTS_MAX)
		report_free(&reports->v[--reports->n]);
	(void)vec_push(reports);
	memmove(reports->v + 1, reports->v,
		(reports->n - 1) * sizeof(*reports->v));
	return reports->v;
}

static void take_report(struct pasted *pasted, const struct extent *extent,
			struct window *window)
{
	bool loose = extent->header.format->flags & FORMAT_LOOSE;
	struct report report, *room;
	bool weak;

	report_describe(&report, extent);
	if (report.kind == REPORT_INJECTION &&
	    (!pasted->reports.n || window->weak_first)) {
		strv_free(&pasted->injected);
		strv_add_all(&pasted->injected, &report.stack);
	}
	weak = report.untitled || report.kind == REPORT_NO_MEMORY ||
	       (loose && !report.stack.n);
	if (!is_worth_keeping(pasted, &report, loose))
		room = NULL;
	else if (window->weak_first && !weak)
		room = make_room_in_front(&pasted->reports);
	else
		room = make_room(&pasted->reports, &report);
	if (!room) {
		report_free(&report);
		return;
	}
	*room = report;
	if (room != pasted->reports.v)
		return;
	window->weak_first = weak;
	free(pasted->following);
	pasted->following = xstrndup(extent->text.end, FOLLOWING_MAX);
	free(pasted->kernel);
	pasted->kernel = find_release(extent->text);
	pasted->compat = is_compat(room, (struct span){ window->text.data,
							extent->text.end });
}

static void scan_window(struct pasted *pasted, struct window *window,
			size_t margin)
{
	const char *text = buf_str(&window->text);
	struct scanner scanner = {
		.floor = text,
		.at = text + window->scanned,
		.limit = text + window->text.len - margin,
		.end = text + window->text.len,
		.reported = window->reported,
		.sequel = window->sequel,
	};
	struct extent extent;

	while (scanner_next(&scanner, &extent))
		take_report(pasted, &extent, window);
	if (scanner.at - scanner.floor > REPORT_LEAD_MAX)
		scanner.floor = scanner.at - REPORT_LEAD_MAX;
	window->scanned = scanner.at - scanner.floor;
	window->reported = scanner.reported;
	window->sequel = scanner.sequel;
	buf_drop_front(&window->text, scanner.floor - text);
}

static void scan_last_window(struct pasted *pasted, struct window *window)
{
	__autofree char *head = xstrndup(buf_str(&window->text), BACKTRACE_MAX);
	struct report backtrace;

	scan_window(pasted, window, 0);
	if (!pasted->reports.n && !pasted->injected.n &&
	    backtrace_read(&backtrace, head))
		*vec_push(&pasted->reports) = backtrace;
}

int pasted_read(struct pasted *pasted, FILE *file, const char *name)
{
	struct unmail unmail = { .file = file };
	struct window window = {};
	int err = 0;

	*pasted = (struct pasted){};
	while (unmail_read(&unmail, &window.text))
		if (window.text.len >= WINDOW_SIZE)
			scan_window(pasted, &window, WINDOW_MARGIN);
	if (ferror(file))
		err = fail_at(name, 0, "cannot read: %s", strerror(errno));
	else
		scan_last_window(pasted, &window);
	buf_free(&window.text);
	unmail_free(&unmail);
	return err;
}

void pasted_free(struct pasted *pasted)
{
	report_list_free(&pasted->reports);
	free(pasted->kernel);
	strv_free(&pasted->injected);
	free(pasted->following);
	*pasted = (struct pasted){};
}
