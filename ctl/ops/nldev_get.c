// SPDX-License-Identifier: GPL-2.0
/* Reading from RDMA netlink: dumps, single objects and monitor events. */
#include <errno.h>
#include <inttypes.h>
#include <sys/socket.h>
#include <unistd.h>

#include "ops/nldev.h"
#include "ops/verbs.h"

/*
 * struct subject - what can be dumped or asked for
 * @table: the nest that holds a dump's entries; 0 if each message is one
 * @id: the attribute that chooses one entry
 * @statistic: the value of RDMA_NLDEV_ATTR_STAT_RES that selects it
 * @has_port: asking for one needs a port
 */
struct subject {
	const char *name;
	int command;
	uint16_t table;
	uint16_t id;
	bool has_port;
	uint32_t statistic;
};

#define CMD(name) RDMA_NLDEV_CMD_##name
#define ATTR(name) RDMA_NLDEV_ATTR_##name

static const struct subject subjects[] = {
	{ "device", CMD(GET) },
	{ "port", CMD(PORT_GET), .has_port = true },
	{ "summary", CMD(RES_GET) },
	{ "qp", CMD(RES_QP_GET), ATTR(RES_QP), ATTR(RES_LQPN), true },
	{ "cq", CMD(RES_CQ_GET), ATTR(RES_CQ), ATTR(RES_CQN) },
	{ "mr", CMD(RES_MR_GET), ATTR(RES_MR), ATTR(RES_MRN) },
	{ "pd", CMD(RES_PD_GET), ATTR(RES_PD), ATTR(RES_PDN) },
	{ "cm_id", CMD(RES_CM_ID_GET), ATTR(RES_CM_ID), ATTR(RES_CM_IDN),
	  true },
	{ "ctx", CMD(RES_CTX_GET), ATTR(RES_CTX), ATTR(RES_CTXN) },
	{ "srq", CMD(RES_SRQ_GET), ATTR(RES_SRQ), ATTR(RES_SRQN) },
	{ "raw-qp", CMD(RES_QP_GET_RAW), ATTR(RES_QP), ATTR(RES_LQPN), true },
	{ "raw-cq", CMD(RES_CQ_GET_RAW), ATTR(RES_CQ), ATTR(RES_CQN) },
	{ "raw-mr", CMD(RES_MR_GET_RAW), ATTR(RES_MR), ATTR(RES_MRN) },
	{ "raw-srq", NLDEV_CMD_RES_SRQ_GET_RAW, ATTR(RES_SRQ), ATTR(RES_SRQN) },
	{ "counter", CMD(STAT_GET), ATTR(STAT_COUNTER), ATTR(STAT_COUNTER_ID),
	  true, ATTR(RES_QP) },
	{ "mr-stats", CMD(STAT_GET), ATTR(RES_MR), ATTR(RES_MRN), false,
	  ATTR(RES_MR) },
};

#define SUBJECTS \
	"device|port|summary|qp|cq|mr|pd|cm_id|ctx|srq|raw-qp|raw-cq|raw-mr|raw-srq|counter|mr-stats"

/* The attributes that become fields. @words, if set, name a number's values. */
static const struct field {
	uint16_t type;
	const char *name;
	bool is_text;
	const char *words[6];
} fields[] = {
	{ ATTR(DEV_NAME), "name", true },
	{ ATTR(DEV_PROTOCOL), "protocol", true },
	{ ATTR(DEV_DIM), "moderation", .words = { "off", "on" } },
	{ ATTR(NDEV_NAME), "netdev", true },
	{ ATTR(PORT_STATE), "state",
	  .words = { "nop", "down", "init", "armed", "active" } },
	{ ATTR(RES_KERN_NAME), "owner", true },
	{ ATTR(RES_USECNT), "users" },
	{ ATTR(RES_MRLEN), "length" },
	{ ATTR(RES_PDN), "pdn" },
	{ ATTR(CHARDEV_NAME), "file", true },
	{ ATTR(STAT_MODE), "mode", .words = { "none", "auto", "manual" } },
	{ ATTR(STAT_AUTO_MODE_MASK), "mask" },
	{ NLDEV_ATTR_EVENT_TYPE, "type",
	  .words = { "register", "unregister", "attach", "detach", "rename",
		     "rename-netdev" } },
};

