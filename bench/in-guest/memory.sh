#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# Usage: memory.sh RUNS
# Prints the program's peak memory, and the kernel's unreclaimable slab after it, in MB.
set -eu -o pipefail

command time -f %M -o /tmp/peak rxerace run --here --expect-bug --repeat "$1" resolve-addr-removal &> /dev/null
echo > /sys/kernel/debug/rxerace/settle
awk '{ printf "%f ", $1 / 1024 }' /tmp/peak
awk '$1 == "SUnreclaim:" { print $2 / 1024 }' /proc/meminfo
