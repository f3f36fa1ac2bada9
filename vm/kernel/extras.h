/* SPDX-License-Identifier: GPL-2.0 */
/* The modules that are compiled only when a scenario needs them. */
#ifndef RXERACE_EXTRAS_H
#define RXERACE_EXTRAS_H

#include "util/util.h"

/* Adds the arguments with which make leaves them out of a kernel's build. */
void extras_leave_out(struct strv *argv);

#endif
