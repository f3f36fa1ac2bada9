// SPDX-License-Identifier: GPL-2.0
/*
 * Puts a point before and after each of rxe's operations and each of its calls
 * that register or remove a device. Kbuild renames those calls to come here.
 */
#include <linux/module.h>

#include "convention.h"
#include "glue.h"
#include "rxe.h"
#include "rxerace.h"

/* Each entry has three sysfs files, and they are most of an add or a removal. */
static ushort max_gids;
module_param(max_gids, ushort, 0644);
MODULE_PARM_DESC(max_gids, "Limit on a new device's GID table; 0 for none");

/* Every rxe device has the same operations, so one copy serves them all. */
static struct ib_device_ops rxe_ops;

static struct rxerace_failure before(const char *site, struct ib_device *ibdev)
{
	return rxerace_device_point(site, false, ibdev, ibdev->name);
}

static void after(const char *site, struct ib_device *ibdev)
{
	rxerace_device_point(site, true, ibdev, ibdev->name);
}

/* The device is read first, because an operation may free its argument. */
#define OP(type, name, device, parameters, arguments, on_failure)      \
	static type rxerace_op_##name parameters                       \
	{                                                              \
		struct ib_device *ibdev = device;                      \
		struct rxerace_failure failure = before(#name, ibdev); \
		type result;                                           \
		if (failure.forced) {                                  \
			on_failure;                                    \
			result = (type)failure.result;                 \
		} else {                                               \
			result = rxe_ops.name arguments;               \
		}                                                      \
		after(#name, ibdev);                                   \
		return result;                                         \
	}
#define VOID_OP(name, device, parameters, arguments) \
	static void rxerace_op_##name parameters     \
	{                                            \
		struct ib_device *ibdev = device;    \
		before(#name, ibdev);                \
		rxe_ops.name arguments;              \
		after(#name, ibdev);                 \
	}
#include "ops.gen.h"
#undef OP
#undef VOID_OP

/* Constant once the engine has them. */
static struct rxerace_site sites[] = {
	{ "set_netdev", RXERACE_FAILS_ERRNO },
	{ "register", RXERACE_FAILS_ERRNO },
	{ "unregister_queued", RXERACE_FAILS_NEVER },
	{ "unregister_driver", RXERACE_FAILS_NEVER },
#define OP(type, name, ...) { #name, RXERACE_FAILS_UNKNOWN },
#define VOID_OP(name, ...) { #name, RXERACE_FAILS_NEVER },
#include "ops.gen.h"
#undef OP
#undef VOID_OP
	{},
};

static void wrap_ops(struct ib_device_ops *ops)
{
#define VOID_OP(name, ...)                     \
	do {                                   \
		if (!ops->name)                \
			break;                 \
		rxe_ops.name = ops->name;      \
		ops->name = rxerace_op_##name; \
	} while (0);
#define OP(type, name, ...) VOID_OP(name)
#include "ops.gen.h"
#undef OP
#undef VOID_OP
}

int rxerace_ib_register_device(struct ib_device *ibdev, const char *name,
			       struct device *dma_device)
{
	struct ib_port_attr *port = &to_rdev(ibdev)->port.attr;
	int err;

	port->gid_tbl_len =
		min_not_zero(port->gid_tbl_len, (int)READ_ONCE(max_gids));
	wrap_ops(&ibdev->ops);
	err = rxerace_device_point("register", false, NULL, name).result;
	if (!err)
		err = ib_register_device(ibdev, name, dma_device);
	/* Another task may have removed and freed the device by now. */
	rxerace_device_point("register", true, NULL, name);
	return err;
}

int rxerace_ib_device_set_netdev(struct ib_device *ibdev,
				 struct net_device *netdev, unsigned int port)
{
	int err = before("set_netdev", ibdev).result;

	if (!err)
		err = ib_device_set_netdev(ibdev, netdev, port);
	after("set_netdev", ibdev);
	return err;
}

/* The caller's reference keeps the device until after this returns. */
void rxerace_ib_unregister_device_queued(struct ib_device *ibdev)
{
	before("unregister_queued", ibdev);
	ib_unregister_device_queued(ibdev);
	after("unregister_queued", ibdev);
}

/* rxe calls this once, as it loads. */
void rxerace_rdma_link_register(struct rdma_link_ops *ops)
{
	for (struct rxerace_site *site = sites; site->name; site++)
		if (site->fails == RXERACE_FAILS_UNKNOWN)
			rxerace_find_convention(site);
	rxerace_set_sites(sites);
	rdma_link_register(ops);
}

/* rxe calls this once, as it unloads. */
void rxerace_ib_unregister_driver(enum rdma_driver_id driver)
{
	rxerace_device_point("unregister_driver", false, NULL, "");
	ib_unregister_driver(driver);
	rxerace_device_point("unregister_driver", true, NULL, "");
	rxerace_set_sites(NULL);
}
