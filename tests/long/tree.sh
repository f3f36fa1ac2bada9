#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# A user's own tree and config, with the RDMA stack built in as fuzzers have
# it; its finished build; and a real bisection.
# shellcheck source=../lib.sh
. "$(dirname "$0")/../lib.sh"

# The same path each time, so that the build in the cache is used again.
tree=$CACHE-test-tree
scenario=mcast-destroy-gid-leak
cma=drivers/infiniband/core/cma.c

commit() {
	git -c user.name=test -c user.email=test@example.com commit -qam "$1" --allow-empty
}

make_tree() {
	rm -rf "$tree"
	cp -al "$KERNEL_SOURCE" "$tree"
	cd "$tree"
	git init -q
	git add -f "$cma"
	commit good
	git tag good

	make -s O="$TMP/config" tinyconfig > /dev/null
	cat "$TOP"/vm/config/{base,required,optional,users,stock}.config |
		sed -E '/RDS/!s/=m$/=y/' >> "$TMP/config/.config"
	make -s O="$TMP/config" olddefconfig 2> /dev/null
}

built_in() {
	touch "$TMP/start"
	rx 1 run --kernel "$tree" --config "$TMP/config/.config" --format json
	holds 'all(.results[] | select(.verdict == "skipped"); .run.problems[0].text | test("device points|as a module"))'
	holds '[.results[] | select(.verdict == "skipped").scenario] | sort ==
		["alloc-pd-removal", "cache-setup-error-keeps-gids", "failed-register-vs-netdev-delete",
		 "iwcm-last-qp-put-in-lock", "nvme-connect-interrupted-vs-established",
		 "siw-destroy-qp-still-referenced", "smc-link-down-work-outlives-group",
		 "srpt-port-event-during-failed-add"]'
	holds '[.results[] | select(.verdict == "reproduced").scenario] | sort ==
		["resize-strands-queued-packet", "resolve-addr-removal", "resolve-addr-removal-rds"]'
	holds 'all(.results[]; .verdict | IN("clean", "skipped", "reproduced"))'
	[ -z "$(find "$tree" -newer "$TMP/start")" ]
}

built_in_patch() {
	rx 0 run --kernel "$tree" --config "$TMP/config/.config" --unfix --expect-bug "$scenario"
	grep -q 'compiling the stock kernel' "$TMP/err"
}

finished_build() {
	local objects

	objects=$(dirname "$(find "$CACHE/build" -maxdepth 2 -lname "$tree/Kconfig" -exec ls -t {} + | head -n 1)")/.obj
	touch "$TMP/start"
	rx 0 run --kernel "$objects" --expect-bug resolve-addr-removal
	lacks compiling "$TMP/err"
	[ -z "$(find "$objects" "$tree" -newer "$TMP/start")" ]
}

# The first commit that git tries is the one that does not build.
bisection() {
	cd "$tree"
	sed -i '$a does not compile' "$cma"
	commit broken
	sed -i '$d' "$cma"
	commit mended
	patch -p1 < "$TOP/tests/races/$scenario.unfix.patch"
	commit culprit
	git tag culprit

	git bisect start HEAD good
	git checkout -q culprit~2
	git bisect run "$RXERACE" run --kernel . --config "$TMP/config/.config" --bisect "$scenario"
	git bisect log | grep -q '^# skip: .* broken'
	git bisect log | grep -q "^# first bad commit: \[$(git rev-parse culprit)\]"
}

check "a small history from the kernel's source" make_tree
check "a source tree, with RDMA built in" built_in
check "a finished build directory" finished_build
check "a patch to built-in code" built_in_patch
check "git bisect run names the culprit" bisection
rm -rf "$tree"
