// SPDX-License-Identifier: GPL-2.0
/* The rdma_cm commands that take an address. */
#include <endian.h>
#include <errno.h>
#include <string.h>
#include <sys/param.h>

#include "ops/ucma.h"
#include "ops/verbs.h"

#define DEFAULT_PKEY 0xffff

/* struct sockaddr_ib, which is in no uapi header. */
struct ib_address {
	uint16_t family;
	__be16 pkey;
	__be32 flow_info;
	union ibv_gid gid;
	__be64 service_id;
	__be64 service_mask;
	uint64_t scope_id;
};

/* Each command comes in two forms: for IP, and for any address. */
static bool uses_ip_form(struct call *call, const char *fallback)
{
	if (has_flag(call, "af-ib"))
		fallback = "any";
	return streq(text_option(call, "form", fallback), "ip");
}

static uint16_t fill_ib(void *to, const union address *from,
			uint16_t port_space)
{
	struct ib_address address = {
		.family = AF_IB,
		.pkey = htobe16(DEFAULT_PKEY),
		.gid = gid_of_address(from),
		.service_id = htobe64((uint64_t)port_space << 16 |
				      be16toh(from->v4.sin_port)),
		.service_mask = UINT64_MAX,
	};

	memcpy(to, &address, sizeof(address));
	return sizeof(address);
}

static uint16_t fill_ip(void *to, const union address *from,
			const struct object *scope)
{
	union address address = *from;

	if (scope && address.any.sa_family == AF_INET6)
		address.v6.sin6_scope_id = if_nametoindex(scope->netdev);
	memcpy(to, &address, sizeof(address));
	return address_size(&address);
}

/*
 * Fills both forms from the @index'th argument, or from the option @raw_key if
 * the step has that. Returns the address's size.
 */
static uint16_t fill_address(struct call *call, size_t index,
			     const char *raw_key,
			     struct __kernel_sockaddr_storage *any,
			     struct sockaddr_in6 *ip)
{
	const union address *address = &arg_at(call, index)->address;
	const struct arg *raw = step_option(call->step, raw_key);
	const struct arg *af_ib = step_option(call->step, "af-ib");
	uint16_t size;

	if (raw) {
		size = raw->number;
		memcpy(any, raw->bytes, MIN(size, sizeof(*any)));
	} else if (!address->any.sa_family) {
		size = 0;
	} else if (af_ib) {
		size = fill_ib(any, address, ucma_port_space(af_ib));
	} else {
		size = fill_ip(any, address, object_option(call, "scope"));
	}
	memcpy(ip, any, sizeof(*ip));
	return size;
}

static int op_bind(struct call *call)
{
	struct rdma_ucm_bind_ip ip = { .id = ucma_id(call) };
	struct rdma_ucm_bind any = { .id = ip.id };

	any.addr_size = fill_address(call, 1, "raw", &any.addr, &ip.addr);
	if (uses_ip_form(call, "ip"))
		return ucma_command(call, RDMA_USER_CM_CMD_BIND_IP, &ip, 0);
	return ucma_command(call, RDMA_USER_CM_CMD_BIND, &any, 0);
}

static int op_resolve(struct call *call)
{
	struct rdma_ucm_resolve_ip ip = {
		.id = ucma_id(call),
		.timeout_ms =
			number_option(call, "timeout", DEFAULT_TIMEOUT_MS),
	};
	struct rdma_ucm_resolve_addr any = {
		.id = ip.id,
		.timeout_ms = ip.timeout_ms,
	};

	any.src_size =
		fill_address(call, 1, "raw-src", &any.src_addr, &ip.src_addr);
	any.dst_size =
		fill_address(call, 2, "raw-dst", &any.dst_addr, &ip.dst_addr);
	if (uses_ip_form(call, "ip"))
		return ucma_command(call, RDMA_USER_CM_CMD_RESOLVE_IP, &ip, 0);
	return ucma_command(call, RDMA_USER_CM_CMD_RESOLVE_ADDR, &any, 0);
}

static struct group *find_group(struct object *id, const union address *address)
{
	for (int i = 0; i < MAX_GROUPS; i++)
		if (!memcmp(&id->groups[i].address.v6, &address->v6,
			    sizeof(address->v6)))
			return &id->groups[i];
	return NULL;
}

static int op_join(struct call *call)
{
	struct object *id = object_at(call, 0);
	struct rdma_ucm_create_id_resp response = {};
	struct rdma_ucm_join_ip_mcast ip = {
		.response = ucma_response(call, &response),
		.uid = ucma_uid(call, id),
		.id = ucma_id(call),
	};
	struct rdma_ucm_join_mcast any = {
		.response = ip.response,
		.uid = ip.uid,
		.id = ip.id,
		.join_flags = has_flag(call, "sendonly"),
	};
	struct group *group;
	int err;

	any.addr_size = fill_address(call, 1, "raw", &any.addr, &ip.addr);
	if (uses_ip_form(call, "any"))
		err = ucma_command(call, RDMA_USER_CM_CMD_JOIN_IP_MCAST, &ip,
				   sizeof(response));
	else
		err = ucma_command(call, RDMA_USER_CM_CMD_JOIN_MCAST, &any,
				   sizeof(response));

	group = find_group(id, &(union address){ .v6 = {} });
	if (!err && group)
		*group =
			(struct group){ arg_at(call, 1)->address, response.id };
	return err ?: group ? 0 : -ETOOMANYREFS;
}

static int op_leave(struct call *call)
{
	struct group *group =
		find_group(object_at(call, 0), &arg_at(call, 1)->address);
	struct rdma_ucm_destroy_id_resp response;
	struct rdma_ucm_destroy_id in = {
		.response = ucma_response(call, &response),
		.id = group ? group->id : NO_ID,
	};
	int err = ucma_command(call, RDMA_USER_CM_CMD_LEAVE_MCAST, &in,
			       sizeof(response));

	if (group && (!err || err == -EFAULT))
		memset(group, 0, sizeof(*group));
	return err;
}

#define FORM " [form=ip|any] [af-ib=" PORT_SPACES "]"

static const struct op cm_address_ops[] = {
	{ "bind ID ADDR" FORM " [scope=NETDEV] [raw=BYTES] [fd=FD]", op_bind,
	  OP_COMPAT },
	{ "resolve ID ADDR ADDR" FORM
	  " [scope=NETDEV] [raw-src=BYTES] [raw-dst=BYTES] [timeout=N] [fd=FD]",
	  op_resolve, OP_COMPAT },
	{ "join ID ADDR [sendonly]" FORM " [raw=BYTES] [fd=FD]" RESPONSE,
	  op_join, OP_COMPAT, .rival = "join * ADDR" },
	{ "leave ID ADDR [fd=FD]" RESPONSE, op_leave, OP_COMPAT,
	  .rival = "leave * ADDR" },
	{}
};
register_ops(cm_address_ops);
