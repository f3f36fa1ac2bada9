#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# Random patches to the real rxe give the same code in a warm cache as in a cold
# one. SEEDS lists the series to try.
# shellcheck source=../lib.sh
. "$(dirname "$0")/../lib.sh"
# shellcheck source=../cache/lib.inc
. "$TOP/tests/cache/lib.inc"

STEPS=6
# Few files, so that each patch meets what earlier ones left.
FILES=(rxe_srq rxe_av)
own=$TMP/cache/rxerace

borrow_downloads() {
	local entry

	mkdir -p "$own/kernel" "$own/source"
	cp -r "$CACHE/versions" "$own"
	for entry in "$CACHE"/kernel/debian-6.12_*/ "$KERNEL_SOURCE/"; do
		ln -s "${entry%/}" "$own/$(basename "$(dirname "$entry")")"
	done
}

# random_patch NAME
random_patch() {
	local file=${FILES[RANDOM % ${#FILES[@]}]} code="int rxe_mark_$RANDOM = 1;"

	begin_patch
	case $((RANDOM % 4)) in
	0) echo "$code" >> "$RXE/$file.c" ;;
	1) echo "$code" > "$RXE/rxe_extra.h"
		echo '#include "rxe_extra.h"' >> "$RXE/$file.c" ;;
	2) mv "$RXE/$file.c" "$RXE/rxe_moved.c"
		sed -i "s/$file\.o/rxe_moved.o/" "$RXE/Makefile" ;;
	3) cat "$RXE/$file.c" >> "$RXE/rxe_opcode.c"
		rm "$RXE/$file.c"
		sed -i "/$file\.o/d" "$RXE/Makefile" ;;
	esac
	end_patch "$1"
}

# build PATCH OUTPUT. With no QEMU, the command stops once it has the modules.
build() {
	rm -rf "$own/modules"
	XDG_CACHE_HOME=$TMP/cache RXERACE_QEMU=false rx 3 points --patch "$TMP/$1.patch"
	strip -g -o "$TMP/$2" "$own"/modules/*/rdma_rxe.ko
}

marks_in() {
	{ grep -ao 'rxe_mark_[0-9]*' "$1" || true; } | sort -u
}

# A cold build is slow, so the steps on the way are checked by their marks.
series() {
	local step

	RANDOM=$1
	for ((step = 0; step < STEPS; step++)); do
		random_patch random
		build random warm.ko
		diff <(marks_in "$TMP/random.patch") <(marks_in "$TMP/warm.ko")
	done
	rm -rf "$own/work"
	build random cold.ko
	diff <(nm -j "$TMP/warm.ko") <(nm -j "$TMP/cold.ko")
	cmp "$TMP/warm.ko" "$TMP/cold.ko"
}

check "a cache of its own" borrow_downloads
for seed in ${SEEDS:-4 10}; do
	check "series $seed" series "$seed"
done
