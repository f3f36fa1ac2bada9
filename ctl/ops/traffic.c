// SPDX-License-Identifier: GPL-2.0
/* Queue pair states, multicast, work requests, completions and their events. */
#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>

#include "ops/verbs.h"

/* The one that rdma_cm gives its UDP port space. */
#define QKEY 0x01234567
#define MULTICAST_QP 0xffffff
#define GRH_SIZE 40

static const char *const state_names[] = { "reset", "init", "rtr",  "rts",
					   "sqd",   "sqe",  "error" };

static int attributes_for(enum ibv_qp_type type, enum ibv_qp_state state)
{
	bool rc = type == IBV_QPT_RC, ud = type == IBV_QPT_UD;

	switch (state) {
	case IBV_QPS_INIT:
		return IBV_QP_PKEY_INDEX | IBV_QP_PORT |
		       (ud ? IBV_QP_QKEY : IBV_QP_ACCESS_FLAGS);
	case IBV_QPS_RTR:
		return (ud ? 0 :
			     IBV_QP_AV | IBV_QP_PATH_MTU | IBV_QP_DEST_QPN |
					IBV_QP_RQ_PSN) |
		       (rc ? IBV_QP_MAX_DEST_RD_ATOMIC | IBV_QP_MIN_RNR_TIMER :
			     0);
	case IBV_QPS_RTS:
		return IBV_QP_SQ_PSN |
		       (rc ? IBV_QP_TIMEOUT | IBV_QP_RETRY_CNT |
					IBV_QP_RNR_RETRY |
					IBV_QP_MAX_QP_RD_ATOMIC :
			     0);
	default:
		return 0;
	}
}

/* With no peer, a connected queue pair is its own. */
static int move_to(struct call *call, enum ibv_qp_state state)
{
	const struct object *self = object_at(call, 0);
	const struct object *peer = object_option(call, "peer") ?: self;
	struct ibv_qp *qp = self->verbs;
	struct ibv_qp_attr attr = {
		.qp_state = state,
		.port_num = PORT,
		.qkey = QKEY,
		.qp_access_flags = ALL_ACCESS,
		.path_mtu = IBV_MTU_1024,
		.dest_qp_num = peer->number,
		.ah_attr = path_to(self, context_of(peer)->gid),
		.max_dest_rd_atomic = 1,
		.max_rd_atomic = 1,
		.min_rnr_timer = 12,
		.timeout = number_option(call, "timeout", 20),
		.retry_cnt = number_option(call, "retry", 7),
		.rnr_retry = number_option(call, "rnr-retry", 0),
	};
	int mask;

	if (!verbs_usable(call, 0))
		return -EBADF;
	mask = qp->state == IBV_QPS_SQD ? 0 :
					  attributes_for(qp->qp_type, state);
	return -ibv_modify_qp(qp, &attr, IBV_QP_STATE | mask);
}

static int op_modify(struct call *call)
{
	return move_to(call, (enum ibv_qp_state)arg_at(call, 1)->number);
}

static int op_ready(struct call *call)
{
	int err = 0;

	for (int state = IBV_QPS_INIT; !err && state <= IBV_QPS_RTS; state++)
		err = move_to(call, state);
	return err;
}

static int op_query_qp(struct call *call)
{
	struct ibv_qp_init_attr init;
	struct ibv_qp_attr attr;
	int err = verbs_at(call, 0) ? ibv_query_qp(verbs_at(call, 0), &attr,
						   IBV_QP_STATE, &init) :
				      EBADF;

	if (!err && attr.qp_state < ARRAY_SIZE(state_names))
		set_field(call, "state", "%s", state_names[attr.qp_state]);
	return -err;
}

static int change_membership(struct call *call,
			     int (*change)(struct ibv_qp *qp,
					   const union ibv_gid *gid,
					   uint16_t lid))
{
	union ibv_gid gid = gid_of_address(&arg_at(call, 1)->address);

	return verbs_at(call, 0) ? -change(verbs_at(call, 0), &gid, 0) : -EBADF;
}

static int op_attach(struct call *call)
{
	return change_membership(call, ibv_attach_mcast);
}

