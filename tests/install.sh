#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# make install, the man pages, completion, doctor, cache and kselftest.

# shellcheck source=tests/lib.sh
. "$(dirname "$0")/lib.sh"

stage="$TMP/stage dir"
prefix=$stage/opt/tools
cache=$TMP/xdg/rxerace

# The program under test is installed as it is, and never rebuilt.
make_top() {
	mkdir -p "$TMP/build"
	cp "$RXERACE" "$TMP/build/rxerace"
	MAKEFLAGS='' make -s -C "$TOP" O="$TMP/build" -o "$TMP/build/rxerace" "$@"
}

installs() {
	make_top install DESTDIR="$stage" PREFIX=/opt/tools
	cd /
	"$prefix/bin/rxerace" check | grep -F "$prefix/share/rxerace/tests/races/"
	diff <("$prefix/bin/rxerace" list) <("$RXERACE" list)
	diff -r "$TOP/vm/config" "$prefix/share/rxerace/vm/config"
	test -f "$prefix/share/rxerace/driver/device/ops.awk"
	test -x "$prefix/share/rxerace/ci/run-shard.sh"
	test -f "$prefix/share/man/man1/rxerace.1"
	test -f "$prefix/share/man/man5/rxerace-race.5"
}

uninstalls() {
	touch "$prefix/share/rxerace/tests/races/mine.race"
	make_top uninstall DESTDIR="$stage" PREFIX=/opt/tools
	test "$(find "$stage" -type f -printf %f)" = mine.race
}

man_page_is_complete() {
	local page=$TOP/man/rxerace.1.scd word command

	for command in $("$RXERACE" --help | awk '/^  [a-z]/ { print $1 }'); do
		for word in "$command" $("$RXERACE" "$command" --help |
			awk '/^  --/ { print $1 }'); do
			grep -q "^\*$word\*" "$page" || { echo "no $word"; false; }
		done
	done
	grep -rhoE '"RXERACE_[A-Z_]+"' "$TOP/ctl" "$TOP/vm" | tr -d '"' |
		while read -r word; do
			grep -qF "*$word*" "$page" || { echo "no $word"; false; }
		done
}

man_example_is_a_scenario() {
	awk '/^```/ { inside = !inside; next } inside' \
		"$TOP/man/rxerace-race.5.scd" >"$TMP/example.race"
	"$RXERACE" check "$TMP/example.race"
}

