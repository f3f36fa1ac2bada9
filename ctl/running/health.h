/* SPDX-License-Identifier: GPL-2.0 */
/* Whether a guest's detectors are alive, and what its taint flags give away. */
#ifndef RXERACE_HEALTH_H
#define RXERACE_HEALTH_H

#include "result/result.h"

/* Fills in @guest from the agent's "boot" message. */
void health_at_boot(struct guest_state *guest, struct json_object *boot,
		    bool owns_guest);
/* Adds to @run what is wrong with @guest before any step. */
void health_at_start(const struct guest_state *guest, struct json_object *run);
/* Adds to @run each change in @done's facts that no report in @log explains. */
void health_at_end(struct guest_state *guest, struct json_object *run,
		   struct json_object *done, const char *log);

#endif
