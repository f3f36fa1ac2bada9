// SPDX-License-Identifier: GPL-2.0
/*
 * How each operation may fail, as its callers in the RDMA core expect. A
 * prototype does not tell: a pointer may fail as NULL or as an error, and an
 * int may be a set of flags. So an operation with no row here is never failed.
 */
#include <linux/kernel.h>
#include <linux/string.h>

#include "sites.h"

/* In each list, a function may be inlined into the next. */
static const char *const destroy_commands[] = {
	"uobj_destroy",
	"__uobj_get_destroy",
	"__uobj_perform_destroy",
	NULL,
};

static const char *const drains[] = {
	"__ib_drain_sq",
	"ib_drain_sq",
	"__ib_drain_rq",
	"ib_drain_rq",
	"__ib_drain_srq",
	"ib_drain_qp",
	NULL,
};

static const char *const forced_detaches[] = {
	"ib_uverbs_detach_umcast",
	NULL,
};

/* The core warns if it is the kernel's object, or its file is being closed. */
static const struct rxerace_callers user_command = {
	.only_under = destroy_commands,
	.why = "a driver may refuse only a program's own destroy command",
};

static const struct rxerace_callers no_drain = {
	.not_under = drains,
	.why = "a driver may not refuse to drain a queue pair",
};

static const struct rxerace_callers no_cleanup = {
	.not_under = forced_detaches,
	.why = "a driver may refuse only a program's own detach command",
};

static const struct rxerace_site operations[] = {
	/* These return 0, or minus an errno. */
	{ "advise_mr", RXERACE_FAILS_ERRNO },
	{ "alloc_mw", RXERACE_FAILS_ERRNO },
	{ "alloc_pd", RXERACE_FAILS_ERRNO },
	{ "alloc_ucontext", RXERACE_FAILS_ERRNO },
	{ "attach_mcast", RXERACE_FAILS_ERRNO },
	{ "create_ah", RXERACE_FAILS_ERRNO },
	{ "create_cq", RXERACE_FAILS_ERRNO },
	{ "create_qp", RXERACE_FAILS_ERRNO },
	{ "create_srq", RXERACE_FAILS_ERRNO },
	{ "create_user_ah", RXERACE_FAILS_ERRNO },
	{ "detach_mcast", RXERACE_FAILS_ERRNO, &no_cleanup },
	{ "enable_driver", RXERACE_FAILS_ERRNO },
	{ "get_port_immutable", RXERACE_FAILS_ERRNO },
	{ "iw_accept", RXERACE_FAILS_ERRNO },
	{ "iw_connect", RXERACE_FAILS_ERRNO },
	{ "iw_create_listen", RXERACE_FAILS_ERRNO },
	{ "mmap", RXERACE_FAILS_ERRNO },
	{ "modify_ah", RXERACE_FAILS_ERRNO },
	{ "modify_device", RXERACE_FAILS_ERRNO },
	{ "modify_port", RXERACE_FAILS_ERRNO },
	{ "modify_qp", RXERACE_FAILS_ERRNO, &no_drain },
	{ "modify_srq", RXERACE_FAILS_ERRNO },
	{ "query_ah", RXERACE_FAILS_ERRNO },
	{ "query_device", RXERACE_FAILS_ERRNO },
	{ "query_gid", RXERACE_FAILS_ERRNO },
	{ "query_pkey", RXERACE_FAILS_ERRNO },
	{ "query_port", RXERACE_FAILS_ERRNO },
	{ "query_qp", RXERACE_FAILS_ERRNO },
	{ "query_srq", RXERACE_FAILS_ERRNO },
	{ "resize_cq", RXERACE_FAILS_ERRNO },
	{ "resize_user_cq", RXERACE_FAILS_ERRNO },

	/* The same, and they set bad_wr; see ops.awk. */
	{ "post_recv", RXERACE_FAILS_ERRNO, &no_drain },
	{ "post_send", RXERACE_FAILS_ERRNO, &no_drain },
	{ "post_srq_recv", RXERACE_FAILS_ERRNO },

	/* The same, and the object lives on. */
	{ "dealloc_mw", RXERACE_FAILS_ERRNO, &user_command },
	{ "dealloc_pd", RXERACE_FAILS_ERRNO, &user_command },
	{ "dereg_mr", RXERACE_FAILS_ERRNO, &user_command },
	{ "destroy_ah", RXERACE_FAILS_ERRNO, &user_command },
	{ "destroy_cq", RXERACE_FAILS_ERRNO, &user_command },
	{ "destroy_qp", RXERACE_FAILS_ERRNO, &user_command },
	{ "destroy_srq", RXERACE_FAILS_ERRNO, &user_command },

	/* A count, or minus an errno. */
	{ "get_hw_stats", RXERACE_FAILS_ERRNO },
	{ "map_mr_sg", RXERACE_FAILS_ERRNO },
	{ "peek_cq", RXERACE_FAILS_ERRNO },
	{ "poll_cq", RXERACE_FAILS_ERRNO },
	{ "req_notify_cq", RXERACE_FAILS_ERRNO },

	/* An error pointer. From rereg_user_mr, NULL is a success. */
	{ "alloc_mr", RXERACE_FAILS_ERRNO },
	{ "get_dma_mr", RXERACE_FAILS_ERRNO },
	{ "reg_user_mr", RXERACE_FAILS_ERRNO },
	{ "rereg_user_mr", RXERACE_FAILS_ERRNO },

	{ "alloc_hw_device_stats", RXERACE_FAILS_NULL },
	{ "alloc_hw_port_stats", RXERACE_FAILS_NULL },
	{ "iw_get_qp", RXERACE_FAILS_NULL },

	/* The calls with which a provider registers a device. */
	{ "register", RXERACE_FAILS_ERRNO },
	{ "set_netdev", RXERACE_FAILS_ERRNO },

	{ "dealloc_driver", RXERACE_FAILS_NEVER },
	{ "dealloc_ucontext", RXERACE_FAILS_NEVER },
	{ "disassociate_ucontext", RXERACE_FAILS_NEVER },
	{ "get_link_layer", RXERACE_FAILS_NEVER },
	{ "iw_add_ref", RXERACE_FAILS_NEVER },
	{ "iw_rem_ref", RXERACE_FAILS_NEVER },
	{ "mmap_free", RXERACE_FAILS_NEVER },
	{ "unregister_driver", RXERACE_FAILS_NEVER },
	{ "unregister_queued", RXERACE_FAILS_NEVER },
	/* These return an int, but their callers go on as if all was well. */
	{ "iw_destroy_listen", RXERACE_FAILS_NEVER },
	{ "iw_reject", RXERACE_FAILS_NEVER },
};

const struct rxerace_site *rxerace_find_convention(const char *name)
{
	for (size_t i = 0; i < ARRAY_SIZE(operations); i++)
		if (!strcmp(operations[i].name, name))
			return &operations[i];
	return NULL;
}