static int op_detach(struct call *call)
{
	return change_membership(call, ibv_detach_mcast);
}

static struct ibv_sge region_of(struct call *call, uint32_t default_length)
{
	const struct ibv_mr *mr = verbs_at(call, 1);

	return (struct ibv_sge){
		.addr = (uintptr_t)mr->addr,
		.length = number_option(call, "length", default_length),
		.lkey = mr->lkey,
	};
}

static int op_post_recv(struct call *call)
{
	bool is_srq = name_of(call, object_at(call, 0))->kind == OBJECT_SRQ;
	__autoqueue struct queue *queue = queue_enter(object_at(call, 0));
	struct ibv_sge region;
	struct ibv_recv_wr request = { .sg_list = &region, .num_sge = 1 }, *bad;

	if (!verbs_at(call, 0) || !verbs_at(call, 1) || (is_srq && !queue))
		return -EBADF;
	region = region_of(call, object_at(call, 1)->size);
	if (is_srq)
		return -abs(
			ibv_post_srq_recv(verbs_at(call, 0), &request, &bad));
	return -abs(ibv_post_recv(verbs_at(call, 0), &request, &bad));
}

static int address_request(struct call *call, struct ibv_send_wr *request)
{
	const struct object *remote = object_option(call, "remote");
	const struct object *peer = object_option(call, "peer");
	const struct object *ah = object_option(call, "ah");
	const struct ibv_qp *qp = verbs_at(call, 0);

	if (qp->qp_type == IBV_QPT_UD) {
		if (!ah)
			return -EDESTADDRREQ;
		request->wr.ud.ah = ah->verbs;
		request->wr.ud.remote_qpn = peer ? peer->number : MULTICAST_QP;
		request->wr.ud.remote_qkey = QKEY;
	} else if (request->opcode == IBV_WR_ATOMIC_FETCH_AND_ADD && remote) {
		request->wr.atomic.remote_addr = (uintptr_t)remote->memory;
		request->wr.atomic.rkey = remote->number;
		request->wr.atomic.compare_add = 1;
		request->sg_list->length = sizeof(uint64_t);
	} else if (remote) {
		request->wr.rdma.remote_addr = (uintptr_t)remote->memory;
		request->wr.rdma.rkey = remote->number;
	}
	return 0;
}

static int op_post_send(struct call *call)
{
	static const enum ibv_wr_opcode opcodes[] = {
		IBV_WR_SEND,
		IBV_WR_RDMA_WRITE,
		IBV_WR_RDMA_READ,
		IBV_WR_ATOMIC_FETCH_AND_ADD,
	};
	struct ibv_sge region;
	struct ibv_send_wr *bad, request = {
		.sg_list = &region,
		.num_sge = 1,
		.opcode = opcodes[number_option(call, "op", 0)],
	};

	if (!verbs_usable(call, 0) || !verbs_at(call, 1))
		return -EBADF;
	region = region_of(call, 64);
	return address_request(call, &request) ?:
		       -abs(ibv_post_send(verbs_at(call, 0), &request, &bad));
}

static const char *status_name(enum ibv_wc_status status)
{
	static const char *const names[] = {
		"success",	   "loc_len_err",	"loc_qp_op_err",
		"loc_eec_op_err",  "loc_prot_err",	"wr_flush_err",
		"mw_bind_err",	   "bad_resp_err",	"loc_access_err",
		"rem_inv_req_err", "rem_access_err",	"rem_op_err",
		"retry_exc_err",   "rnr_retry_exc_err",
	};

	return status < ARRAY_SIZE(names) ? names[status] : "other_err";
}

static const char *opcode_name(enum ibv_wc_opcode opcode)
{
	static const char *const names[] = { "send", "write", "read", "swap",
					     "add" };

	if (opcode & IBV_WC_RECV)
		return "recv";
	return opcode < ARRAY_SIZE(names) ? names[opcode] : "other";
}

