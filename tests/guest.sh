#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# The operations, the engine's files, and the commands that look into a guest.
# shellcheck source=lib.sh
. "$(dirname "$0")/lib.sh"

is_clean() {
	rx 0 run --format json "$1"
	all_are clean 1
}

in_guest() {
	guest_shell -- bash "$TOP/tests/in-guest/$1"
}

same_transcript() {
	rx 0 run --format json --repeat 3 "$TOP/tests/guest/rping-removal.race"
	all_are clean 3
	holds '.results[0].transcripts | length == 1'
}

many_addresses() {
	{
		echo device r0 192.0.2.{1..100}/24
		echo 'app: create id tcp'
		echo 'app: bind id 192.0.2.100 -> ok'
	} > "$TMP/many.race"
	is_clean "$TMP/many.race"
}

shell_status() {
	expect_status 7 guest_shell <<< 'touch /tmp/own && ! touch /usr/x && exit 7'
}

cpu_threads() {
	printf '#!/bin/sh\necho "$@" > %s\nexec qemu-system-x86_64 "$@"\n' "$TMP/arguments" > "$TMP/qemu"
	chmod +x "$TMP/qemu"
	export RXERACE_QEMU=$TMP/qemu RXERACE_NO_KVM=1
	rx 0 run mcast-join-removal
	grep -q thread=single "$TMP/arguments"
	rx 0 run --tcg multi mcast-join-removal --out "$TMP/multi"
	grep -q thread=multi "$TMP/arguments"
	grep -q "tcg 'multi'" "$TMP/multi/mcast-join-removal/repeat.sh"
	rx 2 run --tcg both
}

lists_points() {
	rx 0 points
	grep -qx device:create_qp "$TMP/out"
	grep -qx device:register "$TMP/out"
	rx 0 points rdma_resolve_addr
	grep -qE '^ +rdma_restrack_add$' "$TMP/out"
	rx 2 points cma_iboe_join_multicast
}

shell_has_siw() {
	guest_shell --module siw -- sh -ec 'rdma link add siw0 type siw netdev rxe0
		ibv_devinfo -d siw0 | grep iWARP'
}

# With the device, these are as many objects as a scenario may have.
most_objects() {
	{
		echo 'device r0 192.0.2.1/24'
		seq -f 'app: open fd%g -> ok' 1023
	} > "$TMP/most.race"
	is_clean "$TMP/most.race"
}

siw_on_the_oldest_kernel() {
	rx 0 run --kernel debian-6.1 --format json "$TOP/tests/guest/siw.race"
	all_are clean 1
}

for scenario in "$TOP"/tests/guest/*.race; do
	check "$(basename "$scenario" .race)" is_clean "$scenario"
done
check "the GID table has room for every address" many_addresses
check "the most objects have descriptors enough" most_objects
check "emulated CPUs take turns, unless asked" cpu_threads
check "rping against a removal gives one transcript" same_transcript
check "the warning from echo and cat" in_guest warning.sh
check "the debugfs files" in_guest debugfs.sh
check "rdma, ibv_devinfo, rping, ib_send_bw and --here" in_guest tools.sh
check "a killed runner leaves nothing parked" in_guest killed-runner.sh
check "the shell's exit status, and a read-only host" shell_status
check "siw in the shell" shell_has_siw
check "siw on 6.1" siw_on_the_oldest_kernel
check "points" lists_points
