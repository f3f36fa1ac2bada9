#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# rdma-core's own tests give the same results on our devices as on plain ones.
# shellcheck source=../lib.sh
. "$(dirname "$0")/../lib.sh"

# The package ships its tests as documentation, which a system may leave out.
unpack_tests() {
	(cd "$TMP" && apt-get download python3-pyverbs)
	dpkg-deb -x "$TMP"/python3-pyverbs*.deb "$TMP"
	gunzip -r "$TMP/usr/share/doc/rdma-core/tests"
}

# run_suite PROVIDER NAME OPTION...
run_suite() {
	"$RXERACE" shell --cpus 1 --module "$1" "${@:3}" -- bash "$TOP/tests/in-guest/pyverbs.sh" \
		"$TMP/usr/share/doc/rdma-core" "$1" | grep '^RESULT' > "$TMP/$1.$2"
}

# same_results PROVIDER TEST...: those tests must pass, too.
same_results() {
	local kind

	run_suite "$1" plain --stock-rxe &
	run_suite "$1" ours
	wait $!
	diff "$TMP/$1.plain" "$TMP/$1.ours"
	for kind in "${@:2}"; do
		grep -q "^RESULT pass .*\.$kind$" "$TMP/$1.ours"
	done
}

unpack_tests
check "rdma-core's tests, on our rxe and on a plain one" same_results rxe test_resize_cq \
	test_rc_traffic_cq_ex test_ud_traffic_cq_ex test_rdmacm_sync_traffic test_rdmacm_async_traffic
check "rdma-core's tests, on our siw and on a plain one" same_results siw \
	test_rdmacm_sync_traffic test_rdmacm_async_read test_rdmacm_async_write
for provider in rxe siw; do
	awk -v provider=$provider '{ print "# " provider, $2 }' "$TMP/$provider.ours" | sort | uniq -c
done
