// SPDX-License-Identifier: GPL-2.0
#include <stdlib.h>
#include <sys/utsname.h>

#include "guest/agent.h"
#include "running/repeat.h"
#include "scenario/detector.h"
#include "util/file.h"

#define PROGRESS_SECONDS 10

/* With no @kernel, the one that we are running on. */
static struct kernel_identity *identify(const struct kernel *kernel)
{
	struct kernel_identity *identity = xzalloc(sizeof(*identity));
	struct utsname name;

	if (!kernel) {
		uname(&name);
		identity->name = xstrdup("here");
		identity->release = xstrdup(name.release);
		identity->flavor = running_flavor();
		return identity;
	}
	*identity = (struct kernel_identity){
		.name = xstrdup(kernel->name),
		.release = xstrdup(kernel->release),
		.flavor = kernel->flavor,
		.is_guest = true,
		.package = xstrdup(kernel->package),
		.id = xstrdup(base_name(kernel->dir)),
		.accelerator = xstrdup(kvm_unusable() ? "emulation" : "kvm"),
	};
	strv_add_all(&identity->patches, &kernel->patches);
	replace_text(&identity->commit, kernel->checkout.commit);
	replace_text(&identity->branch, kernel->checkout.branch);
	replace_text(&identity->repository, kernel->checkout.repository);
	return identity;
}

static void symbolise_reports(struct result *result,
			      const struct kernel *kernel)
{
	struct drawn_report *first = run_shown_report(result->run);
	__autofree char *text = NULL;

	if (!kernel || !first)
		return;
	text = symbolise(kernel, first->text);
	replace_text(&first->text, text);
	vec_for_each(report, &result->reports)
		if (streq(report->title, first->title))
			replace_text(&report->text, text);
}

/* Another run would only repeat this one, or could not be trusted. */
static bool ends_repeats(const struct session *session, const struct run *run)
{
	if (session->spent || run->verdict == VERDICT_SKIPPED)
		return true;
	vec_for_each(report, &run->reports)
		if (!session->kernel && !report->repeatable)
			return true;
	return false;
}

static struct result *take_runs(struct session *session,
				const struct scenario *scenario, int repeat,
				unsigned int flags)
{
	struct result *result = result_new(scenario);
	double start = now(), shown = start;
	bool stop = false;
	int done = 0;

	session->starting = 0;
	session->auditing = 0;
	do {
		struct run *run = session_run(
			session, scenario,
			flags | (done ? 0 : RUN_DETAILED) |
				(done + 1 == repeat ? RUN_AUDIT : RUN_BRIEF));

		stop = ends_repeats(session, run);
		result_add_run(result, run);
		if (now() - shown > PROGRESS_SECONDS && done &&
		    done + 1 < repeat) {
			shown = now();
			progress("%s: %d of %d runs", scenario->name, done + 1,
				 repeat);
		}
	} while (++done < repeat && !stop);
	result->seconds = now() - start - session->starting;
	result->audit_seconds = session->auditing;
	if (done < repeat && result->reports.n)
		result_add_note(
			result,
			"the other repeats need a fresh kernel, and were not run");
	note_result(result, scenario, session->detectors);
	symbolise_reports(result, session->kernel);
	result->kernel = identify(session->kernel);
	return result;
}

/* If only the audit shows the scenario's bug, each run needs one of its own. */
struct result *result_of_runs(struct session *session,
			      const struct scenario *scenario, int repeat)
{
	struct result *result =
		take_runs(session, scenario, repeat,
			  scenario_is_about_leak(scenario) ? RUN_AUDIT : 0);

	if (!result->runs_by_audit || result->verdict != VERDICT_REPRODUCED)
		return result;
	result_free(result);
	return take_runs(session, scenario, repeat, RUN_AUDIT);
}
