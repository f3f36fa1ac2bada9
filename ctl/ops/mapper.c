// SPDX-License-Identifier: GPL-2.0
/* The user-space half of the iWARP port mapper, one message a step. */
#include <errno.h>
#include <rdma/rdma_netlink.h>
#include <string.h>
#include <sys/socket.h>

#include "ops/netlink.h"

/* The kernel listens only to a mapper of this name. */
#define MAPPER_NAME "iWarpPortMapperUser"
/* No message of the kernel's has an attribute past this. */
#define LAST_ATTRIBUTE IWPM_NLA_QUERY_FLAGS

/* A message from the kernel. @attributes point into @bytes. */
struct received {
	char bytes[8192] __attribute__((aligned(8)));
	const struct nlmsghdr *message;
	const struct nlattr *attributes[LAST_ATTRIBUTE + 1];
};

static int op_mapper(struct call *call)
{
	struct sockaddr_nl address = {
		.nl_family = AF_NETLINK,
		.nl_groups = BIT(RDMA_NL_GROUP_IWPM - 1),
	};
	struct object *mapper = new_object(call, 0);
	socklen_t size = sizeof(address);

	mapper->fd = socket(AF_NETLINK, SOCK_RAW | SOCK_CLOEXEC, NETLINK_RDMA);
	mapper->live = mapper->fd >= 0;
	if (!mapper->live ||
	    bind(mapper->fd, (struct sockaddr *)&address, size) ||
	    getsockname(mapper->fd, (struct sockaddr *)&address, &size))
		return -errno;
	mapper->number = address.nl_pid;
	return 0;
}

/* The kernel sends its requests to the port that the header names. */
static struct nlmsghdr *begin(struct netlink_request *request,
			      const struct object *mapper, int command)
{
	struct nlmsghdr *message = netlink_begin(
		request, RDMA_NL_GET_TYPE(RDMA_NL_IWCM, command), 0);

	message->nlmsg_flags = NLM_F_REQUEST;
	message->nlmsg_pid = mapper->number;
	return message;
}

static int send_message(const struct object *mapper,
			const struct nlmsghdr *message)
{
	return result_of(send(mapper->fd, message, message->nlmsg_len, 0));
}

/* Takes messages until one is among @commands, which has a bit for each. */
static int receive(const struct object *mapper, unsigned int commands,
		   struct received *got)
{
	const struct nlattr *attr;
	int type;

	got->message = (const struct nlmsghdr *)got->bytes;
	do {
		if (recv(mapper->fd, got->bytes, sizeof(got->bytes),
			 MSG_DONTWAIT) < 0)
			return -errno;
		type = got->message->nlmsg_type;
	} while (RDMA_NL_GET_CLIENT(type) != RDMA_NL_IWCM ||
		 !(commands & BIT(RDMA_NL_GET_OP(type))));
	mnl_attr_for_each(attr, got->message, 0)
		if (mnl_attr_get_type(attr) <= LAST_ATTRIBUTE)
			got->attributes[mnl_attr_get_type(attr)] = attr;
	return 0;
}

static int op_hello(struct call *call)
{
	const struct object *mapper = object_at(call, 0);
	struct netlink_request request;
	struct nlmsghdr *message = begin(&request, mapper, RDMA_NL_IWPM_HELLO);
	struct received got = {};
	int err;

	mnl_attr_put_u16(message, IWPM_NLA_HELLO_ABI_VERSION,
			 number_option(call, "version", IWPM_UABI_VERSION));
	err = send_message(mapper, message) ?:
		      receive(mapper, BIT(RDMA_NL_IWPM_HELLO), &got);
	if (!err)
		set_field(call, "version", "%u",
			  mnl_attr_get_u16(
				  got.attributes[IWPM_NLA_HELLO_ABI_VERSION]));
	return err;
}

/* With no mapping to list, the kernel sends nothing. */
static int op_list(struct call *call)
{
	const struct object *mapper = object_at(call, 0);
	struct netlink_request request;
	struct nlmsghdr *message =
		begin(&request, mapper, RDMA_NL_IWPM_MAPINFO);
	struct received got = {};
	uint32_t count = 0;
	int err;

	mnl_attr_put_strz(message, IWPM_NLA_MAPINFO_ULIB_NAME, MAPPER_NAME);
	mnl_attr_put_u16(message, IWPM_NLA_MAPINFO_ULIB_VER, IWPM_UABI_VERSION);
	err = send_message(mapper, message);
	if (err)
		return err;
	if (!receive(mapper, BIT(RDMA_NL_IWPM_MAPINFO_NUM), &got))
		count = mnl_attr_get_u32(
			got.attributes[IWPM_NLA_MAPINFO_SEND_NUM]);
	set_field(call, "count", "%u", count);

	message = begin(&request, mapper, RDMA_NL_IWPM_MAPINFO_NUM);
	mnl_attr_put_u32(message, IWPM_NLA_MAPINFO_SEQ, 0);
	mnl_attr_put_u32(message, IWPM_NLA_MAPINFO_SEND_NUM, count);
	mnl_attr_put_u32(message, IWPM_NLA_MAPINFO_ACK_NUM, count);
	return send_message(mapper, message);
}

