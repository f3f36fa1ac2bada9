/* SPDX-License-Identifier: GPL-2.0 */
/* Finding the kernel's own reports in a log, and naming them as syzbot does. */
#ifndef RXERACE_REPORT_H
#define RXERACE_REPORT_H

#include <stdio.h>

#include "util/util.h"

enum report_kind {
	REPORT_WARNING,
	REPORT_OOPS,
	REPORT_KASAN,
	REPORT_KMSAN,
	REPORT_LOCKDEP,
	REPORT_ATOMIC_SLEEP,
	REPORT_REFCOUNT,
	REPORT_LIST,
	REPORT_HUNG_TASK,
	REPORT_STALL,
	REPORT_NETDEV_LEAK,
	REPORT_PANIC,
	REPORT_KFENCE,
	REPORT_KCSAN,
	REPORT_UBSAN,
	/* The slab or page allocator found one of its objects corrupt. */
	REPORT_CORRUPTION,
	/* kmemleak */
	REPORT_LEAK,
	/* An allocation failed, and the allocator said so. */
	REPORT_NO_MEMORY,
	/* The kernel's note that it forces a failure, which is no complaint. */
	REPORT_INJECTION,
	/* A complaint or a stack dump in words that we do not know. */
	REPORT_OTHER,
};

/* Where a frame is in its function's machine code. Both are 0 if the report does not say. */
struct code_spot {
	size_t offset;
	size_t size;
};

/*
 * struct report - one complaint of the kernel's
 * @kind: which checker made it
 * @title: as syzbot words it, such as "WARNING in rdma_resolve_addr"
 * @stack: function names, innermost first, without the reporting machinery,
 *	unreliable frames, compiler suffixes or rxerace's own frames
 * @text: the report's lines as they were read, each ending in a newline
 * @offset: where in the log given to reports_from_log() @text starts, in bytes
 * @pid: the task that printed it, or 0 if it does not say
 * @time: the timestamp of its first line in seconds, or 0
 * @repeatable: the kernel is sound, and prints this again once
 *	clear_warn_once has been written. Only a bare WARN_ON() is.
 * @untitled: a stack dump with no header, which syzbot would not name
 * @ours: the function at fault is one of rxerace's own
 * @from_probing: KMSAN's view of the kernel patching its text for a probe,
 *	which says nothing about the code under test
 */
struct report {
	enum report_kind kind;
	char *title;
	struct strv stack;
	char *text;
	size_t offset;
	int pid;
	double time;
	bool repeatable;
	bool untitled;
	bool ours;
	bool from_probing;
};

struct report_list {
	struct report *v;
	size_t n;
};

/* Appends the reports in @log, a kernel log with one message a line. */
void reports_from_log(struct report_list *reports, const char *log);

/* With no "PID:" line, a bare stack is a piece of some report, whose title is lost. */
static inline bool report_is_piece(const struct report *report)
{
	return report->untitled && !report->pid;
}

/* The kernel lives on after @report, but its memory may be corrupt. */
bool report_damages_kernel(const struct report *report);
bool stack_takes_device_down(const struct strv *stack);

/*
 * Appends the functions in @text, as /proc/PID/stack gives it, by the rules of
 * &report.stack. Nothing there is at fault, so all of our own are left out.
 */
void stack_from_text(struct strv *stack, const char *text);

/* Appends the functions that freed the object, if a KASAN report's @text has them. */
void freeing_stack(struct strv *stack, const char *text);

/* "INFO: task hung in F" for a task stuck with @stack. Caller frees. */
char *hung_task_title(const struct strv *stack);

/* They are the same, or are two faults that one bad pointer gives in one function. */
bool titles_are_alike(const char *one, const char *other);
/* @pattern, which a user wrote and may hold "*", names the bug of @title. */
bool title_fits(const char *pattern, const char *title);

void report_copy(struct report *to, const struct report *from);
void report_free(struct report *report);
void report_list_free(struct report_list *reports);

/*
 * struct pasted - what a mail or a console log says
 * @reports: the first few with distinct titles, in order, except that a bare
 *	stack or a failed allocation gives up the first place to a real report.
 *	Notes of fault injection are left out. With no other, a backtrace is one.
 * @kernel: the release that made the first one, or NULL
 * @compat: it came from a 32-bit process
 * @injected: the stack of the last failure that was forced before it
 * @following: some of the text after it, or NULL
 */
struct pasted {
	struct report_list reports;
	char *kernel;
	bool compat;
	struct strv injected;
	char *following;
};

/*
 * Reads a syzbot mail or a console log of any size in bounded memory, however
 * it was wrapped, quoted or flattened. Returns -1 after a read error.
 */
int pasted_read(struct pasted *pasted, FILE *file, const char *name);
void pasted_free(struct pasted *pasted);

#endif
