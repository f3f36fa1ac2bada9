// SPDX-License-Identifier: GPL-2.0
/* A netlink message given as bytes, as a fuzzer's report has it. */
#include <errno.h>
#include <string.h>

#include "ops/nldev.h"

static int op_netlink(struct call *call)
{
	bool is_rdma = streq(arg_at(call, 0)->text, "rdma");
	const struct object *device = object_option(call, "dev");
	long long flags =
		number_option(call, "flags", NLM_F_REQUEST | NLM_F_ACK);
	long long type = arg_at(call, 1)->number;
	const struct arg *body = arg_at(call, 2);
	struct netlink_request request;
	struct nlmsghdr *message = netlink_begin(&request, type, 0);
	int replies = 0;
	int err;

	if (type > UINT16_MAX || flags > UINT16_MAX)
		return -ERANGE;
	message->nlmsg_flags = flags;
	err = device ? nldev_put_device(message, device) : 0;
	if (err)
		return err;
	/* With no padding, since a length that is wrong may be the point. */
	if (body) {
		memcpy(mnl_nlmsg_get_payload_tail(message), body->bytes,
		       body->number);
		message->nlmsg_len += body->number;
	}
	err = netlink_talk(is_rdma ? NETLINK_RDMA : NETLINK_ROUTE, message,
			   netlink_count, &replies);
	if (!err)
		set_field(call, "replies", "%d", replies);
	return err;
}

static const struct op raw_netlink_ops[] = {
	{ "netlink rdma|route N [BYTES] [flags=N] [dev=DEV]", op_netlink,
	  OP_SOILS_GUEST, "replies" },
	{}
};
register_ops(raw_netlink_ops);
