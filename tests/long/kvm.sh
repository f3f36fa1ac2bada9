#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# Real KVM. On a host that has none, an emulated AMD guest provides it.
# shellcheck source=../lib.sh
. "$(dirname "$0")/../lib.sh"

cd "$TMP" || exit
# With XSAVE, the sizes that the nested CPU reports disagree, and its kernel warns as it boots.
cat > outer-qemu <<'END'
#!/bin/bash
set -- "${@/#qemu64,*/max,vendor=AuthenticAMD,+svm,+npt,-la57,-xsave}"
set -- "${@/#1024/4096}"
exec qemu-system-x86_64 "${@/size=1024M/size=4096M}"
END
# The guest sees the host's files read-only, so the cache gets a layer that it can write.
cat > inner <<END
set -e
modprobe -a kvm_amd overlay
mkdir -p /tmp/layer
mount -t tmpfs -o size=3g none /tmp/layer
mkdir /tmp/layer/upper /tmp/layer/work
mount -t overlay -o "lowerdir=$CACHE,upperdir=/tmp/layer/upper,workdir=/tmp/layer/work" none "$CACHE"
env -u RXERACE_QEMU -u RXERACE_NO_KVM XDG_CACHE_HOME="${CACHE%/*}" "$RXERACE" "\$@" > /tmp/layer/out || true
echo RESULTS
cat /tmp/layer/out
END
chmod +x outer-qemu

# under_kvm ARGUMENT...: runs scenarios, and leaves their JSON in $TMP/out.
under_kvm() {
	if "$RXERACE" doctor | grep -qE '^KVM +speed +ok'; then
		"$RXERACE" run --format json "$@" > "$TMP/out" || true
	else
		# The guest's progress and its results come in one stream.
		RXERACE_QEMU=$TMP/outer-qemu guest_shell --cpus 1 -- \
			bash inner run --format json --timeout 300 "$@" > "$TMP/stream"
		sed '/^RESULTS$/,$d' "$TMP/stream" >&2
		sed '1,/^RESULTS$/d' "$TMP/stream" > "$TMP/out"
	fi
	holds '(.results | length) > 0 and all(.results[] | select(.runs > 0); .kernel.accelerator == "kvm")'
	holds 'all(.results[].run.reports[]; .boot | not)'
}

# The modules that the scenarios need are built outside, where that is quick.
emulated() {
	RXERACE_NO_KVM=1 "$RXERACE" run --format json "$@" > "$TMP/emulated" || true
}

resolve_reproduces() {
	emulated resolve-addr-removal resolve-addr-removal-rds
	under_kvm --cpus "$1" --repeat "${KVM_REPEAT:-200}" resolve-addr-removal resolve-addr-removal-rds
	all_are reproduced "${KVM_REPEAT:-200}"
}

has_one_order() {
	emulated "$TOP"/tests/order/*.race
	under_kvm --cpus "$1" --repeat 20 "$TOP"/tests/order/*.race
	all_are clean 20
	holds 'all(.results[]; (.transcripts | length) == 1 and .audit.passed)'
}

verdicts_are_the_same() {
	local verdicts='[.results[] | [.scenario, .verdict, .audit.passed]]'

	emulated
	under_kvm
	diff <(jq "$verdicts" "$TMP/emulated") <(jq "$verdicts" "$TMP/out")
}

for cpus in 1 2; do
	check "both resolve scenarios reproduce under KVM, with --cpus $cpus" resolve_reproduces $cpus
	check "one order and a clean audit under KVM, with --cpus $cpus" has_one_order $cpus
done
check "the suite's verdicts are those of emulation" verdicts_are_the_same
