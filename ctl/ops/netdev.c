// SPDX-License-Identifier: GPL-2.0
/* Netdevs, their addresses and neighbours, and network namespaces. */
#include <errno.h>
#include <fcntl.h>
#include <linux/if_link.h>
#include <linux/neighbour.h>
#include <linux/rtnetlink.h>
#include <linux/veth.h>
#include <sched.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "ops/netlink.h"
#include "util/file.h"

#define OWN_NETNS "/proc/thread-self/ns/net"
#define MAC_SIZE 6

static struct nlmsghdr *begin_link(struct netlink_request *request,
				   uint16_t type, uint16_t flags,
				   const struct object *netdev)
{
	struct nlmsghdr *message = netlink_begin(request, type, flags);

	mnl_nlmsg_put_extra_header(message, sizeof(struct ifinfomsg));
	mnl_attr_put_strz(message, IFLA_IFNAME, netdev->netdev);
	return message;
}

static int send_route_request(struct nlmsghdr *message)
{
	return netlink_talk(NETLINK_ROUTE, message, NULL, NULL);
}

static void name_netdev(struct call *call, struct object *netdev)
{
	copy_string(netdev->netdev, name_of(call, netdev)->name, IFNAMSIZ);
}

/* A fixed address, so that GUIDs and link-local GIDs are the same each run. */
static void put_own_mac(struct call *call, struct nlmsghdr *message,
			const struct object *netdev)
{
	size_t number = netdev - call->objects + 1;
	uint8_t mac[MAC_SIZE] = { 0x02, 0x72, 0x78, 0, number >> 8, number };

	mnl_attr_put(message, IFLA_ADDRESS, sizeof(mac), mac);
}

/* Leaves IFLA_LINKINFO open, for data that the kind needs. */
static struct nlattr *begin_new_link(struct call *call,
				     struct netlink_request *request,
				     struct object *netdev, const char *kind)
{
	struct nlmsghdr *message;
	struct nlattr *info;

	name_netdev(call, netdev);
	message = begin_link(request, RTM_NEWLINK, NLM_F_CREATE | NLM_F_EXCL,
			     netdev);
	put_own_mac(call, message, netdev);
	info = mnl_attr_nest_start(message, IFLA_LINKINFO);
	mnl_attr_put_strz(message, IFLA_INFO_KIND, kind);
	return info;
}

static int send_new_link(struct netlink_request *request, struct object *netdev)
{
	int err = send_route_request(&request->header);

	netdev->owns_netdev |= !err;
	return err;
}

int create_dummy(struct call *call, struct object *netdev)
{
	struct netlink_request request;

	mnl_attr_nest_end(&request.header,
			  begin_new_link(call, &request, netdev, "dummy"));
	return send_new_link(&request, netdev);
}

static int op_dummy(struct call *call)
{
	return create_dummy(call, object_at(call, 0));
}

static int op_veth(struct call *call)
{
	struct object *netdev = object_at(call, 0), *peer = object_at(call, 1);
	struct netlink_request request;
	struct nlmsghdr *message = &request.header;
	struct nlattr *info = begin_new_link(call, &request, netdev, "veth");
	struct nlattr *data = mnl_attr_nest_start(message, IFLA_INFO_DATA);
	struct nlattr *other = mnl_attr_nest_start(message, VETH_INFO_PEER);
	int err;

	name_netdev(call, peer);
	mnl_nlmsg_put_extra_header(message, sizeof(struct ifinfomsg));
	mnl_attr_put_strz(message, IFLA_IFNAME, peer->netdev);
	put_own_mac(call, message, peer);
	mnl_attr_nest_end(message, other);
	mnl_attr_nest_end(message, data);
	mnl_attr_nest_end(message, info);
	err = send_new_link(&request, netdev);
	peer->owns_netdev |= !err;
	return err;
}

