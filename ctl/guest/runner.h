/* SPDX-License-Identifier: GPL-2.0 */
/* Running a scenario on this kernel. It sends facts; the host judges them. */
#ifndef RXERACE_RUNNER_H
#define RXERACE_RUNNER_H

#include "guest/stage.h"
#include "protocol/message.h"

#define MAX_ARMINGS 60

/*
 * struct arming - a point of the engine's that a step armed
 * @step: that step, or NULL in a free slot. The slot's index is in its name.
 * @point: NULL for a hold on a workqueue
 * @actor: whom a park here belongs to, or NONE if it does not park
 * @reached: a task has parked at it, or met its action
 * @refused: a task has come, and the engine has said why it could not act
 * @parked: the task that is parked at it now
 * @spin_cpu: the CPU that the parked task occupies, or NONE
 */
struct arming {
	const struct step *step;
	const struct point *point;
	int actor;
	bool reached;
	bool refused;
	pid_t parked;
	int spin_cpu;
};

/* @other_references are those that no module in @holders accounts for. */
struct loaded_module {
	char *name;
	long other_references;
	struct strv holders;
};

struct module_list {
	struct loaded_module *v;
	size_t n;
};

/*
 * struct baseline - the kernel before the first run
 * @detectors: the set of those that are on
 * @stuck: tasks that were stuck already
 * @flushes_frees: the engine's flush takes in kfree_rcu()
 * @line: the "boot" message, until it is sent
 */
struct baseline {
	unsigned int detectors;
	unsigned long jiffies;
	struct module_list modules;
	VEC(pid_t) stuck;
	bool flushes_frees;
	char *line;
};

/*
 * struct runner - one scenario, across its runs
 * @owns_guest: the kernel was booted for us, and is ours to take apart
 * @is_variant: see &struct load_request
 * @is_new: the scenario has not been run yet
 * @control: the engine's control file, which the armings die with
 * @order: another, which is open while tasks run one at a time, or -1
 * @step: the one that is being taken, or NULL
 * @calls: the engine's record of calls, or -1
 * @audit: the engine follows timers and objects while this is open
 * @taint: /proc/sys/kernel/tainted
 * @timeout: seconds that settling may take
 * @brief: the targets that have a brief probe
 * @built_in: the modules that points have named, and that this kernel has built in
 * @pending: the callbacks and threads that the latest run left
 * @endless: those that have outlasted a run's patience, and are not waited for
 * @broken: this run cannot go on, and the kernel is in no state for another
 * @detailed: send the stack of each task that waits, not only of a surprise
 */
struct runner {
	struct channel *channel;
	struct scenario *scenario;
	struct stage *stage;
	bool owns_guest;
	bool is_variant;
	bool is_new;
	int control;
	int order;
	const struct step *step;
	int trace;
	int calls;
	int audit;
	int taint;
	int kmsg;
	int timeout;
	struct baseline baseline;
	struct arming armings[MAX_ARMINGS];
	struct strv brief;
	struct strv built_in;
	struct strv pending;
	struct strv endless;
	char refusal[256];
	bool broken;
	bool detailed;
};

/* shell.c: returns the command's exit status. */
int agent_shell(struct channel *channel, const struct shell_request *request);

/* runner.c */
int runner_open(struct runner *runner);
void runner_close_engine(struct runner *runner);
void runner_run(struct runner *runner, const struct run_request *request,
		struct done_facts *done);
/* True if @scenario has replaced the last variant on its stage, and is the runner's. */
bool runner_recast(struct runner *runner, struct scenario *scenario);
/* Removes all that the scenario left, and ends its actors. */
void runner_clear_stage(struct runner *runner);
/* Does that, and frees the scenario. */
void runner_unload(struct runner *runner);

/* cleanup.c */
void clean_up(struct runner *runner, const struct run_request *request,
	      struct done_facts *done);
void remove_devices(struct runner *runner, int order);
/* Reports an actors' process that has died, and sets @runner->broken. */
void check_actors(struct runner *runner);

