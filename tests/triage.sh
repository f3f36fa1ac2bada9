#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# triage, and the atlas that it goes by. No guest runs.
# shellcheck source=lib.sh
. "$(dirname "$0")/lib.sh"

# warning FRAME...: a frame may have its module or file after a space.
warning() {
	printf '%s\n' '------------[ cut here ]------------' 'WARNING: CPU: 0 PID: 1 at a.c:1' 'Call Trace:' ' <TASK>'
	printf ' %s\n' "$@" | sed -E 's/^ [^ ]+/&+0x1\/0x2/'
	printf '%s\n' ' </TASK>' '---[ end trace 0000000000000000 ]---'
}

the_stack_picks_the_scenario() {
	warning gid_table_release_one ib_device_release rxe_net_add rxe_newlink nldev_newlink | rx 0 triage --format json
	holds '.scenarios == ["cache-setup-error-keeps-gids"]'
	warning gid_table_release_one ib_device_release nldev_dellink | sed 's/^/> /; s/$/\r/' | rx 0 triage --format json
	holds '.scenarios == ["mcast-destroy-gid-leak"]'
	warning gid_table_release_one ib_device_release ib_uverbs_close | rx 0 triage --format json
	holds '.scenarios == []'
}

traces_pick_the_workload() {
	warning rxe_modify_srq ib_uverbs_modify_srq | rx 0 triage --format json --out "$TMP/srq"
	holds '.in_reach and .workloads[0] == "verbs-srq" and (.next | test("--aim rxe_modify_srq$"))'
	rx 0 check "$TMP/srq/draft.race"
	printf '#0  ucma_migrate_id (file=0x0) at ucma.c:1\n#1  0xffffffffc0000000 in ucma_write (filp=0x0) at ucma.c:2\n' |
		rx 0 triage --format json
	holds '.title == "" and .workloads[0] == "cm-migrate"'
}

# no_draft WHY FRAME...
no_draft() {
	warning "${@:2}" | rx 0 triage --format json
	holds "(.draft | not) and .unreached[0] == { function: \"${2%% *}\", why: \"$1\" }"
}

each_absence_has_its_reason() {
	no_draft hardware 'mlx5_ib_dereg_mr [mlx5_ib]' 'ib_dereg_mr_user [ib_core]'
	no_draft hardware 'create_it drivers/infiniband/hw/demo/main.c:1' ib_create_srq_user
	no_draft module 'ipoib_mcast_join_task [ib_ipoib]'
	no_draft workload ib_uverbs_ex_create_flow
	no_draft unknown a_file_system
	rx 2 triage /dev/null
	grep -q 'no kernel report' "$TMP/err"
}

a_mailbox_has_a_line_for_each_report() {
	warning rdma_resolve_addr ucma_resolve_ip | base64 > "$TMP/one"
	warning 'mlx5_ib_dereg_mr [mlx5_ib]' > "$TMP/two"
	echo 'Thanks.' > "$TMP/three"
	{
		mail_with "$TMP/one" 'Subject: One' 'Content-Transfer-Encoding: base64'
		mail_with "$TMP/three" 'Subject: Re: One'
		mail_with "$TMP/two" 'Subject: =?UTF-8?Q?Tw=C3=B6?='
	} > "$TMP/mbox"
	gzip < "$TMP/mbox" | rx 0 triage
	diff - "$TMP/out" <<- EOF
		WARNING in rdma_resolve_addr: scenario resolve-addr-removal
		WARNING in mlx5_ib_dereg_mr: out of reach, since mlx5_ib_dereg_mr is in a driver for hardware that no guest has
	EOF
	{ printf '\xef\xbb\xbf' && sed 's/$/\r/' "$TMP/mbox"; } | rx 0 triage --format json
	holds '.title == .reports[0].title and [.reports[].subject] == ["One", "Twö"]'
}

# After a change to a workload: rxerace coverage --format atlas > tests/workloads/atlas.txt
the_atlas_has_each_workload() {
	local workload

	for workload in "$TOP"/tests/workloads/*.race; do
		grep -q "^workload $(basename "$workload" .race) " "$TOP/tests/workloads/atlas.txt"
	done
}

check "a scenario matches only by its stack" the_stack_picks_the_scenario
check "the workloads are picked by their traces" traces_pick_the_workload
check "triage says why it cannot draft" each_absence_has_its_reason
check "a mailbox gets a line for each report" a_mailbox_has_a_line_for_each_report
check "the atlas has each workload" the_atlas_has_each_workload
