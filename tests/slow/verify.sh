#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# Patches and proofs, on the stock kernel.
# shellcheck source=../lib.sh
. "$(dirname "$0")/../lib.sh"
cd "$TOP/tests" || exit

proves_the_fix() {
	rx 0 verify resolve-addr-removal --patch races/resolve-addr-removal.fix.patch --out "$TMP/proof"
	tr '\n' ' ' < "$TMP/out" | grep -q 'Without this change, 20 of 20 runs give "WARNING in rdma_resolve_addr"'
	tr '\n' ' ' < "$TMP/out" | grep -q 'The runs part at "app: resume"'
	jq -e '.proven and .parting.line == 10' "$TMP/proof/results.json"
	jq -e '.compared == 4 and .sweeps[0].raced > 20 and .results[1].audit.passed' "$TMP/proof/results.json"
	cmp races/resolve-addr-removal.fix.patch "$TMP"/proof/after/patches/*
}

# refuses PATCH VERDICT REASON
refuses() {
	rx 1 verify resolve-addr-removal --repeat 3 --format json --patch "controls/$1"
	holds "(.proven | not) and .results[1].verdict == \"$2\" and (.conclusion | test(\"$3\"))"
}

# refuses_unfixed SCENARIO PATCH REASON
refuses_unfixed() {
	rx 1 verify "$1" --unfix --repeat 1 --format json --patch "controls/$2"
	holds "(.proven | not) and .results[0].verdict == \"reproduced\" and (.conclusion | test(\"$3\"))"
}

another_place() {
	rx 1 verify resolve-addr-removal --repeat 1 --patch controls/moves-the-window.patch --out "$TMP/moved"
	grep -q 'the bug is still there, at another place' "$TMP/out"
	RXERACE=$RXERACE sh "$TMP/moved/counterexample/repeat.sh" --expect-bug
}

# The scenario has no park, and both kernels warn as they boot.
shared_report() {
	local misdeeds=$TOP/tests/verdicts/misdeeds.patch

	cat > "$TMP/shared.race" <<-END
		bug WARNING in rdma_resolve_addr
		boot rdma_rxe.at_load=1
		device r0 192.0.2.1/24
		point bound rdma_restrack_add under rdma_resolve_addr remove r0
		point no-pd device:alloc_pd fail ENOMEM
		app: context c r0
		app: arm no-pd
		app: pd p c -> ENOMEM
		app: close c
		app: create id tcp
		app: arm bound
		app: resolve id 192.0.2.1 192.0.2.2
	END
	cp "$misdeeds" "$TMP/shared.unfix.patch"
	rx 0 verify "$TMP/shared.race" --unfix --patch races/resolve-addr-removal.fix.patch --repeat 2 --format json
	holds '.shared == ["WARNING in complain"] and .sweeps[0].raced > 20'
	holds '.conclusion | gsub("\n"; " ") | test("booted with rdma_rxe.at_load=1") and
		test("forces device:alloc_pd to fail with ENOMEM") and test("also \"WARNING in complain")'
}

harness_fault() {
	rx 3 verify resolve-addr-removal --repeat 1 --patch verdicts/misdeeds.patch \
		--append rdma_rxe.at_add=34 --out "$TMP/fault"
	grep -q '^No conclusion: rxerace failed in a run after the fix' "$TMP/out"
	rx 3 merge "$TMP/fault"
}

refuses_patch() {
	sed 's/WARN_ON(/WARN_OFF(/' races/resolve-addr-removal.fix.patch > "$TMP/stale.patch"
	rx 2 run resolve-addr-removal --patch "$TMP/stale.patch"
	grep -q 'stale.patch: does not apply' "$TMP/err"
	grep -q '^-.*WARN_OFF' "$TMP/err"
	rx 0 run --expect-bug resolve-addr-removal
}

needs_a_whole_build() {
	printf -- '--- /dev/null\n+++ b/include/rdma/new.h\n@@ -0,0 +1 @@\n+\n' > "$TMP/header.patch"
	rx 2 run resolve-addr-removal --patch "$TMP/header.patch"
	grep -q 'include/rdma/new.h, which is not only in modules' "$TMP/err"
}

unfix_skips() {
	cp races/mcast-join-removal.race "$TMP/own.race"
	rx 4 run --unfix "$TMP/own.race"
	grep -q 'skipped: there is no own.unfix.patch' "$TMP/out"
	sed 's/WARN_ON(/WARN_OFF(/' races/resolve-addr-removal.fix.patch > "$TMP/own.unfix.patch"
	rx 4 run --unfix "$TMP/own.race"
	grep -q 'skipped: .*does not apply' "$TMP/out"
}

missing_option() {
	grep -v -e KPROBES -e RDMA_RXE "$TOP/vm/config/required.config" > "$TMP/config"
	rx 2 run --config "$TMP/config" resolve-addr-removal
	grep -q 'CONFIG_KPROBES=y' "$TMP/err"
	grep -q 'CONFIG_RDMA_RXE=m' "$TMP/err"
	grep -q 'vm/config/required.config' "$TMP/err"
}

# With the fix applied as well, this kernel has one that can be taken out.
a_fix_is_reverted() {
	local fix=$TOP/tests/races/resolve-addr-removal.fix.patch

	cd "$TMP"
	printf 'It warns.\nWARNING: CPU: 0 PID: 1 at a.c:1 rdma_resolve_addr+0x1/0x2\n' > body
	mail_with body 'Subject: It warns' 'Message-ID: <a/b@example.org>' > report.eml
	rx 0 verify resolve-addr-removal --patch "$fix" --revert "$fix" --repeat 2 --format mail --report report.eml --out reverted
	is_sendable out
	grep -qx 'Reported-by: A bot <bot@example.org>' out
	grep -qx 'Closes: https://lore.kernel.org/r/a%2Fb@example.org' out
	jq -e '.proven' reverted/results.json
	RXERACE=$RXERACE expect_status 1 reverted/before/repeat.sh
	rx 2 verify resolve-addr-removal --revert "$fix"
	grep -q 'cannot be taken out of this kernel' err
}

check "verify proves the resolve fix" proves_the_fix
check "verify takes a fix out, and writes the reply" a_fix_is_reverted
check "verify refuses a patch that changes nothing" refuses changes-nothing.patch reproduced 'still there'
check "verify refuses a patch that hides the point" refuses hides-the-point.patch missed 'never entered'
check "verify refuses a patch that leaks" refuses leaks-when-raced.patch hung 'leak of netdev r0'
check "verify refuses a patch that breaks the call" refuses breaks-the-call.patch clean 'with no race'
check "verify refuses a patch that moves the window" another_place
check "verify refuses a patch that turns every caller away" \
	refuses_unfixed ucma-reject-unfinished-id refuses-every-reject.patch 'with no race'
check "verify refuses a patch that only drops the warning of a leak" \
	refuses_unfixed mcast-destroy-gid-leak silences-the-leak.patch 'cannot tell whether the leak has gone'
check "verify proves the fix of a leak that the audit found" \
	rx 0 verify controls/rds-port-in-use.race --patch controls/rds-port-in-use.fix.patch --repeat 2
check "a report that both kernels give is only mentioned" shared_report
check "a guest that dies in its set-up proves nothing either way" harness_fault
check "a patch that does not apply is refused with its hunk" refuses_patch
check "a patch beyond modules is refused on a finished kernel" needs_a_whole_build
check "an un-fix that is absent or does not apply skips" unfix_skips
check "missing config options are named" missing_option
