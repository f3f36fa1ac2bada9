#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# The time for each report, against a stress loop on the same kernel.
# shellcheck source=lib.sh
. "$(dirname "$0")/lib.sh"

MAX_SECONDS=300
CRASHES=5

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

# A crash costs a guest. The scenario's time includes the next one; the loop's does not.
# against_crashes FIGURE SCENARIO LOOP
against_crashes() {
	local kernel=(--flavor kasan --patch "$TOP/tests/races/$2.unfix.patch")
	local spent=0 crashes=0 seconds reports ours

	seconds_each 1 "$2" "${kernel[@]}" > /dev/null
	ours=$(seconds_each 10 "$2" "${kernel[@]}")
	while ((crashes < CRASHES && ${spent%.*} < MAX_SECONDS)); do
		stress "$3" $((MAX_SECONDS - ${spent%.*})) "${kernel[@]}" > "$TMP/line"
		read -r seconds _ reports _ < "$TMP/line"
		spent=$(jq -n "$spent + $seconds")
		crashes=$((crashes + (reports > 0)))
	done
	row "$1, against a stress loop ($crashes reports in ${spent%.*} s)" \
		"$ours" "$(jq -n "$spent / ([$crashes, 1] | max)")" s ""
}

against_crashes "Each reject fault" ucma-reject-unfinished-id reject
against_crashes "Each join against leave" mcast-join-vs-leave join-leave
