#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# What runs is what the sources say: the real rxe after one patch and another,
# and the files that a scenario takes from the host.
# shellcheck source=../lib.sh
. "$(dirname "$0")/../lib.sh"
# shellcheck source=../cache/lib.inc
. "$TOP/tests/cache/lib.inc"

# A new comment in each patch, or the modules of the last test run would do.
stamp="/* $(date +%s%N) */"

prepare() {
	cat > "$TMP/pool.race" <<- EOF
		bug WARNING in rxe_pool_init
		device r0 192.0.2.1/24
		app: context c r0 -> ok
	EOF
	begin_patch
	sed -i "/^void rxe_pool_init/,/^}/s|^}|\tWARN_ON_ONCE(1); $stamp\n}|" "$RXE/rxe_pool.c"
	end_patch warns

	begin_patch
	mv "$RXE/rxe_pool.c" "$RXE/rxe_moved.c"
	sed -i "s|rxe_pool\.o|rxe_moved.o|; \$a # $stamp" "$RXE/Makefile"
	end_patch renames

	begin_patch
	echo "$stamp" >> "$RXE/rxe_srq.c"
	end_patch comments

	begin_patch
	echo "$stamp" > "$RXE/rxe_extra.h"
	echo '#include "rxe_extra.h"' >> "$RXE/rxe_srq.c"
	end_patch adds

	begin_patch
	echo "#include \"rxe_extra.h\" $stamp" >> "$RXE/rxe_srq.c"
	end_patch forgets
}

# gives STATUS VERDICT [PATCH]
gives() {
	rx "$1" run --format json "$TMP/pool.race" ${3:+--patch "$TMP/$3.patch"}
	all_are "$2" 1
}

does_not_build() {
	rx 3 run "$TMP/pool.race" --patch "$TMP/forgets.patch"
	grep -q 'rxe_extra.h: No such file' "$TMP/err" "$TMP/out"
}

# script NAME TEXT: the script, and a scenario that expects status 7 of it.
script() {
	printf '%b' "$2" > "$TMP/$1"
	chmod +x "$TMP/$1"
	printf 'file %s\napp: run ./%s -> failed status=7\n' "$1" "$1" > "$TMP/$1.race"
}

scripts_run() {
	script direct '#!/bin/sh\nexit 7\n'
	script through-env '#! /usr/bin/env bash\n((BASH_VERSINFO)) && exit 7\n'
	script with-options '#!/usr/bin/env -S CODE=7 bash -e\n((CODE == 7))\nexit 7\n'
	script nested "#!$TMP/direct\n"
	rx 0 run --format json "$TMP"/{direct,through-env,with-options,nested}.race
	all_are clean 1
}

# is_refused TEXT CAUSE
is_refused() {
	script bad "$1"
	rx 3 run "$TMP/bad.race"
	grep -q "$TMP/bad:1: .*$2" "$TMP/err"
	lacks ENOENT "$TMP/out"
}

check "five patches to rxe" prepare
check "one that warns" gives 1 reproduced warns
check "then one that renames that file" gives 0 clean renames
check "then one that leaves the file as it first was" gives 0 clean comments
check "then one that adds a header" gives 0 clean adds
check "then one that forgets to add it" does_not_build
check "then none" gives 0 clean
check "a script brings its interpreter" scripts_run
check "an interpreter that is missing" is_refused '#!/no/such/sh\n' "'/no/such/sh', is not on this host"
check "one that env would not find" is_refused '#!/usr/bin/env no-such-sh\n' "'no-such-sh', is not on this host"
check "a #! line with CRLF" is_refused '#!/bin/sh\r\nexit 7\r\n' CRLF
