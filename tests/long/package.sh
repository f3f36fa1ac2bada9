#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# Each way to install HEAD gives a working tool, with the checkout gone.
#
# PACKAGE_RELEASES	the chroots to install the package in; by default "12 13"

# shellcheck source=tests/lib.sh
. "$(dirname "$0")/../lib.sh"
# shellcheck source=tests/long/chroot.inc
. "$TOP/tests/long/chroot.inc"

reproduce=(run --expect-bug resolve-addr-removal)
as_user=()
[ "$(id -u)" != 0 ] ||
	as_user=(setpriv --reuid=65534 --regid=65534 --clear-groups)
chmod a+rx "$TMP"

build_package() {
	git clone -q "file://$TOP" "$TMP/deb/rxerace"
	(cd "$TMP/deb/rxerace" && dpkg-buildpackage --no-sign)
	rm -rf "$TMP/deb/rxerace"
}

lintian_is_silent() {
	lintian --fail-on error,warning,info --display-info "$TMP"/deb/*.changes
}

# reproduces_under PREFIX, with an empty cache
reproduces_under() {
	mkdir -m 777 "$1.home"
	"${as_user[@]}" env -C / -u XDG_CACHE_HOME HOME="$1.home" \
		"$1/bin/rxerace" "${reproduce[@]}"
	rm -rf "$1.home"
}

unpacked_package_works() {
	dpkg-deb -x "$TMP"/deb/rxerace_*.deb "$TMP/unpacked"
	reproduces_under "$TMP/unpacked/usr"
}

apt_in() {
	in_chroot "$1" apt-get -qq -o Dpkg::Options::=--force-unsafe-io --no-install-recommends "${@:2}"
}

# A package needs the libraries of the release that built it, so a copy of the chroot does.
build_for() {
	local builder=$1.builder

	cp -a "$1" "$builder"
	git clone -q "file://$TOP" "$builder/root/rxerace"
	apt_in "$builder" build-dep /root/rxerace
	in_chroot "$builder" env -C /root/rxerace dpkg-buildpackage --no-sign -b
	cp "$builder"/root/rxerace_*.deb "$1/tmp/rxerace.deb"
	rm -rf "$builder"
}

# With nothing else in the chroot, this also shows that Depends is enough.
installed_package_works() {
	local root=$TMP/chroot-$1

	make_chroot "$1" "$root" apt
	apt_in "$root" update
	build_for "$root"
	in_chroot "$root" apt-get --simulate install /tmp/rxerace.deb >"$TMP/plan"
	expect_status 1 grep -E '^Inst linux-(image|headers)' "$TMP/plan"
	apt_in "$root" install /tmp/rxerace.deb
	in_chroot "$root" "${as_user[@]}" env HOME=/tmp rxerace doctor
	in_chroot "$root" "${as_user[@]}" env HOME=/tmp rxerace "${reproduce[@]}"
	rm -rf "$root"
}

make_install_works() {
	git clone -q "file://$TOP" "$TMP/clone"
	make -s -C "$TMP/clone" -j"$(nproc)" install PREFIX="$TMP/prefix"
	rm -rf "$TMP/clone"
	reproduces_under "$TMP/prefix"
}

check "the package builds" build_package
check "lintian finds nothing" lintian_is_silent
if can_chroot; then
	for release in ${PACKAGE_RELEASES-12 13}; do
		check "the package reproduces the warning on Debian $release" \
			installed_package_works "$release"
	done
else
	check "the unpacked package reproduces the warning" unpacked_package_works
	skip "Depends is enough" "needs root, namespaces and mmdebstrap"
fi
check "make install from a clone reproduces the warning" make_install_works
