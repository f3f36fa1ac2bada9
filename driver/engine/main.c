// SPDX-License-Identifier: GPL-2.0
/* Loading and unloading. */
#include <linux/module.h>
#include <linux/rcupdate.h>
#include <linux/smp.h>

#include "init.h"
#include "order.h"
#include "point.h"
#include "trace.h"

#ifndef CONFIG_X86_64
#error "rxerace supports x86-64 only"
#endif
#if !defined(CONFIG_KPROBES) || !defined(CONFIG_PREEMPT_COUNT)
#error "rxerace needs the options in vm/config/required.config"
#endif

static int __init rxerace_init(void)
{
	int err;

	err = rxerace_symbols_init();
	if (err)
		return err;
	rxerace_rcu_init();
	err = rxerace_workqueues_init();
	if (err)
		return err;
	err = rxerace_waits_init();
	if (err)
		goto err_workqueues;
	err = rxerace_probes_init();
	if (err)
		goto err_waits;
	err = rxerace_devices_init();
	if (err)
		goto err_probes;
	rxerace_debugfs_init();
	return 0;

err_probes:
	rxerace_probes_exit();
err_waits:
	rxerace_waits_exit();
err_workqueues:
	rxerace_workqueues_exit();
	return err;
}

static void __exit rxerace_exit(void)
{
	rxerace_debugfs_exit();
	rxerace_disarm_all();
	rxerace_record_stop(NULL);
	rxerace_order_stop(NULL);
	rxerace_devices_exit();
	rxerace_probes_exit();
	rxerace_waits_exit();
	rxerace_workqueues_exit();
	/* Each CPU has then served the ticks that a flush asked of it. */
	kick_all_cpus_sync();
	/* A task that has left the tables may still be preempted in our text. */
	synchronize_rcu_tasks();
}

module_init(rxerace_init);
module_exit(rxerace_exit);

MODULE_DESCRIPTION("Pauses tasks and removes RDMA devices at exact points");
MODULE_LICENSE("GPL");
MODULE_INFO(test, "Y");
