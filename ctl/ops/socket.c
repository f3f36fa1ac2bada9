// SPDX-License-Identifier: GPL-2.0
/* Making, naming and connecting sockets of any family. */
#include <arpa/inet.h>
#include <errno.h>
#include <poll.h>
#include <string.h>

#include "ops/socket.h"

/* The start of net.ipv4.ip_local_port_range. */
#define FIRST_RANDOM_PORT 32768

int open_socket(struct call *call, int family, int type, int protocol)
{
	struct object *object = new_object(call, 0);
	int flags = has_flag(call, "nonblock") ? SOCK_NONBLOCK : 0;
	int on = 1;

	object->number = family;
	object->fd = socket(family, type | flags | SOCK_CLOEXEC, protocol);
	object->live = object->fd >= 0;
	if (!object->live)
		return -errno;
	/* The last run's connections may still be in TIME_WAIT. */
	if (type == SOCK_STREAM)
		setsockopt(object->fd, SOL_SOCKET, SO_REUSEADDR, &on,
			   sizeof(on));
	return 0;
}

int socket_at(const struct call *call, size_t index)
{
	const struct object *object = object_at(call, index);

	return object->live ? object->fd : -1;
}

void read_socket_address(const struct call *call, size_t index,
			 struct socket_address *address)
{
	const struct object *scope = object_option(call, "scope");
	const struct arg *raw = step_option(call->step, "raw");
	const struct arg *given = arg_at(call, index);
	struct sockaddr_in6 *v6 = &address->ip.v6;
	size_t size = 0;

	memset(address, 0, sizeof(*address));
	if (raw) {
		size = raw->number;
		memcpy(address->bytes, raw->bytes, size);
	} else if (given) {
		size = address_size(&given->address);
		address->ip = given->address;
	}
	if (scope)
		v6->sin6_scope_id = if_nametoindex(scope->netdev);
	v6->sin6_scope_id = number_option(call, "scope-id", v6->sin6_scope_id);
	v6->sin6_flowinfo =
		htonl(number_option(call, "flow", ntohl(v6->sin6_flowinfo)));
	v6->sin6_family = number_option(call, "family", v6->sin6_family);
	address->size = number_option(call, "length", (long long)size);
}

void describe_socket_address(struct call *call,
			     const struct socket_address *address)
{
	const union address *ip = &address->ip;

	set_address_field(call, "addr", ip);
	if (ntohs(ip->v4.sin_port) < FIRST_RANDOM_PORT)
		set_field(call, "port", "%u", ntohs(ip->v4.sin_port));
}

static int op_socket(struct call *call)
{
	int family = has_flag(call, "ipv6") ? AF_INET6 : AF_INET;
	int type = streq(arg_at(call, 1)->text, "tcp") ? SOCK_STREAM :
							 SOCK_DGRAM;

	return open_socket(call, family, type, 0);
}

static int op_socket_raw(struct call *call)
{
	return open_socket(call, (int)arg_at(call, 1)->number,
			   (int)arg_at(call, 2)->number,
			   (int)arg_at(call, 3)->number);
}

int bind_socket(struct call *call)
{
	struct socket_address address;

	read_socket_address(call, 1, &address);
	return result_of(
		bind(socket_at(call, 0), &address.ip.any, address.size));
}

static int op_connect(struct call *call)
{
	struct socket_address address;

	read_socket_address(call, 1, &address);
	return result_of(
		connect(socket_at(call, 0), &address.ip.any, address.size));
}

static int op_listen(struct call *call)
{
	return result_of(listen(socket_at(call, 0),
				(int)number_option(call, "backlog", 8)));
}

static int op_accept(struct call *call)
{
	uint32_t family = object_at(call, 1)->number;
	int listener = socket_at(call, 1);
	struct object *object = new_object(call, 0);

	object->number = family;
	object->fd = accept4(listener, NULL, NULL, SOCK_CLOEXEC);
	object->live = object->fd >= 0;
	return result_of(object->fd);
}

/* The choices are in the order of SHUT_RD, SHUT_WR and SHUT_RDWR. */
static int op_shutdown(struct call *call)
{
	return result_of(
		shutdown(socket_at(call, 0), (int)arg_at(call, 1)->number));
}

static int op_name(struct call *call)
{
	struct socket_address address = { .size = sizeof(address.ip) };
	int fd = socket_at(call, 0);

	if (has_flag(call, "peer") ?
		    getpeername(fd, &address.ip.any, &address.size) :
		    getsockname(fd, &address.ip.any, &address.size))
		return -errno;
	describe_socket_address(call, &address);
	return 0;
}

static int op_poll(struct call *call)
{
	struct pollfd watch = {
		.fd = socket_at(call, 0),
		.events = POLLIN | POLLOUT | POLLPRI | POLLRDHUP,
	};

	if (watch.fd < 0)
		return -EBADF;
	if (poll(&watch, 1, 0) < 0)
		return -errno;
	set_field(call, "in", "%d", !!(watch.revents & POLLIN));
	set_field(call, "out", "%d", !!(watch.revents & POLLOUT));
	set_field(call, "urgent", "%d", !!(watch.revents & POLLPRI));
	set_field(call, "hangup", "%d",
		  !!(watch.revents & (POLLHUP | POLLRDHUP)));
	set_field(call, "error", "%d", !!(watch.revents & POLLERR));
	return 0;
}

static const struct op socket_ops[] = {
	{ "socket +SOCKET tcp|udp [ipv6] [nonblock]", op_socket },
	{ "socket-raw +SOCKET N N N [nonblock]", op_socket_raw },
	{ "sock-bind SOCKET [ADDR] " ADDRESS_OPTIONS, bind_socket },
	{ "sock-connect SOCKET [ADDR] " ADDRESS_OPTIONS, op_connect },
	{ "sock-listen SOCKET [backlog=N]", op_listen },
	{ "sock-accept +SOCKET SOCKET", op_accept },
	{ "sock-shutdown SOCKET read|write|both", op_shutdown,
	  .rival = "sock-shutdown * both" },
	{ "sock-name SOCKET [peer]", op_name, .fields = "addr port" },
	{ "sock-poll SOCKET", op_poll, .fields = "in out urgent hangup error" },
	{}
};
register_ops(socket_ops);