static int op_vlan(struct call *call)
{
	struct object *netdev = object_at(call, 0);
	struct netlink_request request;
	struct nlmsghdr *message = &request.header;
	struct nlattr *info = begin_new_link(call, &request, netdev, "vlan");
	struct nlattr *data = mnl_attr_nest_start(message, IFLA_INFO_DATA);

	if (arg_at(call, 2)->number > UINT16_MAX)
		return -ERANGE;
	mnl_attr_put_u16(message, IFLA_VLAN_ID, arg_at(call, 2)->number);
	mnl_attr_nest_end(message, data);
	mnl_attr_nest_end(message, info);
	mnl_attr_put_u32(message, IFLA_LINK,
			 if_nametoindex(object_at(call, 1)->netdev));
	return send_new_link(&request, netdev);
}

static int delete_netdev(const struct object *netdev)
{
	struct netlink_request request;

	return send_route_request(begin_link(&request, RTM_DELLINK, 0, netdev));
}

static int op_delete(struct call *call)
{
	return delete_netdev(object_at(call, 0));
}

void delete_all_netdevs(struct call *call)
{
	for (size_t i = 0; i < call->scenario->objects.n; i++) {
		if (call->objects[i].owns_netdev)
			delete_netdev(&call->objects[i]);
		call->objects[i].owns_netdev = false;
	}
}

int set_link_up(const struct object *netdev, bool up)
{
	struct netlink_request request;
	struct nlmsghdr *message = begin_link(&request, RTM_SETLINK, 0, netdev);
	struct ifinfomsg *link = mnl_nlmsg_get_payload(message);

	link->ifi_change = IFF_UP;
	link->ifi_flags = up ? IFF_UP : 0;
	return send_route_request(message);
}

static int op_up(struct call *call)
{
	return set_link_up(object_at(call, 0), true);
}

static int op_down(struct call *call)
{
	return set_link_up(object_at(call, 0), false);
}

static int set_link(struct call *call, uint16_t type, const void *value,
		    size_t size)
{
	struct netlink_request request;
	struct nlmsghdr *message =
		begin_link(&request, RTM_SETLINK, 0, object_at(call, 0));

	mnl_attr_put(message, type, size, value);
	return send_route_request(message);
}

static int op_mtu(struct call *call)
{
	uint32_t mtu = arg_at(call, 1)->number;

	return set_link(call, IFLA_MTU, &mtu, sizeof(mtu));
}

static int op_mac(struct call *call)
{
	return set_link(call, IFLA_ADDRESS, arg_at(call, 1)->mac, MAC_SIZE);
}

static int describe_link(const struct nlmsghdr *message, void *call)
{
	const struct ifinfomsg *link = mnl_nlmsg_get_payload(message);
	const struct nlattr *attr;

	set_field(call, "state", "%s",
		  link->ifi_flags & IFF_UP ? "up" : "down");
	mnl_attr_for_each(attr, message, sizeof(*link)) {
		const uint8_t *mac = mnl_attr_get_payload(attr);

		if (mnl_attr_get_type(attr) == IFLA_MTU)
			set_field(call, "mtu", "%u", mnl_attr_get_u32(attr));
		if (mnl_attr_get_type(attr) == IFLA_ADDRESS)
			set_field(call, "mac", "%02x:%02x:%02x:%02x:%02x:%02x",
				  mac[0], mac[1], mac[2], mac[3], mac[4],
				  mac[5]);
	}
	return MNL_CB_OK;
}

static int op_show(struct call *call)
{
	struct netlink_request request;

	begin_link(&request, RTM_GETLINK, 0, object_at(call, 0));
	return netlink_talk(NETLINK_ROUTE, &request.header, describe_link,
			    call);
}

static void put_address(struct nlmsghdr *message, uint16_t type,
			const union address *address)
{
	if (address->any.sa_family == AF_INET)
		mnl_attr_put(message, type, 4, &address->v4.sin_addr);
	else
		mnl_attr_put(message, type, 16, &address->v6.sin6_addr);
}

