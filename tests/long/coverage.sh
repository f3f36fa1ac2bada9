#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# The workloads keep reaching most of the stack.
# shellcheck source=../lib.sh
. "$(dirname "$0")/../lib.sh"

# reaches PERCENT MODULE...
reaches() {
	local module

	for module in "${@:2}"; do
		holds ".modules[] | select(.module == \"$module\") | .reached * 100 >= $1 * (.functions | length)"
	done
}

check "each workload is clean while it is traced" rx 0 coverage -j 2 --format json
check "80% of the connection managers and the providers" reaches 80 rdma_cm rdma_ucm iw_cm rdma_rxe siw
check "60% of the core" reaches 60 ib_core ib_cm ib_uverbs
