// SPDX-License-Identifier: GPL-2.0
/*
 * The body of a reply. What comes from a report or a kernel is indented, since syzbot and
 * git take commands and addresses from the start of a line.
 */
#include <stdlib.h>
#include <string.h>

#include "render/reply.h"
#include "report/clues.h"

#define INDENT "  "

static __printf(2, 3) void put_paragraph(struct buf *out, const char *fmt, ...)
{
	__autofree char *text = NULL;
	va_list args;

	va_start(args, fmt);
	text = xvasprintf(fmt, args);
	va_end(args);
	if (!ends_with(buf_str(out), "\n\n"))
		buf_puts(out, "\n");
	put_wrapped(out, "", text);
}

static void put_quote(struct buf *out, const char *text)
{
	buf_puts(out, "\n");
	put_wrapped(out, INDENT, text);
}

/* A scenario with a "fix" line is for a bug that is fixed, and public. */
static bool is_new_memory_bug(const char *title, const char *text)
{
	struct scenario_error error;
	__autoscenario struct scenario *scenario =
		scenario_try("", text, &error);

	free(error.text);
	return title_is_of_memory_bug(title) && !(scenario && scenario->fix);
}

static bool needs_warning(const struct reply *reply)
{
	const struct suite *suite = reply->suite;

	vec_for_each(finding, &suite->search.findings)
		if (is_new_memory_bug(finding->title, finding->text))
			return true;
	if (!reply->scenario)
		return false;
	for_each_result(result, suite)
		vec_for_each(fault, &result->faults)
			if (streq(result->id, BEFORE_ID) ?
				    !reply->is_revert &&
					    is_new_memory_bug(
						    fault->name,
						    reply->scenario->text) :
				    title_is_of_memory_bug(fault->name))
				return true;
	return false;
}

/* A tree's path is the sender's own business. */
static void put_command(struct buf *out, const struct reply *reply,
			const struct result *result, const char *name)
{
	const struct kernel_identity *kernel = result->kernel;
	__autostrv struct strv words = {};

	strv_add(&words, "rxerace");
	strv_add(&words, reply->scenario ? "verify" : "run");
	strv_addf(&words, "%s.race", name);
	if (kernel) {
		strv_addf(&words, "--kernel=%s",
			  *kernel->package ? kernel->name : ".");
		strv_addf(&words, "--flavor=%s", flavor_names[kernel->flavor]);
	}
	strv_for_each(patch, reply->patches)
		strv_addf(&words, "--%s=%s",
			  reply->is_revert ? "revert" : "patch",
			  base_name(*patch));
	put_paragraph(
		out,
		"To repeat it, save the scenario as %s.race, and run this%s:",
		name,
		kernel && !*kernel->package ? " in the kernel's tree" : "");
	buf_puts(out, "\n");
	put_narrow_command(out, &words);
}

static void put_evidence(struct buf *out, const struct reply *reply,
			 const struct result *result, const char *text)
{
	__autofree char *name = plain_name(result->scenario);
	__autobuf struct buf diagram = {};

	put_paragraph(out, "The scenario:");
	buf_puts(out, "\n");
	put_narrow_scenario(out, text);
	render_diagram(&diagram, result);
	if (diagram.len) {
		put_paragraph(out, "What happens:");
		buf_puts(out, "\n");
		put_lines(out, INDENT, diagram.data);
	}
	put_command(out, reply, result, name);
}

static void put_finding(struct buf *out, const struct reply *reply,
			const struct finding *finding)
{
	const struct kernel_identity *kernel = finding->result->kernel;

	put_paragraph(
		out,
		"On %s (%s), the rxerace scenario below gives this in %lld of %lld runs:",
		kernel->release, flavor_names[kernel->flavor],
		finding->reproduced, finding->runs);
	put_quote(out, finding->title);
	if (reply->suite->aimed.differences.n)
		put_paragraph(
			out,
			"By its stack it is the reported bug, with these differences:");
	strv_for_each(difference, &reply->suite->aimed.differences)
		put_quote(out, *difference);
	put_evidence(out, reply, finding->result, finding->text);
}

static void put_unreached(struct buf *out, const struct aimed *aimed)
{
	if (aimed->reproduced || !aimed->unreached.n)
		return;
	put_paragraph(out, "These functions were never reached:");
	buf_puts(out, "\n");
	vec_for_each(unreached, &aimed->unreached) {
		__autofree char *line =
			xasprintf("%s() %s.", unreached->function,
				  absence_reasons[unreached->why]);

		put_wrapped(out, INDENT, line);
	}
}

static void put_nothing_found(struct buf *out, const struct suite *suite)
{
	const struct aimed *aimed = &suite->aimed;
	size_t tried = 0;

	vec_for_each(swept, &aimed->workloads)
		tried += swept->tried;
	if (aimed->failed)
		put_paragraph(
			out,
			"rxerace failed in some runs, so there is no conclusion.");
	else if (!aimed->in_reach)
		put_paragraph(out, "rxerace has no way to run %s.",
			      aimed->is_reproduction ?
				      "the code in this report" :
				      "the functions that this changes");
	else if (aimed->is_reproduction)
		put_paragraph(
			out,
			"rxerace did not reproduce this on %s, at %zu places in %.0f s. That does not show that the bug is absent.",
			suite->kernel, tried, suite->search.seconds);
	else
		put_paragraph(
			out,
			"rxerace found nothing that this patch brings in. It ran %zu scenarios and workloads on %s, and disturbed the workloads at %zu places.",
			suite->results.n, suite->kernel, tried);
}

static void put_search(struct buf *out, const struct reply *reply)
{
	const struct suite *suite = reply->suite;

	if (!suite->search.findings.n)
		put_nothing_found(out, suite);
	else if (!suite->aimed.is_reproduction)
		put_paragraph(
			out,
			"With this patch applied, rxerace finds the following. The kernel does not do it without the patch.");
	vec_for_each(finding, &suite->search.findings)
		put_finding(out, reply, finding);
	put_unreached(out, &suite->aimed);
}

static void put_verification(struct buf *out, const struct reply *reply)
{
	const struct verification *verification = &reply->suite->verification;
	const struct result *counterexample = verification->counterexample;
	__autofree char *conclusion = xstrdup(verification->conclusion);

	replace_char(conclusion, '\n', ' ');
	put_paragraph(out, "%s", conclusion);
	put_evidence(out, reply, reply->suite->results.v[0],
		     reply->scenario->text);
	if (!counterexample)
		return;
	put_paragraph(out, "With the patch, this scenario still fails:");
	buf_puts(out, "\n");
	put_narrow_scenario(out, counterexample->text);
}

static char *own_subject(const struct reply *reply)
{
	const struct suite *suite = reply->suite;

	if (reply->title ||
	    (suite->aimed.is_reproduction && *suite->aimed.title))
		return xasprintf("Re: %s", reply->title ?: suite->aimed.title);
	if (reply->scenario)
		return xasprintf("A test of the fix for %s",
				 reply->scenario->name);
	return xstrdup(suite->aimed.is_reproduction ?
			       "A reproduction of a stack" :
			       "A test of a patch");
}

void render_reply(struct buf *out, const struct reply *reply)
{
	__autofree char *subject = own_subject(reply);

	put_headers(out, reply, subject);
	if (needs_warning(reply))
		put_paragraph(
			out,
			"WARNING: this is about a memory-safety bug, which may be a security bug. Do not send it to a public list before you have read Documentation/process/security-bugs.rst in the kernel's source.");
	if (reply->scenario)
		put_verification(out, reply);
	else
		put_search(out, reply);
	put_tags(out, reply);
}
