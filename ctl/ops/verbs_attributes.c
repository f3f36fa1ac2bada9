// SPDX-License-Identifier: GPL-2.0
/* The states and attributes of queue pairs and queues, and multicast groups. */
#include <arpa/inet.h>
#include <errno.h>
#include <stddef.h>
#include <string.h>

#include "ops/retain.h"
#include "ops/verbs.h"

#define STATES "reset|init|rtr|rts|sqd|sqe|error"
#define ATTRIBUTE(key, member, mask)                                    \
	{                                                               \
		key, offsetof(struct ibv_qp_attr, member),              \
			sizeof(((struct ibv_qp_attr *)0)->member), mask \
	}

/* Those that are plain numbers. @key is both an option and a field. */
static const struct attribute {
	const char *key;
	size_t offset;
	size_t size;
	int mask;
} attributes[] = {
	ATTRIBUTE("access", qp_access_flags, IBV_QP_ACCESS_FLAGS),
	ATTRIBUTE("pkey-index", pkey_index, IBV_QP_PKEY_INDEX),
	ATTRIBUTE("port", port_num, IBV_QP_PORT),
	ATTRIBUTE("qkey", qkey, IBV_QP_QKEY),
	ATTRIBUTE("path-mtu", path_mtu, IBV_QP_PATH_MTU),
	ATTRIBUTE("dest-qp", dest_qp_num, IBV_QP_DEST_QPN),
	ATTRIBUTE("timeout", timeout, IBV_QP_TIMEOUT),
	ATTRIBUTE("retry", retry_cnt, IBV_QP_RETRY_CNT),
	ATTRIBUTE("rnr-retry", rnr_retry, IBV_QP_RNR_RETRY),
	ATTRIBUTE("rnr-timer", min_rnr_timer, IBV_QP_MIN_RNR_TIMER),
	ATTRIBUTE("rq-psn", rq_psn, IBV_QP_RQ_PSN),
	ATTRIBUTE("sq-psn", sq_psn, IBV_QP_SQ_PSN),
	ATTRIBUTE("rd-atomic", max_rd_atomic, IBV_QP_MAX_QP_RD_ATOMIC),
	ATTRIBUTE("dest-rd-atomic", max_dest_rd_atomic,
		  IBV_QP_MAX_DEST_RD_ATOMIC),
	ATTRIBUTE("migration", path_mig_state, IBV_QP_PATH_MIG_STATE),
	ATTRIBUTE("notify-drained", en_sqd_async_notify,
		  IBV_QP_EN_SQD_ASYNC_NOTIFY),
	ATTRIBUTE("rate-limit", rate_limit, IBV_QP_RATE_LIMIT),
};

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

/* Returns @mask if the step has the option @key. So does the next. */
static int take_state(struct call *call, const char *key,
		      enum ibv_qp_state *state, int mask)
{
	*state = number_option(call, key, 0);
	return has_flag(call, key) ? mask : 0;
}

static int take_path(struct call *call, const char *key,
		     struct ibv_ah_attr *path, int mask)
{
	const struct arg *arg = step_option(call->step, key);
	union ibv_gid gid;

	if (!arg)
		return 0;
	gid = gid_of_address(&arg->address);
	*path = path_to(object_at(call, 0), &gid);
	return mask;
}

/* The numbers are copied by their low bytes, which come first on x86. */
static int op_set_qp(struct call *call)
{
	const struct object *peer = object_option(call, "peer");
	struct ibv_qp_attr attr = { .alt_port_num = PORT };
	int mask = (int)number_option(call, "mask", 0);

	if (!verbs_usable(call, 0))
		return -EBADF;
	mask |= take_state(call, "state", &attr.qp_state, IBV_QP_STATE);
	mask |= take_state(call, "from", &attr.cur_qp_state, IBV_QP_CUR_STATE);
	mask |= take_path(call, "path", &attr.ah_attr, IBV_QP_AV);
	mask |= take_path(call, "alt-path", &attr.alt_ah_attr, IBV_QP_ALT_PATH);
	if (peer) {
		attr.dest_qp_num = peer->number;
		mask |= IBV_QP_DEST_QPN;
	}
	for (size_t i = 0; i < ARRAY_SIZE(attributes); i++) {
		const struct attribute *one = &attributes[i];
		const struct arg *arg = step_option(call->step, one->key);

		if (!arg)
			continue;
		if (arg->number >> 8 * one->size)
			return -ERANGE;
		memcpy((char *)&attr + one->offset, &arg->number, one->size);
		mask |= one->mask;
	}
	return -ibv_modify_qp(verbs_at(call, 0), &attr, mask);
}

static void show_path(struct call *call, const char *key,
		      const struct ibv_ah_attr *path)
{
	char text[INET6_ADDRSTRLEN];

	set_field(call, key, "%s",
		  inet_ntop(AF_INET6, &path->grh.dgid, text, sizeof(text)));
}

