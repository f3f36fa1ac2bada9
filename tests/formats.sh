#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# The result formats as their real readers see them, merging, and --out.

# shellcheck source=tests/lib.sh
. "$(dirname "$0")/lib.sh"

RESULTS=$TOP/tests/data/results.json

read_as() {
	/usr/bin/python3 "$TOP/tests/data/readers.py" "$@"
}

# render FORMAT [ARGUMENT...]: into $TMP/out. The kernel is at fault in all.
render() {
	local status=0

	[ $# -gt 1 ] || set -- "$1" "$RESULTS"
	"$RXERACE" merge --format "$@" >"$TMP/out" || status=$?
	[ "$status" = 1 ]
}

# edit NAME FILTER: the fixture through jq, as $TMP/NAME.json.
edit() {
	jq "$2" "$RESULTS" >"$TMP/$1.json"
}

only() {
	edit one ".results |= map(select(.id == \"$1\"))"
}

shard() {
	edit "$1of$2" ".shard = $1 | .shards = $2 |
		.results |= map(select(.position % $2 == $1 - 1))"
}

# refused MESSAGE NAME...
refused() {
	local message=$1 name files=() status=0

	shift
	for name; do
		files+=("$TMP/$name.json")
	done
	"$RXERACE" merge "${files[@]}" >"$TMP/out" 2>"$TMP/err" || status=$?
	[ "$status" = 2 ]
	[ ! -s "$TMP/out" ]
	grep -F -- "$message" "$TMP/err"
}

lines_are() {
	diff <(printf '%s\n' "$@") -
}

kunit_reads_ktap() {
	render ktap
	head -n 2 "$TMP/out" | lines_are "KTAP version 1" "1..9"
	grep '^ok 5 open # XFAIL ' "$TMP/out"
	grep '^ok 3 twin-2 # clean .*has gone' "$TMP/out"
	PYTHONDONTWRITEBYTECODE=1 timeout 60 /usr/bin/python3 \
		"$KERNEL_SOURCE/tools/testing/kunit/kunit.py" parse "$TMP/out" \
		>"$TMP/parsed" || true
	grep 'Ran 9 tests: passed: 3, failed: 5, skipped: 1$' "$TMP/parsed"
}

junit_is_read() {
	render junit
	read_as junit "$TMP/out" 2>"$TMP/messages" | lines_are \
		"resolve failure" "twin pass" "twin-2 pass" "hostile failure" \
		"open skipped" "stuck failure" "unreached error" \
		"broken error" "needy skipped"
	grep -F "]]> &amp; 'q' # SKIP \\x01\\x1b[31m" "$TMP/messages"
}

any_bytes_will_do() {
	LC_ALL=C sed 's/goes away/\xff\xc0\x80\xed\xa0\x80/' "$RESULTS" \
		>"$TMP/bytes.json"
	render junit "$TMP/bytes.json"
	read_as junit "$TMP/out"
	render json "$TMP/bytes.json"
	iconv -f UTF-8 -t UTF-16 "$TMP/out" >/dev/null
}

no_format_has_control_characters() {
	local format

	for format in text json ktap junit kcidb lava; do
		render "$format"
		[ "$(tr -dc '\0-\10\13-\37' <"$TMP/out" | wc -c)" = 0 ]
	done
}

kcidb_fits() {
	render kcidb
	read_as kcidb "$TMP/out" | sed 's/^rxerace\.//' | lines_are \
		"resolve FAIL" "twin PASS" "twin-2 PASS" "hostile FAIL" \
		"open FAIL+incident" "stuck FAIL" "unreached ERROR" \
		"broken MISS" "needy SKIP"
	jq -e '[.tests[].build_id] - [.builds[].id] == []' "$TMP/out"
	jq -e '[.builds[].checkout_id] == [.checkouts[].id]' "$TMP/out"
	edit long '.results[0].title = "é" * 20000 + "x" * 20000'
	render kcidb "$TMP/long.json"
	read_as kcidb "$TMP/out"
}

kcidb_takes_ids() {
	KCIDB_ORIGIN=My-Lab KCIDB_BUILD_ID=other:7 KCIDB_RUN_ID=42 render kcidb
	read_as kcidb "$TMP/out"
	jq -r '.builds, (.tests[0] | .origin, .id, .build_id)' "$TMP/out" |
		lines_are null my_lab my_lab:42-resolve other:7
}

# KernelCI's dashboard lists a test by these.
kcidb_names_the_tree() {
	local commit=0123456789abcdef0123456789abcdef01234567

	edit dated ".results[] |= (.start_time = \"2026-01-02T03:04:05+00:00\" |
		(.kernel | objects) += {commit: \"$commit\", branch: \"next\",
					repository: \"https://example.org/rdma.git\"})"
	render kcidb "$TMP/dated.json"
	read_as kcidb "$TMP/out"
	holds '[.checkouts[], .builds[], .tests[] | .start_time] | unique == ["2026-01-02T03:04:05+00:00"]'
	jq -r '(.checkouts[0] | .tree_name, .git_repository_url, .git_repository_branch, .git_commit_hash),
		.builds[0].status' "$TMP/out" | lines_are rdma https://example.org/rdma.git next "$commit" PASS
	KCIDB_TREE_NAME=mine KCIDB_GIT_BRANCH=for-rc render kcidb "$TMP/dated.json"
	holds '.checkouts[0] | .tree_name == "mine" and .git_repository_branch == "for-rc"'
}

lava_lines() {
	render lava
	lines_are "resolve fail" "twin pass" "twin-2 pass" "hostile fail" \
		"open pass" "stuck fail" "unreached fail" "broken fail" \
		"needy skip" <"$TMP/out"
}

expecting_the_bug() {
	render lava "$RESULTS" --expect-bug
	head -n 2 "$TMP/out" | lines_are "resolve pass" "twin fail"
	edit saved '.expect_bug = true | .results |= .[:1]'
	expect_status 0 "$RXERACE" merge "$TMP/saved.json"
}

known_list_is_replaced() {
	printf '%s\n' "resolve WARNING in *" "twin WARNING in f" >"$TMP/known"
	render json "$RESULTS" --known "$TMP/known"
	jq -r '.results[:5][].known' "$TMP/out" |
		lines_are open gone gone null null
}

exit_statuses() {
	local pair

	for pair in twin:0 open:0 resolve:1 hostile:1 stuck:1 unreached:3 \
		broken:3 needy:4; do
		only "${pair%:*}"
		expect_status "${pair#*:}" "$RXERACE" merge "$TMP/one.json"
	done
	edit cut '.complete = false | .results |= .[1:2]'
	expect_status 3 "$RXERACE" merge "$TMP/cut.json"
}

shards_add_up() {
	# From 1.7 on, jq keeps a number's spelling unless it computes with it.
	local values='del(.command) | walk(if type == "number" then . + 0 else . end)'
	local count i files

	for count in 2 4 10; do
		files=()
		for ((i = count; i > 0; i--)); do
			shard "$i" "$count"
			files+=("$TMP/${i}of$count.json")
		done
		render json "${files[@]}"
		diff <(jq -S "$values" "$RESULTS") <(jq -S "$values" "$TMP/out")
	done
}

# second_shard FILTER MESSAGE
second_shard() {
	jq "$1" "$TMP/2of2.json" >"$TMP/other.json"
	refused "$2" 1of2 other
}

bad_shards_are_refused() {
	shard 1 2
	shard 2 2
	shard 1 3
	shard 3 3
	refused "both are shard 1/2" 1of2 2of2 1of2
	refused "shard 2/3 is missing" 1of3 3of3
	refused '"shards" is 3 here and 2 there' 1of2 3of3
	second_shard '.total = 8' '"total" is 8 here and 9 there'
	second_shard '.kernel = "6.1.0"' '"kernel" is 6.1.0 here'
	second_shard '.results |= .[1:]' "has 3 of its 4 results"
	second_shard '.results[0].position = 0' 'no "position" within shard'
	second_shard '.results[0].position = 3' "no result has position 1"
	second_shard '.results[0].id = "resolve"' "second result has the id"
	second_shard 'del(.shard)' "not a shard of a run"
}

bad_files_are_refused() {
	refused "No such file" absent
	head -c 300 "$RESULTS" >"$TMP/bad.json"
	refused "bad JSON" bad
	edit bad '.schema = 2'
	refused "schema 2 is newer" bad
	edit bad '.results'
	refused "not rxerace's results" bad
	edit bad '.results[1] = null'
	refused 'result 2 has no "scenario"' bad
	edit bad '.results[0].verdict = "fine"'
	refused 'result 1 has no "verdict"' bad
	edit bad '.results[0].verdicts = {clean: 1}'
	refused "disagree" bad
	edit bad '.results[0].seconds = "n/a"'
	refused 'no number for "seconds"' bad
}

ids_stay_in_the_folder() {
	edit path '.results[0].id = "../a b"'
	render lava "$TMP/path.json" --out "$TMP/deep/out"
	grep -x '___a_b fail' "$TMP/out"
	[ "$(ls "$TMP/deep")" = out ]
}

traces_have_a_track_a_task() {
	local trace

	render text "$RESULTS" --out "$TMP/traces"
	for trace in "$TMP"/traces/*/trace.json; do
		read_as trace "$trace"
	done >"$TMP/events"
	grep -Fx 'app|X|parked at bound' "$TMP/events"
	grep -Fx 'worker|X|parked at bound' "$TMP/events"
	grep -Fx 'admin|X|blocked in cma_remove_one' "$TMP/events"
	grep -Fx 'admin|b|removing r0' "$TMP/events"
	grep -Fx 'app|i|WARNING in rdma_resolve_addr' "$TMP/events"
}

# With no un-fix beside it, a scenario is skipped before any kernel is needed.
skip_into() {
	mkdir -p "$TMP/in"
	cp "$TOP/tests/races/resolve-addr-removal.race" "$TMP/in/it's #1.race"
	expect_status 4 "$RXERACE" run --unfix --out "$@" "$TMP/in/it's #1.race"
}

run_gives_unique_names() {
	skip_into "$TMP/twice" "$TMP/in/it's #1.race" --format ktap
	grep -v '^#' "$TMP/twice/results.ktap" | cut -d ' ' -f 1-5 |
		lines_are "KTAP version 1" 1..2 "ok 1 it_s__1 # SKIP" \
			"ok 2 it_s__1-2 # SKIP"
}

repeat_script_survives_a_merge() {
	local append="a='b' \$(false) \"c\"" here="$TMP/merged one/it_s__1"

	echo patch >"$TMP/a fix.patch"
	echo config >"$TMP/config"
	skip_into "$TMP/first" --patch "$TMP/a fix.patch" --cpus 3 \
		--config "$TMP/config" --append "$append"
	expect_status 4 "$RXERACE" merge "$TMP/first" --out "$TMP/merged one"
	printf '#!/bin/sh\nprintf "%%s\\n" "$@"\n' >"$TMP/echo"
	chmod +x "$TMP/echo"
	RXERACE=$TMP/echo "$here/repeat.sh" -j2 | lines_are run \
		--kernel debian-6.12 --config "$here/given.config" --cpus 3 \
		--append "$append" --unfix \
		--patch "$here/patches/01-a fix.patch" --timeout 30 --repeat 1 \
		"$here/it's #1.race" -j2
	cmp "$TMP/a fix.patch" "$here/patches/01-a fix.patch"
	cmp "$TMP/config" "$here/given.config"
	expect_status 4 env RXERACE="$RXERACE" "$here/repeat.sh"
}

only_stale_files_go() {
	local here=$TMP/again/it_s__1

	echo patch >"$TMP/old.patch"
	skip_into "$TMP/again" --patch "$TMP/old.patch"
	touch "$here/patches/02-mine.patch" "$here/mine.race"
	skip_into "$TMP/again"
	[ "$(ls "$here/patches")" = 02-mine.patch ]
	[ -e "$here/mine.race" ]
}

check "kunit.py reads the KTAP" kunit_reads_ktap
check "junitparser reads the XML" junit_is_read
check "bytes that are not UTF-8 are replaced" any_bytes_will_do
check "no format has control characters" no_format_has_control_characters
check "KCIDB fits its schema" kcidb_fits
check "KCIDB takes its ids from the environment" kcidb_takes_ids
check "KCIDB has the times, the tree and the commit" kcidb_names_the_tree
check "LAVA lines" lava_lines
check "--expect-bug turns the grades round" expecting_the_bug
check "--known replaces the run's list" known_list_is_replaced
check "merge exits as run does" exit_statuses
check "shards add up to the whole run" shards_add_up
check "shards that do not add up are refused" bad_shards_are_refused
check "malformed files are refused" bad_files_are_refused
check "an id cannot lead out of the folder" ids_stay_in_the_folder
check "traces have a track a task" traces_have_a_track_a_task
check "run gives unique, plain names" run_gives_unique_names
check "repeat.sh uses the folder's copies" repeat_script_survives_a_merge
check "a second run removes only its own files" only_stale_files_go
