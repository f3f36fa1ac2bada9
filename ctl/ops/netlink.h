/* SPDX-License-Identifier: GPL-2.0 */
/* One netlink request and its answer, in the calling thread's namespace. */
#ifndef RXERACE_NETLINK_H
#define RXERACE_NETLINK_H

#include <libmnl/libmnl.h>

#include "ops/ops.h"

struct netlink_request {
	union {
		struct nlmsghdr header;
		char bytes[MAX_RAW_BYTES + 64];
	};
};

struct nlmsghdr *netlink_begin(struct netlink_request *request, uint16_t type,
			       uint16_t flags);
/* Returns 0 or a negative errno. @reader may be NULL. */
int netlink_talk(int family, struct nlmsghdr *message, mnl_cb_t reader,
		 void *data);
/* A reader that counts the replies in an int. */
int netlink_count(const struct nlmsghdr *message, void *count);

/* An attribute after a header of @offset bytes, or NULL. */
const struct nlattr *netlink_attr(const struct nlmsghdr *message, size_t offset,
				  uint16_t type);
/* An attribute in @nest, or NULL. @nest may be NULL too. */
const struct nlattr *netlink_nested(const struct nlattr *nest, uint16_t type);

/* netdev.c and newlink.c, for the device operations. */
int create_dummy(struct call *call, struct object *netdev);
int add_address(const struct object *netdev, const struct arg *prefix);
int set_link_up(const struct object *netdev, bool up);

#endif
