// SPDX-License-Identifier: GPL-2.0
#include <stdlib.h>
#include <string.h>

#include "util/file.h"
#include "vm/kernel/config.h"

static char *fragment_path(const char *name)
{
	__autofree char *relative = xasprintf("vm/config/%s.config", name);

	return data_path(relative);
}

/* Comments are left out, so that editing one rebuilds no kernel. */
int config_add_fragment(struct buf *config, const char *name)
{
	__autofree char *path = fragment_path(name);
	__autostrv struct strv lines = {};
	__autobuf struct buf text = {};

	if (read_file(path, &text))
		return -1;
	strv_split(&lines, buf_str(&text), "\n");
	strv_for_each(line, &lines)
		if (**line != '#' || skip_prefix(*line, "# CONFIG_"))
			buf_printf(config, "%s\n", *line);
	return 0;
}

int config_check(const char *config, const char *fragment, const char *origin)
{
	__autofree char *path = fragment_path(fragment);
	__autostrv struct strv lines = {};
	__autobuf struct buf missing = {};
	__autobuf struct buf text = {};

	if (config_add_fragment(&text, fragment))
		return -1;
	strv_split(&lines, buf_str(&text), "\n");
	strv_for_each(line, &lines) {
		const char *option = skip_prefix(*line, "CONFIG_");
		__autofree char *name =
			option ? xstrndup(option, strcspn(option, "=")) : NULL;

		if (name && !config_value(config, name))
			buf_printf(&missing, "\n    %s", *line);
	}
	if (!missing.len)
		return 0;
	return fail_at(
		origin, 0,
		"the kernel lacks these options:%s\n%s has them all; scripts/kconfig/merge_config.sh can add it",
		missing.data, path);
}