static uint64_t number_in(const struct nlattr *attr)
{
	switch (mnl_attr_get_payload_len(attr)) {
	case sizeof(uint8_t):
		return mnl_attr_get_u8(attr);
	case sizeof(uint32_t):
		return mnl_attr_get_u32(attr);
	default:
		return mnl_attr_get_u64(attr);
	}
}

static void show_attr(struct call *call, const struct field *field,
		      const struct nlattr *attr)
{
	uint64_t number = field->is_text ? 0 : number_in(attr);

	if (field->is_text)
		set_field(call, field->name, "%s", mnl_attr_get_str(attr));
	else if (number < ARRAY_SIZE(field->words) && field->words[number])
		set_field(call, field->name, "%s", field->words[number]);
	else
		set_field(call, field->name, "%" PRIu64, number);
}

static void show_summary(struct call *call, const struct nlattr *table)
{
	const struct nlattr *entry;

	mnl_attr_for_each_nested(entry, table) {
		const struct nlattr *name =
			netlink_nested(entry, ATTR(RES_SUMMARY_ENTRY_NAME));
		const struct nlattr *count =
			netlink_nested(entry, ATTR(RES_SUMMARY_ENTRY_CURR));

		if (name && count)
			set_field(call, mnl_attr_get_str(name), "%" PRIu64,
				  number_in(count));
	}
}

/* Only the counter that the step names, since others may vary between runs. */
static void show_counters(struct call *call, const struct nlattr *table)
{
	const char *wanted = text_option(call, "counter", "");
	const struct nlattr *entry;

	mnl_attr_for_each_nested(entry, table) {
		const struct nlattr *name =
			netlink_nested(entry, ATTR(STAT_HWCOUNTER_ENTRY_NAME));
		const struct nlattr *value =
			netlink_nested(entry, ATTR(STAT_HWCOUNTER_ENTRY_VALUE));
		const struct nlattr *index =
			netlink_nested(entry, ATTR(STAT_HWCOUNTER_INDEX));

		if (!name || !streq(mnl_attr_get_str(name), wanted))
			continue;
		if (value)
			set_field(call, "value", "%" PRIu64, number_in(value));
		if (index)
			set_field(call, "index", "%" PRIu64, number_in(index));
	}
}

static int show_message(const struct nlmsghdr *message, void *call)
{
	const struct nlattr *attr;

	mnl_attr_for_each(attr, message, 0) {
		uint16_t type = mnl_attr_get_type(attr);

		if (type == ATTR(RES_SUMMARY))
			show_summary(call, attr);
		if (type == ATTR(STAT_HWCOUNTERS))
			show_counters(call, attr);
		for (size_t i = 0; i < ARRAY_SIZE(fields); i++)
			if (fields[i].type == type)
				show_attr(call, &fields[i], attr);
	}
	return MNL_CB_OK;
}

/* Adds the device at @index, if the step has one. */
static int put_device(struct call *call, struct nlmsghdr *message, size_t index)
{
	return arg_at(call, index) ?
		       nldev_put_device(message, object_at(call, index)) :
		       0;
}

static void put_port(struct call *call, struct nlmsghdr *message, bool needed)
{
	if (needed || has_flag(call, "port"))
		mnl_attr_put_u32(message, ATTR(PORT_INDEX),
				 number_option(call, "port", PORT));
}

static const struct subject *
begin_subject(struct call *call, struct netlink_request *request, bool dump)
{
	const struct subject *subject = subjects;
	struct nlmsghdr *message;

	while (!streq(subject->name, arg_at(call, 0)->text))
		subject++;
	message = nldev_begin(request, subject->command, dump ? NLM_F_DUMP : 0);
	put_port(call, message, subject->has_port && !dump);
	if (subject->statistic)
		mnl_attr_put_u32(message, ATTR(STAT_RES), subject->statistic);
	if (has_flag(call, "details"))
		mnl_attr_put_u8(message, NLDEV_ATTR_DRIVER_DETAILS, true);
	return subject;
}

struct tally {
	uint16_t table;
	unsigned int count;
};

