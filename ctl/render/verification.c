// SPDX-License-Identifier: GPL-2.0
/* The text of "verify". */
#include "render/render.h"

void render_verification(struct buf *out, const struct suite *suite)
{
	const struct verification *verification = &suite->verification;
	const struct result *counterexample = verification->counterexample;

	for (size_t side = 0; side < suite->results.n; side++) {
		buf_printf(out, "=== %s the fix\n\n",
			   side ? "After" : "Before");
		render_transcript(out, suite->results.v[side]);
	}
	if (counterexample) {
		buf_puts(out, "=== After the fix, this scenario\n\n");
		put_lines(out, "    ", counterexample->text ?: "");
		buf_puts(out, "\n");
		render_transcript(out, counterexample);
	}
	if (verification->proven)
		buf_puts(out, "=== Proven. For the commit message:\n\n");
	put_lines(out, "", verification->conclusion);
}
