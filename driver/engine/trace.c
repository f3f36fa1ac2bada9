// SPDX-License-Identifier: GPL-2.0
/* The event trace: a ring under rxerace_spinlock, and a cursor a reader. */
#include <linux/ctype.h>
#include <linux/fs.h>
#include <linux/module.h>
#include <linux/sched.h>
#include <linux/timekeeping.h>
#include <linux/uaccess.h>

#include "lock.h"
#include "sizes.h"
#include "trace.h"

#define RING_EVENTS 2048
#define LINE_SIZE 320

struct event {
	u64 time_ns;
	pid_t pid;
	int cpu;
	char comm[TASK_COMM_LEN];
	char point[NAME_SIZE];
	const char *kind;
	char detail[96];
};

static struct event ring[RING_EVENTS];
/* Events are numbered from 0. Those before @first have been cleared. */
static u64 first, next;

/* Any context. @kind must be a literal. */
void rxerace_event(const char *point, const char *kind, const char *fmt, ...)
{
	unsigned long flags = rxerace_lock();
	struct event *event = &ring[next++ % RING_EVENTS];
	va_list args;

	event->time_ns = ktime_get_mono_fast_ns();
	event->pid = current->pid;
	event->cpu = smp_processor_id();
	strscpy(event->comm, current->comm, sizeof(event->comm));
	strscpy(event->point, point, sizeof(event->point));
	event->kind = kind;
	va_start(args, fmt);
	vsnprintf(event->detail, sizeof(event->detail), fmt, args);
	va_end(args);
	rxerace_unlock(flags);
}

/* Formats the event at *@cursor, and moves past it. Returns 0 at the end. */
static int format_next(u64 *cursor, char *line)
{
	unsigned long flags = rxerace_lock();
	struct event event;
	u64 lost = 0;
	bool any;

	*cursor = max(*cursor, first);
	any = *cursor < next;
	if (next - *cursor > RING_EVENTS)
		lost = next - *cursor - RING_EVENTS;
	event = ring[*cursor % RING_EVENTS];
	rxerace_unlock(flags);

	if (!any)
		return 0;
	if (lost) {
		*cursor += lost;
		return scnprintf(line, LINE_SIZE, "%llu 0 0 0 - lost - %llu\n",
				 *cursor - lost, lost);
	}
	for (char *c = event.comm; *c; c++)
		if (!isgraph(*c))
			*c = '_';
	return scnprintf(line, LINE_SIZE, "%llu %llu %d %d %s %s %s %s\n",
			 (*cursor)++, event.time_ns, event.cpu, event.pid,
			 *event.comm ? event.comm : "-", event.kind,
			 event.point, event.detail);
}

/*
 * The file position holds an event's number and an offset in its line, so that
 * a reader can take any amount, and come back later for new events.
 */
static ssize_t trace_read(struct file *file, char __user *to, size_t size,
			  loff_t *position)
{
	size_t done = 0;

	while (done < size) {
		u64 cursor = *position / LINE_SIZE, start = cursor;
		size_t offset = *position % LINE_SIZE, len, part;
		char line[LINE_SIZE];

		len = format_next(&cursor, line);
		if (!len)
			break;
		offset = min(offset, len);
		part = min(len - offset, size - done);
		if (copy_to_user(to + done, line + offset, part))
			return -EFAULT;
		done += part;
		if (offset + part < len)
			*position = start * LINE_SIZE + offset + part;
		else
			*position = cursor * LINE_SIZE;
	}
	return done;
}

static ssize_t trace_clear(struct file *file, const char __user *from,
			   size_t size, loff_t *position)
{
	unsigned long flags = rxerace_lock();

	first = next;
	rxerace_unlock(flags);
	return size;
}

const struct file_operations rxerace_trace_fops = {
	.owner = THIS_MODULE,
	.open = nonseekable_open,
	.read = trace_read,
	.write = trace_clear,
};
