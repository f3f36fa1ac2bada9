#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# What "check" says of scenarios that parse, but check less than they seem to.
# shellcheck source=lib.sh
. "$(dirname "$0")/lib.sh"

unused_point() {
	printf '%s\n' 'point made rdma_restrack_new' 'app: create id tcp' > "$TMP/x.race"
	rx 0 check "$TMP/x.race"
	grep -qxF "$TMP/x.race:1: warning: no step uses point 'made'" "$TMP/err"
	grep -q ': 1 warning, .* will be missed' "$TMP/out"
	lacks ': ok' "$TMP/out"
}

false_arrow() {
	printf 'app: run false \342\200\223> ok\n' > "$TMP/x.race"
	rx 0 check "$TMP/x.race"
	grep -q 'x.race:1: warning: .* is no arrow' "$TMP/err"
	grep -q ': 1 warning' "$TMP/out"
	lacks ': ok|missed' "$TMP/out"
}

# draws_no_warning FILE...
draws_no_warning() {
	rx 0 check "$@"
	lacks warning "$TMP/err"
	[ "$(grep -c ': ok, ' "$TMP/out")" = $# ]
}

examples_draw_no_warning() {
	awk -v dir="$TMP" '
		/^```/ { file = $1 == "```race" ? dir "/example" ++n ".race" : ""; next }
		file { print > file }' "$TOP"/README.md "$TOP"/docs/*.md
	draws_no_warning "$TMP"/example*.race
}

check "check says that an unused point will be missed" unused_point
check "check warns of an arrow that a mail changed" false_arrow
check "no shipped scenario draws a warning" draws_no_warning "$TOP"/tests/{races,guest,workloads,unfixed}/*.race
check "no example in the docs draws a warning" examples_draw_no_warning
