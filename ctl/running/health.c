// SPDX-License-Identifier: GPL-2.0
#include <stdlib.h>
#include <string.h>

#include "running/health.h"
#include "scenario/detector.h"

/* By bit, as in Documentation/admin-guide/tainted-kernels.rst. */
static const char taint_letters[] = "PFSRMBUDAWCIOELKXTNJ";

/* Loading a module sets these, and says nothing of how the kernel behaves. */
#define MODULE_TAINTS "PCOEXN"
/* A machine check, bad memory, an oops, a warning and a soft lockup. */
#define REPORT_TAINTS "MBDWL"

static long long taint_bits(const char *letters)
{
	long long bits = 0;

	for (; *letters; letters++)
		bits |= 1LL
			<< (strchr(taint_letters, *letters) - taint_letters);
	return bits;
}

static void add_taint_problem(struct run *run, const char *when,
			      long long taint)
{
	__autobuf struct buf letters = {};

	for (size_t bit = 0; taint >> bit; bit++)
		if (taint >> bit & 1)
			buf_add(&letters,
				bit < strlen(taint_letters) ?
					&taint_letters[bit] :
					"?",
				1);
	run_add_problem(run, VERDICT_UNEXPECTED, 0,
			"the kernel was tainted (%s) %s, and gave no report",
			letters.data, when)
		->taint = true;
}

/* A report that is only our probes' noise taints the kernel too. */
static bool explains_taint(const char *log)
{
	__cleanup(report_list_free) struct report_list reports = {};

	reports_from_log(&reports, log);
	vec_for_each(report, &reports)
		if (report->kind != REPORT_INJECTION &&
		    report->kind != REPORT_NO_MEMORY)
			return true;
	return false;
}

void health_at_boot(struct guest_state *guest, const struct boot_facts *boot,
		    bool owns_guest)
{
	__cleanup(report_list_free) struct report_list reports = {};

	guest->detectors = detectors_by_names(&boot->detectors);
	guest->taint = boot->taint;
	if (!boot->lockdep)
		guest->stopped |= BIT(DETECTOR_LOCKDEP);
	/* KASAN taints with its first report, and by default gives no other. */
	if (guest->taint & taint_bits("B") && !boot->multi_shot)
		guest->stopped |= BIT(DETECTOR_KASAN);
	guest->stopped &= guest->detectors;

	run_reports(&reports, NULL, boot->log.text);
	guest->warned = reports.n;
	if (!owns_guest && reports.n)
		guest->earlier_report = xstrdup(reports.v->title);
	else if (reports.n)
		buf_puts(&guest->boot_log, boot->log.text);
	else if (owns_guest && !explains_taint(boot->log.text))
		guest->boot_taint = guest->taint & taint_bits(REPORT_TAINTS);
}

void health_at_start(const struct guest_state *guest, struct run *run)
{
	for (int id = 0; id < DETECTOR_COUNT; id++)
		if (guest->stopped & BIT(id))
			run_add_problem(
				run, VERDICT_ERROR, 0,
				"%s had turned itself off before the run, and could see nothing",
				detectors[id].name);
	if (guest->boot_log_lost)
		run_add_problem(run, VERDICT_ERROR, 0,
				"the kernel's log overflowed during the boot");
	if (guest->boot_taint)
		add_taint_problem(run, "as it booted", guest->boot_taint);
	replace_text(&run->earlier_report, guest->earlier_report);
}

void health_at_end(struct guest_state *guest, struct run *run,
		   const struct done_facts *done, const char *log)
{
	long long taint = done->taint;
	long long fresh = taint & ~guest->taint & ~taint_bits(MODULE_TAINTS);
	unsigned int stopped = guest->detectors & ~guest->stopped &
			       BIT(DETECTOR_LOCKDEP);

	if (!done->knows_lockdep || done->lockdep)
		stopped = 0;
	guest->stopped |= stopped;
	guest->taint |= taint;
	if (taint < 0)
		run_void(run, "the kernel's taint flags could not be read");
	if (taint < 0 || (!fresh && !stopped) ||
	    explains_taint(log + run->boot_end))
		return;
	if (fresh)
		add_taint_problem(run, "during the run", fresh);
	else
		run_add_problem(
			run, VERDICT_ERROR, 0,
			"lockdep turned itself off during the run, and gave no report");
}
