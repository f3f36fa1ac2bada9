#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# Usage: pin.sh RXERACE
# Records what that program does with the inputs in its version's folder.
set -eu -o pipefail

RXERACE=$(realpath "$1")
cd "$(dirname "$0")"
# shellcheck source=lib.sh
. ./lib.sh
version=$("$RXERACE" --version)
cd "${version#rxerace }"
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT

play() {
	answer "$scratch" "$@" >> outcomes.txt
}

rm -rf results printed fields outcomes.txt
# shellcheck source=/dev/null
. ./cases.sh
mv "$scratch/fields" .

# The pages and configs would be nine tenths of the set, and nothing parses them.
find results -type f | sort > files.txt
find results -name '*.html' -delete
find results -name kernel.config -exec sed -i '5,$d' {} +
grep -rlF "$PWD/" results | xargs -r sed -i "s|$PWD/||g" || true

mkdir printed
for folder in results/*; do
	for format in "${PRINTED_FORMATS[@]}"; do
		"$RXERACE" merge "$folder" --format "$format" > "printed/${folder#*/}.$format" || true
	done
done
joined_shards > printed/shards.json || true
merge_statuses > merges.txt
step_counts > steps.txt
flags > flags.txt
debugfs_listing > debugfs.txt

if grep -rE "/(tmp|root|home|work)/|$PWD" .; then
	echo "pin.sh: those lines name a path of this machine" >&2
	exit 1
fi
