/* SPDX-License-Identifier: GPL-2.0 */
/* Finding the kernel's functions, and probing them. */
#ifndef RXERACE_PROBE_H
#define RXERACE_PROBE_H

#include <linux/kprobes.h>

#include "sizes.h"

struct module;
struct request;
struct session;

/*
 * struct probe - a kprobe, shared by the points on one function
 * @symbol: the function as the first user named it; empty in a free slot
 * @entry: its address, while the probe is @registered
 * @users: references, under rxerace_mutex
 * @watchers: points that want its entry, and users that want its return. The
 *	handler reads these with no lock.
 * @registered: false while the function's module is not loaded
 * @is_brief: a breakpoint that is in the text only while it is watched
 */
struct probe {
	struct kprobe kprobe;
	char symbol[SYMBOL_SIZE];
	unsigned long entry;
	int users;
	int watchers[2];
	bool registered;
	bool is_brief;
};

static inline bool rxerace_probe_is_watched(const struct probe *probe)
{
	return READ_ONCE(probe->watchers[false]) ||
	       READ_ONCE(probe->watchers[true]);
}

/* probe.c */
struct probe *rxerace_probe_get(struct request *req, const char *symbol,
				bool brief);
void rxerace_keep_unoptimised(struct kprobe *kprobe, struct pt_regs *regs,
			      unsigned long flags);
unsigned long rxerace_after_tracer_nop(unsigned long entry);
int rxerace_probe_check(struct request *req, const char *symbol);
void rxerace_probe_put(struct probe *probe);
void rxerace_probe_watch(struct probe *probe, bool at_return, int change);
void rxerace_probe_keep(struct session *session, struct probe *probe,
			bool at_return);
void rxerace_probes_forget(struct session *session);

/* detour.c */
int rxerace_divert(struct kprobe *kprobe, struct pt_regs *regs);
unsigned long rxerace_call_address(unsigned long function, unsigned long arg1,
				   unsigned long arg2, unsigned long arg3);

/* symbol.c */
struct module *rxerace_find_module(const char *name);
int rxerace_symbol_resolve(struct request *req, const char *symbol,
			   unsigned long *address);
int rxerace_symbol_check(struct request *req, const char *symbol);
bool rxerace_returns_into(unsigned long return_address, const char *symbol);

#endif
