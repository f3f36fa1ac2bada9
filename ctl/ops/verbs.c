// SPDX-License-Identifier: GPL-2.0
/* Making, querying and destroying verbs objects. */
#include <arpa/inet.h>
#include <errno.h>
#include <rdma/ib_user_verbs.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "ops/retain.h"
#include "ops/verbs.h"
#include "scenario/provider.h"
#include "util/file.h"

#define QUEUE_DEPTH 16
#define GIDS_SEARCHED 16

static bool is_usable(const struct object *object)
{
	return !object || (object->live && object->verbs);
}

bool verbs_usable(const struct call *call, size_t first_arg)
{
	static const char *const keys[] = { "ah", "channel", "peer", "remote",
					    "srq" };

	for (size_t i = 0; i < ARRAY_SIZE(keys); i++)
		if (!is_usable(object_option(call, keys[i])))
			return false;
	return is_usable(object_at(call, first_arg));
}

void *verbs_at(const struct call *call, size_t index)
{
	return is_usable(object_at(call, index)) ?
		       object_at(call, index)->verbs :
		       NULL;
}

const struct object *context_of(const struct object *object)
{
	while (object->parent)
		object = object->parent;
	return object;
}

union ibv_gid gid_of_address(const union address *address)
{
	union ibv_gid gid = { .raw = { [10] = 0xff, [11] = 0xff } };

	if (address->any.sa_family == AF_INET)
		memcpy(gid.raw + 12, &address->v4.sin_addr, 4);
	else
		memcpy(gid.raw, &address->v6.sin6_addr, sizeof(gid.raw));
	return gid;
}

struct ibv_ah_attr path_to(const struct object *from, const void *gid)
{
	struct ibv_ah_attr path = {
		.is_global = 1,
		.port_num = PORT,
		.grh.sgid_index = context_of(from)->gid_index,
		.grh.hop_limit = 64,
	};

	memcpy(&path.grh.dgid, gid, sizeof(path.grh.dgid));
	return path;
}

/*
 * Records the result of the library call that made the step's first argument.
 * If its context was closed meanwhile, it has gone with that.
 */
static int made(struct call *call, void *handle)
{
	int err = handle ? 0 : -errno;
	struct object *object = new_object(call, 0);

	object->parent = object_at(call, 1);
	object->verbs = handle;
	object->live = handle && context_of(object)->live;
	return err;
}

static int made_with_queue(struct call *call, void *handle)
{
	struct queue *queue = handle ? queue_create() : NULL;
	int err = made(call, handle);

	object_at(call, 0)->queue = queue;
	return err;
}

/* Prefers IPv4, then any address that is not link-local. */
static void choose_gid(struct object *context, struct ibv_context *handle)
{
	int best = -1;

	for (int i = 0; i < GIDS_SEARCHED; i++) {
		struct in6_addr gid;
		int rank;

		if (ibv_query_gid(handle, PORT, i, (void *)&gid) ||
		    IN6_IS_ADDR_UNSPECIFIED(&gid))
			continue;
		rank = IN6_IS_ADDR_V4MAPPED(&gid) +
		       !IN6_IS_ADDR_LINKLOCAL(&gid);
		if (rank > best) {
			best = rank;
			context->gid_index = i;
			memcpy(context->gid, &gid, sizeof(context->gid));
		}
	}
}

/* The list is never freed: it keeps the device for calls that outlast a close. */
static int op_context(struct call *call)
{
	struct ibv_device **list = ibv_get_device_list(NULL), **device = list;
	struct object *context = new_object(call, 0);
	struct ibv_context *handle;

	if (!list)
		return -errno;
	while (*device && !streq((*device)->name, object_at(call, 1)->name))
		device++;
	if (!*device)
		return -ENODEV;
	handle = ibv_open_device(*device);
	if (!handle)
		return -errno;
	context->verbs = handle;
	context->live = true;
	choose_gid(context, handle);
	return 0;
}

