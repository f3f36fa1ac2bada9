/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The raw interface of /dev/infiniband/rdma_cm. librdmacm will not do here:
 * each of its calls is several commands, and it holds every device open.
 */
#ifndef RXERACE_UCMA_H
#define RXERACE_UCMA_H

#include "ops/ops.h"

#include <rdma/rdma_user_cm.h>

#define RESPONSE " [response=unmapped]"
#define PORT_SPACES "tcp|udp|ib|ipoib"
#define DEFAULT_TIMEOUT_MS 2000
#define NO_ID UINT32_MAX

/* Each returns a negative errno on failure. */
int ucma_open(struct call *call);
/* The descriptor that fd= names, or else the process's own. */
int ucma_chosen_fd(struct call *call);
/* The one that fd= names, or else the one that @id is on. */
int ucma_fd_of(struct call *call, const struct object *id);
int ucma_write(struct call *call, int fd, uint32_t command, const void *in,
	       size_t in_size, size_t out_size);
/* Sends *@in on the descriptor of the step's first argument, a CM id. */
#define ucma_command(call, command, in, out_size)                           \
	ucma_write(call, ucma_fd_of(call, object_at(call, 0)), command, in, \
		   sizeof(*(in)), out_size)

/* The number of the step's first argument, even while it is being created. */
uint32_t ucma_id(struct call *call);
/* What the kernel gives back in @object's events. After uid=0 it drops them. */
uint64_t ucma_uid(struct call *call, const struct object *object);
/* The name of the id that @uid was made for, or NULL. */
const char *ucma_uid_owner(struct call *call, uint64_t uid);
/* @buffer's address, or a bad one after response=unmapped. */
uint64_t ucma_response(struct call *call, void *buffer);
/* The port space that a choice among PORT_SPACES stands for. */
uint16_t ucma_port_space(const struct arg *choice);

#endif
