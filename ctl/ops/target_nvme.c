// SPDX-License-Identifier: GPL-2.0
/* NVMe over Fabrics. */
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "ops/target.h"
#include "util/file.h"

#define NQN "rxerace-$P"
#define SUBSYSTEM CONFIGFS_DIR "/nvmet/subsystems/" NQN
#define NAMESPACE SUBSYSTEM "/namespaces/1"
#define PORT CONFIGFS_DIR "/nvmet/ports/$P"
#define CONTROLLER "/sys/class/nvme/nvme%u"

/* The keep-alive is slow, so that a parked task does not set it off. */
#define CONNECT_REQUEST                                \
	"transport=rdma,traddr=$H,trsvcid=$P,nqn=" NQN \
	",nr_io_queues=1,queue_size=16,keep_alive_tmo=600,duplicate_connect"

static const struct setting nvme_settings[] = {
	{ SETTING_DIRECTORY, SUBSYSTEM },
	{ SETTING_WRITE, SUBSYSTEM "/attr_allow_any_host", "1" },
	{ SETTING_DIRECTORY, NAMESPACE },
	{ SETTING_BACKING_FILE, NAMESPACE "/device_path" },
	{ SETTING_WRITE, NAMESPACE "/buffered_io", "1" },
	{ SETTING_WRITE, NAMESPACE "/enable", "1" },
	{ SETTING_DIRECTORY, PORT },
	{ SETTING_WRITE, PORT "/addr_trtype", "rdma" },
	{ SETTING_WRITE, PORT "/addr_adrfam", "$F" },
	{ SETTING_WRITE, PORT "/addr_traddr", "$H" },
	{ SETTING_WRITE, PORT "/addr_trsvcid", "$P" },
	{ SETTING_LINK, PORT "/subsystems/" NQN, SUBSYSTEM },
	{}
};

static int nvme_attach(struct call *call, struct object *disk)
{
	__autoclose int fd = open("/dev/nvme-fabrics", O_RDWR | O_CLOEXEC);
	char request[TARGET_TEXT_SIZE], reply[64] = "";

	if (fd < 0)
		return -errno;
	if (compose_request(request, CONNECT_REQUEST, ",", call))
		return -E2BIG;
	if (write(fd, request, strlen(request)) < 0 ||
	    read(fd, reply, sizeof(reply) - 1) < 0)
		return -errno;
	disk->number = strtoul(skip_prefix(reply, "instance=") ?: "", NULL, 10);
	return 0;
}

/* With multipath, the controller has nvmeXcYn1, which is a path to nvmeXn1. */
static int nvme_locate(const struct object *disk, char *path)
{
	int err = find_path(path, CONTROLLER "/nvme*n1", disk->number);

	if (!err)
		snprintf(path, TARGET_TEXT_SIZE, "/dev/nvme%lun1",
			 strtoul(base_name(path) + strlen("nvme"), NULL, 10));
	return err;
}

static int command_controller(const struct object *disk, const char *command)
{
	char path[TARGET_TEXT_SIZE];

	snprintf(path, sizeof(path), CONTROLLER "/%s", disk->number, command);
	return write_to_path(path, "1");
}

static int nvme_reset(const struct object *disk)
{
	return command_controller(disk, "reset_controller");
}

static int nvme_detach(const struct object *disk)
{
	return command_controller(disk, "delete_controller");
}

static const struct protocol nvme = {
	.port = 4420,
	.settings = nvme_settings,
	.attach = nvme_attach,
	.locate = nvme_locate,
	.reset = nvme_reset,
	.detach = nvme_detach,
};

static int op_nvme_target(struct call *call)
{
	return start_target(new_endpoint(call, &nvme));
}

static int op_nvme_connect(struct call *call)
{
	return attach_disk(call, &nvme);
}

static const struct op nvme_ops[] = {
	{ "nvme-target +TARGET ADDR", op_nvme_target, .module = "nvmet_rdma" },
	{ "nvme-connect +DISK ADDR [options=DATA]", op_nvme_connect,
	  .module = "nvme_rdma" },
	{}
};
register_ops(nvme_ops);
