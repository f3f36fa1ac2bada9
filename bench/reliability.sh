#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# How many runs in 1000 reproduce each resolve scenario.
# shellcheck source=lib.sh
. "$(dirname "$0")/lib.sh"

# count CONDITION OPTION...
count() {
	{ rxerace run --expect-bug --format json --repeat 1000 "${@:2}" \
		resolve-addr-removal resolve-addr-removal-rds || true; } |
		jq -r --arg condition "$1" '.results[] |
			"| \(.scenario), \($condition) | \(.verdicts.reproduced // 0) | \(.runs) runs | | 1000 in 1000 |"'
}

for cpus in 1 2 4; do
	count "$cpus vCPUs" --cpus $cpus
done

count "4 vCPUs, a host thread each" --cpus 4 --tcg multi

# The busy loops end with this shell.
for _ in $(seq "$(nproc)"); do
	while kill -0 $$ 2> /dev/null; do :; done &
done
count "every host CPU busy"
