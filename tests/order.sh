#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# Tasks that wake together run in one order. Each scenario here goes two ways without that.
# shellcheck source=lib.sh
. "$(dirname "$0")/lib.sh"
cd "$TOP/tests/order" || exit

RUNS=${ORDER_RUNS:-50}

# with_rank STEP: early-park.race, with that step before its resume.
with_rank() {
	sed "s/^app: *resume/$1\n&/" early-park.race > "$TMP/ranked.race"
}

one_transcript() {
	rx 0 run --repeat "$RUNS" --format json "$@" . ../guest/ranks.race
	all_are clean "$RUNS"
	holds 'all(.results[]; (.transcripts | length) == 1 and .run.why_free == null)'
}

# overtakes STEP OPTION...
overtakes() {
	with_rank "$1"
	rx 0 run --expect-bug --repeat "$RUNS" --format json "${@:2}" "$TMP/ranked.race"
	all_are reproduced "$RUNS"
}

# policy_is DECLARATION NUMBER: of a program that a step starts. 1 is SCHED_FIFO.
policy_is() {
	printf '%s\nfile grep\napp: run grep -qE "^policy +: +%s$" /proc/self/sched -> ok\n' "$1" "$2" > "$TMP/policy.race"
	rx 0 run "$TMP/policy.race"
}

ranks_need_an_order() {
	with_rank 'admin: first'
	echo 'ORDER Free' >> "$TMP/ranked.race"
	rx 2 check "$TMP/ranked.race"
	grep -q "ranked.race:9: 'first' means nothing with 'order free'" "$TMP/err"
}

check "one transcript on one CPU" one_transcript --cpus 1
check "one transcript on two CPUs" one_transcript
check "a task that is first takes over at the unlock" overtakes 'admin: first'
check "a task that is last gives way there" overtakes 'app: last' --cpus 1
check "a rank on 6.1" overtakes 'admin: first' --kernel debian-6.1
check "a program that a step starts is ordered" policy_is '' 1
check "it is not with 'order free'" policy_is 'order free' 0
check "a rank with 'order free' is refused" ranks_need_an_order
check "the order through debugfs and --here, and after a killed runner" \
	guest_shell -- bash "$TOP/tests/in-guest/order.sh"
