#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# Fetching Debian's kernels, from small mirrors that are made and signed here. Their
# kernels have only a source package, so each run ends with status 3 once it has that.
# shellcheck source=lib.sh
. "$(dirname "$0")/lib.sh"

export GNUPGHOME=$TMP/gnupg RXERACE_KEYRING=$TMP/signer.gpg
export RXERACE_MIRROR=file:$TMP/www/debian RXERACE_SECURITY_MIRROR=file:$TMP/www/debian-security
export XDG_CACHE_HOME=$TMP/cache
LIST=main/binary-amd64/Packages.xz

mkdir -m 700 "$GNUPGHOME"
for key in signer newer; do
	gpg -q --batch --passphrase '' --quick-generate-key "$key" ed25519 sign never 2> /dev/null
	gpg --export "$key" > "$TMP/$key.gpg"
done

# source_package NAME VERSION FILE: its tree has the version in a file.
source_package() {
	local dir

	dir=$(mktemp -d -p "$TMP")
	mkdir -p "$dir/$1" "$dir/usr/src"
	echo "$2" > "$dir/$1/version"
	tar -C "$dir" -cJf "$dir/usr/src/$1.tar.xz" "$1"
	tar -C "$dir" -cJf "$dir/data.tar.xz" usr
	ar rc "$3" "$dir/data.tar.xz"
}

# suite ARCHIVE SUITE HEADERS_PACKAGE VERSION...
suite() {
	local top=$TMP/www/$1 dists=$TMP/www/$1/dists/$2 version

	mkdir -p "$dists/${LIST%/*}" "$top/pool"
	for version in "${@:4}"; do
		source_package linux-source-6.12 "$version" "$top/pool/$version.deb"
		printf '%s\n' "Package: $3" "Version: $version" "Depends: linux-headers-$version (= $version)" '' \
			"Package: linux-headers-$version" "Version: $version" 'Filename: pool/absent.deb' '' \
			'Package: linux-source-6.12' "Version: $version" "Filename: pool/$version.deb" \
			"SHA256: $(sha256sum < "$top/pool/$version.deb" | cut -d ' ' -f 1)" ''
	done | xz > "$dists/$LIST"
	printf 'Origin: Test\nSHA256:\n %s 1 %s\n' "$(sha256sum < "$dists/$LIST" | cut -d ' ' -f 1)" "$LIST" |
		gpg -q -u signer -u newer --clearsign > "$dists/InRelease"
}

start_afresh() {
	rm -rf "$TMP/www" "$TMP/cache"
}

one_suite() {
	start_afresh
	suite debian bookworm linux-headers-6.12-amd64 6.12.1-1
}

# gets VERSION [OPTION...]
gets() {
	rm -rf "$TMP/cache"
	rx 3 run resolve "${@:2}"
	cat "$TMP/err"
	test "$(cat "$TMP"/cache/rxerace/source/*/version)" = "$1"
}

# refuses PATTERN
refuses() {
	rm -rf "$TMP/cache"
	rx 3 run resolve
	grep -E "$1" "$TMP/err"
	test -z "$(find "$TMP/cache" -name version)"
}

newest_version_wins() {
	start_afresh
	suite debian bookworm linux-headers-6.12-amd64 6.12.9-1
	suite debian-security bookworm-security linux-headers-6.12-amd64 6.12.10-1 6.12.10-1~deb12u1
	gets 6.12.10-1
	suite debian unstable linux-headers-amd64 7.3-1
	suite debian experimental linux-headers-amd64 7.3~rc7-1~exp1
	gets 7.3-1 --kernel newest
}

only_debian_13() {
	start_afresh
	suite debian trixie linux-headers-amd64 6.12.2-1
	gets 6.12.2-1
	rx 3 run resolve --kernel debian-6.1
	grep -F 'it has no debian-6.1' "$TMP/err"
}

