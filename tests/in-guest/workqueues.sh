#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# Holding and draining workqueues, from each CPU and while they are destroyed.
# shellcheck source=lib.sh
. "$(dirname "$0")/lib.sh"

echo "-- a hold covers the items of every CPU"
echo 'held workqueue:infiniband' > arm
settle
echo 'seen ib_cache_event_task trace' > arm
taskset 1 ip link set rxe0 down
taskset 2 ip link set rxe0 up
taskset 2 ip link set rxe0 down
taskset 1 ip link set rxe0 up
settle
grep -q '^seen .* hits=0' points
echo held > disarm
echo infiniband > drain
grep -q '^seen .* hits=[1-9]' points
echo all > disarm

echo "-- a queue gets its width back"
width=/sys/bus/workqueue/devices/ib-comp-unb-wq/max_active
before=$(< $width)
((before > 1))
echo 'first workqueue:ib-comp-unb-wq' > arm
echo 'second workqueue:ib-comp-unb-wq' > arm
settle
(($(< $width) == 1))
echo all > disarm
echo ib-comp-unb-wq > drain
(($(< $width) == before))

echo "-- a drain can be killed, and outlasts its queue"
echo 'held workqueue:ib_mad1' > arm
echo ib_mad1 > drain &
killed=$!
echo ib_mad1 > drain &
waiting=$!
settle
kill $killed
wait $killed && exit 1
echo rxe0 > remove
settle
kill -0 $waiting
echo held > disarm
wait $waiting
settle
refused drain ib_mad1 'no workqueue'

cd /
rmmod rdma_rxe rxerace
kernel_is_silent
