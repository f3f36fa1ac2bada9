// SPDX-License-Identifier: GPL-2.0
/* rxerace verify: a scenario before and after a fix. */
#include <stdlib.h>
#include <string.h>

#include "cmd/cmd.h"
#include "proof/proof.h"
#include "render/render.h"
#include "util/file.h"

#define DEFAULT_RUNS 20
#define EXHIBIT_ID "counterexample"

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

/* With no patch, the fix is the removal of the scenario's un-fix. */
static int get_kernels(struct proof *proof, struct options options)
{
	bool has_patch = options.patches.n;
	__autofree char *problem = NULL;
	int status = 0;

	options.auto_flavor |= kernel_fixed_flavor(&options.kernel) == NONE;
	if (!has_patch || options.unfix)
		problem = unfix_problem(&options, proof->scenario, &status);
	if (problem) {
		fail("nothing to verify: give --patch, or an un-fix that applies (%.*s)",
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

static void describe_checks(struct json_object *suite,
			    const struct proof *proof)
{
	set_strings(suite, "shared", &proof->shared);
	set_int(suite, "compared", (long long)proof->compared);
	set(suite, "sweeps", json_object_new_array());
	vec_for_each(race, &proof->races) {
		struct json_object *sweep =
			append(suite, "sweeps", json_object_new_object());

		set_int(sweep, "line", race->step->line);
		set_int(sweep, "places", (long long)race->places);
		set_int(sweep, "raced", (long long)race->raced);
	}
	if (!proof->exhibit)
		return;
	set_text(proof->exhibit_result, "id", EXHIBIT_ID);
	set_text(proof->exhibit_result, "text", proof->exhibit->text);
	set(suite, EXHIBIT_ID, json_object_get(proof->exhibit_result));
}

static struct json_object *conclude(const struct proof *proof,
				    const struct options *options)
{
	struct json_object *suite = suite_new(), *parting = find_parting(proof);
	__autofree char *text = write_conclusion(proof, parting);

	set_text(suite, "kernel", proof->kernels[AFTER]->release);
	set_strings(suite, "command", &options->words);
	set_text(suite, "scenario", proof->scenario->name);
	set_bool(suite, "proven", proof->state == PROOF_HOLDS);
	if (proof->state == PROOF_UNFINISHED)
		set_bool(suite, "inconclusive", true);
	set_text(suite, "conclusion", text);
	set(suite, "parting", parting);
	describe_checks(suite, proof);
	for (int side = 0; side < SIDES; side++)
		append(suite, "results", json_object_get(proof->results[side]));
	return suite;
}

static void render_proof(struct buf *out, const struct proof *proof,
			 struct json_object *suite)
{
	for (int side = 0; side < SIDES; side++) {
		buf_printf(out, "=== %s the fix\n\n",
			   side ? "After" : "Before");
		render_transcript(out, proof->results[side]);
	}
	if (proof->exhibit) {
		buf_puts(out, "=== After the fix, this scenario\n\n");
		put_lines(out, "    ", proof->exhibit->text);
		buf_puts(out, "\n");
		render_transcript(out, proof->exhibit_result);
	}
	if (proof->state == PROOF_HOLDS)
		buf_puts(out, "=== Proven. For the commit message:\n\n");
	put_lines(out, "", get_text(suite, "conclusion"));
}

static int save(const struct proof *proof, const struct options *options,
		struct json_object *suite)
{
	for (int side = 0; side < SIDES; side++)
		if (out_save_result(options, proof->results[side],
				    proof->scenario, proof->kernels[side]))
			return -1;
	if (proof->exhibit &&
	    out_save_result(options, proof->exhibit_result, proof->exhibit,
			    proof->kernels[AFTER]))
		return -1;
	return out_save_suite(options->out, suite);
}

static int publish(const struct proof *proof, const struct options *options,
		   struct json_object *suite)
{
	__autobuf struct buf out = {};

	if (streq(options->format, "json"))
		buf_printf(&out, "%s\n", json_pretty(suite));
	else
		render_proof(&out, proof, suite);
	return print_out(out.data) ||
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
	__autojson struct json_object *suite = NULL;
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
	suite = conclude(&proof, options);
	return publish(&proof, options, suite) ? EXIT_HARNESS :
						 proof_exit_status(suite);
}
