/* SPDX-License-Identifier: GPL-2.0 */
/* What a provider calls in place of the core's functions, by the core's prototypes. */
#ifndef RXERACE_GLUE_H
#define RXERACE_GLUE_H

#include <rdma/ib_verbs.h>
#include <rdma/rdma_netlink.h>

extern typeof(ib_register_device) rxerace_ib_register_device;
extern typeof(ib_device_set_netdev) rxerace_ib_device_set_netdev;
extern typeof(ib_unregister_device_queued) rxerace_ib_unregister_device_queued;
extern typeof(ib_unregister_driver) rxerace_ib_unregister_driver;
extern typeof(rdma_link_register) rxerace_rdma_link_register;

/* Called before each device is registered. A provider need not define it. */
void rxerace_prepare_device(struct ib_device *ibdev);

#endif
