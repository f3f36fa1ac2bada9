// SPDX-License-Identifier: GPL-2.0
/* Making verbs objects, and querying a context's device. */
#include <arpa/inet.h>
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "ops/retain.h"
#include "ops/verbs.h"

#define GIDS_SEARCHED 16

static bool is_usable(const struct object *object)
{
	return !object || (object->live && object->verbs);
}

bool verbs_usable(const struct call *call, size_t first_arg)
{
	static const char *const keys[] = { "ah",      "channel", "peer",
					    "recv-cq", "remote",  "srq" };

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

int verbs_made(struct call *call, void *handle)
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
	int err = verbs_made(call, handle);

	object_at(call, 0)->queue = queue;
	return err;
}

/* Takes @wanted, or else prefers IPv4, then any that is not link-local. */
static bool choose_gid(struct object *context, const struct arg *wanted)
{
	union ibv_gid only = {};
	int best = -1;

	if (wanted)
		only = gid_of_address(&wanted->address);
	for (int i = 0; i < GIDS_SEARCHED; i++) {
		struct in6_addr gid;
		int rank;

		if (ibv_query_gid(context->verbs, PORT, i, (void *)&gid) ||
		    IN6_IS_ADDR_UNSPECIFIED(&gid) ||
		    (wanted && memcmp(&gid, only.raw, sizeof(gid)) != 0))
			continue;
		rank = IN6_IS_ADDR_V4MAPPED(&gid) +
		       !IN6_IS_ADDR_LINKLOCAL(&gid);
		if (rank > best) {
			best = rank;
			context->gid_index = i;
			memcpy(context->gid, &gid, sizeof(context->gid));
		}
	}
	return best >= 0 || !wanted;
}

static int open_bare(struct object *context)
{
	char path[64];

	snprintf(path, sizeof(path), UVERBS_DIR "%s", context->name);
	context->fd = open(path, O_RDWR | O_CLOEXEC);
	context->live = context->fd >= 0;
	return result_of(context->fd);
}

/* The list is never freed: it keeps the device for calls that outlast a close. */
static int op_context(struct call *call)
{
	struct ibv_device **list = ibv_get_device_list(NULL), **device = list;
	const char *abi = text_option(call, "abi", "ioctl");
	struct object *context = new_object(call, 0);
	struct ibv_context *handle;

	if (!list)
		return -errno;
	while (*device && !streq((*device)->name, object_at(call, 1)->name))
		device++;
	if (!*device)
		return -ENODEV;
	context->provider = object_at(call, 1)->provider;
	copy_string(context->name, (*device)->dev_name, sizeof(context->name));
	if (streq(abi, "none"))
		return open_bare(context);
	/* The library tries ioctl() as it opens, and remembers a refusal. */
	retention()->ioctls = streq(abi, "write");
	handle = ibv_open_device(*device);
	retention()->ioctls = false;
	if (!handle)
		return -errno;
	context->verbs = handle;
	context->fd = handle->cmd_fd;
	context->live = true;
	if (choose_gid(context, step_option(call->step, "gid")))
		return 0;
	verbs_destroy(call, context);
	return -EADDRNOTAVAIL;
}

static int op_pd(struct call *call)
{
	return verbs_usable(call, 1) ?
		       verbs_made(call, ibv_alloc_pd(verbs_at(call, 1))) :
		       -EBADF;
}

/* The descriptor is guessed first, so that a racer can close it at any time. */
static int op_channel(struct call *call)
{
	struct ibv_context *context = verbs_at(call, 1);
	struct ibv_comp_channel *handle;
	struct object *channel;
	bool closed;
	int err, guess;

	if (!context)
		return -EBADF;
	guess = dup(context->cmd_fd);
	close(guess);
	channel = new_object(call, 0);
	channel->fd = guess;
	handle = ibv_create_comp_channel(context);
	closed = channel->fd != guess;
	err = verbs_made(call, handle);
	if (handle && !closed)
		channel->fd = handle->fd;
	else
		channel->live = false;
	return err;
}

