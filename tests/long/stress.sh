#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# The engine's files, used at random from several threads that really overlap.
# shellcheck source=../lib.sh
. "$(dirname "$0")/../lib.sh"

check "10,000 random commands under KASAN, lockdep and kmemleak" \
	"$RXERACE" shell --flavor kasan --append kmemleak=on -- \
	bash "$TOP/tests/in-guest/stress.sh" "$TOP/build/programs/debugfs-stress" 10000
