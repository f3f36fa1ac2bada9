// SPDX-License-Identifier: GPL-2.0
/* Never linked. Kbuild compiles each part to learn what the kernel has. */
#include <linux/sched.h>

#ifdef TRY_ADD_TIMER_GLOBAL
#include <linux/timer.h>

typeof(add_timer_global) *add_timer_global_exists;
#endif

#ifdef TRY_HRTIMER_SETUP
#include <linux/hrtimer.h>

typeof(hrtimer_setup_on_stack) *hrtimer_setup_exists;
#endif

#ifdef TRY_LINK_OPS_DELLINK
#include <rdma/ib_verbs.h>
#include <rdma/rdma_netlink.h>

static_assert(sizeof(((struct ib_device *)NULL)->link_ops->dellink));
#endif

#ifdef TRY_MODULE_MEM
#include <linux/module.h>

static_assert(sizeof(((struct module *)NULL)->mem));
#endif

#ifdef TRY_SCHED_DELAYED
static_assert(sizeof(current->se.sched_delayed));
#endif

#ifdef TRY_WQ_PERCPU
#include <linux/workqueue.h>

static_assert(WQ_PERCPU);
#endif
