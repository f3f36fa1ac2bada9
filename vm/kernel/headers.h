/* SPDX-License-Identifier: GPL-2.0 */
/* Making Debian's unpacked headers build modules where they are, on any host. */
#ifndef RXERACE_HEADERS_H
#define RXERACE_HEADERS_H

/* The packages of the kernel @release are in @dir. */
int headers_adapt(const char *dir, const char *release);
/* Has their tools run with the C library that is unpacked in @libc. */
int headers_lend_libc(const char *dir, const char *libc);

#endif
