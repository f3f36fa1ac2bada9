#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# A scenario fails with its bug put back, and triage knows the report. suite.sh and
# ../races.sh have the kernels that pass. Each un-fix costs a build and a boot, so this
# tries some from every area, and long/proofs.sh tries them all.
# shellcheck source=../lib.sh
. "$(dirname "$0")/../lib.sh"

fails_unfixed() {
	local log=$TMP/$1/$1/console.log

	rx 0 run "$1" --unfix --flavor kasan --expect-bug --repeat 2 --format json --out "$TMP/$1"
	all_are reproduced 2
	holds '.results[0].reports == []' 2> /dev/null && return
	rx 0 triage --format json "$log"
	holds ".scenarios[0] == \"$1\""
	RXERACE_SCENARIOS=$TMP/none rx 0 triage --out "$TMP/$1" "$log"
	if [ -e "$TMP/$1/draft.race" ]; then
		rx 0 run --format json "$TMP/$1/draft.race"
		all_are clean 1
		echo "$1" >> "$TMP/drafted"
	fi
}

each_applies() {
	local patch

	for patch in "$TOP"/tests/races/*.unfix.patch; do
		patch --dry-run --force --fuzz 0 -p 1 -d "$KERNEL_SOURCE" -o /dev/null < "$patch"
	done
}

each_area_is_tried() {
	rx 0 list --format json "${names[@]}"
	holds "[.scenarios[].area] | unique == $("$RXERACE" list --format json | jq -c '[.scenarios[].area] | unique')"
}

names=(mcast-destroy-gid-leak mcast-double-join-bad-response mcast-join-vs-leave neigh-update-twice
	ucma-reject-unfinished-id query-port-vs-netdev-delete sidr-id-freed-in-tree
	siw-destroy-qp-still-referenced mcast-attach-add-fails mmap-vs-destroy-cq
	nvmet-release-vs-removal rds-route-failure channel-closed-before-commit)
check "each un-fix applies" each_applies
check "an un-fix of each area is tried" each_area_is_tried
for name in "${names[@]}"; do
	check "$name fails un-fixed" fails_unfixed "$name"
done
check "triage drafted from at least four of those logs" test "$(wc -l < "$TMP/drafted")" -ge 4
