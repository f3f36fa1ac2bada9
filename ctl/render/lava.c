// SPDX-License-Identifier: GPL-2.0
/* The lines that a LAVA job turns into test cases. */
#include <stdlib.h>

#include "render/render.h"

static const char *const words[GRADE_COUNT] = {
	[GRADE_PASS] = "pass", [GRADE_KNOWN] = "pass", [GRADE_FAIL] = "fail",
	[GRADE_MISS] = "fail", [GRADE_ERROR] = "fail", [GRADE_SKIP] = "skip",
};

void lava_result(struct buf *out, const struct suite *suite,
		 const struct result *result, size_t number)
{
	__autofree char *name = result_name(result);

	buf_printf(out, "%s %s\n", name, words[grade_of(suite, result)]);
	/* A LAVA result has no comment, so this is a test case of its own. */
	if (result->blind)
		buf_printf(out, "%s.blind skip\n", name);
}
