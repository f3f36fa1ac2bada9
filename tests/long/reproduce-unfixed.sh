#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# reproduce finds a bug of each kind from its log alone, and review from its patch.
# shellcheck source=../lib.sh
. "$(dirname "$0")/../lib.sh"

finds() {
	BUDGET=1200 "$TOP/scripts/aimed-table" reproduce "$TMP" "$1"
	cp "$TMP/reproduce/$1.json" "$TMP/out"
	holds '.reproduced and .findings[0].reproduced == .findings[0].runs'
}

# The best workload has the first turn, and the bug is in another's plain run.
survey_finds() {
	finds "$1"
	holds '(.workloads | length) == 1'
	lacks "^title *$(jq -r '.workloads[0].workload' "$TMP/out")" "$(jq -r .file "$TMP/out")"
}

flags() {
	BUDGET=1200 "$TOP/scripts/aimed-table" review "$TMP" "$1"
	cp "$TMP/review/$1.json" "$TMP/out"
	holds ".findings[0] | (.title | test(\"$2\")) and .reproduced == .runs"
}

check "a report with no stack, which comes after a long wait" finds held-gid-pins-vlan
check "a race that the best workloads do not have" finds packet-outlives-qp
check "a workload that has had no turn" survey_finds failed-bind-keeps-device
check "an error path" finds srq-create-error-frees-twice
check "a hang, from the kernel's own report of it" finds neigh-update-twice
check "an offset in a long function" finds read-reply-vs-resource-resize
check "a timer" finds retransmit-timer-vs-destroy-qp
check "a review reports a task that stays stuck" flags neigh-update-twice 'task hung'
check "a review finds a leak on an error path" flags connect-path-error-leaks-cm-device 'memory leak'
check "a review lets time pass for a changed timer" flags retransmit-timer-vs-destroy-qp rxe_sched_task
