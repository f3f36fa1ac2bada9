// SPDX-License-Identifier: GPL-2.0
/* Socket options and ioctls. */
#include <errno.h>
#include <linux/rds.h>
#include <linux/smc.h>
#include <netinet/tcp.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/param.h>

#include "ops/reading.h"
#include "ops/socket.h"

/* RDS's counters are the longest value. */
#define VALUE_SIZE 16384
#define SHOWN_BYTES 32

/* In the order of named_options[]. */
#define OPTION_NAMES \
	"reuseaddr|keepalive|sndbuf|rcvbuf|error|timestamp|zerocopy|v6only|nodelay|cork|fastopen|limit-handshakes|transport|recverr|cong-monitor"

static const struct named_option {
	int level;
	int number;
} named_options[] = {
	{ SOL_SOCKET, SO_REUSEADDR },  { SOL_SOCKET, SO_KEEPALIVE },
	{ SOL_SOCKET, SO_SNDBUF },     { SOL_SOCKET, SO_RCVBUF },
	{ SOL_SOCKET, SO_ERROR },      { SOL_SOCKET, SO_TIMESTAMP },
	{ SOL_SOCKET, SO_ZEROCOPY },   { SOL_IPV6, IPV6_V6ONLY },
	{ SOL_TCP, TCP_NODELAY },      { SOL_TCP, TCP_CORK },
	{ SOL_TCP, TCP_FASTOPEN },     { SOL_SMC, SMC_LIMIT_HS },
	{ SOL_RDS, SO_RDS_TRANSPORT }, { SOL_RDS, RDS_RECVERR },
	{ SOL_RDS, RDS_CONG_MONITOR },
};

struct value {
	union {
		int number;
		unsigned char bytes[VALUE_SIZE];
	};
	socklen_t size;
};

/* The step's bytes or else its number, and then zeroes. */
static int read_value(const struct call *call, struct value *value)
{
	const struct arg *bytes = step_option(call->step, "bytes");

	*value = (struct value){ .size = sizeof(value->number) };
	if (bytes) {
		value->size = bytes->number;
		memcpy(value->bytes, bytes->bytes, value->size);
	} else {
		value->number = (int)number_option(call, "value", 0);
	}
	value->size = number_option(call, "length", value->size);
	return value->size > VALUE_SIZE ? -E2BIG : 0;
}

static void describe_value(struct call *call, const struct value *value)
{
	set_field(call, "value", "%d", value->number);
	set_field(call, "length", "%u", value->size);
	set_bytes_field(call, "bytes", value->bytes,
			MIN(value->size, SHOWN_BYTES));
}

static int op_set(struct call *call)
{
	const struct named_option *option =
		&named_options[arg_at(call, 1)->number];
	int value = (int)arg_at(call, 2)->number;

	return result_of(setsockopt(socket_at(call, 0), option->level,
				    option->number, &value, sizeof(value)));
}

static int op_get(struct call *call)
{
	const struct named_option *option =
		&named_options[arg_at(call, 1)->number];
	int value = 0;
	socklen_t size = sizeof(value);

	if (getsockopt(socket_at(call, 0), option->level, option->number,
		       &value, &size))
		return -errno;
	set_field(call, "value", "%d", value);
	return 0;
}

static int op_set_raw(struct call *call)
{
	struct value value;
	int err = read_value(call, &value);

	if (err)
		return err;
	return result_of(setsockopt(
		socket_at(call, 0), (int)arg_at(call, 1)->number,
		(int)arg_at(call, 2)->number, value.bytes, value.size));
}

static int op_get_raw(struct call *call)
{
	struct value value;
	int err = read_value(call, &value);

	if (err)
		return err;
	if (getsockopt(socket_at(call, 0), (int)arg_at(call, 1)->number,
		       (int)arg_at(call, 2)->number, value.bytes,
		       &value.size) < 0)
		return -errno;
	describe_value(call, &value);
	return 0;
}

static int op_ioctl(struct call *call)
{
	struct value value;
	int err = read_value(call, &value);

	if (err)
		return err;
	if (ioctl(socket_at(call, 0), arg_at(call, 1)->number, value.bytes) < 0)
		return -errno;
	describe_value(call, &value);
	return 0;
}

static const struct op option_ops[] = {
	{ "sock-set SOCKET " OPTION_NAMES " N", op_set },
	{ "sock-get SOCKET " OPTION_NAMES, op_get, .fields = "value" },
	{ "sock-set-raw SOCKET N N [value=N] [bytes=BYTES] [length=N]",
	  op_set_raw },
	{ "sock-get-raw SOCKET N N [length=N]", op_get_raw,
	  .fields = "value length bytes" },
	{ "sock-ioctl SOCKET N [value=N] [bytes=BYTES]", op_ioctl,
	  .fields = "value length bytes" },
	{}
};
register_ops(option_ops);
