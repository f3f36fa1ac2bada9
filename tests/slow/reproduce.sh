#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# reproduce, and the reply that it writes.
# shellcheck source=../lib.sh
. "$(dirname "$0")/../lib.sh"

TITLE='WARNING in rdma_resolve_addr'
FIX=$TOP/tests/races/resolve-addr-removal.fix.patch
# A search that succeeds ends long before this.
AMPLE=1200

cd "$TMP" || exit
for name in resolve-addr-removal resolve-addr-removal-rds; do
	"$RXERACE" run $name --expect-bug --out logs &> /dev/null
done
LOG=$TMP/logs/resolve-addr-removal/console.log

hidden() {
	RXERACE_SCENARIOS=$TMP/none "$@"
}

a_scenario_is_tried_first() {
	rx 0 reproduce logs/resolve-addr-removal-rds/console.log --repeat 2 --format json
	holds ".title == \"$TITLE\" and .reproduced and .workloads == []"
	holds '.file | endswith("/resolve-addr-removal-rds.race")'
}

# The report is from a kernel that named a function otherwise.
a_workload_leads_to_it() {
	sed 's/ucma_resolve_ip/ucma_resolve_old/' "$LOG" > renamed.log
	touch rdma_resolve_addr.race
	hidden rx 0 reproduce renamed.log --budget $AMPLE --repeat 2 --format json
	holds '.reproduced and .file == "rdma_resolve_addr-2.race" and any(.differences[]; test("ucma_resolve_ip"))'
	[ ! -s rdma_resolve_addr.race ]
	rx 0 run --expect-bug --repeat 2 rdma_resolve_addr-2.race
}

# No workload binds by resolving, in the call that listens.
another_stack_is_another_bug() {
	sed 's/ucma_resolve_ip/ucma_listen/' "$LOG" > other.log
	mkdir untold
	grep -v '^stack' "$TOP/tests/races/resolve-addr-removal.race" > untold/by-title.race
	RXERACE_SCENARIOS=untold rx 1 reproduce other.log --budget 1 --format json
	grep -q 'trying the scenario by-title' err
	holds '(.reproduced | not) and .file == "" and .in_reach'
}

a_fixed_kernel_is_not_blamed() {
	rx 1 reproduce "$LOG" --patch "$FIX" --budget 15 --format mail
	grep -q 'did not reproduce' out
	is_sendable out
}

out_of_reach() {
	printf 'Call Trace:\n mlx5_ib_dereg_mr+0x1/0x2 [mlx5_ib]\n ib_dereg_mr_user+0x1/0x2 [ib_core]\n' > hardware.log
	rx 4 reproduce hardware.log
	grep -q 'mlx5_ib_dereg_mr is in a driver for hardware' out
	# Only the kernel's source says where this one is.
	printf 'Call Trace:\n ipoib_mcast_join_task+0x1/0x2\n ib_query_port+0x1/0x2\n' > missing.log
	rx 4 reproduce missing.log --flavor stock --format json
	holds '.unreached == [{ function: "ipoib_mcast_join_task", why: "module" }]'
}

a_program_is_swept() {
	hidden rx 0 reproduce "$LOG" --repro "$TOP/tests/data/looping.c" --budget $AMPLE --repeat 12 --format json --out program
	grep -q '^app: *run-for ' "$(jq -r .file out)"
	holds '.findings[0].reproduced == 12'
	# The program's threads are not ordered, so only those runs are promised.
	rx 1 run program/rdma_resolve_addr.race --repeat 3 --format json
	holds '.results[0].verdicts.reproduced > 0'
	echo 'int main(void) { oops }' > bad.c
	rx 2 reproduce "$LOG" --repro bad.c
	grep -q 'compiling bad.c failed' err
}

the_reply_is_threaded() {
	{
		echo 'dashboard link: https://example.org/bug?id=1'
		echo 'Reported-by: bot+1@example.org'
		cat "$LOG"
	} > body
	mail_with body 'Subject: [bot] =?UTF-8?Q?A=0ABcc:_x@example.org?= warning, with a subject that is' \
		'	too long for one line' 'Message-ID: <2@example.org>' 'References: <1@example.org>' > report.eml
	rx 0 reproduce report.eml --repeat 2 --format mail
	is_sendable out
	lacks '^Bcc' sent
	grep -q '^Subject: Re: \[bot\] ' out
	grep -qx 'To: A bot <bot@example.org>' out
	grep -qx 'In-Reply-To: <2@example.org>' out
	grep -qx 'References: <1@example.org> <2@example.org>' out
	grep -qx 'Reported-by: bot+1@example.org' out
	grep -qx 'Closes: https://example.org/bug?id=1' out
	grep -q '^  CPU0 (app)' out
	lacks '^WARNING' out
	sed -n '/^The scenario:/,/^What happens:/{/^  /p}' out > mailed.race
	rx 0 run --expect-bug mailed.race
}

# No scenario with a "fix" line is for it, so it counts as new.
a_memory_bug_has_a_warning() {
	local race=$TOP/tests/races/ucma-reject-unfinished-id

	rx 1 run "$race.race" --unfix --out logs
	hidden rx 0 reproduce logs/ucma-reject-unfinished-id/console.log --patch "$race.unfix.patch" \
		--budget $AMPLE --repeat 1 --format mail
	is_sendable out
	sed '1,/^$/d' out | head -n 3 | tr '\n' ' ' | grep -q '^WARNING: .*security-bugs.rst'
}

# The best workload draws it only after a warning, so the scenario has to expect both.
a_later_report_is_confirmed() {
	local race=$TOP/tests/races/channel-from-another-context

	rx 1 run "$race.race" --unfix --out logs
	hidden rx 0 reproduce logs/channel-from-another-context/console.log --patch "$race.unfix.patch" \
		--budget $AMPLE --repeat 1 --format json
	holds 'all(.others[]; .why != "unconfirmed")'
	rx 0 run --expect-bug --patch "$race.unfix.patch" --format json "$(jq -r .file out)"
	grep -q 'NULL pointer dereference in fput' out
}

check "a scenario for the report is tried first" a_scenario_is_tried_first
check "a workload leads to the report, whose stack may differ" a_workload_leads_to_it
check "a report that follows another is confirmed" a_later_report_is_confirmed
check "a title alone reproduces nothing" another_stack_is_another_bug
check "a fixed kernel reproduces nothing" a_fixed_kernel_is_not_blamed
check "a report that is out of reach is told why" out_of_reach
check "a program that loops and forks is swept" a_program_is_swept
check "the reply is threaded, and its scenario runs" the_reply_is_threaded
check "a reply about a new memory bug starts with a warning" a_memory_bug_has_a_warning
