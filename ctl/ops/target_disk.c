// SPDX-License-Identifier: GPL-2.0
/* What a host can do with a disk, whatever its protocol. */
#include <errno.h>
#include <fcntl.h>
#include <glob.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "ops/target.h"
#include "util/file.h"

/* Direct I/O needs whole blocks, and no disk here has larger ones. */
#define BLOCK_BYTES 4096
/* The buffer is on the actor's stack. */
#define MAX_BLOCKS 16

int find_path(char *path, const char *fmt, ...)
{
	va_list args;
	glob_t found;

	va_start(args, fmt);
	vsnprintf(path, TARGET_TEXT_SIZE, fmt, args);
	va_end(args);
	if (glob(path, 0, NULL, &found))
		return -ENOENT;
	copy_string(path, found.gl_pathv[0], TARGET_TEXT_SIZE);
	globfree(&found);
	return 0;
}

int compose_request(char *request, const char *pattern, const char *separator,
		    const struct call *call)
{
	const char *options = text_option(call, "options", "");
	size_t used = strlen(expand(request, pattern, object_at(call, 0)));

	used += snprintf(request + used, TARGET_TEXT_SIZE - used, "%s%s",
			 *options ? separator : "", options);
	return used < TARGET_TEXT_SIZE ? 0 : -E2BIG;
}

int attach_disk(struct call *call, const struct protocol *protocol)
{
	struct object *disk = new_endpoint(call, protocol);
	int err;

	if (!disk)
		return -EEXIST;
	err = protocol->attach(call, disk);
	disk->live |= !err;
	return err;
}

/* The kernel may have dropped it already, as when its device went. */
static int detach_disk(struct object *disk)
{
	int err = disk->live ? disk->protocol->detach(disk) : -ENOENT;

	if (!err || err == -ENOENT)
		disk->live = false;
	return err;
}

void detach_all_disks(struct call *call)
{
	for (size_t i = 0; i < call->scenario->objects.n; i++)
		if (call->scenario->objects.v[i].kind == OBJECT_DISK)
			detach_disk(&call->objects[i]);
}

static int op_disk_detach(struct call *call)
{
	return detach_disk(object_at(call, 0));
}

static int op_disk_reset(struct call *call)
{
	const struct object *disk = object_at(call, 0);

	if (!disk->live)
		return -ENOENT;
	return disk->protocol->reset ? disk->protocol->reset(disk) :
				       -EOPNOTSUPP;
}

/* Returns a descriptor that bypasses the page cache, or a negative errno. */
static int open_disk(const struct object *disk, int flags)
{
	char path[TARGET_TEXT_SIZE];
	int err = disk->live ? disk->protocol->locate(disk, path) : -ENOENT;
	int fd;

	if (err)
		return err;
	/* A mount's file has to be made, but a missing device must stay missing. */
	if (!skip_prefix(path, "/dev/"))
		flags |= O_CREAT;
	fd = open(path, flags | O_DIRECT | O_CLOEXEC, 0644);
	return fd < 0 ? -errno : fd;
}

/* Writes @data to each block, or with none reads, and gives the last block's. */
static int transfer(struct call *call, const char *data)
{
	_Alignas(BLOCK_BYTES) char blocks[MAX_BLOCKS][BLOCK_BYTES] = {};
	size_t count = number_option(call, "blocks", 1);
	__autoclose int fd = -1;
	ssize_t done;

	if (!count || count > MAX_BLOCKS)
		return -EINVAL;
	fd = open_disk(object_at(call, 0),
		       data ? O_WRONLY | O_DSYNC : O_RDONLY);
	if (fd < 0)
		return fd;
	for (size_t i = 0; data && i < count; i++)
		copy_string(blocks[i], data, BLOCK_BYTES);
	done = data ? write(fd, blocks, count * BLOCK_BYTES) :
		      read(fd, blocks, count * BLOCK_BYTES);
	if (done < 0)
		return -errno;
	if ((size_t)done < count * BLOCK_BYTES)
		return -ENODATA;
	if (!data)
		set_field(call, "data", "%.255s", blocks[count - 1]);
	return 0;
}

static int op_disk_write(struct call *call)
{
	return transfer(call, arg_at(call, 1)->text);
}

static int op_disk_read(struct call *call)
{
	return transfer(call, NULL);
}

static const struct op disk_ops[] = {
	{ "disk-write DISK DATA [blocks=N]", op_disk_write },
	{ "disk-read DISK [blocks=N]", op_disk_read, .fields = "data" },
	{ "disk-reset DISK", op_disk_reset, OP_SLEEPS },
	{ "disk-detach DISK", op_disk_detach, OP_SLEEPS | OP_ENDS | OP_FORGETS,
	  .rival = "disk-detach *" },
	{}
};
register_ops(disk_ops);
