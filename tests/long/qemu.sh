#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# The newest QEMU that Debian has, which is that of unstable.
#
# CHROOT_DIR	keeps chroot-unstable there, and reuses it

# shellcheck source=tests/lib.sh
. "$(dirname "$0")/../lib.sh"
# shellcheck source=tests/long/chroot.inc
. "$TOP/tests/long/chroot.inc"

root=${CHROOT_DIR:-$TMP}/chroot-unstable

# It runs outside the chroot, with the chroot's libraries and firmware, and keeps its complaints.
install_qemu() {
	local libraries=$root/usr/lib/x86_64-linux-gnu

	[ -x "$root/usr/bin/qemu-system-x86_64" ] || make_chroot unstable "$root" qemu-system-x86
	cat > "$TMP/qemu" <<- END
		#!/bin/bash
		QEMU_MODULE_DIR=$libraries/qemu exec $libraries/ld-linux-x86-64.so.2 --library-path $libraries \\
			$root/usr/bin/qemu-system-x86_64 "\$@" -L $root/usr/share/qemu -L $root/usr/share/seabios \\
			2>> $TMP/complaints
	END
	chmod +x "$TMP/qemu"
	"$TMP/qemu" --version
}

boots_and_restores() {
	rx 0 run --expect-bug --repeat 20 --format json resolve-addr-removal resolve-addr-removal-rds "$@"
	all_are reproduced 20
	rx 0 run --repeat 20 --format json mcast-join-removal "$@"
	all_are clean 20
	lacks 'booting|refused' "$TMP/err"
}

shares_the_hosts_files() {
	"$RXERACE" shell -- cmp "$TOP/COPYING" "$TOP/COPYING"
}

if can_chroot; then
	check "QEMU from Debian unstable is installed" install_qemu
	export RXERACE_QEMU=$TMP/qemu
	echo "# $("$TMP/qemu" --version | head -n 1)"
	check "it boots, saves and restores a guest" boots_and_restores
	check "so it does with a thread for each CPU" boots_and_restores --tcg multi
	check "its guest reads the host's files" shares_the_hosts_files
	check "it calls no option deprecated" lacks . "$TMP/complaints"
else
	skip "the newest QEMU" "needs root, namespaces and mmdebstrap"
fi
