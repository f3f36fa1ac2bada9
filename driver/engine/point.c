// SPDX-License-Identifier: GPL-2.0
/* The table of points: arming and disarming. */
#include <linux/module.h>
#include <linux/seq_file.h>

#include "device.h"
#include "lock.h"
#include "point.h"
#include "probe.h"
#include "request.h"
#include "rxerace.h"
#include "sites.h"

struct point rxerace_points[MAX_POINTS];
int rxerace_device_points;
EXPORT_SYMBOL_GPL(rxerace_device_points);

const char *const rxerace_kind_prefixes[] = {
	[POINT_FUNCTION] = "",
	[POINT_DEVICE] = "device:",
	[POINT_WORKQUEUE] = "workqueue:",
};

static const char *const action_names[] = {
	[ACTION_PARK] = "park",
	[ACTION_TRACE] = "trace",
	[ACTION_REMOVE] = "remove",
	[ACTION_FAIL] = "fail",
};

static int check_ancestors(struct request *req, const struct point_spec *spec)
{
	int err = *spec->under ? rxerace_symbol_check(req, spec->under) : 0;

	return err || !*spec->from ? err :
				     rxerace_symbol_check(req, spec->from);
}

/* Checks the place against this kernel, and takes its probe. */
static int bind_place(struct request *req, struct point *point)
{
	const struct point_spec *spec = &point->spec;
	int err = check_ancestors(req, spec);

	if (err || spec->kind == POINT_WORKQUEUE)
		return err;
	if (spec->kind == POINT_DEVICE)
		return rxerace_site_check(req, spec);
	point->probe = rxerace_probe_get(req, spec->target, spec->brief);
	return PTR_ERR_OR_ZERO(point->probe);
}

static struct point *find_point(const char *name)
{
	lockdep_assert_held(&rxerace_mutex);
	for (int i = 0; i < MAX_POINTS; i++)
		if (rxerace_points[i].armed &&
		    !strcmp(rxerace_points[i].name, name))
			return &rxerace_points[i];
	return NULL;
}

/* A free slot is touched by nobody but the holder of rxerace_mutex. */
static struct point *blank_point(void)
{
	unsigned long flags = rxerace_lock();
	struct point *point = rxerace_points;

	while (point < rxerace_points + MAX_POINTS &&
	       (point->armed || point->users))
		point++;
	if (point < rxerace_points + MAX_POINTS)
		memset(point, 0, sizeof(*point));
	else
		point = NULL;
	rxerace_unlock(flags);
	return point;
}

/* A blank slot for a point called @name, which may be NULL. */
static struct point *find_vacancy(struct request *req, const char *name)
{
	struct point *point = blank_point();

	if (!point)
		return ERR_PTR(rxerace_refuse(
			req, -ENOSPC, "more than %d points", MAX_POINTS));
	if (name && find_point(name))
		return ERR_PTR(rxerace_refuse(req, -EEXIST,
					      "'%s' is already armed", name));
	return point;
}

/* Fails if the table is full, or @name is in use. It reserves nothing. */
int rxerace_check_vacancy(struct request *req, const char *name)
{
	int err;

	rxerace_mutex_lock();
	err = PTR_ERR_OR_ZERO(find_vacancy(req, name));
	rxerace_mutex_unlock();
	return err;
}

static void set_armed(struct point *point, bool armed)
{
	unsigned long flags = rxerace_lock();
	int change = armed ? 1 : -1;

	WRITE_ONCE(point->armed, armed);
	rxerace_unlock(flags);
	if (point->spec.kind == POINT_FUNCTION)
		rxerace_probe_watch(point->probe, point->spec.at_return,
				    change);
	if (point->spec.kind == POINT_DEVICE)
		WRITE_ONCE(rxerace_device_points,
			   rxerace_device_points + change);
}

static void disarm(struct point *point)
{
	lockdep_assert_held(&rxerace_mutex);
	set_armed(point, false);
	rxerace_release_point(point);
	if (point->spec.kind == POINT_FUNCTION)
		rxerace_probe_put(point->probe);
}

static int arm(struct request *req, const char *name,
	       const struct point_spec *spec)
{
	struct point *point = find_vacancy(req, name);
	int err;

	if (IS_ERR(point))
		return PTR_ERR(point);
	strscpy(point->name, name, sizeof(point->name));
	point->spec = *spec;
	err = bind_place(req, point);
	if (err)
		return err;

	point->owner = req->session;
	point->owner_tgid = req->session ? req->session->tgid : 0;
	set_armed(point, true);
	if (spec->kind == POINT_WORKQUEUE)
		err = rxerace_hold(req, point);
	if (err)
		disarm(point);
	return err;
}

int rxerace_arm(struct request *req, const char *name,
		const struct point_spec *spec)
{
	int err;

	rxerace_mutex_lock();
	err = arm(req, name, spec);
	rxerace_mutex_unlock();
	return err;
}

static int prepare(struct request *req, const struct point_spec *spec)
{
	struct point *point = find_vacancy(req, NULL);
	int err;

	if (IS_ERR(point))
		return PTR_ERR(point);
	point->spec = *spec;
	err = bind_place(req, point);
	if (!err && spec->kind == POINT_FUNCTION)
		rxerace_probe_keep(req->session, point->probe,
				   spec->at_return && !spec->brief);
	return err;
}

int rxerace_prepare(struct request *req, const struct point_spec *spec)
{
	int err;

	if (!req->session)
		return rxerace_refuse(req, -EINVAL, "needs the control file");
	rxerace_mutex_lock();
	err = prepare(req, spec);
	rxerace_mutex_unlock();
	return err;
}

static void disarm_many(const struct session *owner, bool any_owner)
{
	rxerace_mutex_lock();
	for (int i = 0; i < MAX_POINTS; i++)
		if (rxerace_points[i].armed &&
		    (any_owner || rxerace_points[i].owner == owner))
			disarm(&rxerace_points[i]);
	rxerace_mutex_unlock();
}

void rxerace_disarm_owned(const struct session *owner)
{
	disarm_many(owner, false);
}

void rxerace_disarm_all(void)
{
	disarm_many(NULL, true);
}

int rxerace_disarm(struct request *req, const char *name)
{
	struct point *point;

	rxerace_mutex_lock();
	point = find_point(name);
	if (point)
		disarm(point);
	rxerace_mutex_unlock();
	return point ? 0 :
		       rxerace_refuse(req, -ENOENT, "'%s' is not armed", name);
}

void rxerace_point_put(struct point *point)
{
	unsigned long flags = rxerace_lock();

	point->users--;
	rxerace_unlock(flags);
}

int rxerace_points_show(struct seq_file *file, void *unused)
{
	rxerace_mutex_lock();
	for (int i = 0; i < MAX_POINTS; i++) {
		const struct point *point = &rxerace_points[i];

		if (!point->armed)
			continue;
		seq_printf(file, "%s %s%s%s %s hits=%u%s\n", point->name,
			   point->spec.at_return ? "return " : "",
			   rxerace_kind_prefixes[point->spec.kind],
			   point->spec.target, action_names[point->spec.action],
			   READ_ONCE(point->hits),
			   point->probe && !point->probe->registered ?
				   " pending" :
				   "");
	}
	rxerace_mutex_unlock();
	return 0;
}
