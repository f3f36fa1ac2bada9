#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# Each verdict, from a scenario that is made to get it.
# shellcheck source=lib.sh
. "$(dirname "$0")/lib.sh"
cd "$TOP/tests/controls" || exit

# gives NAME STATUS VERDICT [LINE PATTERN]
gives() {
	rx "$2" run --format json "$1.race"
	all_are "$3" 1
	[ $# = 3 ] || holds "any(.results[0].run.problems[]; .line == $4 and (.text | test(\"$5\")))"
}

window_gone() {
	gives window-gone 0 clean
	holds '.results[0].notes[0] | test("window at line 4 is gone")'
}

timer_cancelled() {
	gives timer-cancelled 0 clean
	holds '.results[0].notes[0] | test("window at line 5 is gone")'
}

schedule_goes_on() {
	gives wrong-errno 1 unexpected 6 'expected ENOENT, got EINVAL'
	holds '.results[0].run.steps[-1] | .line == 7 and .as_written'
}

others_still_run() {
	rx 3 run absent-function.race mcast-join-removal
	grep -q "absent-function.race:2: this kernel has no function 'no_such_function'" "$TMP/out"
	grep -q '^mcast-join-removal: clean' "$TMP/out"
}

stuck_actor() {
	gives stuck 1 hung
	holds '.results[0].run | (.stuck[0].stack | index("_destroy_id")) and (.tasks | test("kthreadd"))'
	holds '.results[0].reports == []'
}

hang_of_the_kernels_own() {
	rx 0 run --expect-bug --stock-rxe --format json delete-while-registering.race
	holds '.results[0].run | .bug == "INFO: task hung in netdev_run_todo" and
		(.stuck[1].stack | index("disable_device"))'
	rx 0 run delete-while-registering.race --patch delete-while-registering.fix.patch
}

dead_guest() {
	rx 1 run --format json --repeat 2 panic.race
	all_are unexpected 2
	holds '.results[0].run | (.bug | test("kernel panic")) and .steps[0].outcome == "the guest died"'
}

frozen_guest() {
	# The runner is the parent of the actors' process.
	cat > "$TMP/frozen.race" <<-'END'
		file sh ps
		patience 1
		app: run sh -c "kill -STOP $(ps -o ppid= $PPID)"
	END
	rx 1 run --format json --timeout 3 "$TMP/frozen.race"
	all_are hung 1
}

never_boots() {
	rx 3 run --append rdinit=/nothing --out "$TMP/results" mcast-join-qkey
	grep -q 'mcast-join-qkey: error' "$TMP/out"
	grep -q 'Kernel panic' "$TMP/results/mcast-join-qkey/console.log"
}

atomic_with_one_cpu() {
	grep -v '^needs' ../guest/spin.race > "$TMP/spin.race"
	rx 3 run --cpus 1 "$TMP/spin.race"
	grep -q 'cannot park: preemption is off, and there is no other CPU' "$TMP/out"
}

# Debian's kernel has IPv6 built in, and a dst_discard() in several files.
built_in_module() {
	printf '%s\n' 'device r0' 'point p ipv6:addrconf_ifdown under ipv6:addrconf_notify' \
		'app: down r0 -> parked at p' 'app: resume -> ok' > "$TMP/named.race"
	sed 's/addrconf_ifdown/dst_discard/' "$TMP/named.race" > "$TMP/namesake.race"
	sed 's/down r0/load ipv6/' "$TMP/named.race" > "$TMP/loaded.race"
	rx 0 run --format json "$TMP"/{named,namesake,loaded}.race
	holds '[.results[].verdict] == ["clean", "skipped", "skipped"]'
	holds '.results[1].run.problems[0].text | test("ipv6 as a module, since .* another dst_discard")'
	holds '.results[2].run.problems[0].text | test("ipv6 as a module, and it is built in")'
}

syntax_error() {
	sed 's/parked at bound/parked at bund/' ../races/resolve-addr-removal.race > "$TMP/bad.race"
	XDG_CACHE_HOME=$TMP/cache rx 2 run mcast-join-qkey "$TMP/bad.race"
	grep -qxF "$TMP/bad.race:8: no point named 'bund' (did you mean 'bound'?)" "$TMP/err"
	[ ! -e "$TMP/cache" ]
	[ ! -s "$TMP/out" ]
	rx 2 check "$TMP/bad.race"
}

bad_usage() {
	rx 2 run --repeat 0
	rx 2 run --shard 3/2
	rx 2 run --format yaml
	rx 2 run --here --flavor kasan
	rx 2 run --kernel "$TMP" mcast-join-qkey
	rx 2 run mcast-join-qky
	grep -q "did you mean 'mcast-join-qkey'" "$TMP/err"
}

check "a removal before the bind" gives removal-before-bind 0 clean
check "a removal after the state change" gives removal-after-query 0 clean
check "a window that may be gone" window_gone
check "a point that is never reached" gives never-reached 3 missed 4 'not reached'
check "a wrong ancestor" gives wrong-ancestor 3 missed 4 'not reached'
check "an absent ancestor" gives absent-ancestor 3 missed 2 'no function'
check "an absent function, and the others still run" others_still_run
check "an action that never acts" gives action-never-acts 3 missed 4 'no task reached'
check "a function that is never passed" gives never-passed 3 missed 5 'no task passed'
check "a timer that may be cancelled" timer_cancelled
check "a miss names the timer that is still to come" \
	gives timer-too-late 3 missed 11 'the work process_one_req .* is due in [0-9.]+ s'
check "a workqueue that cannot be held" gives softirq-queue 3 missed 3 'runs in softirqs'
check "a wrong errno, and the schedule goes on" schedule_goes_on
check "a wrong qkey" gives wrong-qkey 1 unexpected 7 'got qkey=0x01234567'
check "another report" gives other-report 1 unexpected
check "a need that is not met" gives needs-module 4 skipped 2 no_such_module
check "a point in a module that is built in" built_in_module
check "the kernel's fault outranks a miss" rx 1 run never-reached.race wrong-errno.race
check "a stuck actor" stuck_actor
check "a hang shows the worker behind it" hang_of_the_kernels_own
check "a guest that panics" dead_guest
check "a guest that stops answering" frozen_guest
check "a guest that never boots" never_boots
check "atomic context with one CPU" atomic_with_one_cpu
check "a syntax error boots nothing" syntax_error
check "bad usage" bad_usage
