#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# ci/run-shard.sh, and the templates that call it.

# shellcheck source=tests/lib.sh
. "$(dirname "$0")/lib.sh"

run_shard=$TOP/ci/run-shard.sh
export RXERACE

# A stand-in for the program, which prints its arguments and exits with $STATUS.
# shellcheck disable=SC2016
printf '#!/bin/sh\nprintf "[%%s]" "$@"\nexit "${STATUS:-0}"\n' >"$TMP/echo"
chmod +x "$TMP/echo"

takes_arguments_then_environment() {
	RXERACE=$TMP/echo
	test "$("$run_shard")" = \
		"[run][--shard][1/1][--out][rxerace-results][--kernel][.]"
	test "$(RXERACE_KERNEL=no RXERACE_SHARD=2/3 RXERACE_KNOWN="a b" \
		"$run_shard" here "" "" out --repeat 2)" = \
		"[run][--shard][2/3][--out][out][--known][a b][--here][--repeat][2]"
}

passes_the_status_on() {
	RXERACE=$TMP/echo
	expect_status 1 env STATUS=1 "$run_shard" . 1/2
	expect_status 3 env STATUS=3 "$run_shard" . 1/2
	expect_status 0 env STATUS=4 "$run_shard" . 1/2
	expect_status 4 env STATUS=4 "$run_shard" . 1/1
}

shards_run_and_merge() {
	cd "$TMP"
	echo "resolve-addr-removal WARNING in rdma_resolve_addr" >known
	printf 'device r0 192.0.2.1/24\napp: create id tcp -> ok\n' >good.race
	for shard in 1 2; do
		"$run_shard" debian-6.12 $shard/2 known shards/$shard \
			resolve-addr-removal good.race
	done
	rx 2 merge --complete shards/2/results.json
	grep -F 'shard 1/2 is missing' "$TMP/err"
	"$RXERACE" merge --complete --out merged shards/*/results.json
	grep -Fx 1..2 merged/results.ktap
	test -s merged/results.xml
}

# yaml FILE KEY...: the items of that list, one to a line.
yaml() {
	/usr/bin/python3 -c 'import sys, yaml
node = yaml.safe_load(open(sys.argv[1]))
for key in sys.argv[2:]:
    node = node[key]
if isinstance(node, dict):
    node = [f"{name}={value!r}" for name, value in node.items()]
print("\n".join(node))' "$TOP/ci/$1" "${@:2}"
}

gitlab_job_calls_the_script() {
	yaml gitlab.yml rxerace before_script | sh -n
	yaml gitlab.yml rxerace script | sed "s|/opt/rxerace|$TOP|" >"$TMP/job"
	RXERACE=$TMP/echo CI_NODE_INDEX=2 CI_NODE_TOTAL=3 sh -e "$TMP/job" |
		grep -F "[--shard][2/3][--out][rxerace-results][--known][.rxerace-known][--kernel][.][--flavor][auto]"
}

github_job_builds_once() {
	sed -n "s|^ *run: /opt/rxerace\(/ci/run-shard.sh\)|$TOP\1|p" "$TOP/ci/github.yml" >"$TMP/job"
	RXERACE=$TMP/echo sh -e "$TMP/job" | grep -F "[--shard][1/1]" | grep -F "[--flavor][auto]"
	lacks 'matrix|parallel' <(cat "$TOP"/ci/git*.yml)
}

# The kernel's .gitignore has ".*".
documented_files_get_committed() {
	git init -q "$TMP/ignoring"
	cd "$TMP/ignoring"
	echo '.*' >.gitignore
	mkdir -p .github/workflows
	touch .github/workflows/rxerace.yml .gitlab-ci.yml .rxerace-known
	grep '^ *git add ' "$TOP/docs/ci.md" | sh -e
	test "$(git ls-files | wc -l)" = 3
}

# The stand-in prints the patch, and the file as the kernel that it is given has it.
review_takes_the_range() {
	local file

	# shellcheck disable=SC2016
	printf '#!/bin/sh\ncat "$3/a" "$5"\nexit "${STATUS:-0}"\n' >"$TMP/show"
	chmod +x "$TMP/show"
	git init -q "$TMP/linux"
	cd "$TMP/linux"
	for file in a b c; do
		echo "$file" | tee "$file" >>a
		git add .
		git -c user.name=A -c user.email=a@example.org commit -qm "$file"
	done
	yaml gitlab.yml rxerace-review script | sed "s|/opt/rxerace|$TOP|" >"$TMP/job"
	export RXERACE=$TMP/show
	CI_COMMIT_BEFORE_SHA=$(git rev-parse HEAD~2) sh -e "$TMP/job" >"$TMP/out"
	test "$(grep -c '^+++ ' "$TMP/out")" = 3
	lacks '^[bc]$' "$TMP/out"
	STATUS=4 "$TOP/ci/review-range.sh" 0000000000000000000000000000000000000000 >"$TMP/out"
	test "$(grep -c '^+++ ' "$TMP/out")" = 2
	expect_status 1 env STATUS=1 "$TOP/ci/review-range.sh" HEAD~1
}

# LAVA sets the parameters and then runs the steps, all in one shell.
lava_steps_report_each_scenario() {
	mkdir -p "$TMP"/lava/{bin,share} "$TMP/scenarios"
	ln -s "$RXERACE" "$TMP/lava/bin/rxerace"
	ln -s "$TOP" "$TMP/lava/share/rxerace"
	printf 'device r0 192.0.2.1/24\napp: create id tcp -> ok\n' \
		>"$TMP/scenarios/good.race"
	# shellcheck disable=SC2016
	printf '#!/bin/sh\n[ "$2" != --shell ] || { shift 2; exec "$@"; }\necho "case $*"\n' \
		>"$TMP/lava/bin/lava-test-case"
	chmod +x "$TMP/lava/bin/lava-test-case"
	{
		yaml lava.yaml params
		echo "PREFIX=$TMP/lava KERNEL=debian-6.12 OUT=$TMP/lava/out"
		yaml lava.yaml run steps
	} >"$TMP/steps"
	PATH=$TMP/lava/bin:$PATH RXERACE_SCENARIOS=$TMP/scenarios \
		sh -e "$TMP/steps" | grep -Fx "case good --result pass"
}

find_actionlint() {
	local dir=$TOP/build/actionlint

	PATH=$PATH:$dir/bin
	command -v actionlint >/dev/null && return
	command -v micromamba >/dev/null &&
		micromamba create -q -y -p "$dir" -c conda-forge actionlint >&2
}

check "run-shard.sh takes arguments, then the environment" takes_arguments_then_environment
check "run-shard.sh passes the exit status on" passes_the_status_on
check "two shards run and merge" shards_run_and_merge
check "the templates build once, with the flavors that the scenarios need" github_job_builds_once
check "the documented commands commit the files" documented_files_get_committed
if /usr/bin/python3 -c 'import yaml' 2>/dev/null; then
	check "the GitLab job calls the script" gitlab_job_calls_the_script
	check "the review job takes the pushed range" review_takes_the_range
	check "the LAVA steps report each scenario" lava_steps_report_each_scenario
else
	skip "the GitLab and LAVA templates" "needs python3-yaml"
fi
if find_actionlint; then
	check "the GitHub workflow passes actionlint" actionlint "$TOP/ci/github.yml"
else
	skip "the GitHub workflow passes actionlint" "needs actionlint or micromamba"
fi
