/* SPDX-License-Identifier: GPL-2.0 */
/* The ways into the guest's side of the program. */
#ifndef RXERACE_AGENT_H
#define RXERACE_AGENT_H

#include "scenario/scenario.h"

/* init.c: the guest's first process. */
int guest_init(void);

/* agent.c: serves the host until it goes. */
int agent_main(int channel_fd);
int agent_here(int channel_fd);

/* needs.c: that of the kernel which we are running on. */
enum flavor running_flavor(void);

#endif
