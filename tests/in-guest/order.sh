#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# The "order" file, and what it leaves behind.
# shellcheck source=lib.sh
. "$(dirname "$0")/lib.sh"

# How many tasks have each real-time priority, and what this shell may run on.
scheduling() {
	ps -eLo rtprio= | awk '$1 != "-"' | sort | uniq -c
	grep -h Cpus_allowed_list /proc/$$/status /proc/2/status
	for pid in $(pgrep '^kworker/u'); do
		grep -h Cpus_allowed_list "/proc/$pid/status"
	done | sort -u
	cat ../sched/preempt
}

priority_of() {
	echo $(($(ps -o rtprio= "$1" | tr -d -)))
}

before=$(scheduling)
refused order 'first 1' 'the order is free'
refused order 'sideways' 'expected fixed, free'

echo "-- programs and workers are ordered until it is freed"
echo fixed > order
sleep 1000 &
sleeper=$!
echo > settle
usual=$(priority_of $sleeper)
((usual > 0 && $(priority_of "$(pgrep -o '^kworker/u')") == usual))
echo "first $sleeper" > order
(($(priority_of $sleeper) > usual))
echo "last $sleeper" > order
(($(priority_of $sleeper) < usual))
refused order 'first 99999999' 'is not ordered'
echo free > order
[ "$(priority_of $sleeper)" = 0 ]
[ "$(grep Cpus_allowed_list /proc/$sleeper/status)" = "$(grep Cpus_allowed_list /proc/$$/status)" ]
kill $sleeper
diff <(echo "$before") <(scheduling)

echo "-- with --here"
echo 'rxe0 wait' > remove
sed 's/^app: *resume/admin: first\n&/' "$IN_GUEST/../order/early-park.race" > /tmp/first.race
rxerace run --here --repeat 5 "$IN_GUEST/../order/early-park.race"
rxerace run --here --repeat 5 --expect-bug /tmp/first.race
diff <(echo "$before") <(scheduling)

echo "-- a result says when the order could not be had"
echo fixed > order
rxerace run --here "$IN_GUEST/../races/mcast-join-removal.race" | grep 'note: the order was free: task'
echo free > order

echo "-- a killed runner"
# shellcheck disable=SC2016
printf '%s\n' 'killer: first' 'killer: run sh -c "kill -9 $(ps -o ppid= $PPID)"' > /tmp/killer.race
status=0
rxerace run --here /tmp/killer.race || status=$?
[ "$status" = 3 ]
settle
diff <(echo "$before") <(scheduling)
