# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# Sourced by each test script. A test is a command, run by check().

TOP=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
RXERACE=${RXERACE:-$TOP/build/rxerace}
export CACHE=${XDG_CACHE_HOME:-$HOME/.cache}/rxerace
TMP=$(mktemp -d)
# shellcheck disable=SC2034
KERNEL_SOURCE=$("$TOP/scripts/kernel-source" --quiet)
export PATH=$PATH:/usr/sbin:/sbin
failures=0

# The script's own status stands, so that one that dies midway has failed.
finish() {
	rm -rf "$TMP"
	((failures == 0)) || exit 1
}

# A command outside any check has failed, so some checks may not have run.
stumble() {
	failures=$((failures + 1))
	echo "not ok - line $1 of $0, outside any check: $2"
}

trap finish EXIT
trap 'stumble "$LINENO" "$BASH_COMMAND"' ERR

# check NAME COMMAND...: the command runs with errexit, and passes on 0.
check() {
	local name=$1 start=$SECONDS status

	shift
	(
		set -eE -o pipefail
		trap 'echo "failed at line $LINENO: $BASH_COMMAND" >&2' ERR
		"$@"
	) > "$TMP/.log" 2>&1 < /dev/null
	status=$?
	if ((status == 0)); then
		echo "ok - $name ($((SECONDS - start)) s)"
		return
	fi
	failures=$((failures + 1))
	echo "not ok - $name"
	tail -n 60 "$TMP/.log" | cut -c 1-300 | sed 's/^/    /'
}

skip() {
	echo "skip - $1: $2"
}

expect_status() {
	local wanted=$1 status=0

	shift
	"$@" || status=$?
	((status == wanted)) && return
	echo "exit status $status, not $wanted: $*" >&2
	return 1
}

# rx STATUS ARGUMENT...: keeps the output in $TMP/out and $TMP/err.
rx() {
	local wanted=$1

	shift
	expect_status "$wanted" "$RXERACE" "$@" > "$TMP/out" 2> "$TMP/err" && return
	tail -n 20 "$TMP/err" >&2
	jq -c '.results[] | {scenario, verdicts, bugs, problems: .run.problems}' \
		"$TMP/out" >&2 2> /dev/null || tail -n 40 "$TMP/out" >&2
	return 1
}

# guest_shell ARGUMENT...: with a thread for each CPU, an old QEMU may crash it.
guest_shell() {
	"$RXERACE" shell --tcg single "$@"
}

# holds FILTER: the jq filter is true of the last output.
holds() {
	# Before 1.7, jq -e succeeds on an empty input.
	grep -q '[^[:space:]]' "$TMP/out" && jq -e "$@" "$TMP/out" > /dev/null && return
	echo "does not hold: $*" >&2
	jq -c '.results[]? | {scenario, verdicts, bugs, problems: .run.problems}' "$TMP/out" >&2
	return 1
}

# all_are VERDICT RUNS: every scenario of the last output, every time.
all_are() {
	holds "(.results | length) > 0 and all(.results[]; .verdicts == {\"$1\": $2})"
}

# lacks PATTERN FILE. A bare "! grep" would not stop a test under errexit.
lacks() {
	expect_status 1 grep -E -- "$1" "$2"
}

# mail_with FILE [HEADER...]: prints a mailbox with one mail, whose body is FILE.
mail_with() {
	printf '%s\n' 'From 0000000000000000000000000000000000000000 Mon Sep 17 00:00:00 2001' \
		'From: A bot <bot@example.org>' 'To: list@example.org' "${@:2}" ''
	cat "$1"
	echo
}

# is_sendable FILE: git would send it, and only a tag's line is over 72 columns.
is_sendable() {
	git -c sendemail.from=me@example.org send-email --dry-run --confirm=never --to=you@example.org \
		--smtp-server=/bin/false "$1" > "$TMP/sent"
	grep -q '^Result: OK' "$TMP/sent"
	grep -vE '^(Reported-by|Closes): ' "$1" > "$TMP/untagged"
	lacks '^.{73}' "$TMP/untagged"
}

# Polls for what another process is bound to do, up to a deadline.
eventually() {
	local deadline=$((SECONDS + 600))

	until "$@"; do
		((SECONDS < deadline))
		sleep 0.05
	done
}
