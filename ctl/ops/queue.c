// SPDX-License-Identifier: GPL-2.0
/*
 * Taking turns at the mapped ring of a CQ or SRQ. The library holds a spinlock
 * across a resize, so a call that met a parked one there would spin, and the
 * guest would never settle. Here it sleeps instead, and so is "blocked".
 */
#include <pthread.h>
#include <stdatomic.h>

#include "ops/verbs.h"

/*
 * struct queue - never freed, since a call may outlast its object's name
 * @users: the calls that hold @lock or wait for it
 * @lost: a resize unmapped the old ring, and could not map the new one
 */
struct queue {
	pthread_mutex_t lock;
	atomic_int users;
	bool lost;
};

struct queue *queue_create(void)
{
	struct queue *queue = xzalloc(sizeof(*queue));

	pthread_mutex_init(&queue->lock, NULL);
	return queue;
}

struct queue *queue_enter(const struct object *object)
{
	struct queue *queue = object->queue;

	if (!object->live || !queue)
		return NULL;
	queue->users++;
	pthread_mutex_lock(&queue->lock);
	if (object->live && object->queue == queue && !queue->lost)
		return queue;
	queue_leave(&queue);
	return NULL;
}

void queue_leave(struct queue **queue)
{
	if (!*queue)
		return;
	pthread_mutex_unlock(&(*queue)->lock);
	(*queue)->users--;
}

void queue_lose(struct queue *queue)
{
	queue->lost = true;
}

bool queue_in_use(const struct queue *queue)
{
	return queue && queue->users;
}
