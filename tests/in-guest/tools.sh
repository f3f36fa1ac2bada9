#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# The usual RDMA tools, unchanged, on our device.
# shellcheck source=lib.sh
. "$(dirname "$0")/lib.sh"

# An ordinary root, as udevadm and blktests need, with the host's files read-only.
[ / -ef /proc/1/root ]
[ "$(stat -f -c %T /sys/kernel/config)" = configfs ]
[ ! -w /usr ]
# Both a user and the kernel can load modules; a VLAN's is loaded on demand.
modprobe veth
ip link add d1 type dummy
ip link add link d1 name d1.5 type vlan id 5
ip link delete d1

grep -qx device_points features
ip link add d0 type dummy
ip address add 192.0.2.1/24 dev d0
ip link set d0 up
rdma link add r0 type rxe netdev d0
settle
ibv_devinfo -d r0 | grep PORT_ACTIVE

rping -s -a 192.0.2.1 -C 3 -V &
settle
rping -c -a 192.0.2.1 -C 3 -V -v | grep rdma-ping-2
wait $!

ib_send_bw -d r0 -F -n 50 -s 4096 > /dev/null &
settle
ib_send_bw -d r0 -F -n 50 -s 4096 192.0.2.1 | grep -E '^ +4096 +50 '
wait $!
rdma link delete r0

rxerace run --here --expect-bug resolve-addr-removal > /dev/null
rxerace run --here mcast-join-removal alloc-pd-removal > /dev/null
[ "$(ls /sys/class/infiniband)" = rxe0 ]
[ ! -e /sys/class/net/r0 ]
