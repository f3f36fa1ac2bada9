// SPDX-License-Identifier: GPL-2.0
/* The RDMA devices by name, and their removal. */
#include <linux/module.h>
#include <linux/seq_file.h>
#include <rdma/ib_verbs.h>
#include <rdma/rdma_netlink.h>

#include "compat.gen.h"
#include "device.h"
#include "init.h"
#include "lock.h"
#include "point.h"
#include "request.h"
#include "trace.h"

#define MAX_DEVICES 64

/*
 * struct tracked_device - a device that is, or lately was, registered
 * @ibdev: may be dereferenced only while @present
 * @present: between our client's add and remove calls
 *
 * Under rxerace_spinlock. The name outlives the device so that the device
 * filter works during a removal, which takes our client away first.
 */
struct tracked_device {
	struct ib_device *ibdev;
	char name[NAME_SIZE];
	bool present;
};

/*
 * struct removal - a removal that we started
 * @ibdev: holds a registration reference until the work drops it
 * @running: under rxerace_spinlock; it holds a reference on this module
 */
struct removal {
	struct work_struct work;
	struct ib_device *ibdev;
	char name[NAME_SIZE];
	bool running;
};

static struct tracked_device devices[MAX_DEVICES];
static struct removal removals[MAX_DEVICES];
static struct workqueue_struct *removal_queue;
static DECLARE_WAIT_QUEUE_HEAD(removal_done);

static struct tracked_device *find_device(const char *name)
{
	lockdep_assert_held(&rxerace_spinlock);
	for (int i = 0; i < MAX_DEVICES; i++)
		if (!strcmp(devices[i].name, name))
			return &devices[i];
	return NULL;
}

/* Forgets @ibdev, and any departed device whose name or memory it reuses. */
static void forget_device(const struct ib_device *ibdev)
{
	for (int i = 0; i < MAX_DEVICES; i++)
		if (devices[i].ibdev == ibdev ||
		    !strcmp(devices[i].name, ibdev->name))
			memset(&devices[i], 0, sizeof(devices[i]));
}

static int client_add(struct ib_device *ibdev)
{
	unsigned long flags = rxerace_lock();
	struct tracked_device *slot;

	forget_device(ibdev);
	slot = find_device("");
	for (int i = 0; !slot && i < MAX_DEVICES; i++)
		if (!devices[i].present)
			slot = &devices[i];
	if (slot) {
		slot->ibdev = ibdev;
		slot->present = true;
		strscpy(slot->name, ibdev->name, sizeof(slot->name));
	}
	rxerace_unlock(flags);
	rxerace_event("-", "added", "%s", ibdev->name);
	return 0;
}

static void client_rename(struct ib_device *ibdev, void *unused)
{
	client_add(ibdev);
}

static void client_remove(struct ib_device *ibdev, void *unused)
{
	unsigned long flags = rxerace_lock();

	for (int i = 0; i < MAX_DEVICES; i++)
		if (devices[i].ibdev == ibdev)
			devices[i].present = false;
	rxerace_unlock(flags);
	rxerace_event("-", "removing", "%s", ibdev->name);
}

static struct ib_client client = {
	.name = KBUILD_MODNAME,
	.add = client_add,
	.rename = client_rename,
	.remove = client_remove,
	.no_kverbs_req = true,
};

bool rxerace_is_device(unsigned long pointer, const char *name)
{
	unsigned long flags = rxerace_lock();
	const struct tracked_device *device = find_device(name);
	bool same = device && (unsigned long)device->ibdev == pointer;

	rxerace_unlock(flags);
	return same;
}

/* The same calls as "rdma link delete" makes. */
static void removal_work(struct work_struct *work)
{
	struct removal *removal = container_of(work, struct removal, work);
	struct ib_device *ibdev = removal->ibdev;
	unsigned long flags;

#ifdef HAVE_LINK_OPS_DELLINK
	if (ibdev->link_ops && ibdev->link_ops->dellink)
		ibdev->link_ops->dellink(ibdev);
#endif
	ib_unregister_device_and_put(ibdev);
	rxerace_event("-", "removed", "%s", removal->name);

	flags = rxerace_lock();
	removal->running = false;
	rxerace_unlock(flags);
	wake_up_all(&removal_done);
	module_put(THIS_MODULE);
}

static struct removal *find_removal(const char *name)
{
	lockdep_assert_held(&rxerace_spinlock);
	for (int i = 0; i < MAX_DEVICES; i++)
		if (name ? removals[i].running &&
				    !strcmp(removals[i].name, name) :
			   !removals[i].running)
			return &removals[i];
	return NULL;
}

static struct removal *claim_removal(const char *name, struct ib_device *hint)
{
	const struct tracked_device *device = find_device(name);
	struct removal *removal = find_removal(NULL);
	struct ib_device *ibdev = NULL;

	if (device && device->present)
		ibdev = device->ibdev;
	else if (hint && !strcmp(hint->name, name))
		ibdev = hint;
	if (!ibdev || find_removal(name))
		return ERR_PTR(-ENODEV);
	if (!(ibdev->attrs.kernel_cap_flags & IBK_ALLOW_USER_UNREG))
		return ERR_PTR(-EOPNOTSUPP);
	if (!removal || !try_module_get(THIS_MODULE))
		return ERR_PTR(-EBUSY);
	if (!ib_device_try_get(ibdev)) {
		module_put(THIS_MODULE);
		return ERR_PTR(-ENODEV);
	}
	removal->ibdev = ibdev;
	removal->running = true;
	strscpy(removal->name, name, sizeof(removal->name));
	return removal;
}

/* @hint is a device that the caller keeps alive; it may be half registered. */
int rxerace_remove_start(const char *name, struct ib_device *hint)
{
	unsigned long flags = rxerace_lock();
	struct removal *removal = claim_removal(name, hint);

	rxerace_unlock(flags);
	if (IS_ERR(removal))
		return PTR_ERR(removal);
	queue_work(removal_queue, &removal->work);
	return 0;
}

static bool is_being_removed(const char *name)
{
	unsigned long flags = rxerace_lock();
	bool found = find_removal(name);

	rxerace_unlock(flags);
	return found;
}

int rxerace_remove(struct request *req, const char *name, bool wait)
{
	int err = rxerace_remove_start(name, NULL);

	if (err)
		return rxerace_refuse(
			req, err, "no device '%s' that can be removed", name);
	if (wait &&
	    wait_event_interruptible(removal_done, !is_being_removed(name)))
		return rxerace_refuse(req, -EINTR, "the removal goes on");
	return 0;
}

int rxerace_devices_show(struct seq_file *file, void *unused)
{
	unsigned long flags = rxerace_lock();

	for (int i = 0; i < MAX_DEVICES; i++) {
		if (devices[i].present && !find_removal(devices[i].name))
			seq_printf(file, "%s present\n", devices[i].name);
		if (removals[i].running)
			seq_printf(file, "%s removing\n", removals[i].name);
	}
	rxerace_unlock(flags);
	return 0;
}

int rxerace_devices_init(void)
{
	int err;

	for (int i = 0; i < MAX_DEVICES; i++)
		INIT_WORK(&removals[i].work, removal_work);
	removal_queue = alloc_workqueue("rxerace_remove", WQ_UNBOUND, 0);
	if (!removal_queue)
		return -ENOMEM;
	err = ib_register_client(&client);
	if (err)
		destroy_workqueue(removal_queue);
	return err;
}

void rxerace_devices_exit(void)
{
	ib_unregister_client(&client);
	destroy_workqueue(removal_queue);
}
