// SPDX-License-Identifier: GPL-2.0
/* The rdma_cm commands that change an id. */
#include <errno.h>
#include <stdatomic.h>
#include <string.h>
#include <unistd.h>

#include "ops/ucma.h"

#define QP_TYPE_RC 2
#define QP_TYPE_UD 4
#define DEFAULT_TIMEOUT_MS 2000
#define NO_ID UINT32_MAX
#define QP_NUMBER_MASK 0xffffff

/* Newer than the headers that this may be built with. */
#define CMD_RESOLVE_IB_SERVICE 23
#define CMD_WRITE_CM_EVENT 24
#define SERVICE_BY_ID 1
#define EVENT_USER 18

static int op_open(struct call *call)
{
	struct object *descriptor = new_object(call, 0);
	int fd = ucma_open(call);

	if (fd < 0)
		return fd;
	descriptor->fd = fd;
	descriptor->live = true;
	return 0;
}

static int op_create(struct call *call)
{
	static const uint16_t port_spaces[] = { RDMA_PS_TCP, RDMA_PS_UDP,
						RDMA_PS_IB, RDMA_PS_IPOIB };
	struct object *id = new_object(call, 0);
	struct rdma_ucm_create_id_resp response = {};
	struct rdma_ucm_create_id in = {
		.uid = ucma_uid(call, id),
		.response = ucma_response(call, &response),
		.ps = port_spaces[arg_at(call, 1)->number],
		.qp_type = has_flag(call, "ud") ? QP_TYPE_UD : QP_TYPE_RC,
	};
	int err;

	id->fd = ucma_chosen_fd(call);
	id->creating = true;
	err = ucma_write(call, id->fd, RDMA_USER_CM_CMD_CREATE_ID, &in,
			 sizeof(in), sizeof(response));
	id->number = err ? NO_ID : response.id;
	id->live = !err;
	id->creating = false;
	return err;
}

int cm_destroy(struct call *call, struct object *id)
{
	struct rdma_ucm_destroy_id_resp response;
	struct rdma_ucm_destroy_id in = {
		.response = ucma_response(call, &response),
		.id = ucma_id(call),
	};
	int err = ucma_command(call, RDMA_USER_CM_CMD_DESTROY_ID, &in,
			       sizeof(response));

	if (!err || err == -EFAULT)
		id->live = false;
	return err;
}

/* Each address command comes in two forms: for IP, and for any address. */
static bool uses_ip_form(struct call *call, const char *fallback)
{
	return streq(text_option(call, "form", fallback), "ip");
}

static uint16_t copy_address(void *to, const struct arg *arg)
{
	memcpy(to, &arg->address, sizeof(arg->address));
	return arg->address.any.sa_family ? address_size(&arg->address) : 0;
}

static int op_bind(struct call *call)
{
	struct rdma_ucm_bind_ip ip = { .id = ucma_id(call) };
	struct rdma_ucm_bind any = { .id = ip.id };

	copy_address(&ip.addr, arg_at(call, 1));
	any.addr_size = copy_address(&any.addr, arg_at(call, 1));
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

	copy_address(&ip.src_addr, arg_at(call, 1));
	copy_address(&ip.dst_addr, arg_at(call, 2));
	any.src_size = copy_address(&any.src_addr, arg_at(call, 1));
	any.dst_size = copy_address(&any.dst_addr, arg_at(call, 2));
	if (uses_ip_form(call, "ip"))
		return ucma_command(call, RDMA_USER_CM_CMD_RESOLVE_IP, &ip, 0);
	return ucma_command(call, RDMA_USER_CM_CMD_RESOLVE_ADDR, &any, 0);
}

static int op_route(struct call *call)
{
	struct rdma_ucm_resolve_route in = {
		.id = ucma_id(call),
		.timeout_ms =
			number_option(call, "timeout", DEFAULT_TIMEOUT_MS),
	};

	return ucma_command(call, RDMA_USER_CM_CMD_RESOLVE_ROUTE, &in, 0);
}

static int op_listen(struct call *call)
{
	struct rdma_ucm_listen in = {
		.id = ucma_id(call),
		.backlog = number_option(call, "backlog", 16),
	};

	return ucma_command(call, RDMA_USER_CM_CMD_LISTEN, &in, 0);
}

