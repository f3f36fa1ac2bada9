#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# What restoring a saved guest gains over booting one.
# shellcheck source=lib.sh
. "$(dirname "$0")/lib.sh"

warning=(wall rxerace run --expect-bug resolve-addr-removal)
row "A warm run with its audit, against a cold boot" \
	"$(median_of 5 "${warning[@]}")" "$(median_of 3 "${warning[@]}" --cold)" s "at most 0.2"

# next_run REPEATS OPTION...: what each run after the first adds to the command.
next_run() {
	local crash=(wall rxerace run --expect-bug ucma-reject-unfinished-id --unfix --flavor kasan "${@:2}")
	local one

	one=$(median_of 1 "${crash[@]}")
	jq -n "($("${crash[@]}" --repeat $(($1 + 1))) - $one) / $1"
}

row "A repeat after a crash, against a cold boot" "$(next_run 10)" "$(next_run 2 --cold)" s "at most 0.25"
