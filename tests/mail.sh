#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# Patches as mail delivers them.
# shellcheck source=lib.sh
. "$(dirname "$0")/lib.sh"

FIX=$TOP/tests/races/resolve-addr-removal.fix.patch
FILE=drivers/infiniband/core/cma.c

cd "$TMP" || exit

# Each gives the same source, so the kernel is built once.
fixes() {
	rx 0 run resolve-addr-removal --format json "$@"
	all_are clean 1
}

encoded() {
	base64 "$FIX" > body
	mail_with body 'Subject: [PATCH] A fix' 'Content-Transfer-Encoding: base64' | sed 's/$/\r/' > base64.mbox
	fixes --patch base64.mbox
	python3 -m quopri -t < "$FIX" > body
	mail_with body 'Subject: [PATCH] A fix' 'Content-Transfer-Encoding: quoted-printable' | gzip > quoted.mbox.gz
	fixes --patch quoted.mbox.gz
}

a_folder_with_a_cover_letter() {
	mkdir series
	echo 'One patch follows.' > cover
	mail_with cover 'Subject: [PATCH 0/1] A fix' > series/0000-cover-letter.patch
	mail_with "$FIX" 'Subject: [PATCH 1/1] A fix' > series/0001-fix.patch
	fixes --patch series
	rx 2 run resolve-addr-removal --patch series/*.patch
	grep -q 'shell glob' err
	rx 2 run resolve-addr-removal --patch series/0000-cover-letter.patch
	grep -q 'no unified diff' err
}

# The second patch needs the first, and came before it. A reply suggests a third.
a_thread_out_of_order() {
	git init -q tree
	install -D -m 644 "$KERNEL_SOURCE/$FILE" tree/$FILE
	git -C tree add .
	patch -s -p1 -d tree < "$FIX"
	git -C tree diff -W > whole-function.patch
	fixes --patch whole-function.patch
	sed -i '1i // A line.' tree/$FILE
	git -C tree diff > first
	git -C tree add .
	sed -i 1d tree/$FILE
	git -C tree diff > second
	{
		mail_with second 'Subject: [PATCH v2 2/2] Drop the line'
		mail_with second 'Subject: Re: [PATCH v2 1/2] A fix'
		mail_with first 'Subject: [PATCH v2 1/2] A fix'
	} > thread.mbox
	fixes --patch thread.mbox
}

a_pipe_is_saved_whole() {
	fixes --patch <(cat "$FIX") --out piped
	cmp "$FIX" piped/resolve-addr-removal/patches/01-*
	rx 2 run resolve-addr-removal --patch /dev/zero
	grep -q 'longer than the limit' err
}

check "base64, quoted-printable and gzip" encoded
check "a folder, with a cover letter" a_folder_with_a_cover_letter
check "a whole function's context, and a thread out of order" a_thread_out_of_order
check "a patch from a pipe is saved whole" a_pipe_is_saved_whole
