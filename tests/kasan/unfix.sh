#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# Each scenario fails with its bug put back, and triage knows the report.
# suite.sh has the kernel that passes.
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

mapfile -t names < <("$RXERACE" list --format json | jq -r '.scenarios[] | select(.unfix and .flavor != "kmsan").scenario')
check "there are un-fixes to try" test ${#names[@]} -gt 0
for name in "${names[@]}"; do
	check "$name fails un-fixed" fails_unfixed "$name"
done
check "triage drafted from at least four of those logs" test "$(wc -l < "$TMP/drafted")" -ge 4
