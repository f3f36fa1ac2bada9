// SPDX-License-Identifier: GPL-2.0
/* Commands that go to the kernel without the library, by write() or ioctl(). */
#include <errno.h>
#include <rdma/ib_user_ioctl_cmds.h>
#include <rdma/ib_user_ioctl_verbs.h>
#include <rdma/ib_user_verbs.h>
#include <rdma/rdma_user_ioctl_cmds.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <unistd.h>

#include "ops/verbs.h"

#define BUFFER_SIZE 4096
/* In a raw step, the objects to put in follow the context, numbers and bytes. */
#define OBJECTS "[CTX|PD|MR|MW|CQ|CHANNEL|SRQ|QP|AH...]"

/* Words of a raw command that stand for what only a run can know. */
enum {
	MARK_HANDLE = 0xf0f0f0f0,
	MARK_NUMBER = 0xf1f1f1f1,
	MARK_MEMORY = 0xf2f2f2f2,
	MARK_BUFFER = 0xf3f3f3f3,
};

/* Each method has the handle as its attribute 0, and any response as 1. */
static const struct destructor {
	uint32_t command;
	uint16_t object;
	uint16_t method;
	size_t response_size;
} destructors[OBJECT_KIND_COUNT] = {
	[OBJECT_PD] = { IB_USER_VERBS_CMD_DEALLOC_PD, UVERBS_OBJECT_PD,
			UVERBS_METHOD_PD_DESTROY },
	[OBJECT_MR] = { IB_USER_VERBS_CMD_DEREG_MR, UVERBS_OBJECT_MR,
			UVERBS_METHOD_MR_DESTROY },
	[OBJECT_MW] = { IB_USER_VERBS_CMD_DEALLOC_MW, UVERBS_OBJECT_MW,
			UVERBS_METHOD_MW_DESTROY },
	[OBJECT_AH] = { IB_USER_VERBS_CMD_DESTROY_AH, UVERBS_OBJECT_AH,
			UVERBS_METHOD_AH_DESTROY },
	[OBJECT_CQ] = { IB_USER_VERBS_CMD_DESTROY_CQ, UVERBS_OBJECT_CQ,
			UVERBS_METHOD_CQ_DESTROY,
			sizeof(struct ib_uverbs_destroy_cq_resp) },
	[OBJECT_SRQ] = { IB_USER_VERBS_CMD_DESTROY_SRQ, UVERBS_OBJECT_SRQ,
			 UVERBS_METHOD_SRQ_DESTROY,
			 sizeof(struct ib_uverbs_destroy_srq_resp) },
	[OBJECT_QP] = { IB_USER_VERBS_CMD_DESTROY_QP, UVERBS_OBJECT_QP,
			UVERBS_METHOD_QP_DESTROY,
			sizeof(struct ib_uverbs_destroy_qp_resp) },
};

/* What the kernel calls @object, or did when it last existed. */
static uint32_t handle_of(const struct call *call, const struct object *object)
{
	enum object_kind kind = name_of(call, object)->kind;
	const void *verbs = object->verbs;

	if (kind == OBJECT_CHANNEL)
		return object->pid ? object->fd : -1;
	if (!verbs)
		return kind == OBJECT_CQ && object->size ? object->number :
							   UINT32_MAX;
	switch (kind) {
	case OBJECT_CTX:
		return ((const struct ibv_context *)verbs)->async_fd;
	case OBJECT_PD:
		return ((const struct ibv_pd *)verbs)->handle;
	case OBJECT_MR:
		return ((const struct ibv_mr *)verbs)->handle;
	case OBJECT_MW:
		return ((const struct ibv_mw *)verbs)->handle;
	case OBJECT_CQ:
		return ((const struct ibv_cq *)verbs)->handle;
	case OBJECT_SRQ:
		return ((const struct ibv_srq *)verbs)->handle;
	case OBJECT_QP:
		return ((const struct ibv_qp *)verbs)->handle;
	default:
		return ((const struct ibv_ah *)verbs)->handle;
	}
}

/* An extended command counts in longer words, and only the core's own part. */
static int send_command(const struct object *context, uint32_t command,
			const void *in, size_t in_size, size_t out_size)
{
	struct {
		struct ib_uverbs_cmd_hdr header;
		union {
			struct ib_uverbs_ex_cmd_hdr extended;
			char body[MAX_RAW_BYTES];
		};
	} message = {};
	size_t size = sizeof(message.header) + in_size;

	if (!context->live)
		return -EBADF;
	memcpy(message.body, in, in_size);
	message.header =
		(struct ib_uverbs_cmd_hdr){ command, size / 4, out_size / 4 };
	if (command & IB_USER_VERBS_CMD_FLAG_EXTENDED) {
		message.header.in_words =
			(in_size - sizeof(message.extended)) / 8 -
			message.extended.provider_in_words;
		message.header.out_words = out_size / 8;
	}
	return result_of(write(context->fd, &message, size));
}

