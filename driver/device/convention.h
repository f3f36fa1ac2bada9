/* SPDX-License-Identifier: GPL-2.0 */
/* How each operation of a device may fail. */
#ifndef RXERACE_CONVENTION_H
#define RXERACE_CONVENTION_H

#include "rxerace.h"

/* Fills in @site from its name. An unknown operation is left as it is. */
void rxerace_find_convention(struct rxerace_site *site);

#endif
