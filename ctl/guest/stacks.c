// SPDX-License-Identifier: GPL-2.0
/* The kernel stacks of tasks, from /proc. */
#include <stdlib.h>
#include <string.h>

#include "guest/runner.h"
#include "util/file.h"

static void read_task_file(const char *task, const char *name, struct buf *text)
{
	__autofree char *path = xasprintf("/proc/%s/%s", task, name);

	try_read_file(path, text);
}

char *task_stack(pid_t tid)
{
	__autofree char *task = xasprintf("%d", tid);
	struct buf stack = {};

	read_task_file(task, "stack", &stack);
	return buf_take(&stack);
}

bool task_is_in(pid_t tid, const char *function)
{
	__autofree char *frame = xasprintf(" %s+", function);
	__autofree char *stack = task_stack(tid);

	return strstr(stack, frame);
}

static void describe_threads(const char *process, struct buf *text)
{
	__autofree char *dir = xasprintf("/proc/%s/task", process);
	__autostrv struct strv threads = {};

	list_directory(&threads, dir, "");
	strv_for_each(thread, &threads) {
		buf_printf(text, "task %s ", *thread);
		read_task_file(*thread, "comm", text);
		read_task_file(*thread, "stack", text);
	}
}

void report_all_stacks(struct runner *runner)
{
	__autostrv struct strv processes = {};
	__autobuf struct buf text = {};
	long long pid;

	list_directory(&processes, "/proc", "");
	strv_for_each(process, &processes)
		if (parse_number(*process, &pid))
			describe_threads(*process, &text);
	tell_host(runner, MESSAGE_TASKS, .plain = { buf_str(&text) });
}

void report_stuck(struct runner *runner, const char *name, int line, pid_t tid)
{
	__autofree char *stack = task_stack(tid);

	tell_host(runner, MESSAGE_STUCK, .stuck = { name, line, stack });
}

void report_hang(struct runner *runner, const char *what)
{
	report_problem(runner, VERDICT_HUNG, 0,
		       "%s %d s after everything was released", what,
		       runner->scenario->patience);
	report_all_stacks(runner);
	runner->broken = true;
}
