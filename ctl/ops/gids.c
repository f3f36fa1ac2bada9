// SPDX-License-Identifier: GPL-2.0
/* Searching a GID table. This uses sysfs, so the device need not be open. */
#include <arpa/inet.h>
#include <errno.h>
#include <stdio.h>
#include <string.h>

#include "ops/verbs.h"
#include "util/file.h"

#define TEXT_SIZE 64

/* Reads the line that @directory has for one entry of the table. */
static int read_entry(const struct object *device, const char *directory,
		      int index, char text[TEXT_SIZE])
{
	char path[128];

	snprintf(path, sizeof(path), "/sys/class/infiniband/%s/ports/%d/%s/%d",
		 device->name, PORT, directory, index);
	return read_from_path(path, text, TEXT_SIZE);
}

/* The search ends with ENOENT at the first index that has no file. */
int find_gid(const struct object *device, const union address *address)
{
	const union ibv_gid wanted = gid_of_address(address);

	for (int index = 0;; index++) {
		char text[TEXT_SIZE];
		int err = read_entry(device, "gids", index, text);
		union ibv_gid gid;

		if (err)
			return err;
		if (inet_pton(AF_INET6, text, &gid) == 1 &&
		    !memcmp(gid.raw, wanted.raw, sizeof(gid.raw)))
			return index;
	}
}

static int op_has_gid(struct call *call)
{
	const struct object *device = object_at(call, 0);
	char netdev[TEXT_SIZE] = "none";
	int index;

	if (!*device->name || !device_exists(device))
		return -ENODEV;
	index = find_gid(device, &arg_at(call, 1)->address);
	if (index < 0)
		return index;
	read_entry(device, "gid_attrs/ndevs", index, netdev);
	set_field(call, "netdev", "%s", netdev);
	return 0;
}

static const struct op gid_ops[] = {
	{ "has-gid DEV ADDR", op_has_gid, .fields = "netdev" },
	{},
};
register_ops(gid_ops);