static int op_poll(struct call *call)
{
	__autoqueue struct queue *queue = queue_enter(object_at(call, 0));
	struct ibv_wc completion;
	int count;

	if (!queue)
		return -EBADF;
	count = ibv_poll_cq(verbs_at(call, 0), 1, &completion);
	if (count <= 0)
		return count ? -EIO : -EAGAIN;
	set_field(call, "status", "%s", status_name(completion.status));
	if (completion.status != IBV_WC_SUCCESS)
		return 0;
	set_field(call, "op", "%s", opcode_name(completion.opcode));
	if (completion.opcode & IBV_WC_RECV)
		set_field(call, "length", "%u", completion.byte_len);
	return 0;
}

static int op_peek(struct call *call)
{
	const struct object *region = object_at(call, 0);
	size_t offset = has_flag(call, "grh") ? GRH_SIZE : 0;

	if (!region->memory || offset >= region->size)
		return -EBADF;
	set_field(call, "data", "%.*s", (int)(region->size - offset),
		  (const char *)region->memory + offset);
	return 0;
}

static int op_request_notify(struct call *call)
{
	return verbs_at(call, 0) ? -ibv_req_notify_cq(verbs_at(call, 0), 0) :
				   -EBADF;
}

static void choose_waiting(struct call *call, int fd)
{
	fcntl(fd, F_SETFL, has_flag(call, "nowait") ? O_NONBLOCK : 0);
}

static int op_cq_event(struct call *call)
{
	struct ibv_comp_channel *channel = verbs_at(call, 0);
	struct ibv_cq *cq;
	void *context;

	if (!channel)
		return -EBADF;
	choose_waiting(call, channel->fd);
	if (ibv_get_cq_event(channel, &cq, &context))
		return -errno;
	ibv_ack_cq_events(cq, 1);
	for (size_t i = 0; i < call->scenario->objects.n; i++)
		if (call->objects[i].live && call->objects[i].verbs == cq)
			set_field(call, "cq", "%s",
				  call->scenario->objects.v[i].name);
	return 0;
}

static int op_async_event(struct call *call)
{
	static const char *const names[] = {
		"CQ_ERR",
		"QP_FATAL",
		"QP_REQ_ERR",
		"QP_ACCESS_ERR",
		"COMM_EST",
		"SQ_DRAINED",
		"PATH_MIG",
		"PATH_MIG_ERR",
		"DEVICE_FATAL",
		"PORT_ACTIVE",
		"PORT_ERR",
		"LID_CHANGE",
		"PKEY_CHANGE",
		"SM_CHANGE",
		"SRQ_ERR",
		"SRQ_LIMIT_REACHED",
		"QP_LAST_WQE_REACHED",
		"CLIENT_REREGISTER",
		"GID_CHANGE",
	};
	struct ibv_context *context = verbs_at(call, 0);
	struct ibv_async_event event;

	if (!context)
		return -EBADF;
	choose_waiting(call, context->async_fd);
	if (ibv_get_async_event(context, &event))
		return -errno;
	set_field(call, "type", "%s",
		  event.event_type < ARRAY_SIZE(names) ?
			  names[event.event_type] :
			  "OTHER");
	ibv_ack_async_event(&event);
	return 0;
}

static const struct op traffic_ops[] = {
	{ "ready QP [peer=@QP] [rnr-retry=N] [timeout=EXPONENT] [retry=RETRIES]",
	  op_ready },
	{ "modify QP reset|init|rtr|rts|sqd|sqe|error [peer=@QP] [rnr-retry=N] [timeout=EXPONENT] [retry=RETRIES]",
	  op_modify },
	{ "query-qp QP", op_query_qp, .fields = "state" },
	{ "attach QP ADDR", op_attach },
	{ "detach QP ADDR", op_detach },
	{ "post-recv QP|SRQ MR [length=N]", op_post_recv },
	{ "post-send QP MR [op=send|write|read|add] [length=N] [remote=@MR] [ah=AH] [peer=@QP]",
	  op_post_send },
	{ "poll CQ", op_poll, .fields = "status op length" },
	{ "peek MR [grh]", op_peek, .fields = "data" },
	{ "request-notify CQ", op_request_notify },
	{ "cq-event CHANNEL [nowait]", op_cq_event, .fields = "cq" },
	{ "async-event CTX [nowait]", op_async_event, .fields = "type" },
	{}
};
register_ops(traffic_ops);
