// SPDX-License-Identifier: GPL-2.0
/* Adding, renaming and removing RDMA devices. */
#include <errno.h>
#include <rdma/rdma_netlink.h>
#include <stdio.h>
#include <string.h>

#include "ops/netlink.h"
#include "scenario/provider.h"
#include "util/file.h"

struct lookup {
	const char *name;
	uint32_t index;
	bool found;
};

static struct nlmsghdr *begin(struct netlink_request *request, int command,
			      uint16_t flags)
{
	return netlink_begin(request, RDMA_NL_GET_TYPE(RDMA_NL_NLDEV, command),
			     flags);
}

static int match_device(const struct nlmsghdr *message, void *data)
{
	struct lookup *lookup = data;
	const struct nlattr *attr;
	uint32_t index = 0;
	bool named = false;

	mnl_attr_for_each(attr, message, 0) {
		if (mnl_attr_get_type(attr) == RDMA_NLDEV_ATTR_DEV_INDEX)
			index = mnl_attr_get_u32(attr);
		if (mnl_attr_get_type(attr) == RDMA_NLDEV_ATTR_DEV_NAME)
			named = streq(mnl_attr_get_str(attr), lookup->name);
	}
	if (named) {
		lookup->index = index;
		lookup->found = true;
	}
	return MNL_CB_OK;
}

/* Sends @command about @device, with a new name if there is one. */
static int command_device(const struct object *device, int command,
			  const char *new_name)
{
	struct lookup lookup = { .name = device->name };
	struct netlink_request request;
	struct nlmsghdr *message =
		begin(&request, RDMA_NLDEV_CMD_GET, NLM_F_DUMP);
	int err = netlink_talk(NETLINK_RDMA, message, match_device, &lookup);

	if (err || !lookup.found)
		return err ?: -ENODEV;
	message = begin(&request, command, 0);
	mnl_attr_put_u32(message, RDMA_NLDEV_ATTR_DEV_INDEX, lookup.index);
	if (new_name)
		mnl_attr_put_strz(message, RDMA_NLDEV_ATTR_DEV_NAME, new_name);
	return netlink_talk(NETLINK_RDMA, message, NULL, NULL);
}

static int op_add(struct call *call)
{
	const struct object *netdev = object_option(call, "on");
	struct object *device = object_at(call, 0);
	struct netlink_request request;
	struct nlmsghdr *message = begin(&request, RDMA_NLDEV_CMD_NEWLINK, 0);
	int err;

	if (!*device->name)
		copy_string(device->name, name_of(call, device)->name,
			    IFNAMSIZ);
	if (netdev)
		copy_string(device->netdev, netdev->netdev, IFNAMSIZ);
	if (!*device->netdev)
		return -ENODEV;
	mnl_attr_put_strz(message, RDMA_NLDEV_ATTR_DEV_NAME, device->name);
	mnl_attr_put_strz(message, RDMA_NLDEV_ATTR_LINK_TYPE,
			  DEFAULT_PROVIDER->link_type);
	mnl_attr_put_strz(message, RDMA_NLDEV_ATTR_NDEV_NAME, device->netdev);
	err = netlink_talk(NETLINK_RDMA, message, NULL, NULL);
	device->live |= !err;
	return err;
}

/* The netdev is still there if nothing in the last run could change it. */
static int op_device(struct call *call)
{
	struct object *device = object_at(call, 0);
	int err;

	if (device->owns_netdev && call->step->is_setup)
		return op_add(call);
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
	{ "device +DEV [PREFIX...]", op_device, OP_SOILS_NETDEVS },
	{ "add +DEV [on=NETDEV]", op_add },
	{ "rename DEV WORD", op_rename },
	{ "remove DEV [via=netlink|debugfs]", op_remove },
	{}
};
register_ops(device_ops);
