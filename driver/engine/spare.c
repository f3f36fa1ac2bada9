// SPDX-License-Identifier: GPL-2.0
/*
 * Idle workers, made ahead of time. A pool's last idle worker stops to make
 * another before it starts on its work, and the tasks behind it would overtake
 * it in that run alone.
 */
#include <linux/completion.h>
#include <linux/jiffies.h>
#include <linux/workqueue.h>

#include "compat.gen.h"
#include "order.h"

#ifdef HAVE_WQ_PERCPU
#define PER_CPU_QUEUE WQ_PERCPU
#else
#define PER_CPU_QUEUE 0
#endif

#define SPARE_WORKERS 6
#define EVACUATORS 2
/* The kernel ends a worker that has been idle for five minutes. */
#define FRESH_FOR (120 * HZ)

/* No item ends before all have begun, so each needs a worker of its own. */
struct gathering {
	atomic_t absent;
	struct completion full;
};

struct attendee {
	struct work_struct work;
	struct gathering *gathering;
	struct workqueue_struct *queue;
};

static void attend(struct work_struct *work)
{
	struct gathering *gathering =
		container_of(work, struct attendee, work)->gathering;

	if (atomic_dec_and_test(&gathering->absent))
		complete_all(&gathering->full);
	wait_for_completion(&gathering->full);
}

/* Queues with the same flags share their pools. An ordered one runs one item. */
static void fill_pool(int cpu, unsigned int flags, int workers)
{
	struct gathering gathering = { ATOMIC_INIT(workers) };
	struct attendee items[SPARE_WORKERS];
	int count = 0;

	init_completion(&gathering.full);
	for (struct attendee *item = items; count < workers; item++, count++) {
		item->queue = alloc_workqueue("rxerace_spare", flags,
					      flags & __WQ_ORDERED ? 1 : 0);
		if (!item->queue) {
			complete_all(&gathering.full);
			break;
		}
		item->gathering = &gathering;
		INIT_WORK_ONSTACK(&item->work, attend);
		queue_work_on(cpu, item->queue, &item->work);
	}
	while (count--) {
		destroy_workqueue(items[count].queue);
		destroy_work_on_stack(&items[count].work);
	}
}

/* The caller serialises this. */
void rxerace_spare_workers(int cpu)
{
	static const unsigned int pools[] = {
		PER_CPU_QUEUE,		 PER_CPU_QUEUE | WQ_HIGHPRI, WQ_UNBOUND,
		WQ_UNBOUND | WQ_HIGHPRI, WQ_UNBOUND | __WQ_ORDERED,
	};
	static unsigned long stale_at;
	int other;

	if (stale_at && time_before(jiffies, stale_at))
		return;
	for (size_t i = 0; i < ARRAY_SIZE(pools); i++)
		fill_pool(cpu, pools[i], SPARE_WORKERS);
	/* An evacuation cannot wait for kthreadd, which is behind the spinner. */
	for_each_online_cpu(other)
		if (other != cpu)
			fill_pool(other, PER_CPU_QUEUE | WQ_HIGHPRI,
				  EVACUATORS);
	stale_at = jiffies + FRESH_FOR;
}
