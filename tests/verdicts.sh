#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# What "clean" promises: a kernel that breaks each promise, and some that break none.
# shellcheck source=lib.sh
. "$(dirname "$0")/lib.sh"
# shellcheck source=verdicts/lib.sh
. "$TOP/tests/verdicts/lib.sh"

WARNING='WARNING in complain'

# Each run has its own report, and none is left to the audit or the next run.
late() {
	caught "$1" unexpected "$2"
	holds '.results[0] | .reports[0].count == 2 and (has("runs_by_audit") | not)'
}

silent_taint() {
	write_misdeeds 13
	run_misdeeds 1 --repeat 2
	all_are unexpected 2
	holds '.results[0].run.problems[0].text | test("tainted \\(U\\)")'
}

stuck_worker() {
	caught "$1" hung 'task hung'
	holds '.results[0].run.stuck[0] | (.actor | test("kworker")) and (.stack | index("process_one_work"))'
}

leak_as_the_bug() {
	write_misdeeds 'bug leak of module rdma_rxe' 14
	run_misdeeds 0 --repeat 2 --expect-bug
	holds '.results[0] | .audit.runs == 1 and .run.left[0].count == 1'
}

flood_past_the_limit() {
	write_misdeeds 29
	run_misdeeds 3
	holds '.results[0].run.problems[0].text | test("overflowed, and [0-9]+ lines were lost")'
}

