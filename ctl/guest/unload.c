// SPDX-License-Identifier: GPL-2.0
/* The modules under test: which they are, who holds them, and their unloading. */
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "guest/audit.h"
#include "util/file.h"

#define ENGINE_MODULE "rxerace"

/* The columns of /proc/modules. */
enum {
	NAME,
	SIZE,
	REFERENCES,
	HOLDERS,
	COLUMNS
};

void modules_read(struct module_list *modules)
{
	__autostrv struct strv lines = {};
	__autobuf struct buf text = {};

	try_read_file("/proc/modules", &text);
	strv_split(&lines, buf_str(&text), "\n");
	strv_for_each(line, &lines) {
		__autostrv struct strv column = {};
		struct loaded_module *module;

		strv_split(&column, *line, " ");
		if (column.n < COLUMNS)
			continue;
		module = vec_push(modules);
		module->name = xstrdup(column.v[NAME]);
		module->other_references =
			strtol(column.v[REFERENCES], NULL, 10);
		strv_split(&module->holders, column.v[HOLDERS], ",-");
		module->other_references -=
			(long)module->holders.n -
			strv_has(&module->holders, "[permanent]");
	}
}

static void modules_free(struct module_list *modules)
{
	vec_for_each(module, modules) {
		free(module->name);
		strv_free(&module->holders);
	}
	free(modules->v);
}

static const struct loaded_module *find(const struct module_list *modules,
					const char *name)
{
	vec_for_each(module, modules)
		if (streq(module->name, name))
			return module;
	return NULL;
}

static bool rests_on(const struct module_list *modules, const char *name,
		     const char *base_name)
{
	const struct loaded_module *base = find(modules, base_name);

	if (streq(name, base_name))
		return true;
	for (size_t i = 0; base && i < base->holders.n; i++)
		if (rests_on(modules, name, base->holders.v[i]))
			return true;
	return false;
}

/* The RDMA core, all that rests on it, and whatever the scenario brought in. */
static bool is_tested(const struct runner *runner,
		      const struct module_list *modules, const char *name)
{
	return !streq(name, ENGINE_MODULE) &&
	       (rests_on(modules, name, "ib_core") || streq(name, "dummy") ||
		!find(&runner->baseline.modules, name));
}

void list_tested_modules(const struct runner *runner, struct strv *names)
{
	__cleanup(modules_free) struct module_list modules = {};

	modules_read(&modules);
	vec_for_each(module, &modules)
		if (is_tested(runner, &modules, module->name))
			strv_add(names, module->name);
}

/* Unloading it might make a crash of a timer that was only slow. */
static bool has_pending_callback(const struct runner *runner, const char *name)
{
	__autofree char *tag = xasprintf(" [%s]", name);

	strv_for_each(callback, &runner->pending)
		if (ends_with(*callback, tag))
			return true;
	return false;
}

static bool unload(const char *name)
{
	return !syscall(SYS_delete_module, name, O_NONBLOCK);
}

/* The newest module is listed first, so most go in the first pass. */
void unload_tested_modules(const struct runner *runner)
{
	__autostrv struct strv names = {};
	bool progress = true;

	if (runner->control < 0)
		strv_add(&names, ENGINE_MODULE);
	list_tested_modules(runner, &names);
	while (progress) {
		progress = false;
		strv_for_each(name, &names) {
			if (**name && !has_pending_callback(runner, *name) &&
			    unload(*name)) {
				**name = '\0';
				progress = true;
			}
		}
	}
}

void report_held_modules(struct runner *runner)
{
	__cleanup(modules_free) struct module_list modules = {};

	modules_read(&modules);
	vec_for_each(module, &modules) {
		const struct loaded_module *old =
			find(&runner->baseline.modules, module->name);
		long extra = module->other_references -
			     (old ? old->other_references : 0);

		if (extra > 0 && is_tested(runner, &modules, module->name))
			report_left(runner, LEAK_MODULE, module->name, extra);
	}
}
