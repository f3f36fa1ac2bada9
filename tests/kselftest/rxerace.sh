#!/bin/sh
# SPDX-License-Identifier: GPL-2.0
# Runs the scenarios on this kernel. Arguments go to "rxerace run".

here=$(dirname "$0")
engine=/sys/kernel/debug/rxerace
PATH=$PATH:/usr/sbin:/sbin
loaded=

finish() {
	for module in $loaded; do
		rmmod "$module"
	done
	exit "$1"
}

skip() {
	printf 'KTAP version 1\n1..0 # SKIP %s\n' "$1"
	finish 4
}

# The module beside this script if there is one, or else the installed one.
load() {
	[ ! -d "/sys/module/$1" ] || return 0
	if [ -e "$here/$1.ko" ]; then
		modinfo -F depends "$here/$1.ko" | tr , '\n' |
			grep -vx rxerace | xargs -r modprobe -a
		insmod "$here/$1.ko" || return
	else
		modprobe "$1" || return
	fi
	loaded="$1 $loaded"
}

[ "$(id -u)" = 0 ] || skip "must be run as root"
"$here/bin/rxerace" --version >/dev/null ||
	skip "rxerace does not start; it needs libdw, libelf, json-c, libibverbs, libmnl, xxhash and Zydis"
load rxerace || skip "cannot load rxerace.ko; build it for this kernel with KDIR"
load rdma_rxe || skip "cannot load rdma_rxe.ko"
[ -d $engine ] || mount -t debugfs debugfs /sys/kernel/debug ||
	skip "cannot mount debugfs"

"$here/bin/rxerace" run --here --format ktap "$@"
status=$?
case $status in
0 | 4) finish $status ;;
esac
# A kernel that has just failed may hang in rmmod, and take the result with it.
exit 1
