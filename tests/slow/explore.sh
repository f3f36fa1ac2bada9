#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# explore.
# shellcheck source=../lib.sh
. "$(dirname "$0")/../lib.sh"

TITLE='WARNING in rdma_resolve_addr'

# The first sweep is cut short, and the second goes on from there.
a_draft_leads_to_the_window() {
	rx 1 run resolve-addr-removal --out "$TMP/run"
	RXERACE_SCENARIOS=$TMP/none rx 0 triage --out "$TMP/triage" "$TMP/run/resolve-addr-removal/console.log"
	grep -q 'No scenario matches' "$TMP/out"
	echo "# $TMP" >> "$TMP/triage/draft.race"

	"$RXERACE" explore "$TMP/triage/draft.race" --budget 1 --format json > "$TMP/out" || true
	holds '.counts.untried > 0 and (.complete | not)'
	rx 1 explore "$TMP/triage/draft.race" --repeat 3 --format json --out "$TMP/found"
	grep -q 'going on with a sweep' "$TMP/err"
	holds "[.findings[].title] == [\"$TITLE\"] and .counts.untried == 0 and .counts.atomic > 0"
	holds '.findings[0] | .reproduced == 3 and (.windows | length) > 0 and (.report | test("WARNING: "))'
	lacks destroy "$TMP/found/draft-1.race"
	rx 0 run --expect-bug --repeat 3 "$TMP/found/draft-1.race"
}

shards_add_up() {
	local shard

	printf 'app: create id tcp\n' > "$TMP/create.race"
	for shard in 1 2; do
		rx 0 explore "$TMP/create.race" --with 'reject id' --shard $shard/2 -j $shard --format json
		jq -c '.places[] | select(.outcome != "other_shard") | [.callee, .caller, .hit, .return]' "$TMP/out"
	done | sort > "$TMP/tried"
	jq -c '.places[] | [.callee, .caller, .hit, .return]' "$TMP/out" | sort | diff - "$TMP/tried"
}

time_is_a_rival() {
	printf 'app: create id tcp\n' > "$TMP/create.race"
	rx 0 explore "$TMP/create.race" --with 'idle 0.01' --format json
	holds '.counts.clean > 0 and all(.places[]; .outcome != "inapplicable")'
}

# The kernel counts an event that it could not copy out, and libibverbs waits for its ack.
a_wait_in_user_space_is_no_finding() {
	printf '%s\n' 'patience 1' 'device r0 192.0.2.1/24' 'app: context c r0' 'app: pd p c' 'app: cq q c' \
		'app: mr m p' 'app: srq s p entries=3' 'app: qp a p rc q srq=s' 'app: ready a' \
		'app: set-srq s entries=31 limit=2' 'app: post-send a m' 'app: async-event c nowait poll -> ok' \
		'app: destroy a' 'app: destroy s' > "$TMP/event.race"
	rx 0 explore "$TMP/event.race" --against errors --format json
	holds 'any(.places[]; .why == "libibverbs then waits in user space")'
}

# The racer is still in an earlier step.
a_racer_that_never_runs() {
	printf 'busy: event -> blocked\napp: create id tcp\n' > "$TMP/create.race"
	rx 3 explore "$TMP/create.race" --with 'busy: create other tcp'
	lacks 'with no report' "$TMP/out"
	tail -n 1 "$TMP/out" | grep -qE 'the sweep is incomplete \([0-9]+ never raced\)'
}

# A sweep that was cut short is not continued with another program.
the_journal_knows_its_programs() {
	printf 'file tool\napp: create id tcp\napp: open other\napp: migrate id other\n# %s\n' "$TMP" > "$TMP/tool.race"
	sed -i '1a device r0 192.0.2.1/24' "$TMP/tool.race"
	echo one > "$TMP/tool"
	"$RXERACE" explore "$TMP/tool.race" --budget 1 --format json > "$TMP/out" || true
	holds '.counts.untried > 0'
	echo two > "$TMP/tool"
	"$RXERACE" explore "$TMP/tool.race" --budget 1 2> "$TMP/err" || true
	lacks 'going on with a sweep' "$TMP/err"
	"$RXERACE" explore "$TMP/tool.race" --budget 1 2> "$TMP/err" || true
	grep -q 'going on with a sweep' "$TMP/err"
}

# The sequence names no removal, so the rival comes from the table of operations.
an_aim_leads_to_the_first_finding() {
	rx 1 explore resolve --against steps --aim rdma_resolve_addr rdma_restrack_add+0x1/0x2 --first \
		--repeat 2 --format json
	holds "[.findings[].title] == [\"$TITLE\"]"
	holds '.findings[0].windows[0].with | . == ["remove r0"] or . == ["delete r0"]'
	holds '.counts.untried > 10 * .counts.clean and all(.places[] | select(.outcome); .aim > 0)'
}

errors_are_forced() {
	printf 'app: create id tcp\n' > "$TMP/create.race"
	rx 0 explore "$TMP/create.race" --against errors --format json
	holds '.complete and all(.places[]; .failure)'
	holds '[.places[] | select(.outcome == "clean").failure] | contains(["NULL", "EFAULT", "ENOMEM"])'
}

