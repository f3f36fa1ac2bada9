// SPDX-License-Identifier: GPL-2.0
/* Making, naming and deleting netdevs. */
#include <errno.h>
/* The C library's comes first, or the kernel's would define the same names. */
#include <net/if.h>
#include <linux/if_bonding.h>
#include <linux/veth.h>
#include <string.h>

#include "ops/netdev.h"

static void name_netdev(struct call *call, struct object *netdev)
{
	copy_string(netdev->netdev, name_of(call, netdev)->name, IFNAMSIZ);
}

/* A fixed address, so that GUIDs and link-local GIDs are the same each run. */
static struct nlmsghdr *begin_new_link(struct call *call,
				       struct netlink_request *request,
				       struct object *netdev)
{
	size_t number = netdev - call->objects + 1;
	uint8_t mac[ETH_ALEN] = { 0x02, 0x72, 0x78, 0, number >> 8, number };
	struct nlmsghdr *message;

	name_netdev(call, netdev);
	message = begin_link(request, RTM_NEWLINK, NLM_F_CREATE | NLM_F_EXCL,
			     netdev);
	mnl_attr_put(message, IFLA_ADDRESS, sizeof(mac), mac);
	return message;
}

/* @lower is the netdev to stack it on, or NULL. */
struct new_link {
	const char *kind;
	const struct object *lower;
	uint16_t option;
	const void *value;
	size_t size;
};

static int create_link(struct call *call, struct object *netdev,
		       const struct new_link *link)
{
	struct netlink_request request;
	struct nlmsghdr *message = begin_new_link(call, &request, netdev);
	int err;

	put_link_kind(message, link->kind, link->option, link->value,
		      link->size);
	if (link->lower)
		mnl_attr_put_u32(message, IFLA_LINK,
				 if_nametoindex(link->lower->netdev));
	err = send_route_request(message);
	netdev->owns_netdev |= !err;
	return err;
}

int create_dummy(struct call *call, struct object *netdev)
{
	return create_link(call, netdev, &(struct new_link){ "dummy" });
}

static int op_dummy(struct call *call)
{
	return create_dummy(call, object_at(call, 0));
}

/* The peer is described by the body of a request of its own. */
static int op_veth(struct call *call)
{
	struct object *peer = object_at(call, 1);
	struct netlink_request request;
	const struct nlmsghdr *other = begin_new_link(call, &request, peer);
	const struct new_link link = {
		.kind = "veth",
		.option = VETH_INFO_PEER,
		.value = mnl_nlmsg_get_payload(other),
		.size = mnl_nlmsg_get_payload_len(other),
	};
	int err = create_link(call, object_at(call, 0), &link);

	peer->owns_netdev |= !err;
	return err;
}

static int op_vlan(struct call *call)
{
	uint16_t id = arg_at(call, 2)->number;
	const struct new_link link = { "vlan", object_at(call, 1), IFLA_VLAN_ID,
				       &id, sizeof(id) };

	if (arg_at(call, 2)->number > UINT16_MAX)
		return -ERANGE;
	return create_link(call, object_at(call, 0), &link);
}

static int op_macvlan(struct call *call)
{
	uint32_t mode = MACVLAN_MODE_BRIDGE;
	const struct new_link link = { "macvlan", object_at(call, 1),
				       IFLA_MACVLAN_MODE, &mode, sizeof(mode) };

	return create_link(call, object_at(call, 0), &link);
}

/* The usage lists the modes in the kernel's order. */
static int op_bond(struct call *call)
{
	uint8_t mode = number_option(call, "mode", BOND_MODE_ACTIVEBACKUP);
	const struct new_link link = { "bond", NULL, IFLA_BOND_MODE, &mode,
				       sizeof(mode) };

	return create_link(call, object_at(call, 0), &link);
}

static int op_bridge(struct call *call)
{
	return create_link(call, object_at(call, 0),
			   &(struct new_link){ "bridge" });
}

static int op_netdev(struct call *call)
{
	struct object *netdev = object_at(call, 0);
	const char *name = (arg_at(call, 1) ?: arg_at(call, 0))->text;

	if (netdev->owns_netdev)
		return -EEXIST;
	if (strlen(name) >= IFNAMSIZ)
		return -ENAMETOOLONG;
	copy_string(netdev->netdev, name, IFNAMSIZ);
	return if_nametoindex(name) ? 0 : -ENODEV;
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

static const struct op newlink_ops[] = {
	{ "dummy +NETDEV", op_dummy, OP_SOILS_NETDEVS },
	{ "veth +NETDEV +NETDEV", op_veth, OP_SOILS_NETDEVS, .module = "veth" },
	{ "vlan +NETDEV NETDEV N", op_vlan, OP_SOILS_NETDEVS,
	  .module = "8021q" },
	{ "macvlan +NETDEV NETDEV", op_macvlan, OP_SOILS_NETDEVS,
	  .module = "macvlan" },
	{ "bond +NETDEV [mode=balance-rr|active-backup|balance-xor|broadcast|lacp|balance-tlb|balance-alb]",
	  op_bond, OP_SOILS_NETDEVS, .module = "bonding" },
	{ "bridge +NETDEV", op_bridge, OP_SOILS_NETDEVS, .module = "bridge" },
	/* The netdev is not ours, so no clean-up undoes what is done to it. */
	{ "netdev +NETDEV [WORD]", op_netdev, OP_SOILS_GUEST },
	{ "delete NETDEV", op_delete, OP_SOILS_NETDEVS | OP_ENDS,
	  .rival = "delete *" },
	{}
};
register_ops(newlink_ops);
