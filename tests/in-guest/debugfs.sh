#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# Each file of the engine's, with echo and cat.
# shellcheck source=lib.sh
. "$(dirname "$0")/lib.sh"

echo "-- features"
grep -qx device_points features
grep -qx device:post_send device_points
grep -qx 'rxe0 present' devices
(($(cat /proc/sys/kernel/tainted) & 1 << 18))

echo "-- release is per waiter"
echo > trace
echo 'query device:query_port' > arm
query_port > /tmp/first &
query_port > /tmp/second &
settle
[ "$(wc -l < parked)" = 2 ]
grep -q '^query device:query_port park hits=2' points
read -r pid _ < parked
echo "$pid" > release
[ "$(wc -l < parked)" = 1 ]
refused release "$pid" 'is not parked'
echo query > disarm
wait
grep -q ACTIVE /tmp/first
grep -q ACTIVE /tmp/second

echo "-- the trace has order, CPU, task and point"
echo 'a note' > mark
[ "$(awk '{ printf "%s ", $6 }' trace)" = 'park park resume resume mark ' ]
grep -qE "^[0-9]+ [0-9]+ [0-9]+ $pid cat park query sleeping$" trace
sort -nc trace

echo "-- a park has a deadline"
echo 'brief device:query_port deadline=50' > arm
query_port
grep -q 'timeout brief not released in 50 ms' trace
echo all > disarm

echo "-- points die with their control file"
exec 3<> control
echo 'arm owned device:query_port' >&3
(exec 3>&-; query_port) &
settle
grep -q owned parked
exec 3>&-
wait
[ -z "$(cat points parked)" ]

echo "-- points that cannot be had"
refused arm 'p cma_iboe_join_multicast' 'may be inlined'
refused arm 'p type_show' ambiguous
refused arm 'p __switch_to' 'cannot be probed safely'
refused arm 'p do_int3' 'cannot be probed safely'
refused arm 'p rxerace_hit' 'no function'
refused arm 'p ucma_write.cold' 'part of a function'
refused arm 'p device:no_such_op' 'no provider .* has a device point'
refused arm 'p device:dealloc_driver fail=5' 'cannot be made to fail'
refused arm 'p ucma_write hit=0' 'bad value'
refused check do_int3 'cannot be probed safely'
refused remove nothing 'no device'
echo 'p no_such_module:f' > arm
grep -q pending points
refused arm 'p ucma_write' 'already armed'
echo p > disarm

echo "-- points on what the engine itself calls"
echo 'lock _raw_spin_lock trace hit=3' > arm
echo 'back return mutex_unlock trace hit=3' > arm
query_port
grep -q 'pass lock entry' trace
grep -q 'pass back return' trace
echo all > disarm

echo "-- a task that keeps running is named"
settle
while :; do :; done &
refused settle 200 "task $! .* keeps running"
kill $!

echo "-- a wait for Tasks RCU is waited for"
mount -t tracefs none /sys/kernel/tracing
tracer=/sys/kernel/tracing/instances/test
mkdir $tracer
echo ucma_write > $tracer/set_ftrace_filter
echo function > $tracer/current_tracer
{ echo nop > $tracer/current_tracer && : > /tmp/stopped; } &
settle
[ -e /tmp/stopped ]
rmdir $tracer

echo "-- only root"
chmod 755 /sys/kernel/debug
for file in *; do
	setpriv --reuid 1000 sh -c "! cat $file && ! echo all > $file" 2> /dev/null
done

echo "-- a command needs CAP_SYS_ADMIN, even on a file that root opened"
for file in arm check control disarm drain mark record release remove settle; do
	for who in --reuid=1000 --bounding-set=-sys_admin; do
		if setpriv $who dd status=none <<< 'mark intruder' > $file 2> /tmp/refusal; then
			echo "$file took a command after setpriv $who"
			exit 1
		fi
		grep -q 'Operation not permitted' /tmp/refusal
	done
done
lacks intruder < trace

echo "-- a smaller GID table"
gids=(/sys/class/infiniband/rxe0/ports/1/gids/*)
[ ${#gids[@]} -gt 8 ]
echo 8 > /sys/module/rdma_rxe/parameters/max_gids
echo 'rxe0 wait' > remove
rdma link add rxe0 type rxe netdev rxe0
gids=(/sys/class/infiniband/rxe0/ports/1/gids/*)
[ ${#gids[@]} = 8 ]

echo "-- removal and unloading"
echo 'rxe0 wait' > remove
[ -z "$(cat devices)" ]
echo 'left return ucma_write' > arm
cd /
rmmod rdma_rxe rxerace
kernel_is_silent
