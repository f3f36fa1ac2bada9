// SPDX-License-Identifier: GPL-2.0
/* Posting work requests. */
#include <endian.h>
#include <errno.h>
#include <stdlib.h>

#include "ops/verbs.h"

#define MULTICAST_QP 0xffffff
#define MAX_SGES 64
#define MAX_CHAIN 128

/* A range of the step's region, in @count pieces. */
struct scatter {
	struct ibv_sge pieces[MAX_SGES];
	int count;
};

/* A bad key or range is left for the driver to find, unless the library reads it. */
static int scatter(struct call *call, size_t default_length,
		   struct scatter *list)
{
	const struct ibv_mr *mr = verbs_at(call, 1);
	size_t length =
		number_option(call, "length", (long long)default_length);
	size_t offset = number_option(call, "offset", 0);
	size_t count = number_option(call, "sges", 1);

	if (count > MAX_SGES || number_option(call, "count", 1) > MAX_CHAIN)
		return -E2BIG;
	if (has_flag(call, "inline") && offset + length > mr->length)
		return -EFAULT;
	list->count = (int)count;
	for (size_t i = 0; i < count; i++) {
		size_t start = length * i / count;

		list->pieces[i] = (struct ibv_sge){
			.addr = (uintptr_t)mr->addr + offset + start,
			.length = length * (i + 1) / count - start,
			.lkey = number_option(call, "lkey", mr->lkey),
		};
	}
	return 0;
}

static int op_post_recv(struct call *call)
{
	bool is_srq = name_of(call, object_at(call, 0))->kind == OBJECT_SRQ;
	__autoqueue struct queue *queue = queue_enter(object_at(call, 0));
	struct ibv_recv_wr chain[MAX_CHAIN], *first = NULL, *bad;
	struct scatter list;
	int err;

	if (!verbs_at(call, 0) || !verbs_at(call, 1) || (is_srq && !queue))
		return -EBADF;
	err = scatter(call,
		      object_at(call, 1)->size -
			      number_option(call, "offset", 0),
		      &list);
	if (err)
		return err;
	for (int i = 0; i < number_option(call, "count", 1); i++) {
		chain[i] = (struct ibv_recv_wr){ 0, first, list.pieces,
						 list.count };
		first = &chain[i];
	}
	if (is_srq)
		return -abs(ibv_post_srq_recv(verbs_at(call, 0), first, &bad));
	return -abs(ibv_post_recv(verbs_at(call, 0), first, &bad));
}

static bool is_atomic(enum ibv_wr_opcode opcode)
{
	return opcode == IBV_WR_ATOMIC_FETCH_AND_ADD ||
	       opcode == IBV_WR_ATOMIC_CMP_AND_SWP;
}

static int address_request(struct call *call, struct ibv_send_wr *request)
{
	const struct object *remote = object_option(call, "remote");
	const struct object *peer = object_option(call, "peer");
	const struct object *ah = object_option(call, "ah");
	const struct ibv_qp *qp = verbs_at(call, 0);
	uint32_t key = number_option(call, "rkey", remote ? remote->number : 0);
	uint64_t address = (remote ? (uintptr_t)remote->memory : 0) +
			   number_option(call, "remote-offset", 0);
	uint64_t value = number_option(call, "value", 1);

	if (request->opcode == IBV_WR_SEND_WITH_INV ||
	    request->opcode == IBV_WR_LOCAL_INV)
		request->invalidate_rkey = key;
	else if (request->opcode == IBV_WR_SEND_WITH_IMM ||
		 request->opcode == IBV_WR_RDMA_WRITE_WITH_IMM)
		request->imm_data = htobe32(value);

	if (qp->qp_type == IBV_QPT_UD) {
		if (!ah)
			return -EDESTADDRREQ;
		request->wr.ud.ah = ah->verbs;
		request->wr.ud.remote_qpn = peer ? peer->number : MULTICAST_QP;
		request->wr.ud.remote_qkey = number_option(call, "qkey", QKEY);
	} else if (is_atomic(request->opcode)) {
		request->wr.atomic.remote_addr = address;
		request->wr.atomic.rkey = key;
		request->wr.atomic.swap = value;
		request->wr.atomic.compare_add =
			request->opcode == IBV_WR_ATOMIC_CMP_AND_SWP ?
				(uint64_t)number_option(call, "compare", 0) :
				value;
	} else {
		request->wr.rdma.remote_addr = address;
		request->wr.rdma.rkey = key;
	}
	return 0;
}

