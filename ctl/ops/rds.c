// SPDX-License-Identifier: GPL-2.0
/*
 * RDS's sockets, and its RDMA. The memory for that is a MAP, whose offset holds
 * the cookie that the kernel last gave for it.
 */
#include <errno.h>
#include <linux/rds.h>
#include <string.h>
#include <sys/mman.h>

#include "ops/socket.h"

static int set_option(const struct call *call, int option, const void *value,
		      socklen_t size)
{
	return result_of(
		setsockopt(socket_at(call, 0), SOL_RDS, option, value, size));
}

static int open_rds_socket(struct call *call, int transport)
{
	int err = open_socket(call, AF_RDS, SOCK_SEQPACKET, 0);

	if (err || has_flag(call, "any"))
		return err;
	return set_option(call, SO_RDS_TRANSPORT, &transport,
			  sizeof(transport));
}

static int op_rds_socket(struct call *call)
{
	return open_rds_socket(call, RDS_TRANS_IB);
}

static int op_rds_tcp_socket(struct call *call)
{
	return open_rds_socket(call, RDS_TRANS_TCP);
}

static int op_rds_bind(struct call *call)
{
	return op_rds_socket(call) ?: bind_socket(call);
}

/* To the step's second argument, with a control message unless @type is 0. */
static int send_with(struct call *call, int type, const void *control,
		     size_t control_size)
{
	struct socket_message message;
	ssize_t size = compose_message(call, 1, &message);

	if (size)
		return (int)size;
	if (type)
		add_control(&message, SOL_RDS, type, control, control_size);
	size = send_message(call, &message, MSG_DONTWAIT);
	return size < 0 ? (int)size : 0;
}

static int op_rds_send(struct call *call)
{
	const struct object *memory = object_option(call, "cookie");

	if (!memory)
		return send_with(call, 0, NULL, 0);
	return send_with(call, RDS_CMSG_RDMA_DEST, &memory->offset,
			 sizeof(rds_rdma_cookie_t));
}

/* A key differs from run to run, so the field names the memory. */
static void describe_cookie(struct call *call, const struct cmsghdr *control)
{
	rds_rdma_cookie_t cookie;

	memcpy(&cookie, CMSG_DATA(control), sizeof(cookie));
	for (size_t i = 0; i < call->scenario->objects.n; i++) {
		const struct object *memory = &call->objects[i];

		if (name_of(call, memory)->kind == OBJECT_MAP &&
		    memory->offset == cookie)
			set_field(call, "cookie", "%s",
				  name_of(call, memory)->name);
	}
}

static void describe_status(struct call *call, const struct cmsghdr *control)
{
	struct rds_rdma_notify notice;

	memcpy(&notice, CMSG_DATA(control), sizeof(notice));
	set_field(call, "status", "%d", notice.status);
}

static int op_rds_recv(struct call *call)
{
	struct socket_message message;
	ssize_t size = receive_message(call, &message);
	const struct cmsghdr *control;

	if (size < 0)
		return (int)size;
	/* Both come before any other control message. */
	control = CMSG_FIRSTHDR(&message.header);
	if (!control || control->cmsg_level != SOL_RDS)
		return 0;
	if (control->cmsg_type == RDS_CMSG_RDMA_DEST)
		describe_cookie(call, control);
	if (control->cmsg_type == RDS_CMSG_RDMA_STATUS)
		describe_status(call, control);
	return 0;
}

static int op_rds_cancel(struct call *call)
{
	const union address *address = &arg_at(call, 1)->address;

	return set_option(call, RDS_CANCEL_SENT_TO, address,
			  address_size(address));
}

