#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# Usage: explore-unfixed.sh [SEQUENCE...]
# explore finds bugs that were put back, from sequences with no points. Each
# in tests/unfixed is named for its bug's scenario, and titled with the steps to
# race against it.
# shellcheck source=../lib.sh
. "$(dirname "$0")/../lib.sh"

finds() {
	local name with

	name=$(basename "$1" .race)
	mapfile -t with < <(sed -n 's/^title *//p' "$1" | tr ';' '\n' | sed 's/^ */--with=/')
	rx 1 explore "$1" "${with[@]}" --first --flavor kasan --patch "$TOP/tests/races/$name.unfix.patch" \
		--format json --out "$TMP/$name"
	"$RXERACE" triage --format json "$TMP/$name/$name-1/console.log" | jq -e ".scenarios[0] == \"$name\""
	holds '.findings[0].reproduced == 20'
}

(($#)) || set -- "$TOP"/tests/unfixed/*.race
for sequence; do
	check "explore finds $(basename "$sequence" .race)" finds "$sequence"
done
