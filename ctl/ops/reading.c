// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <stdio.h>

#include "ops/reading.h"

#define MAX_SHOWN_BYTES 128

int prepare_to_read(struct call *call, int fd)
{
	struct pollfd readable = { .fd = fd, .events = POLLIN };
	bool nowait = has_flag(call, "nowait");
	int ready;

	fcntl(fd, F_SETFL, nowait ? O_NONBLOCK : 0);
	if (!has_flag(call, "poll"))
		return 0;
	ready = poll(&readable, 1, nowait ? 0 : -1);
	return ready ? result_of(ready) : -ETIMEDOUT;
}

void set_bytes_field(struct call *call, const char *name, const uint8_t *bytes,
		     size_t size)
{
	char text[2 * MAX_SHOWN_BYTES + 1] = "";

	for (size_t i = 0; i < size && i < MAX_SHOWN_BYTES; i++)
		snprintf(text + 2 * i, 3, "%02x", bytes[i]);
	set_field(call, name, "%s", text);
}
