#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# The regression scenarios, on Debian's own kernels.
# shellcheck source=lib.sh
. "$(dirname "$0")/lib.sh"

reproduces() {
	rx 0 run --expect-bug --format json --repeat 5 "$@" \
		resolve-addr-removal resolve-addr-removal-rds
	all_are reproduced 5
	holds '.schema == 1 and all(.results[]; .reports[0].title == "WARNING in rdma_resolve_addr")'
	holds '.results[0].reports[0].stack[:2] == ["rdma_resolve_addr", "ucma_resolve_ip"]'
	holds '.results[1].reports[0].stack[1:3] == ["rds_ib_conn_path_connect", "rds_connect_worker"]'
}

transcript() {
	rx 1 run resolve-addr-removal --out "$TMP/results"
	grep -q 'app: resolve id .* -> parked at bound' "$TMP/out"
	grep -A 8 'admin: remove r0 .* -> blocked' "$TMP/out" | grep -q cma_remove_one
	grep -q 'WARNING: .* rdma_resolve_addr+' "$TMP/out"
	grep -q '^resolve-addr-removal: reproduced' "$TMP/out"
	grep -qE 'using (KVM|emulation)' "$TMP/err"
	grep -q 'WARNING: ' "$TMP/results/resolve-addr-removal/console.log"
	jq -e '.results[0].verdict == "reproduced"' "$TMP/results/results.json"
}

# Those whose bug needs a sanitizer only run as written here. kasan/suite.sh and
# long/proofs.sh have the kernels that would show it.
fixed_races_are_clean() {
	local seen

	mapfile -t names < <("$RXERACE" list | awk '!/^(resolve-addr-removal|resize-strands)/ { print $1 }')
	seen=$("$RXERACE" list --format json "${names[@]}" | jq -c '[.scenarios[] | select(.flavor == "stock").scenario]')
	rx 0 run --format json "${names[@]}"
	all_are clean 1
	# Debian's image has one of the kasan flavor's checks, that of lists.
	holds "[.results[] | select(.blind | not).scenario] - [\"neigh-update-reinits-work\"] == $seen"
	holds 'all(.results[].audit; .passed)'
	# The audit spares a module whose work is pending, as that of sunrpc's caches always is.
	holds '[.results[].audit.loaded[]] - ["sunrpc"] == []'
	holds '.results[] | select(.scenario == "mcast-join-qkey") | .notes[0] | test("--flavor kmsan")'
}

an_open_hang_and_its_fix() {
	local name=resize-strands-queued-packet

	rx 0 run --expect-bug $name
	rx 0 run $name --patch "$TOP/tests/races/$name.fix.patch" --format json
	all_are clean 1
}

repeats_are_clean() {
	rx 0 run --format json --repeat 10 mcast-join-qkey mcast-join-removal alloc-pd-removal
	all_are clean 10
	rx 1 run --expect-bug mcast-join-removal
}

stock_rxe_skips_device_points() {
	rx 4 run --stock-rxe --format json alloc-pd-removal
	holds '.results[0].run.problems[0].text | test("device points")'
	rx 0 run --stock-rxe --expect-bug resolve-addr-removal
}

check "the resolve warning on 6.12" reproduces
check "the resolve warning on 6.12 with one CPU" reproduces --cpus 1
check "the resolve warning on 6.1" reproduces --kernel debian-6.1
check "the transcript and the result folder" transcript
check "the fixed races are clean, or say that they are blind" fixed_races_are_clean
check "the stranded packet, and its fix" an_open_hang_and_its_fix
check "repeats are clean, and --expect-bug fails them" repeats_are_clean
check "stock rxe skips device points alone" stock_rxe_skips_device_points
