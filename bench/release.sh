#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# What a repeat costs beside the first release's, and what slab poisoning would add.
# shellcheck source=lib.sh
. "$(dirname "$0")/lib.sh"

# ms_each_run PROGRAM OPTION...: without the one audit that follows all the runs.
ms_each_run() {
	"$1" run resolve-addr-removal --expect-bug --format json --repeat 200 "${@:2}" 2> "$TMP/progress" |
		jq '.results[0] | (.seconds - (.audit_seconds // 0)) / .runs * 1000'
}

build_release

# In turns, so that a drift in the host's speed falls on all alike.
for _ in $(seq 9); do
	ms_each_run "$TOP/build/rxerace" >> "$TMP/ours"
	ms_each_run "$TMP/release/build/rxerace" >> "$TMP/released"
	ms_each_run "$TOP/build/rxerace" --append slub_debug=P >> "$TMP/poisoned"
done

row "One repeat, against one at $RELEASE" "$(median < "$TMP/ours")" "$(median < "$TMP/released")" ms "at most 1.1"
row "One repeat with slab poisoning, against one without" "$(median < "$TMP/poisoned")" "$(median < "$TMP/ours")" ms ""
