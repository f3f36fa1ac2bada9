// SPDX-License-Identifier: GPL-2.0
/* A task has reached a place: which points it satisfies, and what they do. */
#include <linux/module.h>
#include <linux/sched.h>
#include <linux/stacktrace.h>

#include "device.h"
#include "lock.h"
#include "point.h"
#include "probe.h"
#include "rxerace.h"
#include "settle.h"
#include "sites.h"
#include "trace.h"
#include "visit.h"

#define MAX_FRAMES 48

bool rxerace_descends_from(const struct task_struct *task, pid_t pid)
{
	bool does;

	rcu_read_lock();
	while (task->pid != pid && task->pid > 1 && pid_alive(task))
		task = rcu_dereference(task->real_parent);
	does = task->pid == pid;
	rcu_read_unlock();
	return does;
}

static bool is_at_place(const struct point *point, const struct hit *hit)
{
	if (!point->armed || point->spec.at_return != hit->at_return)
		return false;
	if (hit->site)
		return point->spec.kind == POINT_DEVICE &&
		       !strcmp(point->spec.target, hit->site);
	return point->spec.kind == POINT_FUNCTION &&
	       point->probe->kprobe.addr == hit->address;
}

static bool task_matches(const struct point *point)
{
	if (point->owner_tgid && point->owner_tgid == current->tgid)
		return false;
	if (point->spec.task &&
	    !rxerace_descends_from(current, point->spec.task))
		return false;
	return !point->spec.not_task ||
	       !rxerace_descends_from(current, point->spec.not_task);
}

static bool device_matches(const struct point *point, const struct hit *hit)
{
	if (!*point->spec.device)
		return true;
	if (hit->site)
		return !strcmp(point->spec.device, hit->device_name);
	for (int i = 0; i < REGISTER_ARGS; i++)
		if (rxerace_is_device(hit->args[i], point->spec.device))
			return true;
	return false;
}

static noinline bool is_under(const char *ancestor)
{
	unsigned long frames[MAX_FRAMES];
	unsigned int count = stack_trace_save(frames, MAX_FRAMES, 0);

	for (unsigned int i = 0; i < count; i++)
		if (rxerace_returns_into(frames[i], ancestor))
			return true;
	return false;
}

static bool filters_match(const struct point *point, const struct hit *hit)
{
	return task_matches(point) && device_matches(point, hit) &&
	       (!*point->spec.from ||
		rxerace_returns_into(hit->caller, point->spec.from)) &&
	       (!*point->spec.under || is_under(point->spec.under));
}

/* Counts the hit, and says whether it is one that the point acts on. */
static bool count_hit(struct point *point)
{
	unsigned long flags = rxerace_lock();
	bool acts = point->armed;

	WRITE_ONCE(point->hits, point->hits + 1);
	if (point->spec.nth && point->hits != point->spec.nth)
		acts = false;
	rxerace_unlock(flags);
	return acts;
}

static void remove_and_settle(const struct point *point, const struct hit *hit)
{
	const char *why = rxerace_cannot_sleep();
	int err;

	if (why) {
		rxerace_event(point->name, "refused",
			      "cannot wait for a removal: %s", why);
		return;
	}
	rxerace_event(point->name, "remove", "%s", point->spec.victim);
	err = rxerace_remove_start(point->spec.victim, hit->ibdev);
	if (err)
		rxerace_event(point->name, "refused",
			      "cannot remove %s: error %d", point->spec.victim,
			      err);
	else if (rxerace_settle_at(point) == -ETIMEDOUT)
		rxerace_event(point->name, "timeout",
			      "the removal did not settle");
	else
		rxerace_event(point->name, "resume", "settled");
}

static bool is_under_any(const char *const *ancestors)
{
	for (; *ancestors; ancestors++)
		if (is_under(*ancestors))
			return true;
	return false;
}

/* NULL if a driver may refuse the current call, otherwise the reason. */
static const char *must_succeed(const struct rxerace_callers *callers)
{
	if (!callers)
		return NULL;
	if (callers->only_under && !is_under_any(callers->only_under))
		return callers->why;
	if (callers->not_under && is_under_any(callers->not_under))
		return callers->why;
	return NULL;
}

static void force(const struct point *point, struct hit *hit, long result)
{
	hit->forced = true;
	hit->result = result;
	rxerace_event(point->name, "fail", "%ld", result);
}

static void fail_operation(const struct point *point, struct hit *hit)
{
	const struct rxerace_site *site = rxerace_find_convention(hit->site);
	/* Without a convention, the point would have been refused. */
	const char *why = must_succeed(site->callers);

	if (why)
		rxerace_event(point->name, "refused", "cannot fail: %s", why);
	else if (site->fails == RXERACE_FAILS_NULL)
		force(point, hit, 0);
	else
		force(point, hit, point->spec.forced);
}

static void act(struct point *point, struct hit *hit)
{
	switch (point->spec.action) {
	case ACTION_PARK:
		rxerace_park(point);
		break;
	case ACTION_TRACE:
		rxerace_event(point->name, "pass", "%s",
			      hit->at_return ? "return" : "entry");
		break;
	case ACTION_REMOVE:
		remove_and_settle(point, hit);
		break;
	case ACTION_FAIL:
		if (hit->site)
			fail_operation(point, hit);
		else
			force(point, hit, point->spec.forced);
		break;
	}
}

/* The first point from @point on that is at the place, with a reference. */
static struct point *get_next_at_place(struct point *point,
				       const struct hit *hit)
{
	unsigned long flags = rxerace_lock();

	while (point < rxerace_points + MAX_POINTS && !is_at_place(point, hit))
		point++;
	if (point < rxerace_points + MAX_POINTS)
		point->users++;
	else
		point = NULL;
	rxerace_unlock(flags);
	return point;
}

/*
 * The points are chosen before any acts, so one that is armed while this task
 * is parked here waits for its next arrival. The caller has begun a visit.
 */
void rxerace_hit(struct hit *hit)
{
	DECLARE_BITMAP(acting, MAX_POINTS) = {};
	struct point *point = rxerace_points;
	unsigned int i;

	for (; (point = get_next_at_place(point, hit)); point++) {
		if (filters_match(point, hit) && count_hit(point))
			__set_bit(point - rxerace_points, acting);
		else
			rxerace_point_put(point);
	}
	for_each_set_bit(i, acting, MAX_POINTS) {
		act(&rxerace_points[i], hit);
		rxerace_point_put(&rxerace_points[i]);
	}
}

struct rxerace_failure __rxerace_device_point(const char *site, bool at_return,
					      struct ib_device *ibdev,
					      const char *device_name)
{
	struct visit *visit = rxerace_visit_begin(current_stack_pointer);
	struct hit hit = {
		.at_return = at_return,
		.site = site,
		.ibdev = ibdev,
		.device_name = device_name,
	};

	if (visit) {
		rxerace_hit(&hit);
		rxerace_visit_end(visit);
	}
	return (struct rxerace_failure){ hit.forced, hit.result };
}
EXPORT_SYMBOL_GPL(__rxerace_device_point);
