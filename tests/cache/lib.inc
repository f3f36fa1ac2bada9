# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# Making patches to rxe: edit the files in $RXE between the two calls.

RXE_DIR=drivers/infiniband/sw/rxe
# shellcheck disable=SC2034
RXE=$TMP/b/$RXE_DIR

begin_patch() {
	local side

	for side in a b; do
		rm -rf "${TMP:?}/$side"
		mkdir -p "$TMP/$side/$RXE_DIR"
		cp "$KERNEL_SOURCE/$RXE_DIR"/* "$TMP/$side/$RXE_DIR"
	done
}

# end_patch NAME: writes $TMP/NAME.patch.
end_patch() {
	(cd "$TMP" && expect_status 1 git diff --no-index --no-prefix --no-ext-diff \
		--no-color --find-renames a b > "$1.patch")
	sed -Ei 's,^(rename (from|to)) [ab]/,\1 ,' "$TMP/$1.patch"
}
