#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# What worked with a release works today. See released/README.md.
# shellcheck source=lib.sh
. "$(dirname "$0")/lib.sh"
# shellcheck source=released/lib.sh
. "$TOP/tests/released/lib.sh"

# includes OLD NEW: NEW has each line of OLD, and those that it lacks are shown.
includes() {
	test -s "$1"
	expect_status 1 grep -vxFf "$2" "$1"
}

same_json() {
	test -s "$1"
	diff -u <(jq -S . "$1") <(jq -S . "$2")
}

# run adds up the suite's time before rounding, and merge after.
same_junit() {
	local untimed='/<testsuites? /s/ time="[0-9.]+"/ time/'

	diff -u <(sed -E -e "$untimed" -e '/<testsuites /s/ skipped="[0-9]+"//' "$1") <(sed -E "$untimed" "$2")
}

# 0.1.0 had MISS and ERROR the wrong way round. Today's checkouts and builds say more.
same_kcidb() {
	diff -u <(jq -S --arg version "$version" 'select($version != "0.1.0") //
		(.tests[]?.status |= ({MISS: "ERROR", ERROR: "MISS"}[.] // .))' "$1") \
		<(jq -S 'del(.checkouts[]?.valid, .builds[]?.status)' "$2")
}

scenarios_parse() {
	step_counts | diff -u steps.txt -
}

flags_are_listed() {
	flags > "$TMP/flags"
	includes flags.txt "$TMP/flags"
}

# Options are read in order, so --help ends the command before it does anything.
flags_are_accepted() {
	local command flag value

	rx 0 --version
	grep -E '^[a-z]+ -[^ ]+( [A-Z/]+)?$' flags.txt | while read -r command flag value; do
		case $value in
		KERNEL) value=debian-6.12 ;;
		FLAVOR) value=stock ;;
		THREADS) value=single ;;
		FORMAT) value=json ;;
		I/N) value=1/2 ;;
		N | SECONDS) value=2 ;;
		esac
		rx 0 "$command" "$flag" ${value:+"$value"} -h
		grep -q "^usage: rxerace $command " "$TMP/out"
	done
}

# opens_whole FOLDER
opens_whole() {
	local folder=$1 copy=$TMP/copies/$version/$1 status format file

	status=$(awk -v folder="$folder" 'NF == 2 && $2 == folder { print $1 }' merges.txt)
	rx "$status" merge "$folder" --format json
	same_json "$folder/results.json" "$TMP/out"
	rx "$status" merge "$folder" --format ktap
	diff -u "$folder/results.ktap" "$TMP/out"
	rx "$status" merge "$folder" --format junit
	same_junit "$folder/results.xml" "$TMP/out"
	for format in "${PRINTED_FORMATS[@]}"; do
		rx "$status" merge "$folder" --format "$format"
		case $format in
		kcidb) same_kcidb "printed/${folder#*/}.kcidb" "$TMP/out" ;;
		*) diff -u "printed/${folder#*/}.$format" "$TMP/out" ;;
		esac
	done

	# merge takes over each result's folder, but not the findings beside them.
	rx "$status" merge "$folder" --out "$copy"
	grep "^$folder/" files.txt | grep -vx "$folder/[^/]*\.race" | while read -r file; do
		case $file in
		*.html) grep -q '</html>' "$copy/${file#"$folder"/}" ;;
		*.json) same_json "$file" "$copy/${file#"$folder"/}" ;;
		*.xml) same_junit "$file" "$copy/${file#"$folder"/}" ;;
		*) diff -u "$file" "$copy/${file#"$folder"/}" ;;
		esac
	done
}

shards_join() {
	joined_shards > "$TMP/joined" || true
	same_json printed/shards.json "$TMP/joined"
	"$RXERACE" merge results/shard-[12] --format json | jq .results > "$TMP/joined" || true
	jq -s 'map(.results[]) | sort_by(.position)' results/shard-[12]/results.json > "$TMP/parts"
	same_json "$TMP/parts" "$TMP/joined"
}

merges_exit_alike() {
	merge_statuses | diff -u merges.txt -
}

known_bugs_excuse() {
	rx 0 merge results/reproduced --known known-bugs.txt --format json
	holds '.results[0].known == "open"'
	rx 0 merge results/known --known known-bugs.txt --format json
	same_json results/known/results.json "$TMP/out"
}

# repeats FOLDER STATUS VERDICT RUNS
repeats() {
	RXERACE=$RXERACE expect_status "$2" "results/$1/repeat.sh" --format json > "$TMP/out"
	all_are "$3" "$4"
}

debugfs_works() {
	debugfs_listing > "$TMP/debugfs"
	includes debugfs.txt "$TMP/debugfs"
}

# A line of changed.txt stands in for the release's own.
ends_alike() {
	answer "$today" "$@" > "$TMP/outcome"
	grep -h "^$1 " outcomes.txt changed.txt | tail -n 1 | diff -u - "$TMP/outcome"
}

play() {
	check "$version: the case '$1' ends as it did" ends_alike "$@"
}

for release in "$TOP"/tests/released/*/; do
	version=$(basename "$release")
	cd "$release" || exit
	check "$version: each scenario parses" scenarios_parse
	check "$version: each flag and choice is in the help" flags_are_listed
	check "$version: each flag is accepted" flags_are_accepted
	for folder in results/*; do
		check "$version: $folder opens whole" opens_whole "$folder"
	done
	check "$version: the shards join" shards_join
	check "$version: merge exits as it did" merges_exit_alike
	check "$version: the known bugs excuse a stored result" known_bugs_excuse
	check "$version: repeat.sh reproduces" repeats reproduced/resolve-addr-removal 1 reproduced 1
	check "$version: repeat.sh applies its patch" repeats verify/after 0 clean 2
	check "$version: the debugfs files and commands work" debugfs_works

	# The cases write to results/, so they run in a copy.
	today=$TMP/$version
	cp -r "$release" "$today"
	cd "$today" || exit
	rm -r results fields
	# shellcheck source=/dev/null
	. ./cases.sh
	for file in "$release"fields/*; do
		check "$version: $(basename "$file" .txt) writes each JSON field" \
			includes "$file" "fields/${file##*/}"
	done
done
