// SPDX-License-Identifier: GPL-2.0
/* The rdma_cm commands that change an id. */
#include <errno.h>
#include <stdatomic.h>
#include <string.h>
#include <unistd.h>

#include "ops/reading.h"
#include "ops/ucma.h"

#define QP_TYPE_RC 2
#define QP_TYPE_UD 4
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
	struct object *id = new_object(call, 0);
	struct rdma_ucm_create_id_resp response = {};
	struct rdma_ucm_create_id in = {
		.uid = ucma_uid(call, id),
		.response = ucma_response(call, &response),
		.ps = ucma_port_space(arg_at(call, 1)),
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

/* Writes @value over the bytes at the offset that the option @key gives. */
static bool put_in(struct call *call, const char *key, uint8_t *body,
		   const void *value, size_t size)
{
	size_t offset = number_option(call, key, 0);

	if (!has_flag(call, key))
		return true;
	if (offset + size > (size_t)arg_at(call, 2)->number)
		return false;
	memcpy(body + offset, value, size);
	return true;
}

static int op_raw(struct call *call)
{
	const struct arg *body = arg_at(call, 2);
	const struct arg *value = step_option(call->step, "value");
	/* A 32-bit actor's pointers must be to its stack. */
	uint8_t in[MAX_RAW_BYTES], pointee[MAX_RAW_BYTES] = {};
	uint8_t out[MAX_RAW_BYTES] = {};
	size_t out_size = number_option(call, "out", sizeof(out));
	size_t shown = number_option(call, "show", 0);
	uint64_t response = ucma_response(call, out);
	uint64_t pointer = (uintptr_t)pointee;
	uint32_t id = ucma_id(call);
	int err;

	memcpy(in, body->bytes, body->number);
	if (value)
		memcpy(pointee, value->bytes, value->number);
	if (out_size > sizeof(out) || shown > out_size ||
	    !put_in(call, "id-at", in, &id, sizeof(id)) ||
	    !put_in(call, "response-at", in, &response, sizeof(response)) ||
	    !put_in(call, "value-at", in, &pointer, sizeof(pointer)))
		return -ERANGE;
	err = ucma_write(call, ucma_fd_of(call, object_at(call, 0)),
			 arg_at(call, 1)->number, in, body->number, out_size);
	if (!err && shown)
		set_bytes_field(call, "response", out, shown);
	return err;
}

#define CONNECTION \
	" [qp=@QP] [data=DATA] [resources=N] [depth=N] [retry=RETRIES] [rnr-retry=RETRIES] [fd=FD]"

static const struct op cm_ops[] = {
	{ "open +FD", op_open, OP_COMPAT },
	{ "create +ID " PORT_SPACES " [ud] [uid=N] [fd=FD]" RESPONSE, op_create,
	  OP_COMPAT },
	{ "route ID [timeout=N] [fd=FD]", op_route, OP_COMPAT },
	{ "listen ID [backlog=N] [fd=FD]", op_listen, OP_COMPAT,
	  .rival = "listen *" },
	{ "connect ID" CONNECTION, op_connect, OP_COMPAT },
	{ "accept ID" CONNECTION, op_accept, OP_COMPAT },
	{ "establish ID [fd=FD]", op_establish, OP_COMPAT },
	{ "reject ID [reason=N] [data=DATA] [fd=FD]", op_reject, OP_COMPAT,
	  .rival = "reject *" },
	{ "disconnect ID [fd=FD]", op_disconnect, OP_COMPAT,
	  .rival = "disconnect *" },
	{ "notify ID [event=N] [fd=FD]", op_notify, OP_COMPAT },
	{ "set-option ID tos|reuseaddr|afonly|ack-timeout N [fd=FD]",
	  op_set_option, OP_COMPAT },
	{ "set-path ID ID", op_set_path, OP_COMPAT },
	{ "migrate ID FD" RESPONSE, op_migrate, OP_COMPAT | OP_MOVES,
	  .rival = "open elsewhere;migrate * elsewhere" },
	{ "resolve-service ID N [fd=FD]", op_resolve_service, OP_COMPAT },
	{ "write-event ID [status=N] [fd=FD]", op_write_event, OP_COMPAT },
	{ "cm-raw ID N BYTES [id-at=N] [response-at=N] [out=N] [show=N] [value=BYTES] [value-at=N] [fd=FD]" RESPONSE,
	  op_raw, OP_COMPAT, "response" },
	{}
};
register_ops(cm_ops);
