# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# What pin.sh asks of a release, and released.sh of today's program. Each
# function asks $RXERACE, and runs in a release's folder or in a copy of it.

export LC_ALL=C RXERACE_SCENARIOS=scenarios
unset "${!KCIDB_@}"

# These are not in an --out folder, as KTAP and JUnit are.
# shellcheck disable=SC2034
PRINTED_FORMATS=(text lava kcidb)

# status_of ARGUMENT...
status_of() {
	local status=0

	"$RXERACE" "$@" > /dev/null 2>&1 || status=$?
	echo $status
}

# answer DIR CASE COMMAND ARGUMENT...: adds the case's fields to
# DIR/fields/COMMAND.txt, and prints its exit status and verdicts on one line.
answer() {
	local dir=$1 name=$2 command=$3 status=0

	shift 2
	"$RXERACE" "$@" --format json > "$dir/$name.json" || status=$?
	mkdir -p "$dir/fields"
	fields < "$dir/$name.json" >> "$dir/fields/$command.txt"
	sort -u -o "$dir/fields/$command.txt"{,}
	jq -r --arg head "$name $status" '[
		$head,
		(.results[]? | "\(.id)=\(.verdict)*\(.runs)" + (if .known then "/" + .known else "" end)),
		(select(.proven) | "proven"),
		(.title // empty, .findings[]?.title | tojson),
		(.scenarios[]? | .scenario? // .)
	] | join(" ")' "$dir/$name.json"
}

# Each jq path of the input, with its type. Hashes and titles are not fields.
fields() {
	jq -r 'paths as $path | (reduce $path[] as $key ("";
		if ($key | type) == "number" or test("\\.(bugs|faults|transcripts)$")
		then . + "[]" else . + "." + $key end)) + " " + (getpath($path) | type)'
}

# "COMMAND FLAG [VALUE]" from each command's help, with a line for each choice.
flags() {
	local command

	for command in $("$RXERACE" --help | awk '/^  [a-z]/ { print $1 }'); do
		"$RXERACE" "$command" --help | awk -v command="$command" '
			function choices(flag, text,    words, count, i) {
				gsub(/ \([^)]*\)| or a path/, "", text)
				count = split(text, words, /, | or |\|/)
				for (i = 1; i <= count; i++)
					print command, flag words[i]
			}
			/^usage: .* \[[a-z|]+\]$/ { choices("", substr($NF, 2, length($NF) - 2)) }
			/^  --/ { print command, $1 ($2 ~ /^[A-Z\/]+$/ ? " " $2 : "") }
			/^  --(kernel|flavor|tcg|format) / { text = $0; sub(/^ +[^ ]+ +[^ ]+ +/, "", text); choices($1 " ", text) }
			/ also -j/ { print command, "-j N" }'
	done
}

# "FILE STEPS" for each scenario that parses.
step_counts() {
	find scenarios -name '*.race' | sort | xargs "$RXERACE" check |
		sed -E 's/: .*, ([0-9]+) steps.*/ \1/'
}

# "STATUS ARGUMENT..." for each way to merge each stored folder.
merge_statuses() {
	local folders option

	for folders in results/* 'results/shard-2 results/shard-1'; do
		for option in '' --expect-bug --bisect '--known known-bugs.txt'; do
			# shellcheck disable=SC2086
			echo "$(status_of merge $folders $option) $folders${option:+ $option}"
		done
	done
}

# The two shards as one suite. Each result is whole in its own shard's file.
joined_shards() {
	"$RXERACE" merge results/shard-2 results/shard-1 --format json |
		jq -S '.results |= map(.id)'
}

debugfs_listing() {
	"$RXERACE" shell --tcg single -- bash "$PWD/debugfs.sh" | tr -d '\r'
}