# The places share their device, so the warning comes in a later one's run.
a_shared_device_blames_the_right_place() {
	printf '%s\n' 'device r0 192.0.2.1/24' 'app: create id tcp' 'app: bind id 192.0.2.1:7000' 'app: listen id' \
		'app: query id addr' 'app: create other udp' 'app: listen other' > "$TMP/bind.race"
	rx 1 explore "$TMP/bind.race" --against errors --patch "$TOP/tests/controls/leaks-on-error.patch" \
		--repeat 2 --format json
	holds '.complete and all(.places[] | select(.bug); .caller == "rdma_cm:cma_alloc_port")'
	holds 'any(.findings[]; .title == "WARNING in gid_table_release_one" and .reproduced == 2)'
}

# No step of the sequence listens.
a_volley_is_shrunk_and_proven() {
	local unfix=$TOP/tests/races/ucma-listen-during-bind.unfix.patch

	printf '%s\n' 'device r0 192.0.2.1/24' 'app: create id tcp' 'app: set-option id reuseaddr 1' \
		'app: bind id 192.0.2.1:7000' 'app: query id addr' > "$TMP/bind.race"
	rx 1 explore "$TMP/bind.race" --against all --first --patch "$unfix" --repeat 2 --format json --out "$TMP/bind"
	holds '.findings[0] | (.title | test("in rdma_listen")) and .reproduced == 2 and (.windows[0].with | length) > 1'
	[ "$(grep '^racer' "$TMP/bind/bind-1.race")" = 'racer:  listen id' ]
	cp "$unfix" "$TMP/bind/bind-1.unfix.patch"
	rx 0 verify "$TMP/bind/bind-1.race" --repeat 2 -j 2
}

a_sequence_has_its_own_error() {
	printf '%s\n' 'point full rdma_create_user_id fail ENOMEM' 'app: arm full' \
		'app: create id tcp -> ENOMEM' > "$TMP/full.race"
	rx 0 explore "$TMP/full.race" --with 'create other tcp' --shard 1/4 --format json
	holds '.counts.clean > 0 and all(.places[]; .caller | test("rdma_create_user_id") | not)'
}

# The patch warns if an id is made while a failed one is being undone.
an_error_path_is_raced() {
	printf 'app: create id tcp\n' > "$TMP/undo.race"
	rx 1 explore "$TMP/undo.race" --against errors --with 'create other tcp' --first --budget 1200 --repeat 2 \
		--patch "$TOP/tests/controls/races-on-error.patch" --format json --out "$TMP/undo"
	holds '.findings[0] | .title == "WARNING in ucma_create_id" and .reproduced == 2'
	holds '(.findings[0].windows[0].error | test(" fail ")) and all(.places[] | select(.bug); .error)'
	grep -q 'arm failing' "$TMP/undo/undo-1.race"
}

a_spare_budget_goes_to_pairs() {
	printf 'app: create id tcp\n' > "$TMP/create.race"
	rx 0 explore "$TMP/create.race" --against steps --shard 1/40 --budget 25 --format json
	holds '.complete and any(.places[]; .after and .outcome == "clean")'
}

# Only the place that enters the window leaks, and it alone gets the blame.
sweep_blames_the_right_place() {
	rx 1 explore resolve --patch "$TOP/tests/controls/leaks-when-raced.patch" --shard 1/8 --repeat 2 --format json
	holds '[.findings[] | [.title, .reproduced]] == [["leak of netdev r0", 2]]'
	holds '[.places[] | select(.bug).line] | unique | length == 1'
}

workloads_run_as_written() {
	rx 0 run --format json --repeat 2 "$TOP/tests/workloads"
	all_are clean 2
}

bad_input() {
	rx 2 explore resolve --against everything
	grep -q "takes removal, steps, errors or all, not 'everything'" "$TMP/err"
	rx 2 explore resolve --with 'leave di 239.1.1.1'
	grep -q "no object named 'di'" "$TMP/err"
}

# A name with no underscore, such as strlen, is no hint.
knows_no_bug() {
	awk '$1 == "point" { print $3 == "return" ? $4 : $3 } $1 == "bug" { print $NF }' "$TOP"/tests/races/*.race |
		tr -d '*' | grep _ | sort -u > "$TMP/functions"
	expect_status 1 grep -rwFf "$TMP/functions" "$TOP"/ctl/{explore,proof,campaign,triage} "$TOP/ctl/cmd/explore.c"
}

check "triage's draft leads explore to the window" a_draft_leads_to_the_window
check "explore's shards add up" shards_add_up
check "a place whose racer never ran is not clean" a_racer_that_never_runs
check "a sweep's journal is keyed on its files" the_journal_knows_its_programs
check "an aim leads to the first finding" an_aim_leads_to_the_first_finding
check "explore forces errors" errors_are_forced
check "a shared device does not shift the blame" a_shared_device_blames_the_right_place
check "a volley is shrunk to a scenario that verify proves" a_volley_is_shrunk_and_proven
check "a sequence may force an error of its own" a_sequence_has_its_own_error
check "an error path is raced" an_error_path_is_raced
check "a spare budget goes to pairs" a_spare_budget_goes_to_pairs
check "time can be the rival" time_is_a_rival
check "a wait in user space is no finding" a_wait_in_user_space_is_no_finding
check "explore refuses bad input" bad_input
check "explore names no function of a known bug" knows_no_bug
check "a sweep blames the place that leaked" sweep_blames_the_right_place
check "explore's workloads run as written" workloads_run_as_written
