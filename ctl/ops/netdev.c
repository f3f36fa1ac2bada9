// SPDX-License-Identifier: GPL-2.0
/* A netdev's settings, master, addresses and neighbours. */
#include <errno.h>
#include <linux/neighbour.h>
#include <string.h>

#include "ops/netdev.h"

struct nlmsghdr *begin_link(struct netlink_request *request, uint16_t type,
			    uint16_t flags, const struct object *netdev)
{
	struct nlmsghdr *message = netlink_begin(request, type, flags);

	mnl_nlmsg_put_extra_header(message, sizeof(struct ifinfomsg));
	mnl_attr_put_strz(message, IFLA_IFNAME, netdev->netdev);
	return message;
}

void put_link_kind(struct nlmsghdr *message, const char *kind, uint16_t option,
		   const void *value, size_t size)
{
	struct nlattr *info = mnl_attr_nest_start(message, IFLA_LINKINFO);

	mnl_attr_put_strz(message, IFLA_INFO_KIND, kind);
	if (value) {
		struct nlattr *data =
			mnl_attr_nest_start(message, IFLA_INFO_DATA);

		mnl_attr_put(message, option, size, value);
		mnl_attr_nest_end(message, data);
	}
	mnl_attr_nest_end(message, info);
}

int send_route_request(struct nlmsghdr *message)
{
	return netlink_talk(NETLINK_ROUTE, message, NULL, NULL);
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

int set_link(struct call *call, uint16_t type, const void *value, size_t size)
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
	return set_link(call, IFLA_ADDRESS, arg_at(call, 1)->mac, ETH_ALEN);
}

static int op_enslave(struct call *call)
{
	uint32_t master = 0;

	if (arg_at(call, 1)) {
		master = if_nametoindex(object_at(call, 1)->netdev);
		if (!master)
			return -ENODEV;
	}
	return set_link(call, IFLA_MASTER, &master, sizeof(master));
}

static int op_active_slave(struct call *call)
{
	uint32_t slave = if_nametoindex(object_at(call, 1)->netdev);
	struct netlink_request request;
	struct nlmsghdr *message =
		begin_link(&request, RTM_NEWLINK, 0, object_at(call, 0));

	put_link_kind(message, "bond", IFLA_BOND_ACTIVE_SLAVE, &slave,
		      sizeof(slave));
	return slave ? send_route_request(message) : -ENODEV;
}

/* Each device on the netdev has its own copy of the name. */
static void follow_rename(struct call *call, const struct object *netdev,
			  const char *name)
{
	char old_name[IFNAMSIZ];

	copy_string(old_name, netdev->netdev, IFNAMSIZ);
	for (size_t i = 0; i < call->scenario->objects.n; i++)
		if (streq(call->objects[i].netdev, old_name))
			copy_string(call->objects[i].netdev, name, IFNAMSIZ);
}

static int op_rename_netdev(struct call *call)
{
	const struct object *netdev = object_at(call, 0);
	const char *name = arg_at(call, 1)->text;
	struct netlink_request request;
	struct nlmsghdr *message = netlink_begin(&request, RTM_SETLINK, 0);
	struct ifinfomsg *link =
		mnl_nlmsg_put_extra_header(message, sizeof(*link));
	int err;

	/* The kernel would take it for a pattern, and choose a name itself. */
	if (strchr(name, '%'))
		return -EINVAL;
	link->ifi_index = (int)if_nametoindex(netdev->netdev);
	mnl_attr_put_strz(message, IFLA_IFNAME, name);
	err = link->ifi_index ? send_route_request(message) : -ENODEV;
	if (!err)
		follow_rename(call, netdev, name);
	return err;
}

static void set_netdev_field(struct call *call, const char *field,
			     const struct nlattr *index)
{
	char name[IFNAMSIZ];

	if (!index || !if_indextoname(mnl_attr_get_u32(index), name))
		copy_string(name, "none", sizeof(name));
	set_field(call, field, "%s", name);
}

static void describe_kind(struct call *call, const struct nlattr *info)
{
	const struct nlattr *kind = netlink_nested(info, IFLA_INFO_KIND);
	const struct nlattr *data = netlink_nested(info, IFLA_INFO_DATA);

	set_field(call, "kind", "%s", kind ? mnl_attr_get_str(kind) : "none");
	if (kind && streq(mnl_attr_get_str(kind), "bond"))
		set_netdev_field(call, "active",
				 netlink_nested(data, IFLA_BOND_ACTIVE_SLAVE));
}

static const struct nlattr *link_attr(const struct nlmsghdr *message,
				      uint16_t type)
{
	return netlink_attr(message, sizeof(struct ifinfomsg), type);
}

static int describe_link(const struct nlmsghdr *message, void *call)
{
	const struct ifinfomsg *link = mnl_nlmsg_get_payload(message);
	const struct nlattr *address = link_attr(message, IFLA_ADDRESS);

	set_field(call, "name", "%s",
		  mnl_attr_get_str(link_attr(message, IFLA_IFNAME)));
	set_field(call, "state", "%s",
		  link->ifi_flags & IFF_UP ? "up" : "down");
	set_field(call, "mtu", "%u",
		  mnl_attr_get_u32(link_attr(message, IFLA_MTU)));
	if (address && mnl_attr_get_payload_len(address) == ETH_ALEN) {
		const uint8_t *mac = mnl_attr_get_payload(address);

		set_field(call, "mac", "%02x:%02x:%02x:%02x:%02x:%02x", mac[0],
			  mac[1], mac[2], mac[3], mac[4], mac[5]);
	}
	set_netdev_field(call, "master", link_attr(message, IFLA_MASTER));
	describe_kind(call, link_attr(message, IFLA_LINKINFO));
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
		mnl_attr_put(message, NDA_LLADDR, ETH_ALEN, mac->mac);
	return entry->ndm_ifindex ? send_route_request(message) : -ENODEV;
}

static const struct op netdev_ops[] = {
	{ "up NETDEV", op_up, OP_SOILS_NETDEVS },
	{ "down NETDEV", op_down, OP_SOILS_NETDEVS, .rival = "down *" },
	{ "mtu NETDEV N", op_mtu, OP_SOILS_NETDEVS, .rival = "mtu * 68" },
	{ "mac NETDEV MAC", op_mac, OP_SOILS_NETDEVS },
	{ "enslave NETDEV [NETDEV]", op_enslave, OP_SOILS_NETDEVS },
	{ "active-slave NETDEV NETDEV", op_active_slave, OP_SOILS_NETDEVS },
	{ "rename-netdev NETDEV WORD", op_rename_netdev, OP_SOILS_NETDEVS },
	{ "show NETDEV", op_show,
	  .fields = "name state mtu mac master kind active" },
	{ "address NETDEV PREFIX [delete]", op_address, OP_SOILS_NETDEVS },
	{ "neighbour NETDEV ADDR [MAC]", op_neighbour, OP_SOILS_NETDEVS },
	{}
};
register_ops(netdev_ops);
