/* SPDX-License-Identifier: GPL-2.0 */
/* What the engine offers to a device driver that has points in it. */
#ifndef RXERACE_H
#define RXERACE_H

#include <linux/compiler.h>
#include <linux/types.h>

struct ib_device;

/* How an operation tells its caller that it has failed. */
enum rxerace_convention {
	RXERACE_FAILS_UNKNOWN,
	RXERACE_FAILS_NEVER,
	/* Minus an errno, as a number or as an error pointer. */
	RXERACE_FAILS_ERRNO,
	RXERACE_FAILS_NULL
};

/*
 * struct rxerace_callers - whose calls of an operation a driver may refuse
 * @only_under: if set, one of these functions must be on the stack
 * @not_under: if set, none of these may be. Both lists end with NULL.
 * @why: the reason that another call is not failed
 */
struct rxerace_callers {
	const char *const *only_under;
	const char *const *not_under;
	const char *why;
};

/*
 * struct rxerace_site - an operation or stage with a point on either side
 * @name: what follows "device:" in a point
 * @callers: NULL if any call may fail
 */
struct rxerace_site {
	const char *name;
	enum rxerace_convention fails;
	const struct rxerace_callers *callers;
};

/* If @forced, the operation must not run, and must return @result. */
struct rxerace_failure {
	bool forced;
	long result;
};

/* @sites ends with a NULL name, and is in use until NULL replaces it. */
void rxerace_set_sites(const struct rxerace_site *sites);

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
