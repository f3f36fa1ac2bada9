/* SPDX-License-Identifier: GPL-2.0 */
/* Requests to rtnetlink about one netdev. */
#ifndef RXERACE_NETDEV_H
#define RXERACE_NETDEV_H

#include <linux/if_ether.h>
#include <linux/rtnetlink.h>

#include "ops/netlink.h"

struct nlmsghdr *begin_link(struct netlink_request *request, uint16_t type,
			    uint16_t flags, const struct object *netdev);
/* Adds the kind of link, and one of that kind's options if @value is set. */
void put_link_kind(struct nlmsghdr *message, const char *kind, uint16_t option,
		   const void *value, size_t size);
int send_route_request(struct nlmsghdr *message);
/* Sets one attribute of the step's first argument. */
int set_link(struct call *call, uint16_t type, const void *value, size_t size);

#endif
