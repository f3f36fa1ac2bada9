/* SPDX-License-Identifier: GPL-2.0 */
/* Keeping memory that libibverbs gives up while a parked call still uses it. */
#ifndef RXERACE_RETAIN_H
#define RXERACE_RETAIN_H

#include <stdbool.h>
#include <stddef.h>

/* A queue pair has the most. */
#define MAX_RINGS 2

struct mapping {
	void *start;
	size_t size;
};

/*
 * struct retention - what becomes of one thread's calls
 * @heap: free() does nothing
 * @mappings: munmap() only adds to @rings, of which there are @ring_count
 * @ioctls: the verbs ioctl() fails, as on a kernel that has only write()
 * @unmapped: set by each munmap() that is not held back
 */
struct retention {
	bool heap;
	bool mappings;
	bool ioctls;
	bool unmapped;
	struct mapping rings[MAX_RINGS];
	size_t ring_count;
};

/* The calling thread's. All false is the C library's own behaviour. */
struct retention *retention(void);

#endif
