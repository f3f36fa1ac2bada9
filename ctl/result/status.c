// SPDX-License-Identifier: GPL-2.0
/* From results to an exit status. */
#include "result/suite.h"

int harness_status(enum exit_mode mode)
{
	return mode == EXIT_FOR_BISECT ? EXIT_BISECT_SKIP : EXIT_HARNESS;
}

static bool kernel_failed(const struct result *result, enum exit_mode mode)
{
	const long long *runs = result->verdicts;
	bool other = runs[VERDICT_UNEXPECTED] || runs[VERDICT_HUNG];

	if (mode == EXIT_EXPECT_BUG)
		return other || runs[VERDICT_CLEAN];
	return (other || runs[VERDICT_REPRODUCED]) &&
	       result->known != KNOWN_OPEN;
}

int result_exit_status(const struct result *result, enum exit_mode mode)
{
	if (kernel_failed(result, mode))
		return EXIT_KERNEL;
	if (result->verdict >= VERDICT_MISSED)
		return harness_status(mode);
	if (result->verdict == VERDICT_SKIPPED)
		return mode == EXIT_FOR_BISECT ? EXIT_BISECT_SKIP :
						 EXIT_SKIPPED;
	return EXIT_CLEAN;
}

int suite_exit_status(const struct suite *suite, enum exit_mode mode)
{
	int status = suite->results.n ? EXIT_SKIPPED : EXIT_CLEAN;

	for_each_result(result, suite) {
		int own = result_exit_status(result, mode);

		if (own == EXIT_KERNEL)
			return own;
		if (own == harness_status(mode) || status == EXIT_SKIPPED)
			status = own;
	}
	return status;
}

int verification_exit_status(const struct verification *verification)
{
	if (verification->proven)
		return EXIT_CLEAN;
	return verification->inconclusive ? EXIT_HARNESS : EXIT_KERNEL;
}

int aimed_exit_status(const struct suite *suite)
{
	const struct aimed *aimed = &suite->aimed;

	if (aimed->is_reproduction ? aimed->reproduced :
				     suite->search.findings.n)
		return aimed->is_reproduction ? EXIT_CLEAN : EXIT_KERNEL;
	if (aimed->failed)
		return EXIT_HARNESS;
	if (!aimed->in_reach)
		return EXIT_SKIPPED;
	return aimed->is_reproduction ? EXIT_KERNEL : EXIT_CLEAN;
}
