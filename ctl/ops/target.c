// SPDX-License-Identifier: GPL-2.0
/* Making a target from its protocol's settings, and taking it down again. */
#include <arpa/inet.h>
#include <errno.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/mount.h>
#include <sys/stat.h>
#include <unistd.h>

#include "ops/target.h"
#include "util/file.h"

#define BACKING_FILE_BYTES (1 << 20)

/* As the kernel prints an IPv6 address or a GUID. */
static void print_groups(char *text, const uint8_t *bytes, size_t count)
{
	for (size_t i = 0; i < count; i += 2)
		text += sprintf(text, "%s%02x%02x", i ? ":" : "", bytes[i],
				bytes[i + 1]);
}

static void print_variable(char *text, char name, const struct object *object)
{
	const union address *address = &object->address;
	bool v6 = address->any.sa_family == AF_INET6;
	char host[INET6_ADDRSTRLEN];

	inet_ntop(v6 ? AF_INET6 : AF_INET,
		  v6 ? (const void *)&address->v6.sin6_addr :
		       (const void *)&address->v4.sin_addr,
		  host, sizeof(host));
	if (name == 'P')
		sprintf(text, "%u", ntohs(address->v4.sin_port));
	else if (name == 'F')
		sprintf(text, "ipv%d", v6 ? 6 : 4);
	else if (name == 'N')
		sprintf(text, "%s", object->name);
	else if (name == 'G')
		print_groups(text, object->gid + 8, 8);
	else if (name == 'L' && v6)
		print_groups(text, address->v6.sin6_addr.s6_addr, 16);
	else
		sprintf(text, name == 'B' && v6 ? "[%s]" : "%s", host);
}

char *expand(char *text, const char *pattern, const struct object *object)
{
	size_t used = 0;

	*text = '\0';
	for (const char *c = pattern; *c; c++) {
		char piece[INET6_ADDRSTRLEN + 2] = { *c };

		if (*c == '$')
			print_variable(piece, *++c, object);
		copy_string(text + used, piece, TARGET_TEXT_SIZE - used);
		used += strlen(text + used);
	}
	return text;
}

struct object *new_endpoint(struct call *call, const struct protocol *protocol)
{
	const struct arg *address = arg_at(call, 1);
	struct object *object = object_at(call, 0);

	if (object->live)
		return NULL;
	new_object(call, 0);
	object->protocol = protocol;
	snprintf(object->name, sizeof(object->name), "%d",
		 (int)(object - call->objects));
	if (address)
		object->address = address->address;
	if (!object->address.v4.sin_port)
		object->address.v4.sin_port = htons(protocol->port);
	return object;
}

/* It needs no removal: it lasts only while @fd or the kernel has it open. */
static int offer_backing_file(const char *attribute, int *fd)
{
	char path[32];

	*fd = memfd_create("disk", MFD_CLOEXEC);
	if (*fd < 0 || ftruncate(*fd, BACKING_FILE_BYTES))
		return -errno;
	snprintf(path, sizeof(path), "/proc/self/fd/%d", *fd);
	return write_to_path(attribute, path);
}

static int apply(const struct setting *setting, const struct object *target,
		 int *backing_file)
{
	char path[TARGET_TEXT_SIZE], value[TARGET_TEXT_SIZE];

	expand(path, setting->path, target);
	expand(value, setting->value ?: "", target);
	switch (setting->kind) {
	case SETTING_DIRECTORY:
		return result_of(mkdir(path, 0755));
	case SETTING_SHARED_DIRECTORY:
		return mkdir(path, 0755) && errno != EEXIST ? -errno : 0;
	case SETTING_LINK:
		return result_of(symlink(value, path));
	case SETTING_MOUNT:
		return result_of(mount(value, path, value, 0, NULL));
	case SETTING_BACKING_FILE:
		return offer_backing_file(path, backing_file);
	case SETTING_TRY_WRITE:
		write_to_path(path, value);
		return 0;
	default:
		return setting->value ? write_to_path(path, value) : 0;
	}
}

static int revert(const struct setting *setting, const struct object *target)
{
	char path[TARGET_TEXT_SIZE];

	expand(path, setting->path, target);
	switch (setting->kind) {
	case SETTING_DIRECTORY:
		return result_of(rmdir(path));
	case SETTING_SHARED_DIRECTORY:
		rmdir(path);
		return 0;
	case SETTING_LINK:
		return result_of(unlink(path));
	case SETTING_MOUNT:
		return result_of(umount2(path, MNT_DETACH));
	default:
		return setting->undo ? write_to_path(path, setting->undo) : 0;
	}
}

/* @number counts the settings that are in place, so only those are reverted. */
static int stop_target(struct object *target)
{
	int first_error = 0;

	if (!target->live)
		return -ENOENT;
	target->live = false;
	for (size_t i = target->number; i--;) {
		int err = revert(&target->protocol->settings[i], target);

		first_error = first_error ?: err;
	}
	return first_error;
}

int start_target(struct object *target)
{
	__autoclose int backing_file = -1;
	int err = 0;

	if (!target)
		return -EEXIST;
	/* This fails, and does no harm, if it is there already. */
	mount("configfs", CONFIGFS_DIR, "configfs", 0, NULL);
	for (const struct setting *setting = target->protocol->settings;
	     setting->kind && !err; setting++) {
		err = apply(setting, target, &backing_file);
		target->number += !err;
	}
	target->live = true;
	if (err)
		stop_target(target);
	return err;
}

static int op_stop(struct call *call)
{
	return stop_target(object_at(call, 0));
}

void stop_all_targets(struct call *call)
{
	for (size_t i = call->scenario->objects.n; i--;)
		if (call->scenario->objects.v[i].kind == OBJECT_TARGET)
			stop_target(&call->objects[i]);
}

static const struct op target_ops[] = {
	{ "stop TARGET", op_stop, OP_ENDS | OP_FORGETS, .rival = "stop *" },
	{},
};
register_ops(target_ops);
