// SPDX-License-Identifier: GPL-2.0
/* The files. Each command is a file of its own, and a verb of "control". */
#include <linux/capability.h>
#include <linux/debugfs.h>
#include <linux/module.h>
#include <linux/sched.h>
#include <linux/seq_file.h>
#include <linux/slab.h>
#include <linux/uaccess.h>

#include "audit.h"
#include "command.h"
#include "device.h"
#include "init.h"
#include "lock.h"
#include "order.h"
#include "point.h"
#include "probe.h"
#include "request.h"
#include "settle.h"
#include "sites.h"
#include "trace.h"
#include "visit.h"

#define MAX_COMMAND_SIZE 1024

struct listing {
	const char *name;
	int (*show)(struct seq_file *file, void *unused);
};

static struct dentry *directory;
/* Under rxerace_spinlock, as is each session's reply. */
static char last_error[REPLY_SIZE];

static void keep_reply(const struct request *req, int err)
{
	unsigned long flags = rxerace_lock();

	if (req->session)
		strscpy(req->session->reply, err ? req->reply : "", REPLY_SIZE);
	if (err)
		strscpy(last_error, req->reply, REPLY_SIZE);
	rxerace_unlock(flags);
}

/* Runs as a visit, so that no point can stop a task that holds our mutex. */
static ssize_t run_command(int (*run)(struct request *req, char *text),
			   struct session *session, const char __user *from,
			   size_t size)
{
	struct request req = { .session = session, .reply = "failed" };
	struct visit *visit;
	char *text;
	int err;

	if (!capable(CAP_SYS_ADMIN))
		return -EPERM;
	if (size > MAX_COMMAND_SIZE)
		return -E2BIG;
	text = memdup_user_nul(from, size);
	if (IS_ERR(text))
		return PTR_ERR(text);
	visit = rxerace_visit_begin(current_stack_pointer);
	err = visit ? run(&req, text) : -EBUSY;
	if (visit)
		rxerace_visit_end(visit);
	keep_reply(&req, err);
	kfree(text);
	return err ? err : (ssize_t)size;
}

static ssize_t command_write(struct file *file, const char __user *from,
			     size_t size, loff_t *position)
{
	const struct command *command = file->private_data;

	return run_command(command->run, NULL, from, size);
}

static const struct file_operations command_fops = {
	.owner = THIS_MODULE,
	.open = simple_open,
	.write = command_write,
};

static int control_open(struct inode *inode, struct file *file)
{
	struct session *session = kzalloc(sizeof(*session), GFP_KERNEL);

	if (!session)
		return -ENOMEM;
	session->tgid = current->tgid;
	file->private_data = session;
	return stream_open(inode, file);
}

static ssize_t control_write(struct file *file, const char __user *from,
			     size_t size, loff_t *position)
{
	return run_command(rxerace_run_verb, file->private_data, from, size);
}

/* Gives the reason for the latest command's failure, once. */
static ssize_t control_read(struct file *file, char __user *to, size_t size,
			    loff_t *position)
{
	struct session *session = file->private_data;
	unsigned long flags = rxerace_lock();
	char reply[REPLY_SIZE];
	loff_t start = 0;

	strscpy(reply, session->reply, REPLY_SIZE);
	session->reply[0] = '\0';
	rxerace_unlock(flags);
	return simple_read_from_buffer(to, size, &start, reply, strlen(reply));
}

static int control_release(struct inode *inode, struct file *file)
{
	struct visit *visit = rxerace_visit_begin(current_stack_pointer);
	struct session *session = file->private_data;

	rxerace_disarm_owned(session);
	rxerace_probes_forget(session);
	rxerace_record_stop(session);
	rxerace_order_stop(session);
	kfree(session);
	if (visit)
		rxerace_visit_end(visit);
	return 0;
}

static const struct file_operations control_fops = {
	.owner = THIS_MODULE,
	.open = control_open,
	.read = control_read,
	.write = control_write,
	.release = control_release,
};

static int error_show(struct seq_file *file, void *unused)
{
	unsigned long flags = rxerace_lock();

	if (*last_error)
		seq_printf(file, "%s\n", last_error);
	rxerace_unlock(flags);
	return 0;
}

static int features_show(struct seq_file *file, void *unused)
{
	seq_puts(file, "function_points\nreturn_points\nworkqueue_points\n");
	seq_puts(file, "under\nfrom\ntask\nnot_task\ndevice\nhit\n");
	seq_puts(file, "park\ntrace\nremove\nfail\n");
	seq_puts(file, "audit\nflush\norder\n");
	if (rxerace_can_flush_frees())
		seq_puts(file, "flush_frees\n");
	if (num_online_cpus() > 1)
		seq_puts(file, "spin\n");
	if (rxerace_has_sites())
		seq_puts(file, "device_points\n");
	if (IS_ENABLED(CONFIG_DYNAMIC_FTRACE))
		seq_puts(file, "record\n");
	return 0;
}

static int overflows_show(struct seq_file *file, void *unused)
{
	seq_printf(file, "%u\n", rxerace_visits_refused());
	return 0;
}

static const struct listing listings[] = {
	{ "device_points", rxerace_sites_show },
	{ "devices", rxerace_devices_show },
	{ "error", error_show },
	{ "features", features_show },
	{ "overflows", overflows_show },
	{ "parked", rxerace_parked_show },
	{ "points", rxerace_points_show },
};

static int listing_show(struct seq_file *file, void *unused)
{
	struct visit *visit = rxerace_visit_begin(current_stack_pointer);
	const struct listing *listing = file->private;
	int err;

	if (!visit)
		return -EBUSY;
	err = listing->show(file, unused);
	rxerace_visit_end(visit);
	return err;
}
DEFINE_SHOW_ATTRIBUTE(listing);

void rxerace_debugfs_init(void)
{
	const struct command *command;

	directory = debugfs_create_dir(KBUILD_MODNAME, NULL);
	debugfs_create_file("audit", 0400, directory, NULL,
			    &rxerace_audit_fops);
	debugfs_create_file("control", 0600, directory, NULL, &control_fops);
	debugfs_create_file("trace", 0600, directory, NULL,
			    &rxerace_trace_fops);
#ifdef CONFIG_DYNAMIC_FTRACE
	debugfs_create_file("calls", 0400, directory, NULL,
			    &rxerace_calls_fops);
#endif
	for (command = rxerace_commands; command->name; command++)
		if (!command->control_only)
			debugfs_create_file(command->name, 0200, directory,
					    (void *)command, &command_fops);
	for (size_t i = 0; i < ARRAY_SIZE(listings); i++)
		debugfs_create_file(listings[i].name, 0400, directory,
				    (void *)&listings[i], &listing_fops);
}

void rxerace_debugfs_exit(void)
{
	debugfs_remove_recursive(directory);
}
