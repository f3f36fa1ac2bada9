/* SPDX-License-Identifier: GPL-2.0 */
/*
 * What a test has left behind. While the "audit" file is open, probes note the
 * timers that the tested code arms and the objects that it makes. They only
 * read, and their tables are under rxerace_spinlock.
 */
#ifndef RXERACE_AUDIT_H
#define RXERACE_AUDIT_H

#include <linux/fs.h>
#include <linux/kprobes.h>

struct seq_file;

/* audit.c */
extern const struct file_operations rxerace_audit_fops;
/* The argument of a probed function, counting from 0. */
void *rxerace_argument(struct pt_regs *regs, unsigned int index);
/* Reads words that may have been freed or unmapped. No sanitizer sees it. */
bool rxerace_peek(void *to, const void *from, size_t size);

/*
 * struct watch - a function that the audit probes
 * @symbol: NULL at the end of a table
 */
struct watch {
	const char *symbol;
	kprobe_pre_handler_t handler;
};

#define MAX_WATCHES 12

/* Fills in a probe that only looks, and can share its function with points. */
void rxerace_watch_init(struct kprobe *kprobe, const char *symbol,
			kprobe_pre_handler_t handler);

/* timers.c */
extern const struct watch rxerace_timer_watches[];
void rxerace_timers_show(struct seq_file *file);
void rxerace_timers_forget(void);

/* objects.c */
extern const struct watch rxerace_object_watches[];
void rxerace_objects_show(struct seq_file *file);
void rxerace_objects_forget(void);

#endif
