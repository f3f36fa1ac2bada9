/* SPDX-License-Identifier: GPL-2.0 */
/* What each operation does. A new one is a function and a row. */
#ifndef RXERACE_OPS_H
#define RXERACE_OPS_H

#include <net/if.h>
#include <sys/types.h>

#include "scenario/scenario.h"

#define ENGINE_DIR "/sys/kernel/debug/rxerace"
#define CONFIGFS_DIR "/sys/kernel/config"
#define MAX_GROUPS 8
#define FIELDS_SIZE 1024
#define OUTPUT_SIZE 4096
/* An operation returns this, 0, or a negative errno. */
#define RESULT_FAILED 1

struct group {
	union address address;
	uint32_t id;
};

/*
 * struct object - the state behind a name, in memory that all actors share
 * @live: it exists, or for a device or netdev, it may exist and is ours
 * @creating: a step is making it
 * @pid: the process in which @fd, @verbs and @memory mean something
 * @number: a CM id's, raw CQ's or QP's number, or an MR's remote key
 * @parent: the object that it was made from
 * @queue: guards the ring of a CQ or SRQ that the library has mapped
 * @offset: where a raw CQ can be mapped
 * @gid: with @gid_index, the address that a context's queue pairs use
 * @name: a device's name in the kernel
 * @provider: the driver of a device, or of a context's device
 * @protocol: with @address, what a target serves or a disk is reached by
 */
struct object {
	bool live;
	bool creating;
	pid_t pid;
	int fd;
	uint32_t number;
	struct object *parent;
	void *verbs;
	struct queue *queue;
	void *memory;
	size_t size;
	uint64_t offset;
	uint8_t gid[16];
	int gid_index;
	struct group groups[MAX_GROUPS];
	char name[IFNAMSIZ];
	char netdev[IFNAMSIZ];
	bool owns_netdev;
	const struct provider *provider;
	const struct protocol *protocol;
	union address address;
};

/*
 * struct answer - what an operation gives besides its result
 * @fields: "NAME=VALUE" lines. A value is the same in every run.
 * @output: the end of what a program printed
 * @child: the program that is running now, or 0
 */
struct answer {
	char fields[FIELDS_SIZE];
	char output[OUTPUT_SIZE];
	pid_t child;
};

/* The RDMA core's own settings, which belong to no device. */
enum core_setting {
	CORE_NETNS_MODE,
	CORE_PRIVILEGED_QKEY,
	CORE_SETTING_COUNT
};

/* What one was before a step changed it, in memory that all actors share. */
struct saved_setting {
	bool is_saved;
	bool value;
};

/* One step being taken. The stack is below 4 GiB, for 32-bit calls. */
struct call {
	const struct scenario *scenario;
	const struct step *step;
	struct object *objects;
	struct saved_setting *saved_settings;
	struct answer *answer;
	bool compat;
};

/* For operations: the arguments. An absent option gives NULL or @fallback. */
const struct arg *arg_at(const struct call *call, size_t index);
struct object *object_at(const struct call *call, size_t index);
struct object *object_option(const struct call *call, const char *key);
long long number_option(const struct call *call, const char *key,
			long long fallback);
const char *text_option(const struct call *call, const char *key,
			const char *fallback);
bool has_flag(const struct call *call, const char *key);
const struct object_name *name_of(const struct call *call,
				  const struct object *object);
/* Empties the object that the step defines at @index, and returns it. */
struct object *new_object(const struct call *call, size_t index);
__printf(3, 4) void set_field(struct call *call, const char *name,
			      const char *fmt, ...);
/* The port is left out, since the kernel picks some at random. */
void set_address_field(struct call *call, const char *name, const void *from);
/* 0 for a call's result that is not negative, otherwise -errno. */
int result_of(long status);
socklen_t address_size(const union address *address);

/* For "destroy" and "close". */
int cm_destroy(struct call *call, struct object *id);
int verbs_destroy(struct call *call, struct object *object);
int close_descriptor(struct call *call, struct object *object);

/* Ends a run in an actors' process, whatever its threads are doing. */
void cm_forget_default_fd(void);
void unmap_queues(const char *path_prefix);

/* Its removal, if any, has not got as far as sysfs. */
bool device_exists(const struct object *device);

/* Ends a run on the stagehand. */
void detach_all_disks(struct call *call);
void stop_all_targets(struct call *call);
void remove_all_devices(struct call *call);
void delete_all_netdevs(struct call *call);
void restore_core_settings(struct call *call);
void unload_soiled_modules(struct call *call);

#endif
