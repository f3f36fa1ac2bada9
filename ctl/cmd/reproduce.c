// SPDX-License-Identifier: GPL-2.0
/* rxerace reproduce */
#include <stdlib.h>

#include "cmd/aimed.h"
#include "render/render.h"
#include "scenario/detector.h"
#include "util/file.h"

struct job {
	const struct options *options;
	struct letters letters;
	struct clues clues;
	struct catalogue catalogue;
	char *program;
	struct suite *suite;
};

static void free_job(struct job *job)
{
	letters_free(&job->letters);
	clues_free(&job->clues);
	catalogue_free(&job->catalogue);
	free(job->program);
	suite_cleanup(&job->suite);
}

/* A kernel with no sanitizer is many times as fast, so it is taken where it will do. */
static enum flavor flavor_to_try(const struct job *job)
{
	const struct report *report = job->letters.v->pasted.reports.v;

	if (!*job->clues.title)
		return FLAVOR_KASAN;
	if (detector_of_title(report->title) || job->clues.harm == HARM_WILD)
		return report_flavor(report);
	return FLAVOR_STOCK;
}

/* A patch is for the kernel that every command takes by default. */
static struct options best_options(const struct job *job)
{
	const char *release = job->letters.v->pasted.kernel;
	struct options options = *job->options;
	int fixed;

	if (!options.named_kernel && !options.patches.n && release)
		options.kernel.name = nearest_kernel(release);
	fixed = kernel_fixed_flavor(&options.kernel);
	if (fixed == NONE)
		options.kernel.flavor = flavor_to_try(job);
	options.auto_flavor = false;
	return options;
}

/* With no --out it goes into the working directory, and replaces nothing. */
static char *unused_name(const struct job *job)
{
	__autofree char *stem =
		plain_name(*job->clues.culprit ? job->clues.culprit : "report");
	char *name = xstrdup(stem);

	for (int copy = 2; !job->options->out; copy++) {
		__autofree char *path = xasprintf("%s.race", name);

		if (!file_exists(path))
			break;
		free(name);
		name = xasprintf("%s-%d", stem, copy);
	}
	return name;
}

static int save(struct job *job, const struct options *options,
		const struct kernel *kernel)
{
	struct finding *finding = job->suite->search.findings.v;
	__autofree char *name = finding->file ?
					xstrdup(finding->result->scenario) :
					unused_name(job);

	if ((options->out || !finding->file) &&
	    save_finding(options, kernel, finding, name))
		return -1;
	replace_text(&job->suite->aimed.file, finding->file);
	return 0;
}

/* Returns 0, or the status to exit with. */
static int try_kernel(struct job *job, const struct options *options,
		      struct kernel *kernel, double seconds)
{
	__cleanup(campaign_free) struct campaign campaign = {};
	__autokernel struct kernel *tracer = NULL;
	struct options stock = *options;
	struct suite *suite = job->suite;

	if (kernel->flavor == FLAVOR_KMSAN)
		tracer = stock_image_for(&stock);
	if (catalogue_learn_kernel(&job->catalogue, kernel))
		return EXIT_HARNESS;
	find_origins(&job->clues, kernel->source);
	judge_reach(&suite->aimed, &job->catalogue, &job->clues);
	replace_text(&suite->kernel, kernel->release);
	if (!suite->aimed.in_reach && !job->program)
		return 0;
	campaign = campaign_for(options, kernel, seconds);
	campaign.tracer = tracer;
	if (reproduce_on(&campaign, &job->catalogue, &job->clues, job->program,
			 suite))
		return EXIT_HARNESS;
	suite->search.seconds += now() - campaign.start;
	return suite->aimed.reproduced && save(job, options, kernel) ?
		       EXIT_HARNESS :
		       0;
}

/* Most bugs are older than their reports, and a bare stack may need no sanitizer. */
static bool has_quick_try(const struct job *job, const struct options *best)
{
	if (kernel_fixed_flavor(&job->options->kernel) == NONE &&
	    !*job->clues.title)
		return true;
	return best->kernel.flavor == FLAVOR_STOCK &&
	       !job->options->named_kernel && !kernel_has_image(&best->kernel);
}

/* A patch that Debian's image cannot take needs a build, which may as well have KASAN. */
static struct kernel *get_best_kernel(const struct job *job,
				      struct options *best, int *status)
{
	if (best->kernel.flavor == FLAVOR_STOCK &&
	    job->options->kernel.flavor == NONE &&
	    kernel_has_image(&best->kernel)) {
		struct kernel *image = stock_image_for(best);

		if (image)
			return image;
		best->kernel.flavor = FLAVOR_KASAN;
	}
	return kernel_for(best, NULL, status);
}

static int search(struct job *job)
{
	struct options best = best_options(job), quick = *job->options;
	__autokernel struct kernel *kernel = NULL;
	double budget = budget_of(job->options);
	struct aimed *aimed = &job->suite->aimed;
	int status = 0;

	if (has_quick_try(job, &best))
		kernel = stock_image_for(&quick);
	if (kernel) {
		status = try_kernel(job, &quick, kernel, budget * QUICK_SHARE);
		if (status || aimed->reproduced || !aimed->in_reach)
			return status;
		budget *= 1 - QUICK_SHARE;
		kernel_free(take_over(&kernel));
	}
	kernel = get_best_kernel(job, &best, &status);
	return kernel ? try_kernel(job, &best, kernel, budget) : status;
}

static int publish(const struct job *job)
{
	const struct options *options = job->options;
	__autobuf struct buf text = {};

	if (options->out && out_save_suite(options->out, job->suite))
		return -1;
	if (streq(options->format, "mail"))
		return print_reply(options, job->suite, NULL, job->letters.v);
	render_reproduction(&text, job->suite);
	return print_either(options, &suite_codec, job->suite, &text);
}

/* No kernel is built for a bug that needs hardware. */
static bool needs_hardware(const struct aimed *aimed)
{
	return !aimed->in_reach && aimed->unreached.n &&
	       aimed->unreached.v->why <= ABSENCE_MODULE;
}

int cmd_reproduce(const struct options *options)
{
	__cleanup(free_job) struct job job = { options };
	struct aimed *aimed;
	int status;

	if (letters_read(&job.letters, options->args.v[0], false) ||
	    (options->out && make_directories(options->out)))
		return EXIT_USAGE;
	if (job.letters.n > 1)
		progress("taking the first of %zu mails with a report",
			 job.letters.n);
	job.program = options->repro ? program_prepare(options->repro) : NULL;
	if (options->repro && !job.program)
		return EXIT_USAGE;
	status = catalogue_read(&job.catalogue);
	if (status)
		return status;
	clues_of_pasted(&job.clues, &job.letters.v->pasted);
	job.suite = aimed_suite(options);
	aimed = &job.suite->aimed;
	aimed->is_reproduction = true;
	aimed->title = xstrdup(job.clues.title);
	aimed->file = xstrdup("");
	judge_reach(aimed, &job.catalogue, &job.clues);
	status = needs_hardware(aimed) ? 0 : search(&job);
	if (status)
		return status;
	return publish(&job) ? EXIT_HARNESS : aimed_exit_status(job.suite);
}
