// SPDX-License-Identifier: GPL-2.0
/* Adding, renaming and removing RDMA devices. */
#include <errno.h>
#include <stdio.h>
#include <string.h>

#include "ops/nldev.h"
#include "util/file.h"

/* Sends @command about @device, with a new name if there is one. */
static int command_device(const struct object *device, int command,
			  const char *new_name)
{
	struct netlink_request request;
	struct nlmsghdr *message = nldev_begin(&request, command, 0);

	if (new_name)
		mnl_attr_put_strz(message, RDMA_NLDEV_ATTR_DEV_NAME, new_name);
	return nldev_command(message, device);
}

static int op_add(struct call *call)
{
	const struct object *netdev = object_option(call, "on");
	struct object *device = object_at(call, 0);
	struct netlink_request request;
	struct nlmsghdr *message =
		nldev_begin(&request, RDMA_NLDEV_CMD_NEWLINK, 0);
	int err;

	if (!*device->name)
		copy_string(device->name, name_of(call, device)->name,
			    IFNAMSIZ);
	if (has_flag(call, "type"))
		device->provider =
			provider_named(text_option(call, "type", ""));
	if (!device->provider)
		device->provider = DEFAULT_PROVIDER;
	if (netdev)
		copy_string(device->netdev, netdev->netdev, IFNAMSIZ);
	if (!*device->netdev)
		return -ENODEV;
	mnl_attr_put_strz(message, RDMA_NLDEV_ATTR_DEV_NAME, device->name);
	mnl_attr_put_strz(message, RDMA_NLDEV_ATTR_LINK_TYPE,
			  device->provider->link_type);
	mnl_attr_put_strz(message, RDMA_NLDEV_ATTR_NDEV_NAME, device->netdev);
	err = netlink_talk(NETLINK_RDMA, message, NULL, NULL);
	device->live |= !err;
	return err;
}

/* The netdev may still be there from the last run, and so may the device. */
static int op_device(struct call *call)
{
	struct object *device = object_at(call, 0);
	int err;

	if (device->owns_netdev && call->step->is_setup)
		return device->live ? 0 : op_add(call);
	err = create_dummy(call, device) ?: set_link_up(device, true);
	for (size_t i = 1; !err && arg_at(call, i); i++)
		err = add_address(device, arg_at(call, i));
	return err ?: op_add(call);
}

static int op_rename(struct call *call)
{
	struct object *device = object_at(call, 0);
	const char *name = arg_at(call, 1)->text;
	int err = strlen(name) < IFNAMSIZ ?
			  command_device(device, RDMA_NLDEV_CMD_SET, name) :
			  -ENAMETOOLONG;

	if (!err)
		copy_string(device->name, name, IFNAMSIZ);
	return err;
}

static int op_remove(struct call *call)
{
	const struct object *device = object_at(call, 0);
	char request[64];

	if (streq(text_option(call, "via", "netlink"), "netlink"))
		return command_device(device, RDMA_NLDEV_CMD_DELLINK, NULL);
	snprintf(request, sizeof(request), "%s wait", device->name);
	return write_to_path(ENGINE_DIR "/remove", request);
}

void remove_all_devices(struct call *call)
{
	for (size_t i = 0; i < call->scenario->objects.n; i++) {
		const struct object *device = &call->objects[i];

		if (name_of(call, device)->kind == OBJECT_DEV && device->live &&
		    device_exists(device))
			command_device(device, RDMA_NLDEV_CMD_DELLINK, NULL);
	}
}

bool device_exists(const struct object *device)
{
	char path[64];

	snprintf(path, sizeof(path), "/sys/class/infiniband/%s", device->name);
	return file_exists(path);
}

static const struct op device_ops[] = {
	{ "device +DEV [PREFIX...] [type=rxe|siw]", op_device,
	  OP_SOILS_NETDEVS },
	{ "add +DEV [on=NETDEV] [type=rxe|siw]", op_add, OP_SOILS_DEVICES },
	{ "rename DEV WORD", op_rename, OP_SOILS_DEVICES,
	  .rival = "rename * renamed" },
	{ "remove DEV [via=netlink|debugfs]", op_remove,
	  OP_SOILS_DEVICES | OP_ENDS, .rival = "remove *" },
	{}
};
register_ops(device_ops);
