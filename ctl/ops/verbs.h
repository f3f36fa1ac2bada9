/* SPDX-License-Identifier: GPL-2.0 */
/* What the verbs operations share. They use libibverbs where it will do. */
#ifndef RXERACE_VERBS_H
#define RXERACE_VERBS_H

#include <infiniband/verbs.h>

#include "ops/ops.h"

#define UVERBS_DIR "/dev/infiniband/"
#define PORT 1
#define QUEUE_DEPTH 16
/* The one that rdma_cm gives its UDP port space. */
#define QKEY 0x01234567
#define REMOTE_ACCESS                                       \
	(IBV_ACCESS_REMOTE_WRITE | IBV_ACCESS_REMOTE_READ | \
	 IBV_ACCESS_REMOTE_ATOMIC)
#define ALL_ACCESS (IBV_ACCESS_LOCAL_WRITE | REMOTE_ACCESS)

/*
 * True if each object that the step uses has its library handle. One that has
 * gone gives EBADF, because the kernel may have given its number to another.
 *
 * An object may go whenever a call is in the kernel. Its handle stays valid
 * memory, so take the handle once, before the first system call.
 */
bool verbs_usable(const struct call *call, size_t first_arg);
void *verbs_at(const struct call *call, size_t index);
const struct object *context_of(const struct object *object);
union ibv_gid gid_of_address(const union address *address);
struct ibv_ah_attr path_to(const struct object *from, const void *gid);
/*
 * Records the result of the library call that made the step's first argument.
 * If its context was closed meanwhile, it has gone with that.
 */
int verbs_made(struct call *call, void *handle);

/* verbs_destroy.c. The object forgets the number, which may be given again. */
int close_own_descriptor(struct object *object);

/* gids.c. Returns the address's index in the GID table, or a negative errno. */
int find_gid(const struct object *device, const union address *address);

/* uverbs.c */
int create_unmapped_cq(struct call *call, int entries);
int destroy_by_write(const struct call *call, const struct object *object);

/* queue.c */
struct queue *queue_create(void);
/* Waits for a resize to end. NULL if the object or its ring has gone. */
struct queue *queue_enter(const struct object *object);
void queue_leave(struct queue **queue);
#define __autoqueue __cleanup(queue_leave)
/* The library is left with a null pointer for the ring, and would follow it. */
void queue_lose(struct queue *queue);
bool queue_in_use(const struct queue *queue);

#endif
