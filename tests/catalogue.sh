#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# Choosing scenarios by area, and listing them.
# shellcheck source=lib.sh
. "$(dirname "$0")/lib.sh"

mkdir "$TMP/own"
printf '%s\n' 'title Made' 'area CM' 'fix 0123456789abcdef ("RDMA/cma: Mend it")' \
	'bug KASAN: use-after-free Read in f' 'app: create id tcp' > "$TMP/own/create.race"
printf '%s\n' 'title Opened' 'area uverbs' 'bug WARNING in f' 'device r0 192.0.2.1/24' \
	'app: context c r0' > "$TMP/own/open.race"

lists_area_fix_and_flavor() {
	rx 0 list "$TMP/own"
	diff - "$TMP/out" <<- EOF
		create  CM      0123456789ab  kasan  Made
		open    uverbs  open          stock  Opened
	EOF
	rx 0 list --format json "$TMP/own/create.race"
	holds '.scenarios[0].commit == "0123456789abcdef (\"RDMA/cma: Mend it\")"'
}

chooses_by_area() {
	rx 0 list --area cm --format json "$TMP/own"
	holds '[.scenarios[].scenario] == ["create"]'
	rx 0 run --area uverbs --format json "$TMP/own"
	holds '[.results[].scenario] == ["open"]'
	rx 2 run --area cm --area uverb "$TMP/own"
	grep -q "no scenario is in the area 'uverb'; the areas are CM, uverbs" "$TMP/err"
}

shipped_are_described() {
	rx 0 list --format json "$TOP"/tests/{races,workloads}
	holds 'all(.scenarios[]; .area != "" and .title != "" and (.commit != "" or (.unfix | not)))'
}

check "list shows each scenario's area, fix and flavor" lists_area_fix_and_flavor
check "--area chooses scenarios, and refuses a misspelt one" chooses_by_area
check "each shipped scenario has its area, and each un-fix its commit" shipped_are_described
