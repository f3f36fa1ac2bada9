#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# One repeat, against only adding and removing a device.
# shellcheck source=lib.sh
. "$(dirname "$0")/lib.sh"

ms_each_run() {
	seconds_each "$@" | jq '. * 1000'
}

ms_each_round() {
	"$1" churn 4 --tcg single | awk '{ print $1 / $2 * 1000 }'
}

{
	echo 'needs rdma_rxe'
	cat "$TOP/tests/races/resolve-addr-removal.race"
} > "$TMP/full.race"

# In turns, so that a drift in the host's speed falls on all alike.
for _ in $(seq 7); do
	ms_each_run 200 resolve-addr-removal >> "$TMP/ours"
	ms_each_round stress >> "$TMP/bare"
	ms_each_run 100 "$TMP/full.race" >> "$TMP/ours-full"
	ms_each_round stress_small_table >> "$TMP/bare-small"
done

# compare FIGURE MEASURED BASELINE GOAL
compare() {
	row "$1" "$(median < "$TMP/$2")" "$(median < "$TMP/$3")" ms "$4"
}

compare "One repeat, against adding and removing a device on stock rxe" ours bare "at most 1.15"
compare "The same, both with the full GID table" ours-full bare ""
compare "The same, both with the small GID table" ours bare-small ""
