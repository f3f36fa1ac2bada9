#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# The promises of "clean" and "Proven" that need KASAN, lockdep or kmemleak.
# shellcheck source=../lib.sh
. "$(dirname "$0")/../lib.sh"
# shellcheck source=../verdicts/lib.sh
. "$TOP/tests/verdicts/lib.sh"

memory_leak() {
	caught 19 unexpected '^memory leak in rxe_misbehave$' --flavor kasan
	holds '.results[0].reports[0].text | test("unreferenced object .* \\(size 1024\\)")'
}

lockdep_stops_silently() {
	write_misdeeds 27
	run_misdeeds 3 --flavor kasan
	holds '.results[0].run.problems[0].text | test("lockdep turned itself off")'
}

lockdep_stops_in_the_boot() {
	echo '* possible deadlock*' > "$TMP/known"
	write_misdeeds 'boot rdma_rxe.at_load=28'
	run_misdeeds 1 --flavor kasan --known "$TMP/known"
	holds '.results[0] | (has("known") | not) and (.besides | test("lockdep had turned itself off"))'
	rx 1 verify rds-accept-lock-order --patch "$MISDEEDS" --append rdma_rxe.at_load=28 --repeat 1 --format json
	holds '(.proven | not) and .results[0].verdict == "reproduced" and .results[1].run.reports[0].boot'
}

auto_flavor() {
	rx 0 run --flavor auto --format json mcast-join-vs-leave mcast-join-removal --out "$TMP/auto"
	holds '[.results[] | .kernel.flavor, .blind] == ["kasan", null, "stock", null]'
	grep -q "flavor 'kasan'" "$TMP/auto/mcast-join-vs-leave/repeat.sh"
	rx 1 run --bisect --unfix mcast-join-vs-leave
}

narrower_window() {
	rx 1 verify mmap-vs-destroy-cq --unfix --patch "$TOP/tests/controls/counts-too-late.patch" --repeat 1 --format json
	holds '.results[1].verdict == "clean" and (.conclusion | test("at another place"))'
}

silenced_leak() {
	rx 1 verify mcast-destroy-gid-leak --unfix --patch "$TOP/tests/controls/silences-the-leak.patch" \
		--flavor kasan --repeat 1 --format json
	holds '.results[1].run.bug | test("^memory leak in ")'
}

check "kmemleak names a leak in a module that has been unloaded" memory_leak
check "a double free that kfree_rcu() delays" caught 26 unexpected '^KASAN: ' --flavor kasan
check "lockdep that stops with no report is an error" lockdep_stops_silently
check "a known report cannot excuse a boot that stopped lockdep" lockdep_stops_in_the_boot
check "auto, and --bisect, take a flavor that shows the bug" auto_flavor
check "verify refuses a fix that only narrows the window" narrower_window
check "verify refuses a fix that only drops the warning of a leak" silenced_leak
