// SPDX-License-Identifier: GPL-2.0
/* rxerace review */
#include <stdlib.h>

#include "campaign/review.h"
#include "cmd/aimed.h"
#include "render/render.h"
#include "util/file.h"

/* One flavor's kernels. The unpatched one is got only once something is drawn. */
struct pass {
	struct options options;
	struct kernel *patched;
	struct kernel *unpatched;
	bool has_asked;
};

struct job {
	const struct options *options;
	struct catalogue catalogue;
	struct review review;
	struct strv ids;
};

static void free_pass(struct pass *pass)
{
	kernel_free(pass->patched);
	kernel_free(pass->unpatched);
}

static void free_job(struct job *job)
{
	suite_cleanup(&job->review.suite);
	review_free(&job->review);
	catalogue_free(&job->catalogue);
	strv_free(&job->ids);
}

static struct kernel *get_unpatched(void *data)
{
	struct pass *pass = data;
	struct options options = pass->options;
	int status;

	options.patches = (struct strv){};
	if (!pass->has_asked)
		pass->unpatched = kernel_for(&options, NULL, &status);
	pass->has_asked = true;
	return pass->unpatched;
}

/* No two results may share an id, in one shard or in several. */
static char *new_id(struct job *job, const struct result *result,
		    bool is_written)
{
	__autofree char *name = plain_name(result->scenario);
	__autobuf struct buf id = {};

	buf_puts(&id, name);
	if (result->kernel && result->kernel->flavor != FLAVOR_STOCK)
		buf_printf(&id, "-%s", flavor_names[result->kernel->flavor]);
	if (is_written && job->options->shards > 1)
		buf_printf(&id, "-shard%d", job->options->shard);
	for (int number = 1;; number++) {
		char *numbered = is_written || number > 1 ?
					 xasprintf("%s-%d", id.data, number) :
					 xstrdup(id.data);

		if (!strv_has(&job->ids, numbered)) {
			strv_add(&job->ids, numbered);
			return numbered;
		}
		free(numbered);
	}
}

static int save_plain(struct job *job, const struct pass *pass,
		      struct result *result)
{
	__autoscenario struct scenario *scenario = NULL;

	result->id = new_id(job, result, false);
	if (!job->options->out)
		return 0;
	scenario = scenario_read(result->path);
	return !scenario ||
	       out_save_result(&pass->options, result, scenario, pass->patched);
}

/* What this pass has added has no id yet. */
static int save_pass(struct job *job, const struct pass *pass)
{
	struct suite *suite = job->review.suite;

	vec_for_each(finding, &suite->search.findings) {
		struct result *result = finding->result;

		if (result->id)
			continue;
		result->id = new_id(job, result, !finding->file);
		if (job->options->out &&
		    save_finding(&pass->options, pass->patched, finding,
				 result->id))
			return -1;
	}
	for_each_result(result, suite)
		if (!result->id && save_plain(job, pass, result))
			return -1;
	return 0;
}

/* Returns 0, or the status to exit with. */
static int take_pass(struct job *job, struct pass *pass, double seconds)
{
	__cleanup(campaign_free) struct campaign campaign = {};
	struct review *review = &job->review;

	if (catalogue_learn_kernel(&job->catalogue, pass->patched))
		return EXIT_HARNESS;
	if (!*review->suite->kernel) {
		replace_text(&review->suite->kernel, pass->patched->release);
		review_begin(review, pass->patched);
	}
	review->data = pass;
	campaign = campaign_for(&pass->options, pass->patched, seconds);
	review_on(review, &campaign);
	review->suite->search.seconds += now() - campaign.start;
	return save_pass(job, pass) ? EXIT_HARNESS : 0;
}

/* Only KASAN shows most bugs, but a stock kernel tries ten times the places. */
static int review_flavors(struct job *job)
{
	__cleanup(free_pass) struct pass quick = { *job->options };
	__cleanup(free_pass) struct pass full = { *job->options };
	bool is_free = kernel_fixed_flavor(&job->options->kernel) == NONE;
	struct suite *suite = job->review.suite;
	double budget = budget_of(job->options);
	int status = 0;

	quick.patched = is_free ? stock_image_for(&quick.options) : NULL;
	if (quick.patched) {
		job->review.flavor_left = FLAVOR_KASAN;
		status = take_pass(job, &quick, budget * QUICK_SHARE);
		if (status || !suite->aimed.workloads.n ||
		    (job->options->first && suite->search.findings.n))
			return status;
		budget *= 1 - QUICK_SHARE;
	}
	job->review.flavor_left = NONE;
	if (is_free)
		full.options.kernel.flavor = FLAVOR_KASAN;
	full.patched = kernel_for(&full.options, NULL, &status);
	return full.patched ? take_pass(job, &full, budget) : status;
}

static int publish(const struct options *options, const struct suite *suite)
{
	__autobuf struct buf text = {};

	if (options->out && out_save_suite(options->out, suite))
		return -1;
	if (streq(options->format, "mail"))
		return print_reply(options, suite, NULL, NULL);
	render_suite(&text, options->format, suite);
	return print_out(buf_str(&text));
}

int cmd_review(const struct options *options)
{
	__cleanup(free_job) struct job job = {
		.options = options,
		.review = { &job.catalogue, aimed_suite(options), get_unpatched,
			    .first = options->first },
	};
	struct suite *suite = job.review.suite;
	int status;

	if (!options->patches.n) {
		fail("there is nothing to review: give --patch");
		return EXIT_USAGE;
	}
	if (options->out && make_directories(options->out))
		return EXIT_USAGE;
	status = catalogue_read(&job.catalogue) ?: review_flavors(&job);
	if (status)
		return status;
	review_end(&job.review);
	suite->is_run = true;
	suite->auto_flavor = true;
	suite->sharding =
		(struct sharding){ 0, options->shard, options->shards };
	return publish(options, suite) ? EXIT_HARNESS :
					 aimed_exit_status(suite);
}
