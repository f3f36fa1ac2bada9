#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# The newest and the oldest kernel in Debian's archive.
# shellcheck source=../lib.sh
. "$(dirname "$0")/../lib.sh"

# Linux 6.1's rxe has no atomic write, no re-registration and no workqueue, and
# it refuses some attributes. Its SMC cannot find an rxe device.
NOT_IN_6_1='smc|verbs-atomic-write|verbs-reregister|verbs-late-completions|verbs-attributes'

# operations_work KERNEL [PATTERN OF TESTS TO LEAVE OUT]
operations_work() {
	local scenarios

	mapfile -t scenarios < <(printf '%s\n' "$TOP"/tests/guest/*.race | grep -vE "/(${2:-})\.race$")
	rx 0 run --kernel "$1" --format json "${scenarios[@]}"
	all_are clean 1
}

check "the resolve warning on newest" \
	rx 0 run --kernel newest --expect-bug --repeat 100 resolve-addr-removal resolve-addr-removal-rds
check "the resolve warning on Debian 13's kernel" \
	rx 0 run --kernel debian-13 --expect-bug --repeat 100 resolve-addr-removal resolve-addr-removal-rds
check "each operation on newest" operations_work newest
check "each operation on 6.1" operations_work debian-6.1 "$NOT_IN_6_1"
