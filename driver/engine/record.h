/* SPDX-License-Identifier: GPL-2.0 */
/* The two ways in which a recording learns of a call. */
#ifndef RXERACE_RECORD_H
#define RXERACE_RECORD_H

#include <linux/types.h>

struct module;

/* record.c. With preemption off. */
void rxerace_record_call(unsigned long callee, unsigned long caller,
			 bool may_sleep);

/* untraced.c */
void rxerace_untraced_watch(const struct module *module);
void rxerace_untraced_forget(void);

#endif