static unsigned int send_flags(struct call *call)
{
	return (has_flag(call, "unsignaled") ? 0 : IBV_SEND_SIGNALED) |
	       (has_flag(call, "inline") ? IBV_SEND_INLINE : 0) |
	       (has_flag(call, "fence") ? IBV_SEND_FENCE : 0) |
	       (has_flag(call, "solicited") ? IBV_SEND_SOLICITED : 0);
}

/* The library has this opcode only in its newer way of posting. */
static int post_atomic_write(struct call *call,
			     const struct ibv_send_wr *request)
{
	struct ibv_qp_ex *qp = ibv_qp_to_qp_ex(verbs_at(call, 0));
	uint64_t value = number_option(call, "value", 1);

	if (!qp || !qp->wr_atomic_write)
		return -EOPNOTSUPP;
	ibv_wr_start(qp);
	qp->wr_flags = request->send_flags;
	ibv_wr_atomic_write(qp, request->wr.rdma.rkey,
			    request->wr.rdma.remote_addr, &value);
	return -abs(ibv_wr_complete(qp));
}

static int op_post_send(struct call *call)
{
	static const enum ibv_wr_opcode opcodes[] = {
		IBV_WR_SEND,
		IBV_WR_SEND_WITH_IMM,
		IBV_WR_SEND_WITH_INV,
		IBV_WR_RDMA_WRITE,
		IBV_WR_RDMA_WRITE_WITH_IMM,
		IBV_WR_RDMA_READ,
		IBV_WR_ATOMIC_FETCH_AND_ADD,
		IBV_WR_ATOMIC_CMP_AND_SWP,
		IBV_WR_ATOMIC_WRITE,
		IBV_WR_LOCAL_INV,
	};
	struct ibv_send_wr chain[MAX_CHAIN], *bad,
		request = {
			.opcode = opcodes[number_option(call, "op", 0)],
			.send_flags = send_flags(call),
		};
	struct scatter list;
	int err;

	if (!verbs_usable(call, 0) || !verbs_at(call, 1))
		return -EBADF;
	err = scatter(call, is_atomic(request.opcode) ? sizeof(uint64_t) : 64,
		      &list);
	if (!err)
		err = address_request(call, &request);
	if (err)
		return err;
	if (request.opcode == IBV_WR_ATOMIC_WRITE)
		return post_atomic_write(call, &request);
	request.sg_list = list.pieces;
	request.num_sge = request.opcode == IBV_WR_LOCAL_INV ? 0 : list.count;
	for (int i = 0; i < number_option(call, "count", 1); i++) {
		chain[i] = request;
		request.next = &chain[i];
	}
	return -abs(ibv_post_send(verbs_at(call, 0), request.next, &bad));
}

static const struct op traffic_ops[] = {
	{ "post-recv QP|SRQ MR [offset=N] [length=N] [sges=N] [lkey=N] [count=N]",
	  op_post_recv },
	{ "post-send QP MR [op=send|send-imm|send-inv|write|write-imm|read|add|cmp-swap|atomic-write|local-inv] [offset=N] [length=N] [sges=N] [lkey=N] [count=N] [remote=@MR|MW] [remote-offset=N] [rkey=N] [value=N] [compare=N] [ah=AH] [peer=@QP] [qkey=N] [inline] [fence] [solicited] [unsignaled]",
	  op_post_send },
	{}
};
register_ops(traffic_ops);
