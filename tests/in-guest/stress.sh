#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# Usage: stress.sh PROGRAM OPERATIONS, on a KASAN kernel with kmemleak=on.
# shellcheck source=lib.sh
. "$(dirname "$0")/lib.sh"

# kmemleak reports an object that is 5 seconds old, once two scans have found it
# unchanged.
leaks() {
	sleep 6
	for _ in 1 2 3; do
		echo scan > /sys/kernel/debug/kmemleak
	done
	cat /sys/kernel/debug/kmemleak
}

# A leak of a module that has gone has no names in its stack. So excuse what the
# boot lost, while ours would still be named, and count every leak after that.
leaks | lacks 'rxerace|rdma_rxe'
echo clear > /sys/kernel/debug/kmemleak

modules=/run/rxerace/lib/modules
echo 'rxe0 wait' > remove
cd /
ENGINE_KO=$modules/rxerace.ko \
	DEVICE_KO=$modules/$(uname -r)/kernel/drivers/infiniband/sw/rxe/rdma_rxe.ko \
	"$1" 1 "$2"
echo all > /sys/kernel/debug/rxerace/disarm
echo > /sys/kernel/debug/rxerace/settle
rmmod rdma_rxe rxerace

leaks | lacks .
kernel_is_silent
grep -q 'debug_locks: *1' /proc/lockdep_stats
