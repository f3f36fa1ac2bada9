#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# Usage: order.sh [SCENARIO...]
# Whether the calls in the RDMA stack come in one order, in 100 runs of a shipped scenario.
# shellcheck source=lib.sh
. "$(dirname "$0")/lib.sh"
export PATH=$PATH:/usr/sbin:/sbin

(($#)) || set -- alloc-pd-removal mcast-{attach-add-fails,destroy-gid-leak,double-join-bad-response} \
	mcast-join-{qkey,removal,vs-leave} mmap-vs-destroy-cq neigh-update-twice nvmet-release-vs-removal \
	query-port-vs-netdev-delete rds-{accept-lock-order,route-failure} resolve-addr-removal{,-rds} \
	ucma-reject-unfinished-id

echo
echo '| Scenario | Calls | Orders | The commonest | Where two part |'
echo '|---|---|---|---|---|'
for name; do
	"$TOP/build/call-order" 100 "$TOP/tests/races/$name.race"
done
