#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# The newest and the oldest kernel in Debian's archive.
# shellcheck source=../lib.sh
. "$(dirname "$0")/../lib.sh"

operations_work() {
	rx 0 run --kernel "$1" --format json "$TOP/tests/guest"
	all_are clean 1
}

check "the resolve warning on newest" \
	rx 0 run --kernel newest --expect-bug --repeat 100 resolve-addr-removal resolve-addr-removal-rds
check "each operation on newest" operations_work newest
check "each operation on 6.1" operations_work debian-6.1
