// SPDX-License-Identifier: GPL-2.0
/*
 * The kernel before the first run. This is taken before a guest is saved, so
 * each restored copy only has to send it.
 */
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "guest/audit.h"
#include "scenario/detector.h"
#include "scenario/kconfig.h"
#include "util/file.h"

long long read_taint(const struct runner *runner)
{
	char text[32] = "";

	if (pread(runner->taint, text, sizeof(text) - 1, 0) <= 0)
		return -1;
	return strtoll(text, NULL, 10);
}

static bool is_zero(const char *path)
{
	__autobuf struct buf text = {};

	return !try_read_file(path, &text) && streq(buf_str(&text), "0\n");
}

/* The command line can leave some off. The host sees if a report stopped one. */
static bool is_switched_on(enum detector_id id)
{
	switch (id) {
	case DETECTOR_KMEMLEAK:
		return kmemleak_is_on();
	case DETECTOR_KFENCE:
		return !is_zero(
			"/sys/module/kfence/parameters/sample_interval");
	case DETECTOR_LOCKDEP:
		return !is_zero("/sys/module/lockdep/parameters/prove_locking");
	default:
		return true;
	}
}

void take_baseline(struct runner *runner)
{
	struct baseline *baseline = &runner->baseline;
	__autoleftovers struct leftovers left = {};
	__automessage struct message message = { MESSAGE_BOOT, .boot = {} };
	struct boot_facts *boot = &message.boot;
	__autobuf struct buf options = {};

	for (int id = 0; id < DETECTOR_COUNT; id++) {
		if (config_value(running_config(), detectors[id].config) &&
		    is_switched_on(id)) {
			strv_add(&boot->detectors, detectors[id].name);
			baseline->detectors |= BIT(id);
		}
	}
	leftovers_read(runner, &left);
	baseline->jiffies = left.jiffies;
	/* On a kernel that is not ours, an older hang is not the scenario's. */
	vec_for_each(item, &left.items)
		if (item->kind == LEFT_WAITING && !runner->owns_guest)
			*vec_push(&baseline->stuck) = (pid_t)item->number;
	modules_read(&baseline->modules);

	try_read_file("/proc/cmdline", &options);
	boot->multi_shot = strstr(buf_str(&options), "kasan_multi_shot");
	boot->lockdep = left.lockdep;
	boot->taint = read_taint(runner);
	boot->log = kmsg_read(runner->kmsg);
	baseline->line = message_print(&message);
}

void send_baseline(struct runner *runner)
{
	if (runner->baseline.line)
		channel_queue(runner->channel, runner->baseline.line);
	replace_text(&runner->baseline.line, NULL);
}
