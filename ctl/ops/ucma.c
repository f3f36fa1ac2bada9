// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "ops/ucma.h"

#define UNMAPPED_ADDRESS 8

enum system_call {
	CALL_OPEN,
	CALL_CLOSE,
	CALL_WRITE
};

static const struct {
	long native;
	long i386;
} call_numbers[] = {
	[CALL_OPEN] = { SYS_open, 5 },
	[CALL_CLOSE] = { SYS_close, 6 },
	[CALL_WRITE] = { SYS_write, 4 },
};

static int default_fd = -1;

/*
 * The kernel goes by the way in, not by the process: after int 0x80 it runs
 * the i386 entry points, and in_compat_syscall() is true.
 */
static int system_call(const struct call *call, enum system_call which, long a,
		       long b, long c)
{
	long result;

	if (!call->compat) {
		result = syscall(call_numbers[which].native, a, b, c);
		return result < 0 ? -errno : (int)result;
	}
	asm volatile("int $0x80"
		     : "=a"(result)
		     : "a"(call_numbers[which].i386), "b"(a), "c"(b), "d"(c)
		     : "memory", "r8", "r9", "r10", "r11");
	return (int)result;
}

int ucma_open(struct call *call)
{
	char path[] = "/dev/infiniband/rdma_cm";

	return system_call(call, CALL_OPEN, (long)path, O_RDWR | O_CLOEXEC, 0);
}

int close_descriptor(struct call *call, struct object *object)
{
	int fd = object->fd;

	if (!object->live || object->pid != getpid())
		return -EBADF;
	object->live = false;
	object->fd = -1;
	/* Its ids must not follow the number to the next file that gets it. */
	for (size_t i = 0; i < call->scenario->objects.n; i++) {
		struct object *id = &call->objects[i];

		if (id->pid == object->pid && id->fd == fd) {
			id->fd = -1;
			id->live = false;
		}
	}
	return system_call(call, CALL_CLOSE, fd, 0, 0);
}

void cm_forget_default_fd(void)
{
	default_fd = -1;
}

static int descriptor_of(const struct object *object)
{
	return object->pid && object->fd >= 0 ? object->fd : -EBADF;
}

int ucma_chosen_fd(struct call *call)
{
	if (has_flag(call, "fd"))
		return descriptor_of(object_option(call, "fd"));
	if (default_fd < 0)
		default_fd = ucma_open(call);
	return default_fd;
}

int ucma_fd_of(struct call *call, const struct object *id)
{
	return has_flag(call, "fd") ? ucma_chosen_fd(call) : descriptor_of(id);
}

int ucma_write(struct call *call, int fd, uint32_t command, const void *in,
	       size_t in_size, size_t out_size)
{
	struct {
		struct rdma_ucm_cmd_hdr header;
		char body[MAX_RAW_BYTES];
	} message = {
		{ command, in_size, out_size },
		{},
	};
	int result;

	if (fd < 0)
		return fd;
	memcpy(message.body, in, in_size);
	result = system_call(call, CALL_WRITE, fd, (long)&message,
			     (long)(sizeof(message.header) + in_size));
	return result < 0 ? result : 0;
}

static bool is_taken(const struct call *call, uint32_t number)
{
	for (size_t i = 0; i < call->scenario->objects.n; i++)
		if (call->scenario->objects.v[i].kind == OBJECT_ID &&
		    call->objects[i].live && call->objects[i].number == number)
			return true;
	return false;
}

/* The kernel hands out the lowest free number. */
uint32_t ucma_id(struct call *call)
{
	const struct object *id = object_at(call, 0);
	uint32_t number = 0;

	if (!id->creating)
		return id->number;
	while (is_taken(call, number))
		number++;
	return number;
}

/* The scenario chooses the low half. The high half says whose it is. */
uint64_t ucma_uid(struct call *call, const struct object *object)
{
	uint64_t index = object - call->objects;
	uint32_t chosen = number_option(call, "uid", 1);

	return chosen ? index << 32 | chosen : 0;
}

const char *ucma_uid_owner(struct call *call, uint64_t uid)
{
	const struct scenario *scenario = call->scenario;
	uint64_t index = uid >> 32;

	if (!uid || index >= scenario->objects.n ||
	    scenario->objects.v[index].kind != OBJECT_ID)
		return NULL;
	return scenario->objects.v[index].name;
}

uint64_t ucma_response(struct call *call, void *buffer)
{
	return has_flag(call, "response") ? UNMAPPED_ADDRESS :
					    (uintptr_t)buffer;
}

uint16_t ucma_port_space(const struct arg *choice)
{
	static const uint16_t port_spaces[] = { RDMA_PS_TCP, RDMA_PS_UDP,
						RDMA_PS_IB, RDMA_PS_IPOIB };

	return port_spaces[choice->number];
}
