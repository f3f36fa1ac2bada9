// SPDX-License-Identifier: GPL-2.0
/* Destroying verbs objects through the library, and closing contexts. */
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "ops/retain.h"
#include "ops/verbs.h"
#include "util/file.h"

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

int close_own_descriptor(struct object *object)
{
	int fd = object->fd, err;

	object->fd = -1;
	err = result_of(close(fd));
	if (err)
		object->fd = fd;
	return err;
}

/* As when a process exits: the kernel destroys what is left in the context. */
static int close_context(struct call *call, struct object *context)
{
	struct ibv_context *handle = context->verbs;
	bool device_in_use = false;
	char path[128];

	snprintf(path, sizeof(path), UVERBS_DIR "%s", context->name);
	for (size_t i = 0; i < call->scenario->objects.n; i++) {
		struct object *other = &call->objects[i];

		if (context_of(other) == context)
			other->live = false;
		if (other->live && other->pid == context->pid &&
		    name_of(call, other)->kind == OBJECT_CTX)
			device_in_use |= streq(other->name, context->name);
	}
	if (!device_in_use)
		unmap_queues(path);
	if (!handle)
		return -close_own_descriptor(context);
	context->fd = -1;
	retention()->heap = true;
	if (ibv_close_device(handle))
		return errno;
	/* A parked call must not follow the numbers to their next files. */
	handle->cmd_fd = -1;
	handle->async_fd = -1;
	return 0;
}

static int destroy_channel(struct object *channel)
{
	int fd = channel->fd, err;

	channel->fd = -1;
	err = ibv_destroy_comp_channel(channel->verbs);
	if (err)
		channel->fd = fd;
	return err;
}

/* Returns a positive errno, as the library does. */
static int destroy_by_kind(struct call *call, struct object *object)
{
	enum object_kind kind = name_of(call, object)->kind;

	if (kind == OBJECT_CTX)
		return close_context(call, object);
	retention()->heap = true;
	/* siw's library unmaps its rings first, even if the kernel then refuses. */
	retention()->mappings = kind != OBJECT_MAP;
	switch (kind) {
	case OBJECT_PD:
		return ibv_dealloc_pd(object->verbs);
	case OBJECT_MR:
		return ibv_dereg_mr(object->verbs);
	case OBJECT_MW:
		return ibv_dealloc_mw(object->verbs);
	case OBJECT_CQ:
		return object->verbs ? ibv_destroy_cq(object->verbs) :
				       -destroy_by_write(call, object);
	case OBJECT_CHANNEL:
		return destroy_channel(object);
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
	bool is_shared = queue_in_use(object->queue);
	const void *handle = object->verbs;
	struct retention kept;
	int err;

	if (!object->live)
		return -EBADF;
	object->live = false;
	err = destroy_by_kind(call, object);
	kept = take_over(retention());
	/* A resize unmaps the ring too, and twice could hit another mapping. */
	if (!err && !is_shared)
		for (size_t i = 0; i < kept.ring_count; i++)
			munmap(kept.rings[i].start, kept.rings[i].size);
	/* Meanwhile, its context may have closed or its name been used again. */
	if (err && object->verbs == handle)
		object->live = !object->parent || context_of(object)->live;
	return -err;
}
