// SPDX-License-Identifier: GPL-2.0
/* Reading a point's description, and arming and disarming it. */
#include "engine.h"

#define DEFAULT_DEADLINE_MS 30000
#define MAX_DEADLINE_MS (24 * 60 * 60 * 1000)

struct point rxerace_points[MAX_POINTS];
int rxerace_device_points;
EXPORT_SYMBOL_GPL(rxerace_device_points);

static const char *const kind_prefixes[] = {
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

static int copy_word(char *to, const char *word, size_t size)
{
	return word && strscpy(to, word, size) > 0 ? 0 : -EINVAL;
}

static int parse_count(const char *word, unsigned int max, unsigned int *count)
{
	return kstrtouint(word, 10, count) || !*count || *count > max ?
		       -EINVAL :
		       0;
}

static int parse_failure(struct point *point, const char *value)
{
	unsigned int errno = 0;

	if (strcmp(value, "null") && parse_count(value, MAX_ERRNO, &errno))
		return -EINVAL;
	point->action = ACTION_FAIL;
	point->forced = -(long)errno;
	return 0;
}

static int parse_option(struct point *point, const char *key, const char *value)
{
	if (!value) {
		if (!strcmp(key, "trace"))
			point->action = ACTION_TRACE;
		return !strcmp(key, "trace") || !strcmp(key, "park") ? 0 :
								       -EINVAL;
	}
	if (!strcmp(key, "under"))
		return copy_word(point->under, value, SYMBOL_SIZE);
	if (!strcmp(key, "from"))
		return copy_word(point->from, value, SYMBOL_SIZE);
	if (!strcmp(key, "device"))
		return copy_word(point->device, value, NAME_SIZE);
	if (!strcmp(key, "task"))
		return kstrtoint(value, 10, &point->task);
	if (!strcmp(key, "not_task"))
		return kstrtoint(value, 10, &point->not_task);
	if (!strcmp(key, "hit"))
		return parse_count(value, UINT_MAX, &point->nth);
	if (!strcmp(key, "deadline"))
		return parse_count(value, MAX_DEADLINE_MS, &point->deadline_ms);
	if (!strcmp(key, "fail"))
		return parse_failure(point, value);
	if (strcmp(key, "remove"))
		return -EINVAL;
	point->action = ACTION_REMOVE;
	return copy_word(point->victim, value, NAME_SIZE);
}

/* [return] TARGET [OPTION...] */
static int parse_place(struct request *req, struct point *point)
{
	char *word = rxerace_next_word(req);

	point->at_return = word && !strcmp(word, "return");
	if (point->at_return)
		word = rxerace_next_word(req);
	if (word && str_has_prefix(word, kind_prefixes[POINT_DEVICE]))
		point->kind = POINT_DEVICE;
	if (word && str_has_prefix(word, kind_prefixes[POINT_WORKQUEUE]))
		point->kind = POINT_WORKQUEUE;
	if (!word ||
	    copy_word(point->target, word + strlen(kind_prefixes[point->kind]),
		      SYMBOL_SIZE))
		return rxerace_refuse(
			req, -EINVAL,
			"expected FUNCTION, device:NAME or workqueue:NAME");

	point->deadline_ms = DEFAULT_DEADLINE_MS;
	while ((word = rxerace_next_word(req))) {
		const char *key = strsep(&word, "=");

		if (parse_option(point, key, word))
			return rxerace_refuse(
				req, -EINVAL,
				"unknown option or bad value: '%s'", key);
	}
	if (point->kind != POINT_FUNCTION && *point->from)
		return rxerace_refuse(req, -EINVAL,
				      "only a function point takes from=");
	return 0;
}

static int check_ancestors(struct request *req, const struct point *point)
{
	int err = *point->under ? rxerace_symbol_check(req, point->under) : 0;

	return err || !*point->from ? err :
				      rxerace_symbol_check(req, point->from);
}

/* Checks the place against this kernel, and takes its probe. */
static int bind_place(struct request *req, struct point *point)
{
	int err = check_ancestors(req, point);

	if (err || point->kind == POINT_WORKQUEUE)
		return err;
	if (point->kind == POINT_DEVICE)
		return rxerace_site_check(req, point);
	point->probe = rxerace_probe_get(req, point->target);
	return PTR_ERR_OR_ZERO(point->probe);
}

/* A free slot is touched by nobody but the holder of rxerace_mutex. */
static struct point *blank_point(struct request *req)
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
	if (!point)
		rxerace_refuse(req, -ENOSPC, "more than %d points", MAX_POINTS);
	return point;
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

static void set_armed(struct point *point, bool armed)
{
	unsigned long flags = rxerace_lock();
	int change = armed ? 1 : -1;

	WRITE_ONCE(point->armed, armed);
	rxerace_unlock(flags);
	if (point->kind == POINT_FUNCTION)
		rxerace_probe_watch(point->probe, point->at_return, change);
	if (point->kind == POINT_DEVICE)
		WRITE_ONCE(rxerace_device_points,
			   rxerace_device_points + change);
}

static void disarm(struct point *point)
{
	lockdep_assert_held(&rxerace_mutex);
	set_armed(point, false);
	rxerace_release_point(point);
	if (point->kind == POINT_FUNCTION)
		rxerace_probe_put(point->probe);
}

static int arm(struct request *req, struct point *point)
{
	int err;

	if (copy_word(point->name, rxerace_next_word(req), NAME_SIZE) ||
	    !strcmp(point->name, "all"))
		return rxerace_refuse(req, -EINVAL, "expected a point's name");
	if (find_point(point->name))
		return rxerace_refuse(req, -EEXIST, "'%s' is already armed",
				      point->name);
	err = parse_place(req, point) ?: bind_place(req, point);
	if (err)
		return err;

	point->owner = req->session;
	point->owner_tgid = req->session ? req->session->tgid : 0;
	set_armed(point, true);
	if (point->kind == POINT_WORKQUEUE)
		err = rxerace_hold(req, point);
	if (err)
		disarm(point);
	return err;
}

static int prepare(struct request *req, struct point *point)
{
	int err;

	if (!req->session)
		return rxerace_refuse(req, -EINVAL, "needs the control file");
	err = parse_place(req, point) ?: bind_place(req, point);
	if (!err && point->kind == POINT_FUNCTION)
		rxerace_probe_keep(req->session, point->probe,
				   point->at_return);
	return err;
}

static int with_blank_point(struct request *req,
			    int (*use)(struct request *, struct point *))
{
	struct point *point;
	int err;

	rxerace_mutex_lock();
	point = blank_point(req);
	err = point ? use(req, point) : -ENOSPC;
	rxerace_mutex_unlock();
	return err;
}

int rxerace_arm(struct request *req)
{
	return with_blank_point(req, arm);
}

int rxerace_prepare(struct request *req)
{
	return with_blank_point(req, prepare);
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

int rxerace_disarm(struct request *req)
{
	const char *name = rxerace_next_word(req) ?: "";
	struct point *point;

	if (!strcmp(name, "all")) {
		disarm_many(req->session, !req->session);
		return 0;
	}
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
			   point->at_return ? "return " : "",
			   kind_prefixes[point->kind], point->target,
			   action_names[point->action], READ_ONCE(point->hits),
			   point->probe && !point->probe->registered ?
				   " pending" :
				   "");
	}
	rxerace_mutex_unlock();
	return 0;
}
