#!/bin/sh
# SPDX-License-Identifier: GPL-2.0
#
# usage: review-range.sh BASE [OUT [ARGUMENT...]]
#
# One CI job, in a kernel's git tree: reviews all that HEAD changes since it left
# BASE. The rest of the arguments go to "rxerace review". A range that reaches
# nothing of the RDMA stack passes.
set -eu

base=${1:-}
out=${2:-${RXERACE_OUT:-rxerace-review}}
shift $(($# < 2 ? $# : 2))

top=$(dirname "$0")/..
if [ -z "${RXERACE:-}" ] && [ -e "$top/Makefile" ]; then
	make -s -C "$top" -j"$(nproc)" >&2 || exit 3
	RXERACE=$top/build/rxerace
fi

# A new branch has a base of all zeroes, and a forced push one that may be gone.
base=$(git merge-base "$base" HEAD 2> /dev/null || git rev-parse --verify HEAD~1) || exit 2
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
git diff --no-ext-diff --src-prefix=a/ --dst-prefix=b/ "$base" HEAD > "$scratch/range.patch"
grep -q '^+++ ' "$scratch/range.patch" || exit 0
git archive --prefix=linux/ "$base" | tar -x -C "$scratch"

status=0
"${RXERACE:-rxerace}" review --kernel "$scratch/linux" --patch "$scratch/range.patch" --out "$out" "$@" || status=$?
[ $status != 4 ] || status=0
exit $status
