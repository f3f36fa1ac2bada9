#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# review, on the stock kernel.
# shellcheck source=../lib.sh
. "$(dirname "$0")/../lib.sh"

RACES=$TOP/tests/races
UNFIX=$RACES/ucma-reject-unfinished-id.unfix.patch
# A search that finds something ends long before this.
AMPLE=1200

cd "$TMP" || exit
export RXERACE_SCENARIOS=$TMP/none

# edit FILE SCRIPT: prints the patch that sed's script makes.
edit() {
	sed "$2" "$KERNEL_SOURCE/$1" | diff -u --label "a/$1" --label "b/$1" "$KERNEL_SOURCE/$1" - || true
}

a_sweep_finds_the_new_bug() {
	rx 1 review --patch "$UNFIX" --flavor stock --first --budget $AMPLE --repeat 2 --format json --out found
	holds '.changed != [] and (.findings | length) == 1 and .findings[0].reproduced == 2'
	cp "$UNFIX" "$(jq -r '.findings[0].file | sub("race$"; "unfix.patch")' out)"
	rx 0 run --unfix --expect-bug found/*.race
	rx 1 merge found --format junit
	grep -q '<failure' out
}

# The patch only adds a call, and the resolve warning is there with and without it.
an_old_bug_is_no_finding() {
	mkdir old
	cp "$RACES"/{resolve-addr-removal,ucma-migrate-vs-destroy}.race old
	edit drivers/infiniband/core/cma.c '/^int rdma_resolve_addr(/,/^}/s/^\tret = resolve_prepare_src/\tmight_sleep();\n&/' > harmless.patch
	RXERACE_SCENARIOS=old rx 0 review --patch harmless.patch --flavor stock --budget 25 --format json
	holds '.changed == ["rdma_resolve_addr"] and .findings == [] and .unreached == []'
	holds 'any(.others[]; .title == "WARNING in rdma_resolve_addr" and .why == "unpatched")'
	holds '[.results[] | select(.path | startswith("old/")) | [.scenario, .known]] == [["resolve-addr-removal", "open"]]'
}

shards_share_the_scenarios() {
	local statuses=

	mkdir one
	cp "$RACES/ucma-reject-unfinished-id.race" one
	for shard in 1 2; do
		RXERACE_SCENARIOS=one "$RXERACE" review --patch "$UNFIX" --flavor stock --budget 1 --shard $shard/2 \
			--out shard$shard --format mail > reply$shard && statuses+=0 || statuses+=$?
		is_sendable reply$shard
	done
	[[ $statuses == *1* ]]
	rx 1 merge shard1 shard2 --format json
	holds '[.results[] | select(.scenario == "ucma-reject-unfinished-id").verdict] == ["reproduced"]'
	rx 2 merge shard1 shard1
}

# ib_cm has a cm_work_handler() too, which far more workloads reach.
a_namesake_does_not_mislead() {
	edit drivers/infiniband/core/iwcm.c '/^static int cm_close_handler(/,/^}/s/^\treturn ret;/\tmight_sleep();\n&/' > iwarp.patch
	rx 0 review --patch iwarp.patch --flavor stock --budget 1 --format json
	holds '.changed == ["cm_close_handler"] and (.workloads[0].workload | startswith("siw-"))'
}

# No workload uses both providers.
each_changed_module_is_run() {
	{
		edit drivers/infiniband/sw/rxe/rxe_comp.c '/^int rxe_completer(/,/^}/s/^\treturn ret;/\tbarrier();\n&/'
		edit drivers/infiniband/sw/siw/siw_mem.c '/^void siw_free_mem(/,/^}/s/^\tkfree_rcu/\tbarrier();\n&/'
	} > both.patch
	rx 0 review --patch both.patch --flavor stock --budget 1 --format json
	holds '(.changed | length) == 2 and .unreached == []'
}

# No allocation or device operation makes that call fail, and no workload does.
a_changed_call_is_made_to_fail() {
	edit drivers/infiniband/core/cm.c '/^static int cm_init_av_by_path(/,/^}/{/&new_ah_attr, sgid_attr/{n;s/if (ret)/if (WARN_ON(ret))/}}' > warns.patch
	rx 1 review --patch warns.patch --flavor stock --first --budget $AMPLE --repeat 1 --format json --out failing
	holds '.findings[0].title == "WARNING in cm_init_av_by_path"'
	grep -q '^point .* ib_init_ah_attr_from_path .*fail EINVAL$' failing/*.race
}

# Only a sweep has a GID table of 32, so no scenario confirms the first warning.
a_lucky_report_is_sought_again() {
	local lucky='WARN_ON(ret \&\& cm_dev->ib_device->port_data[1].immutable.gid_tbl_len == 32);'

	edit drivers/infiniband/core/cm.c "/^static int cm_init_av_by_path(/,/^}/{
		s/&pkey_index);/&\n\t$lucky/
		s/&new_ah_attr, sgid_attr);/&\n\tWARN_ON(ret);/
	}" > lucky.patch
	rx 1 review --patch lucky.patch --flavor stock --first --budget $AMPLE --repeat 1 -j 1 --format json --out lucky
	holds '.findings[0].title == "WARNING in cm_init_av_by_path"'
	holds 'any(.others[]; .title == "WARNING in cm_init_av_by_path" and .why == "unconfirmed")'
}

nothing_is_reached() {
	edit drivers/infiniband/core/iwpm_util.c 's/^int iwpm_init(u8 nl_client)$/& \/* A comment. *\//' > comment.patch
	edit drivers/infiniband/core/iwpm_util.c '/^int iwpm_exit(/,/^}/s/return 0;/return 1 - 1;/' > unreached.patch
	rx 4 review --patch comment.patch unreached.patch --flavor stock --format json
	holds '.changed == ["iwpm_exit"] and [.unreached[].function] == .changed'
	rx 2 review
}

check "a sweep finds what a patch brings in" a_sweep_finds_the_new_bug
check "what the unpatched kernel does too is no finding" an_old_bug_is_no_finding
check "a review's shards merge" shards_share_the_scenarios
check "a static function is told from its namesake" a_namesake_does_not_mislead
check "a patch for two providers is run on both" each_changed_module_is_run
check "a call that a patch checks is made to fail" a_changed_call_is_made_to_fail
check "a report that came by luck is sought again" a_lucky_report_is_sought_again
check "a review says what it did not reach" nothing_is_reached
