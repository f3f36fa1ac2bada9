// SPDX-License-Identifier: GPL-2.0
/*
 * libibverbs has no way to destroy an object in the kernel and keep its memory,
 * and raw commands would enter the kernel by another path than real programs
 * do. So the program has its own free() and munmap(), to which the loader binds
 * the library. What they keep goes with the actors' process, after each run.
 * Nor can it be told to use the write() ABI, so ioctl() is here too.
 *
 * They are weak, so that a sanitizer that is linked in has its way.
 */
#include <dlfcn.h>
#include <errno.h>
#include <rdma/rdma_user_ioctl_cmds.h>
#include <stdarg.h>
#include <stdlib.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "ops/retain.h"

/* A sanitizer's library may call these before it can check anything. */
#define __interposed __attribute__((weak, used, no_sanitize("address")))
#define __preinit __attribute__((used, __section__(".preinit_array")))

static _Thread_local struct retention own;
static void (*next_free)(void *pointer);

struct retention *retention(void)
{
	return &own;
}

static void find_next_free(void)
{
	next_free = dlsym(RTLD_NEXT, "free");
}

/* Before the libraries' constructors. Not on first use: dlsym() may free. */
static __preinit void (*const at_start)(void) = find_next_free;

__interposed void free(void *ptr)
{
	if (next_free && !own.heap)
		next_free(ptr);
}

__interposed int munmap(void *addr, size_t len)
{
	if (own.mappings) {
		if (own.ring_count < MAX_RINGS)
			own.rings[own.ring_count++] =
				(struct mapping){ addr, len };
		return 0;
	}
	own.unmapped = true;
	return (int)syscall(SYS_munmap, addr, len);
}

__interposed int ioctl(int fd, unsigned long request, ...)
{
	va_list args;
	void *argument;

	if (own.ioctls && request == RDMA_VERBS_IOCTL) {
		errno = ENOTTY;
		return -1;
	}
	va_start(args, request);
	argument = va_arg(args, void *);
	va_end(args);
	return (int)syscall(SYS_ioctl, fd, request, argument);
}
