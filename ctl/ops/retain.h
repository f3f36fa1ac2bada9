/* SPDX-License-Identifier: GPL-2.0 */
/* Keeping memory that libibverbs gives up while a parked call still uses it. */
#ifndef RXERACE_RETAIN_H
#define RXERACE_RETAIN_H

#include <stdbool.h>

/*
 * struct retention - what becomes of one thread's calls
 * @heap: free() does nothing
 * @mappings: munmap() does nothing
 * @ioctls: the verbs ioctl() fails, as on a kernel that has only write()
 * @unmapped: set by each munmap() that is not held back
 */
struct retention {
	bool heap;
	bool mappings;
	bool ioctls;
	bool unmapped;
};

/* The calling thread's. All false is the C library's own behaviour. */
struct retention *retention(void);

#endif
