/* SPDX-License-Identifier: GPL-2.0 */
/* Requests to the RDMA core's netlink interface for devices. */
#ifndef RXERACE_NLDEV_H
#define RXERACE_NLDEV_H

#include <rdma/rdma_netlink.h>

#include "ops/netlink.h"

struct nlmsghdr *nldev_begin(struct netlink_request *request, int command,
			     uint16_t flags);
/* Asks the kernel for the index of @device. Returns 0 or a negative errno. */
int nldev_index(const struct object *device, uint32_t *index);

#endif