static int op_pd(struct call *call)
{
	return verbs_usable(call, 1) ?
		       made(call, ibv_alloc_pd(verbs_at(call, 1))) :
		       -EBADF;
}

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
	mr = ibv_reg_mr(pd, memory, size, ALL_ACCESS | IBV_ACCESS_MW_BIND);
	err = made(call, mr);
	region->memory = memory;
	region->size = size;
	region->number = mr ? mr->rkey : 0;
	return err;
}

static int op_move_mr(struct call *call)
{
	if (!verbs_at(call, 0) || !verbs_at(call, 1))
		return -EBADF;
	if (ibv_rereg_mr(verbs_at(call, 0), IBV_REREG_MR_CHANGE_PD,
			 verbs_at(call, 1), NULL, 0, 0))
		return -errno;
	object_at(call, 0)->parent = object_at(call, 1);
	return 0;
}

static int op_mw(struct call *call)
{
	return verbs_usable(call, 1) ?
		       made(call,
			    ibv_alloc_mw(verbs_at(call, 1), IBV_MW_TYPE_2)) :
		       -EBADF;
}

static int op_channel(struct call *call)
{
	return verbs_usable(call, 1) ?
		       made(call, ibv_create_comp_channel(verbs_at(call, 1))) :
		       -EBADF;
}

static int raw_command(const struct object *context, uint32_t command,
		       const void *in, size_t in_size, size_t out_size)
{
	const struct ibv_context *handle = context->verbs;
	struct {
		struct ib_uverbs_cmd_hdr header;
		char body[64];
	} message = {};
	size_t size = sizeof(message.header) + in_size;

	if (!context->live)
		return -EBADF;
	message.header =
		(struct ib_uverbs_cmd_hdr){ command, size / 4, out_size / 4 };
	memcpy(message.body, in, in_size);
	return result_of(write(handle->cmd_fd, &message, size));
}

/* The library maps a CQ as soon as it has made it. */
static int create_unmapped_cq(struct call *call, int entries)
{
	const struct provider *provider = DEFAULT_PROVIDER;
	struct object *cq = new_object(call, 0);
	struct {
		struct {
			uint32_t handle, entries;
		} core;
		char driver[MAX_CQ_RESPONSE];
	} out = {};
	struct ib_uverbs_create_cq in = {
		.response = (uintptr_t)&out,
		.cqe = entries,
		.comp_channel = -1,
	};
	int err = raw_command(object_at(call, 1), IB_USER_VERBS_CMD_CREATE_CQ,
			      &in, sizeof(in),
			      sizeof(out.core) + provider->cq_response_size);
	struct ring ring = provider->cq_ring(out.driver);

	cq->parent = object_at(call, 1);
	cq->number = out.core.handle;
	cq->offset = ring.offset;
	cq->size = ring.size;
	cq->live = !err && cq->parent->live;
	return err;
}

static int destroy_unmapped_cq(const struct object *cq)
{
	struct ib_uverbs_destroy_cq_resp out;
	struct ib_uverbs_destroy_cq in = {
		.response = (uintptr_t)&out,
		.cq_handle = cq->number,
	};

	return raw_command(cq->parent, IB_USER_VERBS_CMD_DESTROY_CQ, &in,
			   sizeof(in), sizeof(out));
}

static int op_cq(struct call *call)
{
	const struct object *channel = object_option(call, "channel");
	int entries = (int)number_option(call, "entries", 2L * QUEUE_DEPTH);

	if (!verbs_usable(call, 1))
		return -EBADF;
	if (has_flag(call, "unmapped"))
		return create_unmapped_cq(call, entries);
	return made_with_queue(
		call, ibv_create_cq(verbs_at(call, 1), entries, NULL,
				    channel ? channel->verbs : NULL, 0));
}

