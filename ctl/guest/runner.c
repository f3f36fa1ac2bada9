// SPDX-License-Identifier: GPL-2.0
/* One run from set-up to clean-up. */
#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/sysinfo.h>
#include <unistd.h>

#include "guest/audit.h"
#include "util/file.h"

int runner_open(struct runner *runner)
{
	runner->calls = -1;
	runner->order = -1;
	runner->control = open(ENGINE_DIR "/control", O_RDWR | O_CLOEXEC);
	runner->trace = open(ENGINE_DIR "/trace", O_RDONLY | O_CLOEXEC);
	if (runner->control < 0 || runner->trace < 0)
		return fail(
			"cannot open " ENGINE_DIR
			": %m. This needs root, debugfs and rxerace.ko, in a guest.");
	runner->audit = open(ENGINE_DIR "/audit", O_RDONLY | O_CLOEXEC);
	if (runner->audit < 0)
		return fail(
			"cannot open " ENGINE_DIR
			"/audit: %m. Is rxerace.ko from this version of rxerace?");
	runner->taint = open("/proc/sys/kernel/tainted", O_RDONLY | O_CLOEXEC);
	if (runner->taint < 0)
		return fail("cannot open /proc/sys/kernel/tainted: %m");
	runner->baseline.flushes_frees = engine_has("flush_frees");
	runner->kmsg = kmsg_open();
	return runner->kmsg < 0 ? -1 : 0;
}

void runner_close_engine(struct runner *runner)
{
	order_free(runner);
	close_fd(&runner->control);
	close_fd(&runner->trace);
	close_fd(&runner->audit);
}

static void read_overflows(struct buf *count)
{
	try_read_file(ENGINE_DIR "/overflows", count);
}

/* The RDMA core, the modules that use it, and the others that were needed. */
static void start_recording(struct runner *runner, bool first_calls)
{
	__autostrv struct strv modules = {};
	__autofree char *names = NULL;

	list_directory(&modules, "/sys/module/ib_core/holders", "");
	strv_add(&modules, "ib_core");
	scenario_modules(runner->scenario, &modules);
	if (strv_has(&modules, "rds_rdma"))
		strv_add(&modules, "rds");
	names = strv_join(&modules, " ");

	if (!file_exists("/sys/module/ib_core/holders") ||
	    engine_command(runner, "%s %s", first_calls ? "reach" : "record",
			   names)) {
		report_problem(
			runner, VERDICT_ERROR, 0,
			"listing calls needs the RDMA stack as modules, and the options in vm/config/explore.config");
		runner->broken = true;
		return;
	}
	runner->calls = open(ENGINE_DIR "/calls", O_RDONLY | O_CLOEXEC);
}

static void take_steps(struct runner *runner, const struct run_request *request)
{
	const struct scenario *scenario = runner->scenario;

	vec_for_each(step, &scenario->steps)
		if (step->is_setup && !runner->broken)
			take_step(runner, step);
	/* Otherwise the last "device" line tells the host that set-up is over. */
	if (!scenario_setup_steps(scenario)) {
		tell_host(runner, MESSAGE_BEGUN);
		channel_flush(runner->channel);
	}
	if (request->record)
		start_recording(runner, request->first_calls);
	arm_awaited_points(runner);
	vec_for_each(step, &scenario->steps)
		if (!step->is_setup && !runner->broken)
			take_step(runner, step);
	if (runner->calls >= 0)
		engine_command(runner, "record %s",
			       request->record_again ? "pause" : "off");
	close_fd(&runner->calls);
}

/* No audit sees pages that the kernel leaks, but enough repeats would use all. */
static bool is_short_of_memory(void)
{
	struct sysinfo memory;

	return !sysinfo(&memory) && memory.freeram < memory.totalram / 4;
}

/* What is built in cannot be unloaded, and keeps the last run's state. */
static bool is_soiled(const struct runner *runner)
{
	__autostrv struct strv modules = {};

	vec_for_each(step, &runner->scenario->steps)
		if (step->op->flags & OP_SOILS_MODULE)
			strv_split(&modules, step->op->module, " ");
	strv_for_each(module, &modules)
		if (module_is_loaded(*module))
			return true;
	return scenario_flags(runner->scenario) & OP_SOILS_GUEST;
}

static bool set_stage(struct runner *runner)
{
	if (!runner->stage)
		runner->stage = stage_create(runner->scenario);
	if (!runner->stage || stage_start(runner->stage)) {
		report_fault(runner, 0, "%s", last_failure());
		return false;
	}
	if (take_over(&runner->is_new))
		prepare_points(runner);
	return true;
}

void runner_run(struct runner *runner, const struct run_request *request,
		struct done_facts *done)
{
	__autobuf struct buf overflows_before = {};
	__autobuf struct buf overflows = {};

	runner->detailed = request->detailed;
	if (request->warned)
		write_to_path("/sys/kernel/debug/clear_warn_once", "1");
	if (runner->scenario->order_is_free)
		order_free(runner);
	if (needs_met(runner) && set_stage(runner)) {
		if (!runner->scenario->order_is_free && !order_fix(runner))
			done->why_free = xstrdup(runner->refusal);
		read_overflows(&overflows_before);
		take_steps(runner, request);
		if (runner->broken)
			report_all_stacks(runner);
		clean_up(runner, request, done);
		await_aftermath(runner, done);
		read_overflows(&overflows);
		if (!streq(buf_str(&overflows), buf_str(&overflows_before)))
			report_problem(runner, VERDICT_ERROR, 0,
				       "too many tasks were at points at once");
		done->soiled = is_soiled(runner) || is_short_of_memory();
	}
}

static bool owns_netdevs(const struct runner *runner)
{
	for (size_t i = 0; i < runner->scenario->objects.n; i++)
		if (runner->stage->objects[i].owns_netdev)
			return true;
	return false;
}

void runner_clear_stage(struct runner *runner)
{
	if (!runner->stage)
		return;
	if (owns_netdevs(runner))
		remove_devices(runner, ORDER_REMOVE_EVERYTHING);
	stage_destroy(runner->stage);
	runner->stage = NULL;
}

bool runner_recast(struct runner *runner, struct scenario *scenario)
{
	if (!runner->is_variant || !runner->stage ||
	    !stage_recast(runner->stage, scenario))
		return false;
	forget_points(runner, scenario->points.n == 1);
	scenario_free(runner->scenario);
	runner->scenario = scenario;
	runner->is_new = true;
	return true;
}

void runner_unload(struct runner *runner)
{
	runner_clear_stage(runner);
	forget_points(runner, false);
	scenario_free(take_over(&runner->scenario));
}
