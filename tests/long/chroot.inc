# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# Debian chroots, for the scripts in this folder. They need root.

declare -A suites=([12]=bookworm [13]=trixie [unstable]=sid)

can_chroot() {
	[ "$(id -u)" = 0 ] && command -v mmdebstrap >/dev/null &&
		unshare --mount --pid --fork true
}

host_mirror() {
	# shellcheck disable=SC2016
	apt-get indextargets --format '$(REPO_URI)' "Label: $1" | sed -n 1p
}

# make_chroot RELEASE DIR PACKAGES
make_chroot() {
	local suite=${suites[$1]} main security proxy sources

	main=${RXERACE_MIRROR:-$(host_mirror Debian)}
	security=${RXERACE_SECURITY_MIRROR:-$(host_mirror Debian-Security)}
	proxy=$(apt-config dump | grep -iE '^Acquire::(https?::Proxy|Check-)' || true)
	sources=("deb ${main:?the host has no Debian mirror} $suite main")
	[ "$suite" = sid ] || sources+=("deb ${security:-${main%/}-security} $suite-security main")
	mmdebstrap --quiet --mode=root --variant=apt --include="$3" \
		--aptopt="${proxy:-Acquire::Retries \"3\";}" "$suite" "$2" "${sources[@]}"
}

# in_chroot DIR COMMAND...: its mounts and processes end when the command does.
in_chroot() {
	# shellcheck disable=SC2016
	unshare --mount --pid --fork --kill-child sh -ec '
		mount --bind "$0" "$0"
		mount -t proc proc "$0/proc"
		mount --rbind /dev "$0/dev"
		cp /etc/hosts /etc/resolv.conf "$0/etc"
		exec chroot "$0" "$@"' "$1" \
		env -i HOME=/root PATH=/usr/sbin:/usr/bin:/sbin:/bin \
		DEBIAN_FRONTEND=noninteractive \
		${http_proxy:+"http_proxy=$http_proxy"} \
		${https_proxy:+"https_proxy=$https_proxy"} "${@:2}"
}