static int op_rds_memory(struct call *call)
{
	size_t size = number_option(call, "size", CHUNK_SIZE);
	struct object *object = new_object(call, 0);
	void *memory = mmap(NULL, size, PROT_READ | PROT_WRITE,
			    MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

	if (memory == MAP_FAILED)
		return -errno;
	copy_string(memory, text_option(call, "data", ""), size);
	object->memory = memory;
	object->size = size;
	object->live = true;
	return 0;
}

static int op_rds_peek(struct call *call)
{
	const struct object *memory = object_at(call, 0);

	if (!memory->live)
		return -EBADF;
	set_field(call, "data", "%.*s", (int)memory->size,
		  (const char *)memory->memory);
	return 0;
}

static unsigned int rdma_flags(const struct call *call)
{
	static const struct message_flag named[] = {
		{ "once", RDS_RDMA_USE_ONCE },
		{ "invalidate", RDS_RDMA_INVALIDATE },
		{ "notify", RDS_RDMA_NOTIFY_ME },
		{}
	};

	return read_message_flags(call, named);
}

static struct rds_iovec whole_of(const struct object *memory)
{
	return (struct rds_iovec){ (uintptr_t)memory->memory, memory->size };
}

static struct rds_get_mr_args registration_of(const struct call *call,
					      size_t index)
{
	struct object *memory = object_at(call, index);

	return (struct rds_get_mr_args){
		.vec = whole_of(memory),
		.cookie_addr = (uintptr_t)&memory->offset,
		.flags = rdma_flags(call),
	};
}

static int op_rds_map(struct call *call)
{
	struct rds_get_mr_args args = registration_of(call, 2);

	return send_with(call, RDS_CMSG_RDMA_MAP, &args, sizeof(args));
}

static int op_rds_get_mr(struct call *call)
{
	struct rds_get_mr_args args = registration_of(call, 1);
	struct rds_get_mr_for_dest_args for_peer = {
		.vec = args.vec,
		.cookie_addr = args.cookie_addr,
		.flags = args.flags,
	};
	const struct arg *peer = arg_at(call, 2);

	if (!peer)
		return set_option(call, RDS_GET_MR, &args, sizeof(args));
	memcpy(&for_peer.dest_addr, &peer->address, sizeof(peer->address));
	return set_option(call, RDS_GET_MR_FOR_DEST, &for_peer,
			  sizeof(for_peer));
}

static int op_rds_free_mr(struct call *call)
{
	struct rds_free_mr_args args = {
		.cookie = arg_at(call, 1) ? object_at(call, 1)->offset : 0,
		.flags = rdma_flags(call),
	};

	return set_option(call, RDS_FREE_MR, &args, sizeof(args));
}

static int op_rds_rdma(struct call *call)
{
	struct rds_iovec local = whole_of(object_at(call, 3));
	struct rds_rdma_args args = {
		.cookie = object_at(call, 4)->offset,
		.remote_vec = { number_option(call, "offset", 0), local.bytes },
		.local_vec_addr = (uintptr_t)&local,
		.nr_local = 1,
		.flags = rdma_flags(call),
	};

	if (streq(arg_at(call, 2)->text, "write"))
		args.flags |= RDS_RDMA_READWRITE;
	return send_with(call, RDS_CMSG_RDMA_ARGS, &args, sizeof(args));
}

static int op_rds_atomic(struct call *call)
{
	const struct arg *mask = step_option(call->step, "mask");
	uint64_t value = number_option(call, "value", 1);
	struct rds_atomic_args args = {
		.cookie = object_at(call, 4)->offset,
		.local_addr = (uintptr_t)object_at(call, 3)->memory +
			      number_option(call, "local-offset", 0),
		.remote_addr = number_option(call, "offset", 0),
		.flags = rdma_flags(call),
	};
	int type;

	/* The plain forms are the masked ones without their last members. */
	if (streq(arg_at(call, 2)->text, "add")) {
		type = mask ? RDS_CMSG_MASKED_ATOMIC_FADD :
			      RDS_CMSG_ATOMIC_FADD;
		args.m_fadd.add = value;
		args.m_fadd.nocarry_mask = mask ? mask->number : 0;
	} else {
		type = mask ? RDS_CMSG_MASKED_ATOMIC_CSWP :
			      RDS_CMSG_ATOMIC_CSWP;
		args.m_cswp.compare = number_option(call, "compare", 0);
		args.m_cswp.swap = value;
		args.m_cswp.compare_mask = mask ? mask->number : 0;
		args.m_cswp.swap_mask = args.m_cswp.compare_mask;
	}
	return send_with(call, type, &args, sizeof(args));
}

/*
 * If the peer has gone, rds_tcp_conn_path_shutdown() may wait 5 s for each of
 * a connection's 8 paths in turn.
 */
#define TCP_SHUTDOWN_PATIENCE 60

/* Connections outlive their sockets, and keep reconnecting. */
static const struct op rds_ops[] = {
	{ "rds-socket +SOCKET [any]", op_rds_socket, OP_SOILS_MODULE,
	  .module = "rds_rdma" },
	{ "rds-tcp-socket +SOCKET [any]", op_rds_tcp_socket, OP_SOILS_MODULE,
	  .module = "rds_tcp", .patience = TCP_SHUTDOWN_PATIENCE },
	{ "rds-bind +SOCKET ADDR", op_rds_bind, OP_SOILS_MODULE,
	  .module = "rds_rdma" },
	{ "rds-send SOCKET ADDR [data=DATA] [cookie=@MAP]", op_rds_send },
	{ "rds-recv SOCKET [nowait]", op_rds_recv,
	  .fields = "data cookie status" },
	{ "rds-cancel SOCKET ADDR", op_rds_cancel },
	{ "rds-memory +MAP [size=N] [data=DATA]", op_rds_memory,
	  OP_SOILS_PROCESS },
	{ "rds-peek MAP", op_rds_peek, .fields = "data" },
	{ "rds-map SOCKET ADDR MAP [once] [invalidate] [flags=N]", op_rds_map },
	{ "rds-get-mr SOCKET MAP [ADDR] [flags=N]", op_rds_get_mr },
	{ "rds-free-mr SOCKET [@MAP] [invalidate]", op_rds_free_mr },
	{ "rds-rdma SOCKET ADDR read|write MAP @MAP [offset=N] [notify] [flags=N]",
	  op_rds_rdma },
	{ "rds-atomic SOCKET ADDR add|swap MAP @MAP [value=N] [compare=N] [mask=N] [offset=N] [local-offset=N] [flags=N]",
	  op_rds_atomic },
	{}
};
register_ops(rds_ops);
