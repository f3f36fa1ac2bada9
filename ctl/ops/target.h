/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Storage over RDMA. A target is the serving end, and a disk is what a host
 * gets by connecting to one. Each protocol has a file of its own.
 */
#ifndef RXERACE_TARGET_H
#define RXERACE_TARGET_H

#include "ops/ops.h"

/* Room for any path or request that is made here. */
#define TARGET_TEXT_SIZE 512

enum setting_kind {
	SETTING_END,
	SETTING_DIRECTORY,
	/* A directory that others may have made, or may still be using. */
	SETTING_SHARED_DIRECTORY,
	/* A link to @value. */
	SETTING_LINK,
	/* A file system of the type @value. */
	SETTING_MOUNT,
	/* Writes @value, and later @undo. Either may be NULL. */
	SETTING_WRITE,
	/* The same, where some kernels refuse and can do without. */
	SETTING_TRY_WRITE,
	/* A write of the path of a new file in memory, which is to be a disk. */
	SETTING_BACKING_FILE,
};

/*
 * One part of a target. Its texts may use these:
 *
 * $H	the host part of the address	$P	the port
 * $B	$H, in brackets if it is IPv6	$F	"ipv4" or "ipv6"
 * $L	$H, with no zero left out	$G	the GUID of the device's port
 * $N	a number that no other object of the scenario has
 */
struct setting {
	enum setting_kind kind;
	const char *path;
	const char *value;
	const char *undo;
};

/*
 * struct protocol - what differs from one kind of target and disk to the next
 * @port: for an address that has none
 * @settings: a target is made in this order, and taken down in the reverse
 * @attach: connects. It may keep the kernel's number for the disk in @number.
 * @locate: gives the path of the file to read and write
 * @reset: makes the connection anew; NULL if the protocol has no way
 */
struct protocol {
	uint16_t port;
	const struct setting *settings;
	int (*attach)(struct call *call, struct object *disk);
	int (*locate)(const struct object *disk, char *path);
	int (*reset)(const struct object *disk);
	int (*detach)(const struct object *disk);
};

/* target.c. Each buffer has TARGET_TEXT_SIZE bytes, and is returned. */
char *expand(char *text, const char *pattern, const struct object *object);
/* The step's first argument, with its second as the address; NULL if in use. */
struct object *new_endpoint(struct call *call, const struct protocol *protocol);
int start_target(struct object *target);

/* target_disk.c */
int attach_disk(struct call *call, const struct protocol *protocol);
/* Expands @pattern, and adds the step's "options" after @separator. */
int compose_request(char *request, const char *pattern, const char *separator,
		    const struct call *call);
/* The first path that fits a pattern with wildcards. */
__printf(2, 3) int find_path(char *path, const char *fmt, ...);

#endif
