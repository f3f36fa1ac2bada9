// SPDX-License-Identifier: GPL-2.0
/* SRP and iSER, whose targets are two fabrics of the kernel's SCSI target. */
#include <arpa/inet.h>
#include <errno.h>
#include <fcntl.h>
#include <scsi/sg.h>
#include <stdio.h>
#include <sys/ioctl.h>

#include "ops/target.h"
#include "util/file.h"

#define HBA CONFIGFS_DIR "/target/core/rd_mcp_$P"
#define RAM_DISK HBA "/rxerace"

#define SRPT CONFIGFS_DIR "/target/srpt"
#define SRP_GROUP SRPT "/$G/tpgt_1"
/* The target knows an initiator by the address that it has connected to. */
#define SRP_ACL SRP_GROUP "/acls/$L"
#define SERVICE_GUID "/sys/module/ib_srpt/parameters/srpt_service_guid"
#define REMOTE_PORT "/sys/class/srp_remote_ports/port-%u:1"
#define MAX_SCSI_HOSTS 64

#define ISCSI CONFIGFS_DIR "/target/iscsi"
#define IQN ISCSI "/iqn.2003-01.org.linux-iscsi.rxerace:$P"
#define ISER_GROUP IQN "/tpgt_1"
#define PORTAL ISER_GROUP "/np/$B:$P"

/* clang-format off */
#define RAM_DISK_AS_LUN_OF(group)					\
	{ SETTING_DIRECTORY, HBA },					\
	{ SETTING_DIRECTORY, RAM_DISK },				\
	{ SETTING_WRITE, RAM_DISK "/control", "rd_pages=32" },		\
	{ SETTING_WRITE, RAM_DISK "/enable", "1" },			\
	{ SETTING_DIRECTORY, group "/lun/lun_0" },			\
	{ SETTING_LINK, group "/lun/lun_0/disk", RAM_DISK }
/* clang-format on */

static const struct setting srp_settings[] = {
	{ SETTING_DIRECTORY, SRPT },
	{ SETTING_DIRECTORY, SRPT "/$G" },
	{ SETTING_DIRECTORY, SRP_GROUP },
	RAM_DISK_AS_LUN_OF(SRP_GROUP),
	{ SETTING_DIRECTORY, SRP_ACL },
	{ SETTING_DIRECTORY, SRP_ACL "/lun_0" },
	{ SETTING_LINK, SRP_ACL "/lun_0/disk", SRP_GROUP "/lun/lun_0" },
	{ SETTING_WRITE, SRP_GROUP "/attrib/srp_sq_size", "256" },
	{ SETTING_WRITE, SRP_GROUP "/enable", "1", "0" },
	{ SETTING_WRITE, SRPT "/discovery_auth/rdma_cm_port", "$P", "0" },
	{}
};

static const struct setting iser_settings[] = {
	{ SETTING_SHARED_DIRECTORY, ISCSI },
	{ SETTING_DIRECTORY, IQN },
	{ SETTING_DIRECTORY, ISER_GROUP },
	RAM_DISK_AS_LUN_OF(ISER_GROUP),
	{ SETTING_WRITE, ISER_GROUP "/attrib/authentication", "0" },
	{ SETTING_WRITE, ISER_GROUP "/attrib/generate_node_acls", "1" },
	{ SETTING_WRITE, ISER_GROUP "/attrib/demo_mode_write_protect", "0" },
	{ SETTING_DIRECTORY, PORTAL },
	{ SETTING_WRITE, PORTAL "/iser", "1" },
	{ SETTING_WRITE, ISER_GROUP "/enable", "1", "0" },
	{}
};

/* The set of the SCSI hosts that are SRP connections. */
static uint64_t srp_hosts(void)
{
	char path[TARGET_TEXT_SIZE];
	uint64_t hosts = 0;

	for (unsigned int i = 0; i < MAX_SCSI_HOSTS; i++) {
		snprintf(path, sizeof(path), REMOTE_PORT, i);
		hosts |= file_exists(path) ? BIT(i) : 0;
	}
	return hosts;
}

/* The kernel does not say which host it has made, so look for a new one. */
static int srp_attach(struct call *call, struct object *disk)
{
	char path[TARGET_TEXT_SIZE], request[TARGET_TEXT_SIZE];
	char pattern[TARGET_TEXT_SIZE], guid[TARGET_TEXT_SIZE] = "0";
	uint64_t old_hosts = srp_hosts(), new_hosts;
	int err;

	read_from_path(SERVICE_GUID, guid, sizeof(guid));
	snprintf(
		pattern, sizeof(pattern),
		"id_ext=%.18s,ioc_guid=%.18s,dest=$B:$P,initiator_ext=$N,ch_count=1,queue_size=8,max_cmd_per_lun=4",
		guid, guid);
	snprintf(path, sizeof(path),
		 "/sys/class/infiniband_srp/srp-%s-1/add_target",
		 object_at(call, 2)->name);
	err = compose_request(request, pattern, ",", call) ?:
		      write_to_path(path, request);
	if (err)
		return err;
	new_hosts = srp_hosts() & ~old_hosts;
	if (!new_hosts)
		return -ENODEV;
	while (new_hosts >>= 1)
		disk->number++;
	return 0;
}

static int srp_locate(const struct object *disk, char *path)
{
	char found[TARGET_TEXT_SIZE];
	int err = find_path(found, "/sys/bus/scsi/devices/%u:0:0:0/block/*",
			    disk->number);

	if (!err)
		snprintf(path, TARGET_TEXT_SIZE, "/dev/%s", base_name(found));
	return err;
}

static int srp_reset(const struct object *disk)
{
	char path[TARGET_TEXT_SIZE];
	int level = SG_SCSI_RESET_HOST;
	int err = srp_locate(disk, path);
	__autoclose int fd = -1;

	if (err)
		return err;
	fd = open(path, O_RDONLY | O_CLOEXEC);
	return fd < 0 ? -errno : result_of(ioctl(fd, SG_SCSI_RESET, &level));
}

static int srp_detach(const struct object *disk)
{
	char path[TARGET_TEXT_SIZE];

	snprintf(path, sizeof(path), REMOTE_PORT "/delete", disk->number);
	return write_to_path(path, "1");
}

static const struct protocol srp = {
	.port = 5555,
	.settings = srp_settings,
	.attach = srp_attach,
	.locate = srp_locate,
	.reset = srp_reset,
	.detach = srp_detach,
};

static const struct protocol iser = {
	.port = 3260,
	.settings = iser_settings,
};

static int op_srp_target(struct call *call)
{
	struct object *target = new_endpoint(call, &srp);
	char path[TARGET_TEXT_SIZE], gid[TARGET_TEXT_SIZE];

	snprintf(path, sizeof(path), "/sys/class/infiniband/%s/ports/1/gids/0",
		 object_at(call, 2)->name);
	if (read_from_path(path, gid, sizeof(gid)))
		return -ENODEV;
	if (target)
		inet_pton(AF_INET6, gid, target->gid);
	return start_target(target);
}

static int op_srp_connect(struct call *call)
{
	return attach_disk(call, &srp);
}

static int op_iser_target(struct call *call)
{
	return start_target(new_endpoint(call, &iser));
}

static const struct op scsi_ops[] = {
	{ "srp-target +TARGET ADDR DEV", op_srp_target, .module = "ib_srpt" },
	{ "srp-connect +DISK ADDR DEV [options=DATA]", op_srp_connect,
	  .module = "ib_srp sd_mod" },
	{ "iser-target +TARGET ADDR", op_iser_target, .module = "ib_isert" },
	{}
};
register_ops(scsi_ops);