static int op_cq(struct call *call)
{
	const struct object *channel = object_option(call, "channel");
	int entries = (int)number_option(call, "entries", 2L * QUEUE_DEPTH);

	if (has_flag(call, "unmapped"))
		return create_unmapped_cq(call, entries);
	if (!verbs_usable(call, 1))
		return -EBADF;
	return made_with_queue(
		call, ibv_create_cq(verbs_at(call, 1), entries, NULL,
				    channel ? channel->verbs : NULL, 0));
}

static int op_srq(struct call *call)
{
	struct ibv_srq_init_attr init = {
		.attr.max_wr = number_option(call, "entries", QUEUE_DEPTH),
		.attr.max_sge = number_option(call, "sges", 1),
		.attr.srq_limit = number_option(call, "limit", 0),
	};

	if (!verbs_usable(call, 1))
		return -EBADF;
	return made_with_queue(call, ibv_create_srq(verbs_at(call, 1), &init));
}

static int op_qp(struct call *call)
{
	const struct object *recv_cq = object_option(call, "recv-cq");
	const struct object *srq = object_option(call, "srq");
	uint32_t entries = number_option(call, "entries", QUEUE_DEPTH);
	uint32_t sges = number_option(call, "sges", 1);
	struct ibv_qp_init_attr_ex init = {
		.send_cq = verbs_at(call, 3),
		.recv_cq = recv_cq ? recv_cq->verbs : verbs_at(call, 3),
		.srq = srq ? srq->verbs : NULL,
		.cap = { entries, entries, sges, sges,
			 number_option(call, "inline", 0) },
		.qp_type = IBV_QPT_RC + arg_at(call, 2)->number,
		.comp_mask = IBV_QP_INIT_ATTR_PD,
		.pd = verbs_at(call, 1),
	};
	struct ibv_qp *qp;
	int err;

	if (!verbs_usable(call, 1) || !init.pd || !init.send_cq)
		return -EBADF;
	if (has_flag(call, "atomic-write")) {
		init.comp_mask |= IBV_QP_INIT_ATTR_SEND_OPS_FLAGS;
		init.send_ops_flags = IBV_QP_EX_WITH_ATOMIC_WRITE;
	}
	qp = ibv_create_qp_ex(init.pd->context, &init);
	err = verbs_made(call, qp);
	object_at(call, 0)->number = qp ? qp->qp_num : 0;
	return err;
}

static int op_ah(struct call *call)
{
	union ibv_gid gid = gid_of_address(&arg_at(call, 2)->address);
	struct ibv_ah_attr path = path_to(object_at(call, 1), &gid);

	return verbs_usable(call, 1) ?
		       verbs_made(call,
				  ibv_create_ah(verbs_at(call, 1), &path)) :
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

static const struct op verbs_ops[] = {
	{ "context +CTX DEV [abi=ioctl|write|none] [gid=ADDR]", op_context,
	  OP_SOILS_HEAP },
	{ "pd +PD CTX", op_pd },
	{ "channel +CHANNEL CTX", op_channel },
	{ "cq +CQ CTX [entries=N] [channel=CHANNEL] [unmapped]", op_cq },
	{ "srq +SRQ PD [entries=N] [sges=N] [limit=N]", op_srq },
	{ "qp +QP PD rc|uc|ud CQ [recv-cq=CQ] [srq=SRQ] [entries=N] [sges=N] [inline=N] [atomic-write]",
	  op_qp },
	{ "ah +AH PD ADDR", op_ah },
	{ "query-device CTX", op_query_device, .fields = "ports" },
	{ "query-port CTX", op_query_port, .fields = "state mtu" },
	{ "query-gid CTX N", op_query_gid, OP_SEES_GIDS, "gid" },
	{}
};
register_ops(verbs_ops);
