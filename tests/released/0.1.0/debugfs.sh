#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# Runs in a guest. Uses each debugfs file, command and option of 0.1.0, and
# then lists what the engine offers.
set -eE -o pipefail
trap 'echo "failed at line $LINENO: $BASH_COMMAND; the engine last said: $(cat error)" >&2' ERR
cd /sys/kernel/debug/rxerace

query_port() {
	cat /sys/class/infiniband/rxe0/ports/1/state > /dev/null 2>&1
}

fails() {
	if "$@" 2> /dev/null; then
		return 1
	fi
}

to_file() {
	echo "${*:2}" > "$1"
}

to_control() {
	echo "$*" >&3
}

# traced EVENT POINT
traced() {
	grep -qE "^([0-9]+ ){4}[^ ]+ $1 $2" trace
}

# commands SEND: the commands, by way of to_file or to_control.
commands() {
	local send=$1 pid

	echo > trace
	$send arm query device:query_port park device=rxe0 hit=1 deadline=600000
	(exec 3>&-; query_port) &
	$send settle
	grep -qx 'query device:query_port park hits=1' points
	grep -qxE '[0-9]+ query sleeping' parked
	read -r pid _ < parked
	$send release "$pid"
	wait $!
	$send disarm query
	traced park query
	traced resume query

	$send arm held workqueue:rdma_cm
	$send settle 60000 quick
	grep -q ' held ' parked
	$send disarm all
	$send drain rdma_cm
	$send check ib_query_port
	fails "$send" check no_such_function
	$send mark a note
	traced mark '.*a note'

	$send remove rxe0 wait
	fails grep -q rxe0 devices
	rdma link add rxe0 type rxe netdev rxe0
	grep -qx 'rxe0 present' devices
	traced removing '.*rxe0'
	traced removed '.*rxe0'
	traced added '.*rxe0'
}

echo 8 > /sys/module/rdma_rxe/parameters/max_gids
commands to_file
grep -q no_such_function error
exec 3<> control
commands to_control
fails to_control check no_such_function
grep -q no_such_function <&3

# The function tracer is slow to start and stop, so this is done only once.
echo ib_core > record
query_port
grep -qE '^[0-9]+ user sleepable ib_core:ib_query_port [^ ]+ [^ ]+$' <(cat calls)
to_control record off

to_control prepare return ib_query_port
to_control arm owned device:query_port trace
grep -q '^owned ' points
exec 3>&-
fails grep -q . points

echo "seen return ib_core:ib_query_port trace under=vfs_read from=state_show task=$$ not_task=2" > arm
echo 'brief device:query_port deadline=50' > arm
echo 'later no_such_module:f' > arm
query_port
traced pass seen
traced timeout brief
grep -qx 'seen return ib_core:ib_query_port trace hits=1' points
grep -qx 'later no_such_module:f park hits=0 pending' points
echo all > disarm

echo 'broken device:query_port fail=5' > arm
fails query_port
traced fail broken
echo all > disarm
echo 'absent ib_device_get_by_index fail=null' > arm
fails rdma link delete rxe0
traced fail absent
echo all > disarm

echo 'gone device:query_port remove=rxe0 hit=1' > arm
query_port || true
echo > settle
traced remove gone
fails grep -q rxe0 devices
rdma link add rxe0 type rxe netdev rxe0
echo rxe0 > remove
echo > settle
fails grep -q rxe0 devices
grep -qx 0 overflows

stat -c 'file %n %a' -- *
sed 's/^/feature /' features
sed 's/^/point /' device_points