/* steps.c */
void take_step(struct runner *runner, const struct step *step);
void arm_awaited_points(struct runner *runner);
/* Disarms the point of an "arm" step, which is a miss if it never acted. */
void retire_action(struct runner *runner, struct arming *arming);

/* outcome.c. A step is not @taken if its actor is still in an earlier one. */
void report_step(struct runner *runner, const struct step *step,
		 const struct outcome *got, double start, bool taken);

/* order.c. The first takes in new tasks, and is false if the kernel cannot. */
bool order_fix(struct runner *runner);
void order_prepare_guest(struct runner *runner);
void order_free(struct runner *runner);
/* Takes a "first" or "last" step. Returns 0 or an errno. */
int order_rank(struct runner *runner, const struct step *step);

/* timers.c: whether one that the tested modules armed is due within @seconds. */
bool timer_is_due(struct runner *runner, double seconds);
/* Reports a point that was not reached, and the timers that might yet bring it. */
__printf(3, 4) void report_miss(struct runner *runner, int line,
				const char *fmt, ...);

/* needs.c: loads modules. Reports a need that is not met, and returns false. */
bool needs_met(struct runner *runner);
bool module_is_loaded(const char *name);
bool load_module(const char *name);
const char *running_config(void);
bool engine_has(const char *feature);

/* builtin.c */
bool module_is_built_in(const char *name);
/* Comes before the points are armed. Reports one that is ambiguous, and returns false. */
bool points_can_be_named(struct runner *runner);
/* The engine's name for a point's function or ancestor. Caller frees. */
char *engine_symbol(const struct runner *runner, const char *symbol);

/* Queues a message of this kind for the host. Its body follows, as .NAME = ... */
#define tell_host(runner, ...) \
	message_queue((runner)->channel, &(struct message){ __VA_ARGS__ })

/* engine.c. A command returns a negative errno, and sets @runner->refusal. */
__printf(2, 3) int engine_command(struct runner *runner, const char *fmt, ...);
int send_command(struct runner *runner, int control, const char *command);
/* Reports a failure, and sets @runner->broken. */
void settle(struct runner *runner, bool deep);
/* Forwards the kernel log and the trace, and brings the armings up to date. */
void catch_up(struct runner *runner);
void forward_calls(struct runner *runner, const struct step *step);
__printf(4, 5) void report_problem(struct runner *runner, enum verdict verdict,
				   int line, const char *fmt, ...);
/* A fault of rxerace's own, which ends the run and is never the kernel's. */
__printf(3, 4) void report_fault(struct runner *runner, int line,
				 const char *fmt, ...);

/* stacks.c */
void report_stuck(struct runner *runner, const char *name, int line, pid_t tid);
/* Follows report_stuck(), and sets @runner->broken. */
void report_hang(struct runner *runner, const char *what);
/* As /proc gives it. Caller frees. */
char *task_stack(pid_t tid);
bool task_is_in(pid_t tid, const char *function);
void report_all_stacks(struct runner *runner);

/* arming.c. Those that arm report a failure, and return NULL. */
void prepare_points(struct runner *runner);
/* Unless @keep_brief, those of all scenarios so far go. */
void forget_points(struct runner *runner, bool keep_brief);
struct arming *arm_point(struct runner *runner, const struct step *step,
			 const struct point *point, int parks, pid_t task);
struct arming *arm_hold(struct runner *runner, const struct step *step);
void disarm(struct runner *runner, struct arming *arming);
void disarm_all(struct runner *runner);
struct arming *arming_by_name(struct runner *runner, const char *name);
const char *arming_label(const struct arming *arming);
/* Where @actor is parked, or NULL. */
struct arming *parking_of(struct runner *runner, int actor);
#define for_each_arming(arming, runner)                 \
	for (struct arming *arming = (runner)->armings; \
	     arming < (runner)->armings + MAX_ARMINGS; arming++)

/* kmsg.c */
int kmsg_open(void);
/* The records since the last call. The caller frees their text. */
struct log_records kmsg_read(int fd);

#endif
