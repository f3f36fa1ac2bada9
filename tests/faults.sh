#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# Interruptions, sharing, and a cache or a mirror that fails.
# shellcheck source=lib.sh
. "$(dirname "$0")/lib.sh"

is_gone() {
	! ps -o stat= -p "$1" | grep -qv Z
}

second_guest_runs() {
	grep -q '^mcast-join-qkey: clean' "$TMP/progress" && pgrep -P "$1" qemu > "$TMP/qemu"
}

killed_while_running() {
	local pid

	printf 'patience 600\napp: event -> blocked\napp: wait -> ok\n' > "$TMP/long.race"
	# A background job ignores SIGINT, and so does all that it starts.
	env --default-signal=INT \
		"$RXERACE" run mcast-join-qkey "$TMP/long.race" --out "$TMP/$1" > "$TMP/progress" &
	pid=$!
	eventually second_guest_runs "$pid"
	kill "-$1" "$pid"
	eventually is_gone "$(cat "$TMP/qemu")"
	jq -e '[.results[].verdict] == ["clean"] and (.complete | not)' "$TMP/$1/results.json"
}

# Whatever kills it, that is not the kernel's doing.
qemu_is_killed() {
	local pid status=0

	printf 'patience 600\napp: event -> blocked\napp: wait -> ok\n' > "$TMP/long.race"
	"$RXERACE" run mcast-join-qkey "$TMP/long.race" > "$TMP/progress" &
	pid=$!
	eventually second_guest_runs "$pid"
	kill -KILL "$(cat "$TMP/qemu")"
	wait "$pid" || status=$?
	((status == 3))
	grep -q '^long: error' "$TMP/progress"
}

shards_and_jobs() {
	local names=(mcast-join-qkey resolve-addr-removal mcast-join-removal)
	local summary='[.results[] | [.scenario, .verdicts, .transcripts]]'

	"$RXERACE" run "${names[@]}" --shard 1/2 --out "$TMP/1" > /dev/null &
	rx 1 run "${names[@]}" --shard 2/2 --out "$TMP/2"
	wait $!
	rx 1 merge "$TMP/2" "$TMP/1" --format json
	jq "$summary" "$TMP/out" > "$TMP/merged"
	rx 1 run "${names[@]}" -j 2 --format json
	jq "$summary" "$TMP/out" | diff - "$TMP/merged"
}

known_bugs() {
	printf 'resolve-addr-removal WARNING in rdma_resolve_addr\r\nmcast-join-qkey KMSAN: *\r\nmcast-join-removal WARNING in f\r\n' > "$TMP/known"
	rx 0 run --known "$TMP/known" --format json resolve-addr-removal mcast-join-qkey mcast-join-removal
	holds '[.results[].known] == ["open", null, "gone"]'
	echo 'resolve-addr-removal WARNING in rdma_listen' > "$TMP/known"
	rx 1 run --known "$TMP/known" resolve-addr-removal
}

repeats_from_its_folder() {
	rx 1 run resolve-addr-removal --out "$TMP/kept"
	cd /
	PATH=$(dirname "$RXERACE"):$PATH expect_status 1 sh "$TMP/kept/resolve-addr-removal/repeat.sh" > "$TMP/again"
	grep -q 'reproduced: WARNING in rdma_resolve_addr' "$TMP/again"
}

dead_mirror() {
	XDG_CACHE_HOME=$TMP/cache RXERACE_MIRROR=file:$TMP/nothing rx 3 run mcast-join-qkey
	grep -q 'cannot reach the Debian mirror' "$TMP/err"
	XDG_CACHE_HOME=$TMP/cache RXERACE_MIRROR=file:$TMP/nothing rx 125 run --bisect mcast-join-qkey
}

full_disk() {
	mkdir "$TMP/small"
	# shellcheck disable=SC2016
	expect_status 3 unshare -rm sh -c 'mount -t tmpfs -o size=1m none "$1" &&
		XDG_CACHE_HOME=$1 exec "$2" run mcast-join-qkey' - "$TMP/small" "$RXERACE" 2> "$TMP/err"
	grep -q 'no space left for' "$TMP/err"
}

# It runs in a mount namespace. KVM seems to be there, and the cache has no room.
run_with_kvm_and_no_room() {
	local entry

	echo 'flags : vmx' > "$1/cpuinfo"
	mount --bind "$1/cpuinfo" /proc/cpuinfo
	mkdir "$1/dev" "$1/cache"
	touch "$1"/dev/{kvm,null}
	mount --bind /dev/null "$1/dev/null"
	mount --rbind "$1/dev" /dev
	mount -t tmpfs -o size=1m none "$1/cache"
	for entry in "$CACHE"/*/; do
		mkdir "$1/cache/$(basename "$entry")"
		mount --bind "$entry" "$1/cache/$(basename "$entry")"
	done
	mount --rbind "$1/cache" "$CACHE"
	env -u RXERACE_NO_KVM "$2" run mcast-join-qkey --append "rxerace_unsaved=$$"
}

full_disk_is_not_kvms_fault() {
	rx 0 run mcast-join-qkey
	export -f run_with_kvm_and_no_room
	mkdir "$TMP/mounts"
	expect_status 3 unshare -rm bash -ec 'run_with_kvm_and_no_room "$@"' - "$TMP/mounts" "$RXERACE" 2> "$TMP/err"
	grep -q 'using KVM' "$TMP/err"
	grep -q 'no space left for a saved guest' "$TMP/err"
	lacks 'KVM did not work' "$TMP/err"
}

full_disk_is_not_the_patchs_fault() {
	rx 0 run mcast-join-qkey
	mkdir -p "$CACHE/patched"
	# shellcheck disable=SC2016
	expect_status 3 unshare -rm sh -c 'mount -t tmpfs -o size=4k none "$CACHE/patched" &&
		exec "$1" verify resolve-addr-removal --patch "$2"' - "$RXERACE" \
		"$TOP/tests/races/resolve-addr-removal.fix.patch" 2> "$TMP/err"
	grep -q 'No space left' "$TMP/err"
}

check "SIGINT leaves no QEMU, and keeps what was finished" killed_while_running INT
check "SIGKILL leaves no QEMU, and keeps what was finished" killed_while_running KILL
check "a killed QEMU is an error" qemu_is_killed
check "shards, run at once, add up to the whole run" shards_and_jobs
check "known bugs" known_bugs
check "a result folder repeats its run" repeats_from_its_folder
check "a dead mirror" dead_mirror
if unshare -rm true 2> /dev/null; then
	check "a full disk" full_disk
	check "a full disk is not put down to KVM" full_disk_is_not_kvms_fault
	check "a full disk is not put down to a patch" full_disk_is_not_the_patchs_fault
else
	skip "a full disk" "no mount namespace can be made here"
fi
