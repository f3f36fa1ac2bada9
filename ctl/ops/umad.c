// SPDX-License-Identifier: GPL-2.0
/* Management datagrams, through /dev/infiniband/umadN. */
#include <endian.h>
#include <errno.h>
#include <fcntl.h>
#include <rdma/ib_user_mad.h>
#include <stdio.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/param.h>
#include <unistd.h>

#include "ops/reading.h"
#include "ops/verbs.h"
#include "util/file.h"

#define UMADS_SEARCHED 64
#define GSI_QP 1
#define GSI_QKEY 0x80010000
#define HOP_LIMIT 64
#define MAD_SIZE 256
#define MAX_MESSAGE_SIZE 4096
#define METHOD_COUNT 128
#define RMPP_VERSION 1
#define RMPP_ACTIVE 1

/* The wire formats, which are in no uapi header. */
struct mad_header {
	uint8_t base_version;
	uint8_t class;
	uint8_t class_version;
	uint8_t method;
	__be16 status;
	__be16 class_specific;
	__be32 requester;
	__be32 tid;
	__be16 attribute;
	__be16 reserved;
	__be32 modifier;
};

struct rmpp_header {
	uint8_t version;
	uint8_t type;
	uint8_t flags;
	uint8_t status;
	__be32 segment;
	__be32 length_or_window;
};

/* What is written to the descriptor, or read from it. */
struct message {
	struct ib_user_mad_hdr envelope;
	struct mad_header header;
	uint8_t body[MAX_MESSAGE_SIZE - sizeof(struct mad_header)];
};

static int find_umad(const struct object *device)
{
	char path[64], name[64];

	for (int i = 0; i < UMADS_SEARCHED; i++) {
		snprintf(path, sizeof(path),
			 "/sys/class/infiniband_mad/umad%d/ibdev", i);
		if (!read_from_path(path, name, sizeof(name)) &&
		    streq(name, device->name))
			return i;
	}
	return -ENODEV;
}

static int op_umad(struct call *call)
{
	struct object *umad = new_object(call, 0);
	int number = find_umad(object_at(call, 1));
	char path[40];

	if (number < 0)
		return number;
	umad->gid_index =
		find_gid(object_at(call, 1), &arg_at(call, 2)->address);
	if (umad->gid_index < 0)
		return -EADDRNOTAVAIL;
	snprintf(path, sizeof(path), "/dev/infiniband/umad%d", number);
	umad->fd = open(path, O_RDWR | O_CLOEXEC);
	if (umad->fd < 0)
		return -errno;
	umad->live = true;
	/* Without this, the kernel uses an older and shorter envelope. */
	return result_of(ioctl(umad->fd, IB_USER_MAD_ENABLE_PKEY));
}

static int register_in_old_form(int fd, struct ib_user_mad_reg_req2 *request)
{
	struct ib_user_mad_reg_req old = {
		.qpn = request->qpn,
		.mgmt_class = request->mgmt_class,
		.mgmt_class_version = request->mgmt_class_version,
		.oui = { request->oui >> 16, request->oui >> 8, request->oui },
		.rmpp_version = request->rmpp_version,
	};
	int err;

	memcpy(old.method_mask, request->method_mask, sizeof(old.method_mask));
	err = result_of(ioctl(fd, IB_USER_MAD_REGISTER_AGENT, &old));
	request->id = old.id;
	return err;
}

static int op_register(struct call *call)
{
	const struct arg *methods = step_option(call->step, "methods");
	struct ib_user_mad_reg_req2 request = {
		.qpn = number_option(call, "qpn", GSI_QP),
		.mgmt_class = number_option(call, "class", 0),
		.mgmt_class_version = number_option(call, "version", 1),
		.oui = number_option(call, "oui", 0),
		.rmpp_version = has_flag(call, "rmpp") ? RMPP_VERSION : 0,
	};
	int fd = object_at(call, 0)->fd, err;

	if (streq(text_option(call, "rmpp", ""), "user"))
		request.flags = IB_USER_MAD_USER_RMPP;
	for (long long i = 0; methods && i < methods->number; i++) {
		uint8_t method = methods->bytes[i];

		if (method >= METHOD_COUNT)
			return -ERANGE;
		request.method_mask[method / 64] |= BIT(method % 64);
	}
	if (has_flag(call, "old"))
		err = register_in_old_form(fd, &request);
	else
		err = result_of(
			ioctl(fd, IB_USER_MAD_REGISTER_AGENT2, &request));
	if (!err)
		set_field(call, "agent", "%u", request.id);
	return err;
}

static int op_unregister(struct call *call)
{
	uint32_t agent = number_option(call, "agent", 0);

	return result_of(ioctl(object_at(call, 0)->fd,
			       IB_USER_MAD_UNREGISTER_AGENT, &agent));
}

