/* SPDX-License-Identifier: GPL-2.0 */
/* Whether a guest's detectors are alive, and what its taint flags give away. */
#ifndef RXERACE_HEALTH_H
#define RXERACE_HEALTH_H

#include "protocol/message.h"
#include "running/judge.h"

/*
 * struct guest_state - what is known of the guest that is running now
 * @loaded: the text of the scenario that the agent has
 * @runs: how many it has taken
 * @keeps_netdevs: it holds the last run's netdevs, for a repeat
 * @keeps_devices: it holds their devices too
 * @has_variant: the agent's scenario is one; see RUN_VARIANT
 * @warned: it has printed a warning that must be made to print again
 * @next_record: the number of the log record that must come next
 * @log_time: the timestamp of the one before that
 * @boot_log: the log of its boot, if that has a report
 * @boot_taint: flags that its boot set with no report
 * @earlier_report: on a kernel that is not ours, the first title in its old log
 * @detectors: the set that it has, of which @stopped have turned themselves off
 */
struct guest_state {
	char *loaded;
	int runs;
	bool keeps_netdevs;
	bool keeps_devices;
	bool has_variant;
	bool warned;
	long long next_record;
	double log_time;
	bool has_booted;
	struct buf boot_log;
	bool boot_log_lost;
	long long boot_taint;
	char *earlier_report;
	long long taint;
	unsigned int detectors;
	unsigned int stopped;
};

void health_at_boot(struct guest_state *guest, const struct boot_facts *boot,
		    bool owns_guest);
/* Adds to @run what is wrong with @guest before any step. */
void health_at_start(const struct guest_state *guest, struct run *run);
/* Adds to @run each change in @done's facts that no report in @log explains. */
void health_at_end(struct guest_state *guest, struct run *run,
		   const struct done_facts *done, const char *log);

#endif
