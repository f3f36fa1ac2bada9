#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# Saved guests and KVM when they fail. tests/long/kvm.sh has KVM that works.
# shellcheck source=../lib.sh
. "$(dirname "$0")/../lib.sh"

printf 'device r0 192.0.2.1/24\napp: create id tcp -> ok\n' > "$TMP/good.race"

# QEMU, but for what $KVM says of that accelerator. It has guests of its own in the cache.
cat > "$TMP/qemu" <<'END'
#!/bin/bash
if [[ " $* " = *' -accel kvm '* ]]; then
	[ "$KVM" = silent ] && exec sleep 1000
	echo 'qemu-system-x86_64: failed to initialize kvm: Device or resource busy' >&2
	exit 1
fi
if [[ " $* " = *' -incoming '* ]] && rm "$(dirname "$0")/refuse" 2> /dev/null; then
	echo 'qemu-system-x86_64: load of migration failed: Invalid argument' >&2
	exit 1
fi
[[ " $* " != *' -mon '* ]] && exec qemu-system-x86_64 "$@"
END
chmod +x "$TMP/qemu"
export RXERACE_QEMU=$TMP/qemu

# It runs in a mount namespace, where the CPU has the line $1 and KVM seems to be there.
run_on_cpu() {
	local dir

	dir=$(mktemp -d -p "$2")
	echo "$1" > "$dir/cpuinfo"
	mount --bind "$dir/cpuinfo" /proc/cpuinfo
	mkdir "$dir/dev"
	touch "$dir"/dev/{kvm,null,urandom}
	mount --bind /dev/null "$dir/dev/null"
	mount --bind /dev/urandom "$dir/dev/urandom"
	mount --rbind "$dir/dev" /dev
	env -u RXERACE_NO_KVM "${@:3}"
}
export -f run_on_cpu

# on_cpu STATUS LINE [OPTION...]
on_cpu() {
	expect_status "$1" unshare -rm bash -ec 'run_on_cpu "$@"' - "$2" "$TMP" \
		"$RXERACE" run "$TMP/good.race" "${@:3}" 2> "$TMP/err"
	cat "$TMP/err"
}

broken_kvm_gives_its_reason() {
	on_cpu 0 'flags : vmx'
	grep -A 1 'KVM did not work' "$TMP/err" | grep -F 'Device or resource busy'
}

silent_kvm_has_the_timeout() {
	KVM=silent on_cpu 0 'flags : vmx' --timeout 5
	grep -F 'did not boot in 10 s' "$TMP/err"
	grep -F 'KVM did not work' "$TMP/err"
}

missing_qemu_is_not_kvms_fault() {
	RXERACE_QEMU=$TMP/absent on_cpu 3 'flags : vmx'
	grep -F "cannot run $TMP/absent" "$TMP/err"
	lacks 'KVM did not work' "$TMP/err"
}

another_cpu_has_its_own_guest() {
	on_cpu 0 'model name : another'
	grep booting "$TMP/err"
	on_cpu 0 $'model name : another\ncpu MHz : 1.0'
	lacks booting "$TMP/err"
}

refused_guest_is_made_again() {
	touch "$TMP/refuse"
	on_cpu 0 'model name : another'
	grep -A 1 'refused the saved guest' "$TMP/err" | grep -F 'load of migration failed'
	grep booting "$TMP/err"
	on_cpu 0 'model name : another'
	lacks 'booting|refused' "$TMP/err"
}

if unshare -rm true 2> /dev/null; then
	check "KVM that fails gives way to emulation, with QEMU's reason" broken_kvm_gives_its_reason
	check "KVM that is silent is given up by --timeout" silent_kvm_has_the_timeout
	check "a missing QEMU is not put down to KVM" missing_qemu_is_not_kvms_fault
	check "a guest that was saved on another CPU is not restored" another_cpu_has_its_own_guest
	check "a saved guest that QEMU refuses is made again" refused_guest_is_made_again
else
	skip "saved guests and KVM when they fail" "needs user namespaces"
fi
