// SPDX-License-Identifier: GPL-2.0
#include <errno.h>

#include "ops/nldev.h"

struct lookup {
	const char *name;
	uint32_t index;
	bool found;
};

struct nlmsghdr *nldev_begin(struct netlink_request *request, int command,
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

static int index_of(const struct object *device, uint32_t *index)
{
	struct lookup lookup = { .name = device->name };
	struct netlink_request request;
	struct nlmsghdr *message =
		nldev_begin(&request, RDMA_NLDEV_CMD_GET, NLM_F_DUMP);
	int err = netlink_talk(NETLINK_RDMA, message, match_device, &lookup);

	if (err || !lookup.found)
		return err ?: -ENODEV;
	*index = lookup.index;
	return 0;
}

int nldev_put_device(struct nlmsghdr *message, const struct object *device)
{
	uint32_t index;
	int err = index_of(device, &index);

	if (!err)
		mnl_attr_put_u32(message, RDMA_NLDEV_ATTR_DEV_INDEX, index);
	return err;
}

int nldev_command(struct nlmsghdr *message, const struct object *device)
{
	return nldev_put_device(message, device) ?:
		       netlink_talk(NETLINK_RDMA, message, NULL, NULL);
}
