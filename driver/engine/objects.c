// SPDX-License-Identifier: GPL-2.0
/*
 * The devices and CM ids that were made and have not gone. Neither is in any
 * list of the core's for the whole of its life, and neither pins a module.
 */
#include <linux/seq_file.h>
#include <rdma/ib_verbs.h>
#include <rdma/restrack.h>

#include "audit.h"
#include "lock.h"

#define MAX_OBJECTS 2048

/*
 * struct live_object - one that has been made
 * @key: a device's struct device, or an id's restrack entry
 * @name: a device's name as it registered; empty for an id
 */
struct live_object {
	const void *key;
	char name[IFNAMSIZ];
};

static struct live_object objects[MAX_OBJECTS];
static unsigned int used, lost;

static struct live_object *find(const void *key)
{
	lockdep_assert_held(&rxerace_spinlock);
	for (unsigned int i = used; i--;)
		if (objects[i].key == key)
			return &objects[i];
	return NULL;
}

/* A task that a point has stopped comes through the probe a second time. */
static void remember(const void *key, const char *name)
{
	unsigned long flags = rxerace_lock();
	struct live_object *object = find(key);

	if (!object && used < MAX_OBJECTS)
		object = &objects[used++];
	if (object) {
		object->key = key;
		strscpy(object->name, name, sizeof(object->name));
	} else {
		lost++;
	}
	rxerace_unlock(flags);
}

static int note_gone(struct kprobe *kprobe, struct pt_regs *regs)
{
	const void *key = rxerace_argument(regs, 0);
	unsigned long flags = rxerace_lock();
	struct live_object *object = find(key);

	if (object)
		*object = objects[--used];
	rxerace_unlock(flags);
	return 0;
}

static int note_device(struct kprobe *kprobe, struct pt_regs *regs)
{
	struct ib_device *ibdev = rxerace_argument(regs, 0);

	remember(&ibdev->dev, rxerace_argument(regs, 1));
	return 0;
}

static int note_resource(struct kprobe *kprobe, struct pt_regs *regs)
{
	if ((int)(long)rxerace_argument(regs, 1) == RDMA_RESTRACK_CM_ID)
		remember(rxerace_argument(regs, 0), "");
	return 0;
}

const struct watch rxerace_object_watches[] = {
	{ "ib_register_device", note_device },
	{ "ib_device_release", note_gone },
	{ "rdma_restrack_new", note_resource },
	{ "rdma_restrack_del", note_gone },
	{}
};

/* An id of the kernel's own has the name of the module that made it. */
static bool is_users(const struct rdma_restrack_entry *entry)
{
	const char *owner;

	return rxerace_peek(&owner, &entry->kern_name, sizeof(owner)) && !owner;
}

void rxerace_objects_show(struct seq_file *file)
{
	unsigned long flags = rxerace_lock();
	unsigned int ids[2] = {};

	for (unsigned int i = 0; i < used; i++) {
		if (*objects[i].name)
			seq_printf(file, "device 1 %s\n", objects[i].name);
		else
			ids[is_users(objects[i].key)]++;
	}
	seq_printf(file, "kernel_ids %u\nuser_ids %u\n", ids[0], ids[1]);
	if (lost)
		seq_printf(file, "lost %u objects\n", lost);
	rxerace_unlock(flags);
}

/* The probes are not registered. */
void rxerace_objects_forget(void)
{
	used = 0;
	lost = 0;
}