static uint8_t copy_private_data(struct call *call, uint8_t *to)
{
	const char *data = text_option(call, "data", "");

	copy_string((char *)to, data, RDMA_MAX_PRIVATE_DATA);
	return strlen(data);
}

/*
 * For a connection that carries no traffic. The CM rejects one as stale if its
 * number is the other end's, or that of a connection still in time-wait.
 */
static uint32_t unused_qp_number(void)
{
	static atomic_uint taken;

	return (((uint32_t)getpid() << 12) + taken++) & QP_NUMBER_MASK;
}

static void fill_connection(struct call *call,
			    struct rdma_ucm_conn_param *param)
{
	const struct object *qp = object_option(call, "qp");

	param->qp_num = qp ? qp->number : unused_qp_number();
	param->private_data_len = copy_private_data(call, param->private_data);
	param->responder_resources = number_option(call, "resources", 1);
	param->initiator_depth = number_option(call, "depth", 1);
	param->retry_count = number_option(call, "retry", 7);
	param->rnr_retry_count = number_option(call, "rnr-retry", 7);
	param->valid = 1;
}

static int op_connect(struct call *call)
{
	struct rdma_ucm_connect in = { .id = ucma_id(call) };

	fill_connection(call, &in.conn_param);
	return ucma_command(call, RDMA_USER_CM_CMD_CONNECT, &in, 0);
}

static int op_accept(struct call *call)
{
	struct rdma_ucm_accept in = {
		.uid = ucma_uid(call, object_at(call, 0)),
		.id = ucma_id(call),
	};

	fill_connection(call, &in.conn_param);
	return ucma_command(call, RDMA_USER_CM_CMD_ACCEPT, &in, 0);
}

/* The active side answers CONNECT_RESPONSE with an accept of no parameters. */
static int op_establish(struct call *call)
{
	struct rdma_ucm_accept in = { .id = ucma_id(call) };

	return ucma_command(call, RDMA_USER_CM_CMD_ACCEPT, &in, 0);
}

static int op_reject(struct call *call)
{
	struct rdma_ucm_reject in = {
		.id = ucma_id(call),
		.reason = number_option(call, "reason", 0),
	};

	in.private_data_len = copy_private_data(call, in.private_data);
	return ucma_command(call, RDMA_USER_CM_CMD_REJECT, &in, 0);
}

static int op_disconnect(struct call *call)
{
	struct rdma_ucm_disconnect in = { .id = ucma_id(call) };

	return ucma_command(call, RDMA_USER_CM_CMD_DISCONNECT, &in, 0);
}

static int op_notify(struct call *call)
{
	const uint32_t communication_established = 4;
	struct rdma_ucm_notify in = {
		.id = ucma_id(call),
		.event =
			number_option(call, "event", communication_established),
	};

	return ucma_command(call, RDMA_USER_CM_CMD_NOTIFY, &in, 0);
}

static int op_set_option(struct call *call)
{
	int value = (int)arg_at(call, 2)->number;
	uint32_t name = arg_at(call, 1)->number;
	bool is_int = name == RDMA_OPTION_ID_REUSEADDR ||
		      name == RDMA_OPTION_ID_AFONLY;
	struct rdma_ucm_set_option in = {
		.optval = (uintptr_t)&value,
		.id = ucma_id(call),
		.level = RDMA_OPTION_ID,
		.optname = name,
		.optlen = is_int ? sizeof(int) : sizeof(uint8_t),
	};

	return ucma_command(call, RDMA_USER_CM_CMD_SET_OPTION, &in, 0);
}

