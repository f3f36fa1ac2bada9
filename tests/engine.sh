#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# What the engine must never do by itself: fail as no driver could, or stop a
# task that is inside it.
# shellcheck source=lib.sh
. "$(dirname "$0")/lib.sh"

in_guest() {
	guest_shell -- bash "$TOP/tests/in-guest/$1" "${@:2}"
}

is_clean() {
	rx 0 run --format json "$TOP/tests/engine/$1.race"
	all_are clean 1
}

# is_not_failed SCENARIO REASON
is_not_failed() {
	rx 3 run --format json "$TOP/tests/engine/$1.race"
	all_are missed 1
	holds "any(.results[0].run.problems[]; .text | test(\"cannot fail: .*$2\"))"
}

# No program can make rxe's receive operations run.
posts_set_bad_wr() {
	awk -f "$TOP/driver/device/ops.awk" "$KERNEL_SOURCE"/drivers/infiniband/sw/rxe/*.c \
		"$KERNEL_SOURCE/include/rdma/ib_verbs.h" > "$TMP/ops"
	[ "$(grep -F '*a3 = a2' "$TMP/ops" | cut -d , -f 2 | sort | xargs)" = \
		'post_recv post_send post_srq_recv' ]
}

takes_mutex_in_one_place() {
	cd "$TOP/driver"
	[ "$(grep -rlE 'mutex_[a-z_]*lock[a-z_]*\(&rxerace_mutex' .)" = ./engine/lock.c ]
}

check "each operation fails by its own convention" \
	in_guest conventions.sh "$TOP/build/programs/post-two"
check "each post that fails names a request" posts_set_bad_wr
check "a program's destroy command can fail" is_clean destroy-fails
check "the detach at a close cannot fail" is_not_failed detach-at-close detach
check "a drain cannot fail" is_not_failed drain drain
check "the mutex is taken only in a visit" takes_mutex_in_one_place
check "no point stops a reader of the calls" in_guest visits.sh calls
check "no point stops the device's module in the engine" in_guest visits.sh sites
check "no point stops the engine's unloading" in_guest visits.sh unload
check "no point stops a close that found no slot" in_guest visits.sh crowd
check "a hard interrupt over a softirq has its own visit" in_guest visits.sh nested
check "workqueues that are not ordered" in_guest workqueues.sh
check "a recording can be paused" in_guest record.sh
