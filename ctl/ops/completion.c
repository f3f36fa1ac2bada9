// SPDX-License-Identifier: GPL-2.0
/* Completions, their events, and asynchronous events. */
#include <endian.h>
#include <errno.h>

#include "ops/reading.h"
#include "ops/verbs.h"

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
	static const char *const names[] = {
		"send", "write",     "read", "swap",  "add",
		"bind", "local-inv", "tso",  "flush", "atomic-write",
	};

	if (opcode == IBV_WC_RECV_RDMA_WITH_IMM)
		return "recv-write";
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
	if (completion.wc_flags & IBV_WC_WITH_IMM)
		set_field(call, "imm", "%u", be32toh(completion.imm_data));
	return 0;
}

static int op_request_notify(struct call *call)
{
	return verbs_at(call, 0) ?
		       -ibv_req_notify_cq(verbs_at(call, 0),
					  has_flag(call, "solicited")) :
		       -EBADF;
}

/* If a poll finds nothing, the read that follows says so. */
static bool may_read(struct call *call, int fd)
{
	int err = prepare_to_read(call, fd);

	return !err || err == -ETIMEDOUT;
}

static int op_cq_event(struct call *call)
{
	struct ibv_comp_channel *channel = verbs_at(call, 0);
	struct ibv_cq *cq;
	void *context;

	if (!channel)
		return -EBADF;
	if (!may_read(call, channel->fd) ||
	    ibv_get_cq_event(channel, &cq, &context))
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
	if (!may_read(call, context->async_fd) ||
	    ibv_get_async_event(context, &event))
		return -errno;
	set_field(call, "type", "%s",
		  event.event_type < ARRAY_SIZE(names) ?
			  names[event.event_type] :
			  "OTHER");
	ibv_ack_async_event(&event);
	return 0;
}

static const struct op completion_ops[] = {
	{ "poll CQ", op_poll, .fields = "status op length imm" },
	{ "request-notify CQ [solicited]", op_request_notify },
	{ "cq-event CHANNEL [nowait] [poll]", op_cq_event, .fields = "cq" },
	{ "async-event CTX [nowait] [poll]", op_async_event, .fields = "type" },
	{}
};
register_ops(completion_ops);
