// SPDX-License-Identifier: GPL-2.0
/* The rdma_cm commands that give something back: events and queries. */
#include <arpa/inet.h>
#include <errno.h>
#include <infiniband/verbs.h>
#include <string.h>
#include <unistd.h>

#include "ops/reading.h"
#include "ops/ucma.h"

enum {
	EVENT_CONNECT_REQUEST = 4,
	EVENT_CONNECT_RESPONSE = 5,
	EVENT_ESTABLISHED = 9,
	EVENT_MULTICAST_JOIN = 12,
};

/* enum rdma_cm_event_type, which is in no uapi header. */
static const char *const event_names[] = {
	"ADDR_RESOLVED",  "ADDR_ERROR",	       "ROUTE_RESOLVED",
	"ROUTE_ERROR",	  "CONNECT_REQUEST",   "CONNECT_RESPONSE",
	"CONNECT_ERROR",  "UNREACHABLE",       "REJECTED",
	"ESTABLISHED",	  "DISCONNECTED",      "DEVICE_REMOVAL",
	"MULTICAST_JOIN", "MULTICAST_ERROR",   "ADDR_CHANGE",
	"TIMEWAIT_EXIT",  "ADDRINFO_RESOLVED", "ADDRINFO_ERROR",
	"USER",		  "INTERNAL",
};

static void set_data_field(struct call *call, const uint8_t *data, int size)
{
	if (size && *data)
		set_field(call, "data", "%.*s", size, (const char *)data);
}

static void describe_datagram(struct call *call,
			      const struct rdma_ucm_event_resp *event)
{
	const struct rdma_ucm_ud_param *ud = &event->param.ud;

	set_field(call, "qkey", "0x%08x", ud->qkey);
	if (event->event == EVENT_MULTICAST_JOIN)
		set_field(call, "qpn", "0x%x", ud->qp_num);
	set_data_field(call, ud->private_data, ud->private_data_len);
}

static void describe_connection(struct call *call,
				const struct rdma_ucm_event_resp *event)
{
	const struct rdma_ucm_conn_param *conn = &event->param.conn;

	set_data_field(call, conn->private_data, conn->private_data_len);
	if (event->event != EVENT_CONNECT_REQUEST &&
	    event->event != EVENT_CONNECT_RESPONSE &&
	    event->event != EVENT_ESTABLISHED)
		return;
	set_field(call, "resources", "%u", conn->responder_resources);
	set_field(call, "depth", "%u", conn->initiator_depth);
	set_field(call, "retry", "%u", conn->retry_count);
	set_field(call, "rnr-retry", "%u", conn->rnr_retry_count);
}

static void describe_event(struct call *call,
			   const struct rdma_ucm_event_resp *event)
{
	const char *owner = ucma_uid_owner(call, event->uid);
	int status = (int)event->status;

	if (event->event < ARRAY_SIZE(event_names))
		set_field(call, "type", "%s", event_names[event->event]);
	else
		set_field(call, "type", "%u", event->event);
	if (owner)
		set_field(call, "id", "%s", owner);
	if (status < 0 && errno_name(-status))
		set_field(call, "status", "%s", errno_name(-status));
	else
		set_field(call, "status", "%d", status);

	/* Only a datagram id's parameters reach as far as that length. */
	if (event->event == EVENT_MULTICAST_JOIN ||
	    event->param.ud.private_data_len)
		describe_datagram(call, event);
	else
		describe_connection(call, event);
}

static int op_event(struct call *call)
{
	struct object *child = object_option(call, "new");
	struct rdma_ucm_event_resp event = {};
	struct rdma_ucm_get_event in = { ucma_response(call, &event) };
	int fd = ucma_chosen_fd(call), err;

	err = fd < 0 ? fd : prepare_to_read(call, fd);
	if (!err)
		err = ucma_write(call, fd, RDMA_USER_CM_CMD_GET_EVENT, &in,
				 sizeof(in), sizeof(event));
	if (err)
		return err;
	describe_event(call, &event);
	if (child && event.event == EVENT_CONNECT_REQUEST)
		*child = (struct object){
			.live = true,
			.pid = getpid(),
			.fd = fd,
			.number = event.id,
		};
	return 0;
}

/* In struct sockaddr_ib, the GID follows the family, pkey and flow label. */
static void set_gid_field(struct call *call, const char *name, const void *from)
{
	char text[INET6_ADDRSTRLEN];

	inet_ntop(AF_INET6, (const char *)from + 8, text, sizeof(text));
	set_field(call, name, "%s", text);
}

