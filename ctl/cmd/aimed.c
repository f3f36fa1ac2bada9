// SPDX-License-Identifier: GPL-2.0
/* What "triage", "reproduce" and "review" do alike. */
#include "cmd/aimed.h"

#define DEFAULT_BUDGET 300
#define DEFAULT_CONFIRMATIONS 5

int catalogue_read(struct catalogue *catalogue)
{
	if (scenarios_choose(&catalogue->scenarios, &(struct options){},
			     SHIPPED_RACES) ||
	    scenarios_choose(&catalogue->workloads, &(struct options){},
			     SHIPPED_WORKLOADS))
		return EXIT_USAGE;
	return catalogue_open(catalogue) ? EXIT_HARNESS : 0;
}

struct suite *aimed_suite(const struct options *options)
{
	struct suite *suite = suite_for(options, NULL, NULL);

	suite->version = xstrdup(RXERACE_VERSION);
	suite->is_search = true;
	suite->is_aimed = true;
	return suite;
}

double budget_of(const struct options *options)
{
	return options->budget ?: DEFAULT_BUDGET;
}

struct campaign campaign_for(const struct options *options,
			     struct kernel *kernel, double seconds)
{
	return (struct campaign){
		.kernel = kernel,
		.machine = options->machine,
		.jobs = options->jobs,
		.repeat = options->repeat ?: DEFAULT_CONFIRMATIONS,
		.shard = options->shard,
		.shards = options->shards,
		.start = now(),
		.deadline = now() + seconds,
	};
}

/* Debian's own image needs no build, but takes only patches to its modules. */
struct kernel *stock_image_for(struct options *options)
{
	struct kernel *kernel;
	int status;

	if (!kernel_has_image(&options->kernel))
		return NULL;
	options->kernel.flavor = FLAVOR_STOCK;
	fail_silently(true);
	kernel = kernel_for(options, NULL, &status);
	fail_silently(false);
	return kernel;
}