/* A @port of 0 leaves the address as it is. */
static void put_address(struct nlmsghdr *message, int type, const void *address,
			uint16_t port)
{
	union {
		struct sockaddr_storage whole;
		union address known;
	} copy = {};

	memcpy(&copy.known, address, sizeof(copy.known));
	if (port)
		copy.known.v4.sin_port = htons(port);
	mnl_attr_put(message, type, sizeof(copy.whole), &copy.whole);
}

static void put_query_reply(struct nlmsghdr *message, const void *local,
			    const void *remote, const void *mapped_remote,
			    uint16_t remote_port)
{
	put_address(message, IWPM_NLA_RQUERY_LOCAL_ADDR, local, 0);
	put_address(message, IWPM_NLA_RQUERY_REMOTE_ADDR, remote, 0);
	put_address(message, IWPM_NLA_RQUERY_MAPPED_LOC_ADDR, local, 0);
	put_address(message, IWPM_NLA_RQUERY_MAPPED_REM_ADDR, mapped_remote,
		    remote_port);
	mnl_attr_put_u16(message, IWPM_NLA_RQUERY_MAPPING_ERR, 0);
}

static int op_remote(struct call *call)
{
	const struct object *mapper = object_at(call, 0);
	struct netlink_request request;
	struct nlmsghdr *message =
		begin(&request, mapper, RDMA_NL_IWPM_REMOTE_INFO);

	mnl_attr_put_u32(message, IWPM_NLA_RQUERY_MAPPING_SEQ, 0);
	put_query_reply(message, &arg_at(call, 1)->address,
			&arg_at(call, 2)->address, &arg_at(call, 3)->address,
			0);
	return send_message(mapper, message);
}

static const void *payload(const struct received *got, int type)
{
	return mnl_attr_get_payload(got->attributes[type]);
}

static void put_reply(struct nlmsghdr *message, const struct received *got,
		      int command, uint16_t port)
{
	if (command == RDMA_NL_IWPM_REG_PID) {
		mnl_attr_put_strz(message, IWPM_NLA_RREG_IBDEV_NAME,
				  payload(got, IWPM_NLA_REG_IBDEV_NAME));
		mnl_attr_put_strz(message, IWPM_NLA_RREG_ULIB_NAME,
				  MAPPER_NAME);
		mnl_attr_put_u16(message, IWPM_NLA_RREG_ULIB_VER,
				 IWPM_UABI_VERSION);
		mnl_attr_put_u16(message, IWPM_NLA_RREG_PID_ERR, 0);
	} else if (command == RDMA_NL_IWPM_ADD_MAPPING) {
		const void *local = payload(got, IWPM_NLA_MANAGE_ADDR);

		put_address(message, IWPM_NLA_RMANAGE_ADDR, local, 0);
		put_address(message, IWPM_NLA_RMANAGE_MAPPED_LOC_ADDR, local,
			    port);
		mnl_attr_put_u16(message, IWPM_NLA_RMANAGE_MAPPING_ERR, 0);
	} else {
		const void *remote = payload(got, IWPM_NLA_QUERY_REMOTE_ADDR);

		put_query_reply(message,
				payload(got, IWPM_NLA_QUERY_LOCAL_ADDR), remote,
				remote, port);
	}
}

static int op_answer(struct call *call)
{
	static const char *const requests[] = {
		[RDMA_NL_IWPM_REG_PID] = "register",
		[RDMA_NL_IWPM_ADD_MAPPING] = "add",
		[RDMA_NL_IWPM_QUERY_MAPPING] = "query",
	};
	const struct object *mapper = object_at(call, 0);
	bool refuses = has_flag(call, "error");
	struct netlink_request request;
	struct nlmsghdr *message;
	struct received got = {};
	int command;
	int err = receive(mapper, BIT(ARRAY_SIZE(requests)) - 1, &got);

	if (err)
		return err;
	command = RDMA_NL_GET_OP(got.message->nlmsg_type);
	set_field(call, "request", "%s", requests[command]);
	message = begin(&request, mapper,
			refuses ? RDMA_NL_IWPM_HANDLE_ERR : command);
	/* Every reply has the request's number as its first attribute. */
	mnl_attr_put_u32(message, IWPM_NLA_ERR_SEQ, got.message->nlmsg_seq);
	if (refuses)
		mnl_attr_put_u16(message, IWPM_NLA_ERR_CODE,
				 number_option(call, "error", 0));
	else
		put_reply(message, &got, command,
			  number_option(call, "port", 0));
	return send_message(mapper, message);
}

static const struct op mapper_ops[] = {
	{ "mapper +SOCKET", op_mapper, OP_SOILS_PROCESS },
	{ "mapper-hello SOCKET [version=N]", op_hello, 0, "version" },
	{ "mapper-answer SOCKET [port=N] [error=N]", op_answer, 0, "request" },
	{ "mapper-list SOCKET", op_list, 0, "count" },
	{ "mapper-remote SOCKET ADDR ADDR ADDR", op_remote },
	{}
};
register_ops(mapper_ops);
