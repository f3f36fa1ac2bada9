#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# reproduce finds a bug of each kind from its log alone.
# shellcheck source=../lib.sh
. "$(dirname "$0")/../lib.sh"

finds() {
	BUDGET=1200 "$TOP/scripts/aimed-table" reproduce "$TMP" "$1"
	cp "$TMP/reproduce/$1.json" "$TMP/out"
	holds '.reproduced and .findings[0].reproduced == .findings[0].runs'
}

check "a report with no stack, which comes after a long wait" finds held-gid-pins-vlan
check "a race that the best workloads do not have" finds packet-outlives-qp
check "an error path" finds srq-create-error-frees-twice
