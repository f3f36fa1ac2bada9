#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# Proves each fix, with 20 runs a side.
#
# PROOFS_DIR	keeps the proofs there, and goes on from those that it holds

# shellcheck source=../lib.sh
. "$(dirname "$0")/../lib.sh"

proofs=${PROOFS_DIR:-$TMP/proofs}

make_proofs() {
	"$TOP/scripts/result-table" "$proofs" > "$TMP/table"
}

is_proven() {
	jq -r .conclusion "$proofs/$1.json"
	grep -x "| $1 | .* | 20/20 | 0/20 | .* | yes |" "$TMP/table"
}

reject_faults() {
	rx 0 run ucma-reject-unfinished-id --unfix --flavor kasan --expect-bug --repeat 20 --format json
	holds '.results[0].reports[0].stack[:2] == ["rdma_reject", "ucma_reject"]'
}

# qkey_is_uninitialised SCENARIO FRAME
qkey_is_uninitialised() {
	rx 0 run "$1" --unfix --flavor kmsan --expect-bug --repeat 20 --format json
	holds ".results[0].reports[0].stack | .[0] == \"cma_make_mc_event\" and index(\"$2\")"
}

# The files say what must be proven, so a broken listing cannot shorten that.
shopt -s nullglob
patches=("$TOP"/tests/races/*.unfix.patch)
check "there are fixes to prove" test ${#patches[@]} -gt 0
((${#patches[@]} == 0)) || check "the proofs are made, on every core" make_proofs
for patch in "${patches[@]}"; do
	name=$(basename "$patch" .unfix.patch)
	check "$name is proven" is_proven "$name"
done
check "the reject faults" reject_faults
check "the qkey is uninitialised" qkey_is_uninitialised mcast-join-qkey __x64_sys_write
check "the qkey is uninitialised for a 32-bit actor" \
	qkey_is_uninitialised "$TOP/tests/guest/mcast-join-qkey-32bit.race" __ia32_sys_write
