#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# What the everyday commands take, each once its guests have been saved.
# shellcheck source=lib.sh
. "$(dirname "$0")/lib.sh"
shopt -s inherit_errexit

# A command that finds a bug exits with 1.
finds() {
	"$TOP/build/rxerace" "$@" 2> "$TMP/progress" || (($? == 1))
}

# time_row FIGURE COMMAND...
time_row() {
	local seconds

	seconds=$(median_of 1 wall "${@:2}")
	printf '| %s | %.0f s | | | |\n' "$1" "$seconds"
}

time_row "The shipped scenarios, with -j 2" finds run -j 2
time_row "Proving the resolve fix" \
	rxerace verify resolve-addr-removal --patch "$TOP/tests/races/resolve-addr-removal.fix.patch"
time_row "Exploring the resolve workload" finds explore resolve
