/* SPDX-License-Identifier: GPL-2.0 */
/* What the engine offers to a device driver that has points in it. */
#ifndef RXERACE_H
#define RXERACE_H

#include <linux/compiler.h>
#include <linux/types.h>

struct ib_device;

/*
 * struct rxerace_sites - the operations and stages that have points
 * @names: what may follow "device:" in a point; it ends with NULL
 * @node: the engine's
 */
struct rxerace_sites {
	const char *const *names;
	struct list_head node;
};

/* If @forced, the operation must not run, and must return @result. */
struct rxerace_failure {
	bool forced;
	long result;
};

void rxerace_add_sites(struct rxerace_sites *sites);
void rxerace_remove_sites(struct rxerace_sites *sites);

extern int rxerace_device_points;
struct rxerace_failure __rxerace_device_point(const char *site, bool at_return,
					      struct ib_device *ibdev,
					      const char *device_name);

/*
 * Passes a point, in any context. @ibdev may be NULL where the caller no longer
 * owns the device.
 */
static inline struct rxerace_failure
rxerace_device_point(const char *site, bool at_return, struct ib_device *ibdev,
		     const char *device_name)
{
	if (likely(!READ_ONCE(rxerace_device_points)))
		return (struct rxerace_failure){};
	return __rxerace_device_point(site, at_return, ibdev, device_name);
}

#endif
