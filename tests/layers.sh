#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# The linter for the program's layers.
# shellcheck source=lib.sh
. "$(dirname "$0")/lib.sh"

# refuses FILE LINE MESSAGE: in a copy of the tree, with that line added.
refuses() {
	cd "$(mktemp -d -p "$TMP")"
	cp -r "$TOP"/{ctl,vm,docs} .
	"$TOP/scripts/check-layers"
	mkdir -p "$(dirname "$1")"
	echo "$2" >> "$1"
	expect_status 1 "$TOP/scripts/check-layers" > "$TMP/out"
	grep -E "^$1:[0-9]+: $3" "$TMP/out"
}

check "an include of a higher layer" \
	refuses ctl/guest/agent.c '#include "vm/machine/machine.h"' 'ctl/guest/ may not include vm/machine/'
check "an include within one layer" \
	refuses ctl/report/scan.c '#include "scenario/op.h"' 'ctl/report/ may not include ctl/scenario/'
check "a folder that is not listed" refuses ctl/new/new.c 'int x;' 'ctl/new/ is in no layer'
check "json-c in other code" refuses ctl/running/judge.c '#include "util/json.h"' '.* json-c'
