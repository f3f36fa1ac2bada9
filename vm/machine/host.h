/* SPDX-License-Identifier: GPL-2.0 */
/* What the host gives a guest: KVM or emulation, and its CPU. */
#ifndef RXERACE_HOST_H
#define RXERACE_HOST_H

#include "util/util.h"

/* NULL if KVM can be used, otherwise why not. */
const char *kvm_unusable(void);
void kvm_give_up(void);
/* Adds all that a saved guest depends on, and that another host may not have. */
void key_add_host(struct buf *key);

#endif
