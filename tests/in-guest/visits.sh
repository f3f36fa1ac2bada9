#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# Usage: visits.sh CASE
# Points ignore a task that is inside the engine, and nothing else.
# shellcheck source=lib.sh
. "$(dirname "$0")/lib.sh"

# hits POINT
hits() {
	sed -n "s/^$1 .* hits=//p" points
}

# await COUNT PATTERN FILE, where the guest cannot settle.
await() {
	local deadline=$((SECONDS + 120))

	until (($(grep -cE "$2" "$3" || true) >= $1)); do
		((SECONDS < deadline))
	done
}

# Reading the calls names each function under the mutex.
calls() {
	echo rdma_rxe > record
	query_port
	echo 'inside sprint_symbol_no_offset trace' > arm
	echo 'outside vfs_read trace' > arm
	grep -q rxe_query_port calls
	(($(hits outside) > 0))
	[ "$(hits inside)" = 0 ]
}

# The device's module hands over its sites under the mutex.
sites() {
	local under=under=rdma_rxe:rxerace_rdma_link_register

	echo 'rxe0 wait' > remove
	rmmod rdma_rxe
	echo "inside return mutex_lock $under trace" > arm
	echo "outside down_write under=rdma_link_register trace" > arm
	modprobe rdma_rxe
	(($(hits outside) > 0))
	[ "$(hits inside)" = 0 ]
}

# Unloading disarms the first point, and so passes the second under the mutex.
unload() {
	echo 'rxe0 wait' > remove
	rmmod rdma_rxe
	echo 'first ucma_write' > arm
	echo 'second unregister_kprobe deadline=3600000' > arm
	cd /
	timeout -s KILL 60 rmmod rxerace
}

# With every slot taken, the control file is closed with no visit of its own.
crowd() {
	exec 3<> control
	echo 'arm crowd device:query_port deadline=3600000' >&3
	echo 'arm probed ucma_write' >&3
	echo 'inside unregister_kprobe trace' > arm
	for _ in {1..128}; do
		(exec 3>&-; read -r < /sys/class/infiniband/rxe0/ports/1/state) &
	done
	await 128 ' park crowd ' trace
	exec 3>&-
	wait
	[ "$(hits inside)" = 0 ]
}

# A softirq spins on CPU 1, on the stack that the timer's interrupts then use.
nested() {
	taskset -pc 0 $$
	ip link set lo up
	exec 3<> control
	# Registering a probe waits for RCU, which the spin would hold up.
	echo 'prepare update_process_times' >&3
	echo 'soft ip_rcv hit=1' > arm
	taskset -c 1 bash -c 'echo > /dev/udp/127.0.0.1/9' &
	await 1 'soft spinning' parked
	echo 'hard update_process_times trace' > arm
	await 1 '^[0-9]+ [0-9]+ 1 .* (pass hard|timeout soft) ' trace
	echo all > disarm
	wait
	lacks ' timeout soft ' < trace
}

"$1"
kernel_is_silent
