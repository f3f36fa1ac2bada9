/* SPDX-License-Identifier: GPL-2.0 */
/* The sample logs, each of which holds one report, and what that must give. */
#ifndef RXERACE_TESTS_LOGS_H
#define RXERACE_TESTS_LOGS_H

#include <stdlib.h>

#include "report/report.h"

#define WRITE \
	" vfs_write ksys_write do_syscall_64 entry_SYSCALL_64_after_hwframe"
#define WORKER " process_one_work worker_thread kthread ret_from_fork"

static const struct sample {
	const char *name;
	enum report_kind kind;
	const char *title;
	const char *stack;
} samples[] = {
	{ "warn", REPORT_WARNING, "WARNING in rdma_resolve_addr",
	  "rdma_resolve_addr ucma_resolve_ip ucma_write" WRITE },
	{ "warn-7x", REPORT_WARNING, "WARNING in gid_table_release_one",
	  "gid_table_release_one ib_device_release device_release kobject_put" WORKER },
	{ "warn-symbolised", REPORT_WARNING, "WARNING in rdma_listen",
	  "cma_check_state rdma_listen ucma_listen do_syscall_32_irqs_on __do_fast_syscall_32" },
	{ "warn-decoded", REPORT_WARNING, "WARNING in rdma_listen",
	  "rdma_listen ucma_listen vfs_write" },
	{ "null", REPORT_OOPS,
	  "BUG: unable to handle kernel NULL pointer dereference in rdma_reject",
	  "mutex_lock rdma_reject ucma_reject" WRITE },
	{ "gpf", REPORT_OOPS, "general protection fault in rxe_qp_do_cleanup",
	  "rxe_qp_do_cleanup rxe_destroy_qp ib_destroy_qp_user" WRITE },
	{ "kasan", REPORT_KASAN,
	  "KASAN: slab-use-after-free Read in cma_iboe_join_work_handler",
	  "__mutex_lock cma_iboe_join_work_handler" WORKER },
	{ "double-free", REPORT_KASAN, "KASAN: invalid-free in destroy_mc",
	  "__kmem_cache_free destroy_mc" WRITE },
	{ "kmsan", REPORT_KMSAN, "KMSAN: uninit-value in cma_make_mc_event",
	  "cma_make_mc_event rdma_join_multicast" WRITE },
	{ "kmsan-probing", REPORT_KMSAN, "KMSAN: uninit-value in __text_poke",
	  "memcmp __text_poke text_poke arch_prepare_kprobe register_kprobe vfs_write" },
	{ "kfence", REPORT_KFENCE,
	  "KFENCE: out-of-bounds write in rxe_qp_from_attr",
	  "memcpy_orig rxe_qp_from_attr rxe_modify_qp" },
	{ "kcsan", REPORT_KCSAN,
	  "KCSAN: data-race in cma_modify_qp_err / rdma_destroy_qp",
	  "rdma_destroy_qp rds_ib_conn_path_shutdown" },
	{ "leak", REPORT_LEAK, "memory leak in ucma_process_join",
	  "__kmalloc_cache_noprof ucma_process_join ucma_write" },
	{ "slab", REPORT_CORRUPTION, "BUG: Object already free",
	  "free_to_partial_list kfree destroy_mc" },
	{ "deadlock", REPORT_LOCKDEP, "possible deadlock in cma_release_dev",
	  "__lock_acquire lock_acquire __mutex_lock cma_release_dev rdma_destroy_id" },
	{ "lock-held", REPORT_LOCKDEP,
	  "WARNING: lock held when returning to user space in ucma_process_join",
	  "ucma_process_join" },
	{ "refcount", REPORT_REFCOUNT, "WARNING: refcount bug in rxe_mmap",
	  "refcount_warn_saturate rxe_mmap ib_uverbs_mmap" },
	{ "list", REPORT_LIST, "BUG: corrupted list in cma_release_dev",
	  "__list_del_entry_valid_or_report cma_release_dev _destroy_id" },
	{ "hung", REPORT_HUNG_TASK, "INFO: task hung in _destroy_id",
	  "__schedule schedule schedule_timeout wait_for_completion _destroy_id ucma_close" },
	{ "rcu-stall", REPORT_STALL, "INFO: rcu detected stall in do_work",
	  "rxe_pool_get_index rxe_requester do_work" WORKER },
	{ "panic", REPORT_PANIC, "kernel panic: Attempted to kill init!",
	  "do_exit do_group_exit" },
};

static inline char *sample_read(const char *name)
{
	__autofree char *path = xasprintf("tests/unit/logs/%s.txt", name);
	FILE *file = fopen(path, "r");
	char *text = NULL;
	size_t size = 0;

	if (!file || getdelim(&text, &size, '\0', file) < 0) {
		perror(path);
		exit(EXIT_FAILURE);
	}
	fclose(file);
	return text;
}

#endif
