/* SPDX-License-Identifier: GPL-2.0 */
/* What the engine's files share. */
#ifndef RXERACE_ENGINE_H
#define RXERACE_ENGINE_H

#include <linux/kprobes.h>
#include <linux/module.h>
#include <linux/sched.h>
#include <linux/seq_file.h>
#include <linux/workqueue.h>

#include "lock.h"
#include "rxerace.h"

#define MAX_POINTS 64
#define MAX_PROBES 64
#define MAX_VISITS 128
#define MAX_RECORDED_MODULES 32
#define NAME_SIZE 64
#define SYMBOL_SIZE 128
#define REPLY_SIZE 256
#define REGISTER_ARGS 6

struct detour_frame;

/*
 * struct session - an open control file
 * @tgid: its process, which no point stops
 * @prepared: the probes that it keeps registered, for entry and for return
 * @reply: the answer to its latest command
 */
struct session {
	pid_t tgid;
	DECLARE_BITMAP(prepared[2], MAX_PROBES);
	char reply[REPLY_SIZE];
};

/*
 * struct request - one command
 * @session: NULL unless it came through the control file
 * @reply: why it failed
 */
struct request {
	struct session *session;
	char reply[REPLY_SIZE];
};

/*
 * struct probe - a kprobe, shared by the points on one function
 * @symbol: the function as the first user named it; empty in a free slot
 * @users: references, under rxerace_mutex
 * @watchers: points that want its entry, and users that want its return. The
 *	handler reads these with no lock.
 * @registered: false while the function's module is not loaded
 */
struct probe {
	struct kprobe kprobe;
	char symbol[SYMBOL_SIZE];
	int users;
	int watchers[2];
	bool registered;
};

enum point_kind {
	POINT_FUNCTION,
	POINT_DEVICE,
	POINT_WORKQUEUE
};
enum point_action {
	ACTION_PARK,
	ACTION_TRACE,
	ACTION_REMOVE,
	ACTION_FAIL
};

/*
 * struct point_spec - a place, its filters and its action
 * @target: without the prefix that gives @kind
 * @under: empty or 0 if it is not wanted, as are the other filters
 * @victim: the device that ACTION_REMOVE removes
 * @forced: what ACTION_FAIL returns
 */
struct point_spec {
	enum point_kind kind;
	char target[SYMBOL_SIZE];
	bool at_return;

	char under[SYMBOL_SIZE];
	char from[SYMBOL_SIZE];
	char device[NAME_SIZE];
	pid_t task;
	pid_t not_task;
	unsigned int nth;

	enum point_action action;
	char victim[NAME_SIZE];
	long forced;
	unsigned int deadline_ms;
};

/*
 * struct point - a slot in the table of points
 * @armed: under rxerace_spinlock, as are @users and @hits. The other members
 *	are constant while it is armed or has users.
 * @users: tasks that are acting on it; they keep the slot from being reused
 * @owner: the session that it dies with, or NULL
 * @hold: the work item that occupies a workqueue
 */
struct point {
	bool armed;
	int users;
	unsigned int hits;

	char name[NAME_SIZE];
	struct point_spec spec;
	struct probe *probe;
	struct session *owner;
	pid_t owner_tgid;
	struct work_struct hold;
};

/*
 * struct hit - a task's arrival at a place
 * @address: the probed instruction, or NULL at a device point
 * @caller: the function's return address
 * @args: its register arguments, as they were on entry
 * @forced: an action chose @result for the function
 */
struct hit {
	bool at_return;
	void *address;
	unsigned long caller;
	unsigned long args[REGISTER_ARGS];
	const char *site;
	struct ib_device *ibdev;
	const char *device_name;
	bool forced;
	long result;
};

enum settler {
	SETTLER_NONE,
	SETTLER_OBSERVER,
	SETTLER_ACTION
};

/*
 * struct visit - a task that is running the engine's code
 * @task: NULL in a free slot. Only that task writes the other members.
 * @context: 0 for @task itself, or else which interrupt on top of it
 * @probe: the probe that sent it here, which stays registered meanwhile
 * @leaving: its detour, once it is on its way back to @probe, which must let it
 *	through once
 */
struct visit {
	struct task_struct *task;
	unsigned int context;
	struct probe *probe;
	const struct detour_frame *leaving;
	enum settler settler;
};

/*
 * struct immunity - what it took to keep points from stopping a task
 * @visit: one that was begun for this; NULL if the task was in one already
 * @is_slotless: the table was full, so no task can begin a visit meanwhile
 */
struct immunity {
	struct visit *visit;
	bool is_slotless;
};

/* debugfs.c */
void rxerace_debugfs_init(void);
void rxerace_debugfs_exit(void);

/* request.c */
__printf(3, 4) int rxerace_refuse(struct request *req, int err, const char *fmt,
				  ...);

