// SPDX-License-Identifier: GPL-2.0
/*
 * Puts a point before and after each of a provider's operations, and each of
 * its calls that register or remove a device. provider.mk renames those calls
 * to come here.
 */
#include <linux/module.h>
#include <rdma/iw_cm.h>

#include "glue.h"
#include "rxerace.h"

/* A provider's devices have the same operations, so one copy serves them all. */
static struct ib_device_ops own_ops;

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
			result = own_ops.name arguments;               \
		}                                                      \
		after(#name, ibdev);                                   \
		return result;                                         \
	}
#define VOID_OP(name, device, parameters, arguments) \
	static void rxerace_op_##name parameters     \
	{                                            \
		struct ib_device *ibdev = device;    \
		before(#name, ibdev);                \
		own_ops.name arguments;              \
		after(#name, ibdev);                 \
	}
/* With quotes, siw would get rxe's file, which lies beside this one. */
#include <ops.gen.h>
#undef OP
#undef VOID_OP

static const char *const site_names[] = {
	"set_netdev", "register", "unregister_queued", "unregister_driver",
#define OP(type, name, ...) #name,
#define VOID_OP(name, ...) #name,
#include <ops.gen.h>
#undef OP
#undef VOID_OP
	NULL,
};

static struct rxerace_sites sites = { .names = site_names };

static void wrap_ops(struct ib_device_ops *ops)
{
#define VOID_OP(name, ...)                     \
	do {                                   \
		if (!ops->name)                \
			break;                 \
		own_ops.name = ops->name;      \
		ops->name = rxerace_op_##name; \
	} while (0);
#define OP(type, name, ...) VOID_OP(name)
#include <ops.gen.h>
#undef OP
#undef VOID_OP
}

void __weak rxerace_prepare_device(struct ib_device *ibdev)
{
}

int rxerace_ib_register_device(struct ib_device *ibdev, const char *name,
			       struct device *dma_device)
{
	int err;

	rxerace_prepare_device(ibdev);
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

/* A provider calls this once, as it loads. */
void rxerace_rdma_link_register(struct rdma_link_ops *ops)
{
	rxerace_add_sites(&sites);
	rdma_link_register(ops);
}

/* A provider calls this once, as it unloads. */
void rxerace_ib_unregister_driver(enum rdma_driver_id driver)
{
	rxerace_device_point("unregister_driver", false, NULL, "");
	ib_unregister_driver(driver);
	rxerace_device_point("unregister_driver", true, NULL, "");
	rxerace_remove_sites(&sites);
}
