// SPDX-License-Identifier: GPL-2.0
/* Memory regions and windows. */
#include <errno.h>
#include <stdlib.h>
#include <sys/mman.h>

#include "ops/verbs.h"

#define GRH_SIZE 40

static int op_mr(struct call *call)
{
	size_t size = number_option(call, "size", 4096);
	struct object *region = object_at(call, 0);
	struct ibv_pd *pd = verbs_at(call, 1);
	struct ibv_mr *mr;
	void *memory;
	int err;

	if (!pd)
		return -EBADF;
	memory = mmap(NULL, size, PROT_READ | PROT_WRITE,
		      MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
	if (memory == MAP_FAILED)
		return -errno;
	copy_string(memory, text_option(call, "data", ""), size);
	mr = ibv_reg_mr(pd, memory, size,
			number_option(call, "access",
				      ALL_ACCESS | IBV_ACCESS_MW_BIND));
	err = verbs_made(call, mr);
	region->memory = memory;
	region->size = size;
	region->number = mr ? mr->rkey : 0;
	return err;
}

static int op_mw(struct call *call)
{
	struct ibv_mw *mw;
	int err;

	if (!verbs_usable(call, 1))
		return -EBADF;
	mw = ibv_alloc_mw(verbs_at(call, 1),
			  number_option(call, "type", IBV_MW_TYPE_2));
	err = verbs_made(call, mw);
	object_at(call, 0)->number = mw ? mw->rkey : 0;
	return err;
}

/* The library leaves it to its caller to choose the new key, and to keep it. */
static int bind_type_2(struct ibv_qp *qp, struct ibv_mw *mw,
		       const struct ibv_mw_bind *bind)
{
	struct ibv_send_wr *bad, request = {
		.opcode = IBV_WR_BIND_MW,
		.send_flags = bind->send_flags,
		.bind_mw = { mw, ibv_inc_rkey(mw->rkey), bind->bind_info },
	};
	int err = ibv_post_send(qp, &request, &bad);

	if (!err)
		mw->rkey = request.bind_mw.rkey;
	return err;
}

static int op_bind_mw(struct call *call)
{
	size_t offset = number_option(call, "offset", 0);
	struct object *window = object_at(call, 0);
	struct ibv_mw *mw = verbs_at(call, 0);
	struct ibv_qp *qp = verbs_at(call, 1);
	struct ibv_mr *mr = verbs_at(call, 2);
	struct ibv_mw_bind bind = { .send_flags = IBV_SEND_SIGNALED };
	struct ibv_mw_bind_info *range = &bind.bind_info;
	int err;

	if (!mw || !qp || !mr)
		return -EBADF;
	/* The window's driver would take the queue pair for one of its own. */
	if (mw->context->device != qp->context->device)
		return -EXDEV;
	range->mr = mr;
	range->addr = (uintptr_t)mr->addr + offset;
	range->length =
		number_option(call, "length", (long long)(mr->length - offset));
	range->mw_access_flags = number_option(call, "access", REMOTE_ACCESS);
	err = mw->type == IBV_MW_TYPE_1 ? ibv_bind_mw(qp, mw, &bind) :
					  bind_type_2(qp, mw, &bind);
	if (err)
		return -abs(err);
	window->number = mw->rkey;
	window->memory = range->mw_access_flags & IBV_ACCESS_ZERO_BASED ?
				 NULL :
				 (void *)range->addr;
	return 0;
}

static int op_peek(struct call *call)
{
	const struct object *region = object_at(call, 0);
	size_t offset = number_option(call, "offset", 0) +
			(has_flag(call, "grh") ? GRH_SIZE : 0);

	if (!region->memory || offset >= region->size)
		return -EBADF;
	set_field(call, "data", "%.*s", (int)(region->size - offset),
		  (const char *)region->memory + offset);
	return 0;
}

static const struct op memory_ops[] = {
	{ "mr +MR PD [size=N] [data=DATA] [access=N]", op_mr },
	{ "peek MR [offset=N] [grh]", op_peek, .fields = "data" },
	{ "mw +MW PD [type=N]", op_mw },
	{ "bind-mw MW QP MR [offset=N] [length=N] [access=N]", op_bind_mw },
	{}
};
register_ops(memory_ops);