static void fill_envelope(struct call *call, struct ib_user_mad_hdr *envelope)
{
	union ibv_gid gid = gid_of_address(&arg_at(call, 1)->address);

	envelope->id = number_option(call, "agent", 0);
	envelope->timeout_ms = number_option(call, "timeout", 0);
	envelope->retries = number_option(call, "retries", 0);
	envelope->qpn = htobe32(GSI_QP);
	envelope->qkey = htobe32(GSI_QKEY);
	envelope->grh_present = 1;
	envelope->gid_index = object_at(call, 0)->gid_index;
	envelope->hop_limit = HOP_LIMIT;
	memcpy(envelope->gid, gid.raw, sizeof(envelope->gid));
}

static void fill_header(struct call *call, struct mad_header *header)
{
	header->base_version = number_option(call, "base", 1);
	header->class = arg_at(call, 2)->number;
	header->class_version = number_option(call, "version", 1);
	header->method = arg_at(call, 3)->number;
	header->status = htobe16(number_option(call, "status", 0));
	/* In a request, the kernel replaces this with the agent's own. */
	header->requester = htobe32(object_at(call, 0)->number);
	header->tid = htobe32(number_option(call, "tid", 0));
	header->attribute = htobe16(number_option(call, "attribute", 0));
	header->modifier = htobe32(number_option(call, "modifier", 0));
}

/* Returns how many bytes of @body it took. */
static size_t fill_rmpp_header(struct call *call, uint8_t *body)
{
	struct rmpp_header rmpp = {
		.version = RMPP_VERSION,
		.type = number_option(call, "rmpp", 0) + 1,
		.flags = number_option(call, "flags", RMPP_ACTIVE),
		.status = number_option(call, "rmpp-status", 0),
		.segment = htobe32(number_option(call, "segment", 0)),
		.length_or_window = htobe32(number_option(call, "window", 0)),
	};

	if (!has_flag(call, "rmpp"))
		return 0;
	memcpy(body, &rmpp, sizeof(rmpp));
	return sizeof(rmpp);
}

static int op_send(struct call *call)
{
	const struct arg *payload = step_option(call->step, "payload");
	struct message message = {};
	size_t used = fill_rmpp_header(call, message.body), size;

	fill_envelope(call, &message.envelope);
	fill_header(call, &message.header);
	if (payload) {
		memcpy(message.body + used, payload->bytes, payload->number);
		used += payload->number;
	}
	used += sizeof(message.header);
	size = number_option(call, "size", (long long)MAX(used, MAD_SIZE));
	if (size > MAX_MESSAGE_SIZE)
		return -ERANGE;
	return result_of(write(object_at(call, 0)->fd, &message,
			       sizeof(message.envelope) + size));
}

static void describe(struct call *call, const struct message *message,
		     size_t size)
{
	const struct mad_header *header = &message->header;
	int error = (int)message->envelope.status;
	size_t shown = MIN((size_t)number_option(call, "show", 0),
			   size - sizeof(*header));

	set_field(call, "agent", "%u", message->envelope.id);
	if (error)
		set_field(call, "error", "%s", errno_name(error) ?: "unknown");
	set_field(call, "class", "0x%x", header->class);
	set_field(call, "method", "0x%x", header->method);
	set_field(call, "status", "0x%x", be16toh(header->status));
	set_field(call, "tid", "%u", be32toh(header->tid));
	set_field(call, "attribute", "0x%x", be16toh(header->attribute));
	set_field(call, "modifier", "%u", be32toh(header->modifier));
	set_field(call, "size", "%zu", size);
	if (shown)
		set_bytes_field(call, "body", message->body, shown);
}

static int op_recv(struct call *call)
{
	struct object *umad = object_at(call, 0);
	size_t room = number_option(call, "size", MAX_MESSAGE_SIZE);
	struct message message = {};
	int fd = umad->fd, err;
	ssize_t len;

	if (room > MAX_MESSAGE_SIZE)
		return -ERANGE;
	err = fd < 0 ? -EBADF : prepare_to_read(call, fd);
	if (err)
		return err;
	len = read(fd, &message, sizeof(message.envelope) + room);
	if (len < 0)
		return -errno;
	/* A response finds its way back by this half of the transaction id. */
	umad->number = be32toh(message.header.requester);
	describe(call, &message, len - sizeof(message.envelope));
	return 0;
}

#define MAD_HEADER \
	" [base=N] [version=N] [status=N] [tid=N] [attribute=N] [modifier=N]"
#define RMPP_HEADER \
	" [rmpp=data|ack|stop|abort] [flags=N] [rmpp-status=N] [segment=N] [window=N]"

static const struct op umad_ops[] = {
	{ "umad +UMAD DEV ADDR", op_umad, .module = "ib_umad" },
	{ "umad-register UMAD [class=N] [version=N] [methods=BYTES] [oui=N] [rmpp=kernel|user] [qpn=N] [old]",
	  op_register, 0, "agent" },
	{ "umad-unregister UMAD [agent=N]", op_unregister,
	  .rival = "umad-unregister *" },
	{ "umad-send UMAD ADDR N N [agent=N]" MAD_HEADER RMPP_HEADER
	  " [payload=BYTES] [size=N] [timeout=N] [retries=N]",
	  op_send },
	{ "umad-recv UMAD [nowait] [poll] [size=N] [show=N]", op_recv, 0,
	  "agent error class method status tid attribute modifier size body" },
	{}
};
register_ops(umad_ops);