/* Gives an id the path that another has resolved. */
static int op_set_path(struct call *call)
{
	struct {
		uint32_t count, reserved;
		struct ib_path_rec_data path;
	} paths = {};
	struct rdma_ucm_query query = {
		.response = (uintptr_t)&paths,
		.id = object_at(call, 1)->number,
		.option = RDMA_USER_CM_QUERY_PATH,
	};
	struct rdma_ucm_set_option in = {
		.optval = (uintptr_t)&paths.path,
		.id = ucma_id(call),
		.level = RDMA_OPTION_IB,
		.optname = RDMA_OPTION_IB_PATH,
		.optlen = sizeof(paths.path),
	};
	int err = ucma_write(call, ucma_fd_of(call, object_at(call, 1)),
			     RDMA_USER_CM_CMD_QUERY, &query, sizeof(query),
			     sizeof(paths));

	return err ?: ucma_command(call, RDMA_USER_CM_CMD_SET_OPTION, &in, 0);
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

	copy_address(&ip.addr, arg_at(call, 1));
	any.addr_size = copy_address(&any.addr, arg_at(call, 1));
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

static int op_migrate(struct call *call)
{
	struct object *id = object_at(call, 0);
	int to = object_at(call, 1)->live ? object_at(call, 1)->fd : -EBADF;
	struct rdma_ucm_migrate_resp response;
	struct rdma_ucm_migrate_id in = {
		.response = ucma_response(call, &response),
		.id = ucma_id(call),
		.fd = id->fd,
	};
	int err = ucma_write(call, to, RDMA_USER_CM_CMD_MIGRATE_ID, &in,
			     sizeof(in), sizeof(response));

	if (!err || err == -EFAULT)
		id->fd = to;
	return err;
}

static int op_resolve_service(struct call *call)
{
	struct {
		uint32_t id, reserved;
		uint64_t service_id;
		uint8_t name[64];
		uint32_t flags, reserved2;
	} in = {
		.id = ucma_id(call),
		.service_id = arg_at(call, 1)->number,
		.flags = SERVICE_BY_ID,
	};

	return ucma_command(call, CMD_RESOLVE_IB_SERVICE, &in, 0);
}

static int op_write_event(struct call *call)
{
	struct {
		uint32_t id, reserved, event, status;
		union {
			struct rdma_ucm_ud_param ud;
			uint64_t arg;
		};
	} in = {
		.id = ucma_id(call),
		.event = EVENT_USER,
		.status = number_option(call, "status", 0),
	};

	return ucma_command(call, CMD_WRITE_CM_EVENT, &in, 0);
}

#define FORM " [form=ip|any]"
#define CONNECTION \
	" [qp=@QP] [data=DATA] [resources=N] [depth=N] [retry=RETRIES] [rnr-retry=RETRIES] [fd=FD]"

static const struct op cm_ops[] = {
	{ "open +FD", op_open, OP_COMPAT },
	{ "create +ID tcp|udp|ib|ipoib [ud] [uid=N] [fd=FD]" RESPONSE,
	  op_create, OP_COMPAT },
	{ "bind ID ADDR" FORM " [fd=FD]", op_bind, OP_COMPAT },
	{ "resolve ID ADDR ADDR" FORM " [timeout=N] [fd=FD]", op_resolve,
	  OP_COMPAT },
	{ "route ID [timeout=N] [fd=FD]", op_route, OP_COMPAT },
	{ "listen ID [backlog=N] [fd=FD]", op_listen, OP_COMPAT },
	{ "connect ID" CONNECTION, op_connect, OP_COMPAT },
	{ "accept ID" CONNECTION, op_accept, OP_COMPAT },
	{ "establish ID [fd=FD]", op_establish, OP_COMPAT },
	{ "reject ID [reason=N] [data=DATA] [fd=FD]", op_reject, OP_COMPAT },
	{ "disconnect ID [fd=FD]", op_disconnect, OP_COMPAT },
	{ "notify ID [event=N] [fd=FD]", op_notify, OP_COMPAT },
	{ "set-option ID tos|reuseaddr|afonly|ack-timeout N [fd=FD]",
	  op_set_option, OP_COMPAT },
	{ "set-path ID ID", op_set_path, OP_COMPAT },
	{ "join ID ADDR [sendonly]" FORM " [fd=FD]" RESPONSE, op_join,
	  OP_COMPAT },
	{ "leave ID ADDR [fd=FD]" RESPONSE, op_leave, OP_COMPAT },
	{ "migrate ID FD" RESPONSE, op_migrate, OP_COMPAT },
	{ "resolve-service ID N [fd=FD]", op_resolve_service, OP_COMPAT },
	{ "write-event ID [status=N] [fd=FD]", op_write_event, OP_COMPAT },
	{}
};
register_ops(cm_ops);
