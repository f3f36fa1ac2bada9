/* SPDX-License-Identifier: GPL-2.0 */
/* From the facts of one run to its verdict. */
#ifndef RXERACE_JUDGE_H
#define RXERACE_JUDGE_H

#include "report/report.h"
#include "result/run.h"

/* An error of rxerace's own. Nothing that the kernel does from here on counts. */
#define run_void(run, ...) \
	(run_add_problem(run, VERDICT_ERROR, 0, __VA_ARGS__)->voids = true)

/* Appends the reports in @log, but for the noise of @run, which may be NULL. */
void run_reports(struct report_list *reports, const struct run *run,
		 const char *log);
/* Finds the reports in the run's log, and sets its verdict. It may be repeated. */
void run_judge(struct run *run, const struct scenario *scenario);

/* faults.c: sets @run's faults and besides. @reports are those in its list. */
void run_find_faults(struct run *run, const struct report_list *reports);

#endif
