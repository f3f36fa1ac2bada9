// SPDX-License-Identifier: GPL-2.0
/* Changing the settings of a device, or of the RDMA core, through netlink. */
#include <errno.h>

#include "ops/nldev.h"
#include "ops/verbs.h"

/* Both take 0 or 1, in the order of their words in the usage. */
static const struct {
	uint16_t type;
	const char *words[2];
} core_settings[CORE_SETTING_COUNT] = {
	[CORE_NETNS_MODE] = { RDMA_NLDEV_SYS_ATTR_NETNS_MODE,
			      { "exclusive", "shared" } },
	[CORE_PRIVILEGED_QKEY] = { NLDEV_ATTR_PRIVILEGED_QKEY,
				   { "off", "on" } },
};

struct reading {
	uint16_t type;
	int value;
};

static int take_reading(const struct nlmsghdr *message, void *data)
{
	struct reading *reading = data;
	const struct nlattr *attr = netlink_attr(message, 0, reading->type);

	if (attr)
		reading->value = !!mnl_attr_get_u8(attr);
	return MNL_CB_OK;
}

/* Returns the value or a negative errno. */
static int read_setting(enum core_setting setting)
{
	struct reading reading = { core_settings[setting].type, -EOPNOTSUPP };
	struct netlink_request request;
	struct nlmsghdr *message =
		nldev_begin(&request, RDMA_NLDEV_CMD_SYS_GET, 0);
	int err = netlink_talk(NETLINK_RDMA, message, take_reading, &reading);

	return err ?: reading.value;
}

static int write_setting(enum core_setting setting, bool value)
{
	struct netlink_request request;
	struct nlmsghdr *message =
		nldev_begin(&request, RDMA_NLDEV_CMD_SYS_SET, 0);

	mnl_attr_put_u8(message, core_settings[setting].type, value);
	return netlink_talk(NETLINK_RDMA, message, NULL, NULL);
}

static int use_setting(struct call *call, enum core_setting setting)
{
	struct saved_setting *saved = &call->saved_settings[setting];
	int value = read_setting(setting);

	if (value < 0)
		return value;
	if (!arg_at(call, 0)) {
		set_field(call, "mode", "%s",
			  core_settings[setting].words[value]);
		return 0;
	}
	if (!saved->is_saved)
		*saved = (struct saved_setting){ true, value };
	return write_setting(setting, arg_at(call, 0)->number);
}

/* One that cannot be restored yet stays saved, for the next clean-up. */
void restore_core_settings(struct call *call)
{
	for (int setting = 0; setting < CORE_SETTING_COUNT; setting++) {
		struct saved_setting *saved = &call->saved_settings[setting];

		if (saved->is_saved && !write_setting(setting, saved->value))
			saved->is_saved = false;
	}
}

static int op_netns_mode(struct call *call)
{
	return use_setting(call, CORE_NETNS_MODE);
}

static int op_privileged_qkey(struct call *call)
{
	return use_setting(call, CORE_PRIVILEGED_QKEY);
}

static int op_moderation(struct call *call)
{
	struct netlink_request request;
	struct nlmsghdr *message = nldev_begin(&request, RDMA_NLDEV_CMD_SET, 0);

	mnl_attr_put_u8(message, RDMA_NLDEV_ATTR_DEV_DIM,
			arg_at(call, 1)->number);
	return nldev_command(message, object_at(call, 0));
}

static struct nlmsghdr *begin_counters(struct netlink_request *request,
				       int command)
{
	struct nlmsghdr *message = nldev_begin(request, command, 0);

	mnl_attr_put_u32(message, RDMA_NLDEV_ATTR_PORT_INDEX, PORT);
	mnl_attr_put_u32(message, RDMA_NLDEV_ATTR_STAT_RES,
			 RDMA_NLDEV_ATTR_RES_QP);
	return message;
}

static int op_auto_counters(struct call *call)
{
	struct netlink_request request;
	struct nlmsghdr *message =
		begin_counters(&request, RDMA_NLDEV_CMD_STAT_SET);
	uint32_t mask = 0;

	if (has_flag(call, "type"))
		mask |= RDMA_COUNTER_MASK_QP_TYPE;
	if (has_flag(call, "pid"))
		mask |= RDMA_COUNTER_MASK_PID;
	mnl_attr_put_u32(message, RDMA_NLDEV_ATTR_STAT_MODE,
			 RDMA_COUNTER_MODE_AUTO);
	mnl_attr_put_u32(message, RDMA_NLDEV_ATTR_STAT_AUTO_MODE_MASK, mask);
	return nldev_command(message, object_at(call, 0));
}

static int op_optional_counters(struct call *call)
{
	struct netlink_request request;
	struct nlmsghdr *message =
		begin_counters(&request, RDMA_NLDEV_CMD_STAT_SET);
	struct nlattr *table =
		mnl_attr_nest_start(message, RDMA_NLDEV_ATTR_STAT_HWCOUNTERS);

	for (size_t i = 1; arg_at(call, i); i++)
		if (!mnl_attr_put_u32_check(message, MAX_RAW_BYTES,
					    RDMA_NLDEV_ATTR_STAT_HWCOUNTER_INDEX,
					    arg_at(call, i)->number))
			return -E2BIG;
	mnl_attr_nest_end(message, table);
	return nldev_command(message, object_at(call, 0));
}

static int change_binding(struct call *call, int command)
{
	struct netlink_request request;
	struct nlmsghdr *message = begin_counters(&request, command);

	mnl_attr_put_u32(message, RDMA_NLDEV_ATTR_STAT_MODE,
			 RDMA_COUNTER_MODE_MANUAL);
	mnl_attr_put_u32(message, RDMA_NLDEV_ATTR_RES_LQPN,
			 object_at(call, 1)->number);
	if (arg_at(call, 2))
		mnl_attr_put_u32(message, RDMA_NLDEV_ATTR_STAT_COUNTER_ID,
				 arg_at(call, 2)->number);
	return nldev_command(message, object_at(call, 0));
}

static int op_bind_counter(struct call *call)
{
	return change_binding(call, RDMA_NLDEV_CMD_STAT_SET);
}

static int op_unbind_counter(struct call *call)
{
	return change_binding(call, RDMA_NLDEV_CMD_STAT_DEL);
}

static const struct op nldev_set_ops[] = {
	{ "netns-mode [exclusive|shared]", op_netns_mode, OP_SOILS_NETDEVS,
	  "mode" },
	{ "privileged-qkey [off|on]", op_privileged_qkey, OP_SOILS_NETDEVS,
	  "mode" },
	{ "nl-moderation DEV off|on", op_moderation, OP_SOILS_DEVICES },
	{ "nl-auto-counters DEV [type] [pid]", op_auto_counters,
	  OP_SOILS_DEVICES },
	{ "nl-optional-counters DEV [N...]", op_optional_counters,
	  OP_SOILS_DEVICES },
	{ "nl-bind-counter DEV @QP [N]", op_bind_counter, OP_SOILS_DEVICES },
	{ "nl-unbind-counter DEV @QP N", op_unbind_counter, OP_SOILS_DEVICES },
	{}
};
register_ops(nldev_set_ops);