# harmless WAY [NOTE]
harmless() {
	write_misdeeds 'patience 1' "$1"
	run_misdeeds 0 --repeat 3
	all_are clean 3
	if [ $# = 1 ]; then
		holds '.results[0] | .notes == [] and .audit.passed and .audit.loaded == []'
	else
		holds ".results[0].notes[0] | test(\"$2\")"
	fi
}

# No host can be made to page a guest out, so a function of that name stands in for KVM's.
page_fault_is_waited_for() {
	harmless 35
	write_misdeeds 'app: cq q c entries=1036 -> blocked' 'app: wait -> ok'
	run_misdeeds 0
}

whole_flood() {
	harmless 31
	holds '.results[0].run.log | [match("all is well"; "g")] | length == 5000'
}

report_in_the_boot() {
	write_misdeeds 'boot rdma_rxe.at_load=1'
	rx 1 run "$TMP/misdeed.race" --patch "$MISDEEDS"
	grep -A 3 'As it booted, the kernel reported' "$TMP/out" | grep -q 'WARNING: .* complain+'
	echo "* $WARNING" > "$TMP/known"
	run_misdeeds 0 --known "$TMP/known"
	write_misdeeds 'boot rdma_rxe.at_load=1' 14
	run_misdeeds 1 --known "$TMP/known"
}

# known STATUS STEP...
known() {
	echo "* $WARNING" > "$TMP/known"
	write_misdeeds 'patience 1' "${@:2}"
	run_misdeeds "$1" --known "$TMP/known"
	holds "(.results[0].known == \"open\") == ($1 == 0)"
}

noise_of_a_forced_failure() {
	cat > "$TMP/noise.race" <<-END
		device r0 192.0.2.1/24
		point no-room __get_vm_area_node under rxe_queue_init fail NULL
		app: context c r0
		app: arm no-room
		app: cq q c -> ENOMEM
	END
	rx 0 run "$TMP/noise.race" --format json
	holds '.results[0].run.log | test("vmalloc error") and test("Call Trace")'
}

# The actors are threads of the program's parent.
actor_dies() {
	printf '%s\n' 'file sh' 'bug INFO: task hung*' "app: run sh -c 'kill -$1 \$PPID'" > "$TMP/crash.race"
	rx 3 run "$TMP/crash.race" --format json
	holds '.results[0] | .bugs == {} and (.run.problems[0].text | test("died in user space"))'
	rx 3 explore "$TMP/crash.race" --with 'create id tcp'
}

dies_in_set_up() {
	printf '%s\n' 'bug WARNING in f' 'boot rdma_rxe.at_add=34' 'device r0 192.0.2.1/24' \
		'app: create id tcp' > "$TMP/early.race"
	rx 3 run "$TMP/early.race" --patch "$MISDEEDS" --format json
	holds '.results[0] | .verdict == "error" and (.reports[0].title | test("kernel BUG"))'
}

unused_point() {
	sed 's/-> parked at bound//; s/-> blocked//' "$TOP/tests/races/resolve-addr-removal.race" > "$TMP/forgot.race"
	rx 3 run "$TMP/forgot.race" --format json
	holds '.results[0] | .verdict == "missed" and (.run.problems[0].text | test("no step uses"))'
}

failures_with_no_arrow() {
	printf '%s\n' 'app: create id udp' 'app: bind id 192.0.2.99' 'app: listen id fd=other -> EINVAL | ENOENT' |
		sed '1i app: open other' > "$TMP/quiet.race"
	rx 0 run "$TMP/quiet.race" --format json
	holds '.results[0].notes | length == 1 and (.[0] | test("^1 step with no arrow failed: line 3 "))'
}

blind_in_every_format() {
	local format

	rx 0 run mcast-join-vs-leave --out "$TMP/blind"
	grep -q 'clean (blind: this kernel has no KASAN)' "$TMP/out"
	for format in json ktap junit kcidb lava; do
		rx 0 merge "$TMP/blind" --format "$format"
		grep -q blind "$TMP/out"
	done
	grep -q blind "$TMP/blind/index.html"
	grep -q blind "$TMP/blind/mcast-join-vs-leave/timeline.html"
}

check "delayed work that warns after 30 ms" late 2 "$WARNING"
check "delayed work that warns after a second" late 3 "$WARNING"
check "delayed work that hits BUG()" late 4 'kernel BUG in crash_work'
check "a timer that warns" late 5 "$WARNING"
check "a high-resolution timer that warns" late 6 "$WARNING"
check "work that arms itself five times, and then warns" late 7 "$WARNING"
check "a chain of RCU callbacks that ends in a warning" late 8 "$WARNING"
check "a thread that sleeps, and then warns" late 9 "$WARNING"
check "a warning before a flood" late 10 "$WARNING"
check "a complaint in words that we do not know" late 11 'inside out'
check "a bare stack dump" late 12 'stack dump'
check "a taint with no report" silent_taint
check "a leaked module reference" caught 14 unexpected '^leak of module rdma_rxe$'
check "a leaked device reference" caught 15 unexpected '^leak of device r0$'
check "a leaked netdev reference" caught 16 hung '^leak of netdev r0$'
check "a leaked CM id" caught 17 unexpected '^leak of a CM id$'
check "a leaked CM id of the kernel's own" caught 18 unexpected '^leak of a CM id$'
check "a stuck worker" stuck_worker 20
check "a worker that is stuck interruptibly" stuck_worker 21
check "a warning as a module unloads" caught 23 unexpected "$WARNING"
check "a module that never finishes unloading" caught 24 hung 'task hung in rxe_'
check "a bug line can name a leak" leak_as_the_bug
check "a flood past the limit is an error" flood_past_the_limit
check "delayed work that does nothing is clean" harmless 30
check "a task that waits for the host's page is not blocked" page_fault_is_waited_for
check "a chatty log is clean, and whole" whole_flood
check "work that arms itself for ever gets a note" harmless 32 'repeat_work .* keeps arming itself'
check "work that is due much later gets a note" harmless 33 'idle_work .* is due later'
check "a report during the boot" report_in_the_boot
check "a known warning is excused" known 0 1
check "so is a wrong outcome after it" known 0 1 'app: pd p c -> EINVAL'
check "but not one before it" known 1 'app: pd p c -> EINVAL' 1
check "nor a hang" known 1 1 22
check "nor a leak" known 1 1 14
check "nor a miss" known 1 'point p rdma_listen' 1 'app: pd d c -> parked at p'
check "the noise of a forced failure is clean" noise_of_a_forced_failure
check "an actor that crashes is an error" actor_dies SEGV
check "an actor that is killed is an error" actor_dies KILL
check "a guest that dies in its set-up is an error" dies_in_set_up
check "a point that no step uses is a miss" unused_point
check "steps that fail with no arrow get a note" failures_with_no_arrow
check "every format says that a pass was blind" blind_in_every_format
