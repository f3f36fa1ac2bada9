#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# Ten times the work, against the work once.
# shellcheck source=lib.sh
. "$(dirname "$0")/lib.sh"

seconds() {
	rxerace run --format json "$@" | jq '.results[0].seconds'
}

steps() {
	{
		echo 'app: create id tcp'
		seq "$1" | sed 's/.*/app: reject id -> EINVAL/'
	} > "$TMP/steps.race"
	seconds "$TMP/steps.race"
}

# Racing a step that finds nothing, so that no time goes to shrinking.
places() {
	rxerace explore verbs --with 'show r0' --format json "$@" |
		jq -r '"\(.seconds) \(.counts.clean)"'
}

memory() {
	rxerace shell -- bash "$TOP/bench/in-guest/memory.sh" "$1"
}

row "5000 steps, against 500" "$(steps 5000)" "$(steps 500)" s "at most 11"
row "1000 repeats, against 100" "$(seconds --expect-bug --repeat 1000 resolve-addr-removal)" \
	"$(seconds --expect-bug --repeat 100 resolve-addr-removal)" s "at most 11"

places --shard 1/100 > /dev/null
read -r all_seconds all < <(places)
read -r few_seconds few < <(places --shard 1/10)
row "$all places, against $few" "$all_seconds" "$few_seconds" s "at most $(jq -n "11 * $all / $few | floor / 10")"

read -r peak_many slab_many < <(memory 1000)
read -r peak_few slab_few < <(memory 100)
row "Our memory after 1000 repeats, against 100" "$peak_many" "$peak_few" MB flat
row "The kernel's slab after 1000 repeats, against 100" "$slab_many" "$slab_few" MB flat
