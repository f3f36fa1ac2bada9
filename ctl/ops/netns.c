// SPDX-License-Identifier: GPL-2.0
/* Network namespaces, and moving actors, netdevs and devices between them. */
#include <errno.h>
#include <fcntl.h>
#include <sched.h>
#include <stdio.h>
#include <unistd.h>

#include "ops/netdev.h"
#include "ops/nldev.h"
#include "util/file.h"

#define OWN_NETNS "/proc/thread-self/ns/net"

/* The namespace lasts while this descriptor, or an actor, is in it. */
static int op_netns(struct call *call)
{
	__autoclose int home = open(OWN_NETNS, O_RDONLY | O_CLOEXEC);
	struct object *netns = new_object(call, 0);

	if (home < 0 || unshare(CLONE_NEWNET))
		return -errno;
	set_link_up(&(struct object){ .netdev = "lo" }, true);
	netns->fd = open(OWN_NETNS, O_RDONLY | O_CLOEXEC);
	netns->live = netns->fd >= 0;
	return result_of(setns(home, CLONE_NEWNET));
}

/* With no @netns, the one that the scenario began in. */
static int open_netns(const struct call *call, const struct arg *netns)
{
	char path[64];

	if (netns)
		snprintf(path, sizeof(path), "/proc/%d/fd/%d",
			 call->objects[netns->number].pid,
			 call->objects[netns->number].fd);
	else
		snprintf(path, sizeof(path), "/proc/%d/ns/net", getppid());
	return open(path, O_RDONLY | O_CLOEXEC);
}

static int op_move(struct call *call)
{
	__autoclose int fd = open_netns(call, arg_at(call, 1));

	return fd < 0 ? -EBADF :
			set_link(call, IFLA_NET_NS_FD, &fd, sizeof(fd));
}

/* The kernel brings a device back when its namespace ends. */
static int op_move_device(struct call *call)
{
	__autoclose int fd = open_netns(call, arg_at(call, 1));
	struct netlink_request request;
	struct nlmsghdr *message = nldev_begin(&request, RDMA_NLDEV_CMD_SET, 0);

	if (fd < 0)
		return -EBADF;
	mnl_attr_put_u32(message, RDMA_NLDEV_NET_NS_FD, fd);
	return nldev_command(message, object_at(call, 0));
}

static int op_enter(struct call *call)
{
	__autoclose int fd = open_netns(call, arg_at(call, 0));

	return fd < 0 ? -EBADF : result_of(setns(fd, CLONE_NEWNET));
}

static const struct op netns_ops[] = {
	{ "netns +NETNS", op_netns, OP_SOILS_PROCESS, .config = "NET_NS" },
	{ "move NETDEV [NETNS]", op_move, OP_SOILS_NETDEVS,
	  .rival = "netns abroad;move * abroad" },
	{ "move-device DEV [NETNS]", op_move_device, OP_SOILS_NETDEVS },
	{ "enter [NETNS]", op_enter, OP_SOILS_PROCESS },
	{}
};
register_ops(netns_ops);