static int send_method(const struct object *context, uint16_t object,
		       uint16_t method, const void *attributes, size_t size)
{
	union {
		struct ib_uverbs_ioctl_hdr header;
		char room[sizeof(struct ib_uverbs_ioctl_hdr) + MAX_RAW_BYTES];
	} message = {};

	if (!context->live)
		return -EBADF;
	message.header.length = sizeof(message.header) + size;
	message.header.object_id = object;
	message.header.method_id = method;
	message.header.num_attrs = size / sizeof(struct ib_uverbs_attr);
	message.header.driver_id = context->provider->driver_id;
	memcpy(message.room + sizeof(message.header), attributes, size);
	return result_of(ioctl(context->fd, RDMA_VERBS_IOCTL, &message));
}

/* The library maps a CQ as soon as it has made it. */
int create_unmapped_cq(struct call *call, int entries)
{
	const struct object *channel = object_option(call, "channel");
	struct object *context = object_at(call, 1), *cq;
	const struct provider *provider = context->provider;
	struct {
		struct {
			uint32_t handle, entries;
		} core;
		char driver[MAX_CQ_RESPONSE];
	} out = {};
	struct ib_uverbs_create_cq in = {
		.response = (uintptr_t)&out,
		.cqe = entries,
		.comp_channel = channel ? (int)handle_of(call, channel) : -1,
	};
	struct ring ring;
	int err;

	if (!context->live || (channel && in.comp_channel < 0))
		return -EBADF;
	cq = new_object(call, 0);
	err = send_command(context, IB_USER_VERBS_CMD_CREATE_CQ, &in,
			   sizeof(in),
			   sizeof(out.core) + provider->cq_response_size);
	ring = provider->cq_ring(out.driver);
	cq->parent = context;
	cq->number = out.core.handle;
	cq->offset = ring.offset;
	cq->size = ring.size;
	cq->live = !err && context->live;
	return err;
}

/* The library's rxe driver refuses this without asking the kernel. */
static int op_move_mr(struct call *call)
{
	struct object *mr = object_at(call, 0), *pd = object_at(call, 1);
	struct ib_uverbs_rereg_mr_resp out;
	struct ib_uverbs_rereg_mr in = {
		.response = (uintptr_t)&out,
		.mr_handle = handle_of(call, mr),
		.flags = IBV_REREG_MR_CHANGE_PD,
		.pd_handle = handle_of(call, pd),
		.access_flags = number_option(call, "access", 0),
	};
	int err;

	if (!verbs_at(call, 0) || !verbs_at(call, 1))
		return -EBADF;
	if (has_flag(call, "access"))
		in.flags |= IBV_REREG_MR_CHANGE_ACCESS;
	err = send_command(context_of(mr), IB_USER_VERBS_CMD_REREG_MR, &in,
			   sizeof(in), sizeof(out));
	if (!err)
		mr->parent = pd;
	return err;
}

/* MAP_LOCKED is implied by mlockall(), so nothing faults here later. */
static int op_mmap(struct call *call)
{
	const struct object *cq = object_at(call, 1);
	struct object *map = new_object(call, 0);

	if (!cq->size || !cq->parent->live)
		return -EBADF;
	map->size = cq->size;
	map->memory = mmap(NULL, cq->size, PROT_READ | PROT_WRITE, MAP_SHARED,
			   cq->parent->fd, (off_t)cq->offset);
	map->live = map->memory != MAP_FAILED;
	return map->live ? 0 : -errno;
}

/* The commands with a response are all laid out as a CQ's is. */
int destroy_by_write(const struct call *call, const struct object *object)
{
	const struct destructor *how =
		&destructors[name_of(call, object)->kind];
	struct ib_uverbs_destroy_cq_resp out;
	struct ib_uverbs_destroy_cq in = {
		.response = (uintptr_t)&out,
		.cq_handle = handle_of(call, object),
	};

	if (how->response_size)
		return send_command(context_of(object), how->command, &in,
				    sizeof(in), how->response_size);
	return send_command(context_of(object), how->command, &in.cq_handle,
			    sizeof(in.cq_handle), 0);
}

static int destroy_by_ioctl(const struct call *call,
			    const struct object *object)
{
	const struct destructor *how =
		&destructors[name_of(call, object)->kind];
	struct ib_uverbs_destroy_cq_resp out;
	const struct ib_uverbs_attr attributes[] = {
		{ .attr_id = 0, .data = handle_of(call, object) },
		{ .attr_id = 1,
		  .len = how->response_size,
		  .data = (uintptr_t)&out },
	};

	return send_method(context_of(object), how->object, how->method,
			   attributes,
			   how->response_size ? sizeof(attributes) :
						sizeof(attributes[0]));
}

