// SPDX-License-Identifier: GPL-2.0
/* For libFuzzer: each input as every kind of file that users write. */
#include <stdlib.h>

#include "result/known.h"
#include "util/file.h"
#include "vm/kernel/config.h"
#include "vm/kernel/patch.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static void fuzz_known_bugs(const struct buf *text)
{
	__cleanup(known_free) struct known_list known = {};
	DEFINE_SCRATCH_FILE(file);

	if (scratch_open(&file, text))
		abort();
	known_read(&known, file.path);
	vec_for_each(bug, &known)
		wildcard_match(bug->title, "WARNING in rdma_resolve_addr");
}

static void fuzz_scenario(const char *text)
{
	__autoscenario struct scenario *scenario =
		scenario_parse("x.race", text);

	if (!scenario && !skip_prefix(last_failure(), "x.race:"))
		abort();
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	__autostrv struct strv files = {};
	__autobuf struct buf text = {};

	fail_silently(true);
	buf_add(&text, data, size);
	fuzz_known_bugs(&text);
	if (normalise_text("x.race", &text))
		return 0;
	fuzz_scenario(text.data);
	patch_files("x.patch", text.data, 1, &files);
	config_flavor(text.data);
	return 0;
}
