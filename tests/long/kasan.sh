#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# Every scenario, operation and workload under KASAN, lockdep and kmemleak.
# shellcheck source=../lib.sh
. "$(dirname "$0")/../lib.sh"

only_the_open_bugs() {
	cat > "$TMP/known" <<- EOF
		rds*                   possible deadlock in rds_trans_get_preferred
		*nvme*                 possible deadlock in rdma_destroy_id
		target-parked          possible deadlock in rdma_destroy_id
		*mapper                memory leak in iwpm_get_nlmsg_request
		resize-strands-*       INFO: task hung in __rxe_cleanup
		resolve-addr-removal*  WARNING in rdma_resolve_addr
	EOF
	rx 0 run -j 2 --flavor kasan --known "$TMP/known" --format json "$1"
	holds 'all(.results[]; .verdict == "clean" or .known == "open")'
}

check "each scenario under KASAN" only_the_open_bugs "$TOP/tests/races"
check "each operation under KASAN" only_the_open_bugs "$TOP/tests/guest"
check "each workload under KASAN" only_the_open_bugs "$TOP/tests/workloads"
