#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# Usage: fuzz.sh [TARGET...]
# Fuzzes the parsers under ASan and UBSan, for $FUZZ_SECONDS each.
# shellcheck source=../lib.sh
. "$(dirname "$0")/../lib.sh"

seeds() {
	case $1 in
	files) ls "$TOP"/tests/races/* "$TOP"/tests/guest/*.race "$TOP"/vm/config/k*.config ;;
	report) ls "$TOP"/tests/unit/logs/*.txt ;;
	results) ls "$TOP"/tests/data/*.json ;;
	esac
}

# Its log, and an input that it finds, stay in build/fuzz.
survives() {
	local fuzzer=$TOP/build/fuzz/$1

	mkdir "$TMP/$1"
	seeds "$1" | xargs -d '\n' cp -t "$TMP/$1"
	make -s -C "$TOP" "build/fuzz/$1"
	"$fuzzer" -max_total_time="${FUZZ_SECONDS:-1200}" -timeout=20 -max_len=16384 \
		-artifact_prefix="$fuzzer-" "$TMP/$1" 2>&1 | tee "$fuzzer.log"
}

(($#)) || set -- files report results
for target; do
	check "fuzzing tests/fuzz/$target.c" survives "$target"
done
