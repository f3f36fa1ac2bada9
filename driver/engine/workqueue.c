// SPDX-License-Identifier: GPL-2.0
/*
 * Finding other people's workqueues.
 *
 * The kernel has no lookup by name, and struct workqueue_struct is private. It
 * starts with two list heads, the second of which links all workqueues under
 * RCU, and a queue of our own shows where the name and max_active are. We only
 * read these.
 */
#include <linux/rculist.h>
#include <linux/string.h>

#include "init.h"
#include "request.h"
#include "workqueue.h"

#define OWN_NAME "rxerace_anchor"
/* No other member of the struct starts with this value. */
#define OWN_MAX_ACTIVE 251
#define MAX_NAME_OFFSET 1024
/* The kernel cuts names here, or a little later in newer versions. */
#define KEPT_NAME_LEN 23

struct workqueue_prefix {
	struct list_head pools;
	struct list_head all;
};

struct workqueue_struct *rxerace_workqueue;
static size_t name_offset, max_active_offset;

static const char *name_of(const struct workqueue_struct *queue)
{
	return (const char *)queue + name_offset;
}

int rxerace_max_active(const struct workqueue_struct *queue)
{
	return READ_ONCE(*(const int *)((char *)queue + max_active_offset));
}

/* Only a WQ_BH queue has no limit. */
bool rxerace_runs_in_softirq(const struct workqueue_struct *queue)
{
	return rxerace_max_active(queue) == INT_MAX;
}

/*
 * The result is valid within the caller's RCU section, and then for as long as
 * an item is in it, because destroy_workqueue() waits for those.
 */
struct workqueue_struct *rxerace_find_workqueue(struct request *req,
						const char *name)
{
	struct list_head *start =
		&((struct workqueue_prefix *)rxerace_workqueue)->all;
	struct list_head *node = start;

	while ((node = rcu_dereference(list_next_rcu(node))) != start) {
		void *queue = container_of(node, struct workqueue_prefix, all);

		/* The list's head is in the kernel image, and is no queue. */
		if ((unsigned long)node < __START_KERNEL_map &&
		    !strncmp(name_of(queue), name, KEPT_NAME_LEN))
			return queue;
	}
	return ERR_PTR(rxerace_refuse(
		req, -ENOENT, "this kernel has no workqueue '%s'", name));
}

/* In every version, max_active comes before the name. */
static bool find_offsets(const struct workqueue_struct *own)
{
	while (strcmp(name_of(own), OWN_NAME))
		if (++name_offset == MAX_NAME_OFFSET)
			return false;
	for (; max_active_offset < name_offset;
	     max_active_offset += sizeof(int))
		if (rxerace_max_active(own) == OWN_MAX_ACTIVE)
			return true;
	return false;
}

int rxerace_workqueues_init(void)
{
	rxerace_workqueue =
		alloc_workqueue(OWN_NAME, WQ_UNBOUND, OWN_MAX_ACTIVE);
	if (!rxerace_workqueue)
		return -ENOMEM;
	if (find_offsets(rxerace_workqueue))
		return 0;
	destroy_workqueue(rxerace_workqueue);
	return -EOPNOTSUPP;
}

void rxerace_workqueues_exit(void)
{
	destroy_workqueue(rxerace_workqueue);
}
