// SPDX-License-Identifier: GPL-2.0
/* Sending and receiving on sockets. A parked actor may hold the mmap lock. */
#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <unistd.h>

#include "ops/socket.h"
#include "util/file.h"

int read_message_flags(const struct call *call,
		       const struct message_flag *named)
{
	int flags = (int)number_option(call, "flags", 0);

	for (; named->name; named++)
		if (has_flag(call, named->name))
			flags |= named->bit;
	return flags;
}

static int message_flags(const struct call *call)
{
	static const struct message_flag named[] = {
		{ "nowait", MSG_DONTWAIT },
		{ "oob", MSG_OOB },
		{ "peek", MSG_PEEK },
		{ "all", MSG_WAITALL },
		{},
	};

	return read_message_flags(call, named);
}

static int begin_message(struct socket_message *message, size_t size)
{
	struct msghdr *header = &message->header;

	if (size > (size_t)MAX_CHUNKS * CHUNK_SIZE)
		return -E2BIG;
	memset(message, 0, sizeof(*message));
	header->msg_iov = message->chunks;
	while (size) {
		struct iovec *chunk = &message->chunks[header->msg_iovlen];

		chunk->iov_base = header->msg_iovlen++ ? message->filler :
							 message->head;
		chunk->iov_len = size < CHUNK_SIZE ? size : CHUNK_SIZE;
		size -= chunk->iov_len;
	}
	return 0;
}

int compose_message(const struct call *call, size_t address_index,
		    struct socket_message *message)
{
	const struct arg *bytes = step_option(call->step, "bytes");
	const char *text = text_option(call, "data", "rxerace");
	long long size = bytes ? bytes->number : (long long)strlen(text);
	int err = begin_message(message, number_option(call, "size", size));

	if (err)
		return err;
	memcpy(message->head, bytes ? (const char *)bytes->bytes : text, size);
	read_socket_address(call, address_index, &message->address);
	if (message->address.size)
		message->header.msg_name = &message->address;
	message->header.msg_namelen = message->address.size;
	return 0;
}

void add_control(struct socket_message *message, int level, int type,
		 const void *data, size_t size)
{
	struct msghdr *header = &message->header;
	struct cmsghdr *control =
		(struct cmsghdr *)(message->control + header->msg_controllen);

	control->cmsg_len = CMSG_LEN(size);
	control->cmsg_level = level;
	control->cmsg_type = type;
	memcpy(CMSG_DATA(control), data, size);
	header->msg_controllen += CMSG_SPACE(size);
}

ssize_t send_message(const struct call *call, struct socket_message *message,
		     int flags)
{
	ssize_t size;

	/* RDS raises no SIGPIPE, and refuses the flag. */
	if (object_at(call, 0)->number != AF_RDS)
		flags |= MSG_NOSIGNAL;
	if (message->header.msg_controllen)
		message->header.msg_control = message->control;
	size = sendmsg(socket_at(call, 0), &message->header, flags);
	return size < 0 ? -errno : size;
}

ssize_t receive_message(struct call *call, struct socket_message *message)
{
	struct msghdr *header = &message->header;
	ssize_t size =
		begin_message(message, number_option(call, "size", CHUNK_SIZE));

	if (size)
		return size;
	header->msg_name = &message->address;
	header->msg_namelen = sizeof(message->address.ip);
	header->msg_control = message->control;
	header->msg_controllen = sizeof(message->control);
	size = recvmsg(socket_at(call, 0), header, message_flags(call));
	if (size < 0)
		return -errno;
	message->address.size = header->msg_namelen;
	set_field(call, "data", "%s", message->head);
	return size;
}

static int op_send(struct call *call)
{
	const struct arg *one = step_option(call->step, "cmsg");
	const struct arg *all = step_option(call->step, "control");
	struct socket_message message;
	ssize_t size = compose_message(call, 1, &message);

	if (size)
		return (int)size;
	if (all) {
		memcpy(message.control, all->bytes, all->number);
		message.header.msg_controllen = all->number;
	} else if (one) {
		add_control(&message,
			    (int)number_option(call, "level", SOL_SOCKET),
			    (int)number_option(call, "type", 0), one->bytes,
			    one->number);
	}
	size = send_message(call, &message, message_flags(call));
	if (size < 0)
		return (int)size;
	set_field(call, "size", "%zd", size);
	return 0;
}

static int op_recv(struct call *call)
{
	struct socket_message message;
	ssize_t size = receive_message(call, &message);
	const struct cmsghdr *control;

	if (size < 0)
		return (int)size;
	set_field(call, "size", "%zd", size);
	if (message.address.size)
		describe_socket_address(call, &message.address);
	control = CMSG_FIRSTHDR(&message.header);
	if (control) {
		set_field(call, "level", "%d", control->cmsg_level);
		set_field(call, "type", "%d", control->cmsg_type);
	}
	return 0;
}

static int op_splice(struct call *call)
{
	__autoclose int reader = -1;
	__autoclose int writer = -1;
	char data[CHUNK_SIZE + 1] = "";
	int ends[2];
	ssize_t size;

	if (pipe2(ends, O_CLOEXEC))
		return -errno;
	reader = ends[0];
	writer = ends[1];
	size = splice(socket_at(call, 0), NULL, writer, NULL, CHUNK_SIZE, 0);
	if (size < 0 || (size && read(reader, data, CHUNK_SIZE) < 0))
		return -errno;
	set_field(call, "data", "%s", data);
	set_field(call, "size", "%zd", size);
	return 0;
}

static const struct op message_ops[] = {
	{ "sock-send SOCKET [ADDR] [data=DATA] [bytes=BYTES] [size=N] [nowait] [oob] [flags=N] [level=N] [type=N] [cmsg=BYTES] [control=BYTES] " ADDRESS_OPTIONS,
	  op_send, .fields = "size" },
	{ "sock-recv SOCKET [size=N] [nowait] [oob] [peek] [all] [flags=N]",
	  op_recv, .fields = "data size addr port level type" },
	{ "sock-splice SOCKET", op_splice, .fields = "data size" },
	{}
};
register_ops(message_ops);
