#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# The time for each report, against a stress loop on the same kernel.
# shellcheck source=lib.sh
. "$(dirname "$0")/lib.sh"

MAX_SECONDS=300
MAX_CRASHES=10

# against_warnings FIGURE FILE GOAL
against_warnings() {
	local seconds reports

	read -r seconds reports < <(awk '{ s += $1; r += $3 } END { print s, r }' "$TMP/$2")
	row "$1 ($reports reports in ${seconds%.*} s)" \
		"$(median < "$TMP/ours")" "$(jq -n "$seconds / $reports")" s "$3"
}

# In turns, so that a drift in the host's speed falls on all alike.
for _ in $(seq 5); do
	seconds_each 200 resolve-addr-removal >> "$TMP/ours"
	stress resolve 20 >> "$TMP/stock"
	stress_small_table resolve 10 >> "$TMP/small"
done
against_warnings "Each resolve warning, against a stress loop on stock rxe" stock "at most 0.083"
against_warnings "The same, with the small GID table for the loop too" small ""

# until_crash LOOP SECONDS OPTION...: prints how long it ran, by the kernel's clock.
until_crash() {
	stress "$@" --append 'kasan.fault=panic' > /dev/null 2>&1 && return 1
	awk -F '[][]' '/the loop begins/ { start = $2 }
		start && /BUG:|Oops:/ { print $2 - start; found = 1; exit }
		END { exit !found }' "$TMP/progress"
}

names_the_bug() {
	"$TOP/build/rxerace" triage --format json "$TMP/progress" 2> /dev/null |
		jq -e ".scenarios[0] == \"$1\"" > /dev/null
}

# A crash costs a guest. The scenario's time includes the next one; the loop's does not.
# against_crashes FIGURE SCENARIO LOOP
against_crashes() {
	local kernel=(--flavor kasan --patch "$TOP/tests/races/$2.unfix.patch")
	local spent=0 crashes=0 named=0 seconds ours

	seconds_each 1 "$2" "${kernel[@]}" > /dev/null
	ours=$(seconds_each 10 "$2" "${kernel[@]}")
	while ((crashes < MAX_CRASHES)) &&
		seconds=$(until_crash "$3" $((MAX_SECONDS - ${spent%.*})) "${kernel[@]}"); do
		spent=$(jq -n "$spent + $seconds")
		crashes=$((crashes + 1))
		names_the_bug "$2" && named=$((named + 1))
	done
	((crashes == MAX_CRASHES)) || spent=$MAX_SECONDS
	row "$1, against a stress loop ($crashes crashes, $named with the bug's title)" \
		"$ours" "$(jq -n "$spent / ([$crashes, 1] | max)")" s ""
}

against_crashes "Each reject fault" ucma-reject-unfinished-id reject
against_crashes "Each join against leave" mcast-join-vs-leave join-leave
