/* SPDX-License-Identifier: GPL-2.0 */
/* What has happened: the engine's events, and the calls of chosen modules. */
#ifndef RXERACE_TRACE_H
#define RXERACE_TRACE_H

#include <linux/fs.h>

#define MAX_RECORDED_MODULES 48

struct module;
struct request;
struct session;

/* trace.c */
__printf(3, 4) void rxerace_event(const char *point, const char *kind,
				  const char *fmt, ...);
extern const struct file_operations rxerace_trace_fops;

/* record.c */
#ifdef CONFIG_DYNAMIC_FTRACE
int rxerace_record_start(struct request *req, const char *const *names,
			 unsigned int count, bool first_calls);
void rxerace_record_module(struct module *module, bool loaded);
void rxerace_record_pause(void);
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
