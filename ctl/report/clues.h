/* SPDX-License-Identifier: GPL-2.0 */
/* All that a report tells of its bug, and whether two reports tell of the same one. */
#ifndef RXERACE_CLUES_H
#define RXERACE_CLUES_H

#include "report/report.h"

/* @origin is its source file or its module, or "" if the report has neither. */
struct clue {
	char *function;
	char *origin;
	struct code_spot spot;
	bool inlined;
};

/* A stack, innermost first, without the helpers and dispatchers that any stack has. */
struct trail {
	struct clue *v;
	size_t n;
};

/* A fault that does not say what was wrong with its pointer is %HARM_WILD. */
enum harm {
	HARM_NONE,
	HARM_FREED,
	HARM_BOUNDS,
	HARM_NULL,
	HARM_WILD,
};

/*
 * struct clues - one report's. All zeroes is empty.
 * @title: "" if it is a bare stack
 * @is_of_leftover: it is a warning as a device is taken down, which mostly means a leak
 * @is_of_timer: its own stack is that of a timer
 * @culprit: the function at fault, or ""
 * @release: that of its kernel, or ""
 * @fault: its own stack, from @culprit and what was inlined into that
 * @freed: where the object was freed, and @made where it was allocated
 * @failed: where fault injection had made a call fail
 * @others: the stacks of other tasks that had a part in it
 * @modules: those that were loaded
 */
struct clues {
	char *title;
	enum report_kind kind;
	enum harm harm;
	bool is_of_leftover;
	bool is_of_timer;
	char *culprit;
	char *release;
	struct trail fault;
	struct trail freed;
	struct trail made;
	struct trail failed;
	VEC(struct trail) others;
	struct strv modules;
};

/* Those of the first report in @pasted, with what the rest of it adds. */
void clues_of_pasted(struct clues *clues, const struct pasted *pasted);
/* With no @text, as for a stuck task, there is only @stack to go by. */
void clues_of_fault(struct clues *clues, const char *title, const char *text,
		    const struct strv *stack);
void clues_free(struct clues *clues);
#define __autoclues __cleanup(clues_free)

/* A bug with this title may corrupt or disclose memory. */
bool title_is_of_memory_bug(const char *title);

/*
 * likeness.c. @known is the set of the RDMA functions in the kernel that gave @ours.
 * @differences may be NULL, and gets a sentence for each way in which the two differ.
 */
bool stacks_agree(const struct clues *theirs, const struct clues *ours,
		  const struct strv *known, struct strv *differences);
/* The stacks agree, and so does what went wrong there. */
bool clues_agree(const struct clues *theirs, const struct clues *ours,
		 const struct strv *known, struct strv *differences);

#endif