/* Only "all" shows the numbers, since rdma_cm draws the PSNs at random. */
static int op_query_qp(struct call *call)
{
	int mask = has_flag(call, "all") ? 2 * IBV_QP_DEST_QPN - 1 :
					   IBV_QP_STATE;
	struct ibv_qp *qp = verbs_at(call, 0);
	struct ibv_qp_attr attr = {};
	struct ibv_qp_init_attr init;
	int err = qp ? ibv_query_qp(qp, &attr, mask, &init) : EBADF;

	if (err)
		return -err;
	if (attr.qp_state < ARRAY_SIZE(state_names))
		set_field(call, "state", "%s", state_names[attr.qp_state]);
	if (!has_flag(call, "all"))
		return 0;
	for (size_t i = 0; i < ARRAY_SIZE(attributes); i++) {
		const struct attribute *one = &attributes[i];
		uint32_t value = 0;

		memcpy(&value, (char *)&attr + one->offset, one->size);
		if (mask & one->mask)
			set_field(call, one->key, "%u", value);
	}
	show_path(call, "path", &attr.ah_attr);
	show_path(call, "alt-path", &attr.alt_ah_attr);
	return 0;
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

/* For a CQ, only the size in @attr counts. Returns a positive errno. */
static int change_queue(struct call *call, struct queue *queue,
			struct ibv_srq_attr *attr, int mask)
{
	void *handle = object_at(call, 0)->verbs;
	int err;

	retention()->unmapped = false;
	err = name_of(call, object_at(call, 0))->kind == OBJECT_SRQ ?
		      ibv_modify_srq(handle, attr, mask) :
		      ibv_resize_cq(handle, (int)attr->max_wr);
	if (err && retention()->unmapped)
		queue_lose(queue);
	return err;
}

static int op_resize(struct call *call)
{
	__autoqueue struct queue *queue = queue_enter(object_at(call, 0));
	bool is_srq = name_of(call, object_at(call, 0))->kind == OBJECT_SRQ;
	struct ibv_srq_attr attr = { .max_wr = arg_at(call, 1)->number };
	void *handle = verbs_at(call, 0);
	int err;

	if (!queue)
		return -EBADF;
	err = change_queue(call, queue, &attr, IBV_SRQ_MAX_WR);
	if (!is_srq)
		attr.max_wr = ((struct ibv_cq *)handle)->cqe;
	else if (!err)
		err = ibv_query_srq(handle, &attr);
	if (!err)
		set_field(call, "entries", "%u", attr.max_wr);
	return -err;
}

static int op_set_srq(struct call *call)
{
	__autoqueue struct queue *queue = queue_enter(object_at(call, 0));
	struct ibv_srq_attr attr = {
		.max_wr = number_option(call, "entries", 0),
		.srq_limit = number_option(call, "limit", 0),
	};
	int mask = (has_flag(call, "entries") ? IBV_SRQ_MAX_WR : 0) |
		   (has_flag(call, "limit") ? IBV_SRQ_LIMIT : 0);

	return queue ? -change_queue(call, queue, &attr, mask) : -EBADF;
}

static int op_query_srq(struct call *call)
{
	struct ibv_srq *srq = verbs_at(call, 0);
	struct ibv_srq_attr attr;
	int err = srq ? ibv_query_srq(srq, &attr) : EBADF;

	if (err)
		return -err;
	set_field(call, "entries", "%u", attr.max_wr);
	set_field(call, "sges", "%u", attr.max_sge);
	set_field(call, "limit", "%u", attr.srq_limit);
	return 0;
}

static const struct op attribute_ops[] = {
	{ "ready QP [peer=@QP] [rnr-retry=N] [timeout=EXPONENT] [retry=RETRIES]",
	  op_ready },
	{ "modify QP " STATES
	  " [peer=@QP] [rnr-retry=N] [timeout=EXPONENT] [retry=RETRIES]",
	  op_modify, .rival = "modify * error" },
	{ "set-qp QP [state=" STATES "] [from=" STATES
	  "] [path=ADDR] [alt-path=ADDR] [peer=@QP] [access=N] [pkey-index=N] [port=N] [qkey=N] [path-mtu=N] [dest-qp=N] [timeout=N] [retry=N] [rnr-retry=N] [rnr-timer=N] [rq-psn=N] [sq-psn=N] [rd-atomic=N] [dest-rd-atomic=N] [migration=N] [notify-drained=N] [rate-limit=N] [mask=N]",
	  op_set_qp, .rival = "set-qp * rd-atomic=2 dest-rd-atomic=2" },
	{ "query-qp QP [all]", op_query_qp,
	  .fields =
		  "state path alt-path access pkey-index port qkey path-mtu dest-qp timeout retry rnr-retry rnr-timer rq-psn sq-psn rd-atomic dest-rd-atomic migration notify-drained" },
	{ "attach QP ADDR", op_attach },
	{ "detach QP ADDR", op_detach, .rival = "detach * ADDR" },
	{ "resize CQ|SRQ N", op_resize, .fields = "entries",
	  .rival = "resize * 64" },
	{ "set-srq SRQ [entries=N] [limit=N]", op_set_srq },
	{ "query-srq SRQ", op_query_srq, .fields = "entries sges limit" },
	{}
};
register_ops(attribute_ops);
