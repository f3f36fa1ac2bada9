#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# Traffic with nothing armed, on our device and on stock rxe.
# shellcheck source=lib.sh
. "$(dirname "$0")/lib.sh"

# In turns, and in fresh guests, because guests differ more than samples do.
for _ in $(seq 30); do
	rxerace shell -- bash "$TOP/bench/in-guest/perftest.sh" >> "$TMP/ours"
	rxerace shell --stock-rxe -- bash "$TOP/bench/in-guest/perftest.sh" >> "$TMP/stock"
done

# estimate PROGRAM FILE: prints the mean, and the square of its standard error.
estimate() {
	awk -v program="$1" '$1 == program { n++; sum += $2; squares += $2 ^ 2 }
		END { print sum / n, (squares - sum ^ 2 / n) / (n - 1) / n }' "$TMP/$2"
}

# compare PROGRAM UNIT. The noise is two standard errors of the difference.
compare() {
	local ours ours_variance stock stock_variance noise

	read -r ours ours_variance < <(estimate "$1" ours)
	read -r stock stock_variance < <(estimate "$1" stock)
	noise=$(jq -n "200 * ($ours_variance + $stock_variance | sqrt) / $stock | round")
	row "\`$1\`, against stock rxe" "$ours" "$stock" "$2" "within 3%, or the noise: $noise%"
}

compare ib_send_bw MB/s
compare ib_send_lat us
