# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# Sourced by the tests that make a kernel misbehave, with misdeeds.patch.

MISDEEDS=$TOP/tests/verdicts/misdeeds.patch

# write_misdeeds STEP...: a number is a way to misbehave, and all else a line.
write_misdeeds() {
	local step count=0

	printf '%s\n' 'device r0 192.0.2.1/24' 'app: context c r0 -> ok'
	for step; do
		if [[ $step =~ ^[0-9]+$ ]]; then
			echo "app: cq q$((++count)) c entries=$((1000 + step)) -> ok"
		else
			echo "$step"
		fi
	done
} > "$TMP/misdeed.race"

# run_misdeeds STATUS OPTION...
run_misdeeds() {
	rx "$1" run "$TMP/misdeed.race" --patch "$MISDEEDS" --format json "${@:2}"
}

# caught WAY VERDICT TITLE OPTION...: in each of two runs.
caught() {
	write_misdeeds 'patience 2' "$1"
	run_misdeeds 1 --repeat 2 "${@:4}"
	all_are "$2" 2
	# shellcheck disable=SC2016
	holds --arg title "$3" '.results[0].bugs | length == 1 and (keys[0] | test($title))'
}
