// SPDX-License-Identifier: GPL-2.0
/* What several commands do once they have an answer. */
#include <stdlib.h>

#include "cmd/cmd.h"

struct suite *suite_for(const struct options *options,
			const struct kernel *kernel,
			const struct scenario *scenario)
{
	struct suite *suite = suite_new();

	strv_add_all(&suite->command, &options->words);
	if (kernel)
		replace_text(&suite->kernel, kernel->release);
	if (scenario)
		suite->scenario = xstrdup(scenario->name);
	return suite;
}

int print_either(const struct options *options, const struct codec *codec,
		 const void *object, const struct buf *text)
{
	__autofree char *json = streq(options->format, "json") ?
					codec_pretty(codec, object) :
					NULL;

	return print_out(json ?: buf_str(text));
}
