// SPDX-License-Identifier: GPL-2.0
/* For libFuzzer: each input as saved results, and those in every format. */
#include <stdlib.h>

#include "render/render.h"
#include "util/file.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static void render_everything(const struct suite *suite)
{
	__autostrv struct strv formats = {};
	__autobuf struct buf out = {};

	strv_split(&formats, RESULT_FORMATS, "|");
	strv_for_each(format, &formats)
		render_suite(&out, *format, suite);
	render_index(&out, suite);
	for_each_result(result, suite) {
		render_perfetto(&out, result);
		render_timeline(&out, result);
	}
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	__autosuite struct suite *suite = NULL;
	__autobuf struct buf text = {};
	DEFINE_SCRATCH_FILE(file);

	fail_silently(true);
	buf_add(&text, data, size);
	if (scratch_open(&file, &text))
		abort();
	suite = suite_load(file.path);
	if (suite)
		render_everything(suite);
	return 0;
}