static int op_destroy_handle(struct call *call)
{
	struct object *object = object_at(call, 0);
	const void *verbs = object->verbs;
	int err;

	if (name_of(call, object)->kind == OBJECT_CHANNEL)
		err = object->pid ? close_own_descriptor(object) : -EBADF;
	else if (streq(text_option(call, "abi", "write"), "write"))
		err = destroy_by_write(call, object);
	else
		err = destroy_by_ioctl(call, object);
	/* Meanwhile, its name may have been used again. */
	if (!err && object->verbs == verbs)
		object->live = false;
	return err;
}

/*
 * struct raw - a raw step's bytes, with their marks replaced
 * @buffer: what the command points at, for its input and its response
 * @next: the argument that the next mark takes
 */
struct raw {
	uint32_t words[MAX_RAW_BYTES / 4];
	size_t size;
	uint32_t buffer[BUFFER_SIZE / 4];
	size_t next;
};

/* The word after an address's mark is an offset, and the two become the sum. */
static int replace_marks(struct call *call, struct raw *raw, uint32_t *word,
			 size_t size)
{
	for (const uint32_t *end = word + size / 4; word < end; word++) {
		uint64_t address = (uintptr_t)raw->buffer;
		const struct object *object = NULL;

		if (*word == MARK_HANDLE || *word == MARK_NUMBER ||
		    *word == MARK_MEMORY) {
			if (!arg_at(call, raw->next))
				return -EDOM;
			object = object_at(call, raw->next++);
			address = (uintptr_t)object->memory;
		} else if (*word != MARK_BUFFER) {
			continue;
		}
		if (*word == MARK_HANDLE) {
			*word = handle_of(call, object);
		} else if (*word == MARK_NUMBER) {
			*word = object->number;
		} else if (word + 1 < end) {
			address += word[1];
			memcpy(word++, &address, sizeof(address));
		}
	}
	return 0;
}

/* EDOM, which the kernel does not give, says that marks and objects differ. */
static int prepare_raw(struct call *call, size_t index, struct raw *raw)
{
	const struct arg *data = step_option(call->step, "data");
	const struct arg *bytes = arg_at(call, index);
	int err;

	*raw = (struct raw){ .size = bytes->number, .next = index + 1 };
	memcpy(raw->words, bytes->bytes, raw->size);
	err = replace_marks(call, raw, raw->words, raw->size);
	if (data && !err) {
		memcpy(raw->buffer, data->bytes, data->number);
		err = replace_marks(call, raw, raw->buffer, data->number);
	}
	return err || arg_at(call, raw->next) ? -EDOM : 0;
}

static int finish_raw(struct call *call, const struct raw *raw, int err)
{
	size_t offset = number_option(call, "show", BUFFER_SIZE);

	if (!err && offset < BUFFER_SIZE)
		set_field(call, "value", "%u", raw->buffer[offset / 4]);
	return err;
}

static int op_uverbs_write(struct call *call)
{
	size_t out_size = number_option(call, "out", 0);
	struct raw raw;
	int err = out_size > BUFFER_SIZE ? -E2BIG : prepare_raw(call, 2, &raw);

	if (err)
		return err;
	err = send_command(object_at(call, 0), arg_at(call, 1)->number,
			   raw.words, raw.size, out_size);
	return finish_raw(call, &raw, err);
}

static int op_uverbs_ioctl(struct call *call)
{
	struct raw raw;
	int err = prepare_raw(call, 3, &raw);

	if (err)
		return err;
	err = send_method(object_at(call, 0), arg_at(call, 1)->number,
			  arg_at(call, 2)->number, raw.words, raw.size);
	return finish_raw(call, &raw, err);
}

static const struct op uverbs_ops[] = {
	{ "move-mr MR PD [access=N]", op_move_mr, OP_MOVES,
	  .rival = "pd spare OTHER;move-mr * spare" },
	{ "mmap +MAP CQ", op_mmap },
	{ "destroy-handle PD|MR|MW|CQ|CHANNEL|SRQ|QP|AH [abi=write|ioctl]",
	  op_destroy_handle, OP_ENDS, .rival = "destroy-handle *" },
	{ "uverbs-write CTX N BYTES " OBJECTS " [out=N] [data=BYTES] [show=N]",
	  op_uverbs_write, .fields = "value" },
	{ "uverbs-ioctl CTX N N BYTES " OBJECTS " [data=BYTES] [show=N]",
	  op_uverbs_ioctl, .fields = "value" },
	{}
};
register_ops(uverbs_ops);
