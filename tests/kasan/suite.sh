#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# The scenarios whose bugs need KASAN's flavor, and the engine's tests, on a plain
# KASAN kernel, where our own mistakes would show. long/kasan.sh has the others,
# those that need a large user of the stack compiled, and the open hang.
# shellcheck source=../lib.sh
. "$(dirname "$0")/../lib.sh"

only_the_open_bugs() {
	mapfile -t races < <("$RXERACE" list --format json "$TOP/tests/races" | jq -r '.scenarios[] |
		select((.flavor != "stock" or .fix) and (.scenario | test("^(isert|srpt|resize)-") | not)).path')
	mapfile -t engine < <(grep -lE '^(point|order) |: +(hold|first|last)\b' "$TOP"/tests/guest/*.race |
		grep -vE '/(target-|smc)[^/]*$')
	cat > "$TMP/known" <<- EOF
		resolve-addr-removal      WARNING in rdma_resolve_addr
		resolve-addr-removal-rds  WARNING in rdma_resolve_addr
		rds-accept-lock-order     possible deadlock in rds_trans_get_preferred
		nvmet-port-removal-*      possible deadlock in rdma_destroy_id
		rds                       possible deadlock in rds_trans_get_preferred
	EOF
	rx 0 run -j 2 --flavor kasan --known "$TMP/known" --format json "${races[@]}" "${engine[@]}"
	holds '[.results[] | select(.verdict != "clean").known] == ["open", "open", "open", "open", "open"]'
	holds 'all(.results[] | select(.scenario | test("^resolve-addr|^rds-accept|^nvmet-port")); .verdict == "reproduced")'
	holds '[.results[] | select(.blind).blind] | unique == ["KMSAN"]'
	holds 'all(.results[].audit; .passed and .kmemleak)'
	holds '[.results[].reports[].title] | unique ==
		["WARNING in rdma_resolve_addr", "possible deadlock in rdma_destroy_id",
		 "possible deadlock in rds_trans_get_preferred"]'
	holds 'any(.results[].reports[].text; test("ucma_write\\+.* drivers/infiniband/core/ucma.c:[0-9]+"))'
}

check "the suite under KASAN and lockdep" only_the_open_bugs
check "the debugfs files under KASAN and lockdep" \
	guest_shell --flavor kasan -- bash "$TOP/tests/in-guest/debugfs.sh"
check "workqueues under KASAN and lockdep" \
	guest_shell --flavor kasan -- bash "$TOP/tests/in-guest/workqueues.sh"
