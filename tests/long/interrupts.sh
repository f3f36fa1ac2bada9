#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# One cache, filled by commands that are killed, run at once, or find it damaged.
# shellcheck source=../lib.sh
. "$(dirname "$0")/../lib.sh"
export XDG_CACHE_HOME=$TMP/cache

RUN=(run --expect-bug resolve-addr-removal)

# Lists the living processes of a session.
living() {
	ps -o stat=,pid=,comm= -s "$1" | awk '!/^Z/' || true
}

has_child() {
	living "$1" | grep -qE " $2\$"
}

has_ended() {
	[ -z "$(living "$1")" ]
}

# killed_in SIGNAL PROGRESS PROGRAM: once that program is running for it.
killed_in() {
	local pid

	env --default-signal=INT setsid "$RXERACE" "${RUN[@]}" 2> "$TMP/progress" &
	pid=$!
	eventually grep -q "$2" "$TMP/progress"
	eventually has_child $pid "$3"
	kill "-$1" $pid
	eventually has_ended $pid
	[ -z "$(find "$XDG_CACHE_HOME/rxerace" -maxdepth 1 -type f)" ]
}

two_at_once() {
	"$RXERACE" "${RUN[@]}" > /dev/null 2> "$TMP/other" &
	rx 0 "${RUN[@]}"
	wait $!
	grep -q 'waiting for another rxerace' "$TMP/err" "$TMP/other"
}

truncated() {
	# shellcheck disable=SC2086
	truncate -s 100 "$XDG_CACHE_HOME"/rxerace/$1
	rx 0 "${RUN[@]}"
	grep -q 'is truncated or missing; making the entry again' "$TMP/err"
}

check "interrupted while it downloads" killed_in INT 'downloading linux-source' curl
check "killed while it unpacks" killed_in KILL 'unpacking the source' tar
check "killed while it builds" killed_in KILL "building rxerace's modules" cc1
check "killed while it boots" killed_in KILL booting 'qemu-system-x86'
check "then two commands at once both work" two_at_once
check "a truncated module" truncated 'modules/*/rxerace.ko'
check "a truncated guest" truncated 'guest/*/memory'
