/* SPDX-License-Identifier: GPL-2.0 */
/* The tables and strings have fixed sizes, since a point cannot allocate. */
#ifndef RXERACE_SIZES_H
#define RXERACE_SIZES_H

#define MAX_POINTS 64
#define MAX_PROBES 64
#define NAME_SIZE 64
#define SYMBOL_SIZE 128

#endif
