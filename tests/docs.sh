#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# The examples in the docs. A fence says what it is: "race VERDICT" is a
# scenario, "sh guest" a script for "rxerace shell", and "sh host" one for the host.
# shellcheck source=lib.sh
. "$(dirname "$0")/lib.sh"

awk -v dir="$TMP" '
	/^```/ {
		file = ""
		name = FILENAME
		gsub(/.*\/|\.md$/, "", name)
		if ($1 == "```race")
			file = dir "/" name "-" FNR "." $2 ".race"
		if ($0 == "```sh host")
			file = dir "/" name ".host"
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

# A page's blocks are one script. It starts with a report's mail and a fix.
runs_on_the_host() {
	cd "$(mktemp -d -p "$TMP")"
	rx 1 run resolve-addr-removal --out run
	mail_with run/resolve-addr-removal/console.log 'Subject: A warning' 'Message-ID: <1@example.org>' > mail.eml
	cp "$TOP/tests/races/resolve-addr-removal.fix.patch" fix.patch
	printf '[user]\nname = Me\nemail = me@example.org\n[sendemail]\nconfirm = never\nsmtpServer = /bin/false\n' > gitconfig
	GIT_CONFIG_GLOBAL=$PWD/gitconfig PATH=$(dirname "$RXERACE"):$PATH bash -e "$1"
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
for example in "$TMP"/*.host; do
	check "the commands in $(basename "$example" .host)" runs_on_the_host "$example"
done
check "each debugfs file is in the reference" each_file_is_documented
