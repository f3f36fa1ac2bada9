#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# Usage: conventions.sh POST_TWO
# "fail" at a device point fails as a driver would, or is refused.
# shellcheck source=lib.sh
. "$(dirname "$0")/lib.sh"

# failing OPTIONS OPERATION...: those are the only points, and have those names.
failing() {
	echo all > disarm
	echo > trace
	for op in "${@:2}"; do
		echo "$op device:$op $1" > arm
	done
}

# traced EVENT POINT DETAIL
traced() {
	grep -q " $1 $2 $3" trace
}

add() {
	rdma link add rxe0 type rxe netdev rxe0 2>&1
}

cannot_add() {
	if add > /tmp/output; then
		return 1
	fi
	grep "$1" /tmp/output
}

echo "-- NULL"
echo 8 > /sys/module/rdma_rxe/parameters/max_gids
echo 'rxe0 wait' > remove
for value in 5 null; do
	failing fail=$value alloc_hw_port_stats
	cannot_add 'Cannot allocate memory'
	traced fail alloc_hw_port_stats 0
done

echo "-- an errno, and a count"
for op in set_netdev register query_device get_port_immutable enable_driver get_hw_stats; do
	failing fail=33 $op
	cannot_add 'out of domain'
done

echo "-- an error pointer"
failing fail=33 get_dma_mr
add
traced fail get_dma_mr -33
dmesg | grep "Couldn't create ib_mad PD"
failing fail=33
echo 'rxe0 wait' > remove
add

echo "-- a post blames its first request"
failing fail=33 post_send
[ "$("$1")" = 'errno=33 bad_wr=1' ]

echo "-- closing a file destroys its objects"
failing fail=33 destroy_qp destroy_srq destroy_cq dealloc_pd
"$1"
for op in destroy_qp destroy_srq destroy_cq dealloc_pd; do
	traced refused $op "cannot fail: .* own destroy command"
done
lacks ' fail [a-z_]+ -33' < trace

echo "-- the kernel's objects are destroyed"
failing fail=33 destroy_qp destroy_cq dereg_mr dealloc_pd
echo 'rxe0 wait' > remove
for op in destroy_qp destroy_cq dereg_mr dealloc_pd; do
	traced refused $op "cannot fail: .* own destroy command"
done

echo "-- what no driver could do"
failing fail=33
refused arm 'p device:get_link_layer fail=5' 'no way to report'
refused arm 'p device:dealloc_ucontext fail=5' 'no way to report'
refused arm 'p return device:alloc_pd fail=5' 'would leak'
for op in alloc_pd poll_cq reg_user_mr $(grep -o rereg_user_mr device_points || true); do
	refused arm "p device:$op fail=null" 'not with NULL'
done

echo "-- each of this kernel's operations has a known convention"
for target in $(< device_points); do
	if echo "p $target fail=5" 2> /dev/null > arm; then
		echo p > disarm
	else
		grep 'no way to report' error
	fi
done
kernel_is_silent