/* MAP_LOCKED is implied by mlockall(), so nothing faults here later. */
static int op_mmap(struct call *call)
{
	const struct object *cq = object_at(call, 1);
	struct object *map = new_object(call, 0);
	const struct ibv_context *context;

	if (!cq->size || !cq->parent->live)
		return -EBADF;
	context = cq->parent->verbs;
	map->size = cq->size;
	map->memory = mmap(NULL, cq->size, PROT_READ | PROT_WRITE, MAP_SHARED,
			   context->cmd_fd, (off_t)cq->offset);
	map->live = map->memory != MAP_FAILED;
	return map->live ? 0 : -errno;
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
	retention()->unmapped = false;
	err = is_srq ? ibv_modify_srq(handle, &attr, IBV_SRQ_MAX_WR) :
		       ibv_resize_cq(handle, (int)attr.max_wr);
	if (err && retention()->unmapped)
		queue_lose(queue);
	if (!is_srq)
		attr.max_wr = ((struct ibv_cq *)handle)->cqe;
	else if (!err)
		err = ibv_query_srq(handle, &attr);
	if (!err)
		set_field(call, "entries", "%u", attr.max_wr);
	return -err;
}

static int op_srq(struct call *call)
{
	struct ibv_srq_init_attr init = { .attr = { QUEUE_DEPTH, 1, 0 } };

	return verbs_usable(call, 1) ?
		       made_with_queue(call, ibv_create_srq(verbs_at(call, 1),
							    &init)) :
		       -EBADF;
}

static int op_qp(struct call *call)
{
	const struct object *srq = object_option(call, "srq");
	struct ibv_qp_init_attr init = {
		.send_cq = verbs_at(call, 3),
		.recv_cq = verbs_at(call, 3),
		.srq = srq ? srq->verbs : NULL,
		.cap = { QUEUE_DEPTH, QUEUE_DEPTH, 1, 1, 0 },
		.qp_type = IBV_QPT_RC + arg_at(call, 2)->number,
		.sq_sig_all = 1,
	};
	struct ibv_qp *qp;
	int err;

	if (!verbs_usable(call, 1) || !init.send_cq)
		return -EBADF;
	qp = ibv_create_qp(verbs_at(call, 1), &init);
	err = made(call, qp);
	object_at(call, 0)->number = qp ? qp->qp_num : 0;
	return err;
}

static int op_ah(struct call *call)
{
	union ibv_gid gid = gid_of_address(&arg_at(call, 2)->address);
	struct ibv_ah_attr path = path_to(object_at(call, 1), &gid);

	return verbs_usable(call, 1) ?
		       made(call, ibv_create_ah(verbs_at(call, 1), &path)) :
		       -EBADF;
}

static int op_query_device(struct call *call)
{
	struct ibv_device_attr attr;
	int err = verbs_at(call, 0) ?
			  ibv_query_device(verbs_at(call, 0), &attr) :
			  EBADF;

	if (!err)
		set_field(call, "ports", "%u", attr.phys_port_cnt);
	return -err;
}

static int op_query_port(struct call *call)
{
	struct ibv_port_attr attr;
	int err = verbs_at(call, 0) ?
			  ibv_query_port(verbs_at(call, 0), PORT, &attr) :
			  EBADF;

	if (err)
		return -err;
	set_field(call, "state", "%s",
		  attr.state == IBV_PORT_ACTIVE ? "active" : "down");
	set_field(call, "mtu", "%d", 128 << attr.active_mtu);
	return 0;
}

static int op_query_gid(struct call *call)
{
	char text[INET6_ADDRSTRLEN];
	struct ibv_gid_entry entry;
	int err = verbs_at(call, 0) ?
			  ibv_query_gid_ex(verbs_at(call, 0), PORT,
					   arg_at(call, 1)->number, &entry, 0) :
			  EBADF;

	if (!err)
		set_field(call, "gid", "%s",
			  inet_ntop(AF_INET6, &entry.gid, text, sizeof(text)));
	return -err;
}

/*
 * A mapping holds its file open, and so its device. Plain memory takes its
 * place, since a thread that is blocked in the library may still touch it.
 */
void unmap_queues(const char *path_prefix)
{
	__autobuf struct buf maps = {};
	__autostrv struct strv lines = {};

	try_read_file("/proc/self/maps", &maps);
	strv_split(&lines, buf_str(&maps), "\n");
	strv_for_each(line, &lines) {
		const char *path = strchr(*line, '/');
		const char *rest = path ? skip_prefix(path, path_prefix) : NULL;
		char *dash;
		uintptr_t start = strtoul(*line, &dash, 16);

		if (rest &&
		    (ends_with(path_prefix, "/") || !*rest || *rest == ' '))
			(void)mmap((void *)start,
				   strtoul(dash + 1, NULL, 16) - start,
				   PROT_READ | PROT_WRITE,
				   MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED, -1,
				   0);
	}
}

