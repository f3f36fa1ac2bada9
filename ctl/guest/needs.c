// SPDX-License-Identifier: GPL-2.0
/* Whether this kernel has what a scenario needs. */
#include <stdlib.h>
#include <string.h>
#include <sys/mount.h>
#include <sys/utsname.h>
#include <unistd.h>

#include "guest/agent.h"
#include "guest/runner.h"
#include "scenario/kconfig.h"
#include "scenario/provider.h"
#include "util/file.h"
#include "util/spawn.h"

const char *running_config(void)
{
	static struct buf config;
	__autofree char *path = NULL;
	struct utsname name;

	if (config.len || uname(&name))
		return buf_str(&config);
	path = xasprintf("/boot/config-%s", name.release);
	if (try_read_file(getenv("RXERACE_KERNEL_CONFIG") ?: path, &config))
		capture(ARGV("zcat", "/proc/config.gz"), &config);
	return buf_str(&config);
}

bool module_is_loaded(const char *name)
{
	__autofree char *path = xasprintf("/sys/module/%s", name);

	replace_char(path, '-', '_');
	return file_exists(path);
}

bool load_module(const char *name)
{
	return module_is_loaded(name) || !capture(ARGV("modprobe", name), NULL);
}

bool engine_has(const char *feature)
{
	__autostrv struct strv features = {};
	__autobuf struct buf text = {};

	try_read_file(ENGINE_DIR "/features", &text);
	strv_split(&features, buf_str(&text), "\n");
	return strv_has(&features, feature);
}

static bool has_file(const char *name)
{
	__autofree char *program = find_program(name);

	return file_exists(name) || (program && !strchr(name, '/'));
}

static char *why_no_config(const struct need *need)
{
	const char *config = running_config();

	if (!*config)
		return xstrdup(
			"the kernel's config, which is in neither /boot nor /proc/config.gz");
	if (need->kind == NEED_CONFIG)
		return config_value(config, need->name) ?
			       NULL :
			       xasprintf("CONFIG_%s", need->name);
	return (int)config_flavor(config) == flavor_by_name(need->name) ?
		       NULL :
		       xasprintf("--flavor %s", need->name);
}

/* What is lacking, or NULL. */
static char *why_unmet(const struct need *need)
{
	switch (need->kind) {
	case NEED_MODULE:
		return load_module(need->name) ?
			       NULL :
			       xasprintf("the module %s", need->name);
	case NEED_LOADABLE:
		return module_is_built_in(need->name) ?
			       xasprintf("%s as a module, and it is built in",
					 need->name) :
			       NULL;
	case NEED_CPUS:
		return sysconf(_SC_NPROCESSORS_ONLN) >=
				       strtol(need->name, NULL, 10) ?
			       NULL :
			       xasprintf("--cpus %s", need->name);
	case NEED_DEVICE_POINTS:
		return load_module(DEFAULT_PROVIDER->module) &&
				       engine_has("device_points") ?
			       NULL :
			       xasprintf("device points, which stock %s lacks",
					 DEFAULT_PROVIDER->link_type);
	case NEED_FILE:
		return has_file(need->name) ?
			       NULL :
			       xasprintf("the file %s", need->name);
	default:
		return why_no_config(need);
	}
}

/* A guest of ours was booted with them. Any other kernel may lack them. */
static bool has_boot_options(struct runner *runner)
{
	__autobuf struct buf line = {};

	if (!runner->is_new || !runner->scenario->boot.n)
		return true;
	buf_puts(&line, " ");
	try_read_file("/proc/cmdline", &line);
	line.data[line.len - 1] = ' ';
	strv_for_each(option, &runner->scenario->boot) {
		__autofree char *word = xasprintf(" %s ", *option);

		if (!strstr(line.data, word)) {
			report_problem(runner, VERDICT_SKIPPED, 0,
				       "needs the boot option %s", *option);
			return false;
		}
	}
	return true;
}

bool needs_met(struct runner *runner)
{
	if (!has_boot_options(runner))
		return false;
	vec_for_each(need, &runner->scenario->needs) {
		/* From one run to the next, only a module can go. */
		bool known = !runner->is_new && need->kind != NEED_MODULE;
		__autofree char *lacking = known ? NULL : why_unmet(need);

		if (lacking) {
			report_problem(runner, VERDICT_SKIPPED, need->line,
				       "needs %s", lacking);
			return false;
		}
	}
	/* A module may have brought configfs. It does no harm if this fails. */
	if (scenario_flags(runner->scenario) & OP_SOILS_GUEST)
		mount("configfs", CONFIGFS_DIR, "configfs", 0, NULL);
	return points_can_be_named(runner);
}

enum flavor running_flavor(void)
{
	return config_flavor(running_config());
}
