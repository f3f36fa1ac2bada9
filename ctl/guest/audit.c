// SPDX-License-Identifier: GPL-2.0
/*
 * The audit: taking down all that the scenario used, and naming what will not
 * go. On a kernel that is not ours, only what the scenario made is touched.
 */
#include <ftw.h>
#include <poll.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mount.h>
#include <sys/pidfd.h>
#include <sys/wait.h>
#include <unistd.h>

#include "guest/audit.h"
#include "scenario/detector.h"
#include "util/file.h"
#include "util/spawn.h"

#define CONFIGFS_DEPTH 16
#define LOOK_AGAIN_MS 500

void report_left(struct runner *runner, enum leak_kind kind, const char *name,
		 long count)
{
	tell_host(runner, MESSAGE_LEFT, .leak = { kind, name, count });
}

/* The kernel's own groups refuse, and go with their parents. */
static int remove_link(const char *path, const struct stat *info, int type,
		       struct FTW *place)
{
	if (type == FTW_SL)
		unlink(path);
	return 0;
}

static int remove_group(const char *path, const struct stat *info, int type,
			struct FTW *place)
{
	if (type == FTW_DP && place->level)
		rmdir(path);
	return 0;
}

/* What steps and programs may rightly leave: items in configfs, and devices. */
static void undo_configuration(void)
{
	__autostrv struct strv devices = {};

	nftw(CONFIGFS_DIR, remove_link, CONFIGFS_DEPTH, FTW_PHYS);
	nftw(CONFIGFS_DIR, remove_group, CONFIGFS_DEPTH, FTW_PHYS | FTW_DEPTH);
	umount(CONFIGFS_DIR);
	list_directory(&devices, "/sys/class/infiniband", "");
	strv_for_each(device, &devices) {
		__autofree char *request = xasprintf("%s wait", *device);

		write_to_path(ENGINE_DIR "/remove", request);
	}
}

static void take_down(const struct runner *runner)
{
	if (runner->control >= 0)
		undo_configuration();
	unload_tested_modules(runner);
}

/* While the engine is there, only time in which nothing else moves counts. */
static bool ends_in_time(struct runner *runner, pid_t pid)
{
	__autoclose int child = pidfd_open(pid, 0);
	struct pollfd ended = { child, POLLIN, 0 };
	int seconds = runner->control < 0 ? runner->timeout :
					    runner->scenario->patience;

	for (int looks = 0; looks <= seconds * 1000 / LOOK_AGAIN_MS; looks++) {
		if (poll(&ended, 1, LOOK_AGAIN_MS) > 0)
			return true;
		if (runner->control >= 0)
			settle(runner, true);
	}
	return poll(&ended, 1, 0) > 0;
}

/* In a process of its own, since a module's exit may never return. */
static void take_down_patiently(struct runner *runner)
{
	pid_t pid;

	if (runner->broken)
		return;
	pid = fork_dependent(SIGKILL);
	if (!pid) {
		close_range(STDERR_FILENO + 1, ~0U, 0);
		take_down(runner);
		_exit(EXIT_CLEAN);
	}
	if (pid < 0) {
		report_fault(runner, 0, "%s", last_failure());
	} else if (!ends_in_time(runner, pid)) {
		report_stuck(runner, "clean-up", 0, pid);
		report_hang(runner, "the modules were still being unloaded");
	} else if (wait_status(pid)) {
		report_fault(runner, 0, "the audit's own process died");
	}
}

static void end_processes(struct runner *runner)
{
	runner_clear_stage(runner);
	/* All but init and the agent: what the scenario's programs left running. */
	if (runner->owns_guest)
		kill(-1, SIGKILL);
	settle(runner, false);
	while (waitpid(-1, NULL, WNOHANG) > 0)
		;
}

/* A module that is still loaded may have ids of its own, as listeners. */
static bool only_core_is_loaded(const struct runner *runner)
{
	__autostrv struct strv names = {};

	list_tested_modules(runner, &names);
	return strv_has(&names, "ib_core") && !strv_has(&names, "rdma_cm");
}

static void report_objects(struct runner *runner)
{
	__autoleftovers struct leftovers left = {};
	unsigned long ids;

	leftovers_read(runner, &left);
	vec_for_each(item, &left.items)
		if (item->kind == LEFT_DEVICE)
			report_left(runner, LEAK_DEVICE, item->name, 1);
	ids = left.user_ids +
	      (only_core_is_loaded(runner) ? left.kernel_ids : 0);
	if (ids)
		report_left(runner, LEAK_ID, "", (long)ids);
	report_held_modules(runner);
}

/* The core can go only after the engine, and nothing settles from here on. */
static void unload_engine_and_core(struct runner *runner)
{
	catch_up(runner);
	runner_close_engine(runner);
	take_down_patiently(runner);
}

void runner_audit(struct runner *runner, const struct audit_request *request,
		  struct done_facts *done)
{
	bool scans = !request->brief &&
		     runner->baseline.detectors & BIT(DETECTOR_KMEMLEAK);
	/* A step's programs and files may hold things, and are not ours to undo. */
	bool accountable = runner->owns_guest ||
			   !(scenario_flags(runner->scenario) & OP_SOILS_GUEST);
	__autobuf struct buf symbols = {};
	double quiet_since;

	end_processes(runner);
	/* Deleting a netdev may arm timers that the last run did not wait for. */
	await_aftermath(runner, done);
	quiet_since = now();
	if (runner->owns_guest) {
		if (scans)
			keep_module_symbols(&symbols);
		take_down_patiently(runner);
		await_aftermath(runner, done);
	}
	if (accountable && !runner->broken)
		report_objects(runner);
	if (runner->owns_guest && !runner->broken)
		unload_engine_and_core(runner);
	if (scans && !runner->broken)
		report_memory_leaks(runner, &symbols, quiet_since);

	list_tested_modules(runner, &done->loaded);
	done->audited = true;
	done->accounted = accountable;
}
