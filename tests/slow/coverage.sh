#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# What the coverage command counts.
# shellcheck source=../lib.sh
. "$(dirname "$0")/../lib.sh"

mkdir "$TMP/own"
echo 'app: create id tcp' > "$TMP/own/create.race"
printf '%s\n' 'device r0 192.0.2.1/24' 'app: context c r0' > "$TMP/own/open.race"

# reached_by MODULE FUNCTION WORKLOADS
reached_by() {
	holds ".modules[] | select(.module == \"$1\").functions[] | select(.function == \"$2\").workloads == $3"
}

coverage_tells_who_reaches_what() {
	rx 0 coverage --format json --functions iw_cm "$TMP/own"
	reached_by rdma_ucm ucma_create_id '["create"]'
	reached_by ib_uverbs ib_uverbs_open '["open"]'
	reached_by iw_cm iw_cm_connect '[]'
	holds 'all(.modules[]; .reached == ([.functions[] | select(.workloads != [])] | length))'
}

coverage_leaves_out_a_failed_run() {
	echo 'app: create id tcp -> EINVAL' > "$TMP/wrong.race"
	rx 1 coverage --functions rdma_ucm "$TMP/wrong.race"
	grep -qE '^rdma_ucm +0 ' "$TMP/out"
	grep -qE '^ +ucma_create_id +-$' "$TMP/out"
	rx 2 coverage --functions ext4 "$TMP/wrong.race"
}

check "coverage tells which workloads reach a function" coverage_tells_who_reaches_what
check "coverage does not count a run that went wrong" coverage_leaves_out_a_failed_run
