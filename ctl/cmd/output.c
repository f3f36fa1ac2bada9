// SPDX-License-Identifier: GPL-2.0
/* What several commands do once they have an answer. */
#include <stdlib.h>
#include <string.h>

#include "cmd/cmd.h"
#include "util/file.h"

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

/* A scenario finds its files beside itself. One that is there already is left alone. */
static int copy_needed_files(const struct scenario *scenario, const char *from)
{
	__autofree char *source = dir_name(from);
	__autofree char *dir = dir_name(scenario->path);

	vec_for_each(need, &scenario->needs) {
		__autofree char *old = xasprintf("%s/%s", source, need->name);
		__autofree char *new = xasprintf("%s/%s", dir, need->name);

		if (need->kind == NEED_FILE && !strchr(need->name, '/') &&
		    file_exists(old) && !file_exists(new) &&
		    copy_file(old, new))
			return -1;
	}
	return 0;
}

int save_finding(const struct options *options, const struct kernel *kernel,
		 struct finding *finding, const char *name)
{
	__autofree char *path = xasprintf("%s%s%s.race", options->out ?: "",
					  options->out ? "/" : "", name);
	__autoscenario struct scenario *scenario =
		scenario_parse(path, finding->text);
	struct result *result = finding->result;

	if (!scenario || write_text(path, scenario->text) ||
	    copy_needed_files(scenario, result->path))
		return -1;
	replace_text(&finding->file, path);
	replace_text(&result->id, scenario->name);
	replace_text(&result->scenario, scenario->name);
	replace_text(&result->path, path);
	return options->out ?
		       out_save_result(options, result, scenario, kernel) :
		       0;
}
