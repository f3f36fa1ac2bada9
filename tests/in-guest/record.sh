#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# A pause ends a recording, and only "off" takes the tracer away.
# shellcheck source=lib.sh
. "$(dirname "$0")/lib.sh"

mountpoint -q /sys/kernel/tracing || mount -t tracefs none /sys/kernel/tracing
traced=/sys/kernel/tracing/enabled_functions

echo rdma_rxe > record
query_port
grep -q rxe_query_port calls

echo pause > record
query_port
lacks . < calls
grep -q '^rxe_query_port ' $traced

echo rdma_rxe > record
lacks rxe_query_port < calls
query_port
grep -q rxe_query_port calls

echo pause > record
echo off > record
lacks '^rxe_query_port ' < $traced
kernel_is_silent
