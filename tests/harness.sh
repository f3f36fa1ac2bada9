#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# lib.sh and run.sh: a test that went wrong in any way must not pass.
# shellcheck source=lib.sh
. "$(dirname "$0")/lib.sh"

# script LINE: a test script with that between two checks that pass.
script() {
	printf '%s\n' ". '$TOP/tests/lib.sh'" 'check first true' "$1" 'check last true' > "$TMP/t.sh"
}

passes() {
	script "$1"
	"$TOP/tests/run.sh" "$TMP/t.sh" > "$TMP/out"
	grep -q '^2 passed, 0 failed' "$TMP/out"
}

# fails LINE: the script does, both alone and under run.sh.
fails() {
	script "$1"
	if bash "$TMP/t.sh"; then
		return 1
	fi
	expect_status 1 "$TOP/tests/run.sh" "$TMP/t.sh"
}

cleans_up() {
	# shellcheck disable=SC2016
	script 'echo "$TMP"; exit 7'
	expect_status 7 bash "$TMP/t.sh" > "$TMP/out"
	grep -q '^/' "$TMP/out"
	[ ! -e "$(grep '^/' "$TMP/out")" ]
}

runs_nothing() {
	: > "$TMP/empty.sh"
	expect_status 1 "$TOP/tests/run.sh" "$TMP/empty.sh"
}

# xargs starts no more tests once one of its shells has been killed.
loses_its_runner() {
	# shellcheck disable=SC2016
	script 'kill -KILL $PPID'
	expect_status 1 "$TOP/tests/run.sh" "$TMP/t.sh"
}

has_no_proofs() {
	mkdir -p "$TMP/tree/tests/long" "$TMP/tree/tests/races"
	cp "$TOP/tests/lib.sh" "$TMP/tree/tests"
	cp "$TOP/tests/long/proofs.sh" "$TMP/tree/tests/long"
	ln -s "$TOP/scripts" "$TMP/tree"
	RXERACE=true expect_status 1 bash "$TMP/tree/tests/long/proofs.sh" > "$TMP/out"
	grep -q '^not ok - there are fixes to prove' "$TMP/out"
}

check "a script whose checks pass passes" passes 'skip other "no reason"'
check "a failed check fails" fails 'check bad false'
check "a failure in the middle of a check fails" fails 'f() { false; true; }; check bad f'
# shellcheck disable=SC2016
check "nothing holds of no output" fails ': > "$TMP/out"; check bad holds true'
check "a script that exits midway fails" fails 'exit 3'
check "a syntax error fails" fails 'if then'
# shellcheck disable=SC2016
check "an unset variable fails" fails ': "${missing:?}"'
check "a misspelt check fails" fails 'chek bad true'
check "a killed script fails" fails 'kill $$'
check "a script that dies keeps its status, and leaves no files" cleans_up
check "a script with no test fails" runs_nothing
check "a run that is cut short fails" loses_its_runner
check "the proofs fail when there are none" has_no_proofs
