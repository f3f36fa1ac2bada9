// SPDX-License-Identifier: GPL-2.0
#include <string.h>

#include "explore/callees.h"
#include "result/place.h"

static const char *const key_functions[] = {
	"*lock",  "*lock_*",   "down",	       "down_*",   "up",
	"up_*",	  "*complet*", "*_work",       "*_work_*", "*alloc*",
	"*free*", "*memdup*",  "_copy_*_user",
};

static const char *const opening_functions[] = {
	"*unlock*",  "up",	 "up_*",     "*_put",	  "put_*", "*complete",
	"*wake_up*", "*queue_*", "*install", "*commit*",  "xa_*",  "__xa_*",
	"*_find*",   "*lookup*", "*_del",    "*_notify*",
};

static const char *const string_functions[] = { "str*", "*_strscpy" };

static const char *const beneath_users[] = {
	"vmlinux:*", "ib_core:*", "ib_u*:*",   "i*_cm:*",
	"rdma_*:*",  "siw:*",	  "rxerace:*",
};

/* Debugging and hardening add these, and the rest only mark a place to reschedule. */
static const char *const instrumentation[] = {
	"*lockdep*",	 "*_held*",	    "*debug*",
	"lock_acquire",	 "lock_release",    "*_init*",
	"*kasan*",	 "*kmsan*",	    "*kmemleak*",
	"*fs_reclaim*",	 "*ubsan*",	    "*asan_*",
	"*might_*",	 "preempt_count_*", "*preempt_schedule*",
	"*cond_resched", "rcu_is_*",	    "__check_*",
	"*_valid",	 "*_valid_or_*",    "*printk*",
	"*ratelimit*",	 "*trace_*",
};

/* A watched call keeps the engine loaded, and any task may stay in these for ever. */
static const char *const unsafe_returns[] = {
	"_raw_*", "__rcu_read_*", "*wait*", "*sleep*", "*schedule*", "kthread*",
};

/* These assembly helpers keep registers or give results as no C function does. */
static const char *const own_conventions[] = {
	"__get_user_*", "__put_user_*",	       "rep_*", "clear_page*", "*_emu",
	"*_thunk",	"__raw_callee_save_*",
};

/*
 * Each may fail for want of memory, descriptors or a mapping, and has then done
 * nothing. The stack passes __GFP_NOFAIL to none of them. A copy's callers take any
 * result but 0 as bytes left. The first row that fits counts.
 */
static const struct {
	const char *function;
	const char *failure;
} fallible[] = {
	{ "*_bulk*", NULL },
	{ "kmalloc_size_roundup", NULL },
	{ "vmalloc_to_*", NULL },
	{ "kmalloc*", "NULL" },
	{ "__kmalloc*", "NULL" },
	{ "kvmalloc*", "NULL" },
	{ "__kvmalloc*", "NULL" },
	{ "krealloc*", "NULL" },
	{ "kmem_cache_alloc*", "NULL" },
	{ "kmemdup*", "NULL" },
	{ "kstrdup*", "NULL" },
	{ "kasprintf", "NULL" },
	{ "vmalloc*", "NULL" },
	{ "vzalloc*", "NULL" },
	{ "alloc_pages*", "NULL" },
	{ "*get_free_pages*", "NULL" },
	{ "get_zeroed_page*", "NULL" },
	{ "pcpu_alloc*", "NULL" },
	{ "__alloc_percpu*", "NULL" },
	{ "__alloc_skb", "NULL" },
	{ "skb_clone", "NULL" },
	{ "alloc_workqueue*", "NULL" },
	{ "_copy_*_user", "EFAULT" },
	{ "*memdup_user*", "ENOMEM" },
	{ "get_unused_fd_flags", "EMFILE" },
	{ "anon_inode_getfile", "ENOMEM" },
	{ "__xa_alloc*", "ENOMEM" },
	{ "__xa_insert", "ENOMEM" },
	{ "ida_alloc_range", "ENOMEM" },
	{ "*sock_create", "ENOMEM" },
	{ "sock_create_kern", "ENOMEM" },
	{ "pin_user_pages*", "EFAULT" },
	{ "dev_*c_add", "ENOMEM" },
};

bool callee_is_outside(const char *callee)
{
	return symbol_is_in(callee, "vmlinux");
}

bool symbol_is_of_user(const char *symbol)
{
	return !matches_any(beneath_users, symbol);
}

/* A module that has gone by the end of the step leaves only addresses. */
static bool has_name(const char *symbol)
{
	return !skip_prefix(symbol_function(symbol), "0x") &&
	       strlen(symbol) <= MAX_SYMBOL_BYTES;
}

/* The driver's function is the same place as the device point before it. */
bool call_can_be_place(const char *callee, const char *caller)
{
	if (symbol_is_in(callee, "rxerace") ||
	    symbol_is_in(caller, "rxerace") || symbol_device_op(caller) ||
	    strstr(callee, ".cold") || !has_name(callee) || !has_name(caller))
		return false;
	return !callee_is_outside(callee) ||
	       !matches_any(instrumentation, symbol_function(callee));
}

bool callee_is_key(const char *callee)
{
	return callee_is_outside(callee) &&
	       matches_any(key_functions, symbol_function(callee));
}

bool callee_opens_window(const char *callee)
{
	return matches_any(opening_functions, symbol_function(callee));
}

bool callee_reads_string(const char *callee)
{
	return callee_is_outside(callee) &&
	       matches_any(string_functions, symbol_function(callee));
}

bool callee_has_safe_return(const char *callee)
{
	return !callee_is_outside(callee) ||
	       !(matches_any(unsafe_returns, symbol_function(callee)) ||
		 matches_any(own_conventions, symbol_function(callee)));
}

/* The engine knows each operation's convention, and refuses one that cannot fail. */
const char *callee_failure(const char *callee)
{
	if (symbol_device_op(callee))
		return "ENOMEM";
	for (size_t i = 0;
	     callee_is_outside(callee) && i < ARRAY_SIZE(fallible); i++)
		if (wildcard_match(fallible[i].function,
				   symbol_function(callee)))
			return fallible[i].failure;
	return NULL;
}
