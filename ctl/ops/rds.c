// SPDX-License-Identifier: GPL-2.0
/* RDS sockets over the IB transport. */
#include <errno.h>
#include <string.h>
#include <sys/socket.h>

#include "ops/ops.h"

/* From linux/rds.h, which does not mix with the C library's headers. */
#define SO_RDS_TRANSPORT 8
#define RDS_TRANS_IB 0

static int op_rds_bind(struct call *call)
{
	const union address *address = &arg_at(call, 1)->address;
	struct object *object = new_object(call, 0);
	int transport = RDS_TRANS_IB;

	object->fd = socket(AF_RDS, SOCK_SEQPACKET | SOCK_CLOEXEC, 0);
	object->live = object->fd >= 0;
	if (!object->live || setsockopt(object->fd, SOL_RDS, SO_RDS_TRANSPORT,
					&transport, sizeof(transport)))
		return -errno;
	return result_of(
		bind(object->fd, &address->any, address_size(address)));
}

static int op_rds_send(struct call *call)
{
	const union address *address = &arg_at(call, 1)->address;
	const char *data = text_option(call, "data", "rxerace");

	if (!object_at(call, 0)->live)
		return -EBADF;
	return result_of(sendto(object_at(call, 0)->fd, data, strlen(data),
				MSG_DONTWAIT, &address->any,
				address_size(address)));
}

static int op_rds_recv(struct call *call)
{
	char data[256] = "";

	if (!object_at(call, 0)->live)
		return -EBADF;
	if (recv(object_at(call, 0)->fd, data, sizeof(data) - 1,
		 has_flag(call, "nowait") ? MSG_DONTWAIT : 0) < 0)
		return -errno;
	set_field(call, "data", "%s", data);
	return 0;
}

/* Connections outlive their sockets, and keep reconnecting. */
static const struct op rds_ops[] = {
	{ "rds-bind +SOCKET ADDR", op_rds_bind, OP_SOILS_MODULE,
	  .module = "rds_rdma" },
	{ "rds-send SOCKET ADDR [data=DATA]", op_rds_send },
	{ "rds-recv SOCKET [nowait]", op_rds_recv, .fields = "data" },
	{}
};
register_ops(rds_ops);
