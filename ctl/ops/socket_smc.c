// SPDX-License-Identifier: GPL-2.0
/* SMC's sockets, and its two families of generic netlink. */
#include <errno.h>
#include <linux/genetlink.h>
#include <linux/smc.h>
#include <stdio.h>
#include <string.h>

#include "ops/netlink.h"
#include "ops/socket.h"

/* The first two are in no uapi header, and the last came in Linux 6.11. */
#define SMCPROTO_SMC 0
#define SMCPROTO_SMC6 1
#define INET_PROTOCOL_SMC 256

#define PNET_FAMILY SMCR_GENL_FAMILY_NAME
#define MAIN_FAMILY SMC_GENL_FAMILY_NAME
/* The enterprise id that "smc-device" adds. */
#define OWN_EID "RXERACE"

static int op_smc_socket(struct call *call)
{
	bool ipv6 = has_flag(call, "ipv6");

	if (has_flag(call, "inet"))
		return open_socket(call, ipv6 ? AF_INET6 : AF_INET, SOCK_STREAM,
				   INET_PROTOCOL_SMC);
	return open_socket(call, AF_SMC, SOCK_STREAM,
			   ipv6 ? SMCPROTO_SMC6 : SMCPROTO_SMC);
}

/* talk() fills in the family. */
static struct nlmsghdr *begin_command(struct netlink_request *request,
				      uint8_t command, uint16_t flags)
{
	struct nlmsghdr *message = netlink_begin(request, GENL_ID_CTRL, flags);
	struct genlmsghdr *header =
		mnl_nlmsg_put_extra_header(message, sizeof(*header));

	header->cmd = command;
	header->version = SMC_GENL_FAMILY_VERSION;
	return message;
}

static int take_family_id(const struct nlmsghdr *message, void *id)
{
	const struct nlattr *attr;

	mnl_attr_for_each(attr, message, GENL_HDRLEN)
		if (mnl_attr_get_type(attr) == CTRL_ATTR_FAMILY_ID)
			*(uint16_t *)id = mnl_attr_get_u16(attr);
	return MNL_CB_OK;
}

/* @count may be NULL. */
static int talk(const char *family, struct nlmsghdr *message, int *count)
{
	struct netlink_request request;
	struct nlmsghdr *lookup =
		begin_command(&request, CTRL_CMD_GETFAMILY, 0);
	int err;

	mnl_attr_put_strz(lookup, CTRL_ATTR_FAMILY_NAME, family);
	err = netlink_talk(NETLINK_GENERIC, lookup, take_family_id,
			   &message->nlmsg_type);
	if (err)
		return err;
	return netlink_talk(NETLINK_GENERIC, message,
			    count ? netlink_count : NULL, count);
}

static int talk_and_count(struct call *call, const char *family,
			  struct nlmsghdr *message)
{
	int count = 0;
	int err = talk(family, message, &count);

	if (!err)
		set_field(call, "count", "%d", count);
	return err;
}

static int op_pnet(struct call *call)
{
	const char *netdev = text_option(call, "netdev", NULL);
	const char *device = text_option(call, "device", NULL);
	struct netlink_request request;
	struct nlmsghdr *message = begin_command(&request, SMC_PNETID_ADD, 0);

	mnl_attr_put_strz(message, SMC_PNETID_NAME, arg_at(call, 0)->text);
	if (netdev)
		mnl_attr_put_strz(message, SMC_PNETID_ETHNAME, netdev);
	if (device)
		mnl_attr_put_strz(message, SMC_PNETID_IBNAME, device);
	mnl_attr_put_u8(message, SMC_PNETID_IBPORT,
			number_option(call, "port", 1));
	return talk(PNET_FAMILY, message, NULL);
}

static int op_pnet_delete(struct call *call)
{
	const struct arg *id = arg_at(call, 0);
	struct netlink_request request;
	struct nlmsghdr *message = begin_command(
		&request, id ? SMC_PNETID_DEL : SMC_PNETID_FLUSH, 0);

	if (id)
		mnl_attr_put_strz(message, SMC_PNETID_NAME, id->text);
	return talk(PNET_FAMILY, message, NULL);
}

