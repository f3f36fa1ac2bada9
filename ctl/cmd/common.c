// SPDX-License-Identifier: GPL-2.0
/* What several commands do before they begin. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "cmd/cmd.h"
#include "util/file.h"

static char *shipped_dir(const char *kind)
{
	__autofree char *relative = xasprintf("tests/%s", kind);
	const char *chosen = getenv("RXERACE_SCENARIOS");

	return chosen && streq(kind, SHIPPED_RACES) ? xstrdup(chosen) :
						      data_path(relative);
}

static void add_directory(struct strv *paths, const char *dir)
{
	__autostrv struct strv names = {};

	list_directory(&names, dir, ".race");
	strv_for_each(name, &names)
		strv_addf(paths, "%s%s%s", dir, ends_with(dir, "/") ? "" : "/",
			  *name);
}

static int add_by_name(struct strv *paths, const char *name)
{
	static const char *const kinds[] = { SHIPPED_RACES, SHIPPED_WORKLOADS };
	__autofree char *file = xasprintf(
		"%s%s", name, ends_with(name, ".race") ? "" : ".race");
	__autostrv struct strv known = {};
	__autofree char *hint = NULL;

	for (size_t i = 0; i < ARRAY_SIZE(kinds); i++) {
		__autofree char *dir = shipped_dir(kinds[i]);

		list_directory(&known, dir, ".race");
		if (strv_has(&known, file)) {
			strv_addf(paths, "%s/%s", dir, file);
			return 0;
		}
	}
	if (file_exists(file)) {
		strv_add(paths, file);
		return 0;
	}
	strv_for_each(other, &known)
		*strrchr(*other, '.') = '\0';
	hint = did_you_mean(name, &known);
	return fail("no scenario or file named '%s'%s", name, hint);
}

static int add_paths(struct strv *paths, const char *name)
{
	size_t before = paths->n;

	if (!is_directory(name) && (strchr(name, '/') || file_exists(name))) {
		strv_add(paths, name);
		return 0;
	}
	if (is_directory(name))
		add_directory(paths, name);
	if (paths->n > before)
		return 0;
	return strchr(name, '/') ? fail_at(name, 0, "no .race file is there") :
				   add_by_name(paths, name);
}

static int scenarios_read(struct scenario_list *scenarios,
			  const struct strv *names, const char *kind)
{
	__autofree char *shipped = shipped_dir(kind);
	__autostrv struct strv paths = {};
	int err = 0;

	if (!names->n)
		add_directory(&paths, shipped);
	strv_for_each(name, names)
		err |= add_paths(&paths, *name);
	strv_for_each(path, &paths) {
		struct scenario *scenario = scenario_read(*path);

		if (!scenario) {
			err = -1;
			continue;
		}
		*vec_push(scenarios) = scenario;
		vec_for_each(warning, &scenario->warnings)
			fprintf(stderr, "%s:%d: warning: %s\n", *path,
				warning->line, warning->text);
	}
	return err;
}

static bool is_in_area(const struct scenario *scenario, const char *area)
{
	return scenario->area && strieq(scenario->area, area);
}

/* A misspelt area must not pass for one whose scenarios are all clean. */
static int check_area(const struct scenario_list *scenarios, const char *area)
{
	__autostrv struct strv known = {};
	__autofree char *all = NULL;

	vec_for_each(scenario, scenarios) {
		if (is_in_area(*scenario, area))
			return 0;
		if ((*scenario)->area)
			strv_add_unique(&known, (*scenario)->area);
	}
	all = strv_join(&known, ", ");
	return fail("no scenario is in the area '%s'%s%s", area,
		    known.n ? "; the areas are " : "", all);
}

int scenarios_choose(struct scenario_list *scenarios,
		     const struct options *options, const char *shipped)
{
	int err = scenarios_read(scenarios, &options->args, shipped);
	size_t kept = 0;

	strv_for_each(area, &options->areas)
		err |= check_area(scenarios, *area);
	vec_for_each(scenario, scenarios) {
		bool wanted = !options->areas.n;

		strv_for_each(area, &options->areas)
			wanted |= is_in_area(*scenario, *area);
		if (wanted)
			scenarios->v[kept++] = *scenario;
		else
			scenario_free(*scenario);
	}
	scenarios->n = kept;
	return err;
}

int scenario_read_one(struct scenario_list *scenarios, const struct strv *names)
{
	if (scenarios_read(scenarios, names, SHIPPED_RACES))
		return -1;
	return scenarios->n == 1 ? 0 : fail("this command takes one scenario");
}

void patches_for(struct strv *patches, const struct scenario *scenario,
		 bool unfix, const struct strv *more)
{
	if (unfix) {
		__autofree char *path =
			scenario_sibling(scenario, "unfix.patch");

		strv_add(patches, path);
	}
	strv_add_all(patches, more);
}

/* A finished build stays as it is, and a pass on it may be blind. */
struct kernel_options kernel_options_for(const struct options *options,
					 const struct scenario *scenario)
{
	struct kernel_options kernel = options->kernel;
	int fixed = kernel_fixed_flavor(&kernel);

	if (options->auto_flavor && scenario &&
	    (fixed == NONE || (kernel.config && fixed == FLAVOR_STOCK)))
		kernel.flavor = scenario_flavor(scenario, FLAVOR_STOCK);
	return kernel;
}

char *unfix_problem(const struct options *options,
		    const struct scenario *scenario, int *status)
{
	__autofree char *path = scenario_sibling(scenario, "unfix.patch");
	struct kernel_options kernel = kernel_options_for(options, scenario);
	enum patch_result result;

	*status = EXIT_SKIPPED;
	if (!file_exists(path))
		return xasprintf("there is no %s", base_name(path));
	result = kernel_try_patch(&kernel, path, status);
	if (result == PATCH_APPLIED)
		return NULL;
	if (result == PATCH_REFUSED)
		*status = EXIT_SKIPPED;
	return xstrdup(last_failure());
}

void announce_accelerator(void)
{
	static bool announced;

	if (!announced && kvm_unusable())
		progress("using emulation, not KVM: %s", kvm_unusable());
	else if (!announced)
		progress("using KVM");
	announced = true;
}

int add_needed_modules(const struct options *options, struct kernel *kernel,
		       const struct scenario *scenario)
{
	__autostrv struct strv modules = {};

	strv_add_all(&modules, &options->modules);
	if (scenario)
		scenario_modules(scenario, &modules);
	return modules_add(kernel, &modules);
}

struct kernel *kernel_for(const struct options *options,
			  const struct scenario *scenario, int *status)
{
	struct kernel_options chosen = kernel_options_for(options, scenario);
	__autostrv struct strv patches = {};
	struct kernel *kernel;

	if (options->unfix && !scenario) {
		*status = EXIT_USAGE;
		fail("--unfix needs a scenario; give its un-fix to --patch");
		return NULL;
	}
	patches_for(&patches, scenario, options->unfix, &options->patches);
	kernel = kernel_get(&chosen, &patches, status);
	if (kernel && add_needed_modules(options, kernel, scenario)) {
		*status = EXIT_HARNESS;
		kernel_free(kernel);
		return NULL;
	}
	if (kernel)
		announce_accelerator();
	return kernel;
}

bool in_shard(const struct options *options, size_t index)
{
	return (int)(index % options->shards) == options->shard - 1;
}

int print_out(const char *text)
{
	if (fputs(text, stdout) < 0 || fflush(stdout))
		return fail("cannot write the result: %m");
	return 0;
}
