#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# Whether the calls in the RDMA stack come in one order, for each shipped scenario.
# shellcheck source=lib.sh
. "$(dirname "$0")/lib.sh"
export PATH=$PATH:/usr/sbin:/sbin

echo
echo '| Scenario | Calls | Orders | The commonest | Where two part |'
echo '|---|---|---|---|---|'
for scenario in "$TOP"/tests/races/*.race; do
	"$TOP/build/call-order" 100 "$scenario"
done