/* visit.c */
struct visit *rxerace_visit_find(unsigned long sp);
struct visit *rxerace_visit_begin(unsigned long sp);
void rxerace_visit_end(struct visit *visit);
struct immunity rxerace_immunity_begin(void);
void rxerace_immunity_end(struct immunity immunity);
void rxerace_visits_drain(const struct probe *probe);
enum settler rxerace_settler(const struct task_struct *task);
unsigned int rxerace_visits_refused(void);

/* point.c */
extern struct point rxerace_points[MAX_POINTS];
extern const char *const rxerace_kind_prefixes[];
int rxerace_check_vacancy(struct request *req, const char *name);
int rxerace_arm(struct request *req, const char *name,
		const struct point_spec *spec);
int rxerace_prepare(struct request *req, const struct point_spec *spec);
int rxerace_disarm(struct request *req, const char *name);
void rxerace_disarm_owned(const struct session *owner);
void rxerace_disarm_all(void);
void rxerace_point_put(struct point *point);
int rxerace_points_show(struct seq_file *file, void *unused);

/* hit.c */
void rxerace_hit(struct hit *hit);

/* park.c */
const char *rxerace_cannot_sleep(void);
void rxerace_park(struct point *point);
int rxerace_release(struct request *req, pid_t pid);
void rxerace_release_point(const struct point *point);
void rxerace_spinning_cpus(struct cpumask *cpus);
int rxerace_parked_show(struct seq_file *file, void *unused);

/* probe.c */
struct probe *rxerace_probe_get(struct request *req, const char *symbol);
int rxerace_probe_check(struct request *req, const char *symbol);
void rxerace_probe_put(struct probe *probe);
void rxerace_probe_watch(struct probe *probe, bool at_return, int change);
void rxerace_probe_keep(struct session *session, struct probe *probe,
			bool at_return);
void rxerace_probes_forget(struct session *session);
int rxerace_probes_init(void);
void rxerace_probes_exit(void);

/* detour.c */
int rxerace_divert(struct kprobe *kprobe, struct pt_regs *regs);
unsigned long rxerace_call_address(unsigned long function, unsigned long arg1,
				   unsigned long arg2, unsigned long arg3);

/* symbol.c */
int rxerace_symbols_init(void);
struct module *rxerace_find_module(const char *name);
int rxerace_symbol_resolve(struct request *req, const char *symbol,
			   unsigned long *address);
int rxerace_symbol_check(struct request *req, const char *symbol);
bool rxerace_returns_into(unsigned long return_address, const char *symbol);

/* device.c */
int rxerace_devices_init(void);
void rxerace_devices_exit(void);
const struct rxerace_site *rxerace_find_site(const char *name);
const char *rxerace_cannot_fail(const struct rxerace_site *site,
				const struct point_spec *spec);
int rxerace_site_check(struct request *req, const struct point_spec *spec);
bool rxerace_is_device(unsigned long pointer, const char *name);
int rxerace_remove_start(const char *name, struct ib_device *hint);
int rxerace_remove(struct request *req, const char *name, bool wait);
int rxerace_devices_show(struct seq_file *file, void *unused);
int rxerace_sites_show(struct seq_file *file, void *unused);
bool rxerace_has_sites(void);

/* workqueue.c */
int rxerace_workqueues_init(void);
void rxerace_workqueues_exit(void);
int rxerace_hold(struct request *req, struct point *point);
int rxerace_drain(struct request *req, const char *name);

/* wait.c */
enum wait_kind {
	WAIT_OTHER,
	WAIT_RCU,
	WAIT_SRCU,
	WAIT_TIMER,
	WAIT_HOST
};
enum wait_kind rxerace_wait_kind(struct task_struct *task);
bool rxerace_delayed_work_due(void);
int rxerace_waits_init(void);
void rxerace_waits_exit(void);

/* rcu.c */
void rxerace_flush_rcu_callbacks(void);

/* settle.c */
int rxerace_settle(struct request *req, unsigned int timeout_ms, bool deep);
int rxerace_settle_at(const struct point *point);

/* trace.c */
__printf(3, 4) void rxerace_event(const char *point, const char *kind,
				  const char *fmt, ...);
extern const struct file_operations rxerace_trace_fops;

/* record.c */
#ifdef CONFIG_DYNAMIC_FTRACE
int rxerace_record_start(struct request *req, const char *const *names,
			 unsigned int count);
void rxerace_record_module(struct module *module, bool loaded);
void rxerace_record_stop(const struct session *owner);
extern const struct file_operations rxerace_calls_fops;
#else
static inline void rxerace_record_module(struct module *module, bool loaded)
{
}

static inline void rxerace_record_stop(const struct session *owner)
{
}
#endif

#endif
