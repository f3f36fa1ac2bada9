#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# The examples in the docs. A fence says what it is: "race VERDICT" is a
# scenario, and "sh guest" a script for "rxerace shell".
# shellcheck source=lib.sh
. "$(dirname "$0")/lib.sh"

awk -v dir="$TMP" '
	/^```/ {
		file = ""
		name = FILENAME
		gsub(/.*\/|\.md$/, "", name)
		if ($1 == "```race")
			file = dir "/" name "-" FNR "." $2 ".race"
		if ($0 == "```sh guest")
			file = dir "/" name "-" FNR ".sh"
		next
	}
	file { print > file }' "$TOP"/README.md "$TOP"/docs/*.md "$TOP"/docs/operations/*.md

gives_its_verdict() {
	local verdict=${1%.race}

	"$RXERACE" run --format json "$1" > "$TMP/out" || true
	all_are "${verdict##*.}" 1
}

each_file_is_documented() {
	guest_shell -- ls /sys/kernel/debug/rxerace | while read -r file; do
		grep -q "^| \`$file\` |" "$TOP/docs/debugfs.md"
	done
}

for example in "$TMP"/*.race; do
	check "the example at $(basename "$example" .race)" gives_its_verdict "$example"
done
for example in "$TMP"/*.sh; do
	check "the example at $(basename "$example" .sh)" guest_shell -- bash -e "$example"
done
check "each debugfs file is in the reference" each_file_is_documented
