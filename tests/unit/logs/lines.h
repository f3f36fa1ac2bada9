/* SPDX-License-Identifier: GPL-2.0 */
/* The lines that tests build small logs from. */
#ifndef RXERACE_TESTS_LINES_H
#define RXERACE_TESTS_LINES_H

#include "report/report.h"

#define CUT "------------[ cut here ]------------\n"
#define END "---[ end trace 0000000000000000 ]---\n"
#define AT(function) function "+0x1a/0x40\n"
#define OWN(function) function "+0x1a/0x40 [rxerace]\n"
#define RIP(frame) "RIP: 0010:" frame
#define TRACE(frames) "Call Trace:\n <TASK>\n" frames " </TASK>\n"
#define WARNED(frame) "WARNING: CPU: 0 PID: 9 at a/b.c:1 " frame
#define CALLER TRACE(AT("dump_stack_lvl") AT("culprit") AT("vfs_write"))
#define RULER "================================\n"
#define CPU "CPU: 0 UID: 0 PID: 9 Comm: a Not tainted 6.12.0 #1\n"
/* What dump_stack() prints when culprit() calls it by way of @frames. */
#define DUMP(frames) CPU TRACE(AT("dump_stack_lvl") frames AT("culprit"))

#endif