/* Without duplicate detection, an IPv6 address is usable at once. */
static int change_address(const struct object *netdev, const struct arg *prefix,
			  uint16_t type, uint16_t flags)
{
	struct netlink_request request;
	struct nlmsghdr *message = netlink_begin(&request, type, flags);
	struct ifaddrmsg *address =
		mnl_nlmsg_put_extra_header(message, sizeof(*address));

	address->ifa_family = prefix->address.any.sa_family;
	address->ifa_prefixlen = prefix->number;
	address->ifa_flags = IFA_F_NODAD;
	address->ifa_index = if_nametoindex(netdev->netdev);
	put_address(message, IFA_LOCAL, &prefix->address);
	return address->ifa_index ? send_route_request(message) : -ENODEV;
}

int add_address(const struct object *netdev, const struct arg *prefix)
{
	return change_address(netdev, prefix, RTM_NEWADDR,
			      NLM_F_CREATE | NLM_F_EXCL);
}

static int op_address(struct call *call)
{
	if (has_flag(call, "delete"))
		return change_address(object_at(call, 0), arg_at(call, 1),
				      RTM_DELADDR, 0);
	return add_address(object_at(call, 0), arg_at(call, 1));
}

static int op_neighbour(struct call *call)
{
	const struct arg *mac = arg_at(call, 2);
	struct netlink_request request;
	struct nlmsghdr *message =
		netlink_begin(&request, mac ? RTM_NEWNEIGH : RTM_DELNEIGH,
			      mac ? NLM_F_CREATE | NLM_F_REPLACE : 0);
	struct ndmsg *entry =
		mnl_nlmsg_put_extra_header(message, sizeof(*entry));

	entry->ndm_family = arg_at(call, 1)->address.any.sa_family;
	entry->ndm_ifindex = (int)if_nametoindex(object_at(call, 0)->netdev);
	entry->ndm_state = NUD_PERMANENT;
	put_address(message, NDA_DST, &arg_at(call, 1)->address);
	if (mac)
		mnl_attr_put(message, NDA_LLADDR, MAC_SIZE, mac->mac);
	return entry->ndm_ifindex ? send_route_request(message) : -ENODEV;
}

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

static int op_enter(struct call *call)
{
	__autoclose int fd = open_netns(call, arg_at(call, 0));

	return fd < 0 ? -EBADF : result_of(setns(fd, CLONE_NEWNET));
}

static const struct op netdev_ops[] = {
	{ "dummy +NETDEV", op_dummy, OP_SOILS_NETDEVS },
	{ "veth +NETDEV +NETDEV", op_veth, OP_SOILS_NETDEVS, .module = "veth" },
	{ "vlan +NETDEV NETDEV N", op_vlan, OP_SOILS_NETDEVS,
	  .module = "8021q" },
	{ "delete NETDEV", op_delete, OP_SOILS_NETDEVS },
	{ "up NETDEV", op_up, OP_SOILS_NETDEVS },
	{ "down NETDEV", op_down, OP_SOILS_NETDEVS },
	{ "mtu NETDEV N", op_mtu, OP_SOILS_NETDEVS },
	{ "mac NETDEV MAC", op_mac, OP_SOILS_NETDEVS },
	{ "show NETDEV", op_show, .fields = "state mtu mac" },
	{ "address NETDEV PREFIX [delete]", op_address, OP_SOILS_NETDEVS },
	{ "neighbour NETDEV ADDR [MAC]", op_neighbour, OP_SOILS_NETDEVS },
	{ "netns +NETNS", op_netns, OP_SOILS_PROCESS, .config = "NET_NS" },
	{ "move NETDEV [NETNS]", op_move, OP_SOILS_NETDEVS },
	{ "enter [NETNS]", op_enter, OP_SOILS_PROCESS },
	{}
};
register_ops(netdev_ops);