static int query_route(struct call *call)
{
	struct rdma_ucm_query_route_resp route = {};
	struct rdma_ucm_query in = {
		.response = ucma_response(call, &route),
		.id = ucma_id(call),
	};
	int err = ucma_command(call, RDMA_USER_CM_CMD_QUERY_ROUTE, &in,
			       sizeof(route));

	if (err)
		return err;
	set_address_field(call, "src", &route.src_addr);
	set_address_field(call, "dst", &route.dst_addr);
	set_field(call, "port", "%u", route.port_num);
	set_field(call, "paths", "%u", route.num_paths);
	return 0;
}

static int op_query(struct call *call)
{
	struct rdma_ucm_query_addr_resp out = {};
	struct rdma_ucm_query in = {
		.response = ucma_response(call, &out),
		.id = ucma_id(call),
		.option = arg_at(call, 1)->number,
	};
	uint32_t count;
	int err;

	if (streq(arg_at(call, 1)->text, "route"))
		return query_route(call);
	err = ucma_command(call, RDMA_USER_CM_CMD_QUERY, &in, sizeof(out));
	if (err)
		return err;
	if (in.option == RDMA_USER_CM_QUERY_ADDR) {
		set_address_field(call, "src", &out.src_addr);
		set_address_field(call, "dst", &out.dst_addr);
	} else if (in.option == RDMA_USER_CM_QUERY_GID) {
		set_gid_field(call, "src", &out.src_addr);
		set_gid_field(call, "dst", &out.dst_addr);
	} else {
		memcpy(&count, &out, sizeof(count));
		set_field(call, "paths", "%u", count);
		return 0;
	}
	set_field(call, "port", "%u", out.port_num);
	return 0;
}

/* The kernel has the command's number, and has never had the command. */
static int op_get_option(struct call *call)
{
	struct rdma_ucm_set_option in = { .id = ucma_id(call) };

	return ucma_command(call, RDMA_USER_CM_CMD_GET_OPTION, &in, 0);
}

static int apply_attributes(struct ibv_qp *qp,
			    const struct ib_uverbs_qp_attr *from)
{
	struct ibv_qp_attr attr = {
		.qp_state = from->qp_state,
		.path_mtu = from->path_mtu,
		.qkey = from->qkey,
		.rq_psn = from->rq_psn,
		.sq_psn = from->sq_psn,
		.dest_qp_num = from->dest_qp_num,
		.qp_access_flags = from->qp_access_flags,
		.pkey_index = from->pkey_index,
		.max_rd_atomic = from->max_rd_atomic,
		.max_dest_rd_atomic = from->max_dest_rd_atomic,
		.min_rnr_timer = from->min_rnr_timer,
		.port_num = from->port_num,
		.timeout = from->timeout,
		.retry_cnt = from->retry_cnt,
		.rnr_retry = from->rnr_retry,
		.ah_attr.is_global = from->ah_attr.is_global,
		.ah_attr.port_num = from->ah_attr.port_num,
		.ah_attr.grh.sgid_index = from->ah_attr.grh.sgid_index,
		.ah_attr.grh.hop_limit = from->ah_attr.grh.hop_limit,
		.ah_attr.grh.flow_label = from->ah_attr.grh.flow_label,
		.ah_attr.grh.traffic_class = from->ah_attr.grh.traffic_class,
	};

	memcpy(&attr.ah_attr.grh.dgid, from->ah_attr.grh.dgid,
	       sizeof(attr.ah_attr.grh.dgid));
	return -ibv_modify_qp(qp, &attr, (int)from->qp_attr_mask);
}

static int op_qp_attr(struct call *call)
{
	const struct object *qp = object_option(call, "qp");
	struct ib_uverbs_qp_attr attr = {};
	struct rdma_ucm_init_qp_attr in = {
		.response = ucma_response(call, &attr),
		.id = ucma_id(call),
		.qp_state = IBV_QPS_INIT + arg_at(call, 1)->number,
	};
	int err = ucma_command(call, RDMA_USER_CM_CMD_INIT_QP_ATTR, &in,
			       sizeof(attr));

	if (err || !qp)
		return err;
	return qp->live ? apply_attributes(qp->verbs, &attr) : -EBADF;
}

static const struct op cm_query_ops[] = {
	{ "event [nowait] [poll] [new=+ID] [fd=FD]" RESPONSE, op_event,
	  OP_COMPAT,
	  "type id status qkey qpn data resources depth retry rnr-retry" },
	{ "query ID addr|path|gid|service|route [fd=FD]" RESPONSE, op_query,
	  OP_COMPAT, "src dst port paths" },
	{ "get-option ID [fd=FD]", op_get_option, OP_COMPAT },
	{ "qp-attr ID init|rtr|rts [qp=QP] [fd=FD]" RESPONSE, op_qp_attr,
	  OP_COMPAT },
	{}
};
register_ops(cm_query_ops);