static int change_eid(uint8_t command, const char *id)
{
	struct netlink_request request;
	struct nlmsghdr *message = begin_command(&request, command, 0);
	char padded[MAX_NAME_BYTES + 1];

	snprintf(padded, sizeof(padded), "%-*s", SMC_MAX_EID_LEN, id);
	mnl_attr_put_strz(message, SMC_NLA_EID_TABLE_ENTRY, padded);
	return talk(MAIN_FAMILY, message, NULL);
}

static int op_eid(struct call *call)
{
	return change_eid(has_flag(call, "delete") ? SMC_NETLINK_REMOVE_UEID :
						     SMC_NETLINK_ADD_UEID,
			  arg_at(call, 0)->text);
}

/*
 * rxe has only RoCE v2, which SMC uses only if it has an enterprise id. The
 * client then proposes no MAC address, so the server sends to zeroes. Only lo
 * has that address, and so only a device on lo loops the packets back.
 */
static int op_device(struct call *call)
{
	struct object *device = object_at(call, 0);
	int err = change_eid(SMC_NETLINK_ADD_UEID, OWN_EID);

	if (err && err != -EEXIST)
		return err;
	copy_string(device->netdev, "lo", IFNAMSIZ);
	return set_link_up(device, true) ?: op_find("add")->run(call);
}

static int op_dump(struct call *call)
{
	/* In the order of the choices. */
	static const struct {
		const char *family;
		uint8_t command;
	} dumps[] = {
		{ MAIN_FAMILY, SMC_NETLINK_GET_SYS_INFO },
		{ MAIN_FAMILY, SMC_NETLINK_GET_LGR_SMCR },
		{ MAIN_FAMILY, SMC_NETLINK_GET_LINK_SMCR },
		{ MAIN_FAMILY, SMC_NETLINK_GET_DEV_SMCR },
		{ MAIN_FAMILY, SMC_NETLINK_GET_STATS },
		{ MAIN_FAMILY, SMC_NETLINK_GET_FBACK_STATS },
		{ MAIN_FAMILY, SMC_NETLINK_DUMP_UEID },
		{ PNET_FAMILY, SMC_PNETID_GET },
	};
	size_t choice = arg_at(call, 0)->number;
	struct netlink_request request;

	return talk_and_count(call, dumps[choice].family,
			      begin_command(&request, dumps[choice].command,
					    NLM_F_DUMP));
}

static int op_command(struct call *call)
{
	const struct arg *attributes = arg_at(call, 1);
	struct netlink_request request;
	struct nlmsghdr *message =
		begin_command(&request, arg_at(call, 0)->number,
			      has_flag(call, "dump") ? NLM_F_DUMP : 0);

	if (attributes) {
		size_t size = attributes->number;

		if (size > sizeof(request) - message->nlmsg_len)
			return -E2BIG;
		memcpy(mnl_nlmsg_put_extra_header(message, size),
		       attributes->bytes, size);
	}
	return talk_and_count(
		call, has_flag(call, "pnet") ? PNET_FAMILY : MAIN_FAMILY,
		message);
}

/* Link groups outlive their sockets, and the tables outlive the devices. */
static const struct op smc_ops[] = {
	{ "smc-socket +SOCKET [ipv6] [inet] [nonblock]", op_smc_socket,
	  OP_SOILS_MODULE, .module = "smc" },
	{ "smc-device +DEV", op_device, OP_SOILS_MODULE, .module = "smc" },
	{ "smc-pnet WORD [netdev=WORD] [device=WORD] [port=N]", op_pnet,
	  OP_SOILS_MODULE, .module = "smc" },
	{ "smc-pnet-delete [WORD]", op_pnet_delete, .module = "smc" },
	{ "smc-eid WORD [delete]", op_eid, OP_SOILS_MODULE, .module = "smc" },
	{ "smc-dump system|groups|links|devices|stats|fallbacks|eids|pnets",
	  op_dump, .fields = "count", .module = "smc" },
	{ "smc-command N [BYTES] [pnet] [dump]", op_command, OP_SOILS_MODULE,
	  "count", "smc" },
	{}
};
register_ops(smc_ops);
