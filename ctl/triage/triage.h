/* SPDX-License-Identifier: GPL-2.0 */
/* What can be told of a report with no guest: where to aim, and what may be in reach. */
#ifndef RXERACE_TRIAGE_H
#define RXERACE_TRIAGE_H

#include "explore/aim.h"
#include "report/clues.h"
#include "result/aimed.h"
#include "util/mail.h"

/* letters.c. @mail is all zeroes if the report came in none. */
struct letter {
	struct pasted pasted;
	struct mail mail;
	struct strv tags;
};

struct letters {
	struct letter *v;
	size_t n;
};

/* A log, or each mail that has a report. With @any, a mail needs none. "-" is standard input. */
int letters_read(struct letters *letters, const char *path, bool any);
void letters_free(struct letters *letters);

/*
 * struct catalogue - what rxerace has to try a bug with
 * @known: the set of the kernel's RDMA functions. At first they are the atlas's.
 */
struct catalogue {
	struct scenario_list workloads;
	struct scenario_list scenarios;
	struct atlas atlas;
	struct strv known;
};

/* catalogue.c. The caller has read the workloads and the scenarios. */
int catalogue_open(struct catalogue *catalogue);
/* Takes the functions of the modules that @kernel has from those. */
int catalogue_learn_kernel(struct catalogue *catalogue,
			   const struct kernel *kernel);
void catalogue_free(struct catalogue *catalogue);
/* Both append those that reach some of @aim, best first. @list borrows them. */
void workloads_for(struct scenario_list *list,
		   const struct catalogue *catalogue, const struct aim *aim);
/* Those that the atlas lacks come last. */
void scenarios_for(struct scenario_list *list,
		   const struct catalogue *catalogue, const struct aim *aim);

/* triage.c */
/* The flavor on which the kernel would make @report. */
enum flavor report_flavor(const struct report *report);
/* Of the kernels that rxerace can fetch, the nearest to @release that is no older. */
const char *nearest_kernel(const char *release);
void aim_at_clues(struct aim *aim, const struct catalogue *catalogue,
		  const struct clues *clues);
/* If the code at fault is inlined, adds what it calls in the tree @source, after aim_at_clues(). */
void aim_at_callees(struct aim *aim, const struct catalogue *catalogue,
		    const struct clues *clues, const char *source);
/* Failing that, adds the calls before the fault's offset, if @kernel is the report's build. */
void aim_at_offset(struct aim *aim, const struct clues *clues,
		   const struct kernel *kernel);
/* With no other task to aim at, adds the functions beside the fault that use its structs. */
void aim_at_sharers(struct aim *aim, const struct catalogue *catalogue,
		    const struct clues *clues, const char *source);
/* Appends the scenarios for that very bug, best first. @list borrows them. */
void matching_scenarios(struct scenario_list *list,
			const struct catalogue *catalogue,
			const struct clues *clues);

/* absence.c */
/* Gives each clue that has no origin the file of @source that defines it, if any does. */
void find_origins(struct clues *clues, const char *source);
/* Sets @aimed's "in_reach", and lists the functions that no workload reaches. */
void judge_reach(struct aimed *aimed, const struct catalogue *catalogue,
		 const struct clues *clues);

/* draft.c. @text is NULL if no workload can serve, and @with if no step is a rival. */
struct draft {
	char *workload;
	char *text;
	char *with;
};

void draft_make(struct draft *draft, const struct catalogue *catalogue,
		const struct aim *aim, const struct pasted *pasted);
void draft_free(struct draft *draft);

#endif