debian_12_is_archived() {
	start_afresh
	suite debian trixie linux-headers-amd64 6.12.2-1
	suite debian-archive/debian bookworm linux-headers-amd64 6.1.1-1
	suite debian-archive/debian-security bookworm-security linux-headers-6.12-amd64 6.12.1-1
	gets 6.12.1-1
	gets 6.12.2-1 --kernel debian-13
	mv "$TMP/www/debian-archive" "$TMP/www/old"
	RXERACE_ARCHIVE_MIRROR=file:$TMP/www/old/debian/ gets 6.12.1-1
}

needs_no_apt() {
	local program

	one_suite
	mkdir "$TMP/bin"
	for program in ar curl gpgv sha256sum sort tar xz; do
		ln -s "$(command -v "$program")" "$TMP/bin"
	done
	expect_status 3 env PATH="$TMP/bin" "$RXERACE" run resolve
	grep -x 6.12.1-1 "$TMP"/cache/rxerace/source/*/version
	rm -r "$TMP/cache"
	expect_status 3 env PATH="$TMP/bin" RXERACE_MIRROR= "$RXERACE" run resolve 2> "$TMP/err"
	grep -F 'set RXERACE_MIRROR' "$TMP/err"
}

default_release_is_harmless() {
	one_suite
	echo 'APT::Default-Release "no-such-release";' > "$TMP/apt.conf"
	APT_CONFIG=$TMP/apt.conf gets 6.12.1-1
	APT_CONFIG=$TMP/apt.conf RXERACE_MIRROR='' "$RXERACE" doctor > "$TMP/with" || true
	RXERACE_MIRROR='' "$RXERACE" doctor > "$TMP/without" || true
	diff <(grep 'a Debian mirror' "$TMP/with") <(grep 'a Debian mirror' "$TMP/without")
}

old_keyring_is_named() {
	one_suite
	gpg -q --batch --passphrase '' --quick-generate-key older ed25519 sign never
	gpg --export older > "$TMP/older.gpg"
	RXERACE_KEYRING=$TMP/older.gpg refuses 'older.gpg has none of the keys.*too old'
	lacks 'cannot reach' "$TMP/err"
}

changed_files_are_refused() {
	local dists=$TMP/www/debian/dists/bookworm

	one_suite
	echo >> "$TMP/www/debian/pool/6.12.1-1.deb"
	refuses 'pool/6.12.1-1.deb is not the file that Debian signed'
	echo >> "$dists/$LIST"
	refuses "$LIST is not the file that Debian signed"
	sed -i 's/ 1 main/ 2 main/' "$dists/InRelease"
	refuses 'the signature of dists/bookworm/InRelease is not good'
	printf 'Origin: Test\nSHA256:\n %s 1 %s\n' "$(sha256sum < "$dists/$LIST" | cut -d ' ' -f 1)" "$LIST" > "$dists/InRelease"
	refuses 'the signature of dists/bookworm/InRelease is not good'
}

# The stand-ins are a host that has every package, and the lists of another system.
lists_are_not_fetched_again() {
	mkdir "$TMP/ubuntu"
	printf '#!/bin/sh\necho install ok installed\n' > "$TMP/ubuntu/dpkg-query"
	printf '#!/bin/sh\n[ "$*" = indextargets ] && echo Label: Ubuntu\n' > "$TMP/ubuntu/apt-get"
	printf '#!/bin/sh\nexit 1\n' > "$TMP/ubuntu/sudo"
	chmod +x "$TMP"/ubuntu/*
	PATH=$TMP/ubuntu:$PATH "$TOP/scripts/install-packages" run
}

check "the newest version wins, by Debian's order" newest_version_wins
check "a mirror that has only Debian 13" only_debian_13
check "Debian 12 has moved to the archive" debian_12_is_archived
check "a host with no apt" needs_no_apt
check "the host's APT::Default-Release changes nothing" default_release_is_harmless
check "an old keyring is named" old_keyring_is_named
check "what Debian did not sign is refused" changed_files_are_refused
check "on Ubuntu, make run does not update apt's lists" lists_are_not_fetched_again
gpgconf --kill gpg-agent