# offers WANTED WORD...: the last word is the one being completed.
offers() {
	COMP_WORDS=("$RXERACE" "${@:2}")
	COMP_CWORD=$(($# - 1))
	_rxerace "$RXERACE" "${COMP_WORDS[-1]}" "${COMP_WORDS[-2]}" || true
	diff <(echo "$1") <(echo "${COMPREPLY[*]}")
}

completes() {
	# shellcheck source=completion/rxerace.bash
	. "$TOP/completion/rxerace.bash"
	mkdir "$TMP/cwd"
	cd "$TMP/cwd"
	touch "my own.race" my.patch
	set +e
	offers doctor doc &&
		offers --expect-bug run --exp &&
		offers "" list --exp &&
		offers "kasan kmsan" run --flavor k &&
		offers "kasan kmsan" run --flavor = k &&
		offers "debian-6.1 debian-6.12 debian-13 newest" run --kernel "" &&
		offers json run --format js &&
		offers "" run -j "" &&
		offers my.patch run --patch my. &&
		offers "my own.race" run my &&
		offers "list prune clear update" cache "" &&
		COMP_WORDS=(rxerace run --cold res) COMP_CWORD=3 &&
		_rxerace "$RXERACE" res --cold
	[[ $? = 0 && " ${COMPREPLY[*]} " = *" resolve-addr-removal "* ]]
}

# doctor_advises OS-RELEASE COMMAND
doctor_advises() {
	echo "$1" >"$TMP/os-release"
	expect_status 3 env PATH="$TMP/nothing" \
		RXERACE_OS_RELEASE="$TMP/os-release" "$RXERACE" doctor >"$TMP/advice"
	grep "^For running: sudo $2 .*make gcc" "$TMP/advice"
	grep -F -- "--kernel PATH" "$TMP/advice"
}

doctor_wants_a_writable_cache() {
	expect_status 3 env XDG_CACHE_HOME=/dev/null "$RXERACE" doctor >"$TMP/advice"
	grep '^cache space .* missing' "$TMP/advice"
}

scratch_cache() {
	XDG_CACHE_HOME=$TMP/xdg "$RXERACE" cache "$@"
}

# entry NAME DAYS, with a link to a tree that is the user's
entry() {
	mkdir -p "$cache/$1" "$TMP/tree"
	[ -e "$TMP/tree/file" ] || head -c 4M /dev/urandom >"$TMP/tree/file"
	ln -sfn "$TMP/tree" "$cache/$1/link"
	touch -d "$2 days ago" "$cache/$1.use"
}

entries() {
	scratch_cache list | awk '$1 != "KIND" && $1 != "total" { print $NF }' | xargs
}

cache_lists() {
	test -z "$(entries)"
	entry kernel/old 31
	entry source/recent 29
	entry guest/fresh 0
	scratch_cache | grep -E '^kernel +0.0 MB +31 days ago +old$'
	expect_status 2 scratch_cache purge
}

cache_prunes() {
	entry build/held 40
	exec 9<"$cache/build/held.use"
	flock --shared 9
	scratch_cache prune | grep 'removed 2 .* 1 in use'
	test "$(entries)" = "held recent"
	ls "$TMP/tree/file"
}

cache_clears() {
	exec 9>"$cache/build/held.lock"
	flock 9
	touch "$TMP/tree/.complete"
	ln -s "$TMP/tree" "$cache/source/linked"
	scratch_cache clear
	test "$(entries)" = held
	exec 9<&-
	scratch_cache clear
	test -z "$(entries)"
	ls "$TMP"/tree/{file,.complete}
}

cache_knows_every_kind() {
	grep -rhoP 'cache_path\("\K[a-z]+(?=/)' "$TOP/ctl" "$TOP/vm" |
		while read -r kind; do entry "$kind/entry" 0; done
	scratch_cache clear
	test -z "$(find "$cache" -name entry)"
}

cache_updates() {
	entry kernel/kept 0
	mkdir "$cache/versions"
	touch "$cache/versions/debian-6.12.json"
	scratch_cache update
	test ! -e "$cache/versions/debian-6.12.json"
	test "$(entries)" = kept
}

# The guest sees no /tmp of the host's but its working directory.
kselftest_runs() {
	make_top kselftest-install INSTALL_PATH="$TMP/kselftest"
	make_top kselftest-install INSTALL_PATH="$TMP/kselftest"
	cd "$TMP/kselftest"
	cp -R "$KERNEL_SOURCE"/tools/testing/selftests/{run_kselftest.sh,kselftest} .
	printf 'device r0 192.0.2.1/24\napp: create id tcp -> ok\n' >good.race
	printf 'needs no_such_module\napp: create id tcp\n' >unmet.race
	cat >guest.sh <<-'END'
		KSELFTEST_RXERACE_SH_ARGS=../good.race ./run_kselftest.sh
		rxerace/rxerace.sh unmet.race || echo "unmet: $?"
		rxerace/rxerace.sh resolve-addr-removal || echo "warning: $?"
	END
	guest_shell -- sh guest.sh | tee "$TMP/tap"
	grep -x "# KTAP version 1" "$TMP/tap"
	grep -x "ok 1 selftests: rxerace: rxerace.sh" "$TMP/tap"
	grep -x "unmet: 4" "$TMP/tap"
	grep -x "warning: 1" "$TMP/tap"
	test "$(cat kselftest-list.txt)" = rxerace:rxerace.sh
}

if command -v scdoc >/dev/null; then
	check "make install gives a tree that finds its data" installs
	check "make uninstall leaves only the user's files" uninstalls
else
	skip "make install" "needs scdoc"
fi
check "the man page has every command, option and variable" man_page_is_complete
check "the man page's scenario parses" man_example_is_a_scenario
check "bash completes commands, options, values and scenarios" completes
check "doctor passes where scenarios run" "$RXERACE" doctor
check "doctor advises Ubuntu" doctor_advises $'ID=ubuntu\nID_LIKE=debian' "apt-get install"
check "doctor advises Fedora" doctor_advises 'ID_LIKE="rhel fedora"' "dnf install"
check "doctor advises Arch" doctor_advises ID=arch "pacman -S"
check "doctor wants a cache that it can write" doctor_wants_a_writable_cache
check "cache list gives sizes and ages, and follows no link" cache_lists
check "cache prune spares what is recent or in use" cache_prunes
check "cache clear spares what is in use or the user's" cache_clears
check "cache clear knows every kind of entry" cache_knows_every_kind
check "cache update forgets only the versions" cache_updates
check "run_kselftest.sh sees a pass, a skip and a failure" kselftest_runs
