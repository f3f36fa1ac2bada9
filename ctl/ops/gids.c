// SPDX-License-Identifier: GPL-2.0
/* Searching a GID table. This uses sysfs, so the device need not be open. */
#include <arpa/inet.h>
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "ops/verbs.h"
#include "util/file.h"

#define TEXT_SIZE 64

/* Reads the line that @directory has for one entry of the table. */
static int read_entry(const struct object *device, const char *directory,
		      int index, char text[TEXT_SIZE])
{
	__autoclose int fd = -1;
	char path[128];

	snprintf(path, sizeof(path), "/sys/class/infiniband/%s/ports/%d/%s/%d",
		 device->name, PORT, directory, index);
	memset(text, 0, TEXT_SIZE);
	fd = open(path, O_RDONLY | O_CLOEXEC);
	if (fd < 0 || read(fd, text, TEXT_SIZE - 1) < 0)
		return -errno;
	text[strcspn(text, "\n")] = '\0';
	return 0;
}

/* The search ends with ENOENT at the first index that has no file. */
static int op_has_gid(struct call *call)
{
	const union ibv_gid wanted = gid_of_address(&arg_at(call, 1)->address);
	const struct object *device = object_at(call, 0);
	char text[TEXT_SIZE];

	if (!*device->name || !device_exists(device))
		return -ENODEV;
	for (int index = 0;; index++) {
		int err = read_entry(device, "gids", index, text);
		union ibv_gid gid;

		if (err)
			return err;
		if (inet_pton(AF_INET6, text, &gid) != 1 ||
		    memcmp(gid.raw, wanted.raw, sizeof(gid.raw)))
			continue;
		err = read_entry(device, "gid_attrs/ndevs", index, text);
		set_field(call, "netdev", "%s", err ? "none" : text);
		return 0;
	}
}

static const struct op gid_ops[] = { { "has-gid DEV ADDR", op_has_gid,
				       .fields = "netdev" },
				     {} };
register_ops(gid_ops);