/* As when a process exits: the kernel destroys what is left in the context. */
static int close_context(struct call *call, const struct object *context)
{
	struct ibv_context *handle = context->verbs;
	bool device_in_use = false;
	char path[128];

	snprintf(path, sizeof(path), "/dev/infiniband/%s",
		 handle->device->dev_name);
	for (size_t i = 0; i < call->scenario->objects.n; i++) {
		struct object *other = &call->objects[i];
		const struct ibv_context *sibling = other->verbs;

		if (context_of(other) == context)
			other->live = false;
		if (other->live && other->pid == context->pid &&
		    name_of(call, other)->kind == OBJECT_CTX)
			device_in_use |= sibling->device == handle->device;
	}
	if (!device_in_use)
		unmap_queues(path);
	retention()->heap = true;
	if (ibv_close_device(handle))
		return errno;
	/* A parked call must not follow the numbers to their next files. */
	handle->cmd_fd = -1;
	handle->async_fd = -1;
	return 0;
}

/* Returns a positive errno, as the library does. */
static int destroy_by_kind(struct call *call, const struct object *object)
{
	enum object_kind kind = name_of(call, object)->kind;

	if (kind == OBJECT_CTX)
		return close_context(call, object);
	retention()->heap = true;
	/* A resize unmaps the ring too, and twice could hit another mapping. */
	retention()->mappings = queue_in_use(object->queue);
	switch (kind) {
	case OBJECT_PD:
		return ibv_dealloc_pd(object->verbs);
	case OBJECT_MR:
		return ibv_dereg_mr(object->verbs);
	case OBJECT_MW:
		return ibv_dealloc_mw(object->verbs);
	case OBJECT_CQ:
		return object->verbs ? ibv_destroy_cq(object->verbs) :
				       -destroy_unmapped_cq(object);
	case OBJECT_CHANNEL:
		return ibv_destroy_comp_channel(object->verbs);
	case OBJECT_SRQ:
		return ibv_destroy_srq(object->verbs);
	case OBJECT_QP:
		return ibv_destroy_qp(object->verbs);
	case OBJECT_AH:
		return ibv_destroy_ah(object->verbs);
	default:
		return -result_of(munmap(object->memory, object->size));
	}
}

/* The kernel's object goes, and the library's memory stays for parked calls. */
int verbs_destroy(struct call *call, struct object *object)
{
	const void *handle = object->verbs;
	int err;

	if (!object->live)
		return -EBADF;
	object->live = false;
	err = destroy_by_kind(call, object);
	*retention() = (struct retention){};
	/* Meanwhile, its context may have closed or its name been used again. */
	if (err && object->verbs == handle)
		object->live = !object->parent || context_of(object)->live;
	return -err;
}

static const struct op verbs_ops[] = {
	{ "context +CTX DEV", op_context, OP_SOILS_PROCESS },
	{ "pd +PD CTX", op_pd },
	{ "mr +MR PD [size=N] [data=DATA]", op_mr },
	{ "move-mr MR PD", op_move_mr },
	{ "mw +MW PD", op_mw },
	{ "channel +CHANNEL CTX", op_channel },
	{ "cq +CQ CTX [entries=N] [channel=CHANNEL] [unmapped]", op_cq },
	{ "mmap +MAP CQ", op_mmap },
	{ "srq +SRQ PD", op_srq },
	{ "resize CQ|SRQ N", op_resize, .fields = "entries" },
	{ "qp +QP PD rc|uc|ud CQ [srq=SRQ]", op_qp },
	{ "ah +AH PD ADDR", op_ah },
	{ "query-device CTX", op_query_device, .fields = "ports" },
	{ "query-port CTX", op_query_port, .fields = "state mtu" },
	{ "query-gid CTX N", op_query_gid, OP_SEES_GIDS, "gid" },
	{}
};
register_ops(verbs_ops);
