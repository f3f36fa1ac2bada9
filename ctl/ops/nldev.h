/* SPDX-License-Identifier: GPL-2.0 */
/* Requests to the RDMA core's netlink interface for devices. */
#ifndef RXERACE_NLDEV_H
#define RXERACE_NLDEV_H

#include <rdma/rdma_netlink.h>

#include "ops/netlink.h"

/* These came after 6.1, so the build's <rdma/rdma_netlink.h> may lack them. */
enum {
	NLDEV_GROUP_NOTIFY = RDMA_NL_GROUP_LS + 1,
	NLDEV_CMD_RES_SRQ_GET_RAW = RDMA_NLDEV_CMD_STAT_GET_STATUS + 1,
	NLDEV_ATTR_PRIVILEGED_QKEY = RDMA_NLDEV_ATTR_STAT_HWCOUNTER_DYNAMIC + 1,
	NLDEV_ATTR_DRIVER_DETAILS,
	NLDEV_ATTR_EVENT_TYPE = NLDEV_ATTR_DRIVER_DETAILS + 5,
};

struct nlmsghdr *nldev_begin(struct netlink_request *request, int command,
			     uint16_t flags);
/* Adds the index of @device to @message. Returns 0 or a negative errno. */
int nldev_put_device(struct nlmsghdr *message, const struct object *device);
/* Adds it, and sends a request whose answer is only a result. */
int nldev_command(struct nlmsghdr *message, const struct object *device);

#endif
