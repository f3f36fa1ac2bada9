#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# What a place costs. The sweep finds nothing, so no time goes to shrinking.
# shellcheck source=lib.sh
. "$(dirname "$0")/lib.sh"

WORKLOAD=listen

# sweep PROGRAM OPTION...: prints its seconds, places and runs. A small shard warms the cache.
sweep() {
	"$1" explore $WORKLOAD "${@:2}" --shard 1/100 > /dev/null 2> "$TMP/progress"
	"$1" explore $WORKLOAD --format json "${@:2}" 2> "$TMP/progress" |
		jq -r '"\(.seconds) \(.counts.clean) \([.places[] | select(.outcome == "clean") | .runs // 1] | add)"'
}

ms_each() {
	jq -n "$1 / $2 * 1000"
}

build_release
read -r old_seconds old_places _ < <(sweep "$TMP/release/build/rxerace")
read -r seconds places runs < <(sweep "$TOP/build/rxerace")
old=$(ms_each "$old_seconds" "$old_places")
row "A place in both orders, against one at $RELEASE" "$(ms_each "$seconds" "$places")" "$old" ms ""
row "A place in one order, against one at $RELEASE" "$(ms_each "$seconds" "$runs")" "$old" ms "at most 0.33"

repeat=$(rxerace run $WORKLOAD --flavor kasan --repeat 50 --format json |
	jq '.results[0] | (.seconds - .audit_seconds) / .runs * 1000')
read -r seconds places runs < <(sweep "$TOP/build/rxerace" --flavor kasan --shard 1/2)
row "On KASAN, a place in both orders, against a repeat" "$(ms_each "$seconds" "$places")" "$repeat" ms ""
row "On KASAN, a place in one order, against a repeat" "$(ms_each "$seconds" "$runs")" "$repeat" ms "at most 1.5"

WORKLOAD=verbs
read -r one _ < <(sweep "$TOP/build/rxerace" --with 'show r0')
read -r two _ < <(sweep "$TOP/build/rxerace" --with 'show r0' -j 2)
row "A sweep with -j 1, against -j 2" "$one" "$two" s "at least 1.7"
