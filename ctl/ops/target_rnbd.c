// SPDX-License-Identifier: GPL-2.0
/* RNBD, the block device over rtrs. */
#include <errno.h>
#include <stdio.h>
#include <unistd.h>

#include "ops/target.h"
#include "util/file.h"

#define EXPORT "/dev/rxerace-rnbd"
#define SESSION "rxerace-$N"
#define CONTROL "/sys/class/rnbd-client/ctl"
#define DEVICE CONTROL "/devices/*@" SESSION
#define PATHS "/sys/class/rtrs-client/" SESSION "/paths"
#define MAP_REQUEST \
	"sessname=" SESSION " dest_port=$P path=ip:$H device_path=" EXPORT

/* The server listens from when it is loaded, and opens any path it is sent. */
static const struct setting rnbd_settings[] = {
	{ SETTING_LINK, EXPORT, "ram0" },
	{},
};

static int rnbd_attach(struct call *call, struct object *disk)
{
	char request[TARGET_TEXT_SIZE];

	return compose_request(request, MAP_REQUEST, " ", call) ?:
		       write_to_path(CONTROL "/map_device", request);
}

static int find_file(char *path, const char *pattern, const struct object *disk)
{
	char wildcards[TARGET_TEXT_SIZE];

	return find_path(path, "%s", expand(wildcards, pattern, disk));
}

static int rnbd_locate(const struct object *disk, char *path)
{
	char link[TARGET_TEXT_SIZE], device[TARGET_TEXT_SIZE] = "";

	if (find_file(link, DEVICE, disk) ||
	    readlink(link, device, sizeof(device) - 1) < 0)
		return -ENOENT;
	snprintf(path, TARGET_TEXT_SIZE, "/dev/%s", base_name(device));
	return 0;
}

static int rnbd_reset(const struct object *disk)
{
	char path[TARGET_TEXT_SIZE];

	return find_file(path, PATHS "/*/reconnect", disk) ?:
		       write_to_path(path, "1");
}

static int rnbd_detach(const struct object *disk)
{
	char path[TARGET_TEXT_SIZE];

	return find_file(path, DEVICE "/rnbd/unmap_device", disk) ?:
		       write_to_path(path, "normal");
}

static const struct protocol rnbd = {
	.port = 1234,
	.settings = rnbd_settings,
	.attach = rnbd_attach,
	.locate = rnbd_locate,
	.reset = rnbd_reset,
	.detach = rnbd_detach,
};

static int op_rnbd_target(struct call *call)
{
	return start_target(new_endpoint(call, &rnbd));
}

static int op_rnbd_map(struct call *call)
{
	return attach_disk(call, &rnbd);
}

static const struct op rnbd_ops[] = {
	{ "rnbd-target +TARGET", op_rnbd_target, .module = "rnbd_server brd" },
	{ "rnbd-map +DISK ADDR [options=DATA]", op_rnbd_map,
	  .module = "rnbd_client" },
	{},
};
register_ops(rnbd_ops);
