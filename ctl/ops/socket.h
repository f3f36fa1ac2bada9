/* SPDX-License-Identifier: GPL-2.0 */
/* What the operations on sockets share. A socket's number is its family. */
#ifndef RXERACE_SOCKET_H
#define RXERACE_SOCKET_H

#include <sys/socket.h>
#include <sys/uio.h>

#include "ops/ops.h"

/* The options that read_socket_address() takes. */
#define ADDRESS_OPTIONS \
	"[family=N] [scope=NETDEV] [scope-id=N] [flow=N] [length=N] [raw=BYTES]"

#define CHUNK_SIZE 4096
#define MAX_CHUNKS 256

struct socket_address {
	union {
		union address ip;
		unsigned char bytes[MAX_RAW_BYTES];
	};
	socklen_t size;
};

/*
 * struct socket_message - a message of up to 1 MiB that fits on the stack
 * @head: its first bytes, and a zero after them
 * @filler: each of its later chunks
 */
struct socket_message {
	_Alignas(struct cmsghdr) char control[2 * MAX_RAW_BYTES];
	struct msghdr header;
	struct socket_address address;
	struct iovec chunks[MAX_CHUNKS];
	char head[CHUNK_SIZE + 1];
	char filler[CHUNK_SIZE];
};

struct message_flag {
	const char *name;
	int bit;
};

/* socket.c. This defines the step's first argument. */
int open_socket(struct call *call, int family, int type, int protocol);
/* -1 if the socket at @index is not open, so that the kernel gives EBADF. */
int socket_at(const struct call *call, size_t index);
/* From the ADDR at @index. Its size is 0 if the step gives no address. */
void read_socket_address(const struct call *call, size_t index,
			 struct socket_address *address);
void describe_socket_address(struct call *call,
			     const struct socket_address *address);
int bind_socket(struct call *call);

/* socket_message.c. The step's flags=N, and those of @named up to its empty row. */
int read_message_flags(const struct call *call,
		       const struct message_flag *named);
int compose_message(const struct call *call, size_t address_index,
		    struct socket_message *message);
void add_control(struct socket_message *message, int level, int type,
		 const void *data, size_t size);
/* On the step's first argument. Both return a size or a negative errno. */
ssize_t send_message(const struct call *call, struct socket_message *message,
		     int flags);
ssize_t receive_message(struct call *call, struct socket_message *message);

#endif