static int count_entries(const struct nlmsghdr *message, void *data)
{
	struct tally *tally = data;
	const struct nlattr *entry, *table;

	if (!tally->table) {
		tally->count++;
		return MNL_CB_OK;
	}
	table = netlink_attr(message, 0, tally->table);
	if (!table)
		return MNL_CB_OK;
	mnl_attr_for_each_nested(entry, table)
		tally->count++;
	return MNL_CB_OK;
}

static int op_dump(struct call *call)
{
	struct netlink_request request;
	struct tally tally = { begin_subject(call, &request, true)->table };
	int err = put_device(call, &request.header, 1);

	if (!err)
		err = netlink_talk(NETLINK_RDMA, &request.header, count_entries,
				   &tally);
	if (!err)
		set_field(call, "count", "%u", tally.count);
	return err;
}

static int ask(struct call *call, struct nlmsghdr *message, size_t device)
{
	return put_device(call, message, device) ?:
		       netlink_talk(NETLINK_RDMA, message, show_message, call);
}

static int op_get(struct call *call)
{
	const struct object *qp = object_option(call, "qp");
	struct netlink_request request;
	const struct subject *subject = begin_subject(call, &request, false);

	if (subject->id)
		mnl_attr_put_u32(&request.header, subject->id,
				 qp ? qp->number :
				      number_option(call, "id", 0));
	return ask(call, &request.header, 1);
}

static int op_stats(struct call *call)
{
	const char *what = arg_at(call, 0)->text;
	int command = streq(what, "status") ? CMD(STAT_GET_STATUS) :
					      CMD(STAT_GET);
	struct netlink_request request;
	struct nlmsghdr *message = nldev_begin(&request, command, 0);

	put_port(call, message, true);
	if (streq(what, "mode")) {
		mnl_attr_put_u32(message, ATTR(STAT_RES), ATTR(RES_QP));
		mnl_attr_put_u32(message, ATTR(STAT_MODE), 0);
	}
	return ask(call, message, 1);
}

static int op_chardev(struct call *call)
{
	struct netlink_request request;
	struct nlmsghdr *message = nldev_begin(&request, CMD(GET_CHARDEV), 0);

	mnl_attr_put_strz(message, ATTR(CHARDEV_TYPE), arg_at(call, 0)->text);
	put_port(call, message, false);
	return ask(call, message, 1);
}

static int op_monitor(struct call *call)
{
	const struct sockaddr_nl address = {
		.nl_family = AF_NETLINK,
		.nl_groups = BIT(NLDEV_GROUP_NOTIFY - 1),
	};
	struct object *monitor = new_object(call, 0);

	monitor->fd = socket(AF_NETLINK, SOCK_RAW | SOCK_CLOEXEC, NETLINK_RDMA);
	if (monitor->fd < 0)
		return -errno;
	monitor->live = true;
	return result_of(bind(monitor->fd, (const struct sockaddr *)&address,
			      sizeof(address)));
}

static int op_event(struct call *call)
{
	char event[1024] __attribute__((aligned(8)));
	ssize_t len = recv(object_at(call, 0)->fd, event, sizeof(event),
			   MSG_DONTWAIT);

	if (len < 0)
		return -errno;
	return result_of(mnl_cb_run(event, len, 0, 0, show_message, call));
}

static const struct op nldev_get_ops[] = {
	{ "dump " SUBJECTS " [DEV] [port=N] [details]", op_dump, OP_LOOKS,
	  .fields = "count", .rival = "dump KIND DEV" },
	{ "nl-get " SUBJECTS " DEV [id=N] [qp=@QP] [port=N] [details]", op_get,
	  .fields =
		  "name protocol moderation netdev state owner users length pdn mode qp cq mr pd cm_id ctx srq" },
	{ "nl-stats values|status|mode DEV [counter=WORD] [port=N]", op_stats,
	  .fields = "value index mode mask" },
	{ "nl-chardev WORD [DEV] [port=N]", op_chardev, .fields = "file" },
	{ "nl-monitor +SOCKET", op_monitor },
	{ "nl-event SOCKET", op_event, .fields = "type name netdev" },
	{}
};
register_ops(nldev_get_ops);
