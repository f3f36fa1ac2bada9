# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# Sourced by each benchmark. Each prints rows of one Markdown table.
set -eu -o pipefail
export LC_ALL=C

TOP=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
RELEASE=14363ab
TMP=$(mktemp -d)
trap 'rm -rf "$TMP"' EXIT

# Its progress is shown only if it fails.
rxerace() {
	"$TOP/build/rxerace" "$@" 2> "$TMP/progress" && return
	tail -n 20 "$TMP/progress" >&2
	return 1
}

build_release() {
	git -C "$TOP" archive --prefix=release/ "$RELEASE" | tar -x -C "$TMP"
	make -s -C "$TMP/release" -j"$(nproc)" all
}

# row FIGURE MEASURED BASELINE UNIT GOAL
row() {
	awk -v figure="$1" -v a="$2" -v b="$3" -v unit="$4" -v goal="$5" 'BEGIN {
		if (!(a + 0 > 0 && b + 0 > 0)) {
			print "no figure for: " figure > "/dev/stderr"
			exit 1
		}
		printf "| %s | %.3g %s | %.3g %s | %.3g | %s |\n", figure, a, unit, b, unit, a / b, goal
	}'
}

median() {
	jq -s 'sort | (.[(length - 1) / 2 | floor] + .[length / 2 | floor]) / 2'
}

# wall COMMAND...: prints the seconds that it took.
wall() {
	local start=$EPOCHREALTIME

	"$@" > /dev/null
	jq -n "$EPOCHREALTIME - $start"
}

# median_of COUNT COMMAND...: after one more, which warms the cache.
median_of() {
	"${@:2}" > /dev/null
	for _ in $(seq "$1"); do
		"${@:2}"
	done | median
}

# seconds_each RUNS ARGUMENT...: for one run that reproduces the bug.
seconds_each() {
	rxerace run --expect-bug --format json --repeat "$@" | jq '.results[0] | .seconds / .runs'
}

# stress LOOP SECONDS OPTION...: prints seconds, rounds and reports. The shell
# gives each CPU a host thread, which doubles the reports.
stress() {
	rxerace shell --stock-rxe "${@:3}" -- "$TOP/build/stress" "$1" "$2"
}

# The same on our device, with the GID table that resolve-addr-removal gets.
stress_small_table() {
	rxerace shell "${@:3}" -- sh -c 'echo 20 > /sys/module/rdma_rxe/parameters/max_gids && exec "$@"' \
		- "$TOP/build/stress" "$1" "$2"
}
