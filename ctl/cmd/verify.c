// SPDX-License-Identifier: GPL-2.0
/* rxerace verify: a scenario before and after a fix. */
#include <stdlib.h>
#include <string.h>

#include "cmd/aimed.h"
#include "proof/proof.h"
#include "render/render.h"
#include "util/file.h"

#define DEFAULT_RUNS 20

/* The KMSAN flavor has no function tracer, so its places come from stock. */
static int get_tracer(struct proof *proof, struct options options)
{
	const struct kernel *kernel = proof->kernels[AFTER];
	int status = 0;

	if (kernel->flavor != FLAVOR_KMSAN || !kernel->build ||
	    !kernel->build->tiny || !proof->scenario->points.n)
		return 0;
	options.auto_flavor = false;
	options.kernel.flavor = FLAVOR_STOCK;
	proof->tracer = kernel_for(&options, proof->scenario, &status);
	return status;
}

/* Any --patch is on both sides. */
static int get_reverted(struct proof *proof, struct options options)
{
	struct kernel_options chosen =
		kernel_options_for(&options, proof->scenario);
	__autostrv struct strv patches = {};
	__autofree char *unfix = NULL;
	int status = 0;

	if (options.unfix) {
		fail("--revert and --unfix do not go together");
		return EXIT_USAGE;
	}
	unfix = kernel_write_unfix(&chosen, &options.patches, &options.reverts,
				   &status);
	if (!unfix)
		return status;
	proof->kernels[AFTER] = kernel_for(&options, proof->scenario, &status);
	if (!proof->kernels[AFTER])
		return status;
	status = get_tracer(proof, options);
	if (status)
		return status;
	strv_add_all(&patches, &options.patches);
	strv_add(&patches, unfix);
	options.patches = patches;
	proof->kernels[BEFORE] = kernel_for(&options, proof->scenario, &status);
	return status;
}

/* With no patch, the fix is the removal of the scenario's un-fix. */
static int get_kernels(struct proof *proof, struct options options)
{
	bool has_patch = options.patches.n;
	__autofree char *problem = NULL;
	int status = 0;

	options.auto_flavor |= kernel_fixed_flavor(&options.kernel) == NONE;
	if (options.reverts.n)
		return get_reverted(proof, options);
	if (!has_patch || options.unfix)
		problem = unfix_problem(&options, proof->scenario, &status);
	if (problem) {
		fail("nothing to verify: give --patch, --revert, or an un-fix that applies (%.*s)",
		     (int)strcspn(problem, "\n"), problem);
		return status == EXIT_SKIPPED ? EXIT_USAGE : status;
	}

	options.unfix &= has_patch;
	proof->kernels[AFTER] = kernel_for(&options, proof->scenario, &status);
	status = status ?: get_tracer(proof, options);
	if (status)
		return status;
	options.unfix |= !has_patch;
	options.patches = (struct strv){};
	proof->kernels[BEFORE] = kernel_for(&options, proof->scenario, &status);
	return status;
}

static int save(const struct proof *proof, const struct options *options,
		const struct suite *suite)
{
	const struct result *counterexample =
		suite->verification.counterexample;

	for (int side = 0; side < SIDES; side++)
		if (out_save_result(options, suite->results.v[side],
				    proof->scenario, proof->kernels[side]))
			return -1;
	if (counterexample &&
	    out_save_result(options, counterexample, proof->exhibit,
			    proof->kernels[AFTER]))
		return -1;
	return out_save_suite(options->out, suite);
}

static int publish(const struct proof *proof, const struct options *options,
		   const struct suite *suite)
{
	__autobuf struct buf text = {};

	render_verification(&text, suite);
	return (streq(options->format, "mail") ?
			print_reply(options, suite, proof->scenario, NULL) :
			print_either(options, &suite_codec, suite, &text)) ||
	       (options->out && save(proof, options, suite));
}

int cmd_verify(const struct options *options)
{
	__cleanup(scenarios_free) struct scenario_list scenarios = {};
	__cleanup(proof_free) struct proof proof = {
		.machine = options->machine,
		.repeat = options->repeat ?: DEFAULT_RUNS,
		.jobs = options->jobs,
	};
	__autosuite struct suite *suite = NULL;
	int status;

	if (scenario_read_one(&scenarios, &options->args))
		return EXIT_USAGE;
	proof.scenario = scenarios.v[0];
	if (!proof.scenario->bugs.n) {
		fail_at(proof.scenario->path, 0,
			"there is no 'bug' line, so nothing can reproduce");
		return EXIT_USAGE;
	}
	status = get_kernels(&proof, *options);
	if (status)
		return status;
	proof_run(&proof);
	suite = suite_for(options, proof.kernels[AFTER], proof.scenario);
	proof_conclude(&proof, suite);
	if (publish(&proof, options, suite))
		return EXIT_HARNESS;
	return verification_exit_status(&suite->verification);
}
