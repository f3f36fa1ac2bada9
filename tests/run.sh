#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# Usage: run.sh TEST...
# Runs cmocka programs and test scripts, $TEST_JOBS at a time, and counts.
set -u

run_one() {
	local log=$LOGS/${1//\//_}

	case $1 in
	*.sh) bash "$1" ;;
	*) CMOCKA_MESSAGE_OUTPUT=TAP "$1" 2>&1 | sed -E 's/^((not )?ok) [0-9]+ -/\1 -/; /^(1\.\.|# ok)/d'
		((PIPESTATUS[0] == 0)) ;;
	esac > "$log" 2>&1 || grep -q '^not ok' "$log" || echo "not ok - $1 exited early" >> "$log"
	grep -qE '^(ok|not ok|skip) - ' "$log" || echo "not ok - $1 ran no test" >> "$log"
	printf '# %s\n%s\n' "$1" "$(< "$log")"
}

LOGS=$(mktemp -d)
trap 'rm -rf "$LOGS"' EXIT
export LOGS
export -f run_one
# shellcheck disable=SC2016
printf '%s\0' "$@" | xargs -0 -n 1 -P "${TEST_JOBS:-2}" bash -c 'run_one "$1"' - ||
	echo "not ok - the tests were cut short" > "$LOGS/run.sh.status"

count() {
	cat "$LOGS"/* | grep -c "^$1 - "
}

grep -h '^not ok - ' "$LOGS"/*
skipped=$(count skip)
((skipped)) || skipped=
echo "$(count ok) passed, $(count 'not ok') failed${skipped:+, $skipped skipped}"
(($(count 'not ok') == 0))
